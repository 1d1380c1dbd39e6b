"""Matrix products, convolution and pooling, on the tensor routines."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from numpy.typing import DTypeLike
from pyopencl.array import Array

from ._arguments import Scalar, Shape, broadcast, choice, integer, promoted, real
from ._arrays import Y_IS_OUT, add_operands, on_device, require_shape, result, tensor, with_new_axes
from ._errors import ArgumentValueError
from ._library import enumerators, ffi, lib
from ._queues import enqueue

__all__ = ["conv2d", "gemm", "gemv", "matmul", "pool2d"]

Activation: TypeAlias = str | Callable[[Array], Array] | None
Pair: TypeAlias = int | Sequence[int]
Padding: TypeAlias = int | str | Sequence[Pair]

_ACTIVATIONS = enumerators("UNARY")
_POOLINGS = {"max": lib.HALFCL_REDUCE_MAX, "mean": lib.HALFCL_REDUCE_MEAN}
_POOL_NAMES = {**Y_IS_OUT, "height": "size", "width": "size"}
_PADS_TO_SAME = {"valid": False, "same": True}
_WINDOW_POINTER = ffi.typeof("halfcl_window *")


def _activation(activation: Activation) -> int:
    if activation is None:
        return 0
    is_ours = getattr(activation, "__module__", None) == "halfcl._operations"
    return choice("activation", getattr(activation, "__name__", None) if is_ours else activation, _ACTIVATIONS)


def matmul(
    a: Array,
    b: Array,
    out: Array | None = None,
    *,
    alpha: Scalar = 1.0,
    bias: Array | Scalar | None = None,
    beta: Scalar = 1.0,
    addend: Array | None = None,
    activation: Activation = None,
    dtype: DTypeLike | None = None,
) -> Array:
    """activation(alpha * a @ b + bias + beta * addend), summed in float and rounded once.

    Shapes are as in NumPy: axes before the last two broadcast, and a vector is a row on the left and a column on the
    right. `bias` and `addend` broadcast to the result, and `addend` may be `out`. `activation` is a unary routine or
    its name, and needs a float16 result.
    """
    inputs = {"a": on_device("a", a), "b": on_device("b", b)}
    out = result(inputs, _product_shape(a.shape, "b", b.shape), promoted(a.dtype, b.dtype), dtype, out)
    arrays = {"out": out, **inputs}
    add_operands(arrays, bias=bias, addend=addend)
    beta = real("beta", beta)
    _multiply(real("alpha", alpha), 0.0 if addend is None else beta, _activation(activation), arrays, "b", "out")
    return out


def gemm(alpha: Scalar, a: Array, b: Array, beta: Scalar, c: Array) -> Array:
    """c = alpha * a @ b + beta * c, with the shapes of `matmul`. With beta = 0, c is not read."""
    return _update(alpha, a, "b", b, beta, "c", c)


def gemv(alpha: Scalar, a: Array, x: Array, beta: Scalar, y: Array) -> Array:
    """y = alpha * a @ x + beta * y, with the shapes of `matmul`. With beta = 0, y is not read."""
    return _update(alpha, a, "x", x, beta, "y", y)


def _update(alpha: Scalar, a: Array, b_name: str, b: Array, beta: Scalar, c_name: str, c: Array) -> Array:
    arrays = {c_name: on_device(c_name, c), "a": on_device("a", a), b_name: on_device(b_name, b), "addend": c}
    require_shape(c_name, c, _product_shape(a.shape, b_name, b.shape))
    _multiply(real("alpha", alpha), real("beta", beta), 0, arrays, b_name, c_name)
    return c


@functools.lru_cache(maxsize=256)
def _product_shape(a: Shape, b_name: str, b: Shape) -> Shape:
    for name, shape in (("a", a), (b_name, b)):
        if not shape:
            raise ArgumentValueError(f"{name} has shape (), but must have an axis")
    inner, columns = (b[0], ()) if len(b) == 1 else (b[-2], b[-1:])
    if a[-1] != inner:
        raise ArgumentValueError(f"a has shape {a} and {b_name} has {b}: the inner dimensions are {a[-1]} and {inner}")
    return (*broadcast("a's batch", a[:-2], f"{b_name}'s", b[:-2]), *a[-2:-1], *columns)


def _multiply(alpha: float, beta: float, activation: int, arrays: dict[str, Array], b_name: str, y_name: str) -> None:
    a, b = arrays["a"], arrays[b_name]
    ends = [arrays.get("bias"), arrays.get("addend"), arrays[y_name]]
    # A vector becomes a matrix, and whatever has the result's shape gains the same axis.
    if b.ndim == 1:
        b = with_new_axes(b, 1)
        ends = [None if x is None else with_new_axes(x, x.ndim) for x in ends]
    if a.ndim == 1:
        a = with_new_axes(a, 0)
        ends = [None if x is None else with_new_axes(x, max(x.ndim - 1, 0)) for x in ends]
    terms = alpha, tensor("a", a), tensor(b_name, b), tensor("bias", ends[0]), beta
    y = tensor(y_name, ends[2])
    renamed = {"b": b_name, "y": y_name}
    enqueue(lib.halfcl_tensor_matmul, arrays, (*terms, tensor("addend", ends[1]), activation, y), renamed)


def conv2d(
    x: Array,
    weights: Array,
    bias: Array | Scalar | None = None,
    *,
    stride: Pair = 1,
    padding: Padding = 0,
    dilation: Pair = 1,
    groups: int = 1,
    addend: Array | None = None,
    activation: Activation = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """activation(the cross-correlation of x with the weights + bias + addend), with zeros in the padding.

    x has shape (N, C, H, W), the weights (K, C / groups, rows, columns), and the result (N, K, H', W'). NHWC is the
    same shape, seen through `transpose`. A bias of one axis has a value for each channel; any other broadcasts.

    `stride` and `dilation` are a number, or one for the height and one for the width. So is `padding`, where each may
    also be a pair (before, after), or else it is "valid" or "same". The rest is as in `matmul`.
    """
    inputs = {"x": _image("x", x), "weights": _image("weights", weights)}
    window, plane = _window(x, weights.shape[2:], stride, padding, dilation)
    out = result(inputs, (x.shape[0], weights.shape[0], *plane), promoted(x.dtype, weights.dtype), dtype, out)
    arrays = {"out": out, **inputs}
    add_operands(arrays, bias=bias, addend=addend)
    if "bias" in arrays and arrays["bias"].ndim == 1:
        arrays["bias"] = with_new_axes(arrays["bias"], 1, 2)
    tensors = [tensor(name, arrays.get(name)) for name in ("x", "weights", "bias", "addend")]
    arguments = window, integer("groups", groups, 1), *tensors, _activation(activation), tensor("out", out)
    enqueue(lib.halfcl_tensor_conv2d, arrays, arguments, Y_IS_OUT)
    return out


def pool2d(
    x: Array,
    size: Pair,
    op: str = "max",
    *,
    stride: Pair | None = None,
    padding: Padding = 0,
    dilation: Pair = 1,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The "max" or the "mean" of each window of `size` pixels, in each channel.

    `stride` is `size` unless given, and the rest is as in `conv2d`. The padding takes no part, not even in a mean's
    count, and a window that lies wholly in it is refused.
    """
    inputs, taps = {"x": _image("x", x)}, _pair("size", size, 1)
    window, plane = _window(x, taps, taps if stride is None else stride, padding, dilation)
    out = result(inputs, (*x.shape[:2], *plane), promoted(x.dtype, x.dtype), dtype, out)
    arguments = choice("op", op, _POOLINGS), window, *taps, tensor("x", x), tensor("out", out)
    enqueue(lib.halfcl_tensor_pool2d, {"out": out, "x": x}, arguments, _POOL_NAMES)
    return out


