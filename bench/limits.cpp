// The limits: the kernels of limit.cl, and the search for the fastest of them.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

#include "bench.hpp"

namespace {

// A way to walk memory.
struct Walk {
    cl_long groups, streams;
    bool prefetches = false, around_cache = false;
};

struct Operand {
    cl_mem buffer;
    Array array;
};

using Operands = std::array<Operand, 3>;

// How many lines of the longest operand, which is the first, move beside each line of the second.
int ratio(const Operands &operands) {
    const double exact = operands[0].array.halves / operands[1].array.halves;
    return exact < 2 || exact >= 8 ? 1 : exact < 4 ? 2 : 4;
}

Work moving(Machine &d, const Operands &operands, const Walk &walk) {
    const auto [a, b, c] = operands;
    const auto lines = [&](const Operand &operand) { return cl_long(operand.array.halves) / (d.is_cpu ? 32 : 8); };
    const std::string defines =
        format("#define CPU %d\n#define AROUND_CACHE %d\n#define RATIO %d\n", d.is_cpu, walk.around_cache,
               ratio(operands)) +
        format("#define A %d\n#define B %d\n#define C %d\n", a.array.role, b.array.role, c.array.role);
    const cl_kernel kernel = d.kernel("limit.cl", "move", defines);
    const size_t group = d.is_cpu ? 1 : 256, groups = d.is_cpu ? walk.groups : lines(a) / (group * walk.streams) + 1;
    return d.launch(kernel, {groups * group, 1, 1}, group, {a.buffer, b.buffer, c.buffer},
                    {lines(a), lines(b), lines(c), walk.streams, walk.prefetches, 0});
}

std::vector<Walk> walks_to_try(const Machine &d, const Case &c) {
    if (!d.is_cpu) return {{0, 1}, {0, 2}, {0, 4}};
    const bool has_output = std::ranges::count(c.traffic, Array::Written, &Array::role) > 0;
    const cl_long cores = d.compute_units;
    const auto group_counts = c.has_one_thread     ? std::vector<cl_long>{1}
                              : c.is_from_memory() ? std::vector{16 * cores}
                                                   : std::vector{cl_long{1}, cores, 8 * cores};
    std::vector<Walk> walks;
    for (cl_long groups : group_counts)
        for (cl_long streams : {1, 2, 4, 8})
            for (bool prefetches : {false, true}) {
                walks.push_back({groups, streams, prefetches});
                if (has_output && c.is_from_memory()) walks.push_back({groups, streams, prefetches, true});
            }
    return walks;
}

// In a virtual machine, sysconf gives the cache of the whole socket. Without this file, all of `spare` is read.
double last_level_cache_halves() {
    double kibibytes;
    return std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kibibytes ? 512 * kibibytes : INFINITY;
}

}  // namespace

Work empty_launch(Machine &d) { return d.launch(d.kernel("limit.cl", "empty", ""), {1, 1, 1}, 1, {d.x}); }

void evict_operands(Machine &d) {
    static const double halves = std::min<double>(4 * last_level_cache_halves(), Machine::BUFFER_HALVES);
    const Operands spare = {{{d.spare, reads(halves)}, {d.spare, {}}, {d.spare, {}}}};
    moving(d, spare, {16 * cl_long(d.compute_units), 4})();
    check(clFinish(d.queue), "clFinish");
}

std::array<Work, 2> memory_limits(Machine &d, const Case &c) {
    if (c.bytes() <= 16 << 10) return {empty_launch(d), empty_launch(d)};
    Operands operands = {{{d.x, c.traffic[0]}, {d.y, c.traffic[1]}, {d.z, c.traffic[2]}}};
    std::ranges::stable_sort(operands, std::greater(), [](const Operand &operand) { return operand.array.halves; });

    // One search serves all traffic of the same kind and about the same size.
    static std::map<std::string, std::array<Walk, 2>> fastest;
    std::string kind = format("%d %d %d %d", ratio(operands), c.has_one_thread, c.is_from_memory(),
                              std::ilogb(c.bytes()) / (c.is_from_memory() ? 2 : 1));
    for (const auto &[buffer, array] : operands)
        kind += format(" %d", 4 * array.halves > operands[0].array.halves ? array.role : -array.role);
    if (!fastest.contains(kind)) {
        const std::vector<Walk> walks = walks_to_try(d, c);
        std::vector<Contender> contenders;
        for (const Walk &walk : walks) contenders.push_back({moving(d, operands, walk)});
        std::vector<double> times = in_turn(d, contenders, c.is_from_memory() ? 2 : 1, c.is_from_memory());
        for (Walk &walk : fastest[kind]) {
            const auto least = std::ranges::min_element(times);
            walk = walks[least - times.begin()];
            *least = INFINITY;
        }
    }
    return {moving(d, operands, fastest[kind][0]), moving(d, operands, fastest[kind][1])};
}

const Peak &peak(Machine &d) {
    static const Peak fastest = [&] {
        const size_t items = d.is_cpu ? 32 * d.compute_units : 1 << 20, steps = d.is_cpu ? 80000 : 1000, chains = 12;
        const auto of_width = [&](int width) -> Peak {
            const std::string defines = format("#define CHAINS %zu\n#define VECTOR float%d\n", chains, width);
            const cl_kernel kernel = d.kernel("limit.cl", "peak", defines);
            return {d.launch(kernel, {items, 1, 1}, d.is_cpu ? 1 : 64, {d.x}, {cl_long(steps) * 8 / width}),
                    2.0 * chains * 8 * items * steps};
        };
        const Peak narrow = of_width(8), wide = of_width(16);
        const std::vector<double> times = in_turn(d, {{narrow.work}, {wide.work}}, 5, false);
        return times[0] < times[1] ? narrow : wide;
    }();
    return fastest;
}
