"""PyOpenCL's arrays as C's tensors and vectors, and new arrays: results, views and scalars."""

from __future__ import annotations

import functools
import operator
import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike
from pyopencl.array import Array

from ._arguments import FLOAT, HALF, DType, Shape, as_dtype, class_name, is_number, type_code
from ._errors import ArgumentTypeError, ArgumentValueError, OutOfMemoryError
from ._library import ffi, lib
from ._queues import enqueue, first_with_queue, handle_of, queue_of

# A buffer, an offset, and an increment or a leading dimension.
Place: TypeAlias = tuple[int, int, int]

Y_IS_OUT: dict[str, str] = {"y": "out"}

_TENSOR_POINTER = ffi.typeof("halfcl_tensor *")
_KEPT_LAYOUTS = 1024
_KEPT_CONSTANTS = 64
_READ_WRITE = cl.mem_flags.READ_WRITE
_CONSTANT_FLAGS = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR


def on_device(name: str, x: object) -> Array:
    """`x`, which has to be a device array."""
    if isinstance(x, Array):
        return x
    is_on_host = hasattr(x, "__dlpack__") or isinstance(x, (list, tuple))
    advice = ": copy it there with halfcl.to_device" if is_on_host else ""
    raise ArgumentTypeError(f"{name} must be a pyopencl.array.Array on the device, not {class_name(x)}{advice}")


def halves(name: str, x: object) -> Array:
    """`x`, which has to be a device array of float16."""
    if isinstance(x, Array) and x.dtype == HALF:
        return x
    raise ArgumentTypeError(f"{name} has dtype {on_device(name, x).dtype}, but must have float16")


def require_shape(name: str, x: Any, shape: Shape) -> None:
    if x.shape != shape:
        raise ArgumentValueError(f"{name} has shape {x.shape}, but must have {shape}")


def buffer(name: str, x: Array) -> int:
    """The `cl_mem` of an array. An empty one may have none."""
    data = x.base_data
    if isinstance(data, cl.MemoryObjectHolder):
        address: int = data.int_ptr
        return address
    if data is None:
        return 0
    raise ArgumentTypeError(f"{name} is stored in a {class_name(data)}, but must be in an OpenCL buffer")


def tensor(name: str, x: Array | None) -> Any:
    """The `const halfcl_tensor *` of an array, or NULL."""
    if x is None:
        return ffi.NULL
    return _tensor(name, buffer(name, x), x.offset, x.shape, x.strides, x.dtype)


