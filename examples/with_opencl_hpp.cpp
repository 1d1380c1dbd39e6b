// halfcl from C++, beside Khronos's opencl.hpp: its objects own everything, and calling one gives the C object.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <vector>

// After opencl.hpp, which sets the version of OpenCL for both.
#include <halfcl.h>

static void check(halfcl_status status) {
    if (status != HALFCL_SUCCESS) throw std::runtime_error(halfcl_last_error());
}

using Handle = std::unique_ptr<std::remove_pointer<halfcl_handle>::type, decltype(&halfcl_destroy)>;

static Handle new_handle(const cl::CommandQueue &queue) {
    halfcl_handle h;
    check(halfcl_create(queue(), &h));
    return Handle(h, halfcl_destroy);
}

static cl::Buffer upload(const cl::Context &context, const std::vector<float> &values) {
    std::vector<cl_half> halves(values.size());
    check(halfcl_from_floats(values.size(), values.data(), halves.data(), HALFCL_ROUND_NEAREST));
    return cl::Buffer(context, CL_MEM_COPY_HOST_PTR, halves.size() * sizeof(cl_half), halves.data());
}

int main() try {
    const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    const cl::CommandQueue queue(context);
    const Handle h = new_handle(queue);

    const size_t n = 3;
    const cl::Buffer x = upload(context, {1, 2, 3}), y = upload(context, {0.5f, 0.25f, -8});
    const cl::Buffer result(context, CL_MEM_READ_WRITE, sizeof(float));

    // An empty cl::Event takes over the reference that halfcl writes into it.
    cl::Event added, multiplied;
    check(halfcl_axpy(h.get(), n, 2.0f, x(), 0, 1, y(), 0, 1, 0, nullptr, &added()));
    check(halfcl_dot(h.get(), n, x(), 0, 1, y(), 0, 1, HALFCL_F32, result(), 0, 1, &added(), &multiplied()));

    float dot;
    const std::vector<cl::Event> wait_list{multiplied};
    queue.enqueueReadBuffer(result, CL_TRUE, 0, sizeof dot, &dot, &wait_list);
    std::cout << "x . (2 x + y) = " << dot << "\n";
} catch (const std::exception &error) {
    std::cerr << error.what() << "\n";
    return 1;
}
