"""Conversion to and from half. On host arrays it needs no OpenCL device, and other threads run meanwhile."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray
from pyopencl.array import Array

from ._arguments import DOUBLE, FLOAT, HALF, ROUNDINGS, as_dtype, choice, type_code
from ._arrays import halves
from ._elementwise import converted
from ._errors import ArgumentTypeError
from ._host import HostArray, host_output, on_host
from ._library import check, ffi, lib

__all__ = ["from_half", "to_half"]

_TO_HALF = {
    lib.HALFCL_F32: lib.halfcl_from_floats,
    lib.HALFCL_F64: lib.halfcl_from_doubles,
    lib.HALFCL_BF16: lib.halfcl_from_bfloat16s,
}
_FROM_HALF = {lib.HALFCL_F32: lib.halfcl_to_floats, lib.HALFCL_F64: lib.halfcl_to_doubles}
_C_ARRAYS = {2: ffi.typeof("uint16_t[]"), 4: ffi.typeof("float[]"), 8: ffi.typeof("double[]")}


@overload
def to_half(array: HostArray, rounding: str = ..., *, out: HostArray | None = ...) -> NDArray[np.float16]: ...
@overload
def to_half(array: Array, rounding: str = ..., *, out: Array | None = ...) -> Array: ...
def to_half(array: object, rounding: str = "nearest", *, out: Any = None) -> Any:
    """Rounds real numbers to float16, once each.

    `array` is a host array or anything that NumPy makes one of, and the result is NumPy's, on the memory of `out` if
    that is given. A device array gives a device array.

    `rounding` is "nearest", "to_zero", "up", "down", or "saturate", which is "nearest" but stops at 65504.
    """
    mode = choice("rounding", rounding, ROUNDINGS)
    if isinstance(array, Array):
        return converted("array", array, HALF, mode, out)
    source = on_host("array", array)
    if source.dtype.kind in "biu":
        # A double holds every integer that is near the range of half.
        source = source.astype(DOUBLE)
    elif not source.dtype.isnative:
        source = source.astype(source.dtype.newbyteorder("="))
    routine = _TO_HALF.get(type_code(source.dtype))
    if routine is None and source.dtype != HALF:
        raise ArgumentTypeError(f"array has dtype {source.dtype}, but must hold real numbers of at most 64 bits")
    target = np.empty_like(source, HALF) if out is None else host_output(out, source.shape, HALF)
    return _convert(routine, source, target, mode)


@overload
def from_half(
    array: HostArray, dtype: DTypeLike | None = ..., rounding: str = ..., *, out: HostArray | None = ...
) -> NDArray[Any]: ...
@overload
def from_half(
    array: Array, dtype: DTypeLike | None = ..., rounding: str = ..., *, out: Array | None = ...
) -> Array: ...
def from_half(array: object, dtype: DTypeLike | None = None, rounding: str = "nearest", *, out: Any = None) -> Any:
    """Widens a float16 array to float32 or float64, exactly, or rounds it to bfloat16.

    Without `dtype` it is that of `out`, or else float32. The rest is as in `to_half`.
    """
    mode = choice("rounding", rounding, ROUNDINGS)
    wanted = as_dtype(dtype) if dtype is not None else FLOAT if out is None else None
    if isinstance(array, Array):
        return converted("array", halves("array", array), wanted, mode, out)
    source = on_host("array", array)
    if source.dtype.type is not np.float16:
        raise ArgumentTypeError(f"array has dtype {source.dtype}, but must have float16")
    source = source.astype(HALF, copy=False)
    target = np.empty_like(source, wanted) if out is None else host_output(out, source.shape, wanted)
    code = type_code(target.dtype)
    if code == lib.HALFCL_BF16:
        return _convert(lib.halfcl_to_bfloat16s, source, target, mode)
    if code not in _FROM_HALF and target.dtype != HALF:
        subject = "dtype is" if out is None else "out has dtype"
        raise ArgumentTypeError(f"{subject} {target.dtype}, but must be float16, bfloat16, float32 or float64")
    return _convert(_FROM_HALF.get(code), source, target)


def _convert(
    routine: Callable[..., int] | None, source: NDArray[Any], target: NDArray[Any], *mode: int
) -> NDArray[Any]:
    """Fills and returns `target`. Without a routine the two have one dtype."""
    if routine is None:
        np.copyto(target, source)
        return target
    wanted = target
    if not target.flags.c_contiguous:
        # In the target's order of axes, arrays that are transposed alike need no copy.
        order = sorted(range(target.ndim), key=lambda axis: -abs(target.strides[axis]))
        source, wanted = source.transpose(order), target.transpose(order)
    if not _is_plain(source):
        source = source.copy()
    is_direct = _is_plain(wanted) and not np.may_share_memory(source, wanted)
    written = wanted if is_direct else np.empty(wanted.shape, wanted.dtype)
    check(routine(source.size, _pointer(source), _pointer(written), *mode))
    if not is_direct:
        np.copyto(wanted, written)
    return target


def _is_plain(array: NDArray[Any]) -> bool:
    flags = array.flags
    return flags.c_contiguous and flags.aligned


def _pointer(array: NDArray[Any]) -> Any:
    # A bfloat16 array gives no buffer.
    return ffi.from_buffer(_C_ARRAYS[array.itemsize], array if array.dtype.kind == "f" else array.view(np.uint16))
