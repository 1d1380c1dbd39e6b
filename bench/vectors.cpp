// The cases of casts, level 1 and element-wise maths.

#include <cctype>
#include <cstdlib>
#include <memory>

#include "bench.hpp"

namespace {

// Small, so that repeated calls in place keep their values in range.
constexpr float ALPHA = 0x1p-7f;
constexpr cl_half HALF_ALPHA = 0x2000, HALF_ONE = 0x3c00, HALF_MINUS_ONE = 0xbc00;
constexpr halfcl_type F16 = HALFCL_F16, F32 = HALFCL_F32, U32 = HALFCL_U32;

#define X d.x, s.offset, s.inc
#define Y d.y, s.offset, s.inc
#define Z d.z, s.offset, s.inc

void write_pattern(Machine &d, const Shape &s) {
    std::vector<cl_half> values(s.offset + s.n * std::abs(s.inc));
    for (size_t i = 0; i < values.size(); i++) {
        const auto rising = static_cast<cl_half>(i * 0x7c00 / values.size());
        values[i] = s.data == "rising"      ? rising
                    : s.data == "falling"   ? 0x7bff - rising
                    : s.data == "nan"       ? 0x7e00
                    : s.data == "subnormal" ? i * 37 % 0x400
                                            : HALF_ONE;
    }
    check(clEnqueueWriteBuffer(d.queue, d.x, CL_TRUE, 0, 2 * values.size(), values.data(), 0, nullptr, nullptr),
          "a write");
}

// `roles` has a letter for each buffer: Read, Written, Updated or -, in lower case for floats.
Case vectors(Machine &d, Shape s, std::string roles, std::function<halfcl_status()> ours,
             std::function<CLBlastStatusCode(void *)> theirs = nullptr) {
    std::string shape = format("n=%zu", s.n) + (s.inc == 1 ? "" : format(" inc=%td", s.inc));
    shape += (s.offset ? format(" at %zu", s.offset) : "") + (s.data.empty() ? "" : " " + s.data);
    Case c{shape, {}, 0, ours, s.inc > 0 ? theirs : nullptr};
    for (int i = 0; i < 3; i++) {
        const auto role = Array::Role(std::string("-RWU").find(std::toupper(roles[i])));
        if (role != Array::Unused) c.traffic[i] = strided({role, (std::islower(roles[i]) ? 2.0 : 1.0) * s.n}, s.inc);
    }
    if (!s.data.empty()) c.prepare = [&d, s] { write_pattern(d, s); };
    return c;
}

// Gives x floats to read.
Case on_floats(Machine &d, Shape s, Case c) {
    c.prepare = [&d, s] {
        check(OURS(cast, s.offset + s.n * std::abs(s.inc), HALFCL_F16, d.z, 0, 1, HALFCL_F32, d.x, 0, 1, 0)(), "cast");
    };
    return c;
}

// The host's floats take the place of x in the limit.
Case transfer(Machine &d, Shape s, bool upload) {
    const auto floats = std::make_shared<std::vector<float>>();
    s.inc = 1, s.data = "";
    Case c = upload ? vectors(d, s, "rW-", OURS(write_floats, s.n, floats->data(), d.y, s.offset, HALFCL_ROUND_NEAREST))
                    : vectors(d, s, "wR-", OURS(read_floats, s.n, d.y, s.offset, floats->data()));
    c.prepare = [=] { floats->assign(s.n, 0.3f); };
    c.other_name = "float transfer";
    c.other = [=, &d] {
        check(upload ? clEnqueueWriteBuffer(d.queue, d.x, CL_TRUE, 0, 4 * s.n, floats->data(), 0, nullptr, nullptr)
                     : clEnqueueReadBuffer(d.queue, d.x, CL_TRUE, 0, 4 * s.n, floats->data(), 0, nullptr, nullptr),
              "a transfer");
    };
    return c;
}

// Adds a plain kernel, in whose `statement` u, v and w are elements of x, y and z. Library functions are quicker on
// scalars, which the runtime vectorises itself, and the rest on vectors.
Case mapping(Machine &d, Shape s, const std::string &statement, Case c, bool on_scalars = false) {
    const bool wide = s.inc == 1 && !on_scalars;
    if (s.inc > 0) c.plain = plain(d, s, wide ? "wide map" : "map", {wide ? (s.n + 15) / 16 : s.n, 1, 1}, statement);
    return c;
}

// Adds a plain kernel that finds the "sum" or the "largest" of a `term` of the elements at p.
Case reducing(Machine &d, Shape s, const std::string &routine, const std::string &term, Case c) {
    const size_t rows = s.n < 1 << 14 ? 1 : 16 * d.compute_units;
    if (s.inc > 0) c.plain = plain(d, {.n = s.n / rows, .offset = s.offset, .inc = s.inc}, routine, {rows, 1, 1}, term);
    return c;
}

Case random_uniform(Machine &d, Shape s) {
    Case c = vectors(d, s, "--W", OURS(random_uniform, s.n, 7, 0, Z));
    if (s.inc == 1) c.plain = plain(d, s, "philox", {(s.n + 63) / 64, 1, 1});
    return c;
}

// In the order of their enumerators, with their arithmetic for a plain kernel.
const char *const UNARY[][2] = {{"neg", "-u"},
                                {"abs", "fabs(u)"},
                                {"floor", "floor(u)"},
                                {"ceil", "ceil(u)"},
                                {"trunc", "trunc(u)"},
                                {"rint", "rint(u)"},
                                {"sqrt", "sqrt(u)"},
                                {"rsqrt", "rsqrt(u)"},
                                {"recip", "1 / u"},
                                {"exp", "exp(u)"},
                                {"exp2", "exp2(u)"},
                                {"expm1", "expm1(u)"},
                                {"log", "log(u)"},
                                {"log2", "log2(u)"},
                                {"log1p", "log1p(u)"},
                                {"sin", "sin(u)"},
                                {"cos", "cos(u)"},
                                {"tan", "tan(u)"},
                                {"atan", "atan(u)"},
                                {"erf", "erf(u)"},
                                {"tanh", "tanh(u)"},
                                {"sigmoid", "1 / (1 + exp(-u))"},
                                {"relu", "max(u, 0.0f)"},
                                {"gelu", "u * 0.5f * erfc(u * -0.70710678f)"},
                                {"silu", "u / (1 + exp(-u))"},
                                {"softplus", "log1p(exp(u))"},
                                {"gelu_tanh", "u * 0.5f * (1 + tanh(0.79788456f * (u + 0.044715f * u * u * u)))"}};
const char *const BINARY[][2] = {{"add", "u + v"},     {"sub", "u - v"},        {"mul", "u * v"},
                                 {"div", "u / v"},     {"min", "min(u, v)"},    {"max", "max(u, v)"},
                                 {"pow", "pow(u, v)"}, {"atan2", "atan2(u, v)"}};

}  // namespace

