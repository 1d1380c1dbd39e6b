/* A histogram of random numbers in half counters, from the program's own kernel. A half counts exactly to 2048. */
#include "check.h"

/* An even number of bins, since the atomics need a buffer of whole 32-bit words. */
enum { N = 8000, BINS = 8 };

static const char *const SOURCE =
    "kernel void count(global const half *values, volatile global half *bins) {\n"
    "    halfcl_atomic_add(bins + (int)(vload_half(get_global_id(0), values) * 8), 1.0f);\n"
    "}\n";

int main(void) {
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    cl_kernel kernel = new_kernel(halfcl_context(h), SOURCE, "count");
    cl_mem values = new_buffer(halfcl_context(h), N * sizeof(cl_half), NULL);
    cl_mem bins = new_buffer(halfcl_context(h), BINS * sizeof(cl_half), NULL);
    CHECK(halfcl_random_uniform(h, N, 42, 0, values, 0, 1, 0, NULL, NULL));
    CHECK(halfcl_fill(h, BINS, 0.0f, bins, 0, 1, 0, NULL, NULL));

    const size_t items = N;
    CHECK(clSetKernelArg(kernel, 0, sizeof values, &values));
    CHECK(clSetKernelArg(kernel, 1, sizeof bins, &bins));
    CHECK(clEnqueueNDRangeKernel(halfcl_queue(h), kernel, 1, NULL, &items, NULL, 0, NULL, NULL));

    float counts[BINS], total = 0;
    CHECK(halfcl_read_floats(h, BINS, bins, 0, counts, 0, NULL, NULL));
    for (int bin = 0; bin < BINS; bin++) {
        printf("%g ", counts[bin]);
        total += counts[bin];
    }
    printf("make %g in all\n", total);

    CHECK(clReleaseMemObject(values));
    CHECK(clReleaseMemObject(bins));
    CHECK(clReleaseKernel(kernel));
    halfcl_destroy(h);
    return 0;
}
