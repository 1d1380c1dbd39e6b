import re
from pathlib import Path

import numpy as np
import pytest
from layouts import assert_gaps_untouched, assert_holds, each_layout, get, put, refused, restrided
from ml_dtypes import bfloat16

import halfcl

AXES = [None, 0, -1, np.int64(1), (0, 2), (-1, 0), [1], (), (0, 1, 2)]


def assert_near(x, expected):
    """Within one unit in the last place of half, and the error that a layer norm may have near 0."""
    assert (x.shape, x.dtype) == (expected.shape, np.float16)
    np.testing.assert_allclose(get(x), expected, rtol=2**-10, atol=2**-14)


def test_each_enumerated_operation_has_a_documented_function():
    header = (Path(__file__).parents[2] / "include/halfcl.h").read_text()
    documented = " ".join(getattr(halfcl, name).__doc__ for name in halfcl.__all__)
    enumerators = re.findall(r"#define (HALFCL_(?:UNARY|BINARY|REDUCE|NORM)_\w+) \d", header)
    assert len(enumerators) >= 47
    assert [name for name in enumerators if f"`{name}`" not in documented] == []


@each_layout
@pytest.mark.parametrize("name", ["negative", "abs", "floor", "sqrt", "exp", "arctan", "log1p"])
def test_unary(queue, layout, name):
    values = np.linspace(0, 9, 24).astype(np.float16).reshape(2, 3, 4)
    assert_holds(getattr(halfcl, name)(put(queue, values, layout)), getattr(np, name)(values.astype(np.float64)))


@each_layout
@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide", "minimum", "maximum", "power", "arctan2"])
def test_binary(queue, integers, layout, name):
    p, q = np.abs(integers(3, 1, 5)) + 1, integers(4, 1) + 0.5
    expected = getattr(np, name)(p.astype(np.float64), q)
    assert_holds(getattr(halfcl, name)(put(queue, p, layout), put(queue, q, "reversed")), expected)


@each_layout
def test_out_is_returned_and_may_be_an_input(queue, integers, layout):
    p, q = integers(3, 4), integers(4)
    x, y = put(queue, p, layout), put(queue, q)
    assert halfcl.sub(x, y, out=x) is x
    assert halfcl.neg(x, x) is x
    assert_holds(x, q - p)
    assert_holds(halfcl.add(y, 1, out=x), np.tile(q + 1, (3, 1)))
    assert_gaps_untouched(x)


def test_a_result_has_its_inputs_order_and_can_be_read_by_pyopencl(queue, integers):
    values = integers(3, 4)
    x = put(queue, values)
    assert halfcl.add(x, 1).flags.c_contiguous and halfcl.add(1, x.T).flags.f_contiguous
    np.testing.assert_array_equal(halfcl.abs(x.T).get(), np.abs(values.T))
    np.testing.assert_array_equal(halfcl.copy(x[::-1, ::2]).get(), values[::-1, ::2])


def test_numbers_are_promoted_as_in_numpy(queue):
    values = np.array([1, 3, 1000], np.float16)
    x = put(queue, values)
    for number in range(100):
        assert_holds(halfcl.sub(number, x), number - values)
    assert_holds(halfcl.mul(x, 0.1), values * np.float16(0.1))
    assert_holds(halfcl.pow(x, np.int64(-1)), 1 / values)
    assert_holds(halfcl.mul(x, np.float32(1e6)), [1e6, 3e6, 1e9], np.float32)
    assert_holds(halfcl.mul(x, 1e6, dtype=np.float32), [1e6, 3e6, 1e9], np.float32)
    assert_holds(halfcl.add(1, 2, out=x), [3, 3, 3])


def test_mixed_types_give_float32(queue):
    x, y = put(queue, np.array([0.5], np.float16)), put(queue, np.array([2**20], bfloat16))
    assert_holds(halfcl.add(x, y), [2**20 + 0.5], np.float32)


def test_cast(queue):
    x = put(queue, np.array([-1.5, 2.5, 300, np.nan], np.float16))
    assert_holds(halfcl.cast(x, np.int8, "to_zero"), [-1, 2, 127, 0], np.int8)
    assert_holds(halfcl.cast(x, out=put(queue, np.zeros(4))), [-1.5, 2.5, 300, np.nan], np.float64)
    assert_holds(halfcl.copy(x, put(queue, np.zeros(4, np.int8)), "down"), [-2, 2, 127, 0], np.int8)


