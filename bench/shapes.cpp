// Which shapes each routine is timed on.

#include <algorithm>
#include <cmath>

#include "bench.hpp"

namespace {

// CLBlast is fastest on powers of two at offset 0, so some shapes are those.
constexpr size_t LARGE = (1 << 25) - 1003, MIDDLING = (1 << 20) + 7, ALIGNED = 1 << 25;

bool is_among(const std::string &name, std::initializer_list<const char *> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

std::vector<Shape> vector_shapes(const std::string &name) {
    std::vector<Shape> shapes = {{.n = LARGE, .offset = 3}};
    if (is_among(name, {"axpy", "amax", "dot", "copy"})) {
        shapes.insert(shapes.end(),
                      {{.n = ALIGNED}, {.n = MIDDLING, .offset = 3}, {.n = 1000}, {.n = 40255, .inc = 4}});
        for (ptrdiff_t inc : {-1, 2, 3, 4, 5, 6, 7}) shapes.push_back({.n = (1 << 22) + 5, .inc = inc});
    }
    if (name == "amax")
        for (const char *data : {"rising", "falling", "constant", "nan"})
            shapes.push_back({.n = ALIGNED, .data = data});
    return shapes;
}

std::vector<Shape> matrix_shapes(const std::string &name) {
    if (name == "gemv_ex") return {{.m = 6007, .n = 5999}};
    std::vector<Shape> shapes = {{.m = 200, .n = 200}, {.m = 4096, .n = 4096}, {.m = 6007, .n = 5999}};
    if (name == "ger") return shapes.push_back({.m = 9000001, .n = 1}), shapes;
    if (name == "gemv") shapes.push_back({.m = 900000, .n = 5});
    for (size_t i : {1, 2}) shapes.push_back({.m = shapes[i].m, .n = shapes[i].n, .trans_a = true});
    return shapes;
}

std::vector<Shape> product_shapes(const std::string &name) {
    if (name == "gemm_ex") return {{1024, 1024, 1024}};
    std::vector<Shape> shapes = {{64, 64, 64},
                                 {512, 512, 512},
                                 {1024, 1024, 1024},
                                 {.m = 1024, .n = 1024, .k = 1024, .trans_a = true},
                                 {.m = 1024, .n = 1024, .k = 1024, .trans_b = true},
                                 {1001, 2047, 777, 3},
                                 {2048, 2048, 2048},
                                 {7168, 4, 5120},
                                 {3000001, 3, 3}};
    // A few rows times a large matrix, in both of its layouts.
    for (bool trans_b : {false, true})
        for (size_t m : {2, 4, 5, 8, 12, 16, 32, 64})
            shapes.push_back({.m = m, .n = 7168, .k = 5120, .trans_b = trans_b});
    return shapes;
}

std::vector<Shape> batch_shapes(const std::string &name) {
    std::vector<Shape> shapes = {{.m = 8, .n = 8, .k = 8, .batch = 50},
                                 {.m = 32, .n = 32, .k = 32, .batch = 1000},
                                 {.m = 8, .n = 8, .k = 8, .batch = 50000}};
    if (name != "gemm_strided_batched") return shapes;
    shapes.push_back({.m = 128, .n = 128, .k = 64, .batch = 200});
    for (size_t side : {2, 3, 4}) shapes.push_back({.m = side, .n = side, .k = side, .batch = 500000});
    // Attention: queries times keys, and weights times values. A model's weights evict those between two tokens.
    for (size_t m : {1, 4, 8}) {
        shapes.push_back({.m = m, .n = 1024, .k = 64, .batch = 12, .trans_b = true, .evicted = true});
        shapes.push_back({.m = m, .n = 64, .k = 1024, .batch = 12, .evicted = true});
    }
    return shapes;
}

std::vector<Shape> in_both_layouts(std::vector<Shape> shapes) {
    for (Shape shape : std::vector(shapes)) shape.by_columns = true, shapes.push_back(shape);
    return shapes;
}

// A small (0), middling (1) or large (2) shape.
Shape random_shape(Kind kind, int scale, std::mt19937 &random) {
    const auto uniform = [&](double low, double high) { return std::uniform_real_distribution<>(low, high)(random); };
    const auto one_in = [&](unsigned n) { return random() % n == 0; };
    // 2^bits, give or take a factor of 2^spread.
    const auto around = [&](double bits, double spread) {
        return size_t(std::exp2(bits + uniform(-spread, spread))) + 1;
    };
    const auto pick = [&](double small, double middling, double large) {
        return scale == 0 ? small : scale == 1 ? middling : large;
    };
    Shape s{.offset = random() % 40,
            .inc = one_in(3) ? ptrdiff_t(2 + random() % 4) : 1,
            .by_columns = one_in(2),
            .trans_a = one_in(2),
            .trans_b = one_in(2),
            .lower = one_in(2),
            .right = one_in(2)};
    // How far from square a shape is.
    const double lean = uniform(-1, 1);
    switch (kind) {
    case Kind::Vector:
    case Kind::Elementwise:
        s.n = around(pick(11, 18, 23.5), 1.3) / s.inc;
        s.data = one_in(4) ? (one_in(2) ? "nan" : "subnormal") : "";
        break;
    case Kind::Rows:
    case Kind::Matrix:
        s.m = around(pick(6, 9, 11.7) * (1 + 0.8 * lean), 0.5), s.n = around(pick(6, 9, 11.7) * (1 - 0.8 * lean), 0.5);
        break;
    case Kind::Square: s.n = around(pick(6, 9.5, 12), 0.5); break;
    case Kind::Band: s.n = around(pick(7, 12, 16), 0.6), s.k = around(pick(3, 4.5, 5), pick(2, 3.5, 4)); break;
    case Kind::Linear:
    case Kind::Product: {
        // The bits of m n k are shared out so that no matrix has many more than 2^24 elements.
        const double bits = pick(15, 22, 27.5), least = pick(1, 1, 3.5), spare = bits - 3 * least;
        const auto [low, high] = std::minmax({uniform(0, spare), uniform(0, spare)});
        s.m = around(least + low, 0.3), s.n = around(least + high - low, 0.3), s.k = around(least + spare - high, 0.3);
        break;
    }
    case Kind::Structured:
        s.m = around(pick(5, 7.5, 9) + 1.5 * lean, 0.5), s.n = around(pick(5, 7.5, 9) - 1.5 * lean, 0.5);
        break;
    case Kind::Batch:
        s.m = around(pick(2.5, 4, 5), 1.5), s.n = around(pick(2.5, 4, 5), 1.5), s.k = around(pick(2.5, 4, 5), 1.5);
        s.batch = size_t(pick(1 << 14, 1 << 21, 1 << 26)) / (s.m * s.n * s.k) + 2;
        break;
    case Kind::Convolution:
    case Kind::Conv2d:
        s.m = around(pick(3, 5, 6), 1), s.n = around(pick(3.5, 5, 6), 1), s.k = around(pick(2, 4, 5.5), 1);
        s.batch = 1 + random() % 3, s.inc = std::min<ptrdiff_t>(s.inc, 2), s.taps = 1 + random() % 5;
        break;
    case Kind::Host: s.n = around(pick(21.5, 22.5, 23.5), 0.5); break;
    case Kind::Window:
        s.n = around(pick(3.5, 5, 6.5), 0.7), s.k = around(pick(3, 5, 6.5), 1), s.batch = around(pick(0, 1, 3), 1);
        s.inc = std::min<ptrdiff_t>(s.inc, 2), s.taps = 2 + random() % 4;
        break;
    }
    return s;
}

}  // namespace

std::vector<Shape> fixed_shapes(const Routine &routine) {
    switch (routine.kind) {
    case Kind::Vector:
    case Kind::Elementwise: return vector_shapes(routine.name);
    case Kind::Matrix: return matrix_shapes(routine.name);
    case Kind::Square: return {{.n = 200}, {.n = 6001}, {.n = 6001, .by_columns = true}};
    case Kind::Band: return {{.n = 200, .k = 8}, {.n = 20000, .k = 8}, {.n = 1000000, .k = 8}, {.n = 20000, .k = 600}};
    case Kind::Product: return product_shapes(routine.name);
    case Kind::Structured:
        return {{64, 64}, {1536, 1536}, {.m = 1536, .n = 1536, .trans_a = true, .lower = true, .right = true}};
    case Kind::Batch: return batch_shapes(routine.name);
    case Kind::Convolution:
        return {{.m = 8, .n = 14, .k = 8}, {.m = 256, .n = 56, .k = 128}, {.m = 128, .n = 224, .k = 64, .inc = 2}};
    case Kind::Rows: return {{1 << 18, 64}, {4096, 4096}, {256, 65536}};
    case Kind::Host: return {{.n = LARGE / 2}};
    case Kind::Linear: return {{1024, 1024, 1024}, {128, 3072, 768}, {.m = 1, .n = 3072, .k = 768, .evicted = true}};
    case Kind::Conv2d:
        return in_both_layouts({{.m = 64, .n = 56, .k = 64, .batch = 4},
                                {.m = 256, .n = 14, .k = 256, .batch = 4},
                                {.m = 64, .n = 224, .k = 3, .batch = 2, .taps = 7, .inc = 2}});
    case Kind::Window:
        return in_both_layouts({{.n = 56, .k = 144, .batch = 16},
                                {.n = 112, .k = 64, .batch = 16, .inc = 2},
                                {.n = 112, .k = 64, .batch = 16, .taps = 2, .inc = 2}});
    }
    return {};
}

std::vector<Shape> random_shapes(const Routine &routine, unsigned seed) {
    // A routine's shapes do not depend on which other routines there are.
    const std::string key = routine.name + std::to_string(seed);
    std::seed_seq sequence(key.begin(), key.end());
    std::mt19937 random(sequence);
    // The element-wise operations share their loops, so one shape each is enough.
    if (routine.kind == Kind::Elementwise) return {random_shape(routine.kind, random() % 3, random)};
    std::vector<Shape> shapes;
    for (int scale = 0; scale < 3; scale++) shapes.push_back(random_shape(routine.kind, scale, random));
    return shapes;
}
