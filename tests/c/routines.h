/* Every device routine behind one signature, and what else the C tests share. */
#ifndef ROUTINES_H
#define ROUTINES_H

#include <stdbool.h>
#include <string.h>

#include "../../examples/check.h"

#define REQUIRE(condition, about)                                                                                   \
    ((condition)                                                                                                    \
         ? (void)0                                                                                                  \
         : (fprintf(stderr, "%s:%d: %s: not %s. %s\n", __FILE__, __LINE__, about, #condition, halfcl_last_error()), \
            exit(EXIT_FAILURE)))

/* Vectors have side^2 elements and matrices are side by side. This side leaves tails; the other also makes
 * routines take several launches and scratch. */
enum { SMALL_SIDE = 37, LARGE_SIDE = 301 };

typedef struct {
    halfcl_handle handle;
    size_t side;
    /* Two inputs and what is written, each of bytes_for(side). Routines with two outputs write both halves of it. */
    cl_mem a, b, out;
    cl_uint num_events;
    const cl_event *wait_list;
    cl_event *event;
    /* 0 for valid arguments, with which all results are finite. Otherwise the state from which extreme ones are drawn.
     */
    uint64_t wild;
} Call;

int routine_count(void);
const char *routine_name(int routine);
/* The two transfers, which wait. */
bool routine_blocks(int routine);
halfcl_status run_routine(int routine, Call *call);

size_t bytes_for(size_t side);
/* What a, b and out hold at first, for `which` of 0, 1 and 2. The caller frees it. */
cl_half *contents_for(size_t side, int which);
Call new_call(halfcl_handle handle, size_t side);
void release_call(Call *call);
/* Restores `out`, runs the routine to its end, and returns a hash of `out`. */
uint64_t result_of(int routine, Call *call);
uint64_t hash_of_output(const Call *call);

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t next_random(uint64_t *state);

/* The device that halfcl_create_default picks. */
cl_device_id default_device(void);
cl_context new_context(cl_device_id device);
cl_command_queue new_queue(cl_context context, cl_device_id device, bool out_of_order);
/* A handle that holds the only reference to its queue. */
halfcl_handle new_handle(cl_context context, cl_device_id device, bool out_of_order);

#endif
