/* The forward pass of a two-layer network with half weights, on a batch of inputs. Its weights compute XOR. */
#include "check.h"

enum { BATCH = 4, INPUTS = 2, HIDDEN = 2 };

static halfcl_tensor matrix(halfcl_handle h, halfcl_type type, size_t rows, size_t columns) {
    cl_mem buffer = new_buffer(halfcl_context(h), rows * columns * (type == HALFCL_F16 ? 2 : 4), NULL);
    return halfcl_dense(buffer, 0, type, 2, (size_t[]){rows, columns});
}

static halfcl_tensor upload(halfcl_handle h, size_t rows, size_t columns, const float *values) {
    halfcl_tensor x = matrix(h, HALFCL_F16, rows, columns);
    CHECK(halfcl_write_floats(h, rows * columns, values, x.buffer, 0, HALFCL_ROUND_NEAREST, 0, NULL, NULL));
    return x;
}

int main(void) {
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    halfcl_tensor x = upload(h, BATCH, INPUTS, (const float[]){0, 0, 0, 1, 1, 0, 1, 1});
    halfcl_tensor w1 = upload(h, INPUTS, HIDDEN, (const float[]){1, 1, 1, 1});
    halfcl_tensor b1 = upload(h, 1, HIDDEN, (const float[]){0, -1}), w2 = upload(h, HIDDEN, 1, (const float[]){1, -2});
    halfcl_tensor hidden = matrix(h, HALFCL_F16, BATCH, HIDDEN), out = matrix(h, HALFCL_F32, BATCH, 1);

    /* hidden = relu(x w1 + b1). The bias is broadcast over the rows, and added before the one rounding. */
    CHECK(halfcl_tensor_matmul(h, 1.0f, &x, &w1, &b1, 0.0f, NULL, HALFCL_UNARY_RELU, &hidden, 0, NULL, NULL));
    /* out = hidden w2, kept in float. */
    CHECK(halfcl_tensor_matmul(h, 1.0f, &hidden, &w2, NULL, 0.0f, NULL, 0, &out, 0, NULL, NULL));

    float y[BATCH];
    CHECK(clEnqueueReadBuffer(halfcl_queue(h), out.buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));
    printf("00 -> %g, 01 -> %g, 10 -> %g, 11 -> %g\n", y[0], y[1], y[2], y[3]);

    const halfcl_tensor all[] = {x, w1, b1, w2, hidden, out};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) CHECK(clReleaseMemObject(all[i].buffer));
    halfcl_destroy(h);
    return 0;
}
