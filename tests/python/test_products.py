import itertools

import numpy as np
import pytest
from layouts import LAYOUTS, assert_gaps_untouched, assert_holds, each_layout, put, refused

import halfcl

each_pair = pytest.mark.parametrize("first, second", list(itertools.product(LAYOUTS[:4], repeat=2)))

SHAPES = [
    ((6, 7), (7, 9)),
    ((7,), (7, 7)),
    ((7, 7), (7,)),
    ((7,), (7,)),
    ((2, 1, 6, 7), (3, 7, 9)),
    ((7,), (3, 7, 3)),
    ((3, 3, 7), (7,)),
    ((0, 7), (7, 9)),
    ((6, 0), (0, 9)),
]


@each_layout
@pytest.mark.parametrize("a_shape, b_shape", SHAPES, ids=str)
def test_matmul_has_numpys_shapes(queue, integers, layout, a_shape, b_shape):
    p, q = integers(*a_shape), integers(*b_shape)
    a, b, product = put(queue, p, layout), put(queue, q, layout), p @ q
    assert_holds(halfcl.matmul(a, b), product)

    bias, addend = integers(*product.shape[-1:]), integers(*product.shape)
    out = put(queue, addend, layout)
    ending = {"bias": put(queue, bias), "beta": 3, "addend": out, "activation": halfcl.relu}
    assert halfcl.matmul(a, b, alpha=2, out=out, **ending) is out
    assert_holds(out, np.maximum(2 * product + bias + 3 * addend, 0))
    assert_gaps_untouched(out)


def test_matmul_takes_a_dtype_a_number_and_a_name(queue):
    a = put(queue, np.full((1, 2), 200, np.float16))
    assert_holds(halfcl.matmul(a, a.T, dtype=np.float32), [[80000]], np.float32)
    assert_holds(halfcl.matmul(a, a.T, bias=-79999, activation="NEG"), [[-1]])


def test_a_product_may_overwrite_its_factor(queue, integers):
    p, q = integers(20, 20), integers(20, 20)
    b = put(queue, q)
    assert_holds(halfcl.gemm(1, put(queue, p), b, 0, b), p @ q)


@each_pair
def test_general_products(queue, integers, first, second):
    p, q, r, u, v = integers(6, 7), integers(7, 9), integers(6, 9), integers(7), integers(6)
    a, x = put(queue, p, first), put(queue, u, second)
    assert_holds(halfcl.gemm(2, a, put(queue, q), 3, put(queue, r, second)), 2 * p @ q + 3 * r)
    assert_holds(halfcl.gemv(2, a, x, 3, put(queue, v, second)), 2 * p @ u + 3 * v)
    assert_holds(halfcl.ger(2, put(queue, v, second), x, a), p + 2 * np.outer(v, u))
    assert_gaps_untouched(a)


@each_pair
@pytest.mark.parametrize("lower", [False, True])
def test_symmetric_matrices(queue, integers, first, second, lower):
    p, q, r, u, v = integers(6, 6), integers(6, 9), integers(6, 9), integers(6), integers(6)
    stored = np.tri(6, dtype=bool) if lower else np.tri(6, dtype=bool).T
    s = np.where(stored, p, p.T)
    a, b, x = put(queue, p, first), put(queue, q, second), put(queue, u, second)
    assert_holds(halfcl.symv(2, a, x, 3, put(queue, v, second), lower=lower), 2 * s @ u + 3 * v)
    assert_holds(halfcl.symm(2, a, b, 3, put(queue, r, second), lower=lower), 2 * s @ q + 3 * r)
    assert_holds(halfcl.symm(2, a, b.T, 3, put(queue, r.T), side="right", lower=lower), 2 * q.T @ s + 3 * r.T)

    def check(update, expected):
        assert_holds(update(put(queue, p, first)), np.where(stored, expected, p))

    check(lambda c: halfcl.syr(2, x, c, lower=lower), p + 2 * np.outer(u, u))
    check(lambda c: halfcl.syr2(2, x, put(queue, v), c, lower=lower), p + 2 * (np.outer(u, v) + np.outer(v, u)))
    check(lambda c: halfcl.syrk(2, b, 3, c, lower=lower), 2 * q @ q.T + 3 * p)
    check(lambda c: halfcl.syr2k(2, b, put(queue, r), 3, c, lower=lower), 2 * (q @ r.T + r @ q.T) + 3 * p)


@each_pair
@pytest.mark.parametrize("lower, unit", [(False, False), (True, True)])
def test_triangular_matrices(queue, integers, first, second, lower, unit):
    p, q, u = integers(6, 6), integers(6, 9), integers(6)
    np.fill_diagonal(p, 2)
    t = np.tril(p) if lower else np.triu(p)
    np.fill_diagonal(t, 1 if unit else 2)
    a, x, b = put(queue, p, first), put(queue, u, second), put(queue, q, second)
    triangle = {"lower": lower, "unit_diagonal": unit}
    assert_holds(halfcl.trmv(a, x, **triangle), t @ u)
    assert_holds(halfcl.trsv(a, x, **triangle), u)
    assert_holds(halfcl.trmm(2, a, b, **triangle), 2 * t @ q)
    assert_holds(halfcl.trsm(0.5, a, b, **triangle), q)
    assert_holds(halfcl.trmm(1, a, b.T, side="right", **triangle), q.T @ t)


