// The stand-in, linked before CLBlast: what CLBlast's own tests do not cover.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>
#include <clblast_c.h>
#include <sys/resource.h>
#include <unistd.h>

#include <vector>

#include "../c/routines.h"

namespace {

struct Device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    std::vector<cl_mem> buffers;

    explicit Device(cl_command_queue_properties properties = 0) {
        cl_platform_id platform;
        CHECK(clGetPlatformIDs(1, &platform, nullptr));
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr));
        context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, id, properties, nullptr);
    }
    ~Device() {
        for (cl_mem buffer : buffers) CHECK(clReleaseMemObject(buffer));
        CHECK(clReleaseCommandQueue(queue));
        CHECK(clReleaseContext(context));
    }
    template <typename T>
    cl_mem buffer(const std::vector<T> &values) {
        buffers.push_back(new_buffer(context, values.size() * sizeof(T), values.data()));
        return buffers.back();
    }
    cl_mem halves(const std::vector<float> &values) {
        std::vector<cl_half> bits;
        for (float value : values) bits.push_back(halfcl_from_float(value));
        return buffer(bits);
    }
    template <typename T>
    T read(cl_mem from, size_t at) {
        T value;
        CHECK(clEnqueueReadBuffer(queue, from, CL_TRUE, at * sizeof(T), sizeof(T), &value, 0, nullptr, nullptr));
        return value;
    }
};

const cl_half ONE = 0x3c00, TWO = 0x4000;

void the_four_indices_are_32_bits_at_their_offset(Device &d) {
    std::vector<float> values(6000, 3);
    values[1 + 2 * 2049] = -9, values[1 + 2 * 7] = 8, values[1 + 2 * 99] = 0.5f, values[1 + 2 * 2999] = -9,
                   values[2] = 99;
    cl_mem x = d.halves(values), out = d.buffer(std::vector<cl_uint>(10, 77));
    CHECK(CLBlastiHamax(3000, out, 1, x, 1, 2, &d.queue, nullptr));
    CHECK(CLBlastiHamin(3000, out, 2, x, 1, 2, &d.queue, nullptr));
    CHECK(CLBlastiHmax(3000, out, 3, x, 1, 2, &d.queue, nullptr));
    CHECK(CLBlastiHmin(3000, out, 4, x, 1, 2, &d.queue, nullptr));
    CHECK(int(clblast::Amax<cl_half>(3000, out, 5, x, 1, 2, &d.queue)));
    CHECK(int(clblast::Amin<cl_half>(3000, out, 6, x, 1, 2, &d.queue)));
    CHECK(int(clblast::Max<cl_half>(3000, out, 7, x, 1, 2, &d.queue)));
    CHECK(int(clblast::Min<cl_half>(3000, out, 8, x, 1, 2, &d.queue)));
    const cl_uint expected[] = {77, 2049, 99, 7, 2049, 2049, 99, 7, 2049, 77};
    for (size_t i = 0; i < 10; i++) REQUIRE(d.read<cl_uint>(out, i) == expected[i], "an index");
}

void results_are_halves_and_the_temporary_buffer_is_not_needed(Device &d) {
    cl_mem x = d.halves({300, -300, 300, 300}), out = d.halves({7, 7, 7, 7});
    cl_event event;
    CHECK(CLBlastHnrm2(4, out, 1, x, 0, 1, &d.queue, &event));
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
    CHECK(CLBlastHsum(3, out, 0, x, 0, 1, &d.queue, nullptr));
    const auto rows = CLBlastLayoutRowMajor;
    const auto plain = CLBlastTransposeNo;
    size_t bytes = 1;
    CHECK(CLBlastHGemmTempBufferSize(rows, plain, plain, 1, 1, 2, 0, 2, 0, 1, 0, 1, &d.queue, &bytes));
    CHECK(CLBlastHgemmWithTempBuffer(rows, plain, plain, 1, 1, 2, ONE, x, 0, 2, x, 2, 1, TWO, out, 2, 1, &d.queue,
                                     nullptr, nullptr));
    const float expected[] = {300, 600, 14, 7};
    for (size_t i = 0; i < 4; i++) REQUIRE(halfcl_to_float(d.read<cl_half>(out, i)) == expected[i], "a result");
    REQUIRE(bytes == 0, "the temporary buffer");
}

