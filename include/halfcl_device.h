/*
 * halfcl for your own kernels: half rounding, random numbers and atomics.
 *
 * OpenCL C 1.2, with or without cl_khr_fp16. Include it, or put the text of halfcl_device_source() before your
 * source. Conversions use integer arithmetic, so they are right whatever the driver's vstore_half does, and they
 * raise no floating-point exception. Names that end in an underscore are not part of the interface.
 */
#ifndef HALFCL_DEVICE_H
#define HALFCL_DEVICE_H

#define HALFCL_INLINE_ static inline __attribute__((always_inline))

/*
 * Defines the conversions for N lanes; an empty N gives the scalar ones. min, max and clamp get only vectors,
 * because Oclgrind miscomputes their forms with a scalar.
 */
#define HALFCL_CONVERSIONS_(N)                                                                                 \
    /* Rounds a float's bits to a half's. `mode` has the numbers of halfcl_rounding. */                        \
    HALFCL_INLINE_ uint##N halfcl_narrow##N##_(uint##N bits, int mode) {                                       \
        uint##N zero = 0, one = 1, magnitude = bits & 0x7fffffffu, sign = bits >> 31;                          \
        uint##N exponent = magnitude >> 23, fraction = magnitude & 0x7fffffu;                                  \
        uint##N significand = fraction | min(exponent, one) << 23;                                             \
        /* Below the smallest normal half, whose exponent is 113, each step down drops one more bit. */        \
        uint##N dropped = 126u - clamp(exponent, zero + 101u, zero + 113u), lost = (one << dropped) - 1u;      \
        uint##N away = mode == 2 ? one - sign : mode == 3 ? sign : zero;                                       \
        uint##N carry = mode == 0 || mode == 4 ? (lost >> 1) + (significand >> dropped & 1u) : lost & -away;   \
        uint##N finite = ((max(exponent, zero + 113u) - 113u) << 10) + ((significand + carry) >> dropped);     \
        uint##N special = 0x7c00u | min(fraction, one) << 9 | fraction >> 13;                                  \
        finite = min(finite, 0x7bffu + (mode == 0 ? one : away));                                              \
        return sign << 15 | (exponent == 255u ? special : finite);                                             \
    }                                                                                                          \
    /* Widens a half's bits to a float's. */                                                                   \
    HALFCL_INLINE_ uint##N halfcl_widen##N##_(uint##N bits) {                                                  \
        uint##N magnitude = bits & 0x7fffu, shifted = magnitude << 13;                                         \
        uint##N small = as_uint##N(convert_float##N(as_int##N(magnitude)) * 0x1p-24f);                         \
        uint##N special = shifted | 0x7f800000u | min(magnitude & 0x3ffu, (uint##N)1) << 22;                   \
        uint##N large = magnitude >= 0x7c00u ? special : shifted + 0x38000000u;                                \
        return (bits & 0x8000u) << 16 | (magnitude < 0x400u ? small : large);                                  \
    }                                                                                                          \
    /* Shortens a double's bits to those of a float that rounds to the same half in every mode: far-out */     \
    /* exponents move in, and the last bit records whether any were lost. */                                   \
    HALFCL_INLINE_ uint##N halfcl_shorten##N##_(ulong##N bits) {                                               \
        uint##N high = convert_uint##N(bits >> 32), low = convert_uint##N(bits), zero = 0;                     \
        uint##N exponent = high >> 20 & 0x7ffu;                                                                \
        uint##N fraction = (high & 0xfffffu) << 3 | low >> 29 | min(low & 0x1fffffffu, zero + 1u);             \
        uint##N moved = exponent == 0u ? zero : clamp(exponent, zero + 960u, zero + 1100u) - 896u;             \
        return (high & 0x80000000u) | (exponent == 0x7ffu ? zero + 255u : moved) << 23 | fraction;             \
    }

/*
 * The ten rounds of Philox4x32 on the words a, b, c and d, of type T with lanes of type LANE. LOW and HIGH give the
 * halves of a word's product with a constant.
 */
#define HALFCL_PHILOX_(T, LANE, LOW, HIGH, key, a, b, c, d)                                                    \
    _Pragma("unroll") for (uint round = 0; round < 10; round++) {                                              \
        T next_a = HIGH(c, 0xCD9E8D57u) ^ (b ^ (LANE)((uint)(key) + round * 0x9E3779B9u));                     \
        T next_c = HIGH(a, 0xD2511F53u) ^ (d ^ (LANE)((uint)((key) >> 32) + round * 0xBB67AE85u));             \
        b = LOW(c, 0xCD9E8D57u), d = LOW(a, 0xD2511F53u), a = next_a, c = next_c;                              \
    }

/* Defines, for N lanes, the bits of the half w * 2^-32 rounded toward zero, or of 2^-24 if that is 0. */
#define HALFCL_FRACTION_(N)                                                                                    \
    HALFCL_INLINE_ uint##N halfcl_fraction##N##_(uint##N w) {                                                  \
        /* Halves are multiples of 2^-24. Up to 1024 of those, their number is also the half's bits. */        \
        int##N steps = as_int##N(w >> 8), normal = (as_int##N(convert_float##N(steps)) >> 13) - (136 << 10);   \
        return as_uint##N(max(normal, clamp(steps, (int##N)1, (int##N)1024)));                                 \
    }

