"""Reductions: of vectors to one number, and of a tensor over some of its axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

import numpy as np
from numpy.typing import DTypeLike
from pyopencl.array import Array

from ._arguments import FLOAT, HALF, INDEX, Axes, DType, axes_of, promoted
from ._arrays import Y_IS_OUT, Place, on_device, result, tensor, vector, with_new_axes
from ._errors import ArgumentTypeError, ArgumentValueError
from ._library import lib
from ._queues import enqueue

# What the vector routines take.
REAL_TYPES = {HALF: lib.HALFCL_F16, FLOAT: lib.HALFCL_F32}

# An index is unsigned in C, and has the bits of any signed one that it fits.
_INDEX_TYPES: dict[DType, tuple[int, int]] = {
    np.dtype(name): (lib.HALFCL_U32 if "32" in name else lib.HALFCL_U64, np.iinfo(name).max)
    for name in ("int32", "uint32", "int64", "uint64")
}
_RESULT_IS_OUT = {"result": "out", "index": "out"}
_INDEX_ROUTINES = {lib.HALFCL_REDUCE_ARGMAX: lib.halfcl_argmax, lib.HALFCL_REDUCE_ARGMIN: lib.halfcl_argmin}


def reduce(op: int, x: Array, axis: Axes, dtype: DTypeLike | None, out: Array | None, keepdims: bool) -> Array:
    inputs = {"x": on_device("x", x)}
    usual = INDEX if op in _INDEX_ROUTINES else promoted(x.dtype, x.dtype)
    if axis is None and not keepdims:
        out = result(inputs, (), usual, dtype, out)
        # Level 1 has three of the operations. Its sum has the same bits on every device.
        place = vector("x", x) if x.dtype == HALF and x.size else None
        if place and op in _INDEX_ROUTINES:
            return to_index(_INDEX_ROUTINES[op], x, place, out)
        if place and op == lib.HALFCL_REDUCE_SUM and out.dtype in REAL_TYPES:
            return to_number(lib.halfcl_sum, inputs, (x.size, *place), out)

    axes = axes_of(axis, x.ndim)
    shape = [1 if each in axes else size for each, size in enumerate(x.shape) if keepdims or each not in axes]
    out = result(inputs, tuple(shape), usual, dtype, out)
    kept = out if keepdims else with_new_axes(out, *sorted(axes))
    enqueue(lib.halfcl_tensor_reduce, {"out": out, "x": x}, (op, tensor("x", x), tensor("out", kept)), Y_IS_OUT)
    return out


def to_number(routine: Callable[..., int], inputs: dict[str, Array], arguments: tuple[int, ...], out: Array) -> Array:
    """Runs a vector routine whose `arguments` are followed by a real result."""
    code = REAL_TYPES.get(out.dtype)
    if code is None:
        raise ArgumentTypeError(f"out has dtype {out.dtype}, but must have float16 or float32")
    address, offset, _ = vector("out", out) or _refuse_offset(out)
    enqueue(routine, {"out": out, **inputs}, arguments + (code, address, offset), _RESULT_IS_OUT)
    return out


def to_index(routine: Callable[..., int], x: Array, place: Place, out: Array) -> Array:
    """Runs a vector routine that gives an index."""
    if out.dtype not in _INDEX_TYPES:
        raise ArgumentTypeError(f"out has dtype {out.dtype}, but must have int32, uint32, int64 or uint64")
    code, most = _INDEX_TYPES[out.dtype]
    if x.size - 1 > most:
        raise ArgumentTypeError(f"out has dtype {out.dtype}, which cannot hold an index up to {x.size - 1}")
    address, offset, _ = vector("out", out) or _refuse_offset(out)
    enqueue(routine, {"out": out, "x": x}, (x.size, *place, code, address, offset), _RESULT_IS_OUT)
    return out


def _refuse_offset(out: Array) -> NoReturn:
    raise ArgumentValueError(f"out has offset {out.offset}, which is not that of an element in a buffer")