void refusals_have_clblasts_numbers(Device &d) {
    cl_mem x = d.halves({1, 2, 3, 4}), y = d.halves({1, 2});
    cl_command_queue none = nullptr, *q = &d.queue;
    const auto mode = CLBlastKernelModeCrossCorrelation;
    cl_event untouched = reinterpret_cast<cl_event>(&none);
    const auto rows = CLBlastLayoutRowMajor;
    const auto plain = CLBlastTransposeNo;
    const int cases[][2] = {
        {CLBlastHaxpy(0, ONE, x, 0, 1, y, 0, 1, q, nullptr), CLBlastInvalidDimension},
        {CLBlastHaxpy(2, ONE, x, 0, 0, y, 0, 1, q, nullptr), CLBlastInvalidIncrementX},
        {CLBlastHaxpy(2, ONE, x, 0, 1, y, 0, 0, q, nullptr), CLBlastInvalidIncrementY},
        {CLBlastHaxpy(2, ONE, x, 0, size_t(-1), y, 0, 1, q, nullptr), CLBlastInsufficientMemoryX},
        {CLBlastHaxpy(3, ONE, x, 0, 1, y, 0, 1, q, nullptr), CLBlastInsufficientMemoryY},
        {CLBlastHaxpy(2, ONE, nullptr, 0, 1, y, 0, 1, q, nullptr), CLBlastInvalidVectorX},
        {CLBlastHaxpy(2, ONE, x, 0, 1, y, 0, 1, &none, nullptr), CLBlastInvalidCommandQueue},
        {CLBlastHasum(2, y, 2, x, 0, 1, q, nullptr), CLBlastInsufficientMemoryScalar},
        {CLBlastHgemm(rows, plain, plain, 1, 2, 2, ONE, x, 0, 2, x, 0, 1, 0, y, 0, 2, q, nullptr),
         CLBlastInvalidLeadDimB},
        {CLBlastHgemm(rows, plain, plain, 2, 2, 2, ONE, x, 0, 2, x, 0, 2, 0, y, 0, 2, q, nullptr),
         CLBlastInsufficientMemoryC},
        {CLBlastHaxpyBatched(2, &ONE, x, nullptr, 1, y, nullptr, 1, 0, q, nullptr), CLBlastInvalidBatchCount},
        {CLBlastHgemmStridedBatched(rows, plain, plain, 1, 1, 1, ONE, x, 0, 1, 1, x, 0, 1, 1, 0, y, 0, 1, 0, 2, q,
                                    nullptr),
         CLBlastInvalidDimension},
        {CLBlastHim2col(mode, 0, 2, 2, 1, 1, 0, 0, 1, 1, 1, 1, x, 0, y, 0, q, nullptr), CLBlastInvalidDimension},
        {CLBlastHcol2im(mode, 0, 2, 2, 1, 1, 0, 0, 1, 1, 1, 1, x, 0, y, 0, q, nullptr), CLBlastInvalidDimension},
        {CLBlastHconvgemm(mode, 0, 2, 2, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1, x, 0, x, 0, y, 0, q, nullptr),
         CLBlastInvalidDimension},
        {CLBlastHconvgemm(mode, 1, 2, 2, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1, x, 0, x, 0, y, 0, q, nullptr),
         CLBlastInsufficientMemoryC},
        {CLBlastHconvgemm(mode, 1, 1, 2, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1, x, 0, x, 4, y, 0, q, nullptr),
         CLBlastInsufficientMemoryB},
        {CLBlastHaxpy(3, ONE, x, 0, 1, y, 0, 1, q, &untouched), CLBlastInsufficientMemoryY},
    };
    REQUIRE(untouched == reinterpret_cast<cl_event>(&none), "the event of a refused call");
    for (const auto &each : cases) REQUIRE(each[0] == each[1], "a status");
}

void what_clblast_runs_is_run(Device &d) {
    const auto rows = CLBlastLayoutRowMajor;
    const auto plain = CLBlastTransposeNo;
    const size_t n = 300;
    std::vector<float> shift(n * n), numbers(n * n);
    for (size_t i = 0; i < n; i++) shift[i * n + (i + 1) % n] = 1;
    for (size_t i = 0; i < n * n; i++) numbers[i] = i % 2039;
    cl_mem a = d.halves(numbers), b = d.halves(shift);
    CHECK(CLBlastHgemm(rows, plain, plain, n, n, n, ONE, a, 0, n, b, 0, n, 0, a, 0, n, &d.queue, nullptr));
    for (size_t i = 0; i < n * n; i += 97)
        REQUIRE(halfcl_to_float(d.read<cl_half>(a, i)) == numbers[i - i % n + (i + n - 1) % n], "C = A");

    cl_mem x = d.halves({3});
    for (cl_mem_flags flags : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) {
        cl_half one = ONE;
        cl_mem y = clCreateBuffer(d.context, flags | CL_MEM_COPY_HOST_PTR, sizeof one, &one, nullptr);
        d.buffers.push_back(y);
        CHECK(CLBlastHgemm(rows, plain, plain, 1, 1, 1, ONE, x, 0, 1, x, 0, 1, ONE, y, 0, 1, &d.queue, nullptr));
        CHECK(CLBlastHaxpy(1, TWO, x, 0, 1, y, 0, 1, &d.queue, nullptr));
        REQUIRE(halfcl_to_float(d.read<cl_half>(y, 0)) == 16, "a buffer whose flags rule out the use");
    }
    CHECK(CLBlastHim2col(CLBlastKernelModeConvolution, 1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, x, 0, b, 0, &d.queue, nullptr));
    REQUIRE(halfcl_to_float(d.read<cl_half>(b, 0)) == 3, "a dilation of 0");
}

