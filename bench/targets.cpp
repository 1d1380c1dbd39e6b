// The speed targets for a GPU, each printed beside what was measured.

#include <cstdio>

#include "bench.hpp"

namespace {

constexpr double OF_COPY = 0.90, OF_CUBLAS = 0.75, OF_TENSOR_CORES = 0.50;

// The time of one call among several in a row, so that a GPU's launch latency does not count.
double seconds_each(Machine &d, const Work &work) {
    const int calls = d.is_cpu ? 1 : 10;
    const Work several = [&] {
        for (int call = 0; call < calls; call++) work();
    };
    return median_seconds(d, several) / calls;
}

Case case_of(Machine &d, const std::string &name, const Shape &shape) {
    for (const auto &routines : {vector_routines(), matrix_routines()})
        for (const Routine &routine : routines)
            if (routine.name == name) return routine.make(d, shape);
    std::abort();
}

// `reference` is a rate in the same unit, or 0 if there is none.
void print_row(Machine &d, const std::string &name, const Shape &shape, double reference, double target = OF_COPY) {
    const Case c = case_of(d, name, shape);
    const bool is_product = name == "gemm";
    if (c.prepare) c.prepare();
    const double seconds = seconds_each(d, [&] { check(c.ours(), name.c_str()); });
    const double rate = (is_product ? c.flops : c.bytes()) / seconds * 1e-9;
    const std::string share = reference ? format("%.0f%%", 100 * rate / reference) : "";
    const char *verdict = !reference ? "no cuBLAS to compare with" : rate >= target * reference ? "met" : "MISSED";
    std::printf("| %-13s | %-20s | %9.1f %-7s | %5s | %.0f%% of %-6s | %s |\n", name.c_str(), c.shape.c_str(), rate,
                is_product ? "GFLOP/s" : "GB/s", share.c_str(), 100 * target, is_product ? "cuBLAS" : "a copy",
                verdict);
}

}  // namespace

void print_targets(Machine &d, double float_gflops, double half_gflops) {
    // Far more than any GPU's cache holds.
    const size_t n = size_t{1} << 27;
    const Work copy = [&] {
        check(clEnqueueCopyBuffer(d.queue, d.spare, d.z, 0, 0, 2 * n, 0, nullptr, nullptr), "a copy");
    };
    const double bandwidth = 4e-9 * n / seconds_each(d, copy);
    std::printf("A device copy reads and writes %.1f GB/s.\n\n", bandwidth);
    std::puts("| Routine | Shape | Rate | Share | Target | Verdict |\n|---|---|--:|--:|---|---|");

    for (const char *name : {"axpy", "amax", "dot"}) print_row(d, name, {.n = n}, bandwidth);
    for (bool transposed : {false, true})
        print_row(d, "gemv", {.m = 8192, .n = 16384, .trans_a = transposed}, bandwidth);
    // bench/cublas.py times the same shape.
    const bool has_tensor_cores = std::string(halfcl_describe(d.handle)).find("matrix unit: sm_") != std::string::npos;
    if (has_tensor_cores) print_row(d, "gemm", {4096, 4096, 4096}, half_gflops, OF_TENSOR_CORES);
    else print_row(d, "gemm", {4096, 4096, 4096}, float_gflops, OF_CUBLAS);
    // Last, because they leave floats where the others expect halves.
    for (const char *name : {"cast to float", "cast to half"}) print_row(d, name, {.n = n / 2}, bandwidth);
}
