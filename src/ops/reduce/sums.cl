// The reductions that add. See order.cl for what an operation defines, and for the order.

#define NAME sum
typedef floats Lanes;
typedef float Partial;

INLINE floats only(floats x, int count) { return count < W ? (LANES < count ? x : 0.0f) : x; }

// A product of halves is exact in float, so it does not matter whether it is fused.
INLINE Lanes absorb(Lanes sums, X_bits x, Y_bits y, int count) {
    floats a = only(FLOATS_OF(X_TYPE)(x), count);
#if OP_SUM
    return sums + a;
#elif OP_ASUM
    return sums + fabs(a);
#elif OP_NRM2
    return multiply_add(a, a, sums);
#elif OP_DOT
    floats b = only(FLOATS_OF(Y_TYPE)(y), count);
    return Y_TYPE == F16 ? multiply_add(a, b, sums) : fused(a, b, sums);
#endif
}

INLINE Lanes join(Lanes upper, Lanes lower) { return upper + lower; }

INLINE Lanes pair_up(Lanes left, Lanes right) { return add_pairs(left, right); }

INLINE Partial fold(Lanes sums, long tile) { return add_lanes(sums); }

INLINE Partial combine(Partial a, Partial b) { return a + b; }

// Correctly rounded, which OpenCL's sqrt need not be. A sum of squared halves is never subnormal.
INLINE float square_root(float x) {
    uint bits = as_uint(x);
    if (bits == 0 || bits >= 0x7f800000u) return x;
    uint even = ~bits >> 23 & 1;
    ulong square = (ulong)((bits & 0x7fffffu) | 0x800000u) << (25 + even);
    uint root = 0;
    for (uint bit = 1u << 24; bit; bit >>= 1)
        if ((ulong)(root | bit) * (root | bit) <= square) root |= bit;
    // The root has one spare bit, and is never exactly halfway.
    return as_float((((bits >> 23) + 125 - even) / 2 << 23) + (root + 1) / 2);
}

INLINE void report(Partial total, global uchar *result, int type) {
    // Whether a zero was negative would depend on how far the tree was padded.
    if (as_uint(total) == 0x80000000u) total = 0.0f;
#if OP_NRM2
    total = square_root(total);
#endif
    if (type == F32) *(global float *)result = total;
    else *(global ushort *)result = halfcl_to_bits(total);
}
