// The layers of a network. A fused product is timed beside the bare one, and the rest beside their limit.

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

// Biases and addends lie here, past the other operands.
constexpr size_t FAR = Machine::BUFFER_HALVES / 2;

Case matmul(Machine &d, size_t m, size_t n, size_t k) {
    const halfcl_tensor a = matrix(d.x, 0, m, k), y = matrix(d.z, 0, m, n);
    const halfcl_tensor bias = matrix(d.y, FAR, 1, n), addend = matrix(d.x, FAR, m, n);
    const halfcl_tensor b = {d.y, 0, HALFCL_F16, 2, {k, n}, {1, ptrdiff_t(k)}};
    const auto bare = OURS(gemm, HALFCL_ROW_MAJOR, HALFCL_NO_TRANS, HALFCL_TRANS, m, n, k, 0.03f, d.x, 0, k, d.y, 0, k,
                           0.0f, d.z, 0, n);
    return {format("%zu x %zu x %zu, bias, addend, GELU", m, n, k),
            "R",
            double(m * k + n * k + 2 * m * n),
            2.0 * m * n * k,
            OURS(tensor_matmul, 0.03f, &a, &b, &bias, 1.0f, &addend, HALFCL_UNARY_GELU_TANH, &y),
            nullptr,
            "gemm",
            [=] { check(bare(), "gemm"); }};
}

// Square images and windows. Odd windows are padded by half.
struct Slide {
    size_t batch, channels, side, taps, stride;
    bool channels_last;

    size_t pad() const { return (taps - 1) / 2; }
    size_t outputs() const { return (side + 2 * pad() - taps) / stride + 1; }
    halfcl_window window() const { return {{pad(), pad()}, {pad(), pad()}, {stride, stride}, {1, 1}}; }
    halfcl_tensor input(const Machine &d) const { return images(d.x, 0, {batch, channels, side, side}, channels_last); }
    halfcl_tensor output(cl_mem buffer, size_t offset, size_t filters) const {
        return images(buffer, offset, {batch, filters, outputs(), outputs()}, channels_last);
    }
    std::string text() const {
        return format("%s %zu x %zu x %zu^2, %zu^2 / %zu", channels_last ? "NHWC" : "NCHW", batch, channels, side, taps,
                      stride);
    }
    // With a stride there is little to write, so all the traffic counts as reading.
    Case moving(std::function<halfcl_status()> ours) const {
        const double read = batch * channels * side * side, written = batch * channels * outputs() * outputs();
        return {text(), stride == 1 ? "RW" : "R", stride == 1 ? read : read + written, 0, ours};
    }
};

Case conv2d(Machine &d, Slide s, size_t filters) {
    const halfcl_window window = s.window();
    const halfcl_tensor x = s.input(d),
                        weights = images(d.y, 0, {filters, s.channels, s.taps, s.taps}, s.channels_last);
    const halfcl_tensor y = s.output(d.z, 0, filters), addend = s.output(d.x, FAR, filters);
    const halfcl_tensor bias = images(d.y, FAR, {1, filters, 1, 1}, false);
    const halfcl_conv conv = {HALFCL_CROSS_CORRELATION,
                              s.channels,
                              s.side,
                              s.side,
                              s.taps,
                              s.taps,
                              s.pad(),
                              s.pad(),
                              s.stride,
                              s.stride,
                              1,
                              1};
    const auto bare = OURS(convgemm, &conv, filters, s.batch, d.x, 0, d.y, 0, d.z, 0);
    const double outputs = s.batch * filters * s.outputs() * s.outputs();
    return {s.text() + format(" to %zu", filters),
            "R",
            s.batch * s.channels * s.side * s.side + 2 * outputs,
            2 * outputs * s.channels * s.taps * s.taps,
            OURS(tensor_conv2d, &window, 1, &x, &weights, &bias, &addend, HALFCL_UNARY_RELU, &y),
            nullptr,
            "convgemm",
            [=] { check(bare(), "convgemm"); }};
}

Case depthwise(Machine &d, Slide s) {
    const halfcl_window window = s.window();
    const halfcl_tensor x = s.input(d), weights = images(d.y, 0, {s.channels, 1, s.taps, s.taps}, false);
    const halfcl_tensor y = s.output(d.z, 0, s.channels), bias = images(d.y, FAR, {1, s.channels, 1, 1}, false);
    return s.moving(OURS(tensor_conv2d, &window, s.channels, &x, &weights, &bias, nullptr, HALFCL_UNARY_RELU, &y));
}

Case pool2d(Machine &d, Slide s, halfcl_reduce_op op) {
    const halfcl_window window = s.window();
    const halfcl_tensor x = s.input(d), y = s.output(d.z, 0, s.channels);
    return s.moving(OURS(tensor_pool2d, op, &window, s.taps, s.taps, &x, &y));
}

}  // namespace

std::vector<std::pair<std::string, Case>> layer_cases(Machine &d) {
    std::vector<std::pair<std::string, Case>> cases;
    for (auto [m, n, k] : {std::array<size_t, 3>{1024, 1024, 1024}, {128, 3072, 768}, {1, 3072, 768}})
        cases.emplace_back("tensor_matmul", matmul(d, m, n, k));
    for (bool last : {false, true}) {
        cases.emplace_back("tensor_conv2d", conv2d(d, {4, 64, 56, 3, 1, last}, 64));
        cases.emplace_back("tensor_conv2d", conv2d(d, {4, 256, 14, 3, 1, last}, 256));
        cases.emplace_back("tensor_conv2d", conv2d(d, {2, 3, 224, 7, 2, last}, 64));
        cases.emplace_back("tensor_depthwise", depthwise(d, {32, 32, 112, 3, 1, last}));
        cases.emplace_back("tensor_depthwise", depthwise(d, {32, 144, 56, 3, 1, last}));
        cases.emplace_back("tensor_depthwise", depthwise(d, {32, 96, 112, 3, 2, last}));
        cases.emplace_back("tensor_pool2d max", pool2d(d, {32, 64, 112, 3, 2, last}, HALFCL_REDUCE_MAX));
        cases.emplace_back("tensor_pool2d mean", pool2d(d, {32, 64, 112, 2, 2, last}, HALFCL_REDUCE_MEAN));
    }
    return cases;
}