#define ROUTINE(name, ...)                                                  \
    {                                                                       \
        name, Kind::Vector, [](Machine &d, Shape s) { return __VA_ARGS__; } \
    }
// The arguments after the plain kernel's statement are those of `vectors`.
#define MAP(name, statement, ...) ROUTINE(name, mapping(d, s, statement, vectors(d, s, __VA_ARGS__)))
#define FLOAT_MAP(name, statement, ...) \
    ROUTINE(name, on_floats(d, s, mapping(d, s, statement, vectors(d, s, __VA_ARGS__))))
#define REDUCTION(name, their_name, type, routine, term) \
    ROUTINE(#name,                                       \
            reducing(d, s, routine, term,                \
                     vectors(d, s, "R--", OURS(name, s.n, X, type, d.z, 0), THEIRS(their_name, s.n, d.z, 0, X))))

std::vector<Routine> vector_routines() {
    std::vector<Routine> all = {
        MAP("axpy", "SET(y, ALPHA * u + v)", "RU-", OURS(axpy, s.n, ALPHA, X, Y), THEIRS(Haxpy, s.n, HALF_ALPHA, X, Y)),
        REDUCTION(amax, iHamax, U32, "largest", "fabs(GET(x, p))"),
        FLOAT_MAP("cast to half", "SET(y, LOAD_FLOAT(x))", "rW-", OURS(cast, s.n, F32, X, F16, Y, 0)),
        MAP("cast to float", "SET_FLOAT(y, u)", "Rw-", OURS(cast, s.n, F16, X, F32, Y, 0)),
        ROUTINE("write_floats", transfer(d, s, true)),
        ROUTINE("read_floats", transfer(d, s, false)),
        MAP("axpby", "SET(y, ALPHA * u + 0.5f * v)", "RU-", OURS(axpby, s.n, ALPHA, X, 0.5f, Y)),
        FLOAT_MAP("axpby_ex", "SET_FLOAT(x, ALPHA * v + 0.5f * LOAD_FLOAT(x))", "uR-",
                  OURS(axpby_ex, s.n, ALPHA, F16, Y, 0.5f, F32, X)),
        MAP("scal", "SET(x, -u)", "U--", OURS(scal, s.n, -1.0f, X), THEIRS(Hscal, s.n, HALF_MINUS_ONE, X)),
        MAP("copy", "SET(y, u)", "RW-", OURS(copy, s.n, X, Y), THEIRS(Hcopy, s.n, X, Y)),
        MAP("swap", "SET(x, v), SET(y, u)", "UU-", OURS(swap, s.n, X, Y), THEIRS(Hswap, s.n, X, Y)),
        MAP("rot", "SET(x, 0.6f * u + 0.8f * v), SET(y, 0.6f * v - 0.8f * u)", "UU-", OURS(rot, s.n, X, Y, 0.6f, 0.8f)),
        MAP("fill", "SET(x, (Value)0.3f)", "W--", OURS(fill, s.n, 0.3f, X)),
        MAP("had", "SET(z, ALPHA * u * v + w)", "RRU", OURS(had, s.n, ALPHA, X, Y, 1.0f, Z),
            THEIRS(Hhad, s.n, HALF_ALPHA, X, Y, HALF_ONE, Z)),
        ROUTINE("dot",
                reducing(d, s, "sum", "GET(x, p) * GET(y, p)",
                         vectors(d, s, "RR-", OURS(dot, s.n, X, Y, F16, d.z, 0), THEIRS(Hdot, s.n, d.z, 0, X, Y)))),
        ROUTINE("dot_ex",
                reducing(d, s, "sum", "FLOATS(x)[p] * GET(y, p)",
                         on_floats(d, s, vectors(d, s, "rR-", OURS(dot_ex, s.n, F32, X, F16, Y, F32, d.z, 0))))),
        REDUCTION(sum, Hsum, F16, "sum", "GET(x, p)"),
        REDUCTION(asum, Hasum, F16, "sum", "fabs(GET(x, p))"),
        REDUCTION(nrm2, Hnrm2, F16, "sum", "GET(x, p) * GET(x, p)"),
        ROUTINE("norm_inf", reducing(d, s, "largest", "fabs(GET(x, p))",
                                     vectors(d, s, "R--", OURS(norm_inf, s.n, X, F32, d.z, 0)))),
        REDUCTION(amin, iHamin, U32, "largest", "-fabs(GET(x, p))"),
        REDUCTION(argmax, iHmax, U32, "largest", "GET(x, p)"),
        REDUCTION(argmin, iHmin, U32, "largest", "-GET(x, p)"),
        ROUTINE("random_uniform", random_uniform(d, s)),
    };
    for (int i = 0; i < int(std::size(UNARY)); i++)
        all.push_back({UNARY[i][0], Kind::Elementwise, [i](Machine &d, Shape s) {
                           const halfcl_unary_op op = HALFCL_UNARY_NEG + i;
                           const bool on_scalars = op >= HALFCL_UNARY_EXP && op != HALFCL_UNARY_RELU;
                           return mapping(d, s, format("SET(z, %s)", UNARY[i][1]),
                                          vectors(d, s, "R-W", OURS(unary, op, s.n, X, Z)), on_scalars);
                       }});
    for (int i = 0; i < int(std::size(BINARY)); i++)
        all.push_back({BINARY[i][0], Kind::Elementwise, [i](Machine &d, Shape s) {
                           return mapping(d, s, format("SET(z, %s)", BINARY[i][1]),
                                          vectors(d, s, "RRW", OURS(binary, HALFCL_BINARY_ADD + i, s.n, X, Y, Z)));
                       }});
    return all;
}
