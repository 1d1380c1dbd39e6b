/* axpy and amax on the default device, with their results and their speed. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "check.h"

enum { N = 1 << 25, PEAK = 12345678, ROUNDS = 20 };

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

int main(void) {
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    cl_command_queue queue = halfcl_queue(h);
    cl_device_id device;
    char name[256];
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    printf("Device: %s\n", name);

    float *values = malloc(N * sizeof *values);
    CHECK(values ? HALFCL_SUCCESS : HALFCL_OUT_OF_MEMORY);
    for (int i = 0; i < N; i++) values[i] = (float)(i % 100) / 8;
    values[PEAK] = -300;
    cl_mem x = new_buffer(halfcl_context(h), N * sizeof(cl_half), NULL);
    cl_mem y = new_buffer(halfcl_context(h), N * sizeof(cl_half), NULL);
    cl_mem index = new_buffer(halfcl_context(h), sizeof(cl_uint), NULL);
    CHECK(halfcl_write_floats(h, N, values, x, 0, HALFCL_ROUND_NEAREST, 0, NULL, NULL));
    CHECK(halfcl_fill(h, N, 1.0f, y, 0, 1, 0, NULL, NULL));

    cl_uint where;
    CHECK(halfcl_axpy(h, N, 2.0f, x, 0, 1, y, 0, 1, 0, NULL, NULL));
    CHECK(halfcl_amax(h, N, y, 0, 1, HALFCL_U32, index, 0, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, index, CL_TRUE, 0, sizeof where, &where, 0, NULL, NULL));
    CHECK(halfcl_read_floats(h, N, y, 0, values, 0, NULL, NULL));
    printf("y = 2 x + 1 = [%g, %g, %g, ...] for %d halves\n", values[0], values[1], values[2], N);
    printf("The largest magnitude is y[%u] = %g\n", where, values[where]);

    double start = now();
    for (int i = 0; i < ROUNDS; i++) CHECK(halfcl_axpy(h, N, 0.5f, x, 0, 1, y, 0, 1, 0, NULL, NULL));
    CHECK(clFinish(queue));
    printf("axpy: %.1f GB/s\n", 6e-9 * N * ROUNDS / (now() - start));
    start = now();
    for (int i = 0; i < ROUNDS; i++) CHECK(halfcl_amax(h, N, y, 0, 1, HALFCL_U32, index, 0, 0, NULL, NULL));
    CHECK(clFinish(queue));
    printf("amax: %.1f GB/s\n", 2e-9 * N * ROUNDS / (now() - start));

    free(values);
    CHECK(clReleaseMemObject(x));
    CHECK(clReleaseMemObject(y));
    CHECK(clReleaseMemObject(index));
    halfcl_destroy(h);
    return 0;
}
