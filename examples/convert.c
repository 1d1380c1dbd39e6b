/* Conversion on the host. It needs no OpenCL, neither to build nor to run. */
#include <halfcl_convert.h>
#include <stdio.h>

int main(void) {
    printf("0.3 is the half 0x%04x, which is %.10f\n", halfcl_from_float(0.3f),
           halfcl_to_float(halfcl_from_float(0.3f)));

    enum { N = 4 };
    const float values[N] = {1.0007f, -2049.0f, 1e-8f, 1e6f};
    const char *const names[] = {"nearest", "to zero", "up", "down", "saturate"};
    for (halfcl_rounding mode = HALFCL_ROUND_NEAREST; mode <= HALFCL_ROUND_SATURATE; mode++) {
        uint16_t halves[N];
        float back[N];
        if (halfcl_from_floats(N, values, halves, mode) != HALFCL_SUCCESS ||
            halfcl_to_floats(N, halves, back) != HALFCL_SUCCESS) {
            fprintf(stderr, "%s\n", halfcl_last_error());
            return 1;
        }
        printf("%-8s %g %g %g %g\n", names[mode], back[0], back[1], back[2], back[3]);
    }
    return 0;
}
