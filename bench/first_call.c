/* Prints the milliseconds to a new process's first finished axpy, the context's creation apart.
 *
 *     first-call halfcl|clblast
 */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <dlfcn.h>
#include <string.h>
#include <time.h>

#include "../examples/check.h"

int main(int argc, char **argv) {
    enum { N = 1000 };
    static cl_half zeros[N];
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    CHECK(status);
    cl_mem x = new_buffer(context, sizeof zeros, zeros), y = new_buffer(context, sizeof zeros, zeros);

    __typeof__(CLBlastHaxpy) *their_axpy = NULL;
    if (argc > 1 && strcmp(argv[1], "clblast") == 0) {
        void *library = dlopen("libclblast.so.1", RTLD_NOW);
        CHECK(library ? CL_SUCCESS : CL_INVALID_VALUE);
        *(void **)&their_axpy = dlsym(library, "CLBlastHaxpy");
    }
    struct timespec start, end;
    halfcl_handle handle;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (their_axpy) {
        CHECK(their_axpy(N, 0x4000, x, 0, 1, y, 0, 1, &queue, NULL));
    } else {
        CHECK(halfcl_create(queue, &handle));
        CHECK(halfcl_axpy(handle, N, 2.0f, x, 0, 1, y, 0, 1, 0, NULL, NULL));
    }
    CHECK(clFinish(queue));
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.1f\n", (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) * 1e-6);
    return 0;
}
