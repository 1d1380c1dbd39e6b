// What a processor's cores for a few vectors share: the vectors and the sums are floats on the stack.

typedef floats __attribute__((aligned(4))) floats_anywhere;
#define VECTOR_AT(p) (*(floats_anywhere *)(p))

// Widens the elements `part` of vector v into whole vectors, with 0 for those that it does not have.
RARE void widen_vector(float *to, const Matrix *vectors, long v, long from, long end) {
    Matrix m = *vectors;
    long k = from, last = min(end, m.is.width);
    for (; k < 0; k++) to[k - from] = 0.0f;
    if (m.is.ty == F16 && m.is.inc == 1)
        for (; k + W <= last; k += W) VECTOR_AT(to + (k - from)) = load_floats(m.start, F16, v * m.is.ld + k, 1, W);
    for (; k < last; k += W) {
        floats x = load_floats(m.start, m.is.ty, v * m.is.ld + k * m.is.inc, m.is.inc, lanes_for(last - k));
        VECTOR_AT(to + (k - from)) = LANES < lanes_for(last - k) ? x : 0.0f;
    }
    for (; k < end; k += W) VECTOR_AT(to + (k - from)) = 0.0f;
}

// With few registers, a running dot product is folded into half a vector.
#if MANY_REGISTERS
typedef floats Dot;
#define add_products multiply_add
INLINE float8 folded(Dot dot) { return dot.lo + dot.hi; }
#else
typedef float8 Dot;
INLINE Dot add_products(floats a, floats b, Dot dot) {
#pragma OPENCL FP_CONTRACT ON
    return a.hi * b.hi + (a.lo * b.lo + dot);
}
#define folded(dot) dot
#endif

// Adds neighbouring lanes within each four, which takes no slow shuffle.
INLINE float8 add_near_pairs(float8 a, float8 b) {
    return (float8)(a.s02, b.s02, a.s46, b.s46) + (float8)(a.s13, b.s13, a.s57, b.s57);
}

INLINE float4 totals_of_four(Dot dots[4]) {
    float8 all = add_near_pairs(add_near_pairs(folded(dots[0]), folded(dots[1])),
                                add_near_pairs(folded(dots[2]), folded(dots[3])));
    return all.lo + all.hi;
}

// The task's vectors, and the matrix of a term. The core knows its type, and that its lines are contiguous.
#define VECTORS_OF(args, task) matrix_at(first, args.a[0].shape, ORIGIN_OF(args.a[0], members, task.w))

#define MATRIX_OF(b, type, task) contiguous_matrix(second, b.shape, type, ORIGIN_OF(b, members, task.w))

INLINE Matrix contiguous_matrix(global const uchar *buffer, Shape shape, int type, long origin) {
    shape.ty = type, shape.inc = 1;
    return matrix_at(buffer, shape, origin);
}

// Finishes the `outputs` of C's row r from `sums`, whose first is for the first output.
#define FINISH_ROW(args, task, r, outputs, sums)                                                               \
    do {                                                                                                       \
        long origin = OUTPUT_ORIGIN(args.out, members, task.w, task.z);                                        \
        float2 scalars = OUTPUT_SCALARS(args.out, members, task.w);                                            \
        NO_UNROLL for (long c = outputs.lo; c < outputs.hi; c += W)                                            \
            FINISH(args.out, cs, origin, scalars, VECTOR_AT((sums) + (c - outputs.lo)), r, c,                  \
                   lanes_for(outputs.hi - c));                                                                 \
    } while (0)