// PoCL's counts are exact, but it lets go late.
template <typename Meanwhile>
bool is_let_go(cl_context context, Meanwhile meanwhile) {
    cl_uint references = 0;
    for (int tries = 0; tries < 500 && references != 1; tries++) {
        usleep(10000);
        meanwhile();
        CHECK(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, nullptr));
    }
    return references == 1;
}

// A context of which the program has kept nothing but one reference, after calls that took scratch.
cl_context used_and_released(cl_command_queue_properties properties, bool with_floats) {
    Device d(properties);
    cl_mem x = d.halves({1, 2});
    CHECK(CLBlastHtrmv(CLBlastLayoutRowMajor, CLBlastTriangleLower, CLBlastTransposeNo, CLBlastDiagonalNonUnit, 1, x, 0,
                       1, x, 1, 1, &d.queue, nullptr));
    if (with_floats) CHECK(CLBlastSscal(1, 2, d.buffer(std::vector<float>{1}), 0, 1, &d.queue, nullptr));
    CHECK(clFinish(d.queue));
    CHECK(clRetainContext(d.context));
    return d.context;
}

void released_contexts_are_let_go(Device &d) {
    cl_mem x = d.halves({1});
    const auto call_elsewhere = [&] { CHECK(CLBlastHscal(1, ONE, x, 0, 1, &d.queue, nullptr)); };
    for (cl_command_queue_properties properties : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE})
        REQUIRE(is_let_go(used_and_released(properties, false), call_elsewhere), "after calls on another queue");
    cl_context earlier = used_and_released(0, false);
    usleep(100000);
    CHECK(clReleaseContext(used_and_released(0, false)));
    REQUIRE(is_let_go(earlier, [] {}), "after a call on a new queue");

    cl_context context = used_and_released(0, true);
    CHECK(CLBlastClearCache());
    REQUIRE(is_let_go(context, [] {}), "after ClearCache");
    context = used_and_released(0, true);
    CHECK(int(clblast::ClearCache()));
    REQUIRE(is_let_go(context, [] {}), "after C++'s ClearCache");
    call_elsewhere();
    REQUIRE(d.read<cl_half>(x, 0) == ONE, "a call after ClearCache");
}

// More contexts than any fixed number of handles. Each would load its program again at every turn.
void many_live_contexts_keep_their_handles() {
    std::vector<Device> all(40);
    for (Device &d : all) {
        CHECK(CLBlastHscal(1, TWO, d.halves({1}), 0, 1, &d.queue, nullptr));
        CHECK(clFinish(d.queue));
    }
    // Only a new handle reads the settings, and it would refuse this one.
    setenv("HALFCL_PROFILE", "none", 1);
    for (Device &d : all) {
        CHECK(CLBlastHscal(1, TWO, d.buffers[0], 0, 1, &d.queue, nullptr));
        REQUIRE(halfcl_to_float(d.read<cl_half>(d.buffers[0], 0)) == 4, "the second turn");
    }
    Device fresh;
    REQUIRE(CLBlastHscal(1, TWO, fresh.halves({1}), 0, 1, &fresh.queue, nullptr) == CLBlastInvalidValue,
            "a new handle");
    unsetenv("HALFCL_PROFILE");
}

void float_is_left_to_clblast(Device &d) {
    cl_mem x = d.buffer(std::vector<float>{1.0003f});
    CHECK(CLBlastSscal(1, 2, x, 0, 1, &d.queue, nullptr));
    REQUIRE(d.read<float>(x, 0) == 2.0006f, "the float routine");
}

// Each round would leave a context with a program behind, which is far more than the 5 KiB allowed.
void dropped_contexts_do_not_pile_up() {
    rusage settled, end;
    for (int round = 0; round < 400; round++) {
        Device d;
        cl_mem x = d.halves({1});
        CHECK(CLBlastHaxpy(1, TWO, x, 0, 1, x, 0, 1, &d.queue, nullptr));
        REQUIRE(halfcl_to_float(d.read<cl_half>(x, 0)) == 3, "axpy");
        if (round == 100) getrusage(RUSAGE_SELF, &settled);
    }
    getrusage(RUSAGE_SELF, &end);
    REQUIRE(end.ru_maxrss - settled.ru_maxrss < 1500, "the growth in KiB");
}

}  // namespace

int main(int argc, char **argv) {
    Device d;
    if (argc > 1 && !strcmp(argv[1], "unable-device"))
        return CLBlastHscal(1, ONE, d.halves({1}), 0, 1, &d.queue, nullptr) != CLBlastNoHalfPrecision;
    dropped_contexts_do_not_pile_up();
    the_four_indices_are_32_bits_at_their_offset(d);
    results_are_halves_and_the_temporary_buffer_is_not_needed(d);
    refusals_have_clblasts_numbers(d);
    what_clblast_runs_is_run(d);
    float_is_left_to_clblast(d);
    released_contexts_are_let_go(d);
    many_live_contexts_keep_their_handles();
}
