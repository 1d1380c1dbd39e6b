#include "routines.h"

uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9u >> 16;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3u;
    return hash;
}

/* `valid`, or in a wild call now and then something extreme, unless that is above `spared` and still allowed. */
static size_t number(Call *c, size_t valid, size_t spared) {
    const size_t one = 1, extremes[] = {0,
                                        1,
                                        2,
                                        valid - 1,
                                        valid + 1,
                                        3 * valid,
                                        -one,
                                        -one - 1,
                                        -valid,
                                        one << 31,
                                        (one << 32) + 1,
                                        one << 40,
                                        (one << 40) + 1,
                                        one << 62,
                                        one << 63,
                                        (one << 63) - 1};
    if (!c->wild || next_random(&c->wild) % 7) return valid;
    size_t extreme = extremes[next_random(&c->wild) % (sizeof extremes / sizeof *extremes)];
    return extreme > spared && extreme <= one << 40 ? valid : extreme;
}

/* The same for an enumerator, of which `count` from `valid` on are in use. */
static int32_t choice(Call *c, int32_t valid, int32_t count) {
    const int32_t extremes[] = {0, -1, valid - 1, valid + 100, INT32_MAX, INT32_MIN};
    if (!c->wild) return valid;
    uint64_t drawn = next_random(&c->wild);
    return drawn % 30 ? valid + (int32_t)(drawn / 30 % count) : extremes[drawn / 30 % 6];
}

#define ANY(valid) number(c, valid, SIZE_MAX)
#define SIDE ANY(c->side)
#define AREA (c->side * c->side)
#define LENGTH ANY(AREA)
/* Billions of terms with increment 0 are valid, and slow. */
#define TERMS number(c, AREA, 3 * AREA)
/* The caller answers for the length of a host array. */
#define LISTED number(c, 2, 2)
#define AT(buffer) (c->wild && next_random(&c->wild) % 50 == 0 ? NULL : c->buffer), ANY(0)
#define VEC(buffer) AT(buffer), (ptrdiff_t)ANY(1)
#define MAT(buffer) AT(buffer), SIDE
#define SECOND_OUT c->out, ANY(2 * AREA), (ptrdiff_t)ANY(1)
#define OFFSETS ((const size_t[]){ANY(0), ANY(AREA)})
#define SCALARS ((const float[]){0.5f, 0.25f})
#define F16 choice(c, HALFCL_F16, 1)
#define F32 choice(c, HALFCL_F32, 1)
#define U64 choice(c, HALFCL_U64, 1)
#define MODE choice(c, HALFCL_ROUND_NEAREST, 5)
#define LAYOUT choice(c, HALFCL_ROW_MAJOR, 2)
#define PLAIN choice(c, HALFCL_NO_TRANS, 3)
#define TRANS choice(c, HALFCL_TRANS, 1)
#define UPLO choice(c, HALFCL_UPPER, 2)
#define LEFT choice(c, HALFCL_LEFT, 2)
#define FORM LAYOUT, UPLO, PLAIN, choice(c, HALFCL_NON_UNIT, 2)
#define TRIANGULAR LAYOUT, LEFT, UPLO, PLAIN, choice(c, HALFCL_NON_UNIT, 2)
#define CONV(stride)                                                                                                \
    &(halfcl_conv) {                                                                                                \
        choice(c, HALFCL_CROSS_CORRELATION, 2), ANY(2), ANY(c->side / 3), ANY(c->side / 3), ANY(3), ANY(3), ANY(1), \
            ANY(1), ANY(stride), ANY(stride), ANY(1), ANY(1)                                                        \
    }
#define CAST(from, to) X(cast, LENGTH, choice(c, from, 1), VEC(a), choice(c, to, 1), VEC(out), MODE)
#define UNARY(op) X(unary, choice(c, HALFCL_UNARY_##op, 1), LENGTH, VEC(b), VEC(out))
#define BINARY(op) X(binary, choice(c, HALFCL_BINARY_##op, 1), LENGTH, VEC(a), VEC(b), VEC(out))
/* Billions of repeated elements are valid too. */
#define EXTENT(valid) number(c, valid, 3 * c->side)
#define TENSOR(buffer, type, rows, columns, row_stride, column_stride)                                        \
    &(halfcl_tensor) {                                                                                        \
        AT(buffer), type, (uint32_t)number(c, 2, 2), {rows, columns}, { ANY(row_stride), ANY(column_stride) } \
    }
