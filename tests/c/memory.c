/* The buffers that halfcl makes for itself, seen through the layer: copies of overlapped inputs, scratch, and the
 * floats of a long transfer. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <time.h>

#include "layer.h"
#include "routines.h"

#define NO_EVENTS 0, NULL, NULL
#define ROWS HALFCL_ROW_MAJOR
#define PLAIN HALFCL_NO_TRANS

enum { MIB = 1 << 20 };

static Layer *layer;
static cl_device_id device;
static cl_context context;

static cl_mem zeros(size_t halves) {
    void *contents = calloc(halves, 2);
    cl_mem buffer = new_buffer(context, 2 * halves, contents);
    free(contents);
    return buffer;
}

/* The first call gets the scratch, so the second makes only its copies. It keeps none of them. */
#define COPIES(bytes, call)                                                                         \
    do {                                                                                            \
        CHECK(call);                                                                                \
        const long before = layer->buffer_bytes, references = layer->references;                    \
        CHECK(call);                                                                                \
        REQUIRE(layer->buffer_bytes - before == (bytes) && layer->references == references, #call); \
    } while (0)

static void only_an_input_that_is_overwritten_is_copied(void) {
    enum { N = 96, B = 32, REST = N - B, RIGHT = B, BELOW = B * N, CORNER = B * N + B };
    halfcl_handle h = new_handle(context, device, false);
    cl_mem a = zeros(N * N);
    /* A step of blocked LU, and of Cholesky. */
    COPIES(0, halfcl_trsm(h, ROWS, HALFCL_LEFT, HALFCL_LOWER, PLAIN, HALFCL_UNIT, B, REST, 1, a, 0, N, a, RIGHT, N,
                          NO_EVENTS));
    COPIES(0,
           halfcl_gemm(h, ROWS, PLAIN, PLAIN, REST, REST, B, -1, a, BELOW, N, a, RIGHT, N, 1, a, CORNER, N, NO_EVENTS));
    COPIES(0, halfcl_ger(h, ROWS, N - 1, N - 1, -1, a, N, N, a, 1, 1, a, N + 1, N, NO_EVENTS));
    COPIES(0, halfcl_syrk(h, ROWS, HALFCL_LOWER, PLAIN, REST, B, -1, a, BELOW, N, 1, a, CORNER, N, NO_EVENTS));
    /* A vector in the triangle that is not stored, and on a unit diagonal. */
    COPIES(0, halfcl_trmv(h, ROWS, HALFCL_LOWER, PLAIN, HALFCL_NON_UNIT, N - 1, a, 0, N, a, 1, 1, NO_EVENTS));
    COPIES(0, halfcl_trmv(h, ROWS, HALFCL_LOWER, PLAIN, HALFCL_UNIT, N, a, 0, N, a, 0, N + 1, NO_EVENTS));
    /* Interleaved vectors and batches, calls exactly in place, and an input that is not read. */
    COPIES(0, halfcl_axpy(h, 1000, 2, a, 0, 2, a, 1, -4, NO_EVENTS));
    COPIES(0, halfcl_gemm_strided_batched(h, ROWS, PLAIN, PLAIN, 8, 8, 8, 1, HALFCL_F16, a, 0, N, 24, HALFCL_F16, a, 8,
                                          N, 24, 0, HALFCL_F16, a, 16, N, 24, 4, NO_EVENTS));
    COPIES(0, halfcl_axpy(h, 1000, 2, a, 5, -3, a, 5, -3, NO_EVENTS));
    COPIES(0, halfcl_omatcopy(h, ROWS, PLAIN, B, B, 2, a, 3, N, a, 3, N, NO_EVENTS));
    COPIES(0, halfcl_axpby(h, 1000, 0, a, 0, 1, 2, a, 1, 1, NO_EVENTS));
    /* A copy leaves out the gaps. */
    COPIES(2 * N, halfcl_axpy(h, N, 2, a, 0, N, a, 0, 1, NO_EVENTS));
    COPIES(2 * B * B, halfcl_omatcopy(h, ROWS, HALFCL_TRANS, B, B, 1, a, 0, N, a, 0, N, NO_EVENTS));
    CHECK(clFinish(halfcl_queue(h)));
    halfcl_destroy(h);
}

static bool ends_soon(cl_event event) {
    cl_int state = CL_QUEUED;
    for (int tries = 0; tries < 20000 && state != CL_COMPLETE; tries++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    }
    return state == CL_COMPLETE;
}

/* A product and a solve. The solve needs scratch for its unknowns, whatever the product does. */
static void with_scratch(halfcl_handle h, cl_uint count, const cl_event *after, cl_event *done) {
    static cl_mem a;
    if (!a) a = zeros(64);
    cl_mem c = zeros(64);
    cl_event product;
    CHECK(halfcl_gemm(h, ROWS, PLAIN, PLAIN, 8, 8, 8, 1, a, 0, 8, a, 0, 8, 0, c, 0, 8, count, after, &product));
    CHECK(halfcl_trsv(h, ROWS, HALFCL_LOWER, PLAIN, HALFCL_UNIT, 8, a, 0, 8, c, 0, 1, 1, &product, done));
    CHECK(clReleaseEvent(product));
}

static void a_call_runs_while_unrelated_ones_are_held_back(void) {
    halfcl_handle h = new_handle(context, device, true);
    cl_event gate = clCreateUserEvent(context, NULL), done;
    for (int held = 0; held < 40; held++) {
        with_scratch(h, 1, &gate, NULL);
        with_scratch(h, 0, NULL, &done);
        CHECK(clFlush(halfcl_queue(h)));
        REQUIRE(ends_soon(done), "the call that waits for nothing");
        CHECK(clReleaseEvent(done));
    }
    /* Calls that wait for each other anyway share their scratch. */
    const long before = layer->buffer_bytes;
    done = gate;
    for (int link = 0; link < 100; link++) with_scratch(h, 1, &done, &done);
    REQUIRE(layer->buffer_bytes - before < MIB, "the scratch of a chain");
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(halfcl_queue(h)));
    halfcl_destroy(h);
}

