/* 16 threads that all make their first call together get the bits of a serial run: on one handle, in order and
 * out of order, and on a handle each. They also share one buffer for their transfers. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include "routines.h"

enum { THREADS = 16, SIDE = 100 };

static cl_device_id device;
static cl_context context;
static halfcl_handle shared;
static pthread_barrier_t start;
static uint64_t results[THREADS][256];

static void *work(void *mine) {
    uint64_t *out = mine;
    const int thread = (int)((out - results[0]) / 256);
    pthread_barrier_wait(&start);
    Call call = new_call(shared ? shared : new_handle(context, device, false), SIDE);
    /* Half of the threads go through the routines in step, and the others each start elsewhere. */
    for (int i = 0; i < routine_count(); i++) {
        int routine = (i + thread % 2 * thread * 5) % routine_count();
        out[routine] = result_of(routine, &call);
    }
    release_call(&call);
    if (!shared) halfcl_destroy(call.handle);
    return NULL;
}

/* A part is more than one piece of a transfer. */
enum { PART = 600001, SHARERS = 6 };
static cl_mem parts;
static float pattern[PART];

/* Part 0 is only read, by all threads at once. Each thread has another to itself, which it writes and doubles while the
 * others do the same beside it. */
static void *transfer(void *number) {
    const size_t mine = (size_t)number * PART;
    halfcl_handle h = shared ? shared : new_handle(context, device, false);
    float *seen = malloc(sizeof pattern);
    pthread_barrier_wait(&start);
    for (int round = 0; round < 100; round++) {
        const size_t n = round % 10 ? 1000 : PART;
        CHECK(halfcl_read_floats(h, n, parts, 0, seen, 0, NULL, NULL));
        REQUIRE(!memcmp(seen, pattern, n * sizeof *seen), "the part that all read");
        cl_event doubled;
        CHECK(halfcl_write_floats(h, n, pattern, parts, mine, HALFCL_ROUND_NEAREST, 0, NULL, NULL));
        CHECK(halfcl_scal(h, n, 2, parts, mine, 1, 0, NULL, &doubled));
        CHECK(halfcl_read_floats(h, n, parts, mine, seen, 1, &doubled, NULL));
        CHECK(clReleaseEvent(doubled));
        for (size_t i = 0; i < n; i++) REQUIRE(seen[i] == 2 * pattern[i], "a thread's own part");
    }
    free(seen);
    if (!shared) halfcl_destroy(h);
    return NULL;
}

static void transfers_share_a_buffer(void) {
    for (size_t i = 0; i < PART; i++) pattern[i] = i % 2039;
    context = new_context(device);
    parts = new_buffer(context, (SHARERS + 1) * PART * sizeof(cl_half), NULL);
    pthread_barrier_init(&start, NULL, SHARERS);
    for (int round = 0; round < 3; round++) {
        halfcl_handle h = new_handle(context, device, round == 1);
        CHECK(halfcl_write_floats(h, PART, pattern, parts, 0, HALFCL_ROUND_NEAREST, 0, NULL, NULL));
        shared = round < 2 ? h : NULL;
        pthread_t threads[SHARERS];
        for (size_t t = 0; t < SHARERS; t++)
            REQUIRE(!pthread_create(&threads[t], NULL, transfer, (void *)(t + 1)), "a thread");
        for (size_t t = 0; t < SHARERS; t++) pthread_join(threads[t], NULL);
    }
    pthread_barrier_destroy(&start);
}

int main(int argc, char **argv) {
    device = default_device();
    if (argc > 1 && !strcmp(argv[1], "transfers")) return transfers_share_a_buffer(), 0;
    Call serial = new_call(new_handle(new_context(device), device, false), SIDE);
    pthread_barrier_init(&start, NULL, THREADS);
    for (int round = 0; round < 3; round++) {
        context = new_context(device);
        shared = round < 2 ? new_handle(context, device, round) : NULL;
        pthread_t threads[THREADS];
        for (int t = 0; t < THREADS; t++) REQUIRE(!pthread_create(&threads[t], NULL, work, results[t]), "a thread");
        for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
        for (int routine = 0; routine < routine_count(); routine++) {
            const uint64_t expected = result_of(routine, &serial);
            for (int t = 0; t < THREADS; t++) REQUIRE(results[t][routine] == expected, routine_name(routine));
        }
    }
    return 0;
}
