// The layers of a network. A fused product is also timed beside the bare one.

#include <array>

#include "bench.hpp"

namespace {

halfcl_tensor matrix(cl_mem buffer, size_t offset, size_t rows, size_t columns) {
    return halfcl_dense(buffer, offset, HALFCL_F16, 2, std::array{rows, columns}.data());
}

halfcl_tensor images(cl_mem buffer, size_t offset, std::array<size_t, 4> shape, bool channels_last) {
    halfcl_tensor x = halfcl_dense(buffer, offset, HALFCL_F16, 4, shape.data());
    if (channels_last) x.strides[1] = 1, x.strides[2] = shape[3] * shape[1], x.strides[3] = shape[1];
    return x;
}

// The weights have a row for each output. The addend follows a, and the bias the weights.
Case matmul(Machine &d, Shape s) {
    const size_t m = s.m, n = s.n, k = s.k;
    const halfcl_tensor a = matrix(d.x, 0, m, k), y = matrix(d.z, 0, m, n);
    const halfcl_tensor bias = matrix(d.y, n * k, 1, n), addend = matrix(d.x, m * k, m, n);
    const halfcl_tensor b = {d.y, 0, HALFCL_F16, 2, {k, n}, {1, ptrdiff_t(k)}};
    const auto bare = OURS(gemm, HALFCL_ROW_MAJOR, HALFCL_NO_TRANS, HALFCL_TRANS, m, n, k, 0.03f, d.x, 0, k, d.y, 0, k,
                           0.0f, d.z, 0, n);
    return {format("%zux%zux%zu, bias, addend, GELU", m, n, k),
            {reads(m * k + m * n), reads(n * k + n), writes(m * n)},
            2.0 * m * n * k,
            OURS(tensor_matmul, 0.03f, &a, &b, &bias, 1.0f, &addend, HALFCL_UNARY_GELU_TANH, &y),
            nullptr,
            plain(d, {.m = m, .n = n, .k = k, .trans_b = true}, "gemm", {n, m, 1}),
            "gemm",
            [=] { check(bare(), "gemm"); }};
}

// Square images of side n with k channels, which `by_columns` puts last, and square windows at stride `inc`.
// Odd windows are padded by half.
struct Slide : Shape {
    explicit Slide(const Shape &s) : Shape(s) { offset = 0; }

    size_t pad() const { return (taps - 1) / 2; }
    size_t stride() const { return inc; }
    size_t side() const { return (n + 2 * pad() - taps) / stride() + 1; }
    size_t inputs() const { return batch * k * n * n; }
    size_t outputs(size_t filters) const { return batch * filters * side() * side(); }
    halfcl_window window() const { return {{pad(), pad()}, {pad(), pad()}, {stride(), stride()}, {1, 1}}; }
    halfcl_tensor input(const Machine &d) const { return images(d.x, 0, {batch, k, n, n}, by_columns); }
    halfcl_tensor output(cl_mem buffer, size_t at, size_t filters) const {
        return images(buffer, at, {batch, filters, side(), side()}, by_columns);
    }
    Grid each_output(size_t filters) const {
        return by_columns ? Grid{filters, side() * side(), batch} : Grid{side() * side(), filters, batch};
    }
    std::string text() const {
        return format("%s %zux%zux%zux%zu, %zux%zu stride %zu", by_columns ? "NHWC" : "NCHW", batch, k, n, n, taps,
                      taps, stride());
    }
    // `step` is how the plain kernel joins a pixel to its total.
    Case within_channels(Machine &d, const char *step, std::function<halfcl_status()> ours) const {
        return {text(),  {reads(inputs()), {}, writes(outputs(k))},      0, ours,
                nullptr, plain(d, *this, "window", each_output(k), step)};
    }
};

// With m filters, a bias, an addend and ReLU.
Case conv2d(Machine &d, Slide s) {
    const halfcl_window window = s.window();
    const size_t terms = s.k * s.taps * s.taps;
    const halfcl_tensor x = s.input(d), weights = images(d.y, 0, {s.m, s.k, s.taps, s.taps}, s.by_columns);
    const halfcl_tensor y = s.output(d.z, 0, s.m), addend = s.output(d.x, s.inputs(), s.m);
    const halfcl_tensor bias = images(d.y, s.m * terms, {1, s.m, 1, 1}, false);
    const halfcl_conv conv = {
        HALFCL_CROSS_CORRELATION, s.k, s.n, s.n, s.taps, s.taps, s.pad(), s.pad(), s.stride(), s.stride(), 1, 1};
    const auto bare = OURS(convgemm, &conv, s.m, s.batch, d.x, 0, d.y, 0, d.z, 0);
    return {s.text() + format(" to %zu", s.m),
            {reads(s.inputs() + s.outputs(s.m)), reads(s.m * (terms + 1)), writes(s.outputs(s.m))},
            2.0 * s.outputs(s.m) * terms,
            OURS(tensor_conv2d, &window, 1, &x, &weights, &bias, &addend, HALFCL_UNARY_RELU, &y),
            nullptr,
            plain(d, s, "convolve", s.each_output(s.m)),
            "convgemm",
            [=] { check(bare(), "convgemm"); }};
}

// With a bias and ReLU.
Case depthwise(Machine &d, Slide s) {
    const halfcl_window window = s.window();
    const halfcl_tensor x = s.input(d), weights = images(d.y, 0, {s.k, 1, s.taps, s.taps}, false);
    const halfcl_tensor y = s.output(d.z, 0, s.k), bias = images(d.y, s.k * s.taps * s.taps, {1, s.k, 1, 1}, false);
    Case c = s.within_channels(d, "total + pixel * weight",
                               OURS(tensor_conv2d, &window, s.k, &x, &weights, &bias, nullptr, HALFCL_UNARY_RELU, &y));
    c.flops = 2.0 * s.outputs(s.k) * s.taps * s.taps;
    return c;
}

Case pool2d(Machine &d, Slide s, halfcl_reduce_op op) {
    const halfcl_window window = s.window();
    const halfcl_tensor x = s.input(d), y = s.output(d.z, 0, s.k);
    return s.within_channels(d, op == HALFCL_REDUCE_MAX ? "max(total, pixel)" : "total + pixel",
                             OURS(tensor_pool2d, op, &window, s.taps, s.taps, &x, &y));
}

}  // namespace

std::vector<Routine> layer_routines() {
    return {
        {"tensor matmul", Kind::Linear, matmul},
        {"tensor conv2d", Kind::Conv2d, [](Machine &d, Shape s) { return conv2d(d, Slide(s)); }},
        {"tensor depthwise", Kind::Window, [](Machine &d, Shape s) { return depthwise(d, Slide(s)); }},
        {"tensor max pool", Kind::Window, [](Machine &d, Shape s) { return pool2d(d, Slide(s), HALFCL_REDUCE_MAX); }},
        {"tensor mean pool", Kind::Window, [](Machine &d, Shape s) { return pool2d(d, Slide(s), HALFCL_REDUCE_MEAN); }},
    };
}
