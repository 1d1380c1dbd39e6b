/* The forward pass of a two-layer network with half weights, on a batch of inputs. Its weights compute XOR. */
#include "check.h"

enum { BATCH = 4, INPUTS = 2, HIDDEN = 2 };

static cl_mem upload(halfcl_handle h, size_t n, const float *values) {
    cl_mem buffer = new_buffer(halfcl_context(h), n * sizeof(cl_half), NULL);
    CHECK(halfcl_write_floats(h, n, values, buffer, 0, HALFCL_ROUND_NEAREST, 0, NULL, NULL));
    return buffer;
}

int main(void) {
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    cl_mem x = upload(h, BATCH * INPUTS, (const float[]){0, 0, 0, 1, 1, 0, 1, 1});
    cl_mem w1 = upload(h, HIDDEN * INPUTS, (const float[]){1, 1, 1, 1}), b1 = upload(h, HIDDEN, (const float[]){0, -1});
    cl_mem w2 = upload(h, HIDDEN, (const float[]){1, -2});
    cl_mem hidden = new_buffer(halfcl_context(h), BATCH * HIDDEN * sizeof(cl_half), NULL);
    cl_mem out = new_buffer(halfcl_context(h), BATCH * sizeof(float), NULL);

    /* hidden = relu(x w1^T + b1). The bias goes in first, and is added before the one rounding. */
    for (int row = 0; row < BATCH; row++)
        CHECK(halfcl_copy(h, HIDDEN, b1, 0, 1, hidden, row * HIDDEN, 1, 0, NULL, NULL));
    CHECK(halfcl_gemm(h, HALFCL_ROW_MAJOR, HALFCL_NO_TRANS, HALFCL_TRANS, BATCH, HIDDEN, INPUTS, 1.0f, x, 0, INPUTS, w1,
                      0, INPUTS, 1.0f, hidden, 0, HIDDEN, 0, NULL, NULL));
    CHECK(halfcl_unary(h, HALFCL_UNARY_RELU, BATCH * HIDDEN, hidden, 0, 1, hidden, 0, 1, 0, NULL, NULL));
    /* out = hidden w2, kept in float. */
    CHECK(halfcl_gemv_ex(h, HALFCL_ROW_MAJOR, HALFCL_NO_TRANS, BATCH, HIDDEN, 1.0f, HALFCL_F16, hidden, 0, HIDDEN,
                         HALFCL_F16, w2, 0, 1, 0.0f, HALFCL_F32, out, 0, 1, 0, NULL, NULL));

    float y[BATCH];
    CHECK(clEnqueueReadBuffer(halfcl_queue(h), out, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));
    printf("00 -> %g, 01 -> %g, 10 -> %g, 11 -> %g\n", y[0], y[1], y[2], y[3]);

    const cl_mem all[] = {x, w1, b1, w2, hidden, out};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) CHECK(clReleaseMemObject(all[i]));
    halfcl_destroy(h);
    return 0;
}
