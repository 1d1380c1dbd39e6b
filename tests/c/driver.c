/* What halfcl asks of the driver, and what it does when that fails, seen through the layer.
 *
 *     test-driver failures|frugality|warm-up|flushed|axpy
 */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

#include "layer.h"
#include "routines.h"

static Layer *layer;
static cl_device_id device;

/* Whether the armed failure happened. If so it came back as its status, unless halfcl has another way. */
static bool did_fail(halfcl_status status, const char *about) {
    const bool happened = layer->countdown == 0;
    layer->countdown = 0;
    const char *optional = "clGetProgramInfo clCreateProgramWithBinary clBuildProgram clCreateKernel";
    if (status == HALFCL_SUCCESS) REQUIRE(!happened || strstr(optional, layer->failed), layer->failed);
    else REQUIRE(happened && status == INJECTED && strstr(halfcl_last_error(), layer->failed), about);
    return happened;
}

static void creation_survives_each_failure(void) {
    for (int nth = 1;; nth++) {
        halfcl_handle h;
        layer->countdown = nth;
        const halfcl_status status = halfcl_create_default(&h);
        const bool failed = did_fail(status, "create_default");
        REQUIRE(!h == (status != HALFCL_SUCCESS), "the handle");
        halfcl_destroy(h);
        REQUIRE(layer->references == 0, layer->failed);
        if (!failed) break;
    }
}

/* Fails each OpenCL call of the routine in turn, on a new handle each time. */
static void routine_survives_each_failure(int routine, cl_context context, Call call, uint64_t expected) {
    for (int nth = 1;; nth += 1 + nth / 40) {
        const long before = layer->references;
        cl_event event = (cl_event)layer;
        call.handle = new_handle(context, device, nth % 3 || routine % 2), call.event = &event;
        layer->countdown = nth;
        const halfcl_status status = run_routine(routine, &call);
        const bool failed = did_fail(status, routine_name(routine));
        REQUIRE(!event == (status != HALFCL_SUCCESS), routine_name(routine));
        if (event) CHECK(clReleaseEvent(event));
        CHECK(clFinish(halfcl_queue(call.handle)));
        REQUIRE(result_of(routine, &call) == expected, routine_name(routine));
        halfcl_destroy(call.handle);
        /* The events were released past the layer. */
        layer->references -= 1 + !!event;
        REQUIRE(layer->references == before, layer->failed);
        if (!failed) break;
    }
}

static void everything_survives_each_failure(void) {
    creation_survives_each_failure();
    cl_context context = new_context(device);
    Call call = new_call(new_handle(new_context(device), device, false), SMALL_SIDE);
    layer->break_source = true;
    REQUIRE(run_routine(0, &call) == CL_BUILD_PROGRAM_FAILURE && strstr(halfcl_last_error(), "error:"), "the log");
    layer->break_source = false;

    /* With no other handle on its context, each round builds or loads the program again. */
    const uint64_t expected = result_of(0, &call);
    call = new_call(new_handle(context, device, false), SMALL_SIDE);
    halfcl_destroy(call.handle);
    routine_survives_each_failure(0, context, call, expected);

    Call kept = new_call(new_handle(context, device, false), 70);
    for (int routine = 0; routine < routine_count(); routine++)
        routine_survives_each_failure(routine, context, kept, result_of(routine, &kept));
}

static int find(const char *name) {
    int routine = 0;
    while (strcmp(routine_name(routine), name)) routine++;
    return routine;
}

static void *compile_scal(void *call) { return CHECK(run_routine(find("scal"), call)), NULL; }

