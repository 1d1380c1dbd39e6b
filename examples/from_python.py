"""Calls an installed halfcl through ctypes, on NumPy and PyOpenCL arrays.

If PyTorch or Paddle is installed, one of its half tensors goes in and out by its data pointer too.
"""

import ctypes
import importlib
import importlib.util
from collections.abc import Callable
from ctypes import c_char_p, c_float, c_int32, c_size_t, c_ssize_t, c_uint32, c_void_p
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

HALFCL_ROUND_NEAREST = 0
HALFCL_U64 = 206

VECTOR = [c_void_p, c_size_t, c_ssize_t]
EVENTS = [c_uint32, c_void_p, c_void_p]
NO_EVENTS = (0, None, None)

library = ctypes.CDLL("libhalfcl.so.0")
library.halfcl_last_error.restype = c_char_p
library.halfcl_destroy.argtypes = [c_void_p]


def routine(name: str, *parameters: Any) -> Callable[..., None]:
    """One of halfcl's functions, which raises where that returns a failure."""
    function = ctypes.CFUNCTYPE(c_int32, *parameters)((f"halfcl_{name}", library))

    def checked(*arguments: object) -> None:
        if function(*arguments) != 0:
            raise RuntimeError(library.halfcl_last_error().decode())

    return checked


create = routine("create", c_void_p, ctypes.POINTER(c_void_p))
from_doubles = routine("from_doubles", c_size_t, c_void_p, c_void_p, c_int32)
axpy = routine("axpy", c_void_p, c_size_t, c_float, *VECTOR, *VECTOR, *EVENTS)
amax = routine("amax", c_void_p, c_size_t, *VECTOR, c_int32, c_void_p, c_size_t, *EVENTS)


def vector(array: Any) -> tuple[int, int, int]:
    """The buffer, offset and increment of a one-dimensional PyOpenCL array, or of a forward slice of one."""
    return array.base_data.int_ptr, array.offset // 2, array.strides[0] // 2


def on_arrays(queue: cl.CommandQueue, handle: c_void_p) -> None:
    doubles = np.array([1.0, 0.3, -7.0, 5.0])
    halves = np.empty(doubles.size, np.float16)
    from_doubles(doubles.size, doubles.ctypes.data, halves.ctypes.data, HALFCL_ROUND_NEAREST)

    x = cl_array.to_device(queue, halves)
    y = cl_array.to_device(queue, np.ones(x.size, np.float16))
    index = cl_array.to_device(queue, np.zeros(1, np.uint64))
    axpy(handle, x.size, 2.0, *vector(x), *vector(y), *NO_EVENTS)
    amax(handle, y.size, *vector(y), HALFCL_U64, vector(index)[0], 0, *NO_EVENTS)
    print(f"2 x + 1 = {y.get().tolist()}, largest at {int(index.get()[0])}")


def triple_in_place(queue: cl.CommandQueue, handle: c_void_p, address: int, n: int) -> None:
    """Works on `n` contiguous halves in host memory. Their bits are already those of cl_half."""
    memory = np.ctypeslib.as_array((ctypes.c_uint16 * n).from_address(address)).view(np.float16)
    x = cl_array.to_device(queue, memory)
    axpy(handle, n, 2.0, *vector(x), *vector(x), *NO_EVENTS)
    x.get(ary=memory)


def main() -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    handle = c_void_p()
    create(queue.int_ptr, ctypes.byref(handle))
    on_arrays(queue, handle)

    array = np.array([1, 2, 3], np.float16)
    triple_in_place(queue, handle, array.ctypes.data, array.size)
    print("numpy", array.tolist())
    for name in filter(importlib.util.find_spec, ["torch", "paddle"]):
        module = importlib.import_module(name)
        tensor = module.arange(1.0, 4.0).to("cpu").to(module.float16)
        triple_in_place(queue, handle, tensor.data_ptr(), len(tensor))
        print(name, tensor.tolist())
    library.halfcl_destroy(handle)


if __name__ == "__main__":
    main()
