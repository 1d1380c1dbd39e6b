/* What the examples share: stopping with the cause when a call fails, and making buffers and kernels. */
#ifndef CHECK_H
#define CHECK_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <halfcl.h>
#include <stdio.h>
#include <stdlib.h>

/* Takes halfcl's statuses and OpenCL's alike. */
#define CHECK(call) check(call, __FILE__, __LINE__)

static inline void check(halfcl_status status, const char *file, int line) {
    if (status == HALFCL_SUCCESS) return;
    fprintf(stderr, "%s:%d: %s. %s\n", file, line, halfcl_status_string(status), halfcl_last_error());
    exit(EXIT_FAILURE);
}

/* A buffer that starts as a copy of `contents`, unless that is NULL. */
static inline cl_mem new_buffer(cl_context context, size_t bytes, const void *contents) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, (void *)contents, &status);
    CHECK(status);
    return buffer;
}

/* Builds a kernel whose source may use halfcl_device.h. */
static inline cl_kernel new_kernel(cl_context context, const char *source, const char *name) {
    const char *sources[] = {halfcl_device_source(), source};
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 2, sources, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &status);
    CHECK(status);
    CHECK(clReleaseProgram(program));
    return kernel;
}

#endif
