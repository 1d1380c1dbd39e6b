// What the parts of the benchmark share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <dlfcn.h>
#include <halfcl.h>

#include <array>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Work = std::function<void()>;
// The work-items along each axis.
using Grid = std::array<size_t, 3>;

// The device, and three buffers that every case takes its operands from.
struct Machine {
    static constexpr size_t BUFFER_HALVES = (size_t{1} << 27) + (1 << 16);

    halfcl_handle handle;
    cl_command_queue queue;
    cl_device_id device;
    cl_mem x, y, z;
    // Read to push the others out of the cache.
    cl_mem spare;
    bool is_cpu;
    cl_uint compute_units;
    // Loaded libraries, or null. CLBlast's is also null on a device without cl_khr_fp16, which it refuses.
    void *clblast = nullptr, *stand_in = nullptr, *openblas = nullptr;

    Machine();
    void load_peers();
    std::string describe(cl_device_info what) const;
    // Fills the first `halves` of a buffer with normally distributed values.
    void refill(cl_mem buffer, size_t halves) const;
    // Builds a kernel of a .cl file beside the program, once. `defines` goes before the file's text.
    cl_kernel kernel(const char *file, const char *name, const std::string &defines) const;
    // A launch on `buffers` and `numbers`, in groups along the first axis.
    Work launch(cl_kernel kernel, Grid items, size_t group, std::vector<cl_mem> buffers,
                std::vector<cl_long> numbers = {}) const;
};

// The arguments that vary between cases. A routine uses those that it has.
struct Shape {
    size_t m = 0, n = 0, k = 0, offset = 0, batch = 1, taps = 3;
    ptrdiff_t inc = 1;
    bool by_columns = false, trans_a = false, trans_b = false, lower = false, right = false;
    // Timed from memory, although it would fit the cache.
    bool evicted = false;
    // Replaces the normally distributed values of x: rising, falling, constant, nan or subnormal.
    std::string data = "";
};

// What a routine has to do to one buffer. A float counts as two halves.
struct Array {
    enum Role { Unused, Read, Written, Updated } role = Unused;
    double halves = 0;
};

inline Array reads(double halves) { return {Array::Read, halves}; }
inline Array writes(double halves) { return {Array::Written, halves}; }
inline Array updates(double halves) { return {Array::Updated, halves}; }
// The gaps of an increment share their cache lines with the elements, so they move too, and an output's are read.
inline Array strided(Array array, ptrdiff_t inc) {
    if (array.role == Array::Written && std::abs(inc) > 1) array.role = Array::Updated;
    return {array.role, array.halves * std::abs(inc)};
}

// For the buffers x, y and z.
using Traffic = std::array<Array, 3>;

struct Case {
    std::string shape;
    Traffic traffic;
    double flops;
    std::function<halfcl_status()> ours;
    // The same through a library with CLBlast's interface.
    std::function<CLBlastStatusCode(void *)> theirs = nullptr;
    // The same by a kernel of plain.cl.
    Work plain = nullptr;
    std::string other_name = "";
    Work other = nullptr;
    Work prepare = nullptr;
    bool evicted = false, has_one_thread = false, is_too_long_for_clblast = false;

    double bytes() const {
        double moved = 0;
        for (const Array &array : traffic) moved += array.halves * (array.role == Array::Updated ? 4 : 2);
        return moved;
    }

    // Operands of 8 MiB would stay partly in the cache, and differently for each contender.
    bool is_from_memory() const {
        return evicted || 2 * (traffic[0].halves + traffic[1].halves + traffic[2].halves) >= 8 << 20;
    }
};

// The kind of shape that a routine takes.
enum class Kind {
    Vector,
    Elementwise,
    Matrix,
    Square,
    Band,
    Product,
    Structured,
    Batch,
    Convolution,
    Rows,
    Linear,
    Conv2d,
    Window,
    Host
};

struct Routine {
    std::string name;
    Kind kind;
    std::function<Case(Machine &, Shape)> make;
};

std::vector<Routine> vector_routines();
std::vector<Routine> matrix_routines();
std::vector<Routine> tensor_routines();
std::vector<Routine> layer_routines();
std::vector<Routine> host_routines();

// The shapes that the documented figures are for.
std::vector<Shape> fixed_shapes(const Routine &routine);
// A small, a middling and a large shape that nothing was tuned on.
std::vector<Shape> random_shapes(const Routine &routine, unsigned seed);

// The function `routine` of plain.cl on a grid. `expression` is its arithmetic or storage, if it leaves that open.
Work plain(Machine &machine, const Shape &shape, const std::string &routine, Grid grid,
           const std::string &expression = "0");
void tune_clblast(const Machine &machine);

// A work, and the seconds after which it gets no more turns.
struct Contender {
    Work work;
    double budget = 0.6;
};

// The median seconds of each contender; 0 for one without work.
std::vector<double> in_turn(Machine &machine, const std::vector<Contender> &contenders, int rounds, bool from_memory);
double median_seconds(Machine &machine, const Work &work);

struct Timing {
    double ours, limit, clblast, plain, stand_in, other;
};

Timing measure(Machine &machine, Case c, bool with_peers);

// Multiply-adds and nothing else.
struct Peak {
    Work work;
    double flops;
};

const Peak &peak(Machine &machine);
Work empty_launch(Machine &machine);
void evict_operands(Machine &machine);
// The two fastest ways found to move a case's traffic.
std::array<Work, 2> memory_limits(Machine &machine, const Case &c);

// The rates are those of cuBLAS's two GEMMs on this device, or 0.
void print_targets(Machine &machine, double float_gflops, double half_gflops);

void check(int status, const char *what);
std::string format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

#define SYMBOL(library, name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))
// A case's two calls, given their arguments between the handle and the events, or before the queue.
#define OURS(name, ...) [=, &d] { return halfcl_##name(d.handle, __VA_ARGS__, 0, nullptr, nullptr); }
#define THEIRS(name, ...) \
    [=, &d](void *library) { return SYMBOL(library, CLBlast##name)(__VA_ARGS__, &d.queue, nullptr); }
