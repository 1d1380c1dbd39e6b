// Conversion on the host. It uses one thread, so its limit is that of one core.

#include <algorithm>
#include <memory>

#include "bench.hpp"

namespace {

// `array` converts n elements, and `scalar`, if there is one, a single one. Every input is `value`.
template <typename From, typename To>
Routine converting(const char *name, From value, std::function<halfcl_status(size_t, const From *, To *)> array,
                   To (*scalar)(From) = nullptr) {
    return {name, Kind::Host, [=](Machine &, Shape s) {
                const auto from = std::make_shared<std::vector<From>>();
                const auto to = std::make_shared<std::vector<To>>();
                Case c{format("n=%zu", s.n), {reads(s.n * sizeof(From) / 2), writes(s.n * sizeof(To) / 2), {}}, 0, [=] {
                           return array(s.n, from->data(), to->data());
                       }};
                c.prepare = [=] { from->assign(s.n, value), to->resize(s.n); };
                c.has_one_thread = true;
                c.other_name = "scalar calls";
                if (scalar) c.other = [=] { std::transform(from->begin(), from->end(), to->begin(), scalar); };
                return c;
            }};
}

}  // namespace

#define ROUNDED(name) [](size_t n, auto from, auto to) { return name(n, from, to, HALFCL_ROUND_NEAREST); }

std::vector<Routine> host_routines() {
    constexpr uint16_t BITS = 0x3cde;
    return {
        converting<float, uint16_t>("from_floats", 0.3f, ROUNDED(halfcl_from_floats), halfcl_from_float),
        converting<double, uint16_t>("from_doubles", 0.3, ROUNDED(halfcl_from_doubles), halfcl_from_double),
        converting<uint16_t, uint16_t>("from_bfloat16s", BITS, ROUNDED(halfcl_from_bfloat16s)),
        converting<uint16_t, float>("to_floats", BITS, halfcl_to_floats, halfcl_to_float),
        converting<uint16_t, double>("to_doubles", BITS, halfcl_to_doubles, halfcl_to_double),
        converting<uint16_t, uint16_t>("to_bfloat16s", BITS, ROUNDED(halfcl_to_bfloat16s)),
    };
}
