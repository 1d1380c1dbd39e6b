/* Builds a program of one kernel on the first OpenCL device, and prints how much private memory the driver gives it.
 *
 *     gpu-compile FILE OPTIONS
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int holds, const char *otherwise) {
    if (!holds) puts(otherwise), exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    static char text[1 << 20];
    FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
    require(file && fread(text, 1, sizeof text - 1, file) && feof(file), "cannot read the source");

    cl_platform_id platform;
    cl_device_id device;
    require(!clGetPlatformIDs(1, &platform, NULL), "no platform");
    require(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "no device");
    const char *source = text;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, argv[2], NULL, NULL)) {
        require(!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL), "no log");
        require(0, text);
    }

    cl_kernel kernel;
    cl_ulong bytes;
    require(!clCreateKernelsInProgram(program, 1, &kernel, NULL), "not exactly one kernel");
    require(!clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof bytes, &bytes, NULL),
            "no size");
    printf("Private bytes: %llu\n", (unsigned long long)bytes);
    return 0;
}
