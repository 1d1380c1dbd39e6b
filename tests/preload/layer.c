/* An OpenCL library that passes calls on, and can count them, fail them, or imitate another driver:
 *
 *     LAYER_TRUNCATES=1       vstore_half_rte truncates
 *     LAYER_LOSES_ZERO=1      vstore_half_rte turns -0 into +0
 *     LAYER_FMA=unfused       fma rounds its product
 *     LAYER_FMA=zero          fma ignores an addend of zero, so that fma(0, -1, +0) is -0
 *     LAYER_OPTIONS=...       more build options, such as -cl-denorms-are-zero
 *     LAYER_GROUP=N           kernels, once built, allow work-groups of only N items
 *     LAYER_BUILDS_UP_TO=N    a build for larger work-groups fails
 *     LAYER_BREAKS_PROBE=1    the first-use probe does not compile
 *     LAYER_UNITS=N           the device has N compute units
 *     LAYER_VENDOR=ID         it is a GPU of that maker
 *     LAYER_HOLLOW=1          every kernel but the probe is replaced by an empty one, and its launches do nothing
 *     LAYER_DUMP=FOLDER       each kernel's options and source are saved there, as NUMBER-NAME.cl
 *
 * units.h adds devices with matrix units.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include "../c/layer.h"

#include <CL/cl.h>
#include <ctype.h>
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

#include "units.h"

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
static void disguise(cl_device_info what, void *value) {
    const char *units = getenv("LAYER_UNITS"), *vendor = getenv("LAYER_VENDOR");
    if (units && what == CL_DEVICE_MAX_COMPUTE_UNITS) *(cl_uint *)value = atoi(units);
    if (vendor && what == CL_DEVICE_VENDOR_ID) *(cl_uint *)value = strtoul(vendor, NULL, 0);
    if (vendor && what == CL_DEVICE_TYPE) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
}

#define EVENTS cl_uint count, const cl_event *list, cl_event *event

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)
INFO(clGetPlatformInfo, cl_platform_id)
INFO(clGetCommandQueueInfo, cl_command_queue)
INFO(clGetMemObjectInfo, cl_mem)
INFO(clGetProgramInfo, cl_program)
INFO(clGetEventInfo, cl_event)
CALL(clGetPlatformIDs, (cl_uint a, cl_platform_id *b, cl_uint *c), (a, b, c), )
CALL(clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e), (a, b, c, d, e), )
CALL(clFlush, (cl_command_queue a), (a), )
CALL(clFinish, (cl_command_queue a), (a), )
CALL(clWaitForEvents, (cl_uint a, const cl_event *b), (a, b), )
CALL(clGetKernelWorkGroupInfo, (cl_kernel a, cl_device_id b, cl_uint c, size_t d, void *value, size_t *f),
     (a, b, c, d, value, f),
     if (value && c == CL_KERNEL_WORK_GROUP_SIZE && getenv("LAYER_GROUP")) *
         (size_t *)value = atoi(getenv("LAYER_GROUP")))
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
MAKER(cl_program, clCreateProgramWithBinary,
      (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e, cl_int *f,
       cl_int *status),
      (a, b, c, d, e, f, status), )

cl_int clGetDeviceInfo(cl_device_id device, cl_uint what, size_t room, void *value, size_t *size) {
    if (fails("clGetDeviceInfo")) return INJECTED;
    if (answers_as_chip(what, room, value, size)) return CL_SUCCESS;
    const cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);
    if (value) disguise(what, value);
    return status;
}

/* Overwrites each `old` with `new`, which is as long. */
static void replace(char *text, const char *old, const char *new) {
    while ((text = strstr(text, old))) memcpy(text, new, strlen(old));
}

/* Points the calls of fma, but not of names that end so, at the macro FMa. Gives its definition. */
static const char *spoil_fma(char *text, const char *fault) {
    for (char *call = text; (call = strstr(call, "fma(")); call++)
        if (!isalnum(call[-1]) && call[-1] != '_') memcpy(call, "FMa", 3);
    if (!strcmp(fault, "unfused")) return "#define FMa(a, b, c) ((a) * (b) + (c))\n";
    return "#define FMa(a, b, c) ((c) == 0.0f ? (a) * (b) : fma(a, b, c))\n";
}

/* Likewise for vstore_halfN_rte. Adding +0 changes only -0. */
static const char *spoil_zero(char *text) {
    replace(text, "_rte", "_rt0");
#define LOSSY(N) "#define vstore_half" #N "_rt0(x, i, p) vstore_half" #N "_rte((x) + 0.0f, i, p)\n"
    return LOSSY() LOSSY(2) LOSSY(4) LOSSY(8) LOSSY(16);
}

/* halfcl makes a program, builds it and takes its one kernel, all on one thread. */
static _Thread_local struct {
    char source[1 << 18], options[1024];
    bool is_hollow;
} latest;

/* The name that the empty kernel is taken by: halfcl's name for it is kept in `hollows`. */
#define HOLLOW "hollow"
static struct {
    cl_kernel kernel;
    char name[sizeof layer.recent->kernel];
    /* Its number in LAYER_DUMP, and how often it has been launched. */
    long number, launches;
} hollows[RECORDED];
static atomic_int hollow_count;

/* The kernel's place in `hollows`, or -1 if it is real. Addresses are reused, so the last counts. */
static int hollow_slot(cl_kernel kernel) {
    int slot = hollow_count - 1;
    while (slot >= 0 && hollows[slot].kernel != kernel) slot--;
    return slot;
}

