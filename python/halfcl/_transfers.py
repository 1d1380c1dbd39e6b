"""Copies between the host and the device, for arrays of any strides. PyOpenCL's own take only those without gaps."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray
from pyopencl.array import Array

from ._arguments import type_code
from ._arrays import dense_copy, empty, on_device, vector
from ._errors import ArgumentTypeError
from ._host import HostArray, host_output, on_host
from ._queues import handle_of, queue_of

__all__ = ["to_device", "to_host"]


def to_device(queue: cl.CommandQueue, array: HostArray) -> Array:
    """Copies a NumPy array, or a host array with DLPack, to a new row-major device array, and waits for that."""
    source = on_host("array", array)
    dtype = source.dtype.newbyteorder("=")
    if type_code(dtype) is None:
        raise ArgumentTypeError(f"array has dtype {source.dtype}, which halfcl does not take")
    x = empty("array", queue, source.shape, dtype)
    if x.size:
        _copy(queue, x.base_data, _bytes(np.ascontiguousarray(source, dtype)))
    return x


def to_host(x: Array, out: HostArray | None = None) -> NDArray[Any]:
    """Waits for a device array, and copies it to a NumPy array, which is on the memory of `out` if that is given.

    `torch.from_dlpack` and `paddle.from_dlpack` take the result without another copy.
    """
    queue = queue_of({"x": on_device("x", x)})
    handle_of(queue)  # It refuses in a forked child, where the wait would not end.
    target = None if out is None else host_output(out, x.shape, x.dtype)
    place = vector("x", x)
    if not place or place[2] != 1:
        x = dense_copy("x", x, queue)
    host = target if target is not None and target.flags.c_contiguous else np.empty(x.shape, x.dtype)
    if x.size:
        _copy(queue, _bytes(host), x.base_data, src_offset=x.offset, wait_for=x.events.copy())
    if target is None or target is host:
        return host
    np.copyto(target, host)
    return target


def _copy(queue: cl.CommandQueue, target: Any, source: Any, **options: Any) -> None:
    # On PoCL a blocking copy would wait for the whole of an out-of-order queue.
    cl.enqueue_copy(queue, target, source, is_blocking=False, **options).wait()


def _bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    # A bfloat16 array gives no buffer.
    return array.reshape(-1).view(np.uint8)
