"""Levels 2 and 3 of BLAS, for symmetric and triangular matrices and for updates of low rank. All is float16.

A transposed operand is `a.T`, and `lower` always speaks of the array as it is passed.
"""

from __future__ import annotations

import sys
from collections.abc import Callable

from pyopencl.array import Array

from ._arguments import HALF, Scalar, choice, real
from ._arrays import Place, buffer, copy_back, dense_copy, evened, halves, vector, view
from ._errors import ArgumentValueError
from ._library import lib
from ._queues import enqueue, queue_of

__all__ = ["ger", "symm", "symv", "syr", "syr2", "syr2k", "syrk", "trmm", "trmv", "trsm", "trsv"]

_SIDES = {"left": lib.HALFCL_LEFT, "right": lib.HALFCL_RIGHT}


class _Call:
    """A routine's arrays, in the one layout that BLAS wants. An array that has another goes through a copy."""

    def __init__(self, **operands: tuple[Array, str]) -> None:
        """Each operand comes with a letter for the size of each axis. The first one is written."""
        self.given = {name: halves(name, x) for name, (x, _) in operands.items()}
        self.sizes: dict[str, int] = {}
        for name, (x, letters) in operands.items():
            if x.ndim != len(letters):
                raise ArgumentValueError(f"{name} has shape {x.shape}, but must have dimension {len(letters)}")
            wanted = tuple(self.sizes.setdefault(*pair) for pair in zip(letters, x.shape, strict=True))
            if x.shape != wanted:
                raise ArgumentValueError(f"{name} has shape {x.shape}, but must have {wanted}")
            if max(wanted) > sys.maxsize:
                raise ArgumentValueError(f"{name} has shape {x.shape}, which no buffer can hold")

        name, matrix = next((name, x) for name, x in self.given.items() if x.ndim == 2)
        is_column_major = not _row_major(name, matrix) and _row_major(name, _transposed(matrix))
        self.layout = lib.HALFCL_COL_MAJOR if is_column_major else lib.HALFCL_ROW_MAJOR
        self.used = self.given.copy()
        self.at = {name: self._place(name, x) for name, x in self.given.items()}

    def _place(self, name: str, x: Array) -> Place:
        if x.ndim == 1:
            return vector(name, x) or evened(name, self.used)
        is_turned = self.layout == lib.HALFCL_COL_MAJOR
        rows = _transposed(x) if is_turned else x
        if place := _row_major(name, rows):
            return place
        copy = dense_copy(name, rows, queue_of(self.given))
        self.used[name] = _transposed(copy) if is_turned else copy
        return buffer(name, copy), 0, max(copy.shape[1], 1)

    def run(self, routine: Callable[..., int], *arguments: object) -> Array:
        """Calls the routine with the layout and then `arguments`, and returns the array that was written."""
        enqueue(routine, self.used, (self.layout, *arguments))
        name, written = next(iter(self.given.items()))
        if self.used[name] is not written:
            copy_back(name, self.used[name], written)
        return written


def _transposed(x: Array) -> Array:
    return view(x, x.shape[::-1], x.strides[::-1])


def _row_major(name: str, x: Array) -> Place | None:
    """The place of a matrix whose rows have no gaps and follow each other."""
    (rows, columns), size = x.shape, HALF.itemsize
    if len(x.strides) != 2 or columns > 1 and x.strides[1] != size:
        return None
    offset, ld = x.offset, x.strides[0] if rows > 1 else max(columns, 1) * size
    if offset % size or ld % size or not (0 <= offset <= sys.maxsize and max(columns, 1) * size <= ld <= sys.maxsize):
        return None
    return buffer(name, x), offset // size, ld // size


def _uplo(lower: bool) -> int:
    return int(lib.HALFCL_LOWER if lower else lib.HALFCL_UPPER)


def _triangle(lower: bool, unit_diagonal: bool) -> tuple[int, int, int]:
    return _uplo(lower), lib.HALFCL_NO_TRANS, lib.HALFCL_UNIT if unit_diagonal else lib.HALFCL_NON_UNIT


def _side(side: str) -> tuple[int, str]:
    """The enumerator, and the sizes of a square matrix on that side of one of m by n."""
    number = choice("side", side, _SIDES)
    return number, "mm" if number == lib.HALFCL_LEFT else "nn"


def symv(alpha: Scalar, a: Array, x: Array, beta: Scalar, y: Array, *, lower: bool = False) -> Array:
    """y = alpha * a @ x + beta * y, for a symmetric a of which one triangle is read. Returns y."""
    call, alpha, beta = _Call(y=(y, "n"), a=(a, "nn"), x=(x, "n")), real("alpha", alpha), real("beta", beta)
    return call.run(lib.halfcl_symv, _uplo(lower), y.size, alpha, *call.at["a"], *call.at["x"], beta, *call.at["y"])


