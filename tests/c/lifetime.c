/* Reference counts, memory over many contexts, forking, and leaving with work pending. Run on PoCL, whose counts
 * are exact. */
#define _POSIX_C_SOURCE 200809L
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "routines.h"

static void queued_work_outlives_the_handle_and_the_counts_come_back(cl_device_id device, bool out_of_order) {
    cl_context context = new_context(device);
    cl_command_queue queue = new_queue(context, device, out_of_order);
    halfcl_handle h;
    CHECK(halfcl_create(queue, &h));
    Call call = new_call(h, LARGE_SIDE);
    cl_event gate = clCreateUserEvent(context, NULL), last = gate;
    CHECK(clRetainEvent(gate));
    for (int routine = 0; routine < routine_count(); routine++) {
        if (routine_blocks(routine)) continue;
        cl_event previous = last;
        call.num_events = 1, call.wait_list = &previous, call.event = &last;
        CHECK(run_routine(routine, &call));
        CHECK(clReleaseEvent(previous));
    }
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    halfcl_destroy(h);
    CHECK(clWaitForEvents(1, &last));
    CHECK(clFinish(queue));
    CHECK(clReleaseEvent(last));
    CHECK(clReleaseEvent(gate));

    /* Any buffer, program or event that is left would hold the context. Only the queue may. PoCL lets go late. */
    release_call(&call);
    cl_uint on_context, on_queue;
    for (int tries = 0; tries < 500; tries++) {
        CHECK(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof on_context, &on_context, NULL));
        CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof on_queue, &on_queue, NULL));
        if (on_context == 2 && on_queue == 1) return;
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    REQUIRE(on_context == 2 && on_queue == 1, "the reference counts");
}

static long peak_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* The bound is 5 KiB a round, less than the binary of one program. */
static void a_thousand_contexts_keep_memory_flat(cl_device_id device) {
    long settled = 0;
    for (int round = 0; round < 1000; round++) {
        cl_context context = new_context(device);
        Call call = new_call(new_handle(context, device, false), SMALL_SIDE);
        result_of(0, &call);
        release_call(&call);
        halfcl_destroy(call.handle);
        CHECK(clReleaseContext(context));
        if (round == 200) settled = peak_kib();
    }
    printf("800 contexts added %ld KiB\n", peak_kib() - settled);
    REQUIRE(peak_kib() - settled < 4000, "the growth in KiB");
}

static void a_forked_child_converts(void) {
    static float floats[1 << 20] = {0.3f};
    static cl_half halves[1 << 20];
    CHECK(halfcl_from_floats(1 << 20, floats, halves, HALFCL_ROUND_DOWN));
    if (fork() == 0) _exit(halfcl_from_floats(1 << 20, floats, halves, HALFCL_ROUND_NEAREST) || halves[0] != 0x34cd);
    int outcome;
    REQUIRE(wait(&outcome) > 0 && outcome == 0, "the child");
}

int main(void) {
    cl_device_id device = default_device();
    a_thousand_contexts_keep_memory_flat(device);
    queued_work_outlives_the_handle_and_the_counts_come_back(device, false);
    queued_work_outlives_the_handle_and_the_counts_come_back(device, true);
    a_forked_child_converts();
    /* Leaves with a live handle and no clean-up. */
    Call call = new_call(new_handle(new_context(device), device, false), SMALL_SIDE);
    result_of(0, &call);
    exit(0);
}
