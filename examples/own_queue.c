/* halfcl on the program's own queue, out of order where the device allows it, with events between the steps. */
#include "check.h"

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    cl_command_queue_properties allowed;
    cl_int status;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof allowed, &allowed, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue =
        clCreateCommandQueue(context, device, allowed & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
    CHECK(status);
    halfcl_handle h;
    CHECK(halfcl_create(queue, &h));

    enum { N = 4 };
    const float values[N] = {1, -7, 3, 5};
    cl_half halves[N];
    CHECK(halfcl_from_floats(N, values, halves, HALFCL_ROUND_NEAREST));
    cl_mem x = new_buffer(context, sizeof halves, NULL), y = new_buffer(context, sizeof halves, NULL);
    cl_mem index = new_buffer(context, sizeof(cl_ulong), NULL);

    /* The upload and the fill may run side by side; everything after them waits for what it needs. */
    enum { UPLOADED, FILLED, ADDED, SEARCHED, STEPS };
    cl_event done[STEPS];
    cl_ulong where;
    CHECK(clEnqueueWriteBuffer(queue, x, CL_FALSE, 0, sizeof halves, halves, 0, NULL, &done[UPLOADED]));
    CHECK(halfcl_fill(h, N, 10.0f, y, 0, 1, 0, NULL, &done[FILLED]));
    CHECK(halfcl_axpy(h, N, 2.0f, x, 0, 1, y, 0, 1, 2, &done[UPLOADED], &done[ADDED]));
    CHECK(halfcl_amax(h, N, y, 0, 1, HALFCL_U64, index, 0, 1, &done[ADDED], &done[SEARCHED]));
    CHECK(clEnqueueReadBuffer(queue, index, CL_TRUE, 0, sizeof where, &where, 1, &done[SEARCHED], NULL));
    printf("2 x + 10 is largest at index %d\n", (int)where);

    for (int step = 0; step < STEPS; step++) CHECK(clReleaseEvent(done[step]));
    CHECK(clReleaseMemObject(x));
    CHECK(clReleaseMemObject(y));
    CHECK(clReleaseMemObject(index));
    halfcl_destroy(h);
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    return 0;
}
