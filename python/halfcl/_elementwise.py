"""The tensor routines that make each element from one element of each input."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike
from pyopencl.array import Array

from ._arguments import (
    HALF,
    INDEX,
    ROUNDINGS,
    DType,
    Scalar,
    Shape,
    as_dtype,
    broadcast,
    choice,
    integer,
    is_number,
    is_value,
    one_axis,
    promoted,
)
from ._arrays import Y_IS_OUT, dense_layout, evened, on_device, operand, result, tensor, vector, view
from ._errors import ArgumentTypeError
from ._library import lib
from ._queues import enqueue

__all__ = ["cast", "gather", "take"]

_Z_IS_OUT = {"z": "out"}


def _result(
    inputs: Mapping[str, Array], shape: Shape, usual: DType, dtype: DTypeLike | None, out: Array | None
) -> Array:
    """As in NumPy, the inputs broadcast to `out`, and a new array is column-major if the first full input is."""
    if out is not None:
        array = on_device("out", out)
        return array if dtype is None else result(inputs, array.shape, usual, dtype, array)
    model = next((x for x in inputs.values() if x.shape == shape), None) if len(shape) > 1 else None
    if model is None or model.strides[::-1] != dense_layout(shape[::-1], model.dtype.itemsize)[0]:
        return result(inputs, shape, usual, dtype, None)
    turned = result(inputs, shape[::-1], usual, dtype, None)
    return view(turned, shape, turned.strides[::-1])


def unary(op: int, x: Array, out: Array | None) -> Array:
    inputs = {"x": on_device("x", x)}
    out = _result(inputs, x.shape, HALF, None, out)
    enqueue(lib.halfcl_tensor_unary, {"out": out, "x": x}, (op, tensor("x", x), tensor("out", out)), Y_IS_OUT)
    return out


def binary(op: int, x: Array | Scalar, y: Array | Scalar, out: Array | None, dtype: DTypeLike | None) -> Array:
    if not (isinstance(x, Array) and isinstance(y, Array)):
        x, y = _with_numbers_on_device(x, y, out, dtype)
    shape = broadcast("x", x.shape, "y", y.shape) if out is None else ()
    out = _result({"x": x, "y": y}, shape, promoted(x.dtype, y.dtype), dtype, out)
    tensors = tensor("x", x), tensor("y", y), tensor("out", out)
    enqueue(lib.halfcl_tensor_binary, {"out": out, "x": x, "y": y}, (op, *tensors), _Z_IS_OUT)
    return out


def _with_numbers_on_device(x: Any, y: Any, out: Array | None, dtype: DTypeLike | None) -> tuple[Array, Array]:
    arrays = {}
    for name, value in ("x", x), ("y", y):
        if isinstance(value, Array) or not is_number(value):
            arrays[name] = on_device(name, value)
    if out is not None:
        arrays["out"] = on_device("out", out)
    if not arrays:
        raise ArgumentTypeError("x and y are both numbers, but one of them or out must be a device array")
    first, *_ = arrays.values()
    common = promoted(first.dtype, out.dtype if out is not None else first.dtype if dtype is None else as_dtype(dtype))
    return operand("x", x, _dtype_of(x, common), arrays), operand("y", y, _dtype_of(y, common), arrays)


def _dtype_of(number: object, common: DType) -> DType:
    """As in NumPy, a Python number takes the dtype of the arrays, and a np.float32 keeps its own."""
    return number.dtype if isinstance(number, (np.generic, np.ndarray)) and is_value(number.dtype) else common


def cast(x: Array, dtype: DTypeLike | None = None, rounding: str = "nearest", *, out: Array | None = None) -> Array:
    """Converts between float16 and any type, or between bfloat16 and float32, rounding once. Equal types are copied.

    `rounding` is "nearest", "to_zero", "up", "down" or "saturate". Integers saturate, a NaN gives 0, and "to_zero"
    is what `astype` does.
    """
    return converted("x", on_device("x", x), dtype, choice("rounding", rounding, ROUNDINGS), out)


def converted(name: str, x: Array, dtype: DTypeLike | None, mode: int, out: Array | None) -> Array:
    out = _result({name: x}, x.shape, x.dtype, dtype, out)
    arguments = tensor(name, x), tensor("out", out), mode
    enqueue(lib.halfcl_tensor_copy, {"out": out, name: x}, arguments, {"x": name, "y": "out"})
    return out


def gather(
    table: Array,
    indices: Array | int,
    axis: SupportsIndex | None = None,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """NumPy's `take`, from a floating-point table, which counts as flat if `axis` is None.

    A negative index counts from the end, and one out of range gives NaN.
    """
    table = on_device("table", table)
    if not isinstance(indices, Array):
        number = integer("indices", indices, -(2**63), 2**63 - 1) if is_number(indices) else indices
        indices = operand("indices", number, INDEX, {"table": table})
    if axis is None:
        arrays = {"table": table, "indices": indices}
        _, _, increment = vector("table", table) or evened("table", arrays)
        table, axis = view(arrays["table"], (table.size,), (increment * table.dtype.itemsize,)), 0
    axis = one_axis(axis, table.ndim)
    inputs = {"table": table, "indices": indices}
    out = result(inputs, table.shape[:axis] + indices.shape + table.shape[axis + 1 :], table.dtype, dtype, out)
    tensors = tensor("table", table), tensor("indices", indices), tensor("out", out)
    enqueue(lib.halfcl_tensor_gather, {"out": out, **inputs}, (axis, *tensors), Y_IS_OUT)
    return out


take = gather