# A program passes the same few layouts again and again, and looking one up takes a third of the time of checking it.
@functools.lru_cache(maxsize=_KEPT_LAYOUTS)
def _tensor(name: str, address: int, offset: int, shape: Shape, strides: Shape, dtype: DType) -> Any:
    code, size = type_code(dtype), dtype.itemsize
    if code is None:
        raise ArgumentTypeError(f"{name} has dtype {dtype}, which halfcl does not take")
    if len(shape) > lib.HALFCL_MAX_RANK:
        raise ArgumentValueError(f"{name} has {len(shape)} axes, but the limit is {lib.HALFCL_MAX_RANK}")
    first, steps = 0 if 0 in shape else offset, _element_strides(shape, strides, size)
    fault = f"do not count whole elements of {size} bytes"
    if steps is not None and first % size == 0:
        try:
            return ffi.new(_TENSOR_POINTER, (address, first // size, code, len(shape), shape, steps))
        except (OverflowError, TypeError):
            fault = "no buffer can hold"
    raise ArgumentValueError(f"{name} has shape {shape}, offset {offset} and strides {strides}, which {fault}")


@functools.lru_cache(maxsize=_KEPT_LAYOUTS)
def _element_strides(shape: Shape, strides: Shape, itemsize: int) -> Shape | None:
    if len(strides) != len(shape) or any(stride % itemsize for stride in strides):
        return None
    return tuple(int(stride) // itemsize for stride in strides)


def vector(name: str, x: Array) -> Place | None:
    """An array as a BLAS vector of `x.size` elements, if those are evenly spaced in row-major order.

    None also stands for any fault in the layout, which `tensor` or the library will then name.
    """
    data, line = x.base_data, _line(x.offset, x.shape, x.strides, x.dtype)
    return line and (data.int_ptr if type(data) is cl.Buffer else buffer(name, x), line[0], line[1])


@functools.lru_cache(maxsize=_KEPT_LAYOUTS)
def _line(offset: int, shape: Shape, strides: Shape, dtype: DType) -> tuple[int, int] | None:
    """The offset and the increment of `vector`."""
    steps = _element_strides(shape, strides, dtype.itemsize) if type_code(dtype) else None
    if steps is None or offset % dtype.itemsize:
        return None
    if 0 in shape:
        return 0, 1
    increment, count = 1, 1
    for size, step in zip(shape[::-1], steps[::-1], strict=True):
        if size > 1 and count == 1:
            increment = step
        elif size > 1 and step != count * increment:
            return None
        count *= int(size)
    # BLAS gives the element with the lowest address.
    lowest = int(offset) // dtype.itemsize + (count - 1) * min(increment, 0)
    return (lowest, increment) if lowest >= 0 and max(lowest, count, abs(increment)) <= sys.maxsize else None


@functools.lru_cache(maxsize=_KEPT_LAYOUTS)
def dense_layout(shape: Shape, itemsize: int) -> tuple[Shape, int]:
    """The strides of a row-major array without gaps, and its number of elements."""
    strides, step, count = [], itemsize, 1
    for size in map(operator.index, reversed(shape)):
        strides.append(step)
        step, count = step * max(size, 1), count * size
    return tuple(reversed(strides)), count


def empty(name: str, queue: cl.CommandQueue | None, shape: Shape, dtype: DType, allocator: Any = None) -> Array:
    """A new row-major array."""
    handle = handle_of(queue)
    strides, size = dense_layout(shape, dtype.itemsize)
    nbytes = size * dtype.itemsize
    if nbytes > handle.max_buffer_bytes:
        limit = f"the device's largest buffer has {handle.max_buffer_bytes}"
        raise OutOfMemoryError(f"{name} needs {nbytes} bytes for shape {shape}, but {limit}")
    data = None
    if nbytes:
        data = allocator(nbytes) if allocator else cl.Buffer(handle.context, _READ_WRITE, nbytes)
    # The constructor's unchecked form, which PyOpenCL's own routines use. The checked one is ten times slower.
    return Array(None, shape, dtype, "C", allocator, data, 0, strides, None, None, True, size, handle.context, queue)


def result(
    inputs: Mapping[str, Array], shape: Shape, usual: DType, dtype: DTypeLike | None, out: Array | None
) -> Array:
    """The caller's `out`, once checked, or else a new array of `dtype`, or of the `usual` one if that is None too."""
    if out is None:
        model = first_with_queue(inputs)
        return empty("out", model.queue, shape, usual if dtype is None else as_dtype(dtype), model.allocator)
    if not isinstance(out, Array) or out.shape != shape:
        require_shape("out", on_device("out", out), shape)
    if dtype is not None and as_dtype(dtype) != out.dtype:
        raise ArgumentTypeError(f"out has dtype {out.dtype}, but dtype is {as_dtype(dtype)}")
    return out


def view(x: Array, shape: Shape, strides: Shape) -> Array:
    """Another view from the same first element, with the same events."""
    size = dense_layout(shape, 1)[1]
    memory = x.allocator, x.base_data, x.offset, strides, x.events
    return Array(None, shape, x.dtype, "C", *memory, None, True, size, x.context, x.queue)


def with_new_axes(x: Array, *axes: int) -> Array:
    """A view with an axis of size 1 at each of these ascending places."""
    shape, strides = list(x.shape), list(x.strides)
    for axis in axes:
        shape.insert(axis, 1)
        strides.insert(axis, 0)
    return view(x, tuple(shape), tuple(strides))


def operand(name: str, value: Any, dtype: DType, others: Mapping[str, Array]) -> Array:
    """A device array as it is, or a number as a read-only 0-d array of `dtype`, on the context of `others`."""
    if isinstance(value, Array):
        return value
    if not is_number(value):
        return on_device(name, value)
    try:
        content = np.array(value, dtype).tobytes()
    except (OverflowError, TypeError, ValueError):
        raise ArgumentValueError(f"{name} is a number that {dtype} cannot hold") from None
    handle = handle_of(queue_of(others))
    data = handle.constants.get(content)
    if data is None:
        if len(handle.constants) >= _KEPT_CONSTANTS:
            handle.constants.clear()
        data = handle.constants[content] = cl.Buffer(handle.context, _CONSTANT_FLAGS, hostbuf=content)
    return Array(None, (), dtype, "C", None, data, 0, (), None, None, True, 1, handle.context, None)


def add_operands(arrays: dict[str, Array], **values: object) -> None:
    """Adds each value that is not None to `arrays`. A number is kept in float."""
    for name, value in values.items():
        if value is not None:
            arrays[name] = operand(name, value, FLOAT, arrays)


def dense_copy(name: str, x: Array, queue: cl.CommandQueue) -> Array:
    """A row-major temporary with the values of `x`. It is never a pool's, which would lend it again too soon."""
    copy = empty(f"a copy of {name}", queue, x.shape, x.dtype)
    arguments = tensor(name, x), tensor(name, copy), lib.HALFCL_ROUND_NEAREST
    enqueue(lib.halfcl_tensor_copy, {"copy": copy, name: x}, arguments, {"x": name, "y": name})
    return copy


def copy_back(name: str, copy: Array, x: Array) -> None:
    """Gives `x` the values of its temporary."""
    arguments = tensor(name, copy), tensor(name, x), lib.HALFCL_ROUND_NEAREST
    enqueue(lib.halfcl_tensor_copy, {"copy": copy, name: x}, arguments, {"y": name})


def evened(name: str, arrays: dict[str, Array]) -> Place:
    """Replaces one of `arrays`, which is no vector, by a copy that is one, and returns the place of that."""
    arrays[name] = dense_copy(name, arrays[name], queue_of(arrays))
    return buffer(name, arrays[name]), 0, 1
