// Times a case, its limit and its peers in turn, each call to completion, and keeps the medians.

#include <algorithm>
#include <chrono>
#include <thread>

#include "bench.hpp"

namespace {

constexpr int ROUNDS = 9;
constexpr double PEER_BUDGET = 0.05;
// Beyond this, one call of a plain kernel takes seconds.
constexpr double MAX_PLAIN_FLOPS = 7e8;

double seconds(Machine &d, const Work &work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    check(clFinish(d.queue), "clFinish");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values.empty() ? 0 : values[values.size() / 2];
}

// OpenBLAS's workers and the runtime's each spin for a while after a call, so they cannot take turns.
double on_the_host(Machine &d, const Work &work) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    // Woken workers take a while to spread over the cores.
    for (double warm = 0; warm < 0.05;) warm += seconds(d, work);
    const double time = median_seconds(d, work);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return time;
}

// Gives the next case fresh values wherever this one may have changed them, the gaps of a triangle included.
void restore(Machine &d, const Case &c) {
    const cl_mem buffers[] = {d.x, d.y, d.z};
    for (int i = 0; i < 3; i++) {
        const bool has_changed = c.traffic[i].role != Array::Read || c.prepare;
        if (has_changed) d.refill(buffers[i], 2 * size_t(c.traffic[i].halves) + 4096);
    }
}

}  // namespace

std::vector<double> in_turn(Machine &d, const std::vector<Contender> &contenders, int rounds, bool from_memory) {
    std::vector<std::vector<double>> times(contenders.size());
    std::vector<double> spent(contenders.size());
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < contenders.size(); i++) {
            const auto &[work, budget] = contenders[i];
            if (!work || spent[i] > budget) continue;
            // The first call compiles. Later ones bring a short work's own data back into the cache.
            if (round == 0 || (!from_memory && times[i].back() < 0.005)) seconds(d, work);
            if (from_memory) evict_operands(d);
            const int calls = from_memory ? 1 : 30;
            double turn = 0;
            for (int call = 0; call < calls && turn < 0.001; call++) turn += times[i].emplace_back(seconds(d, work));
            spent[i] += turn;
        }
    std::vector<double> medians;
    for (const auto &each : times) medians.push_back(median(each));
    return medians;
}

double median_seconds(Machine &d, const Work &work) { return in_turn(d, {{work}}, ROUNDS, false)[0]; }

Timing measure(Machine &d, Case c, bool with_peers) {
    const auto through = [&](void *library) -> Work {
        if (!library || !c.theirs) return nullptr;
        return [&c, library] { check(c.theirs(library), "CLBlast's routine"); };
    };
    if (!with_peers) c.plain = c.other = nullptr;
    const bool is_on_host = c.other && c.other_name == "OpenBLAS";
    const auto [limit, other_limit] = memory_limits(d, c);
    if (c.prepare) c.prepare();
    const std::vector<double> t = in_turn(d,
                                          {{[&] { check(c.ours(), "halfcl's routine"); }},
                                           {limit},
                                           {other_limit},
                                           {c.flops > c.bytes() ? peak(d).work : nullptr},
                                           {c.is_too_long_for_clblast ? nullptr : through(d.clblast), PEER_BUDGET},
                                           {c.flops < MAX_PLAIN_FLOPS ? c.plain : nullptr, PEER_BUDGET},
                                           {through(d.stand_in), 3 * PEER_BUDGET},
                                           {is_on_host ? nullptr : c.other, 3 * PEER_BUDGET}},
                                          ROUNDS, c.is_from_memory());
    const double moving = std::min(t[1], t[2]), computing = t[3] * c.flops / peak(d).flops;
    const double other = is_on_host ? on_the_host(d, c.other) : t[7];
    restore(d, c);
    return {t[0], std::max(moving, computing), t[4], t[5], t[6], other};
}
