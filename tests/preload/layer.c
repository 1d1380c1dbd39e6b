/* An OpenCL library that passes calls on, and can count them, fail them, or imitate a worse driver:
 *
 *     LAYER_TRUNCATES=1    vstore_half_rte truncates
 *     LAYER_OPTIONS=...    more build options, such as -cl-denorms-are-zero
 *     LAYER_GROUP=N        kernels, once built, allow work-groups of only N items
 *     LAYER_DUMP=FOLDER    each program's options and source are saved there
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include "../c/layer.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Layer layer;

typedef void (*Function)(void);

static Function real(const char *name) {
    Function function;
    *(void **)&function = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name);
    return function;
}

#define REAL(name) ((__typeof__(&name))real(#name))

static bool fails(const char *name) {
    if (layer.countdown <= 0 || --layer.countdown > 0) return false;
    layer.failed = name;
    return true;
}

/* A call that returns a status, and runs `then` if it succeeds. */
#define CALL(name, parameters, arguments, then)                         \
    cl_int name parameters {                                            \
        cl_int status = fails(#name) ? INJECTED : REAL(name) arguments; \
        if (status == CL_SUCCESS) {                                     \
            then;                                                       \
        }                                                               \
        return status;                                                  \
    }
#define MAKER(type, name, parameters, arguments, then)     \
    type name parameters {                                 \
        if (fails(#name)) return *status = INJECTED, NULL; \
        type made = REAL(name) arguments;                  \
        if (made) {                                        \
            layer.references++;                            \
            then;                                          \
        }                                                  \
        return made;                                       \
    }
#define COUNTED(Kind, type)                                           \
    CALL(clRetain##Kind, (type object), (object), layer.references++) \
    cl_int clRelease##Kind(type object) {                             \
        layer.references--;                                           \
        return REAL(clRelease##Kind)(object);                         \
    }
#define INFO(name, type) CALL(name, (type a, cl_uint b, size_t c, void *d, size_t *e), (a, b, c, d, e), )
#define EVENTS cl_uint count, const cl_event *list, cl_event *event

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)
INFO(clGetPlatformInfo, cl_platform_id)
INFO(clGetDeviceInfo, cl_device_id)
INFO(clGetCommandQueueInfo, cl_command_queue)
INFO(clGetMemObjectInfo, cl_mem)
INFO(clGetProgramInfo, cl_program)
INFO(clGetEventInfo, cl_event)
CALL(clGetPlatformIDs, (cl_uint a, cl_platform_id *b, cl_uint *c), (a, b, c), )
CALL(clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e), (a, b, c, d, e), )
CALL(clFlush, (cl_command_queue a), (a), )
CALL(clFinish, (cl_command_queue a), (a), )
CALL(clWaitForEvents, (cl_uint a, const cl_event *b), (a, b), )
CALL(clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d), )
CALL(clGetKernelWorkGroupInfo, (cl_kernel a, cl_device_id b, cl_uint c, size_t d, void *value, size_t *f),
     (a, b, c, d, value, f), if (value && getenv("LAYER_GROUP")) * (size_t *)value = atoi(getenv("LAYER_GROUP")))
CALL(clEnqueueNDRangeKernel,
     (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, const size_t *e, const size_t *f, EVENTS),
     (a, b, c, d, e, f, count, list, event), layer.launches++;
     layer.references += !!event)
CALL(clEnqueueReadBuffer, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void *f, EVENTS),
     (a, b, c, d, e, f, count, list, event), layer.references += !!event)
CALL(clEnqueueWriteBuffer, (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, const void *f, EVENTS),
     (a, b, c, d, e, f, count, list, event), layer.references += !!event)
CALL(clEnqueueUnmapMemObject, (cl_command_queue a, cl_mem b, void *c, EVENTS), (a, b, c, count, list, event),
     layer.references++)
MAKER(void *, clEnqueueMapBuffer,
      (cl_command_queue a, cl_mem b, cl_bool c, cl_map_flags d, size_t e, size_t f, EVENTS, cl_int *status),
      (a, b, c, d, e, f, count, list, event, status), )
MAKER(cl_context, clCreateContext,
      (const cl_context_properties *a, cl_uint b, const cl_device_id *c,
       void(CL_CALLBACK *d)(const char *, const void *, size_t, void *), void *e, cl_int *status),
      (a, b, c, d, e, status), )
MAKER(cl_command_queue, clCreateCommandQueue,
      (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int *status), (a, b, c, status), )
MAKER(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t bytes, void *d, cl_int *status),
      (a, b, bytes, d, status), layer.buffers++;
      layer.buffer_bytes += bytes)
MAKER(cl_kernel, clCreateKernel, (cl_program a, const char *b, cl_int *status), (a, b, status), layer.kernels++)
MAKER(cl_program, clCreateProgramWithBinary,
      (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e, cl_int *f,
       cl_int *status),
      (a, b, c, d, e, f, status), )

/* Overwrites each `old` with `new`, which is as long. */
static void replace(char *text, const char *old, const char *new) {
    while ((text = strstr(text, old))) memcpy(text, new, strlen(old));
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *status) {
    if (count != 1 || fails("clCreateProgramWithSource")) return *status = INJECTED, NULL;
    char *text = strndup(texts[0], lengths[0]);
    if (getenv("LAYER_TRUNCATES")) replace(text, "_rte", "_rtz"), replace(text, "NATIVE_X86 1", "NATIVE_X86 0");
    if (layer.break_source) replace(text, "KERNEL map", "KERNEL 4ap");
    cl_program program = REAL(clCreateProgramWithSource)(context, 1, (const char **)&text, NULL, status);
    free(text);
    layer.references += !!program;
    layer.source_builds++;
    return program;
}

static void dump(cl_program program, const char *options) {
    static char text[1 << 18];
    char path[1024];
    snprintf(path, sizeof path, "%s/%03ld.cl", getenv("LAYER_DUMP"), (long)layer.source_builds);
    FILE *file = fopen(path, "w");
    if (!file || REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL)) abort();
    fprintf(file, "// %s\n%s", options, text);
    fclose(file);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
    if (fails("clBuildProgram")) return INJECTED;
    for (; layer.hold_builds; sched_yield()) layer.is_holding = true;
    layer.integer_builds += !!strstr(options, "-DDRIVER_CONVERTS=0");
    if (getenv("LAYER_DUMP")) dump(program, options);
    char all[1024];
    snprintf(all, sizeof all, "%s %s", options, getenv("LAYER_OPTIONS") ? getenv("LAYER_OPTIONS") : "");
    return REAL(clBuildProgram)(program, count, devices, all, notify, data);
}
