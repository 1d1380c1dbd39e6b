"""Level 1 of BLAS. An array of any shape is the vector of its elements, in row-major order.

Evenly spaced elements go to the vector routine. Others go to a tensor routine with the same bits if there is one, and
else through a copy.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike, NDArray
from pyopencl.array import Array

from ._arguments import FLOAT, HALF, INDEX, ROUNDINGS, DType, Scalar, Shape, choice, integer, promoted, real
from ._arrays import copy_back, evened, halves, on_device, operand, require_shape, result, tensor, vector
from ._elementwise import cast
from ._errors import ArgumentTypeError, ArgumentValueError
from ._library import lib
from ._queues import enqueue
from ._reductions import REAL_TYPES, to_index, to_number

__all__ = [
    "amax",
    "amin",
    "asum",
    "axpby",
    "axpy",
    "copy",
    "dot",
    "fill",
    "had",
    "norm_inf",
    "nrm2",
    "random_uniform",
    "rot",
    "scal",
    "swap",
]


def axpy(alpha: Array | Scalar, x: Array, y: Array) -> Array:
    """y = alpha * x + y, as in `axpby`. Returns y."""
    return axpby(alpha, x, 1.0, y)


def axpby(alpha: Array | Scalar, x: Array, beta: Array | Scalar, y: Array) -> Array:
    """y = fmaf(alpha, x, beta * y), rounded once. A scalar of 0 drops its term. Returns y.

    `alpha` and `beta` are numbers or device arrays. They and x broadcast to y.
    """
    arrays = {"y": on_device("y", y), "x": on_device("x", x)}
    if x.shape == y.shape and not isinstance(alpha, Array) and not isinstance(beta, Array):
        x_type, y_type = REAL_TYPES.get(x.dtype), REAL_TYPES.get(y.dtype)
        if x_type and y_type and (x_at := vector("x", x)) and (y_at := vector("y", y)):
            alpha, beta = real("alpha", alpha), real("beta", beta)
            enqueue(lib.halfcl_axpby_ex, arrays, (y.size, alpha, x_type, *x_at, beta, y_type, *y_at))
            return y
    arrays |= {"alpha": operand("alpha", alpha, FLOAT, arrays), "beta": operand("beta", beta, FLOAT, arrays)}
    enqueue(lib.halfcl_tensor_axpby, arrays, tuple(tensor(name, arrays[name]) for name in ("alpha", "x", "beta", "y")))
    return y


def scal(alpha: Array | Scalar, x: Array) -> Array:
    """x = alpha * x, where `alpha` is a number or a device array. With alpha = 0 a NaN stays. Returns x."""
    arrays = {"x": on_device("x", x)}
    if x.dtype == HALF and not isinstance(alpha, Array) and (place := vector("x", x)):
        enqueue(lib.halfcl_scal, arrays, (x.size, real("alpha", alpha), *place))
        return x
    arrays["alpha"] = operand("alpha", alpha, FLOAT, arrays)
    tensors = tensor("x", x), tensor("alpha", arrays["alpha"]), tensor("x", x)
    enqueue(lib.halfcl_tensor_binary, arrays, (lib.HALFCL_BINARY_MUL, *tensors), {"y": "alpha", "z": "x"})
    return x


def fill(value: Array | Scalar, x: Array) -> Array:
    """x = value, a number or a device array. Returns x."""
    arrays = {"x": on_device("x", x)}
    if x.dtype == HALF and not isinstance(value, Array) and (place := vector("x", x)):
        # The routine takes a float, and on its way through one a double would be rounded twice.
        rounded = lib.halfcl_to_float(lib.halfcl_from_double(real("value", value)))
        enqueue(lib.halfcl_fill, arrays, (x.size, rounded, *place))
        return x
    target = tensor("x", x)
    arrays["value"] = operand("value", value, x.dtype, arrays)
    arguments = tensor("value", arrays["value"]), target, lib.HALFCL_ROUND_NEAREST
    enqueue(lib.halfcl_tensor_copy, arrays, arguments, {"x": "value", "y": "x"})
    return x


def copy(x: Array, y: Array | None = None, rounding: str = "nearest") -> Array:
    """y = x, bit for bit, or converted as by `cast`. x broadcasts to y. Returns y, or without one a new array."""
    if y is None:
        return cast(x, None, rounding)
    arrays, mode = {"y": on_device("y", y), "x": on_device("x", x)}, choice("rounding", rounding, ROUNDINGS)
    if x.shape == y.shape and x.dtype == y.dtype == HALF and (x_at := vector("x", x)) and (y_at := vector("y", y)):
        enqueue(lib.halfcl_copy, arrays, (y.size, *x_at, *y_at))
    else:
        enqueue(lib.halfcl_tensor_copy, arrays, (tensor("x", x), tensor("y", y), mode))
    return y


def swap(x: Array, y: Array) -> None:
    """Exchanges two float16 arrays of one shape, bit for bit. They are the same, or share no element."""
    _update_both(lib.halfcl_swap, x, y)


def rot(x: Array, y: Array, c: Scalar, s: Scalar) -> None:
    """A plane rotation: x, y = c * x + s * y, c * y - s * x. The arrays are as for `swap`."""
    _update_both(lib.halfcl_rot, x, y, real("c", c), real("s", s))


def _update_both(routine: Callable[..., int], x: Array, y: Array, *scalars: float) -> None:
    arrays = {"x": halves("x", x), "y": halves("y", y)}
    require_shape("y", y, x.shape)
    x_at, y_at = vector("x", x) or evened("x", arrays), vector("y", y) or evened("y", arrays)
    if arrays["x"] is x and arrays["y"] is y:
        enqueue(routine, arrays, (x.size, *x_at, *y_at, *scalars))
        return

    # The library sees only copies here. So that a refusal changes nothing, it is first shown that both are writable.
    copy_back("x", x, x)
    copy_back("y", y, y)
    (x_buffer, x_model), (y_buffer, y_model) = _addresses(x), _addresses(y)
    if x_buffer == y_buffer and np.shares_memory(x_model, y_model):
        if x_model.__array_interface__ != y_model.__array_interface__:
            raise ArgumentValueError("y shares an element with x, and both are written")
        arrays["y"], y_at = arrays["x"], x_at
    enqueue(routine, arrays, (x.size, *x_at, *y_at, *scalars))
    for name, given in ("x", x), ("y", y):
        if arrays[name] is not given:
            copy_back(name, arrays[name], given)


def _addresses(x: Any) -> tuple[int, NDArray[np.float16]]:
    """The whole buffer that an array lies in, and a host array of the same layout, whose elements must not be read."""
    whole = x.base_data.get_info(cl.mem_info.ASSOCIATED_MEMOBJECT) or x.base_data
    # NumPy takes no array at address 0.
    first = HALF.itemsize + x.base_data.get_info(cl.mem_info.OFFSET) + int(x.offset)

    class Model:
        __array_interface__ = {"data": (first, True), "shape": x.shape, "strides": x.strides, "typestr": HALF.str}

    return whole.int_ptr, np.asarray(Model())


def had(alpha: Scalar, x: Array, y: Array, beta: Scalar, z: Array) -> Array:
    """z = fmaf(alpha, x * y, beta * z), on float16 arrays of one shape. A scalar of 0 drops its term. Returns z."""
    arrays = {"z": halves("z", z), "x": halves("x", x), "y": halves("y", y)}
    require_shape("x", x, z.shape)
    require_shape("y", y, z.shape)
    alpha, beta = real("alpha", alpha), real("beta", beta)
    x_at, y_at = vector("x", x) or evened("x", arrays), vector("y", y) or evened("y", arrays)
    z_at = vector("z", z) or evened("z", arrays)
    enqueue(lib.halfcl_had, arrays, (z.size, alpha, *x_at, *y_at, beta, *z_at))
    if arrays["z"] is not z:
        copy_back("z", arrays["z"], z)
    return z


def random_uniform(x: Array, seed: int, counter: int = 0) -> Array:
    """Fills a float16 array with values between 0 and 1, and never either. Returns x.

    The values are the same on every device. To continue a stream, add `x.size` to `counter`.
    """
    stream = integer("seed", seed, 0, 2**64 - 1), integer("counter", counter, 0, 2**64 - 1)
    arrays = {"x": halves("x", x)}
    place = vector("x", x) or evened("x", arrays)
    enqueue(lib.halfcl_random_uniform, arrays, (x.size, *stream, *place))
    if arrays["x"] is not x:
        copy_back("x", arrays["x"], x)
    return x


def dot(x: Array, y: Array, out: Array | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """The sum of x * y, for two vectors of float16 or float32, as a 0-d array. It is taken in float."""
    inputs = {"x": on_device("x", x), "y": on_device("y", y)}
    x_type, y_type, usual = _dot_types(x.shape, x.dtype, y.shape, y.dtype)
    out = result(inputs, (), usual, dtype, out)
    x_at, y_at = vector("x", x) or evened("x", inputs), vector("y", y) or evened("y", inputs)
    return to_number(lib.halfcl_dot_ex, inputs, (x.size, x_type, *x_at, y_type, *y_at), out)


@functools.lru_cache(maxsize=256)
def _dot_types(x_shape: Shape, x_dtype: DType, y_shape: Shape, y_dtype: DType) -> tuple[int, int, DType]:
    """Checks the two vectors, and gives their C types and the result's dtype."""
    if len(x_shape) > 1:
        raise ArgumentValueError(f"x has shape {x_shape}, but must be a vector: matmul multiplies matrices")
    if y_shape != x_shape:
        raise ArgumentValueError(f"y has shape {y_shape}, but must have {x_shape}")
    for name, dtype in ("x", x_dtype), ("y", y_dtype):
        if dtype not in REAL_TYPES:
            raise ArgumentTypeError(f"{name} has dtype {dtype}, but must have float16 or float32")
    return REAL_TYPES[x_dtype], REAL_TYPES[y_dtype], promoted(x_dtype, y_dtype)