def _image(name: str, x: Array) -> Array:
    if on_device(name, x).ndim != 4:
        raise ArgumentValueError(f"{name} has shape {x.shape}, but must have 4 axes")
    return x


def _two(name: str, value: Any) -> Sequence[Any]:
    if not isinstance(value, (tuple, list)):
        return value, value
    if len(value) != 2:
        raise ArgumentValueError(f"{name} is {value}, but must be one number or two")
    return value


def _pair(name: str, value: Any, least: int) -> tuple[int, int]:
    if type(value) is int and least <= value <= sys.maxsize:
        return value, value
    first, second = _two(name, value)
    return integer(name, first, least), integer(name, second, least)


def _window(x: Array, taps: Shape, stride: Pair, padding: Padding, dilation: Pair) -> tuple[Any, Shape]:
    """The `const halfcl_window *`, and the height and width of the result."""
    pads: tuple[Shape, Shape] | None = (0, 0), (0, 0)
    if not isinstance(padding, str):
        height, width = _two("padding", padding)
        pads = _pair("padding", height, 0), _pair("padding", width, 0)
    elif choice("padding", padding, _PADS_TO_SAME):
        pads = None
    return _checked_window(x.shape[2:], taps, _pair("stride", stride, 1), pads, _pair("dilation", dilation, 1))


@functools.lru_cache(maxsize=256)
def _checked_window(
    sizes: Shape, taps: Shape, strides: Shape, pads: tuple[Shape, Shape] | None, dilations: Shape
) -> tuple[Any, Shape]:
    """Without `pads`, the padding is "same"."""
    befores, afters, plane = [], [], []
    for axis in (0, 1):
        size, step = int(sizes[axis]), strides[axis]
        reach = dilations[axis] * (int(taps[axis]) - 1) + 1
        # As in TensorFlow and ONNX: size / step windows, rounded up, and an odd pixel goes after.
        same = min(max((size - 1) // step * step + reach - size, 0), sys.maxsize)
        before, after = pads[axis] if pads else (same // 2, same - same // 2)
        befores.append(before)
        afters.append(after)
        # The library refuses a window that does not fit.
        plane.append(max(size + before + after - reach, 0) // step + 1)
    return ffi.new(_WINDOW_POINTER, (befores, afters, strides, dilations)), tuple(plane)
