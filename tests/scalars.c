/* Calls that have to compile and run, as C and as C++. With -DMISTAKE=N, one that must not compile is added. */
#define CL_TARGET_OPENCL_VERSION 120
#ifdef __cplusplus
#include <atomic>
extern "C" {
#endif
#include <halfcl.h>
#ifdef __cplusplus
}
#endif

#define VECTOR NULL, 0, 1
#define SIZE_AND_ALPHA(alpha) 0, alpha
#define NO_EVENTS 0, NULL, NULL
#define EVERYTHING(alpha) NULL, SIZE_AND_ALPHA(alpha), VECTOR, NO_EVENTS

enum { THREE = 3 };
struct Fields {
    unsigned narrow : 3;
    cl_half bits;
};

#ifdef __cplusplus
/* Like the half types of other libraries. */
struct Number {
    operator float() const { return 2; }
};
struct Constants {
    static const int two = 2;
};
template <int A, int B>
size_t sum() {
    return A + B;
}
#endif

int main(void) {
    const cl_half two = 0x4000;
    const struct Fields fields = {5, 0x3c00};
    int evaluated = 0, wrong = 0;
    halfcl_status (*const by_name)(halfcl_handle, size_t, float, cl_mem, size_t, ptrdiff_t, cl_uint, const cl_event *,
                                   cl_event *) = halfcl_scal;
    float (*const by_address)(uint16_t) = &halfcl_to_float;
    const halfcl_status statuses[] = {
        halfcl_scal(NULL, 0, 2.0f, VECTOR, NO_EVENTS),
        halfcl_scal(EVERYTHING(2)),
        halfcl_scal(EVERYTHING(0.5)),
        halfcl_scal(EVERYTHING(THREE)),
        halfcl_scal(EVERYTHING(fields.narrow)),
        halfcl_scal(EVERYTHING((short)2)),
        halfcl_scal(EVERYTHING(halfcl_to_float(two))),
        halfcl_scal(EVERYTHING(evaluated++)),
        halfcl_rot(NULL, two, VECTOR, VECTOR, 1, 0.0, NO_EVENTS),
        (halfcl_scal)(EVERYTHING(2)),
        by_name(EVERYTHING(2)),
#ifdef __clang__
        halfcl_scal(EVERYTHING((__fp16)2)),
#endif
#ifdef __cplusplus
        ::halfcl_scal(NULL, sum<1, 2>(), Number(), VECTOR, NO_EVENTS),
        halfcl_scal(EVERYTHING(Constants::two)),
        halfcl_scal(EVERYTHING(std::atomic<float>(2))),
#else
        halfcl_scal(NULL, 0, (float){2}, VECTOR, 2, (cl_event[]){NULL, NULL}, NULL),
        halfcl_axpy_batched(NULL, 0, (float[]){1, 2}, NULL, (size_t[]){0, 1}, 1, NULL, (size_t[]){0, 1}, 1, 2,
                            NO_EVENTS),
#endif
#if MISTAKE == 1
        halfcl_scal(NULL, 0, two, VECTOR, NO_EVENTS),
#elif MISTAKE == 2
        halfcl_scal(EVERYTHING(halfcl_from_float(2))),
#elif MISTAKE == 3
        halfcl_gemm(NULL, 0, 0, 0, 1, 1, 1, 1.0f, VECTOR, VECTOR, fields.bits, VECTOR, NO_EVENTS),
#elif MISTAKE == 4
        halfcl_from_double(two),
#elif MISTAKE == 5
        (int)halfcl_to_float(3.0f),
#elif MISTAKE == 6
        (int)halfcl_to_double(3.0),
#elif MISTAKE == 7 && defined(__FLT16_MAX__)
        (int)halfcl_to_float((_Float16)3),
#elif MISTAKE == 7
        (int)halfcl_to_float((__fp16)3),
#elif MISTAKE == 8 && defined(__cplusplus)
        (int)halfcl_to_float(Number()),
#elif MISTAKE == 8
        (int)halfcl_to_float((float[]){1, 2}[1]),
#endif
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) wrong += statuses[i] != HALFCL_NULL_ARGUMENT;
    wrong += halfcl_to_float(0x4200) != 3 || halfcl_to_double(fields.bits) != 1 || by_address(two) != 2;
    wrong += halfcl_to_float(halfcl_from_float(halfcl_to_float(two + 0ul))) != 2;
    /* Through a float, this would be a tie and round down. */
    wrong += halfcl_from_double(1 + 1 / 2048.0 + 1e-12) != 0x3c01;
    return wrong || evaluated != 1;
}
