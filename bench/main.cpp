// Times halfcl through its C ABI, beside its limit and its peers, and prints a Markdown table.
//
//     bench [PATTERN]              the fixed shapes
//     bench tuned [PATTERN]        the same, with CLBlast's axpy tuned
//     bench alone [PATTERN]        the same, without CLBlast and OpenBLAS, which take most of the time
//     bench sweep SEED [PATTERN]   seeded random shapes, worst gap first, also with CLBlast tuned
//     bench targets [FLOAT HALF]   the targets for a GPU, given the GFLOP/s of cuBLAS's two GEMMs
//
// PATTERN is a regular expression that the start of "routine shape" has to match.

#include <algorithm>
#include <cstdio>
#include <regex>

#include "bench.hpp"

namespace {

std::string ratio(double theirs, double ours) { return theirs > 0 ? format("%.2fx", theirs / ours) : ""; }

std::string row(const std::string &name, const Case &c, const Timing &t) {
    const double bytes = c.bytes();
    const bool computes = c.flops > 8 * bytes;
    return format("| %-20s | %-40s | %10.1f | %7.1f %-7s | %4.0f%% | %8s | %6s | %s %s |", name.c_str(),
                  c.shape.c_str(), t.ours * 1e6, (computes ? c.flops : bytes) / t.ours * 1e-9,
                  computes ? "GFLOP/s" : "GB/s", 100 * t.limit / t.ours, ratio(t.clblast, t.ours).c_str(),
                  ratio(t.stand_in, t.ours).c_str(), ratio(t.peer, t.ours).c_str(), c.peer_name.c_str());
}

// Above 1 when a case is neither at twice CLBlast nor at 85% of its limit, or is slower than CLBlast.
double gap(const Timing &t) {
    const double to_limit = 0.85 * t.ours / t.limit;
    return t.clblast > 0 ? std::max(std::min(to_limit, 2 * t.ours / t.clblast), t.ours / t.clblast) : to_limit;
}

// What CLBlast's own tuner chooses for axpy on Intel's CPU runtime.
void tune_clblast(const Machine &d) {
    const char *names[] = {"VW", "WGS", "WPT"};
    const size_t values[] = {4, 1024, 4};
    check(SYMBOL(d.clblast, CLBlastOverrideParameters)(d.device, "Xaxpy", CLBlastPrecisionHalf, 3, names, values),
          "CLBlastOverrideParameters");
}

void print_device(const Machine &d) {
    std::printf("halfcl %s on %s (%s, driver %s)\n\n", halfcl_version(), d.describe(CL_DEVICE_NAME).c_str(),
                d.describe(CL_DEVICE_VERSION).c_str(), d.describe(CL_DRIVER_VERSION).c_str());
}

void print_heading(Machine &d) {
    const size_t bytes = size_t{1} << 27;
    const double copy = median_seconds(d, [&] {
        check(clEnqueueCopyBuffer(d.queue, d.x, d.y, 0, 0, bytes, 0, nullptr, nullptr), "clEnqueueCopyBuffer");
    });
    std::printf("Empty launch %.1f us, clEnqueueCopyBuffer %.1f GB/s, multiply-add peak %.0f GFLOP/s.\n",
                median_seconds(d, empty_launch(d)) * 1e6, 2e-9 * bytes / copy, peak_flops(d) * 1e-9);
    if (d.openblas) std::printf("%s\n", reinterpret_cast<char *(*)()>(dlsym(d.openblas, "openblas_get_config"))());
    if (!d.clblast) std::puts("CLBlast is not loaded.");
    else if (!d.has_fp16) std::puts("CLBlast refuses half precision on this device.");
    std::puts(
        "\n| Routine | Shape | Time, us | Rate | Of limit | Beside CLBlast | Stand-in's time | Beside another peer |\n"
        "|---|---|--:|--:|--:|--:|--:|---|");
}

}  // namespace

int main(int argc, char **argv) {
    const bool sweep = argc > 2 && std::string(argv[1]) == "sweep";
    const bool tuned = argc > 1 && std::string(argv[1]) == "tuned";
    const bool alone = argc > 1 && std::string(argv[1]) == "alone";
    const int pattern_at = sweep ? 3 : tuned || alone ? 2 : 1;
    const std::regex pattern(argc > pattern_at ? argv[pattern_at] : "");
    std::mt19937 random(sweep ? std::stoul(argv[2]) : 0);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);

    Machine d;
    if (alone) d.clblast = d.stand_in = d.openblas = nullptr;
    print_device(d);
    if (argc > 1 && std::string(argv[1]) == "targets")
        return print_targets(d, argc > 2 ? std::atof(argv[2]) : 0, argc > 3 ? std::atof(argv[3]) : 0), 0;
    if (d.clblast && (sweep || tuned) && d.is_cpu) tune_clblast(d);
    print_heading(d);
    std::vector<Routine> routines = vector_routines();
    for (const Routine &routine : matrix_routines()) routines.push_back(routine);
    for (const Routine &routine : tensor_routines()) routines.push_back(routine);

    std::vector<std::pair<double, std::string>> by_gap;
    for (const Routine &routine : routines) {
        std::vector<Shape> shapes;
        // The element-wise operations share their loops, so one random shape each is enough.
        for (int scale = 0; scale < (routine.kind == Kind::Elementwise ? 1 : 3); scale++)
            shapes.push_back(random_shape(routine, routine.kind == Kind::Elementwise ? random() % 3 : scale, random));
        for (const Shape &shape : sweep ? shapes : fixed_shapes(routine)) {
            const Case c = routine.make(d, shape);
            const std::string title = routine.name + " " + c.shape;
            if (!std::regex_search(title, pattern, std::regex_constants::match_continuous)) continue;
            const Timing timing = measure(d, c);
            if (sweep) by_gap.emplace_back(gap(timing), row(routine.name, c, timing));
            else std::puts(row(routine.name, c, timing).c_str());
        }
    }
    for (const auto &[name, c] : layer_cases(d))
        if (!sweep && std::regex_search(name + " " + c.shape, pattern, std::regex_constants::match_continuous))
            std::puts(row(name, c, measure(d, c)).c_str());
    std::sort(by_gap.rbegin(), by_gap.rend());
    for (const auto &line : by_gap) std::puts(line.second.c_str());
}
