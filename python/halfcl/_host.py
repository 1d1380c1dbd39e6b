"""Host arrays: NumPy's, and those of any library with DLPack, such as PyTorch and Paddle."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pyopencl.array import Array

from ._arguments import DType, Scalar, Shape, class_name
from ._arrays import require_shape
from ._errors import ArgumentTypeError, ArgumentValueError


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


HostArray: TypeAlias = SupportsDLPack | Sequence[Any] | Scalar


def on_host(name: str, value: Any) -> NDArray[Any]:
    """A NumPy array, on the memory of `value` if that is an array."""
    if isinstance(value, Array):
        raise ArgumentTypeError(f"{name} must be on the host, but is a pyopencl.array.Array")
    if isinstance(value, np.ma.MaskedArray):
        raise ArgumentTypeError(f"{name} is a masked array, whose mask would be lost")
    try:
        if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            return np.from_dlpack(value)
        return np.asarray(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentTypeError(f"{name} is a {class_name(value)} that NumPy cannot view: {error}") from error


def host_output(out: Any, shape: Shape, dtype: DType | None) -> NDArray[Any]:
    """A writable view of the caller's `out`, which must have this shape, and this dtype unless that is None."""
    if not isinstance(out, Array) and not hasattr(out, "__dlpack__"):
        raise ArgumentTypeError(f"out must be a host array, not {class_name(out)}")
    array = on_host("out", out)
    require_shape("out", array, shape)
    if dtype is not None and array.dtype != dtype:
        raise ArgumentTypeError(f"out has dtype {array.dtype}, but must have {dtype}")
    if not array.flags.writeable:
        raise ArgumentValueError("out is read-only, or this version of NumPy or of its library shares it so")
    return array
