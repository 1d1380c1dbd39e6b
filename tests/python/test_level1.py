import itertools

import numpy as np
import pytest
from layouts import LAYOUTS, assert_gaps_untouched, assert_holds, each_layout, get, put, refused, restrided

import halfcl

each_shape = pytest.mark.parametrize("shape", [(), (0,), (37,), (3, 5), (2, 0, 3), (2, 1, 3)], ids=str)


@each_shape
@pytest.mark.parametrize("layouts", list(itertools.product(LAYOUTS, repeat=2)), ids="-".join)
def test_updates(queue, integers, layouts, shape):
    p, q = integers(*shape), integers(*shape)

    def check(update, new_x, new_y):
        x, y = put(queue, p, layouts[0]), put(queue, q, layouts[1])
        assert update(x, y) is (y if new_x is p else None)
        assert_holds(x, new_x)
        assert_holds(y, new_y)
        assert_gaps_untouched(y)

    check(lambda x, y: halfcl.axpy(2, x, y), p, 2 * p + q)
    check(lambda x, y: halfcl.axpby(np.float16(2), x, -0.5, y), p, 2 * p - q / 2)
    check(lambda x, y: halfcl.scal(3, y), p, 3 * q)
    check(lambda x, y: halfcl.fill(7, y), p, np.full(shape, 7))
    check(lambda x, y: halfcl.had(2, x, x, 3, y), p, 2 * p * p + 3 * q)
    check(halfcl.copy, p, p)
    check(halfcl.swap, q, p)
    check(lambda x, y: halfcl.rot(x, y, 2, 3), 2 * p + 3 * q, 2 * q - 3 * p)


@each_layout
@each_shape
def test_reductions(queue, integers, layout, shape):
    values = integers(*shape)
    x, magnitudes = put(queue, values, layout), np.abs(values).astype(np.float32)
    assert_holds(halfcl.sum(x), values.sum())
    assert_holds(halfcl.asum(x), magnitudes.sum())
    assert_holds(halfcl.nrm2(x, dtype="float32"), np.sqrt(np.sum(magnitudes**2)), np.float32)
    assert_holds(halfcl.norm_inf(x), magnitudes.max(initial=0))
    assert_holds(halfcl.amax(x), magnitudes.argmax() if x.size else 0, np.int64)
    assert_holds(halfcl.amin(x, dtype=np.uint32), magnitudes.argmin() if x.size else 0, np.uint32)
    if len(shape) < 2:
        assert_holds(halfcl.dot(x, put(queue, -values, "reversed")), np.dot(values, -values))


@each_layout
def test_a_layout_does_not_change_the_bits(queue, layout):
    p, q = np.random.default_rng(1).standard_normal((2, 30, 40)).astype(np.float16)
    p[0, :3] = np.inf, np.nan, -0.0
    for routine in [
        lambda x, y: halfcl.axpby(0.1, x, 0.7, y),
        lambda x, y: halfcl.axpy(0, x, y),
        lambda x, y: halfcl.scal(1e-5, x),
        lambda x, y: halfcl.scal(0, x),
        lambda x, y: halfcl.nrm2(y, dtype=np.float32),
        lambda x, y: halfcl.random_uniform(x, 2**64 - 1, 5),
    ]:
        dense, other = (get(routine(put(queue, p, each), put(queue, q, each))) for each in ("dense", layout))
        np.testing.assert_array_equal(dense, other)


def test_a_random_stream_continues(queue):
    whole, rest = (put(queue, np.zeros(n, np.float16)) for n in (100, 60))
    values = get(halfcl.random_uniform(whole, seed=3))
    assert 0 < values.min() < 0.1 and 0.9 < values.max() < 1
    assert_holds(halfcl.random_uniform(rest, seed=3, counter=40), values[40:])


@each_layout
def test_fill_rounds_once(queue, layout):
    assert_holds(halfcl.fill(2049 + 1e-9, put(queue, np.zeros((2, 2), np.float16), layout)), np.full((2, 2), 2050))


def test_floats_mix_with_halves(queue):
    halves, floats = put(queue, np.array([1, 2], np.float16)), put(queue, np.array([1e6, 1], np.float32))
    assert_holds(halfcl.axpy(0.5, halves, floats), [1e6 + 0.5, 2], np.float32)
    assert_holds(halfcl.dot(halves, floats), 1e6 + 4.5, np.float32)


def test_scalars_may_stay_on_the_device(queue):
    x, y = put(queue, np.array([1, 2], np.float16)), put(queue, np.ones((2, 2), np.float16))
    assert_holds(halfcl.axpy(halfcl.dot(x, x), x, y), [[6, 11], [6, 11]])
    assert_holds(halfcl.scal(x[1], x), [2, 4])
    assert_holds(halfcl.fill(x[1], y), np.full((2, 2), 4))


def test_a_result_that_was_read_back_is_a_scalar(queue):
    x = put(queue, np.array([1, 2], np.float16))
    assert_holds(halfcl.scal(halfcl.sum(x).get(), x), [3, 6])
    assert_holds(halfcl.div(x, halfcl.max(x).get()), [0.5, 1])


def test_zero_strides_repeat_an_input(queue):
    repeated = restrided(put(queue, np.array([3], np.float16)), (5,), (0,))
    assert_holds(halfcl.axpy(2, repeated, put(queue, np.ones(5, np.float16))), np.full(5, 7))
    assert_holds(halfcl.sum(repeated), 15)
    with refused(ValueError, "x's stride is 0"):
        halfcl.scal(2, repeated)


def test_inputs_are_read_first(queue):
    x = put(queue, np.arange(1000, dtype=np.float16))
    halfcl.copy(x[:-1], x[1:])
    assert_holds(x, [0, *range(999)])


def test_a_result_goes_into_an_element(queue):
    x, indices = put(queue, np.array([3, -4], np.float16)), put(queue, np.zeros(3, np.int32))
    halfcl.amax(x, out=indices[2])
    halfcl.nrm2(x, out=x[1])
    assert_holds(indices, [0, 0, 1], np.int32)
    assert_holds(x, [3, 5])


def test_blocks_are_swapped_unless_they_overlap(queue):
    values = np.arange(15, dtype=np.float16).reshape(3, 5)
    a = put(queue, values)
    with refused(ValueError, "y shares an element with x"):
        halfcl.swap(a[:, :2], a[:, 1:3])
    with refused(ValueError, "y shares an element with x"):
        halfcl.swap(a[0, :2], a[0, 1:3])
    with refused(ValueError, r"\by\b"):
        halfcl.swap(a[:, :2], restrided(a, (3, 2), (0, 2), offset=6))
    halfcl.swap(a[:, :2], a[:, :2])
    assert_holds(a, values)
    halfcl.swap(a[:, :2], a[:, 2:4])
    assert_holds(a, values[:, [2, 3, 0, 1, 4]])


def test_sub_buffers_that_overlap_are_not_swapped(queue):
    origin = queue.device.mem_base_addr_align // 8
    whole = put(queue, np.zeros(origin, np.float16))
    x, y = restrided(whole, (2, 2), (10, 2), offset=origin), restrided(whole, (2, 2), (10, 2), offset=2)
    y.base_data = whole.base_data.get_sub_region(origin, origin)
    with refused(ValueError, "y shares an element with x"):
        halfcl.swap(x, y)
