/* Floating-point traps, rounding modes and flush-to-zero.
 *
 *     test-traps early     traps on before OpenCL starts, so that a CPU runtime's threads inherit them
 *     test-traps late      traps on afterwards
 *     test-traps states    other rounding modes and flushing change no bit, and the state is kept
 *     test-traps control   a textbook sigmoid, which is expected to die of SIGFPE
 */
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>

#include "routines.h"

#ifdef __x86_64__
#include <xmmintrin.h>
static unsigned control_word(void) { return _mm_getcsr(); }
static void flush_subnormals(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }
#else
static unsigned control_word(void) { return __builtin_aarch64_get_fpcr(); }
static void flush_subnormals(void) { __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24); }
#endif

enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

static void run_everything(halfcl_handle h) {
    for (size_t side = 19; side <= LARGE_SIDE; side += LARGE_SIDE - 19) {
        Call call = new_call(h, side);
        for (int routine = 0; routine < routine_count(); routine++) {
            /* Wild calls add the other layouts and transpositions, and increments of 0, -1 and more. */
            for (call.wild = side + routine; side < 100 && next_random(&call.wild) % 60;) {
                run_routine(routine, &call);
                CHECK(halfcl_fill(h, bytes_for(side) / 2, 0.5f, call.out, 0, 1, 0, NULL, NULL));
            }
            call.wild = 0;
            result_of(routine, &call);
        }
        release_call(&call);
    }
}

/* Long enough that a kernel would convert it, were there no traps. */
static void transfer_what_overflows(halfcl_handle h) {
    enum { N = 1 << 18 };
    static float floats[N];
    for (int i = 0; i < N; i++) floats[i] = 1e10f;
    cl_mem halves = new_buffer(halfcl_context(h), N * sizeof(cl_half), NULL);
    CHECK(halfcl_write_floats(h, N, floats, halves, 0, HALFCL_ROUND_NEAREST, 0, NULL, NULL));
    CHECK(halfcl_read_floats(h, N, halves, 0, floats, 0, NULL, NULL));
    REQUIRE(isinf(floats[N - 1]), "a transfer that overflows");
}

static double binary(halfcl_binary_op op, double x, double y) {
    const double results[] = {x + y, x - y, x * y, x / y, 0, 0, pow(x, y), atan2(x, y)};
    return results[op - HALFCL_BINARY_ADD];
}

/* The inputs furthest from the ordinary whose results are still finite. */
static void run_extremes(halfcl_handle h) {
    enum { ALL = 1 << 16 };
    static cl_half xs[ALL], ys[ALL];
    cl_mem out = new_buffer(halfcl_context(h), sizeof xs, NULL);
    for (halfcl_binary_op op = HALFCL_BINARY_ADD; op <= HALFCL_BINARY_ATAN2; op++) {
        const cl_half special[] = {0, 1, 0x3ff, 0x3bff, 0x3c00, 0x3c01, 0x4000, 0x4200, 0x55a0, 0x7bff};
        size_t n = 0;
        fenv_t trapping;
        feholdexcept(&trapping);
        for (uint64_t state = op; n < ALL - 3;) {
            uint64_t drawn = next_random(&state), other = next_random(&state);
            xs[n] = (drawn & 0x8000) | (drawn & 1 ? special[(drawn >> 16) % 10] : (drawn >> 16) % 0x7c00);
            ys[n] = (other & 0x8000) | (other & 1 ? special[(other >> 16) % 10] : (other >> 16) % 0x7c00);
            n += fabs(binary(op, halfcl_to_double(xs[n]), halfcl_to_double(ys[n]))) <= 65504;
        }
        fesetenv(&trapping);
        /* The power that comes nearest to overflow: 47.84375^2.8671875 is 65519.994. */
        if (op == HALFCL_BINARY_POW) xs[0] = 0x51fb, ys[0] = 0x41bc;
        cl_mem x = new_buffer(halfcl_context(h), sizeof xs, xs), y = new_buffer(halfcl_context(h), sizeof ys, ys);
        CHECK(halfcl_binary(h, op, n, x, 0, 1, y, 0, 1, out, 0, 1, 0, NULL, NULL));
        for (halfcl_unary_op unary = HALFCL_UNARY_NEG; unary <= HALFCL_UNARY_GELU_TANH; unary++)
            CHECK(halfcl_unary(h, unary, n, x, 0, 1, out, 0, 1, 0, NULL, NULL));
    }
    /* These look for overflow, so they have to bear infinities and signalling NaNs. */
    for (int i = 0; i < ALL; i++) xs[i] = i;
    cl_mem all = new_buffer(halfcl_context(h), sizeof xs, xs);
    CHECK(halfcl_norm_inf(h, ALL, all, 0, 1, HALFCL_F32, out, 0, 0, NULL, NULL));
    CHECK(halfcl_amax(h, ALL, all, 0, 1, HALFCL_U32, out, 0, 0, NULL, NULL));
    CHECK(halfcl_amin(h, ALL, all, 0, 1, HALFCL_U32, out, 0, 0, NULL, NULL));
    CHECK(halfcl_argmax(h, ALL, all, 0, 1, HALFCL_U32, out, 0, 0, NULL, NULL));
    CHECK(halfcl_argmin(h, ALL, all, 0, 1, HALFCL_U32, out, 0, 0, NULL, NULL));
    const halfcl_tensor rows = halfcl_dense(all, 0, HALFCL_F16, 2, (size_t[]){256, 256});
    const halfcl_tensor indices = halfcl_dense(out, 0, HALFCL_I32, 2, (size_t[]){256, 1});
    CHECK(halfcl_tensor_reduce(h, HALFCL_REDUCE_ARGMAX, &rows, &indices, 0, NULL, NULL));
    /* So do a cast to integers, and a softmax whose mask is the one half that is minus infinity. */
    CHECK(halfcl_cast(h, ALL, HALFCL_F16, all, 0, 1, HALFCL_I8, out, 0, 1, HALFCL_ROUND_NEAREST, 0, NULL, NULL));
    const halfcl_tensor mask = halfcl_dense(all, 0xfc00, HALFCL_F16, 0, NULL);
    const halfcl_tensor zeros = halfcl_dense(out, 0, HALFCL_F16, 2, rows.shape);
    CHECK(halfcl_tensor_softmax(h, 1, 1.0f, &rows, &mask, &zeros, 0, NULL, NULL));
    CHECK(clFinish(halfcl_queue(h)));
}

