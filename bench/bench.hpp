// What the parts of the benchmark share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <dlfcn.h>
#include <halfcl.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

using Work = std::function<void()>;

// The device, and three buffers that every case takes its operands from.
struct Machine {
    static constexpr size_t BUFFER_HALVES = (size_t{1} << 27) + (1 << 16);

    halfcl_handle handle;
    cl_command_queue queue;
    cl_device_id device;
    cl_mem x, y, z;
    // For the limit's kernel, which scrambles what it writes.
    cl_mem spare[3];
    bool is_cpu;
    // Loaded libraries, or null. CLBlast's half routines also need a device with cl_khr_fp16.
    void *clblast, *stand_in, *openblas;
    bool has_fp16;

    Machine();
    std::string describe(cl_device_info what) const;
    // Fills the first `halves` of each buffer with normally distributed values.
    void refill(size_t halves) const;
    // Builds a kernel of a .cl file beside the program, once.
    cl_kernel kernel(const char *file, const char *name, const std::string &options) const;
    // A launch on `buffers` and `numbers`. A `group` of 0 is left to the driver.
    Work launch(cl_kernel kernel, size_t items, size_t group, std::vector<cl_mem> buffers,
                std::vector<cl_long> numbers = {}) const;
};

// The arguments that vary between cases. A routine uses those that it has.
struct Shape {
    size_t m = 0, n = 0, k = 0, offset = 0, batch = 1;
    ptrdiff_t inc = 1;
    bool by_columns = false, trans_a = false, trans_b = false, lower = false, right = false;
    // Replaces the normally distributed values of x: rising, falling, constant, nan or subnormal.
    std::string data = "";
};

struct Case {
    std::string shape;
    // What is done to up to three arrays of `elements` halves: Read, Written or Updated.
    std::string roles;
    double elements;
    double flops;
    std::function<halfcl_status()> ours;
    // The same through a library with CLBlast's interface.
    std::function<CLBlastStatusCode(void *)> theirs = nullptr;
    std::string peer_name = "";
    Work peer = nullptr;
    Work prepare = nullptr;

    double bytes() const {
        double moved = 0;
        for (char role : roles) moved += elements * (role == 'U' ? 4 : 2);
        return moved;
    }
};

// The kind of shape that a routine takes.
enum class Kind { Vector, Elementwise, Matrix, Square, Band, Product, Structured, Batch, Convolution, Rows };

struct Routine {
    std::string name;
    Kind kind;
    std::function<Case(Machine &, Shape)> make;
};

std::vector<Routine> vector_routines();
std::vector<Routine> matrix_routines();
std::vector<Routine> tensor_routines();
// Each with its routine's name. They have only fixed shapes.
std::vector<std::pair<std::string, Case>> layer_cases(Machine &machine);

// The shapes that the documented figures are for.
std::vector<Shape> fixed_shapes(const Routine &routine);
// A small (0), middling (1) or large (2) shape that nothing was tuned on.
Shape random_shape(const Routine &routine, int scale, std::mt19937 &random);

// Median times in seconds; 0 for what was not run.
struct Timing {
    double ours, limit, clblast, stand_in, peer;
};

Timing measure(Machine &machine, const Case &c);
Work empty_launch(Machine &machine);
double median_seconds(Machine &machine, const Work &work);
double peak_flops(Machine &machine);
// `cublas_gflops` is the rate of its float GEMM on this device, or 0.
void print_targets(Machine &machine, double float_gflops, double half_gflops);

void check(int status, const char *what);
std::string format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

#define SYMBOL(library, name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))
// A case's two calls, given their arguments between the handle and the events, or before the queue.
#define OURS(name, ...) [=, &d] { return halfcl_##name(d.handle, __VA_ARGS__, 0, nullptr, nullptr); }
#define THEIRS(name, ...) \
    [=, &d](void *library) { return SYMBOL(library, CLBlast##name)(__VA_ARGS__, &d.queue, nullptr); }