HALFCL_CONVERSIONS_()
HALFCL_FRACTION_()

#define HALFCL_LOW_PRODUCT_(word, factor) ((word) * (factor))

HALFCL_INLINE_ uint4 halfcl_philox_(ulong key, ulong counter) {
    uint a = (uint)counter, b = (uint)(counter >> 32), c = 0, d = 0;
    HALFCL_PHILOX_(uint, uint, HALFCL_LOW_PRODUCT_, mul_hi, key, a, b, c, d)
    return (uint4)(a, b, c, d);
}

/* The bit pattern of the half nearest to x, ties to even. */
HALFCL_INLINE_ ushort halfcl_to_bits(float x) { return (ushort)halfcl_narrow_(as_uint(x), 0); }

/* The value of a half's bit pattern: how a kernel takes a cl_half argument. */
HALFCL_INLINE_ float halfcl_from_bits(ushort h) { return as_float(halfcl_widen_(h)); }

/* The half nearest to x, as a float. */
HALFCL_INLINE_ float halfcl_round(float x) { return halfcl_from_bits(halfcl_to_bits(x)); }

#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
#if __OPENCL_C_VERSION__ < 120
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
/* The half nearest to x, with one rounding. */
HALFCL_INLINE_ float halfcl_round_double(double x) { return halfcl_round(as_float(halfcl_shorten_(as_ulong(x)))); }
#endif

/* What halfcl_random_uniform gives at j = counter + i: a half above 0 and below 1. */
HALFCL_INLINE_ float halfcl_uniform(ulong seed, ulong j) {
    uint4 four = halfcl_philox_(seed, j >> 2);
    uint2 two = j & 2 ? four.hi : four.lo;
    return halfcl_from_bits((ushort)halfcl_fraction_(j & 1 ? two.y : two.x));
}

/*
 * Atomics. OpenCL has none for 16 bits, so these swap the surrounding 32-bit word and leave the neighbour's value
 * alone. The buffer has to start on a multiple of 4 bytes, and its size has to be one. Each returns the old value.
 */

/* Orders halves that are not NaN as integers, with -0 below +0. */
HALFCL_INLINE_ int halfcl_rank_(ushort h) { return h & 0x8000 ? 0x7fff - (int)h : (int)h; }

/* `direction` is 0 to add, 1 to keep the larger and -1 the smaller. */
HALFCL_INLINE_ ushort halfcl_combine_(ushort old, float v, int direction) {
    if (direction == 0) return halfcl_to_bits(halfcl_from_bits(old) + v);
    ushort offered = halfcl_to_bits(v);
    if ((old & 0x7fff) > 0x7c00) return old;
    return (offered & 0x7fff) > 0x7c00 || direction * (halfcl_rank_(offered) - halfcl_rank_(old)) > 0 ? offered : old;
}

/* Updates the halves that `which` marks, bit 0 being the one at the word's own address. */
HALFCL_INLINE_ float2 halfcl_update_(volatile global uint *word, int which, float2 v, int direction) {
    /* A first guess spares a plain read, which would race with other items' atomics. */
    for (uint expected = 0;;) {
        ushort2 old = as_ushort2(expected), updated = old;
        if (which & 1) updated.x = halfcl_combine_(old.x, v.x, direction);
        if (which & 2) updated.y = halfcl_combine_(old.y, v.y, direction);
        uint seen = atomic_cmpxchg(word, expected, as_uint(updated));
        if (seen == expected) return (float2)(halfcl_from_bits(old.x), halfcl_from_bits(old.y));
        expected = seen;
    }
}

HALFCL_INLINE_ float halfcl_update_one_(volatile global half *p, float v, int direction) {
    int second = (int)((size_t)p >> 1 & 1);
    volatile global uint *word = (volatile global uint *)((volatile global ushort *)p - second);
    float2 old = halfcl_update_(word, 1 << second, (float2)(v), direction);
    return second ? old.y : old.x;
}

/* *p = half(*p + v) */
HALFCL_INLINE_ float halfcl_atomic_add(volatile global half *p, float v) { return halfcl_update_one_(p, v, 0); }

/* *p = the larger, or the smaller, of *p and half(v). A NaN is passed on, and -0 is below +0. */
HALFCL_INLINE_ float halfcl_atomic_max(volatile global half *p, float v) { return halfcl_update_one_(p, v, 1); }
HALFCL_INLINE_ float halfcl_atomic_min(volatile global half *p, float v) { return halfcl_update_one_(p, v, -1); }

/* Adds to p[0] and p[1] in one step. p has to be a multiple of 4 bytes. */
HALFCL_INLINE_ float2 halfcl_atomic_add2(volatile global half *p, float2 v) {
    return halfcl_update_((volatile global uint *)p, 3, v, 0);
}

#endif
