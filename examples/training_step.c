/* A mixed-precision training step: half gradients, computed at a loss scale, go into float weights. If they have
 * overflowed, the scale is halved and the step is tried again. */
#include <math.h>

#include "check.h"

enum { N = 1000 };

int main(void) {
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    cl_context context = halfcl_context(h);
    float start[N];
    for (int i = 0; i < N; i++) start[i] = 3.0f;
    cl_mem weights = new_buffer(context, sizeof start, start), largest = new_buffer(context, sizeof(cl_half), NULL);
    cl_mem half_weights = new_buffer(context, N * sizeof(cl_half), NULL);
    cl_mem gradients = new_buffer(context, N * sizeof(cl_half), NULL);
    CHECK(halfcl_cast(h, N, HALFCL_F32, weights, 0, 1, HALFCL_F16, half_weights, 0, 1, HALFCL_ROUND_NEAREST, 0, NULL,
                      NULL));

    const float rate = 0.125f;
    float scale = 65536.0f, norm;
    for (;; scale /= 2) {
        /* The backward pass. For the loss |w|^2 / 2, the gradient is w. */
        CHECK(halfcl_axpby(h, N, scale, half_weights, 0, 1, 0.0f, gradients, 0, 1, 0, NULL, NULL));
        CHECK(halfcl_norm_inf(h, N, gradients, 0, 1, HALFCL_F16, largest, 0, 0, NULL, NULL));
        CHECK(halfcl_read_floats(h, 1, largest, 0, &norm, 0, NULL, NULL));
        if (isfinite(norm)) break;
        printf("The gradients overflow at scale %g\n", scale);
    }
    CHECK(halfcl_axpby_ex(h, N, -rate / scale, HALFCL_F16, gradients, 0, 1, 1.0f, HALFCL_F32, weights, 0, 1, 0, NULL,
                          NULL));
    CHECK(halfcl_cast(h, N, HALFCL_F32, weights, 0, 1, HALFCL_F16, half_weights, 0, 1, HALFCL_ROUND_NEAREST, 0, NULL,
                      NULL));

    float weight;
    CHECK(halfcl_read_floats(h, 1, half_weights, 0, &weight, 0, NULL, NULL));
    printf("At scale %g a weight goes from 3 to %g\n", scale, weight);

    CHECK(clReleaseMemObject(weights));
    CHECK(clReleaseMemObject(half_weights));
    CHECK(clReleaseMemObject(gradients));
    CHECK(clReleaseMemObject(largest));
    halfcl_destroy(h);
    return 0;
}
