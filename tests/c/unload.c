/* Loads halfcl, makes a call and a failing one, unloads it with no clean-up, and does all that again. */
#define CL_TARGET_OPENCL_VERSION 120
#include <dlfcn.h>
#include <halfcl.h>

#define LOAD(name)                   \
    __typeof__(halfcl_##name) *name; \
    *(void **)&name = dlsym(library, "halfcl_" #name)

int main(void) {
    for (int round = 0; round < 2; round++) {
        void *library = dlopen("libhalfcl.so.0", RTLD_NOW);
        if (!library) return 1;
        LOAD(create_default);
        LOAD(context);
        LOAD(queue);
        LOAD(fill);
        halfcl_handle h;
        cl_half filled = 0;
        if (create_default(&h)) return 2;
        cl_mem x = clCreateBuffer(context(h), 0, 2, NULL, NULL);
        if (fill(h, 1, 1.0f, x, 0, 1, 0, NULL, NULL)) return 3;
        if (round == 1 && fill(h, 2, 1.0f, x, 0, 1, 0, NULL, NULL) != HALFCL_BUFFER_TOO_SMALL) return 4;
        cl_command_queue its_queue = queue(h);
        if (dlclose(library)) return 5;
        if (clEnqueueReadBuffer(its_queue, x, CL_TRUE, 0, 2, &filled, 0, NULL, NULL) || filled != 0x3c00) return 6;
    }
    return 0;
}
