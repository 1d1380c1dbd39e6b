// Times halfcl through its C ABI, beside its limit and its peers, and prints a Markdown table.
//
//     bench [alone] [PATTERN]                the fixed shapes; `alone` leaves out the peers, which take most of the
//     time bench [alone] sweep [SEED] [PATTERN]   random shapes, from a fresh seed unless one is given, worst gap first
//     bench compile [PATTERN]                fills the caches of compiled kernels for the fixed shapes
//     bench targets [FLOAT HALF]             the targets for a GPU, given the GFLOP/s of cuBLAS's two GEMMs
//
// PATTERN is a regular expression that the start of "routine shape" has to match.

#include <algorithm>
#include <cstdio>
#include <optional>
#include <regex>

#include "bench.hpp"

namespace {

struct Options {
    bool alone, compile;
    std::optional<unsigned> seed;
    std::regex pattern;
};

Options parse(std::vector<std::string> words) {
    const auto take = [&](const char *pattern) -> std::optional<std::string> {
        if (words.empty() || !std::regex_match(words[0], std::regex(pattern))) return {};
        const std::string word = words[0];
        words.erase(words.begin());
        return word;
    };
    Options options{take("alone").has_value(), take("compile").has_value(), {}, {}};
    if (take("sweep")) {
        const auto seed = take("[0-9]{1,9}");
        options.seed = seed ? std::stoul(*seed) : std::random_device()() % 1000000;
    }
    try {
        options.pattern = take(".*").value_or("");
        if (words.empty()) return options;
    } catch (const std::regex_error &error) {
        std::fprintf(stderr, "PATTERN is no regular expression: %s\n", error.what());
    }
    std::fputs("Usage: bench [alone | compile] [sweep [SEED]] [PATTERN], or bench targets [FLOAT HALF]\n", stderr);
    std::exit(2);
}

std::string ratio(double theirs, double ours) { return theirs > 0 ? format("%.2fx", theirs / ours) : ""; }

std::string row(const std::string &name, const Case &c, const Timing &t) {
    constexpr double NOISE = 1.05;
    const auto beats_us = [&](double time) { return time > 0 && NOISE * time < t.ours; };
    const bool computes = c.flops > 5 * c.bytes();
    return format("| %-20s | %-40s | %-6s | %9.1f | %6.1f %-7s | %3.0f%% | %7s | %7s | %5s | %s %s | %s%s|",
                  name.c_str(), c.shape.c_str(), c.is_from_memory() ? "memory" : "cache", t.ours * 1e6,
                  (computes ? c.flops : c.bytes()) / t.ours * 1e-9, computes ? "GFLOP/s" : "GB/s",
                  100 * t.limit / t.ours, ratio(t.clblast, t.ours).c_str(), ratio(t.plain, t.ours).c_str(),
                  ratio(t.stand_in, t.ours).c_str(), ratio(t.other, t.ours).c_str(),
                  t.other > 0 ? c.other_name.c_str() : "", beats_us(t.clblast) ? "CLBlast " : "",
                  beats_us(t.plain) ? "plain " : "");
}

void print_device(const Machine &d) {
    cl_platform_id platform;
    char name[256];
    check(clGetDeviceInfo(d.device, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr), "clGetDeviceInfo");
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr), "clGetPlatformInfo");
    std::printf("halfcl %s on %s; %s; driver %s\n\n", halfcl_version(), d.describe(CL_DEVICE_NAME).c_str(), name,
                d.describe(CL_DRIVER_VERSION).c_str());
}

void print_heading(Machine &d, const Options &options) {
    std::printf("Empty launch %.1f us, multiply-add peak %.0f GFLOP/s.\n", median_seconds(d, empty_launch(d)) * 1e6,
                peak(d).flops / median_seconds(d, peak(d).work) * 1e-9);
    if (d.openblas) std::printf("%s\n", reinterpret_cast<char *(*)()>(dlsym(d.openblas, "openblas_get_config"))());
    if (!d.clblast && !options.alone) std::puts("CLBlast is missing, or refuses half precision on this device.");
    if (options.seed) std::printf("Seed %u.\n", *options.seed);
    std::puts(
        "\nA ratio is the other's time over halfcl's.\n\n"
        "| Routine | Shape | Data in | Time, us | Rate | Of limit | CLBlast | Plain | Stand-in | Other | Slower than "
        "|\n"
        "|---|---|---|--:|--:|--:|--:|--:|--:|---|---|");
}

// Calls `use` with the name and the case of each row that the options choose.
void for_each_case(Machine &d, const Options &options, const std::function<void(const std::string &, Case)> &use) {
    for (const auto &family :
         {vector_routines(), matrix_routines(), tensor_routines(), layer_routines(), host_routines()})
        for (const Routine &routine : family)
            for (const Shape &shape : options.seed ? random_shapes(routine, *options.seed) : fixed_shapes(routine)) {
                Case c = routine.make(d, shape);
                c.evicted = shape.evicted;
                // CLBlast walks the whole square of a band.
                c.is_too_long_for_clblast = routine.kind == Kind::Band ? shape.n > 6000 : c.flops > 2.5e9;
                const std::string title = routine.name + " " + c.shape;
                if (std::regex_search(title, options.pattern, std::regex_constants::match_continuous))
                    use(routine.name, c);
            }
}

}  // namespace

int main(int argc, char **argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    if (argc > 1 && std::string(argv[1]) == "targets") {
        Machine d;
        print_device(d);
        print_targets(d, argc > 2 ? std::atof(argv[2]) : 0, argc > 3 ? std::atof(argv[3]) : 0);
        return 0;
    }

    const Options options = parse({argv + 1, argv + argc});
    Machine d;
    print_device(d);
    if (options.compile) {
        for_each_case(d, options, [&](const std::string &name, const Case &c) {
            if (c.prepare) c.prepare();
            check(c.ours(), name.c_str());
            memory_limits(d, c);
        });
        return clFinish(d.queue) != CL_SUCCESS;
    }

    if (!options.alone) d.load_peers();
    print_heading(d, options);
    std::vector<std::pair<double, std::string>> by_share;
    for_each_case(d, options, [&](const std::string &name, const Case &c) {
        const Timing timing = measure(d, c, !options.alone);
        const std::string line = row(name, c, timing);
        // A sweep shows its progress apart from its table.
        std::fprintf(options.seed ? stderr : stdout, "%s\n", line.c_str());
        if (options.seed) by_share.emplace_back(timing.limit / timing.ours, line);
    });
    std::sort(by_share.begin(), by_share.end());
    for (const auto &line : by_share) std::puts(line.second.c_str());
}
