/* Every routine on out-of-order queues, sub-buffers, under-aligned host memory and a context of two devices gives
 * the bits that it gives plainly. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "routines.h"

static uint64_t expected[256];

static void require_expected(Call *call) {
    for (int routine = 0; routine < routine_count(); routine++)
        REQUIRE(result_of(routine, call) == expected[routine], routine_name(routine));
}

static cl_int state_of(cl_event event) {
    cl_int state;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return state;
}

/* Each routine waits for writes that a user event holds back. A call that waited for them would hang here. */
static void calls_return_at_once_and_honour_their_wait_lists(halfcl_handle h) {
    Call call = new_call(h, LARGE_SIDE);
    const cl_mem buffers[] = {call.a, call.b, call.out};
    const size_t bytes = bytes_for(LARGE_SIDE);
    cl_half *contents[3], *zeros = calloc(bytes, 1), *seen = malloc(bytes);
    for (int i = 0; i < 3; i++) contents[i] = contents_for(LARGE_SIDE, i);
    for (int routine = 0; routine < routine_count(); routine++) {
        cl_event gate = clCreateUserEvent(halfcl_context(h), NULL), written[3];
        for (int i = 0; i < 3; i++)
            CHECK(clEnqueueWriteBuffer(halfcl_queue(h), buffers[i], CL_TRUE, 0, bytes, zeros, 0, NULL, NULL));
        for (int i = 0; i < 3; i++)
            CHECK(clEnqueueWriteBuffer(halfcl_queue(h), buffers[i], CL_FALSE, 0, bytes, contents[i], 1, &gate,
                                       &written[i]));
        if (routine_blocks(routine)) CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        /* The event replaces one in the wait list. */
        call.num_events = 3, call.wait_list = written, call.event = &written[1];
        REQUIRE(run_routine(routine, &call) == HALFCL_SUCCESS, routine_name(routine));
        if (!routine_blocks(routine)) {
            CHECK(clFlush(halfcl_queue(h)));
            nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
            REQUIRE(state_of(written[1]) > CL_COMPLETE, routine_name(routine));
            CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        }
        CHECK(clEnqueueReadBuffer(halfcl_queue(h), call.out, CL_TRUE, 0, bytes, seen, 1, &written[1], NULL));
        REQUIRE(hash_bytes(1, seen, bytes) == expected[routine], routine_name(routine));
    }
}

/* All routines are let go together, each with an output of its own, so that they compete for the scratch. */
static void calls_at_the_same_time_keep_their_scratch_apart(halfcl_handle h) {
    Call calls[256];
    cl_event gate = clCreateUserEvent(halfcl_context(h), NULL);
    /* Those that wait go first: an out-of-order queue need not let them overtake the others, and Mesa's does not. */
    for (int routine = 0; routine < routine_count(); routine++) {
        calls[routine] = new_call(h, LARGE_SIDE);
        if (routine_blocks(routine)) CHECK(run_routine(routine, &calls[routine]));
    }
    for (int routine = 0; routine < routine_count(); routine++) {
        calls[routine].num_events = 1, calls[routine].wait_list = &gate;
        if (!routine_blocks(routine)) CHECK(run_routine(routine, &calls[routine]));
    }
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(halfcl_queue(h)));
    for (int routine = 0; routine < routine_count(); routine++) {
        REQUIRE(hash_of_output(&calls[routine]) == expected[routine], routine_name(routine));
        release_call(&calls[routine]);
    }
}

static void sub_buffers_and_host_memory_work(halfcl_handle h) {
    const size_t bytes = bytes_for(LARGE_SIDE), apart = (bytes / 4096 + 1) * 4096;
    cl_mem parent = new_buffer(halfcl_context(h), 4 * apart, NULL), parts[3], hosted[3];
    for (int i = 0; i < 3; i++) {
        cl_int status;
        parts[i] = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){(i + 1) * apart, bytes}, &status);
        CHECK(status);
        CHECK(clEnqueueWriteBuffer(halfcl_queue(h), parts[i], CL_TRUE, 0, bytes, contents_for(LARGE_SIDE, i), 0, NULL,
                                   NULL));
        void *memory = memcpy((char *)malloc(bytes + 2) + 2, contents_for(LARGE_SIDE, i), bytes);
        hosted[i] = clCreateBuffer(halfcl_context(h), CL_MEM_USE_HOST_PTR, bytes, memory, &status);
        CHECK(status);
    }
    require_expected(&(Call){.handle = h, .side = LARGE_SIDE, .a = parts[0], .b = parts[1], .out = parts[2]});
    require_expected(&(Call){.handle = h, .side = LARGE_SIDE, .a = hosted[0], .b = hosted[1], .out = hosted[2]});
}

/* A few routines only, since each device compiles for itself. */
static void each_device_of_a_context_works(cl_device_id device) {
    cl_platform_id platform;
    cl_device_id devices[2];
    cl_uint count;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
    REQUIRE(count >= 2, "the platform's devices");
    cl_int status;
    cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, &status);
    CHECK(status);
    Call one = new_call(new_handle(context, devices[1], false), LARGE_SIDE), other = one;
    other.handle = new_handle(context, devices[0], false);
    Call alone = new_call(new_handle(new_context(devices[0]), devices[0], false), LARGE_SIDE);
    for (int routine = 0; routine < routine_count(); routine++)
        if (strstr("axpy dot amax gemv", routine_name(routine))) {
            const uint64_t wanted = result_of(routine, &alone);
            REQUIRE(result_of(routine, &one) == wanted && result_of(routine, &other) == wanted, routine_name(routine));
        }
}

int main(int argc, char **argv) {
    cl_device_id device = default_device();
    if (argc > 1 && !strcmp(argv[1], "two-devices")) return each_device_of_a_context_works(device), 0;
    cl_context context = new_context(device);
    Call plain = new_call(new_handle(context, device, false), LARGE_SIDE);
    for (int routine = 0; routine < routine_count(); routine++) expected[routine] = result_of(routine, &plain);

    halfcl_handle unordered = new_handle(context, device, true);
    calls_return_at_once_and_honour_their_wait_lists(unordered);
    calls_at_the_same_time_keep_their_scratch_apart(unordered);
    sub_buffers_and_host_memory_work(plain.handle);
    return 0;
}
