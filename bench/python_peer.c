/* The calls that python.py times, as a C program makes them: without events. */
#define _POSIX_C_SOURCE 200809L
#include <halfcl.h>
#include <stdlib.h>
#include <time.h>

#define NO_EVENTS 0, NULL, NULL

static halfcl_handle h;
static cl_mem x, y, z;
static size_t n;
static halfcl_tensor x_matrix, y_matrix, z_matrix, y_row, y_scalar, z_row, x_image, y_weights, z_image;

/* Three buffers, each of `side` x `side` halves. The side is a multiple of 4. */
halfcl_status prepare(cl_command_queue queue, cl_mem x_buffer, cl_mem y_buffer, cl_mem z_buffer, size_t side) {
    x = x_buffer, y = y_buffer, z = z_buffer, n = side * side;
    const size_t square[] = {side, side}, row[] = {1, side}, image[] = {1, 16, side / 4, side / 4};
    x_matrix = halfcl_dense(x, 0, HALFCL_F16, 2, square);
    y_matrix = halfcl_dense(y, 0, HALFCL_F16, 2, square);
    z_matrix = halfcl_dense(z, 0, HALFCL_F16, 2, square);
    y_row = halfcl_dense(y, 0, HALFCL_F16, 2, row);
    y_scalar = halfcl_dense(y, 0, HALFCL_F16, 0, NULL);
    z_row = halfcl_dense(z, 0, HALFCL_F16, 2, row);
    x_image = halfcl_dense(x, 0, HALFCL_F16, 4, image);
    y_weights = halfcl_dense(y, 0, HALFCL_F16, 4, (size_t[]){16, 16, 1, 1});
    z_image = halfcl_dense(z, 0, HALFCL_F16, 4, image);
    halfcl_destroy(h);
    return halfcl_create(queue, &h);
}

/* The time of one call. Each turn makes `calls` of them, and then waits. */
double seconds(halfcl_status (*call)(void), int turns, int calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int turn = 0; turn < turns; turn++) {
        for (int i = 0; i < calls; i++)
            if (call() != HALFCL_SUCCESS) abort();
        clFinish(halfcl_queue(h));
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9) / (turns * calls);
}

halfcl_status c_axpy(void) { return halfcl_axpy(h, n, 0.5f, x, 0, 1, z, 0, 1, NO_EVENTS); }
halfcl_status c_scal(void) { return halfcl_scal(h, n, -1.0f, z, 0, 1, NO_EVENTS); }
halfcl_status c_copy(void) { return halfcl_copy(h, n, x, 0, 1, z, 0, 1, NO_EVENTS); }
halfcl_status c_rot(void) { return halfcl_rot(h, n, y, 0, 1, z, 0, 1, 0.0f, 1.0f, NO_EVENTS); }
halfcl_status c_had(void) { return halfcl_had(h, n, 1.0f, x, 0, 1, y, 0, 1, 0.5f, z, 0, 1, NO_EVENTS); }
halfcl_status c_dot(void) { return halfcl_dot(h, n, x, 0, 1, y, 0, 1, HALFCL_F16, z, 0, NO_EVENTS); }
halfcl_status c_sum(void) { return halfcl_sum(h, n, x, 0, 1, HALFCL_F16, z, 0, NO_EVENTS); }
halfcl_status c_amax(void) { return halfcl_amax(h, n, x, 0, 1, HALFCL_U64, z, 0, NO_EVENTS); }

halfcl_status c_exp(void) { return halfcl_tensor_unary(h, HALFCL_UNARY_EXP, &x_matrix, &z_matrix, NO_EVENTS); }
halfcl_status c_add(void) {
    return halfcl_tensor_binary(h, HALFCL_BINARY_ADD, &x_matrix, &y_row, &z_matrix, NO_EVENTS);
}
halfcl_status c_mul(void) {
    return halfcl_tensor_binary(h, HALFCL_BINARY_MUL, &x_matrix, &y_scalar, &z_matrix, NO_EVENTS);
}
halfcl_status c_mean(void) { return halfcl_tensor_reduce(h, HALFCL_REDUCE_MEAN, &x_matrix, &z_row, NO_EVENTS); }
halfcl_status c_softmax(void) { return halfcl_tensor_softmax(h, 1, 1.0f, &x_matrix, NULL, &z_matrix, NO_EVENTS); }
halfcl_status c_layer_norm(void) {
    return halfcl_tensor_normalize(h, HALFCL_NORM_LAYER, 2, 1e-5f, &x_matrix, &y_row, &y_row, &z_matrix, NO_EVENTS);
}
halfcl_status c_matmul(void) {
    return halfcl_tensor_matmul(h, 1.0f, &x_matrix, &y_matrix, &y_row, 0.0f, NULL, HALFCL_UNARY_RELU, &z_matrix,
                                NO_EVENTS);
}
halfcl_status c_conv2d(void) {
    const halfcl_window window = {.stride = {1, 1}, .dilation = {1, 1}};
    return halfcl_tensor_conv2d(h, &window, 1, &x_image, &y_weights, NULL, NULL, 0, &z_image, NO_EVENTS);
}

/* Makes a call with a new buffer in the place of z. */
static halfcl_status into_new(halfcl_status (*call)(void), size_t bytes) {
    const cl_mem kept = z;
    z = z_matrix.buffer = clCreateBuffer(halfcl_context(h), CL_MEM_READ_WRITE, bytes, NULL, NULL);
    const halfcl_status status = call();
    clReleaseMemObject(z);
    z = z_matrix.buffer = kept;
    return status;
}

halfcl_status c_dot_new(void) { return into_new(c_dot, sizeof(cl_half)); }
halfcl_status c_sum_new(void) { return into_new(c_sum, sizeof(cl_half)); }
halfcl_status c_amax_new(void) { return into_new(c_amax, sizeof(cl_ulong)); }
halfcl_status c_add_new(void) { return into_new(c_add, n * sizeof(cl_half)); }
