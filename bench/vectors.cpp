// The cases of casts, level 1 and element-wise maths.

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "bench.hpp"

namespace {

// Small, so that repeated calls in place keep their values in range.
constexpr float ALPHA = 0x1p-7f;
constexpr cl_half HALF_ALPHA = 0x2000, HALF_ONE = 0x3c00;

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

// Increments of up to a cache line move the gaps too, and an output's have to be read.
Case vectors(Machine &d, Shape s, std::string roles, std::function<halfcl_status()> ours,
             std::function<CLBlastStatusCode(void *)> theirs = nullptr) {
    std::string shape = format("n=%zu", s.n) + (s.inc == 1 ? "" : format(" inc=%td", s.inc));
    shape += (s.offset ? format(" at %zu", s.offset) : "") + (s.data.empty() ? "" : " " + s.data);
    if (std::abs(s.inc) > 1) std::replace(roles.begin(), roles.end(), 'W', 'U');
    Case c{shape, roles, double(s.n) * std::abs(s.inc), 0, ours, s.inc > 0 ? theirs : nullptr};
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

Case transfer(Machine &d, Shape s, bool upload) {
    const auto floats = std::make_shared<std::vector<float>>(s.n, 0.3f);
    s.inc = 1;
    Case c = upload ? vectors(d, s, "RRW", OURS(write_floats, s.n, floats->data(), d.y, s.offset, HALFCL_ROUND_NEAREST))
                    : vectors(d, s, "RWW", OURS(read_floats, s.n, d.y, s.offset, floats->data()));
    c.peer_name = "float transfer";
    c.peer = [=, &d] {
        check(upload ? clEnqueueWriteBuffer(d.queue, d.x, CL_TRUE, 0, 4 * s.n, floats->data(), 0, nullptr, nullptr)
                     : clEnqueueReadBuffer(d.queue, d.x, CL_TRUE, 0, 4 * s.n, floats->data(), 0, nullptr, nullptr),
              "a transfer");
    };
    return c;
}

Case beside_plain(Machine &d, Shape s, Case c, const std::string &define, size_t per_item) {
    if (s.inc != 1 || define.back() == '=') return c;
    c.peer_name = "plain kernel";
    const size_t items = (s.n / per_item + 255) / 256 * 256;
    c.peer = [=, &d] { d.launch(d.kernel("peers.cl", "plain", define), items, 0, {d.x, d.y, d.z})(); };
    return c;
}

// In the order of their enumerators, with the expression of the plain kernel if that is a peer.
const char *const UNARY[][2] = {{"neg", ""},
                                {"abs", ""},
                                {"floor", ""},
                                {"ceil", ""},
                                {"trunc", ""},
                                {"rint", ""},
                                {"sqrt", "sqrt(x)"},
                                {"rsqrt", "rsqrt(x)"},
                                {"recip", "1/x"},
                                {"exp", "exp(x)"},
                                {"exp2", "exp2(x)"},
                                {"expm1", "expm1(x)"},
                                {"log", "log(x)"},
                                {"log2", "log2(x)"},
                                {"log1p", "log1p(x)"},
                                {"sin", "sin(x)"},
                                {"cos", "cos(x)"},
                                {"tan", "tan(x)"},
                                {"atan", "atan(x)"},
                                {"erf", "erf(x)"},
                                {"tanh", "tanh(x)"},
                                {"sigmoid", "1/(1+exp(-x))"},
                                {"relu", ""},
                                {"gelu", "x*0.5f*erfc(x*-0.70710678f)"},
                                {"silu", "x/(1+exp(-x))"},
                                {"softplus", "log1p(exp(x))"}};
const char *const BINARY[][2] = {{"add", ""}, {"sub", ""}, {"mul", ""},         {"div", "x/y"},
                                 {"min", ""}, {"max", ""}, {"pow", "pow(x,y)"}, {"atan2", "atan2(x,y)"}};

}  // namespace

#define ROUTINE(name, ...)                                                  \
    {                                                                       \
        name, Kind::Vector, [](Machine &d, Shape s) { return __VA_ARGS__; } \
    }
#define REDUCTION(name, their_name, type) \
    ROUTINE(#name, vectors(d, s, "R", OURS(name, s.n, X, type, d.z, 0), THEIRS(their_name, s.n, d.z, 0, X)))

std::vector<Routine> vector_routines() {
    std::vector<Routine> all = {
        ROUTINE("axpy", vectors(d, s, "RU", OURS(axpy, s.n, ALPHA, X, Y), THEIRS(Haxpy, s.n, HALF_ALPHA, X, Y))),
        REDUCTION(amax, iHamax, HALFCL_U32),
        ROUTINE("cast to half",
                on_floats(d, s, vectors(d, s, "RRW", OURS(cast, s.n, HALFCL_F32, X, HALFCL_F16, Y, 0)))),
        ROUTINE("cast to float", vectors(d, s, "RWW", OURS(cast, s.n, HALFCL_F16, X, HALFCL_F32, Y, 0))),
        ROUTINE("write_floats", transfer(d, s, true)),
        ROUTINE("read_floats", transfer(d, s, false)),
        ROUTINE("axpby", vectors(d, s, "RU", OURS(axpby, s.n, ALPHA, X, 0.5f, Y))),
        ROUTINE("axpby_ex",
                on_floats(d, s, vectors(d, s, "RUU", OURS(axpby_ex, s.n, ALPHA, HALFCL_F16, Y, 0.5f, HALFCL_F32, X)))),
        ROUTINE("scal", vectors(d, s, "U", OURS(scal, s.n, 1.0f, X), THEIRS(Hscal, s.n, HALF_ONE, X))),
        ROUTINE("copy", vectors(d, s, "RW", OURS(copy, s.n, X, Y), THEIRS(Hcopy, s.n, X, Y))),
        ROUTINE("swap", vectors(d, s, "UU", OURS(swap, s.n, X, Y), THEIRS(Hswap, s.n, X, Y))),
        ROUTINE("rot", vectors(d, s, "UU", OURS(rot, s.n, X, Y, 0.6f, 0.8f))),
        ROUTINE("fill", vectors(d, s, "W", OURS(fill, s.n, 0.3f, X))),
        ROUTINE("had", vectors(d, s, "RRU", OURS(had, s.n, ALPHA, X, Y, 1.0f, Z),
                               THEIRS(Hhad, s.n, HALF_ALPHA, X, Y, HALF_ONE, Z))),
        ROUTINE("dot", vectors(d, s, "RR", OURS(dot, s.n, X, Y, HALFCL_F16, d.z, 0), THEIRS(Hdot, s.n, d.z, 0, X, Y))),
        ROUTINE(
            "dot_ex",
            on_floats(d, s, vectors(d, s, "RRR", OURS(dot_ex, s.n, HALFCL_F32, X, HALFCL_F16, Y, HALFCL_F32, d.z, 0)))),
        REDUCTION(sum, Hsum, HALFCL_F16),
        REDUCTION(asum, Hasum, HALFCL_F16),
        REDUCTION(nrm2, Hnrm2, HALFCL_F16),
        ROUTINE("norm_inf", vectors(d, s, "R", OURS(norm_inf, s.n, X, HALFCL_F32, d.z, 0))),
        REDUCTION(amin, iHamin, HALFCL_U32),
        REDUCTION(argmax, iHmax, HALFCL_U32),
        REDUCTION(argmin, iHmin, HALFCL_U32),
        ROUTINE("random_uniform",
                beside_plain(d, s, vectors(d, s, "W", OURS(random_uniform, s.n, 7, 0, Z)), "-DRANDOM", 64)),
    };
    for (int i = 0; i < int(std::size(UNARY)); i++)
        all.push_back({UNARY[i][0], Kind::Elementwise, [i](Machine &d, Shape s) {
                           const Case c = vectors(d, s, "RW", OURS(unary, HALFCL_UNARY_NEG + i, s.n, X, Z));
                           return beside_plain(d, s, c, std::string("-DUNARY=") + UNARY[i][1], 1);
                       }});
    for (int i = 0; i < int(std::size(BINARY)); i++)
        all.push_back({BINARY[i][0], Kind::Elementwise, [i](Machine &d, Shape s) {
                           const Case c = vectors(d, s, "RRW", OURS(binary, HALFCL_BINARY_ADD + i, s.n, X, Y, Z));
                           return beside_plain(d, s, c, std::string("-DBINARY=") + BINARY[i][1], 16);
                       }});
    return all;
}
