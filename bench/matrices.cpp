// The cases of levels 2 and 3, batches and convolutions. The matrix is in x, and any other output is in z.

#include <algorithm>
#include <memory>

#include "bench.hpp"

namespace {

constexpr float ALPHA = 0x1p-7f;
constexpr cl_half HALF_ALPHA = 0x2000, HALF_ONE = 0x3c00;
constexpr halfcl_type F16 = HALFCL_F16, F32 = HALFCL_F32;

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

Grid each_element(const Shape &s) { return {s.by_columns ? s.m : s.n, s.by_columns ? s.n : s.m, s.batch}; }

enum class Storage { Full, Packed, Band };

// A triangle of side n.
struct Triangle {
    Shape s;
    Storage storage;

    bool is_band() const { return storage == Storage::Band; }
    // A band's corner is so small that it is counted too.
    double elements() const { return is_band() ? s.n * (s.k + 1.0) : triangle(s.n); }
    size_t extent() const { return storage == Storage::Full ? s.n * s.n : size_t(elements()); }
    std::string text(const char *used) const { return is_band() ? band(s, used) : square(s, used); }

    size_t diagonal(size_t i) const {
        const bool starts_lines = s.lower == s.by_columns;
        if (storage == Storage::Full) return i * (s.n + 1);
        if (is_band()) return i * (s.k + 1) + (starts_lines ? 0 : s.k);
        return starts_lines ? i * (2 * s.n - i + 1) / 2 : i * (i + 3) / 2;
    }

    Work plain_kernel(Machine &d, const char *routine, Grid grid) const {
        Shape seen = s;
        if (!is_band()) seen.k = s.n;
        return plain(d, seen, routine, grid, is_band() ? "BAND" : storage == Storage::Full ? "FULL" : "PACKED");
    }

