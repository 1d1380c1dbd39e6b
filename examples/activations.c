/* tanh and sigmoid far from zero, with floating-point traps on. On a CPU runtime the textbook sigmoid would end
 * this program, since exp(90) overflows on the way to a harmless result. */
#define _GNU_SOURCE
#include <fenv.h>
#include <float.h>

#include "check.h"

/* Standard C has no way to do this, and macOS has none of its own. */
static void turn_traps_on(void) {
#if defined(_WIN32)
    _controlfp(_EM_DENORMAL | _EM_UNDERFLOW | _EM_INEXACT, _MCW_EM);
#elif defined(__linux__)
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#endif
}

int main(void) {
    turn_traps_on();
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));

    enum { N = 3 };
    const float inputs[N] = {-90, 0, 90};
    float out[2 * N];
    cl_mem x = new_buffer(halfcl_context(h), N * sizeof(cl_half), NULL);
    cl_mem y = new_buffer(halfcl_context(h), 2 * N * sizeof(cl_half), NULL);
    CHECK(halfcl_write_floats(h, N, inputs, x, 0, HALFCL_ROUND_NEAREST, 0, NULL, NULL));
    CHECK(halfcl_unary(h, HALFCL_UNARY_TANH, N, x, 0, 1, y, 0, 1, 0, NULL, NULL));
    CHECK(halfcl_unary(h, HALFCL_UNARY_SIGMOID, N, x, 0, 1, y, N, 1, 0, NULL, NULL));
    CHECK(halfcl_read_floats(h, 2 * N, y, 0, out, 0, NULL, NULL));
    printf("At -90, 0 and 90, tanh is %g %g %g and sigmoid is %g %g %g\n", out[0], out[1], out[2], out[3], out[4],
           out[5]);

    CHECK(clReleaseMemObject(x));
    CHECK(clReleaseMemObject(y));
    halfcl_destroy(h);
    return 0;
}