#define SQUARE(buffer) TENSOR(buffer, F16, EXTENT(c->side), EXTENT(c->side), c->side, 1)
#define TURNED(buffer) TENSOR(buffer, F16, EXTENT(c->side), EXTENT(c->side), 1, c->side)
#define ROW(buffer) TENSOR(buffer, F16, 1, EXTENT(c->side), 0, 1)
/* A mean of nothing is not finite. */
#define FULL(buffer) TENSOR(buffer, F16, c->side, c->side, c->side, 1)
#define REDUCE(op, type, rows, columns) \
    X(tensor_reduce, choice(c, HALFCL_REDUCE_##op, 1), FULL(b), TENSOR(out, type, EXTENT(rows), EXTENT(columns), 1, 1))
/* Any two halves of b are an index into this. */
#define TABLE TENSOR(b, F16, 1 << 30, EXTENT(c->side), 0, 1)
#define INDICES                                                           \
    &(halfcl_tensor) {                                                    \
        AT(b), choice(c, HALFCL_I32, 1), 1, {EXTENT(c->side)}, { ANY(1) } \
    }
/* Images of 3 x 3 windows, with their channels first or last. */
#define PLANE (c->side / 3)
#define IMAGES(buffer, count, channels, side, ...)                         \
    &(halfcl_tensor) {                                                     \
        AT(buffer), F16, 4, {count, channels, side, side}, { __VA_ARGS__ } \
    }
#define NCHW(buffer, count, channels, side) \
    IMAGES(buffer, count, channels, side, channels *side *side, side *side, ANY(side), 1)
#define NHWC(buffer, count, channels, side) \
    IMAGES(buffer, count, channels, side, channels *side *side, 1, channels *side, ANY(channels))
#define WINDOW                                               \
    &(halfcl_window) {                                       \
        {1, ANY(1)}, {ANY(1), 1}, {ANY(1), 1}, { 1, ANY(1) } \
    }
#define CONV2D(layout, groups)                                                                                     \
    X(tensor_conv2d, WINDOW, ANY(groups), layout(b, 2, 3, PLANE), layout(a, 3, 3 / groups, 3), layout(b, 1, 3, 1), \
      layout(a, 2, 3, PLANE), choice(c, HALFCL_UNARY_RELU, 1), layout(out, 2, 3, PLANE))
#define POOL2D(layout, op)                                                                        \
    X(tensor_pool2d, choice(c, HALFCL_REDUCE_##op, 1), WINDOW, ANY(3), 3, layout(b, 2, 3, PLANE), \
      layout(out, 2, 3, PLANE))

// clang-format off
#define ROUTINES                                                                                               \
    X(axpy, LENGTH, 0.5f, VEC(a), VEC(out))                                                                    \
    X(axpy, ANY(0), 0.5f, VEC(a), VEC(out))                                                                    \
    X(write_floats, LENGTH, floats, AT(out), MODE)                                                             \
    X(read_floats, LENGTH, AT(out), floats)                                                                    \
    CAST(HALFCL_F16, HALFCL_F32) CAST(HALFCL_F32, HALFCL_F16) CAST(HALFCL_F16, HALFCL_F64)                     \
    CAST(HALFCL_F64, HALFCL_F16) CAST(HALFCL_F16, HALFCL_BF16) CAST(HALFCL_BF16, HALFCL_F16)                   \
    X(axpby, LENGTH, 0.5f, VEC(a), 0.25f, VEC(out))                                                            \
    X(axpby_ex, LENGTH, 0.5f, F16, VEC(a), 0.25f, F32, VEC(out))                                               \
    X(scal, LENGTH, 0.5f, VEC(out))                                                                            \
    X(copy, LENGTH, VEC(a), VEC(out))                                                                          \
    X(swap, LENGTH, VEC(out), SECOND_OUT)                                                                      \
    X(rot, LENGTH, VEC(out), SECOND_OUT, 0.6f, 0.8f)                                                           \
    X(fill, LENGTH, 0.3f, VEC(out))                                                                            \
    X(had, LENGTH, 0.5f, VEC(a), VEC(b), 0.25f, VEC(out))                                                      \
    X(axpy_batched, LENGTH, SCALARS, c->a, OFFSETS, (ptrdiff_t)ANY(1), c->out, OFFSETS, (ptrdiff_t)ANY(1), LISTED) \
    X(dot, TERMS, VEC(a), VEC(b), F32, AT(out))                                                                \
    X(dot_ex, TERMS, F32, VEC(a), F16, VEC(b), F32, AT(out))                                                   \
    X(sum, TERMS, VEC(b), F32, AT(out)) X(asum, TERMS, VEC(b), F32, AT(out)) X(nrm2, TERMS, VEC(b), F16, AT(out)) \
    X(norm_inf, LENGTH, VEC(b), F16, AT(out))                                                                  \
    X(amax, LENGTH, VEC(b), U64, AT(out)) X(amin, LENGTH, VEC(b), U64, AT(out))                                \
    X(argmax, LENGTH, VEC(b), U64, AT(out)) X(argmin, LENGTH, VEC(b), U64, AT(out))                            \
    UNARY(NEG) UNARY(ABS) UNARY(FLOOR) UNARY(CEIL) UNARY(TRUNC) UNARY(RINT) UNARY(RELU) UNARY(LOG)             \
    BINARY(ADD) BINARY(SUB) BINARY(MUL) BINARY(DIV) BINARY(MIN) BINARY(MAX) BINARY(POW) BINARY(ATAN2)          \
    X(random_uniform, LENGTH, ANY(7), ANY(9), VEC(out))                                                        \
    X(gemv, LAYOUT, PLAIN, SIDE, SIDE, 0.5f, MAT(b), VEC(a), 0.25f, VEC(out))                                  \
    X(gemv_ex, LAYOUT, TRANS, SIDE, SIDE, 0.5f, F16, MAT(b), F16, VEC(a), 0.25f, F32, VEC(out))                \
    X(gbmv, LAYOUT, PLAIN, SIDE, SIDE, ANY(2), ANY(3), 0.5f, MAT(b), VEC(a), 0.25f, VEC(out))                  \
    X(symv, LAYOUT, UPLO, SIDE, 0.5f, MAT(b), VEC(a), 0.25f, VEC(out))                                         \
    X(sbmv, LAYOUT, UPLO, SIDE, ANY(3), 0.5f, MAT(b), VEC(a), 0.25f, VEC(out))                                 \
    X(spmv, LAYOUT, UPLO, SIDE, 0.5f, AT(b), VEC(a), 0.25f, VEC(out))                                          \
    X(trmv, FORM, SIDE, MAT(a), VEC(out)) X(tbmv, FORM, SIDE, ANY(3), MAT(a), VEC(out))                        \
    X(tpmv, FORM, SIDE, AT(a), VEC(out))                                                                       \
    X(trsv, FORM, SIDE, MAT(a), VEC(out)) X(tbsv, FORM, SIDE, ANY(3), MAT(a), VEC(out))                        \
    X(tpsv, FORM, SIDE, AT(a), VEC(out))                                                                       \
    X(ger, LAYOUT, SIDE, SIDE, 0.5f, VEC(a), VEC(b), MAT(out))                                                 \
    X(syr, LAYOUT, UPLO, SIDE, 0.5f, VEC(b), MAT(out)) X(spr, LAYOUT, UPLO, SIDE, 0.5f, VEC(b), AT(out))       \
    X(syr2, LAYOUT, UPLO, SIDE, 0.5f, VEC(a), VEC(b), MAT(out))                                                \
    X(spr2, LAYOUT, UPLO, SIDE, 0.5f, VEC(a), VEC(b), AT(out))                                                 \
    X(gemm, LAYOUT, PLAIN, TRANS, SIDE, SIDE, SIDE, 0.5f, MAT(a), MAT(b), 0.25f, MAT(out))                     \
    X(gemm, LAYOUT, PLAIN, PLAIN, SIDE, ANY(3), SIDE, 0.5f, MAT(a), MAT(b), 0.0f, MAT(out))                    \
    X(gemm_ex, LAYOUT, TRANS, PLAIN, ANY(7), ANY(7), ANY(AREA / 7), 0.5f, F16, AT(a), ANY(7), F16, AT(b), ANY(7), \
      0.25f, F32, MAT(out))                                                                                    \
    X(gemm_strided_batched, LAYOUT, PLAIN, PLAIN, SIDE, SIDE, SIDE, 0.5f, F16, MAT(a), ANY(0), F16, MAT(b), LENGTH, \
      0.25f, F16, MAT(out), LENGTH, ANY(2))                                                                    \
    X(gemm_batched, LAYOUT, PLAIN, PLAIN, SIDE, SIDE, SIDE, SCALARS, c->a, OFFSETS, SIDE, c->b, OFFSETS, SIDE, \
      SCALARS, c->out, OFFSETS, SIDE, LISTED)                                                                  \
    X(symm, LAYOUT, LEFT, UPLO, SIDE, SIDE, 0.5f, MAT(a), MAT(b), 0.25f, MAT(out))                             \
    X(syrk, LAYOUT, UPLO, PLAIN, SIDE, SIDE, 0.5f, MAT(b), 0.25f, MAT(out))                                    \
    X(syr2k, LAYOUT, UPLO, PLAIN, SIDE, SIDE, 0.5f, MAT(a), MAT(b), 0.25f, MAT(out))                           \
    X(trmm, TRIANGULAR, SIDE, SIDE, 0.5f, MAT(a), MAT(out))                                                    \
    X(trsm, TRIANGULAR, SIDE, SIDE, 0.5f, MAT(a), MAT(out))                                                    \
    X(omatcopy, LAYOUT, PLAIN, SIDE, SIDE, 0.5f, MAT(b), MAT(out))                                             \
    X(omatcopy, LAYOUT, TRANS, SIDE, SIDE, 0.5f, MAT(b), MAT(out))                                             \
    X(tensor_copy, TURNED(b), SQUARE(out), MODE)                                                               \
    X(tensor_unary, choice(c, HALFCL_UNARY_GELU_TANH, 1), ROW(b), SQUARE(out))                                 \
    X(tensor_binary, choice(c, HALFCL_BINARY_DIV, 1), SQUARE(b), ROW(b), SQUARE(out))                          \
    X(tensor_axpby, ROW(a), SQUARE(b), ROW(b), SQUARE(out))                                                    \
    X(tensor_gather, (uint32_t)ANY(0), TABLE, INDICES, SQUARE(out))                                            \
    REDUCE(MEAN, F16, 1, c->side) REDUCE(L2, F32, c->side, 1) REDUCE(LOG_SUM_EXP, F16, c->side, 1)             \
    REDUCE(MAX, F16, 1, c->side) REDUCE(ARGMIN, U64, c->side, 1)                                               \
    X(tensor_softmax, (uint32_t)ANY(1), 200.0f, SQUARE(b), ROW(a), SQUARE(out))                                \
    X(tensor_normalize, choice(c, HALFCL_NORM_LAYER, 2), (uint32_t)ANY(2), 1e-5f, SQUARE(b), ROW(a), ROW(b),   \
      SQUARE(out))                                                                                             \
    X(tensor_matmul, 0.5f, SQUARE(a), TURNED(b), ROW(b), 0.25f, SQUARE(b), choice(c, HALFCL_UNARY_TANH, 1),    \
      SQUARE(out))                                                                                             \
    X(tensor_matmul, 0.5f, ROW(a), SQUARE(b), ROW(b), 0.25f, ROW(out), 0, ROW(out))                            \
    CONV2D(NCHW, 1) CONV2D(NHWC, 1) CONV2D(NCHW, 3) CONV2D(NHWC, 3) POOL2D(NCHW, MAX) POOL2D(NHWC, MEAN)       \
    X(im2col, CONV(1), AT(b), AT(out))                                                                         \
    X(col2im, CONV(2), AT(b), AT(out))                                                                         \
    X(convgemm, CONV(1), ANY(5), ANY(2), AT(b), AT(a), AT(out))
// clang-format on

#define X(name, ...) #name,
static const char *const NAMES[] = {ROUTINES};
#undef X

int routine_count(void) { return sizeof NAMES / sizeof *NAMES; }

const char *routine_name(int routine) { return NAMES[routine]; }

bool routine_blocks(int routine) { return strstr(NAMES[routine], "_floats"); }

halfcl_status run_routine(int routine, Call *c) {
    static _Thread_local float floats[4 * LARGE_SIDE * LARGE_SIDE + 64];
    if (routine_blocks(routine)) memset(floats, 0x3e, sizeof floats);
#define X(name, ...) \
    if (routine-- == 0) return halfcl_##name(c->handle, __VA_ARGS__, c->num_events, c->wait_list, c->event);
    ROUTINES
    abort();
}

size_t bytes_for(size_t side) { return 8 * side * side + 128; }

cl_half *contents_for(size_t side, int which) {
    cl_half *halves = malloc(bytes_for(side));
    uint64_t state = which;
    /* A triangle of equal elements has a tame inverse. The others lie between 1/4 and 1. */
    for (size_t i = 0; i < bytes_for(side) / 2; i++) halves[i] = which ? 0x3400 + next_random(&state) % 0x800 : 0x3800;
    return halves;
}

Call new_call(halfcl_handle handle, size_t side) {
    cl_mem buffers[3];
    for (int which = 0; which < 3; which++) {
        cl_half *contents = contents_for(side, which);
        buffers[which] = new_buffer(halfcl_context(handle), bytes_for(side), contents);
        free(contents);
    }
    return (Call){.handle = handle, .side = side, .a = buffers[0], .b = buffers[1], .out = buffers[2]};
}

void release_call(Call *call) {
    CHECK(clReleaseMemObject(call->a));
    CHECK(clReleaseMemObject(call->b));
    CHECK(clReleaseMemObject(call->out));
}

uint64_t hash_of_output(const Call *call) {
    size_t size = bytes_for(call->side);
    void *bytes = malloc(size);
    CHECK(clEnqueueReadBuffer(halfcl_queue(call->handle), call->out, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
    uint64_t hash = hash_bytes(1, bytes, size);
    free(bytes);
    return hash;
}

uint64_t result_of(int routine, Call *call) {
    cl_half *contents = contents_for(call->side, 2);
    CHECK(clEnqueueWriteBuffer(halfcl_queue(call->handle), call->out, CL_TRUE, 0, bytes_for(call->side), contents, 0,
                               NULL, NULL));
    free(contents);
    cl_event done;
    call->event = &done;
    REQUIRE(run_routine(routine, call) == HALFCL_SUCCESS, routine_name(routine));
    call->event = NULL;
    CHECK(clWaitForEvents(1, &done));
    CHECK(clReleaseEvent(done));
    return hash_of_output(call);
}

cl_device_id default_device(void) {
    halfcl_handle handle;
    cl_device_id device;
    CHECK(halfcl_create_default(&handle));
    CHECK(clGetCommandQueueInfo(halfcl_queue(handle), CL_QUEUE_DEVICE, sizeof device, &device, NULL));
    halfcl_destroy(handle);
    return device;
}

cl_context new_context(cl_device_id device) {
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    return context;
}

cl_command_queue new_queue(cl_context context, cl_device_id device, bool out_of_order) {
    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(context, device, out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, &status);
    CHECK(status);
    return queue;
}

halfcl_handle new_handle(cl_context context, cl_device_id device, bool out_of_order) {
    cl_command_queue queue = new_queue(context, device, out_of_order);
    halfcl_handle handle;
    CHECK(halfcl_create(queue, &handle));
    CHECK(clReleaseCommandQueue(queue));
    return handle;
}
