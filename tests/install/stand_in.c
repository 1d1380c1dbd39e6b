/* A program for CLBlast, with the stand-in linked first. CLBlast itself would refuse halves on PoCL. */
#include "check.h"

/* After check.h, which sets the version of OpenCL. */
#include <clblast_c.h>

int main(void) {
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    cl_command_queue queue = halfcl_queue(h);
    cl_half half = halfcl_from_float(1.5f);
    cl_mem x = new_buffer(halfcl_context(h), sizeof half, &half);
    CHECK(CLBlastHscal(1, halfcl_from_float(3), x, 0, 1, &queue, NULL));
    CHECK(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, sizeof half, &half, 0, NULL, NULL));
    printf("Half gives %g, and float status %d\n", halfcl_to_float(half), CLBlastSscal(0, 1, x, 0, 1, &queue, NULL));
    return CLBlastClearCache();
}
