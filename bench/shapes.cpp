// Which shapes each routine is timed on.

#include <algorithm>
#include <cmath>

#include "bench.hpp"

namespace {

constexpr size_t LARGE = (1 << 26) - 1003, MIDDLING = (1 << 20) + 7;

bool is_among(const std::string &name, std::initializer_list<const char *> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

std::vector<Shape> vector_shapes(const std::string &name) {
    std::vector<Shape> shapes = {{.n = LARGE, .offset = 3}};
    if (is_among(name, {"axpy", "amax"}))
        shapes.insert(shapes.end(), {{.n = 1 << 26}, {.n = 1 << 20}, {.n = MIDDLING, .offset = 3}});
    if (is_among(name, {"axpy", "amax", "dot", "nrm2", "copy"})) {
        shapes.push_back({.n = 1000});
        shapes.push_back({.n = 40255, .inc = 4});
        for (ptrdiff_t inc : {1, -1, 2, 3, 4, 5, 6, 7}) shapes.push_back({.n = (1 << 23) + 5, .inc = inc});
    }
    if (name == "amax")
        for (const char *data : {"rising", "falling", "constant", "nan"})
            shapes.push_back({.n = 1 << 26, .data = data});
    return shapes;
}

// Adds a few rows times a large matrix, in both of its layouts.
std::vector<Shape> with_few_rows(std::vector<Shape> shapes) {
    for (bool trans_b : {false, true})
        for (size_t m : {2, 4, 5, 8, 12, 16, 32, 64})
            shapes.push_back({.m = m, .n = 7168, .k = 5120, .trans_b = trans_b});
    return shapes;
}

}  // namespace

std::vector<Shape> fixed_shapes(const Routine &routine) {
    switch (routine.kind) {
    case Kind::Vector:
    case Kind::Elementwise: return vector_shapes(routine.name);
    case Kind::Matrix: {
        std::vector<Shape> shapes = {{.m = 200, .n = 200}, {.m = 4096, .n = 4096}, {.m = 10007, .n = 9999}};
        if (routine.name == "ger") return shapes.push_back({.m = 9000001, .n = 1}), shapes;
        if (routine.name == "gemv") shapes.push_back({.m = 900000, .n = 5});
        for (size_t i : {1, 2}) shapes.push_back({.m = shapes[i].m, .n = shapes[i].n, .trans_a = true});
        return shapes;
    }
    case Kind::Rows: return {{1 << 19, 64}, {43690, 768}, {8192, 4096}, {512, 65536}};
    case Kind::Square: return {{.n = 200}, {.n = 6001}, {.n = 6001, .by_columns = true}};
    case Kind::Band: return {{.n = 200, .k = 8}, {.n = 20000, .k = 8}, {.n = 2000000, .k = 8}, {.n = 20000, .k = 600}};
    case Kind::Product:
        return with_few_rows({{64, 64, 64},
                              {512, 512, 512},
                              {1024, 1024, 1024},
                              {.m = 1024, .n = 1024, .k = 1024, .trans_a = true},
                              {.m = 1024, .n = 1024, .k = 1024, .trans_b = true},
                              {.m = 1024, .n = 1024, .k = 1024, .trans_a = true, .trans_b = true},
                              {1001, 2047, 777, 3},
                              {3000, 513, 1500},
                              {2048, 2048, 2048},
                              {4096, 4096, 4096},
                              {1, 10000, 10000},
                              {4, 10000, 10000},
                              {10000, 2, 10000},
                              {10000, 4, 10000},
                              {3000001, 3, 3}});
    case Kind::Structured:
        return {{64, 64}, {1536, 1536}, {.m = 1536, .n = 1536, .trans_a = true, .lower = true, .right = true}};
    case Kind::Batch:
        return {{.m = 8, .n = 8, .k = 8, .batch = 50},
                {.m = 32, .n = 32, .k = 32, .batch = 1000},
                {.m = 128, .n = 128, .k = 64, .batch = 500},
                {.m = 2, .n = 2, .k = 2, .batch = 2000000},
                {.m = 3, .n = 3, .k = 3, .batch = 1000000},
                {.m = 4, .n = 4, .k = 4, .batch = 500000},
                {.m = 8, .n = 8, .k = 8, .batch = 200000},
                // Attention: queries times keys, and weights times values.
                {.m = 1, .n = 1024, .k = 64, .batch = 12, .trans_b = true},
                {.m = 8, .n = 1024, .k = 64, .batch = 12, .trans_b = true},
                {.m = 1, .n = 64, .k = 1024, .batch = 12},
                {.m = 8, .n = 64, .k = 1024, .batch = 12}};
    case Kind::Convolution:
        return {{.m = 8, .n = 14, .k = 8},
                {.m = 256, .n = 56, .k = 128, .batch = 4},
                {.m = 128, .n = 224, .k = 64, .inc = 2}};
    }
    return {};
}

Shape random_shape(const Routine &routine, int scale, std::mt19937 &random) {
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
    // How far from square a shape is, in bits.
    const double lean = uniform(-1, 1), depth = uniform(-1, 1);
    switch (routine.kind) {
    case Kind::Vector:
    case Kind::Elementwise:
        s.n = around(pick(11, 18, 24.5), 1.3) / s.inc;
        s.data = one_in(4) ? (one_in(2) ? "nan" : "subnormal") : "";
        break;
    case Kind::Rows:
    case Kind::Matrix:
        s.m = around(pick(6, 9, 12) * (1 + 0.8 * lean), 0.5), s.n = around(pick(6, 9, 12) * (1 - 0.8 * lean), 0.5);
        break;
    case Kind::Square: s.n = around(pick(6, 9.5, 12), 0.6); break;
    case Kind::Band: s.n = around(pick(7, 11, 14), 0.6), s.k = around(pick(3, 4.5, 6), pick(2, 3.5, 4.5)); break;
    case Kind::Product:
        s.m = around(pick(5, 7.5, 10) + 3 * lean, 0.5), s.n = around(pick(5, 7.5, 10) - 3 * lean + 1.5 * depth, 0.5);
        s.k = around(pick(5, 7.5, 10) - 1.5 * depth, 0.5);
        break;
    case Kind::Structured:
        s.m = around(pick(5, 7.5, 9.5) + 1.5 * lean, 0.5), s.n = around(pick(5, 7.5, 9.5) - 1.5 * lean, 0.5);
        break;
    case Kind::Batch:
        s.m = around(pick(3, 4.5, 6), 1), s.n = around(pick(3, 4.5, 6), 1), s.k = around(pick(3, 4.5, 6), 1);
        s.batch = around(pick(4, 7, 8), 1);
        break;
    case Kind::Convolution:
        s.m = around(pick(3, 5, 7), 1), s.n = around(pick(3.5, 5, 6), 1), s.k = around(pick(2, 4, 6), 1);
        s.batch = 1 + random() % 3, s.inc = std::min<ptrdiff_t>(s.inc, 2);
        break;
    }
    return s;
}
