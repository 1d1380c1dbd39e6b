// The cases of levels 2 and 3, batches and convolutions. The matrix is in x, and the output is in z.

#include <algorithm>
#include <memory>

#include "bench.hpp"

namespace {

constexpr float ALPHA = 0x1p-7f;
constexpr cl_half HALF_ALPHA = 0x2000, HALF_ONE = 0x3c00;

// CLBlast's enumerators have the same numbers as halfcl's, and convert to them.
#define LAYOUT (s.by_columns ? CLBlastLayoutColMajor : CLBlastLayoutRowMajor)
#define TRANS (s.trans_a ? CLBlastTransposeYes : CLBlastTransposeNo)
#define TRANS_B (s.trans_b ? CLBlastTransposeYes : CLBlastTransposeNo)
#define UPLO (s.lower ? CLBlastTriangleLower : CLBlastTriangleUpper)
#define SIDE (s.right ? CLBlastSideRight : CLBlastSideLeft)
#define FORM LAYOUT, UPLO, TRANS, CLBlastDiagonalNonUnit
#define LD(rows, cols, transposed) (s.by_columns != (transposed) ? (rows) : (cols))
#define A d.x, s.offset
#define B d.y, s.offset
#define C d.z, s.offset
#define X d.y, s.offset, s.inc
#define Y d.z, s.offset, s.inc
// Both calls of a routine. ONE, ZERO and SMALL become each library's kind of scalar.
#define BOTH(name, ...)                                                                  \
    [=, &d] {                                                                            \
        [[maybe_unused]] const float ONE = 1, ZERO = 0, SMALL = ALPHA;                   \
        return halfcl_##name(d.handle, __VA_ARGS__, 0, nullptr, nullptr);                \
    },                                                                                   \
        [=, &d](void *library) {                                                         \
            [[maybe_unused]] const cl_half ONE = HALF_ONE, ZERO = 0, SMALL = HALF_ALPHA; \
            return SYMBOL(library, CLBlastH##name)(__VA_ARGS__, &d.queue, nullptr);      \
        }

// The sizes, and those of the options in `used` that differ from the plain case.
std::string label(const Shape &s, std::string sizes, const std::string &used) {
    const auto add = [&](char option, bool is_set, const std::string &text) {
        if (is_set && used.find(option) != used.npos) sizes += " " + text;
    };
    add('c', s.by_columns, "col");
    add('t', s.trans_a, "A^T");
    add('b', s.trans_b, "B^T");
    add('l', s.lower, "lower");
    add('r', s.right, "right");
    add('i', s.inc != 1, format("inc=%td", s.inc));
    return sizes + (s.offset ? format(" at %zu", s.offset) : "");
}

std::string square(const Shape &s, const char *used) { return label(s, format("n=%zu", s.n), used); }
std::string band(const Shape &s, const char *used) { return label(s, format("n=%zu k=%zu", s.n, s.k), used); }
std::string oblong(const Shape &s, const char *used) { return label(s, format("%zux%zu", s.m, s.n), used); }
double triangle(size_t n) { return n * (n + 1.0) / 2; }
size_t order(const Shape &s) { return s.right ? s.n : s.m; }

// Makes x a triangular matrix near the identity, so that repeated products and solves stay in range. `diagonal`
// gives the place of each diagonal element, and `extent` the matrix's size.
Case near_identity(Machine &d, Shape s, size_t n, size_t extent, std::function<size_t(size_t)> diagonal, Case c) {
    c.prepare = [=, &d] {
        std::vector<cl_half> values(s.offset + extent);
        for (size_t i = 0; i < values.size(); i++) values[i] = (i * 2654435761u >> 7 & 0x807f) + 1;
        for (size_t i = 0; i < n; i++) values[s.offset + diagonal(i)] = HALF_ONE;
        check(clEnqueueWriteBuffer(d.queue, d.x, CL_TRUE, 0, 2 * values.size(), values.data(), 0, nullptr, nullptr),
              "a write");
    };
    return c;
}

Case full(Machine &d, Shape s, size_t n, Case c) {
    return near_identity(
        d, s, n, n * n, [=](size_t i) { return i * (n + 1); }, c);
}

Case banded(Machine &d, Shape s, Case c) {
    const size_t place = s.lower == s.by_columns ? 0 : s.k;
    return near_identity(
        d, s, s.n, s.n * (s.k + 1), [=](size_t i) { return i * (s.k + 1) + place; }, c);
}

Case packed(Machine &d, Shape s, Case c) {
    const auto place = [=](size_t i) { return s.lower == s.by_columns ? i * (2 * s.n - i + 1) / 2 : i * (i + 3) / 2; };
    return near_identity(d, s, s.n, s.n * (s.n + 1) / 2, place, c);
}

// CLBlast solves only in float. Its copies of the operands follow the halves in their buffers.
Case beside_float_solve(Machine &d, Shape s, size_t a_size, size_t b_size, Case c,
                        std::function<CLBlastStatusCode(size_t, size_t)> solve) {
    if (!d.clblast || 3 * a_size + 64 > Machine::BUFFER_HALVES) return c;
    const size_t a_floats = (s.offset + a_size + 1) / 2, b_floats = (s.offset + b_size + 1) / 2;
    c.prepare = [=, &d, prepare = c.prepare] {
        prepare();
        check(OURS(cast, a_size, HALFCL_F16, A, 1, HALFCL_F32, d.x, a_floats, 1, 0)(), "cast");
        check(OURS(cast, b_size, HALFCL_F16, C, 1, HALFCL_F32, d.z, b_floats, 1, 0)(), "cast");
    };
    c.peer_name = "CLBlast float";
    c.peer = [=] { check(solve(a_floats, b_floats), "CLBlast's solve"); };
    return c;
}

Case trsv(Machine &d, Shape s) {
    const Case c{square(s, "ctli"), "R", triangle(s.n), 0, OURS(trsv, FORM, s.n, A, s.n, Y)};
    return beside_float_solve(d, s, s.n * s.n, s.n * s.inc, full(d, s, s.n, c), [=, &d](size_t a, size_t b) {
        return THEIRS(Strsv, FORM, s.n, d.x, a, s.n, d.z, b, s.inc)(d.clblast);
    });
}

#define TRIANGULAR(one) LAYOUT, SIDE, UPLO, TRANS, CLBlastDiagonalNonUnit, s.m, s.n, one

Case trsm(Machine &d, Shape s) {
    const size_t n = order(s), ld = LD(s.m, s.n, false);
    const Case c{oblong(s, "ctlr"), "R", triangle(n) + 2.0 * s.m * s.n, double(s.m) * s.n * n,
                 OURS(trsm, TRIANGULAR(1.0f), A, n, C, ld)};
    return beside_float_solve(d, s, n * n, s.m * s.n, full(d, s, n, c), [=, &d](size_t a, size_t b) {
        return THEIRS(Strsm, TRIANGULAR(1.0f), d.x, a, n, d.z, b, ld)(d.clblast);
    });
}

#define PRODUCT LAYOUT, TRANS, TRANS_B, s.m, s.n, s.k
#define A_LD LD(s.m, s.k, s.trans_a)
#define B_LD LD(s.k, s.n, s.trans_b)
#define C_LD LD(s.m, s.n, false)

Case product(Shape s, std::function<halfcl_status()> ours, std::function<CLBlastStatusCode(void *)> theirs) {
    const std::string sizes = (s.batch > 1 ? format("%zu of ", s.batch) : "") + format("%zux%zux%zu", s.m, s.n, s.k);
    const double elements = double(s.batch) * (s.m * s.k + s.k * s.n + s.m * s.n);
    return {label(s, sizes, "ctb"), "R", elements, 2.0 * s.batch * s.m * s.n * s.k, ours, theirs};
}

Case gemm(Machine &d, Shape s) {
    Case c = product(s, BOTH(gemm, PRODUCT, SMALL, A, A_LD, B, B_LD, ZERO, C, C_LD));
    if (!d.openblas || std::min({s.m, s.n, s.k}) < 256) return c;
    using Sgemm =
        void (*)(int, int, int, int, int, int, float, const float *, int, const float *, int, float, float *, int);
    const auto sgemm = reinterpret_cast<Sgemm>(dlsym(d.openblas, "cblas_sgemm"));
    const auto floats = std::make_shared<std::vector<float>>(size_t(c.elements));
    for (size_t i = 0; i < floats->size(); i++) (*floats)[i] = halfcl_to_float(0x3000 + i * 37 % 0x1000);
    c.peer_name = "OpenBLAS";
    c.peer = [=] {
        float *a = floats->data(), *b = a + s.m * s.k;
        sgemm(PRODUCT, ALPHA, a, A_LD, b, B_LD, 0, b + s.k * s.n, C_LD);
    };
    return c;
}

std::vector<size_t> offsets(const Shape &s, size_t stride) {
    std::vector<size_t> all(s.batch);
    for (size_t i = 0; i < s.batch; i++) all[i] = s.offset + i * stride;
    return all;
}

Case gemm_batched(Machine &d, Shape s) {
    const auto a = offsets(s, s.m * s.k), b = offsets(s, s.k * s.n), c = offsets(s, s.m * s.n);
    const std::vector<float> alphas(s.batch, ALPHA), betas(s.batch, 0);
    const std::vector<cl_half> half_alphas(s.batch, HALF_ALPHA), half_betas(s.batch, 0);
#define LISTED(alphas, betas) \
    PRODUCT, alphas.data(), d.x, a.data(), A_LD, d.y, b.data(), B_LD, betas.data(), d.z, c.data(), C_LD, s.batch
    return product(s, OURS(gemm_batched, LISTED(alphas, betas)), THEIRS(HgemmBatched, LISTED(half_alphas, half_betas)));
}

Case gemm_strided_batched(Machine &d, Shape s) {
    const size_t a = s.m * s.k, b = s.k * s.n, c = s.m * s.n;
    const halfcl_type half = HALFCL_F16;
    return product(
        s,
        OURS(gemm_strided_batched, PRODUCT, ALPHA, half, A, A_LD, a, half, B, B_LD, b, 0.0f, half, C, C_LD, c, s.batch),
        THEIRS(HgemmStridedBatched, PRODUCT, HALF_ALPHA, A, A_LD, a, B, B_LD, b, 0, C, C_LD, c, s.batch));
}

Case axpy_batched(Machine &d, Shape s) {
    const size_t n = s.m * s.n;
    const auto at = offsets(s, n);
    const std::vector<float> alphas(s.batch, ALPHA);
    const std::vector<cl_half> half_alphas(s.batch, HALF_ALPHA);
    return {label(s, format("%zu of n=%zu", s.batch, n), ""),
            "RU",
            double(n) * s.batch,
            0,
            OURS(axpy_batched, n, alphas.data(), d.x, at.data(), 1, d.z, at.data(), 1, s.batch),
            THEIRS(HaxpyBatched, n, half_alphas.data(), d.x, at.data(), 1, d.z, at.data(), 1, s.batch)};
}

// Square images of side n with k channels, and m kernels of 3 by 3, at stride `inc`.
Case convolution(Machine &d, Shape s, const std::string &name) {
    const size_t stride = s.inc, side = (s.n - 1) / stride + 1;
    const double patches = 9.0 * s.k * side * side, image = double(s.k) * s.n * s.n;
#define GEOMETRY CLBlastKernelModeCrossCorrelation, s.k, s.n, s.n, 3, 3, 1, 1, stride, stride, 1, 1
    const halfcl_conv conv{GEOMETRY};
    const std::string shape = format("%zux%zux%zu stride %zu", s.k, s.n, s.n, stride);
    if (name == "im2col")
        return {shape, "W", patches + image, 0, OURS(im2col, &conv, A, C), THEIRS(Him2col, GEOMETRY, A, C)};
    if (name == "col2im")
        return {shape, "R", patches + 2 * image, 0, OURS(col2im, &conv, A, C), THEIRS(Hcol2im, GEOMETRY, A, C)};
    return {format("%zu of %s, %zu kernels", s.batch, shape.c_str(), s.m),
            "R",
            s.batch * (image + s.m * side * side),
            2 * patches * s.m * s.batch,
            OURS(convgemm, &conv, s.m, s.batch, A, B, C),
            THEIRS(Hconvgemm, GEOMETRY, s.m, s.batch, A, B, C)};
}

}  // namespace

#define ROUTINE(name, kind, ...)                                                    \
    {                                                                               \
#name, Kind::kind, [](Machine & d, Shape s) -> Case { return __VA_ARGS__; } \
    }
#define ALL (double(s.m) * s.n)
#define BAND (s.n * (s.k + 3.0))
#define RANK_K_LD LD(s.n, s.m, s.trans_a)

std::vector<Routine> matrix_routines() {
    return {
        ROUTINE(gemv, Matrix,
                {oblong(s, "cti"), "R", ALL + s.m + s.n, 0,
                 BOTH(gemv, LAYOUT, TRANS, s.m, s.n, SMALL, A, C_LD, X, ZERO, Y)}),
        ROUTINE(gbmv, Band,
                {band(s, "cti"), "R", BAND, 0,
                 BOTH(gbmv, LAYOUT, TRANS, s.n, s.n, s.k / 2, s.k - s.k / 2, SMALL, A, s.k + 1, X, ZERO, Y)}),
        ROUTINE(symv, Square,
                {square(s, "cli"), "R", triangle(s.n), 0, BOTH(symv, LAYOUT, UPLO, s.n, SMALL, A, s.n, X, ZERO, Y)}),
        ROUTINE(sbmv, Band,
                {band(s, "cli"), "R", BAND, 0, BOTH(sbmv, LAYOUT, UPLO, s.n, s.k, SMALL, A, s.k + 1, X, ZERO, Y)}),
        ROUTINE(spmv, Square,
                {square(s, "cli"), "R", triangle(s.n), 0, BOTH(spmv, LAYOUT, UPLO, s.n, SMALL, A, X, ZERO, Y)}),
        ROUTINE(trmv, Square,
                full(d, s, s.n, {square(s, "ctli"), "R", triangle(s.n), 0, BOTH(trmv, FORM, s.n, A, s.n, Y)})),
        ROUTINE(tbmv, Band, banded(d, s, {band(s, "ctli"), "R", BAND, 0, BOTH(tbmv, FORM, s.n, s.k, A, s.k + 1, Y)})),
        ROUTINE(tpmv, Square, packed(d, s, {square(s, "ctli"), "R", triangle(s.n), 0, BOTH(tpmv, FORM, s.n, A, Y)})),
        ROUTINE(trsv, Square, trsv(d, s)),
        ROUTINE(tbsv, Band, banded(d, s, {band(s, "ctli"), "R", BAND, 0, OURS(tbsv, FORM, s.n, s.k, A, s.k + 1, Y)})),
        ROUTINE(tpsv, Square, packed(d, s, {square(s, "ctli"), "R", triangle(s.n), 0, OURS(tpsv, FORM, s.n, A, Y)})),
        ROUTINE(ger, Matrix,
                {oblong(s, "ci"), "U", ALL + (s.m + s.n) / 2.0, 0, BOTH(ger, LAYOUT, s.m, s.n, SMALL, X, Y, A, C_LD)}),
        ROUTINE(syr, Square, {square(s, "cli"), "U", triangle(s.n), 0, BOTH(syr, LAYOUT, UPLO, s.n, SMALL, X, A, s.n)}),
        ROUTINE(spr, Square, {square(s, "cli"), "U", triangle(s.n), 0, BOTH(spr, LAYOUT, UPLO, s.n, SMALL, X, A)}),
        ROUTINE(syr2, Square,
                {square(s, "cli"), "U", triangle(s.n), 0, BOTH(syr2, LAYOUT, UPLO, s.n, SMALL, X, Y, A, s.n)}),
        ROUTINE(spr2, Square, {square(s, "cli"), "U", triangle(s.n), 0, BOTH(spr2, LAYOUT, UPLO, s.n, SMALL, X, Y, A)}),
        ROUTINE(omatcopy, Matrix,
                {oblong(s, "ct"), "RW", ALL, 0,
                 BOTH(omatcopy, LAYOUT, TRANS, s.m, s.n, SMALL, A, C_LD, C, LD(s.m, s.n, s.trans_a))}),
        ROUTINE(gemm, Product, gemm(d, s)),
        ROUTINE(symm, Structured,
                {oblong(s, "clr"), "R", triangle(order(s)) + 2 * ALL, 2 * ALL * order(s),
                 BOTH(symm, LAYOUT, SIDE, UPLO, s.m, s.n, SMALL, A, order(s), B, C_LD, ZERO, C, C_LD)}),
        ROUTINE(syrk, Structured,
                {oblong(s, "ctl"), "R", triangle(s.n) + ALL, 2 * triangle(s.n) * s.m,
                 BOTH(syrk, LAYOUT, UPLO, TRANS, s.n, s.m, SMALL, A, RANK_K_LD, ZERO, C, s.n)}),
        ROUTINE(syr2k, Structured,
                {oblong(s, "ctl"), "R", triangle(s.n) + 2 * ALL, 4 * triangle(s.n) * s.m,
                 BOTH(syr2k, LAYOUT, UPLO, TRANS, s.n, s.m, SMALL, A, RANK_K_LD, B, RANK_K_LD, ZERO, C, s.n)}),
        ROUTINE(trmm, Structured,
                full(d, s, order(s),
                     {oblong(s, "ctlr"), "R", triangle(order(s)) + 2 * ALL, ALL * order(s),
                      BOTH(trmm, TRIANGULAR(ONE), A, order(s), C, C_LD)})),
        ROUTINE(trsm, Structured, trsm(d, s)),
        ROUTINE(gemm_strided_batched, Batch, gemm_strided_batched(d, s)),
        ROUTINE(gemm_batched, Batch, gemm_batched(d, s)),
        ROUTINE(axpy_batched, Batch, axpy_batched(d, s)),
        ROUTINE(im2col, Convolution, convolution(d, s, "im2col")),
        ROUTINE(col2im, Convolution, convolution(d, s, "col2im")),
        ROUTINE(convgemm, Convolution, convolution(d, s, "convgemm")),
    };
}