static void calls_make_only_what_they_need(void) {
    Call small = new_call(new_handle(new_context(device), device, true), 31);
    result_of(find("axpy"), &small);
    long kernels = layer->kernels, buffers = layer->buffers;
    CHECK(halfcl_unary(small.handle, HALFCL_UNARY_EXP, 9, small.a, 0, 1, small.out, 0, 1, 0, NULL, NULL));
    REQUIRE(layer->kernels == kernels + 1 && layer->buffers == buffers + 1, "the first exp");

    /* A ready routine runs while another thread is stuck in the compiler. */
    pthread_t compiling;
    Call other = new_call(small.handle, 31);
    layer->hold_builds = true;
    REQUIRE(!pthread_create(&compiling, NULL, compile_scal, &other), "a thread");
    while (!layer->is_holding) sched_yield();
    result_of(find("axpy"), &small);
    layer->hold_builds = false;
    pthread_join(compiling, NULL);

    for (int routine = find("axpby"); routine <= find("random_uniform"); routine++) {
        if (routine == find("axpy_batched")) continue;
        result_of(routine, &small);
        const long launches = layer->launches, made = layer->kernels + layer->buffers;
        result_of(routine, &small);
        REQUIRE(layer->launches == launches + 1 && layer->kernels + layer->buffers == made, routine_name(routine));
    }

    Call large = new_call(small.handle, LARGE_SIDE);
    long bytes = layer->buffer_bytes;
    for (int i = 0; i < 100000; i++) CHECK(run_routine(find("amax"), &large));
    CHECK(clFinish(halfcl_queue(large.handle)));
    cl_mem huge = new_buffer(halfcl_context(large.handle), 1 << 28, NULL);
    CHECK(halfcl_amax(large.handle, 1 << 27, huge, 0, 1, HALFCL_U32, large.out, 0, 0, NULL, NULL));
    REQUIRE(layer->buffer_bytes > bytes && layer->buffer_bytes - bytes < 1 << 20, "the scratch of reductions");

    CHECK(clFinish(halfcl_queue(large.handle)));
    bytes = layer->buffer_bytes;
    const halfcl_transpose plain = HALFCL_NO_TRANS;
    const size_t n = 8000, k = 2;
    CHECK(halfcl_gemm(large.handle, HALFCL_ROW_MAJOR, plain, plain, n, n, k, 1, large.a, 0, k, large.b, 0, n, 0, huge,
                      0, n, 0, NULL, NULL));
    CHECK(clFinish(halfcl_queue(large.handle)));
    REQUIRE(layer->buffer_bytes - bytes < 64 << 20, "the scratch of a product");
}

static void nothing_is_built_after_warming_up(void) {
    halfcl_handle h = new_handle(new_context(device), device, false);
    CHECK(halfcl_warm_up(h, HALFCL_FAMILY_CAST));
    const long after_casts = layer->kernels;
    CHECK(halfcl_warm_up(h, 0));
    const long after_all = layer->kernels;
    REQUIRE(after_all > after_casts, "the other families");
    Call call = new_call(h, LARGE_SIDE);
    for (int routine = 0; routine < routine_count(); routine++) {
        result_of(routine, &call);
        /* Wild calls vary the layouts, the transpositions and the shapes. */
        for (call.wild = 1; next_random(&call.wild) % 40;) run_routine(routine, &call);
        call.wild = 0;
        REQUIRE(layer->kernels == after_all, routine_name(routine));
    }
    CHECK(clFinish(halfcl_queue(h)));
}

/* To a device that flushes subnormals, 1e-40 is 0. The other term must still be scaled. */
static void a_flushed_scalar_drops_only_its_own_term(void) {
    halfcl_handle h = new_handle(new_context(device), device, false);
    for (int flushed = 0; flushed < 2; flushed++) {
        cl_half x = 0x3c00 /* 1 */, y = 0x4400 /* 4 */;
        cl_mem xs = new_buffer(halfcl_context(h), 2, &x), ys = new_buffer(halfcl_context(h), 2, &y);
        CHECK(halfcl_axpby(h, 1, flushed ? 0.5f : 1e-40f, xs, 0, 1, flushed ? 1e-40f : 0.5f, ys, 0, 1, 0, NULL, NULL));
        CHECK(clEnqueueReadBuffer(halfcl_queue(h), ys, CL_TRUE, 0, 2, &y, 0, NULL, NULL));
        REQUIRE(y == (flushed ? 0x3800 /* 0.5 */ : 0x4000 /* 2 */), "axpby");
    }
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    layer = dlsym(dlopen(getenv("OPENCL_DYLIB_PATH"), RTLD_NOW), "layer");
    REQUIRE(layer, "OPENCL_DYLIB_PATH");
    device = default_device();
    if (!strcmp(mode, "failures")) everything_survives_each_failure();
    else if (!strcmp(mode, "frugality")) calls_make_only_what_they_need();
    else if (!strcmp(mode, "warm-up")) nothing_is_built_after_warming_up();
    else if (!strcmp(mode, "flushed")) a_flushed_scalar_drops_only_its_own_term();
    else {
        REQUIRE(!strcmp(mode, "axpy"), "the mode");
        Call call = new_call(new_handle(new_context(device), device, false), SMALL_SIDE);
        const unsigned long long hash = result_of(0, &call);
        printf("%llx from %ld sources, %ld in integers\n", hash, (long)layer->source_builds,
               (long)layer->integer_builds);
    }
    return 0;
}
