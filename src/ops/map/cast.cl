// Conversion between types. Doubles are handled as bits, so no device needs cl_khr_fp64.

#define X_WORDS load_uint((global uint *)element(o.x, i), o.x.inc, count)
#define X_LONGS load_ulong((global ulong *)element(o.x, i), o.x.inc, count)

// The directed modes stay in integers: they must see float subnormals, which some devices flush.
INLINE halves to_half(words bits, int mode) {
    return mode == 0 ? narrow(AS(float, bits)) : narrow_exactly(bits, mode);
}

// The float is a widened half: never subnormal, far from overflow, and quiet if a NaN.
INLINE halves to_bfloat(words bits, int mode) {
    words negative = AS(uint, AS(int, bits) >> 31), none = 0;
    words carry = mode == 1 ? none : mode == 2 ? ~negative : mode == 3 ? negative : 0x7fffu + (bits >> 16 & 1u);
    return CONVERT(ushort, (bits + ((bits & 0x7fffffffu) > 0x7f800000u ? none : carry & 0xffffu)) >> 16);
}

// The same holds here, and all of a half's fraction fits in the double's upper word.
INLINE VECTOR(ulong) to_double(words bits) {
    words magnitude = bits & 0x7fffffffu;
    words bias = magnitude >= 0x7f800000u ? (words)0x70000000u : magnitude == 0u ? (words)0 : (words)0x38000000u;
    return CONVERT(ulong, (bits & 0x80000000u) | ((magnitude >> 3) + bias)) << 32;
}

#if OP_COPY && X_SIZE == 2
BITS(ushort, X_BITS)
#elif OP_COPY && X_SIZE == 4
BITS(uint, X_WORDS)
#elif OP_COPY
BITS(ulong, X_LONGS)
#elif OP_FROM_BFLOAT
BITS(ushort, to_half(CONVERT(uint, X_BITS) << 16, o.mode))
#elif OP_FROM_FLOAT
BITS(ushort, to_half(X_WORDS, o.mode))
#elif OP_FROM_DOUBLE
BITS(ushort, to_half(WIDE(halfcl_shorten)(X_LONGS), o.mode))
#elif OP_TO_BFLOAT
BITS(ushort, to_bfloat(AS(uint, X), o.mode))
#elif OP_TO_FLOAT
VALUE(X)
#elif OP_TO_DOUBLE
BITS(ulong, to_double(AS(uint, X)))
#endif