/* Each of these solves needs 68 MB for its unknowns, or with `growth`, more and more. They are never let go: running
 * them would take a minute, and show no more. */
static void queued_calls_share_their_scratch(bool out_of_order, size_t growth, long most) {
    enum { N = 17000000, CALLS = 30 };
    halfcl_handle h = new_handle(context, device, out_of_order);
    cl_event gate = clCreateUserEvent(context, NULL);
    const size_t bytes = 2 * (N + CALLS * growth);
    cl_mem a = new_buffer(context, bytes, NULL), x = new_buffer(context, bytes, NULL);
    const long before = layer->buffer_bytes;
    for (size_t i = 0; i < CALLS; i++)
        CHECK(halfcl_tbsv(h, ROWS, HALFCL_LOWER, PLAIN, HALFCL_UNIT, N + i * growth, 0, a, 0, 1, x, 0, 1, 1, &gate,
                          NULL));
    printf("30 queued solves made %ld MiB\n", (layer->buffer_bytes - before) / MIB);
    REQUIRE(layer->buffer_bytes - before <= most, "the scratch of queued calls");
}

static void oversized_scratch_goes_at_the_next_smaller_call(void) {
    enum { N = 17000000 };
    halfcl_handle h = new_handle(context, device, false);
    cl_mem a = zeros(N), x = zeros(N);
    CHECK(halfcl_tbsv(h, ROWS, HALFCL_LOWER, PLAIN, HALFCL_UNIT, N, 0, a, 0, 1, x, 0, 1, NO_EVENTS));
    CHECK(clFinish(halfcl_queue(h)));
    const long references = layer->references, before = layer->buffer_bytes;
    CHECK(halfcl_tbsv(h, ROWS, HALFCL_LOWER, PLAIN, HALFCL_UNIT, 8, 0, a, 0, 1, x, 0, 1, NO_EVENTS));
    REQUIRE(layer->buffer_bytes > before && layer->references < references, "a small slot in place of the large one");
    CHECK(clFinish(halfcl_queue(h)));
    halfcl_destroy(h);
}

static void long_transfers_survive_each_failure(void) {
    enum { N = 100000 };
    static float floats[N];
    halfcl_handle h = new_handle(context, device, true);
    cl_mem halves = zeros(N);
    for (int reads = 0; reads < 2; reads++) /* The first round, with no failure, builds the kernel. */
        for (int nth = 0, has_failed = true; has_failed; nth++) {
            const long references = layer->references;
            layer->countdown = nth;
            const halfcl_status status = reads
                                             ? halfcl_read_floats(h, N, halves, 0, floats, NO_EVENTS)
                                             : halfcl_write_floats(h, N, floats, halves, 0, HALFCL_ROUND_UP, NO_EVENTS);
            has_failed = layer->countdown == 0, layer->countdown = 0;
            REQUIRE(status == (nth && has_failed ? INJECTED : HALFCL_SUCCESS), "the status");
            REQUIRE(!nth || layer->references == references, layer->failed);
        }
    halfcl_destroy(h);
}

int main(void) {
    layer = dlsym(dlopen(getenv("OPENCL_DYLIB_PATH"), RTLD_NOW), "layer");
    REQUIRE(layer, "OPENCL_DYLIB_PATH");
    device = default_device(), context = new_context(device);
    /* Keeps the programs for the others. */
    new_handle(context, device, false);
    only_an_input_that_is_overwritten_is_copied();
    long_transfers_survive_each_failure();
    a_call_runs_while_unrelated_ones_are_held_back();
    oversized_scratch_goes_at_the_next_smaller_call();
    queued_calls_share_their_scratch(false, 0, 70L * MIB);
    queued_calls_share_their_scratch(true, 0, 256L * MIB);
    queued_calls_share_their_scratch(false, MIB, 5 * 4 * (17000000L + 29 * MIB));
    fflush(stdout);
    /* The driver's own clean-up would wait for the calls that are still held back. */
    _Exit(0);
}