@each_layout
@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", AXES, ids=str)
def test_reductions(queue, integers, layout, axis, keepdims):
    values = integers(2, 4, 8)
    x, wide = put(queue, values, layout), values.astype(np.float64)
    keywords = {"axis": tuple(axis) if isinstance(axis, list) else axis, "keepdims": keepdims}
    for name, expected in {
        "sum": wide.sum(**keywords),
        "mean": wide.mean(**keywords),
        "max": wide.max(**keywords),
        "min": wide.min(**keywords),
        "l1": np.abs(wide).sum(**keywords),
        "sum_squares": (wide**2).sum(**keywords),
    }.items():
        assert_holds(getattr(halfcl, name)(x, axis, keepdims=keepdims), expected)
    assert_near(halfcl.l2(x, **keywords), np.sqrt((wide**2).sum(**keywords)))
    assert_near(halfcl.logsumexp(x, **keywords), np.log(np.exp(wide).sum(**keywords)))
    if not isinstance(keywords["axis"], tuple):
        assert_holds(halfcl.argmax(x, **keywords), values.argmax(**keywords), np.int64)
        assert_holds(halfcl.argmin(x, **keywords), values.argmin(**keywords), np.int64)


def test_a_reduction_takes_dtype_and_out(queue):
    x = put(queue, np.full((3, 2), 60000, np.float16))
    assert_holds(halfcl.sum(x, None, np.float32), 360000, np.float32)
    assert_holds(halfcl.sum(x, 0, out=put(queue, np.zeros(2, np.float32), "reversed")), [180000] * 2, np.float32)
    with refused(ValueError, r"out has shape \(1,\), but must have \(2,\)"):
        halfcl.sum(x, 0, out=put(queue, np.zeros(1, np.float16)))


def test_empty_and_0_d_arrays(queue):
    empty, one = halfcl.to_device(queue, np.zeros((0, 3), np.float16)), put(queue, np.float16(4))
    for result in [halfcl.exp(empty), halfcl.add(empty, one), halfcl.softmax(empty), halfcl.layer_norm(empty[::-1])]:
        assert_holds(result, np.zeros((0, 3)))
    assert_holds(halfcl.sum(empty, 0), [0, 0, 0])
    assert_holds(halfcl.mean(empty), np.nan)
    assert_holds(halfcl.max(empty, 1), [])
    for routine in (halfcl.max, halfcl.argmax):
        with refused(ValueError, "x has shape .* no extreme"):
            routine(empty)
    assert_holds(halfcl.sqrt(one), 2)
    assert_holds(halfcl.max(one), 4)
    assert_holds(halfcl.softmax(one, None), 1)


@each_layout
@pytest.mark.parametrize("axis", [0, -1, (1,), (0, 2), None], ids=str)
def test_softmax_and_norms(queue, integers, layout, axis):
    values, mask, gain = integers(3, 4, 5), integers(4, 1), integers(5)
    x, wide, over = put(queue, values, layout), values.astype(np.float64), {"axis": axis, "keepdims": True}
    powers = np.exp(wide / 2 + mask)
    assert_near(halfcl.softmax(x, axis, scale=0.5, mask=put(queue, mask)), powers / powers.sum(**over))
    rms = wide / np.sqrt((wide**2).mean(**over) + 0.5)
    assert_near(halfcl.rms_norm(x, put(queue, gain, layout), axis=axis, epsilon=0.5), rms * gain)
    layer = (wide - wide.mean(**over)) / np.sqrt(wide.var(**over) + 1e-5)
    assert_near(halfcl.layer_norm(x, 2, 1, axis=axis, out=x), 2 * layer + 1)


def test_a_causal_mask_is_a_vector_with_a_negative_stride(queue):
    steps = put(queue, np.array([0, 0, -np.inf], np.float16))
    mask = restrided(steps, (2, 2), (-2, 2), offset=2)
    assert_holds(halfcl.softmax(put(queue, np.ones((2, 2), np.float16)), mask=mask), [[1, 0], [0.5, 0.5]])


@each_layout
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_gather(queue, integers, layout, axis):
    table, indices = integers(4, 5), np.array([[3, 0], [-1, 2]])
    x = put(queue, table, layout)
    assert_holds(halfcl.gather(x, put(queue, indices, layout), axis), table.take(indices, axis))
    assert_holds(halfcl.take(x, -2, axis), table.take(-2, axis))
    assert np.isnan(get(halfcl.take(x, 20, axis))).all()
