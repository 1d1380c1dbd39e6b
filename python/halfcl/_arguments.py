"""Turns numbers, axes, names and dtypes into what C takes, or raises an error that names the argument."""

import functools
import numbers
import operator
import sys
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from ._errors import ArgumentTypeError, ArgumentValueError
from ._library import enumerators, lib

Scalar: TypeAlias = float | np.floating[Any] | np.integer[Any]
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

HALF: DType = np.dtype(np.float16)
FLOAT: DType = np.dtype(np.float32)
DOUBLE: DType = np.dtype(np.float64)
INDEX: DType = np.dtype(np.int64)

ROUNDINGS = enumerators("ROUND")


def class_name(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")


def is_number(value: object) -> bool:
    """A 0-d host array counts, as it is what `get` makes of a reduction's result."""
    if isinstance(value, (np.generic, np.ndarray)):
        return value.shape == () and (value.dtype.kind in "biuf" or is_value(value.dtype))
    return isinstance(value, (float, int, numbers.Real))


def real(name: str, value: Any) -> float:
    """A real number of the host."""
    if type(value) is float:
        return value
    if not is_number(value):
        raise ArgumentTypeError(f"{name} must be a real number, not {class_name(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ArgumentValueError(f"{name} is too large for a float") from None


def integer(name: str, value: Any, least: int = 0, most: int = sys.maxsize) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentTypeError(f"{name} must be an integer, not {class_name(value)}") from None
    if not least <= number <= most:
        bound = f"at least {least}" if number < least else f"at most {most}"
        raise ArgumentValueError(f"{name} is {number}, but must be {bound}")
    return number


def one_axis(axis: Any, rank: int) -> int:
    """An axis, counted from the first."""
    number = axis if type(axis) is int else integer("axis", axis, -sys.maxsize)
    if not -rank <= number < rank:
        raise ArgumentValueError(f"axis {number} is out of bounds for an array of dimension {rank}")
    return number % rank


def axes_of(axis: Axes, rank: int) -> list[int]:
    """One axis, several, or all for None, each counted from the first."""
    if axis is None:
        return list(range(rank))
    if not isinstance(axis, (tuple, list, range)):
        return [one_axis(axis, rank)]
    axes = [one_axis(each, rank) for each in axis]
    if len(set(axes)) < len(axes):
        raise ArgumentValueError(f"axis is {axis}, which repeats an axis")
    return axes


def choice(name: str, value: object, options: Mapping[str, int]) -> int:
    """The enumerator with a name, in any letter case and with spaces or hyphens for underscores."""
    if isinstance(value, str):
        key = value if value in options else value.strip().lower().replace("-", "_").replace(" ", "_")
        if key in options:
            return options[key]
    raise ArgumentValueError(f"{name} is {value!r}, but must be one of: {', '.join(options)}")


def as_dtype(dtype: DTypeLike) -> DType:
    try:
        return np.dtype(dtype)
    except (TypeError, ValueError):
        raise ArgumentTypeError(f"dtype is {dtype!r}, which NumPy does not know") from None


@functools.cache
def type_code(dtype: DType) -> int | None:
    """The `halfcl_type` of a dtype. NumPy has no bfloat16, so that is known by its name, as ml_dtypes gives it."""
    name = "BF16" if dtype.name == "bfloat16" else f"{dtype.kind.upper()}{8 * dtype.itemsize}"
    return getattr(lib, f"HALFCL_{name}", None) if dtype.isnative else None


@functools.cache
def is_value(dtype: DType) -> bool:
    """Whether the tensor routines compute on it."""
    return type_code(dtype) in (lib.HALFCL_F16, lib.HALFCL_BF16, lib.HALFCL_F32)


@functools.cache
def promoted(first: DType, second: DType) -> DType:
    """The dtype of a result. It is valid even if an input's is not, so that the library blames the input."""
    return first if first == second and is_value(first) else FLOAT


@functools.lru_cache(maxsize=256)
def broadcast(first_name: str, first: Shape, second_name: str, second: Shape) -> Shape:
    """The shape that both broadcast to. Unlike `np.broadcast_shapes` it takes any size, and names the two."""
    missing = len(first) - len(second)
    pairs = list(zip((1,) * -missing + first, (1,) * missing + second, strict=True))
    if any(a != b and a != 1 and b != 1 for a, b in pairs):
        raise ArgumentValueError(f"{first_name} {first} and {second_name} {second} do not broadcast")
    return tuple(b if a == 1 else a for a, b in pairs)
