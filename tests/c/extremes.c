/* Seeded extreme sizes, offsets, increments and enumerators for every routine: each call is computed within its
 * buffers, or is refused with a message and changes nothing. Oclgrind sees stray reads too.
 *
 *     test-extremes ROUNDS
 */
#include "routines.h"

enum { SIDE = 9, GUARD = 4096, ALL = 7 * GUARD };

int main(int argc, char **argv) {
    const int rounds = argc > 1 ? atoi(argv[1]) : 0;
    static unsigned char before[ALL], after[ALL];
    memset(before, 0x34, ALL);
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    cl_mem parent = new_buffer(halfcl_context(h), ALL, before), parts[3];
    for (int i = 0; i < 3; i++) {
        const cl_buffer_region region = {(2 * i + 1) * GUARD, bytes_for(SIDE)};
        parts[i] = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    }
    Call call = {.handle = h, .side = SIDE, .a = parts[0], .b = parts[1], .out = parts[2], .wild = 2027};
    int computed = 0, refused = 0;
    for (int routine = 0; routine < routine_count(); routine++)
        for (int round = 0; round < rounds; round++) {
            const halfcl_status status = run_routine(routine, &call);
            const char *name = routine_name(routine);
            CHECK(clEnqueueReadBuffer(halfcl_queue(h), parent, CL_TRUE, 0, ALL, after, 0, NULL, NULL));
            if (status == HALFCL_SUCCESS) {
                computed++;
                memcpy(before + 5 * GUARD, after + 5 * GUARD, bytes_for(SIDE));
            } else {
                refused++;
                const bool is_bad_argument = status <= HALFCL_NULL_ARGUMENT && status >= HALFCL_INVALID_SIZE;
                REQUIRE(is_bad_argument || status == HALFCL_INVALID_SHAPE, name);
                REQUIRE(!strncmp(halfcl_last_error(), name, strlen(name)), name);
            }
            REQUIRE(!memcmp(before, after, ALL), name);
        }
    printf("%d calls computed and %d refused\n", computed, refused);
    REQUIRE(computed > rounds && refused > rounds, "the mix of calls");
    return 0;
}
