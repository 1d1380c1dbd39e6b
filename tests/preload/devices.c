/* An OpenCL library that makes each platform's last device look like a GPU named Pretender, with the traits that
 * PRETEND lists: embedded, int64 (the embedded profile's extension), c1.1, truncating, finite, big-endian, linker-only.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool has(const char *trait) { return strstr(getenv("PRETEND"), trait); }

static cl_int answer(const void *answer, size_t size, void *value, size_t *size_out) {
    if (value) memcpy(value, answer, size);
    if (size_out) *size_out = size;
    return CL_SUCCESS;
}

#define TEXT(text) answer(text, strlen(text) + 1, value, size_out)
#define NUMBER(type, number) answer(&(type){number}, sizeof(type), value, size_out)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void *value, size_t *size_out) {
    __typeof__(&clGetDeviceInfo) real;
    *(void **)&real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetDeviceInfo");
    cl_platform_id platform;
    cl_device_id devices[8];
    cl_uint count;
    if (real(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, devices, &count))
        abort();
    switch (device == devices[count - 1] ? what : 0) {
    case CL_DEVICE_NAME: return TEXT("Pretender");
    case CL_DEVICE_TYPE: return NUMBER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PROFILE: return TEXT(has("embedded") ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS: return TEXT(has("int64") ? "cl_khr_icd cles_khr_int64" : "cl_khr_icd");
    case CL_DEVICE_OPENCL_C_VERSION: return TEXT(has("c1.1") ? "OpenCL C 1.1 " : "OpenCL C 3.0 v1.r32");
    case CL_DEVICE_ENDIAN_LITTLE: return NUMBER(cl_bool, !has("big-endian"));
    case CL_DEVICE_COMPILER_AVAILABLE: return NUMBER(cl_bool, !has("linker-only"));
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return NUMBER(cl_device_fp_config, (has("truncating") ? CL_FP_ROUND_TO_ZERO : CL_FP_ROUND_TO_NEAREST) |
                                               (has("finite") ? 0 : CL_FP_INF_NAN));
    default: return real(device, what, size, value, size_out);
    }
}