/* The name of the kernel that this one stands for, or NULL if it is real. */
static const char *hollow_name(cl_kernel kernel) {
    return hollow_slot(kernel) < 0 ? NULL : hollows[hollow_slot(kernel)].name;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                     cl_int *status) {
    if (count != 1 || fails("clCreateProgramWithSource")) return *status = INJECTED, NULL;
    if (lengths[0] >= sizeof latest.source) abort();
    char *text = latest.source;
    snprintf(text, sizeof latest.source, "%.*s", (int)lengths[0], texts[0]);
    latest.is_hollow = getenv("LAYER_HOLLOW") && !strstr(text, "KERNEL probe") && !is_modelled(text);

    if (getenv("LAYER_TRUNCATES") || getenv("LAYER_LOSES_ZERO")) replace(text, "NATIVE_X86 1", "NATIVE_X86 0");
    if (getenv("LAYER_TRUNCATES")) replace(text, "_rte", "_rtz");
    if (getenv("LAYER_BREAKS_PROBE")) replace(text, "KERNEL probe", "KERNEL 9robe");
    put_model(text, sizeof latest.source);
    if (layer.break_source) replace(text, "KERNEL map", "KERNEL 4ap");
    const char *parts[] = {getenv("LAYER_FMA") ? spoil_fma(text, getenv("LAYER_FMA")) : "\n",
                           getenv("LAYER_LOSES_ZERO") ? spoil_zero(text) : "\n",
                           latest.is_hollow ? "kernel void " HOLLOW "(void) {}" : text};
    cl_program program = REAL(clCreateProgramWithSource)(context, 3, parts, NULL, status);
    layer.references += !!program;
    layer.source_builds++;
    return program;
}

static bool is_group_too_large(const char *options) {
    const char *limit = getenv("LAYER_BUILDS_UP_TO"), *group = strstr(options, "-DGROUP=");
    return limit && group && atoi(group + strlen("-DGROUP=")) > atoi(limit);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void(CL_CALLBACK *notify)(cl_program, void *), void *data) {
    if (fails("clBuildProgram")) return INJECTED;
    crash_if_for_unit(options);
    if (is_group_too_large(options)) return CL_BUILD_PROGRAM_FAILURE;
    for (; layer.hold_builds; sched_yield()) layer.is_holding = true;
    layer.integer_builds += !!strstr(options, "-DDRIVER_CONVERTS=0");
    snprintf(latest.options, sizeof latest.options, "%s", options);
    char all[2048];
    snprintf(all, sizeof all, "%s %s", options, getenv("LAYER_OPTIONS") ? getenv("LAYER_OPTIONS") : "");
    /* Only a driver for Intel's GPUs knows this one. */
    replace(all, "-cl-intel-256-GRF-per-thread", "-DLARGE_REGISTER_FILE_WANTED");
    /* Without options, the driver finds the empty kernel in its cache. */
    return REAL(clBuildProgram)(program, count, devices, latest.is_hollow ? "" : all, notify, data);
}

static void dump(const char *folder, long number, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%03ld-%s.cl", folder, number, name);
    FILE *file = fopen(path, "w");
    if (!file || fprintf(file, "// %s\n%s", latest.options, latest.source) < 0 || fclose(file)) abort();
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    if (fails("clCreateKernel")) return *status = INJECTED, NULL;
    cl_kernel kernel = REAL(clCreateKernel)(program, latest.is_hollow ? HOLLOW : name, status);
    if (!kernel) return NULL;
    layer.references++;
    const long number = layer.kernels++;
    if (getenv("LAYER_DUMP")) dump(getenv("LAYER_DUMP"), number, name);
    if (latest.is_hollow) {
        const int slot = hollow_count++;
        if (slot >= RECORDED) abort();
        hollows[slot].kernel = kernel;
        hollows[slot].number = number;
        snprintf(hollows[slot].name, sizeof hollows[slot].name, "%s", name);
    }
    return kernel;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (fails("clSetKernelArg")) return INJECTED;
    remember_argument(index, size, value);
    return hollow_name(kernel) ? CL_SUCCESS : REAL(clSetKernelArg)(kernel, index, size, value);
}

static void record(cl_kernel kernel, cl_uint dimensions, const size_t *items, const size_t *group) {
    Launch launch = {.groups = 1, .items = 1};
    for (cl_uint i = 0; i < dimensions; i++) launch.items *= items[i], launch.groups *= items[i] / group[i];
    if (hollow_name(kernel)) strcpy(launch.kernel, hollow_name(kernel));
    else REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof launch.kernel, launch.kernel, NULL);
    layer.recent[layer.launches++ % RECORDED] = launch;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *items, const size_t *group, EVENTS) {
    if (fails("clEnqueueNDRangeKernel")) return INJECTED;
    const int slot = hollow_slot(kernel);
    if (slot >= 0 && is_interpreted(hollows[slot].name, hollows[slot].launches++))
        interpret(queue, hollows[slot].number, items[0] / group[0]);
    const cl_int status = hollow_name(kernel) ? REAL(clEnqueueMarkerWithWaitList)(queue, count, list, event)
                                              : REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, items,
                                                                             group, count, list, event);
    if (status != CL_SUCCESS) return status;
    record(kernel, dimensions, items, group);
    layer.references += !!event;
    return status;
}