@pytest.mark.parametrize("n, k", [(0, 3), (3, 0), (1, 3), (3, 1)])
@each_layout
def test_thin_and_empty_matrices(queue, integers, layout, n, k):
    p = integers(n, k)
    c = put(queue, np.zeros((n, n), np.float16), layout)
    assert_holds(halfcl.syrk(1, put(queue, p, layout), 0, c), np.triu(p @ p.T))


def windows(x, size, stride, padding, dilation, filler):
    """The pixels of each window, in two more axes."""
    padded = np.pad(x.astype(np.float64), [(0, 0), (0, 0), *padding], constant_values=filler)
    reach = [d * (n - 1) + 1 for d, n in zip(dilation, size, strict=True)]
    every = np.lib.stride_tricks.sliding_window_view(padded, reach, (2, 3))
    return every[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]


WINDOWS = [
    ({"stride": 1}, (1, 1), [(0, 0), (0, 0)], (1, 1)),
    ({"stride": 2, "padding": 1}, (2, 2), [(1, 1), (1, 1)], (1, 1)),
    ({"stride": (1, 2), "padding": (1, 0), "dilation": [2, 1]}, (1, 2), [(1, 1), (0, 0)], (2, 1)),
    ({"stride": 1, "padding": ((2, 0), (0, 1))}, (1, 1), [(2, 0), (0, 1)], (1, 1)),
    ({"stride": 1, "padding": "same"}, (1, 1), [(1, 1), (0, 1)], (1, 1)),
    ({"stride": 2, "padding": "SAME"}, (2, 2), [(0, 1), (0, 1)], (1, 1)),
    ({"stride": 1, "padding": "valid"}, (1, 1), [(0, 0), (0, 0)], (1, 1)),
]


@pytest.mark.parametrize("keywords, stride, padding, dilation", WINDOWS, ids=[str(each[0]) for each in WINDOWS])
def test_convolution_and_pooling(queue, integers, keywords, stride, padding, dilation):
    image, filters, bias = integers(2, 3, 6, 5), integers(4, 3, 3, 2), integers(4)
    x = put(queue, image)
    sums = np.einsum("nchwrs,kcrs->nkhw", windows(image, (3, 2), stride, padding, dilation, 0), filters)
    assert_holds(halfcl.conv2d(x, put(queue, filters), put(queue, bias), **keywords), sums + bias[:, None, None])
    pixels = windows(image, (3, 2), stride, padding, dilation, np.nan)
    assert_holds(halfcl.pool2d(x, (3, 2), **keywords), np.nanmax(pixels, (4, 5)))
    assert_holds(halfcl.pool2d(x, (3, 2), "mean", **keywords), np.nanmean(pixels, (4, 5)))


def test_grouped_convolution_with_channels_last(queue, integers):
    image, filters, addend = integers(1, 3, 3, 4), integers(2, 2, 1, 1), integers(1, 3, 3, 2)
    x, out = put(queue, image).transpose((0, 3, 1, 2)), put(queue, addend)
    nchw = out.transpose((0, 3, 1, 2))
    halfcl.conv2d(x, put(queue, filters), groups=2, addend=nchw, activation="relu", out=nchw)
    sums = (image.reshape(1, 3, 3, 2, 2) * filters.reshape(2, 2)).sum(-1)
    assert_holds(out, np.maximum(sums + addend, 0))


def test_pooling_steps_by_its_size(queue, integers):
    image = integers(1, 1, 4, 4)
    assert_holds(halfcl.pool2d(put(queue, image), 2), image.reshape(1, 1, 2, 2, 2, 2).max((3, 5)))


def test_bad_windows_are_named(queue, integers):
    x, weights = put(queue, integers(1, 2, 4, 4)), put(queue, integers(2, 2, 3, 3))
    for name in ["stride", "dilation", "padding", "groups"]:
        for value in [-1, 2**64, 1.5, (1, 1, 1), "wide"]:
            with refused((TypeError, ValueError), f"^{name} "):
                halfcl.conv2d(x, weights, **{name: value})
    with refused(MemoryError, "^out needs"):
        halfcl.conv2d(x, weights, padding=2**62)
    with refused(ValueError, r"\bx has shape"):
        halfcl.pool2d(x, 5)
    with refused(ValueError, "size is .* overflows"):
        halfcl.pool2d(x, 2**62)
    with refused(ValueError, "weights has shape .* but must have 4 axes"):
        halfcl.conv2d(x, weights[0])
