// Conversion between types. Doubles are handled as bits, so no device needs cl_khr_fp64.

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

#if OP_CAST
#if X_TYPE == Z_TYPE
NEW_BITS(x)
#elif X_TYPE == BF16
NEW_BITS(to_half(CONVERT(uint, x) << 16, mode))
#elif X_TYPE == F32
NEW_BITS(to_half(x, mode))
#elif X_TYPE == F64
NEW_BITS(to_half(WIDE(halfcl_shorten)(x), mode))
#elif Z_TYPE == BF16
NEW_BITS(to_bfloat(AS(uint, X), mode))
#elif Z_TYPE == F32
NEW_VALUE(X)
#elif Z_TYPE == F64
NEW_BITS(to_double(AS(uint, X)))
#endif
#endif
