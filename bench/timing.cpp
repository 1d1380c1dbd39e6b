// Times a case, its limit and its peers in turn, each call to completion, and keeps the medians.

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

#include "bench.hpp"

namespace {

constexpr size_t REFERENCE_SIDE = 1024;

double seconds(const Work &work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values.empty() ? 0 : values[values.size() / 2];
}

// The median time of each work that is not null. With `pause`, each turn starts when the workers of the one before,
// which spin for a while, have gone to sleep.
std::vector<double> in_turn(Machine &d, const std::vector<Work> &works, int rounds, bool pause = false) {
    std::vector<std::vector<double>> times(works.size());
    std::vector<double> spent(works.size());
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < works.size(); i++) {
            // Slow work gets fewer turns.
            if (!works[i] || spent[i] > (round < 7 ? 0.8 : 0.15)) continue;
            const Work finished = [&] { works[i](), check(clFinish(d.queue), "clFinish"); };
            if (pause) std::this_thread::sleep_for(std::chrono::milliseconds(50));
            // Woken workers take a while to spread over the cores.
            for (double warm = 0; pause && round > 0 && warm < 0.04 && times[i].back() < 0.04;)
                warm += seconds(finished);
            // The first call compiles; later first calls bring the work's own data back into the cache.
            double turn = round == 0 || times[i].back() < 0.02 ? seconds(finished) : 0;
            // Past twenty seconds, compiling is too small a part to be worth a second call.
            if (turn > 20) times[i].push_back(turn);
            else turn = 0;
            for (int call = 0; call < 40 && turn < 0.004; call++) turn += times[i].emplace_back(seconds(finished));
            spent[i] += turn;
        }
    std::vector<double> medians;
    for (const auto &each : times) medians.push_back(median(each));
    return medians;
}

// The fastest way found to move this traffic.
Work memory_limit(Machine &d, std::string roles, double elements) {
    if (elements <= 4096) return empty_launch(d);
    static std::map<std::pair<std::string, double>, Work> fastest;
    Work &found = fastest[{roles, elements}];
    if (found) return found;
    roles.resize(3, '-');
    const cl_long lines = static_cast<cl_long>(elements) / (d.is_cpu ? 32 : 8);
    const bool only_reads = roles.find_first_of("WU") == roles.npos;
    const std::vector<cl_mem> buffers = only_reads ? std::vector{d.x, d.y, d.z} : std::vector(d.spare, d.spare + 3);
    std::vector<Work> variants;
    for (int streams : {1, 2, 4})
        for (int prefetch = 0; prefetch <= d.is_cpu; prefetch++)
            for (int around = 0; around <= (d.is_cpu && roles.find('W') != roles.npos); around++) {
                auto role = [&](int i) { return static_cast<int>(std::string("-RWU").find(roles[i])); };
                cl_kernel kernel = d.kernel("limit.cl", "limit",
                                            format("-DCPU=%d -DSTREAMS=%d -DPREFETCH=%d "
                                                   "-DAROUND_CACHE=%d -DX=%d -DY=%d -DZ=%d",
                                                   d.is_cpu, streams, prefetch, around, role(0), role(1), role(2)));
                // Written streams collapse when they are a power of two apart.
                const cl_long run = d.is_cpu ? std::clamp<cl_long>(lines / 64, 256, 8192) / streams + 10 : 256;
                const size_t groups = (lines + streams * run - 1) / (streams * run), group = d.is_cpu ? 1 : 256;
                variants.push_back(d.launch(kernel, groups * group, group, buffers, {lines, run}));
            }
    const std::vector<double> times = in_turn(d, variants, 2);
    return found = variants[std::min_element(times.begin(), times.end()) - times.begin()];
}

}  // namespace

Work empty_launch(Machine &d) { return d.launch(d.kernel("peers.cl", "empty", ""), 1, 1, {d.x}); }

double median_seconds(Machine &d, const Work &work) { return in_turn(d, {work}, 9)[0]; }

double peak_flops(Machine &d) {
    const size_t items = d.is_cpu ? 512 : 1 << 20, steps = d.is_cpu ? 50000 : 1000;
    double best = 0;
    for (int width : {8, 16}) {
        cl_kernel kernel = d.kernel("peers.cl", "peak", format("-DCHAINS=12 -DVECTOR=float%d", width));
        const double time = median_seconds(d, d.launch(kernel, items, d.is_cpu ? 1 : 64, {d.x}, {cl_long(steps)}));
        best = std::max(best, 2.0 * 12 * width * items * steps / time);
    }
    return best;
}

Timing measure(Machine &d, const Case &c) {
    const auto through = [&](void *library) -> Work {
        if (!library || !c.theirs) return nullptr;
        return [&c, library] { check(c.theirs(library), "CLBlast's routine"); };
    };
    const size_t side = REFERENCE_SIDE;
    const auto reference = OURS(gemm, HALFCL_ROW_MAJOR, HALFCL_NO_TRANS, HALFCL_NO_TRANS, side, side, side, 1.0f, d.x,
                                0, side, d.y, 0, side, 0.0f, d.z, Machine::BUFFER_HALVES - side * side, side);
    const bool computes = c.flops > 4 * c.elements * c.roles.size();
    const Work ours = [&] { check(c.ours(), "halfcl's routine"); };
    const Work limit = memory_limit(d, c.roles, c.elements);
    const std::vector<Work> works = {ours,
                                     computes ? Work([&] { check(reference(), "gemm"); }) : nullptr,
                                     through(d.has_fp16 ? d.clblast : nullptr),
                                     through(d.stand_in),
                                     c.peer,
                                     limit};
    d.refill(static_cast<size_t>(c.elements) * 8 + side * side);
    if (c.prepare) c.prepare();
    const std::vector<double> t = in_turn(d, works, c.peer_name == "OpenBLAS" ? 9 : 21, c.peer_name == "OpenBLAS");
    return {t[0], std::max(t[5], t[1] * c.flops / (2.0 * side * side * side)), t[2], t[3], t[4]};
}
