"""Softmax and normalisation."""

from __future__ import annotations

import math

from numpy.typing import DTypeLike
from pyopencl.array import Array

from ._arguments import Axes, Scalar, axes_of, choice, promoted, real
from ._arrays import (
    Y_IS_OUT,
    add_operands,
    copy_back,
    dense_copy,
    dense_layout,
    empty,
    on_device,
    result,
    tensor,
    view,
)
from ._errors import ArgumentValueError
from ._library import enumerators, lib
from ._queues import enqueue, queue_of

__all__ = ["normalize", "softmax"]

_NORMS = enumerators("NORM")


def softmax(
    x: Array,
    axis: Axes = -1,
    *,
    scale: Scalar = 1.0,
    mask: Array | None = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """softmax(scale * x + mask), over an axis, a tuple of axes, or all of them.

    `mask` broadcasts to x. Where it is minus infinity the result is 0 whatever x holds, also in a whole row.
    """
    inputs = {"x": on_device("x", x)}
    if mask is not None:
        inputs["mask"] = on_device("mask", mask)
    axes, scale = axes_of(axis, x.ndim), real("scale", scale)
    out = result(inputs, x.shape, promoted(x.dtype, x.dtype), dtype, out)
    if len(axes) == 1:
        _softmax_along(axes[0], scale, {"out": out, **inputs})
    else:
        _softmax_over(axes, scale, inputs, out)
    return out


def _softmax_along(axis: int, scale: float, arrays: dict[str, Array]) -> None:
    tensors = tensor("x", arrays["x"]), tensor("mask", arrays.get("mask")), tensor("out", arrays["out"])
    enqueue(lib.halfcl_tensor_softmax, arrays, (axis, scale, *tensors), Y_IS_OUT)


def _softmax_over(axes: list[int], scale: float, inputs: dict[str, Array], out: Array) -> None:
    """The C routine takes one axis, so it works on copies in which these have become the last one."""
    queue = queue_of({"out": out, **inputs})
    order = [axis for axis in range(out.ndim) if axis not in axes] + axes
    shape = tuple(out.shape[axis] for axis in order)
    rows = math.prod(shape[: out.ndim - len(axes)]), math.prod(shape[out.ndim - len(axes) :])

    def reordered(name: str, x: Array) -> Array:
        missing = out.ndim - x.ndim
        sizes, strides = (1,) * missing + x.shape, (0,) * missing + x.strides
        if missing < 0 or any(size not in (1, wanted) for size, wanted in zip(sizes, out.shape, strict=True)):
            raise ArgumentValueError(f"{name} has shape {x.shape}, which does not broadcast to {out.shape}")
        return view(x, shape, tuple(strides[axis] if sizes[axis] > 1 else 0 for axis in order))

    copies = {"out": empty("a copy of out", queue, shape, out.dtype)}
    copies |= {name: dense_copy(name, reordered(name, x), queue) for name, x in inputs.items()}
    _softmax_along(
        1, scale, {name: view(x, rows, dense_layout(rows, x.dtype.itemsize)[0]) for name, x in copies.items()}
    )
    copy_back("out", copies["out"], reordered("out", out))


def normalize(
    x: Array,
    gain: Array | Scalar | None = None,
    bias: Array | Scalar | None = None,
    *,
    kind: str = "layer",
    axis: Axes = -1,
    epsilon: Scalar = 1e-5,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """(x - mean) / sqrt(variance + epsilon) * gain + bias, over an axis, a tuple of axes, or all of them.

    `kind` is "layer", or "rms", which takes the mean as 0. `gain` and `bias` broadcast to x.
    """
    inputs = {"x": on_device("x", x)}
    bits = sum(1 << each for each in axes_of(axis, x.ndim))
    settings = choice("kind", kind, _NORMS), bits, real("epsilon", epsilon)
    out = result(inputs, x.shape, promoted(x.dtype, x.dtype), dtype, out)
    arrays = {"out": out, "x": x}
    add_operands(arrays, gain=gain, bias=bias)
    tensors = [tensor(name, arrays.get(name)) for name in ("x", "gain", "bias", "out")]
    enqueue(lib.halfcl_tensor_normalize, arrays, (*settings, *tensors), Y_IS_OUT)
    return out
