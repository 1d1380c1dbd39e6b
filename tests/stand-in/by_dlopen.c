/* Loads CLBlast as libgpuarray does, by dlopen with RTLD_LOCAL, and so gets CLBlast's own C functions. They reach the
 * preloaded stand-in through their C++ names. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include <dlfcn.h>
#include <time.h>

#include <clblast_c.h>
#include "../c/routines.h"

#define LOAD(name)          \
    __typeof__(&name) name; \
    REQUIRE((*(void **)&name = dlsym(library, #name)), #name)

int main(void) {
    void *library = dlopen("libclblast.so", RTLD_LAZY | RTLD_LOCAL);
    REQUIRE(library, dlerror());
    LOAD(CLBlastHdot);
    LOAD(CLBlastHgemm);
    LOAD(CLBlastSscal);
    LOAD(CLBlastClearCache);

    cl_device_id device = default_device();
    cl_context context = new_context(device);
    cl_command_queue queue = new_queue(context, device, false);
    cl_half values[4] = {0x3c00, 0x4000, 0x4200, 0x4400};
    cl_mem a = new_buffer(context, sizeof values, values), f = new_buffer(context, sizeof(float), &(float){1});
    const CLBlastTranspose plain = CLBlastTransposeNo;
    CHECK(
        CLBlastHgemm(CLBlastLayoutRowMajor, plain, plain, 2, 2, 2, 0x3c00, a, 0, 2, a, 0, 2, 0, a, 0, 2, &queue, NULL));
    CHECK(CLBlastHdot(2, a, 3, a, 0, 1, a, 1, 1, &queue, NULL));
    CHECK(CLBlastSscal(1, 2, f, 0, 1, &queue, NULL));
    CHECK(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    for (int i = 0; i < 4; i++) printf("%g ", halfcl_to_float(values[i]));

    /* Both libraries hold programs, and so the context, until the cache is cleared. PoCL lets go late. */
    CHECK(clReleaseMemObject(a));
    CHECK(clReleaseMemObject(f));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(CLBlastClearCache());
    cl_uint references = 0;
    for (int tries = 0; tries < 500 && references != 1; tries++) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        CHECK(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL));
    }
    printf("with %u reference\n", references);
    return 0;
}
