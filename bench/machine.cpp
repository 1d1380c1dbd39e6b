// The device, its buffers, the peers' libraries and the benchmark's own kernels.

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "bench.hpp"

void check(int status, const char *what) {
    if (status == 0) return;
    std::fprintf(stderr, "%s failed with %d. %s\n", what, status, halfcl_last_error());
    std::exit(1);
}

std::string format(const char *pattern, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, pattern);
    std::vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    return text;
}

Machine::Machine() {
    check(halfcl_create_default(&handle), "halfcl_create_default");
    queue = halfcl_queue(handle);
    cl_device_type type;
    check(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, nullptr), "clGetCommandQueueInfo");
    check(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr), "clGetDeviceInfo");
    is_cpu = type & CL_DEVICE_TYPE_CPU;
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof compute_units, &compute_units, nullptr),
          "clGetDeviceInfo");
    for (cl_mem *buffer : {&x, &y, &z, &spare}) {
        cl_int status;
        *buffer = clCreateBuffer(halfcl_context(handle), CL_MEM_READ_WRITE, 2 * BUFFER_HALVES, nullptr, &status);
        check(status, "clCreateBuffer");
        refill(*buffer, BUFFER_HALVES);
    }
}

void Machine::load_peers() {
    if (describe(CL_DEVICE_EXTENSIONS).find("cl_khr_fp16") != std::string::npos)
        clblast = dlopen("libclblast.so.1", RTLD_NOW);
    // On a GPU, CLBlast has tunings of its own.
    if (clblast && is_cpu) tune_clblast(*this);
    stand_in = dlopen("libhalfcl_clblast.so.0", RTLD_NOW);
    const char *path = std::getenv("OPENBLAS_LIBRARY");
    openblas = is_cpu ? dlopen(path ? path : "libopenblas.so.0", RTLD_NOW) : nullptr;
}

std::string Machine::describe(cl_device_info what) const {
    char text[1 << 14];
    check(clGetDeviceInfo(device, what, sizeof text, text, nullptr), "clGetDeviceInfo");
    return text;
}

void Machine::refill(cl_mem buffer, size_t halves) const {
    static const std::vector<cl_half> normal = [] {
        std::mt19937 random(1);
        std::normal_distribution<float> distribution;
        std::vector<cl_half> values(1 << 22);
        for (cl_half &h : values) h = halfcl_from_float(distribution(random));
        return values;
    }();
    // Each operand starts at another value.
    const cl_half *from = normal.data() + (buffer == y ? 1 : buffer == z ? 2 : 0);
    const size_t step = normal.size() - 2, end = std::min(halves, BUFFER_HALVES);
    for (size_t at = 0; at < end; at += step) {
        const size_t bytes = 2 * std::min(step, end - at);
        check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 2 * at, bytes, from, 0, nullptr, nullptr), "a write");
    }
    check(clFinish(queue), "clFinish");
}

cl_kernel Machine::kernel(const char *file, const char *name, const std::string &defines) const {
    static std::map<std::string, cl_kernel> built;
    cl_kernel &kernel = built[name + defines];
    if (kernel) return kernel;
    std::ifstream in(std::filesystem::read_symlink("/proc/self/exe").replace_filename(file));
    check(!in, file);
    const std::string source = defines + std::string(std::istreambuf_iterator<char>(in), {});
    const char *text = source.c_str();
    cl_int status;
    cl_program program = clCreateProgramWithSource(halfcl_context(handle), 1, &text, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    check(clBuildProgram(program, 1, &device, "-w", nullptr, nullptr), ("Building " + defines + file).c_str());
    kernel = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    return kernel;
}

Work Machine::launch(cl_kernel kernel, Grid items, size_t group, std::vector<cl_mem> buffers,
                     std::vector<cl_long> numbers) const {
    return [=, this] {
        cl_uint index = 0;
        for (cl_mem buffer : buffers) check(clSetKernelArg(kernel, index++, sizeof buffer, &buffer), "clSetKernelArg");
        for (cl_long number : numbers) check(clSetKernelArg(kernel, index++, sizeof number, &number), "clSetKernelArg");
        const Grid groups = {group, 1, 1};
        check(clEnqueueNDRangeKernel(queue, kernel, 3, nullptr, items.data(), groups.data(), 0, nullptr, nullptr),
              "clEnqueueNDRangeKernel");
    };
}