    // Puts it near the identity, so that repeated products and solves stay in range.
    Work near_identity(Machine &d) const {
        return [*this, &d] {
            std::vector<cl_half> values(s.offset + extent());
            for (size_t i = 0; i < values.size(); i++) values[i] = (i * 2654435761u >> 7 & 0x807f) + 1;
            for (size_t i = 0; i < s.n; i++) values[s.offset + diagonal(i)] = HALF_ONE;
            check(clEnqueueWriteBuffer(d.queue, d.x, CL_TRUE, 0, 2 * values.size(), values.data(), 0, nullptr, nullptr),
                  "a write");
        };
    }
};

using Ours = std::function<halfcl_status()>;
using Theirs = std::function<CLBlastStatusCode(void *)>;

Case gemv(Machine &d, Shape s, Ours ours, Theirs theirs = nullptr, double output_halves = 1) {
    const size_t inputs = s.trans_a ? s.m : s.n, outputs = s.trans_a ? s.n : s.m;
    return {oblong(s, "cti"),
            {reads(s.m * s.n), strided(reads(inputs), s.inc), strided(writes(output_halves * outputs), s.inc)},
            0,
            ours,
            theirs,
            plain(d, s, "gemv", {outputs, 1, 1})};
}

Case symmetric(Machine &d, Triangle a, Ours ours, Theirs theirs) {
    const Shape &s = a.s;
    return {a.text("cli"),
            {reads(a.elements()), strided(reads(s.n), s.inc), strided(writes(s.n), s.inc)},
            0,
            ours,
            theirs,
            a.plain_kernel(d, "symv", {s.n, 1, 1})};
}

// A product in place, or with the plain kernel "trsv" a solve.
Case triangular(Machine &d, Triangle a, const std::string &routine, Ours ours, Theirs theirs = nullptr) {
    const Shape &s = a.s;
    Case c{a.text("ctli"),
           {reads(a.elements()), {}, strided(updates(s.n), s.inc)},
           0,
           ours,
           theirs,
           a.plain_kernel(d, routine.c_str(), {routine == "trsv" ? 1 : s.n, 1, 1})};
    c.prepare = a.near_identity(d);
    return c;
}

Case rank_update(Machine &d, Triangle a, int rank, Ours ours, Theirs theirs) {
    const Array vector = strided(reads(a.s.n), a.s.inc);
    a.s.trans_b = rank == 2;
    return {a.text("cli"),
            {updates(a.elements()), vector, rank == 2 ? vector : Array{}},
            0,
            ours,
            theirs,
            a.plain_kernel(d, "syr", {a.s.n, a.s.n, 1})};
}

Case rank_k_update(Machine &d, Shape s, int factors, Ours ours, Theirs theirs) {
    s.trans_b = factors == 2;
    return {oblong(s, "ctl"),
            {reads(s.m * s.n), factors == 2 ? reads(s.m * s.n) : Array{}, writes(triangle(s.n))},
            2 * factors * triangle(s.n) * s.m,
            ours,
            theirs,
            plain(d, s, "syrk", {s.n, s.n, 1})};
}

Case symm(Machine &d, Shape s, Ours ours, Theirs theirs) {
    s.k = order(s);
    return {oblong(s, "clr"),
            {reads(triangle(s.k)), reads(s.m * s.n), writes(s.m * s.n)},
            2.0 * s.m * s.n * s.k,
            ours,
            theirs,
            plain(d, s, "symm", each_element(s))};
}

// The plain kernel is "trmm" or "trsm".
Case triangular_factor(Machine &d, Shape s, const std::string &routine, Ours ours, Theirs theirs = nullptr) {
    s.k = order(s);
    const Grid grid = routine == "trsm" ? Grid{s.m * s.n / s.k, 1, 1} : each_element(s);
    Case c{oblong(s, "ctlr"),
           {reads(triangle(s.k)), {}, updates(s.m * s.n)},
           double(s.m) * s.n * s.k,
           ours,
           theirs,
           plain(d, s, routine, grid)};
    c.prepare = Triangle{{.n = s.k, .offset = s.offset}, Storage::Full}.near_identity(d);
    return c;
}

// CLBlast solves only in float, so its operands are copies in `spare`.
Case beside_float_solve(Machine &d, Shape s, size_t a_size, size_t b_size, Case c,
                        std::function<CLBlastStatusCode(size_t)> solve) {
    if (!d.clblast || c.flops > 7e8 || 2 * (a_size + b_size) > Machine::BUFFER_HALVES) return c;
    c.prepare = [=, &d, prepare = c.prepare] {
        prepare();
        check(OURS(cast, a_size, HALFCL_F16, A, 1, HALFCL_F32, d.spare, 0, 1, 0)(), "cast");
        check(OURS(cast, b_size, HALFCL_F16, C, 1, HALFCL_F32, d.spare, a_size, 1, 0)(), "cast");
    };
    c.other_name = "CLBlast float";
    c.other = [=] { check(solve(a_size), "CLBlast's solve"); };
    return c;
}

Case trsv(Machine &d, Shape s) {
    const Case c = triangular(d, {s, Storage::Full}, "trsv", OURS(trsv, FORM, s.n, A, s.n, Y));
    return beside_float_solve(d, s, s.n * s.n, s.n * s.inc, c, [=, &d](size_t b) {
        return THEIRS(Strsv, FORM, s.n, d.spare, 0, s.n, d.spare, b, s.inc)(d.clblast);
    });
}

#define TRIANGULAR(one) LAYOUT, SIDE, UPLO, TRANS, CLBlastDiagonalNonUnit, s.m, s.n, one

Case trsm(Machine &d, Shape s) {
    const size_t n = order(s), ld = LD(s.m, s.n, false);
    const Case c = triangular_factor(d, s, "trsm", OURS(trsm, TRIANGULAR(1.0f), A, n, C, ld));
    return beside_float_solve(d, s, n * n, s.m * s.n, c, [=, &d](size_t b) {
        return THEIRS(Strsm, TRIANGULAR(1.0f), d.spare, 0, n, d.spare, b, ld)(d.clblast);
    });
}

#define PRODUCT LAYOUT, TRANS, TRANS_B, s.m, s.n, s.k
#define A_LD LD(s.m, s.k, s.trans_a)
#define B_LD LD(s.k, s.n, s.trans_b)
#define C_LD LD(s.m, s.n, false)

Case product(Machine &d, Shape s, Ours ours, Theirs theirs = nullptr, double output_halves = 1) {
    const std::string sizes = (s.batch > 1 ? format("%zu of ", s.batch) : "") + format("%zux%zux%zu", s.m, s.n, s.k);
    const bool is_tiny = s.batch > 1 && s.m * s.n <= 64;
    return {label(s, sizes, "ctb"),
            {reads(s.batch * s.m * s.k), reads(s.batch * s.k * s.n), writes(output_halves * s.batch * s.m * s.n)},
            2.0 * s.batch * s.m * s.n * s.k,
            ours,
            theirs,
            is_tiny ? plain(d, s, "three_loops", {s.batch, 1, 1}) : plain(d, s, "gemm", each_element(s))};
}

Case gemm(Machine &d, Shape s) {
    Case c = product(d, s, BOTH(gemm, PRODUCT, SMALL, A, A_LD, B, B_LD, ZERO, C, C_LD));
    if (!d.openblas || std::min({s.m, s.n, s.k}) < 256) return c;
    using Sgemm =
        void (*)(int, int, int, int, int, int, float, const float *, int, const float *, int, float, float *, int);
    const auto sgemm = reinterpret_cast<Sgemm>(dlsym(d.openblas, "cblas_sgemm"));
    const auto floats = std::make_shared<std::vector<float>>(size_t(c.bytes() / 2));
    for (size_t i = 0; i < floats->size(); i++) (*floats)[i] = halfcl_to_float(0x3000 + i * 37 % 0x1000);
    c.other_name = "OpenBLAS";
    c.other = [=] {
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

// Counts the offsets and scalars of each member as read. The plain kernel has no lists, so it is no peer.
Case listed(Case c, const Shape &s, size_t bytes_per_member) {
    c.traffic[0].halves += s.batch * bytes_per_member / 2.0;
    c.plain = nullptr;
    return c;
}

Case gemm_batched(Machine &d, Shape s) {
    const auto a = offsets(s, s.m * s.k), b = offsets(s, s.k * s.n), c = offsets(s, s.m * s.n);
    const std::vector<float> alphas(s.batch, ALPHA), betas(s.batch, 0);
    const std::vector<cl_half> half_alphas(s.batch, HALF_ALPHA), half_betas(s.batch, 0);
#define LISTED(alphas, betas) \
    PRODUCT, alphas.data(), d.x, a.data(), A_LD, d.y, b.data(), B_LD, betas.data(), d.z, c.data(), C_LD, s.batch
    return listed(
        product(d, s, OURS(gemm_batched, LISTED(alphas, betas)), THEIRS(HgemmBatched, LISTED(half_alphas, half_betas))),
        s, 3 * sizeof(size_t) + 2 * sizeof(float));
}

Case gemm_strided_batched(Machine &d, Shape s) {
    const size_t a = s.m * s.k, b = s.k * s.n, c = s.m * s.n;
    return product(
        d, s,
        OURS(gemm_strided_batched, PRODUCT, ALPHA, F16, A, A_LD, a, F16, B, B_LD, b, 0.0f, F16, C, C_LD, c, s.batch),
        THEIRS(HgemmStridedBatched, PRODUCT, HALF_ALPHA, A, A_LD, a, B, B_LD, b, 0, C, C_LD, c, s.batch));
}

Case axpy_batched(Machine &d, Shape s) {
    const size_t n = s.m * s.n;
    const auto at = offsets(s, n);
    const std::vector<float> alphas(s.batch, ALPHA);
    const std::vector<cl_half> half_alphas(s.batch, HALF_ALPHA);
    return listed({label(s, format("%zu of n=%zu", s.batch, n), ""),
                   {reads(n * s.batch), {}, updates(n * s.batch)},
                   0,
                   OURS(axpy_batched, n, alphas.data(), d.x, at.data(), 1, d.z, at.data(), 1, s.batch),
                   THEIRS(HaxpyBatched, n, half_alphas.data(), d.x, at.data(), 1, d.z, at.data(), 1, s.batch)},
                  s, sizeof(size_t) + sizeof(float));
}

// Square images of side n with k channels, and m kernels of 3 by 3, at stride `inc`.
Case convolution(Machine &d, Shape s, const std::string &name) {
    s.taps = 3, s.by_columns = false;
    const size_t stride = s.inc, side = (s.n - 1) / stride + 1;
    const double patches = 9.0 * s.k * side * side, image = double(s.k) * s.n * s.n;
#define GEOMETRY CLBlastKernelModeCrossCorrelation, s.k, s.n, s.n, 3, 3, 1, 1, stride, stride, 1, 1
    const halfcl_conv conv{GEOMETRY};
    const std::string shape = label(s, format("%zux%zux%zu stride %zu", s.k, s.n, s.n, stride), "");
    if (name == "im2col")
        return {shape,
                {reads(image), {}, writes(patches)},
                0,
                OURS(im2col, &conv, A, C),
                THEIRS(Him2col, GEOMETRY, A, C),
                plain(d, s, name, {side, side, s.k})};
    if (name == "col2im")
        return {shape,
                {reads(patches), {}, updates(image)},
                0,
                OURS(col2im, &conv, A, C),
                THEIRS(Hcol2im, GEOMETRY, A, C),
                plain(d, s, name, {s.n, s.n, s.k})};
    return {format("%zu of %s, %zu kernels", s.batch, shape.c_str(), s.m),
            {reads(s.batch * image), reads(9 * s.k * s.m), writes(s.batch * s.m * side * side)},
            2 * patches * s.m * s.batch,
            OURS(convgemm, &conv, s.m, s.batch, A, B, C),
            THEIRS(Hconvgemm, GEOMETRY, s.m, s.batch, A, B, C),
            plain(d, s, "convolve", {side * side, s.m, s.batch})};
}

}  // namespace

#define ROUTINE(name, kind, ...)                                                  \
    {                                                                             \
        name, Kind::kind, [](Machine &d, Shape s) -> Case { return __VA_ARGS__; } \
    }
#define FULL \
    { s, Storage::Full }
#define PACKED \
    { s, Storage::Packed }
#define BANDED \
    { s, Storage::Band }
#define VECTOR(role, n) strided(role(n), s.inc)
#define RANK_K_LD LD(s.n, s.m, s.trans_a)

std::vector<Routine> matrix_routines() {
    return {
        ROUTINE("gemv", Matrix, gemv(d, s, BOTH(gemv, LAYOUT, TRANS, s.m, s.n, SMALL, A, C_LD, X, ZERO, Y))),
        ROUTINE(
            "gemv_ex", Matrix,
            gemv(d, s, OURS(gemv_ex, LAYOUT, TRANS, s.m, s.n, ALPHA, F16, A, C_LD, F16, X, 0.0f, F32, Y), nullptr, 2)),
        ROUTINE("gbmv", Band,
                {band(s, "cti"),
                 {reads(s.n * (s.k + 1)), VECTOR(reads, s.n), VECTOR(writes, s.n)},
                 0,
                 BOTH(gbmv, LAYOUT, TRANS, s.n, s.n, s.k / 2, s.k - s.k / 2, SMALL, A, s.k + 1, X, ZERO, Y),
                 plain(d, s, "gbmv", {s.n, 1, 1})}),
        ROUTINE("symv", Square, symmetric(d, FULL, BOTH(symv, LAYOUT, UPLO, s.n, SMALL, A, s.n, X, ZERO, Y))),
        ROUTINE("sbmv", Band, symmetric(d, BANDED, BOTH(sbmv, LAYOUT, UPLO, s.n, s.k, SMALL, A, s.k + 1, X, ZERO, Y))),
        ROUTINE("spmv", Square, symmetric(d, PACKED, BOTH(spmv, LAYOUT, UPLO, s.n, SMALL, A, X, ZERO, Y))),
        ROUTINE("trmv", Square, triangular(d, FULL, "trmv", BOTH(trmv, FORM, s.n, A, s.n, Y))),
        ROUTINE("tbmv", Band, triangular(d, BANDED, "trmv", BOTH(tbmv, FORM, s.n, s.k, A, s.k + 1, Y))),
        ROUTINE("tpmv", Square, triangular(d, PACKED, "trmv", BOTH(tpmv, FORM, s.n, A, Y))),
        ROUTINE("trsv", Square, trsv(d, s)),
        ROUTINE("tbsv", Band, triangular(d, BANDED, "trsv", OURS(tbsv, FORM, s.n, s.k, A, s.k + 1, Y))),
        ROUTINE("tpsv", Square, triangular(d, PACKED, "trsv", OURS(tpsv, FORM, s.n, A, Y))),
        ROUTINE("ger", Matrix,
                {oblong(s, "ci"),
                 {updates(s.m * s.n), VECTOR(reads, s.m), VECTOR(reads, s.n)},
                 0,
                 BOTH(ger, LAYOUT, s.m, s.n, SMALL, X, Y, A, C_LD),
                 plain(d, s, "ger", each_element(s))}),
        ROUTINE("syr", Square, rank_update(d, FULL, 1, BOTH(syr, LAYOUT, UPLO, s.n, SMALL, X, A, s.n))),
        ROUTINE("spr", Square, rank_update(d, PACKED, 1, BOTH(spr, LAYOUT, UPLO, s.n, SMALL, X, A))),
        ROUTINE("syr2", Square, rank_update(d, FULL, 2, BOTH(syr2, LAYOUT, UPLO, s.n, SMALL, X, Y, A, s.n))),
        ROUTINE("spr2", Square, rank_update(d, PACKED, 2, BOTH(spr2, LAYOUT, UPLO, s.n, SMALL, X, Y, A))),
        ROUTINE("omatcopy", Matrix,
                {oblong(s, "ct"),
                 {reads(s.m * s.n), {}, writes(s.m * s.n)},
                 0,
                 BOTH(omatcopy, LAYOUT, TRANS, s.m, s.n, SMALL, A, C_LD, C, LD(s.m, s.n, s.trans_a)),
                 plain(d, s, "omatcopy", each_element(s))}),
        ROUTINE("gemm", Product, gemm(d, s)),
        ROUTINE(
            "gemm_ex", Product,
            product(d, s, OURS(gemm_ex, PRODUCT, ALPHA, F16, A, A_LD, F16, B, B_LD, 0.0f, F32, C, C_LD), nullptr, 2)),
        ROUTINE("symm", Structured,
                symm(d, s, BOTH(symm, LAYOUT, SIDE, UPLO, s.m, s.n, SMALL, A, order(s), B, C_LD, ZERO, C, C_LD))),
        ROUTINE("syrk", Structured,
                rank_k_update(d, s, 1, BOTH(syrk, LAYOUT, UPLO, TRANS, s.n, s.m, SMALL, A, RANK_K_LD, ZERO, C, s.n))),
        ROUTINE(
            "syr2k", Structured,
            rank_k_update(d, s, 2,
                          BOTH(syr2k, LAYOUT, UPLO, TRANS, s.n, s.m, SMALL, A, RANK_K_LD, B, RANK_K_LD, ZERO, C, s.n))),
        ROUTINE("trmm", Structured, triangular_factor(d, s, "trmm", BOTH(trmm, TRIANGULAR(ONE), A, order(s), C, C_LD))),
        ROUTINE("trsm", Structured, trsm(d, s)),
        ROUTINE("gemm_strided_batched", Batch, gemm_strided_batched(d, s)),
        ROUTINE("gemm_batched", Batch, gemm_batched(d, s)),
        ROUTINE("axpy_batched", Batch, axpy_batched(d, s)),
        ROUTINE("im2col", Convolution, convolution(d, s, "im2col")),
        ROUTINE("col2im", Convolution, convolution(d, s, "col2im")),
        ROUTINE("convgemm", Convolution, convolution(d, s, "convgemm")),
    };
}
