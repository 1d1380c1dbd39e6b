// The cases of the element-wise and row-wise routines on tensors, each on m rows of n.

#include <algorithm>
#include <numeric>

#include "bench.hpp"

namespace {

halfcl_tensor halves(cl_mem buffer, std::vector<size_t> shape) {
    return halfcl_dense(buffer, 0, HALFCL_F16, shape.size(), shape.data());
}

// x is read, `others` halves of y too, and z has `output`.
Case rows(Shape s, double others, Array output, std::function<halfcl_status()> ours, Work plain) {
    return {format("%zux%zu", s.m, s.n),
            {reads(s.m * s.n), others ? reads(others) : Array{}, output},
            0,
            ours,
            nullptr,
            plain};
}

// A plain kernel with an item for element j of row i.
Work each(Machine &d, Shape s, const char *value) { return plain(d, {s.m, s.n}, "each", {s.n, s.m, 1}, value); }

Case copy(Machine &d, Shape s, bool transposes) {
    halfcl_tensor x = halves(d.x, {s.m, s.n}), z = halves(d.z, {s.m, s.n});
    if (transposes) x.strides[0] = 1, x.strides[1] = s.m;
    return rows(s, 0, writes(s.m * s.n), OURS(tensor_copy, &x, &z, HALFCL_ROUND_NEAREST),
                each(d, s, transposes ? "GET(x, j * m + i)" : "GET(x, i * n + j)"));
}

Case relu(Machine &d, Shape s) {
    const halfcl_tensor x = halves(d.x, {s.m, s.n}), z = halves(d.z, {s.m, s.n});
    return rows(s, 0, writes(s.m * s.n), OURS(tensor_unary, HALFCL_UNARY_RELU, &x, &z),
                each(d, s, "max(GET(x, i * n + j), 0.0f)"));
}

Case add(Machine &d, Shape s, std::vector<size_t> other) {
    const halfcl_tensor x = halves(d.x, {s.m, s.n}), y = halves(d.y, other), z = halves(d.z, {s.m, s.n});
    return rows(s, other[0], writes(s.m * s.n), OURS(tensor_binary, HALFCL_BINARY_ADD, &x, &y, &z),
                each(d, s, other.size() == 1 ? "GET(x, i * n + j) + GET(y, j)" : "GET(x, i * n + j) + GET(y, i)"));
}

Case axpby(Machine &d, Shape s) {
    const halfcl_tensor x = halves(d.x, {s.m, s.n}), scalar = halves(d.y, {}), z = halves(d.z, {s.m, s.n});
    Case c = rows(s, 0, updates(s.m * s.n), OURS(tensor_axpby, &scalar, &x, &scalar, &z),
                  each(d, s, "GET(y, 0) * (GET(x, i * n + j) + GET(z, i * n + j))"));
    c.prepare = [&d] { check(OURS(fill, 1, 0.5f, d.y, 0, 1)(), "fill"); };
    return c;
}

// Every row once, in random order.
Case gather(Machine &d, Shape s) {
    const halfcl_tensor table = halves(d.x, {s.m, s.n}), z = halves(d.z, {s.m, s.n});
    const halfcl_tensor indices = halfcl_dense(d.y, 0, HALFCL_U32, 1, &s.m);
    Case c = rows(s, 2 * s.m, writes(s.m * s.n), OURS(tensor_gather, 0, &table, &indices, &z),
                  each(d, s, "GET(x, ((global uint *)y)[i] * n + j)"));
    c.prepare = [&d, s] {
        std::vector<cl_uint> order(s.m);
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), std::mt19937());
        check(clEnqueueWriteBuffer(d.queue, d.y, CL_TRUE, 0, 4 * s.m, order.data(), 0, nullptr, nullptr), "a write");
    };
    return c;
}

Case reduce(Machine &d, Shape s, halfcl_reduce_op op, int axis) {
    halfcl_tensor x = halves(d.x, {s.m, s.n}), z = halves(d.z, {axis ? s.m : 1, axis ? 1 : s.n});
    const size_t outputs = axis ? s.m : s.n;
    const bool gives_indices = op == HALFCL_REDUCE_ARGMAX, is_extreme = gives_indices || op == HALFCL_REDUCE_MAX;
    if (gives_indices) z.type = HALFCL_U32;
    return rows(s, 0, writes(outputs * (gives_indices ? 2 : 1)), OURS(tensor_reduce, op, &x, &z),
                plain(d, {.m = s.m, .n = s.n, .trans_a = axis == 0}, is_extreme ? "largest" : "sum", {outputs, 1, 1},
                      op == HALFCL_REDUCE_LOG_SUM_EXP ? "exp(GET(x, p))" : "GET(x, p)"));
}

Case softmax(Machine &d, Shape s) {
    const halfcl_tensor x = halves(d.x, {s.m, s.n}), z = halves(d.z, {s.m, s.n});
    return rows(s, 0, writes(s.m * s.n), OURS(tensor_softmax, 1, 1.0f, &x, nullptr, &z),
                plain(d, {s.m, s.n}, "softmax", {s.m, 1, 1}));
}

// With a gain, and for a layer norm a bias.
Case normalize(Machine &d, Shape s, halfcl_norm kind) {
    const halfcl_tensor x = halves(d.x, {s.m, s.n}), row = halves(d.y, {s.n}), z = halves(d.z, {s.m, s.n});
    const bool is_layer = kind == HALFCL_NORM_LAYER;
    return rows(s, s.n, writes(s.m * s.n),
                OURS(tensor_normalize, kind, 2, 1e-5f, &x, &row, is_layer ? &row : nullptr, &z),
                plain(d, {.m = s.m, .n = s.n, .trans_b = is_layer}, "norm", {s.m, 1, 1}));
}

}  // namespace

#define ROUTINE(name, ...)                                                          \
    {                                                                               \
        "tensor " name, Kind::Rows, [](Machine &d, Shape s) { return __VA_ARGS__; } \
    }

std::vector<Routine> tensor_routines() {
    return {
        ROUTINE("copy", copy(d, s, false)),
        ROUTINE("transpose", copy(d, s, true)),
        ROUTINE("relu", relu(d, s)),
        ROUTINE("add row", add(d, s, {s.n})),
        ROUTINE("add column", add(d, s, {s.m, 1})),
        ROUTINE("axpby", axpby(d, s)),
        ROUTINE("gather", gather(d, s)),
        ROUTINE("sum first", reduce(d, s, HALFCL_REDUCE_SUM, 0)),
        ROUTINE("sum last", reduce(d, s, HALFCL_REDUCE_SUM, 1)),
        ROUTINE("argmax first", reduce(d, s, HALFCL_REDUCE_ARGMAX, 0)),
        ROUTINE("argmax last", reduce(d, s, HALFCL_REDUCE_ARGMAX, 1)),
        ROUTINE("max last", reduce(d, s, HALFCL_REDUCE_MAX, 1)),
        ROUTINE("log-sum-exp", reduce(d, s, HALFCL_REDUCE_LOG_SUM_EXP, 1)),
        ROUTINE("softmax", softmax(d, s)),
        ROUTINE("layer norm", normalize(d, s, HALFCL_NORM_LAYER)),
        ROUTINE("rms norm", normalize(d, s, HALFCL_NORM_RMS)),
    };
}
