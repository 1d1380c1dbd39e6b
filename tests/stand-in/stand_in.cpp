// The stand-in, linked before CLBlast: what CLBlast's own tests do not cover.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>
#include <clblast_c.h>
#include <sys/resource.h>

#include <vector>

#include "../c/routines.h"

namespace {

struct Device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    std::vector<cl_mem> buffers;

    Device() {
        cl_platform_id platform;
        CHECK(clGetPlatformIDs(1, &platform, nullptr));
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr));
        context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, id, 0, nullptr);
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
    };
    for (const auto &each : cases) REQUIRE(each[0] == each[1], "a status");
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

int main() {
    dropped_contexts_do_not_pile_up();
    Device d;
    the_four_indices_are_32_bits_at_their_offset(d);
    results_are_halves_and_the_temporary_buffer_is_not_needed(d);
    refusals_have_clblasts_numbers(d);
    float_is_left_to_clblast(d);
}