def asum(x: Array, out: Array | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """The sum of the magnitudes of a float16 array, as a 0-d array of float16 or float32."""
    return _norm(lib.halfcl_asum, x, dtype, out)


def nrm2(x: Array, out: Array | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """The Euclidean norm of a float16 array, as a 0-d array of float16 or float32."""
    return _norm(lib.halfcl_nrm2, x, dtype, out)


def norm_inf(x: Array, out: Array | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """The largest magnitude in a float16 array, or NaN if there is one, as a 0-d array of float16 or float32."""
    return _norm(lib.halfcl_norm_inf, x, dtype, out)


def _norm(routine: Callable[..., int], x: Array, dtype: DTypeLike | None, out: Array | None) -> Array:
    inputs = {"x": halves("x", x)}
    out = result(inputs, (), HALF, dtype, out)
    place = vector("x", x) or evened("x", inputs)
    return to_number(routine, inputs, (x.size, *place), out)


def amax(x: Array, out: Array | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """The index of the largest magnitude in a float16 array, as a 0-d array. What NumPy calls amax is `max`.

    It is that of the first NaN if there is one, else of the first of the equal extremes, and 0 for an empty array.
    """
    return _index(lib.halfcl_amax, x, dtype, out)


def amin(x: Array, out: Array | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """The index of the smallest magnitude, as for `amax`."""
    return _index(lib.halfcl_amin, x, dtype, out)


def _index(routine: Callable[..., int], x: Array, dtype: DTypeLike | None, out: Array | None) -> Array:
    inputs = {"x": halves("x", x)}
    out = result(inputs, (), INDEX, dtype, out)
    place = vector("x", x) or evened("x", inputs)
    return to_index(routine, inputs["x"], place, out)