/* A hash of every host conversion, on bits of every kind. */
static uint64_t convert_on_host(void) {
    enum { N = 5003 };
    static union {
        uint64_t bits[N];
        double doubles[N];
        float floats[N];
        uint16_t halves[N];
    } in, out;
    uint64_t hash = 1, state = 1;
    for (int i = 0; i < N; i++) in.bits[i] = next_random(&state) << 32 ^ next_random(&state);
    in.bits[0] = 0x7f80000133c00000u;
    memset(&out, 0, sizeof out);
#define ADD(call) CHECK(call), hash = hash_bytes(hash, &out, sizeof out)
    ADD(halfcl_to_floats(N, in.halves, out.floats));
    ADD(halfcl_to_doubles(N, in.halves, out.doubles));
    for (halfcl_rounding mode = HALFCL_ROUND_SATURATE; mode >= 0; mode--) {
        ADD(halfcl_from_doubles(N, in.doubles, out.halves, mode));
        ADD(halfcl_from_bfloat16s(N, in.halves, out.halves, mode));
        ADD(halfcl_to_bfloat16s(N, in.halves, out.halves, mode));
        ADD(halfcl_from_floats(N, in.floats, out.halves, mode));
    }
    REQUIRE(out.halves[0] == 2 && halfcl_from_float(in.floats[0]) == 2, "the float 0x33c00000");
    for (int i = 0; i < N; i++) {
        out.halves[0] = halfcl_from_float(in.floats[i]), out.halves[1] = halfcl_from_double(in.doubles[i]);
        out.floats[1] = halfcl_to_float(in.halves[i]), out.doubles[1] = halfcl_to_double(in.halves[i]);
        hash = hash_bytes(hash, &out, 16);
    }
    return hash;
}

/* A new context each time, so that programs and tables are made in the state under test. */
static uint64_t hash_everything(cl_device_id device) {
    Call call = new_call(new_handle(new_context(device), device, false), SMALL_SIDE);
    uint64_t hash = convert_on_host();
    for (int routine = 0; routine < routine_count(); routine++) hash = hash * 31 + result_of(routine, &call);
    return hash;
}

static void other_states_change_no_bit(cl_device_id device) {
    const uint64_t expected = hash_everything(device);
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (int i = 0; i < 3; i++) {
        fesetround(modes[i]);
        if (i > 0) flush_subnormals();
        REQUIRE(hash_everything(device) == expected, "another state");
        /* Only halfcl's calls come between the two looks at the state: a driver's own may raise flags. */
        Call call = new_call(new_handle(new_context(device), device, false), SMALL_SIDE);
        feclearexcept(FE_ALL_EXCEPT);
        feraiseexcept(i == 1 ? FE_DIVBYZERO : 0);
        const unsigned before = control_word();
        convert_on_host();
        for (int routine = 0; routine < routine_count(); routine += 4) CHECK(run_routine(routine, &call));
        REQUIRE(control_word() == before && fegetround() == modes[i], "the caller's state");
        REQUIRE(fetestexcept(FE_ALL_EXCEPT) == (i == 1 ? FE_DIVBYZERO : 0), "the caller's flags");
        CHECK(clFinish(halfcl_queue(call.handle)));
    }
}

static void run_textbook_sigmoid(halfcl_handle h) {
    /* Only the kernel is under test, not the driver's compiler. */
    fedisableexcept(TRAPS);
    cl_kernel kernel = new_kernel(
        halfcl_context(h),
        "kernel void f(global float *x) { x[get_global_id(0)] = 1 / (1 + exp(-x[get_global_id(0)])); }", "f");
    float inputs[1024];
    const size_t items = 1024;
    for (size_t i = 0; i < items; i++) inputs[i] = -90;
    cl_mem x = new_buffer(halfcl_context(h), sizeof inputs, inputs);
    CHECK(clSetKernelArg(kernel, 0, sizeof x, &x));
    CHECK(clEnqueueNDRangeKernel(halfcl_queue(h), kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clFinish(halfcl_queue(h)));
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "early") || !strcmp(mode, "control")) feenableexcept(TRAPS);
    cl_platform_id platform;
    cl_device_id device;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    halfcl_handle h = new_handle(new_context(device), device, false);
    if (!strcmp(mode, "control")) {
        run_textbook_sigmoid(h);
    } else if (!strcmp(mode, "states")) {
        other_states_change_no_bit(device);
    } else {
        feenableexcept(TRAPS);
        convert_on_host();
        transfer_what_overflows(h);
        run_everything(h);
        run_extremes(h);
        REQUIRE(fegetexcept() == TRAPS, "the caller's traps");
    }
    return 0;
}