def trmv(a: Array, x: Array, *, lower: bool = False, unit_diagonal: bool = False) -> Array:
    """x = a @ x, for one triangle of a. Returns x."""
    call = _Call(x=(x, "n"), a=(a, "nn"))
    return call.run(lib.halfcl_trmv, *_triangle(lower, unit_diagonal), x.size, *call.at["a"], *call.at["x"])


def trsv(a: Array, x: Array, *, lower: bool = False, unit_diagonal: bool = False) -> Array:
    """x = inverse(a) @ x, for one triangle of a. A zero on the diagonal gives infinities or NaN. Returns x."""
    call = _Call(x=(x, "n"), a=(a, "nn"))
    return call.run(lib.halfcl_trsv, *_triangle(lower, unit_diagonal), x.size, *call.at["a"], *call.at["x"])


def ger(alpha: Scalar, x: Array, y: Array, a: Array) -> Array:
    """a += alpha * outer(x, y). Returns a."""
    call = _Call(a=(a, "mn"), x=(x, "m"), y=(y, "n"))
    return call.run(lib.halfcl_ger, *a.shape, real("alpha", alpha), *call.at["x"], *call.at["y"], *call.at["a"])


def syr(alpha: Scalar, x: Array, a: Array, *, lower: bool = False) -> Array:
    """a += alpha * outer(x, x), in one triangle. Returns a."""
    call = _Call(a=(a, "nn"), x=(x, "n"))
    return call.run(lib.halfcl_syr, _uplo(lower), x.size, real("alpha", alpha), *call.at["x"], *call.at["a"])


def syr2(alpha: Scalar, x: Array, y: Array, a: Array, *, lower: bool = False) -> Array:
    """a += alpha * (outer(x, y) + outer(y, x)), in one triangle. Returns a."""
    call, alpha = _Call(a=(a, "nn"), x=(x, "n"), y=(y, "n")), real("alpha", alpha)
    return call.run(lib.halfcl_syr2, _uplo(lower), x.size, alpha, *call.at["x"], *call.at["y"], *call.at["a"])


def symm(
    alpha: Scalar, a: Array, b: Array, beta: Scalar, c: Array, *, side: str = "left", lower: bool = False
) -> Array:
    """c = alpha * a @ b + beta * c, or b @ a on the "right" side, for a symmetric a as in `symv`. Returns c."""
    number, square = _side(side)
    call = _Call(c=(c, "mn"), a=(a, square), b=(b, "mn"))
    terms = real("alpha", alpha), *call.at["a"], *call.at["b"], real("beta", beta), *call.at["c"]
    return call.run(lib.halfcl_symm, number, _uplo(lower), *c.shape, *terms)


def trmm(
    alpha: Scalar, a: Array, b: Array, *, side: str = "left", lower: bool = False, unit_diagonal: bool = False
) -> Array:
    """b = alpha * a @ b, or b @ a on the "right" side, for one triangle of a. Returns b."""
    return _by_triangle(lib.halfcl_trmm, alpha, a, b, side, _triangle(lower, unit_diagonal))


def trsm(
    alpha: Scalar, a: Array, b: Array, *, side: str = "left", lower: bool = False, unit_diagonal: bool = False
) -> Array:
    """As `trmm`, with the inverse of the triangle. Returns b."""
    return _by_triangle(lib.halfcl_trsm, alpha, a, b, side, _triangle(lower, unit_diagonal))


def _by_triangle(
    routine: Callable[..., int], alpha: Scalar, a: Array, b: Array, side: str, triangle: tuple[int, int, int]
) -> Array:
    number, square = _side(side)
    call = _Call(b=(b, "mn"), a=(a, square))
    return call.run(routine, number, *triangle, *b.shape, real("alpha", alpha), *call.at["a"], *call.at["b"])


def syrk(alpha: Scalar, a: Array, beta: Scalar, c: Array, *, lower: bool = False) -> Array:
    """c = alpha * a @ a.T + beta * c, in one triangle. Returns c."""
    call = _Call(c=(c, "nn"), a=(a, "nk"))
    terms = real("alpha", alpha), *call.at["a"], real("beta", beta), *call.at["c"]
    return call.run(lib.halfcl_syrk, _uplo(lower), lib.HALFCL_NO_TRANS, *a.shape, *terms)


def syr2k(alpha: Scalar, a: Array, b: Array, beta: Scalar, c: Array, *, lower: bool = False) -> Array:
    """c = alpha * (a @ b.T + b @ a.T) + beta * c, in one triangle. Returns c."""
    call = _Call(c=(c, "nn"), a=(a, "nk"), b=(b, "nk"))
    terms = real("alpha", alpha), *call.at["a"], *call.at["b"], real("beta", beta), *call.at["c"]
    return call.run(lib.halfcl_syr2k, _uplo(lower), lib.HALFCL_NO_TRANS, *a.shape, *terms)
