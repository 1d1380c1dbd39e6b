import numpy as np
import pytest
from layouts import Foreign, assert_holds, each_layout, put, refused
from ml_dtypes import bfloat16

import halfcl

ALL_HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
NUMBERS = ALL_HALVES[~np.isnan(ALL_HALVES)]

VIEWS = {
    "dense": lambda a: a,
    "transposed": lambda a: a.T,
    "permuted": lambda a: a.transpose(1, 2, 0),
    "reversed": lambda a: a[::-1, :, ::-2],
    "empty": lambda a: a[:, :0],
    "0-d": lambda a: a[1, 2, 3, ...],
    "broadcast": lambda a: np.broadcast_to(a[:, :1].T, (2, 7, 5, 3)),
    "swapped bytes": lambda a: a.astype(a.dtype.newbyteorder()),
    "misaligned": lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1),
}


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_every_half_goes_out_and_back(dtype):
    wide = halfcl.from_half(NUMBERS, dtype)
    assert wide.tobytes() == NUMBERS.astype(dtype).tobytes()
    assert halfcl.to_half(wide).tobytes() == NUMBERS.tobytes()
    assert not np.shares_memory(wide, NUMBERS)


@pytest.mark.parametrize(
    "rounding, expected",
    [
        ("nearest", [2052, -2048, np.inf]),
        ("to_zero", [2050, -2048, 65504]),
        ("To zero", [2050, -2048, 65504]),
        ("UP", [2052, -2048, np.inf]),
        ("down", [2050, -2050, 65504]),
        ("saturate", [2052, -2048, 65504]),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_rounding(rounding, expected, dtype):
    assert_same(halfcl.to_half(np.array([2051, -2049, 10**6], dtype), rounding), np.array(expected, np.float16))


def test_a_double_is_rounded_once():
    assert_same(halfcl.to_half([2049 + 1e-9]), np.array([2050], np.float16))


def test_bfloat16():
    assert_same(halfcl.to_half(np.array([1.5, 1e30], bfloat16), "saturate"), np.array([1.5, 65504], np.float16))
    assert_same(halfcl.from_half(np.array([257], np.float16), bfloat16, "up"), np.array([258], bfloat16))
    assert_same(halfcl.from_half(np.float16(257), bfloat16), np.array(256, bfloat16))


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_any_host_layout(view):
    floats = np.random.default_rng(1).standard_normal((3, 5, 7), np.float32)
    assert_same(halfcl.to_half(view(floats)), view(floats).astype(np.float16))
    halves = view(floats.astype(np.float16))
    assert_same(halfcl.from_half(halves), halves.astype(np.float32))


def test_out_may_have_gaps_or_overlap():
    floats, room = np.arange(12, dtype=np.float32).reshape(3, 4), np.zeros((8, 3), np.float16)
    out = room[::-2].T
    assert halfcl.to_half(floats, out=out) is out
    assert_same(out, floats.astype(np.float16))
    assert not room[::2].any()
    assert_same(halfcl.from_half(out, out=np.empty((3, 4))), floats.astype(np.float64))
    assert halfcl.to_half(floats.ravel(), out=floats.ravel().view(np.float16)[:12]).tolist() == list(range(12))


def test_dlpack_goes_in_and_out(queue):
    floats, halves = np.array([[1, 2], [3, 4]], np.float32).T, np.zeros((2, 2), np.float16)
    halfcl.to_half(Foreign(floats), out=Foreign(halves))
    assert_same(halfcl.from_half(Foreign(halves)), floats)
    halfcl.to_host(halfcl.scal(2, halfcl.to_device(queue, Foreign(halves.T))), out=Foreign(halves.T))
    assert halves.tolist() == [[2, 6], [4, 8]]


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_to_device_takes_any_layout(queue, integers, view):
    values = view(integers(3, 5, 7))
    assert_holds(halfcl.to_device(queue, values), values)


@each_layout
@pytest.mark.parametrize("shape", [(), (1,), (5,), (3, 4), (2, 0)])
def test_to_host_takes_any_layout(queue, integers, layout, shape):
    values = integers(*shape)
    assert_same(halfcl.to_host(put(queue, values, layout)), values)


def test_bfloat16_goes_to_the_device_and_back(queue):
    values = np.array([1, 3e38], bfloat16)
    assert_same(halfcl.to_host(halfcl.to_device(queue, values)), values)


def test_device_arrays_are_converted_there(queue):
    halves = halfcl.to_half(put(queue, np.array([2049, 1e6], np.float32)), "up")
    assert_holds(halves, [2050, np.inf])
    assert_holds(halfcl.from_half(halves), [2050, np.inf], np.float32)


def test_bad_input_is_named(queue):
    floats, halves = np.zeros(3, np.float32), np.zeros(3, np.float16)
    with refused(ValueError, "rounding is 'odd', but must be one of: .*nearest"):
        halfcl.to_half(floats, "odd")
    for bad in [np.zeros(2, complex), ["a"], None, [[1], [1, 2]], np.ma.array([1.0]), Foreign(floats.astype(bfloat16))]:
        with refused(TypeError, "^array "):
            halfcl.to_half(bad)
    with refused(TypeError, "array has dtype float32, but must have float16"):
        halfcl.from_half(floats)
    for bad in [np.int32, "quad", np.dtype(np.float32).newbyteorder()]:
        with refused(TypeError, "^dtype is"):
            halfcl.from_half(halves, bad)
    for bad in [floats, [0, 0, 0], put(queue, halves)]:
        with refused(TypeError, "^out "):
            halfcl.to_half(floats, out=bad)
    for bad in [halves[:2], np.broadcast_to(halves, 3)]:
        with refused(ValueError, "^out "):
            halfcl.to_half(floats, out=bad)
    with refused(TypeError, "queue must be a pyopencl.CommandQueue, not .*Context"):
        halfcl.to_device(queue.context, halves)
    with refused(TypeError, "array has dtype object"):
        halfcl.to_device(queue, [None])
