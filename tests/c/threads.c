/* 16 threads that all make their first call together get the bits of a serial run: on one handle, in order and
 * out of order, and on a handle each. */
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

int main(void) {
    device = default_device();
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
