// Conversion between types. Doubles are handled as bits, so no device needs cl_khr_fp64.

// The directed modes stay in integers: they must see float subnormals, which some devices flush.
INLINE halves to_half(words bits, int mode) {
    return mode == 0 ? narrow(AS(float, bits)) : narrow_exactly(bits, mode);
}

// The float is a widened half: never subnormal, quiet if a NaN, and with a fraction that fits in a double's upper word.
INLINE VECTOR(ulong) to_double(words bits) {
    words magnitude = bits & 0x7fffffffu;
    words bias = magnitude >= 0x7f800000u ? (words)0x70000000u : magnitude == 0u ? (words)0 : (words)0x38000000u;
    return CONVERT(ulong, (bits & 0x80000000u) | ((magnitude >> 3) + bias)) << 32;
}

#define IS_INTEGER(type) (type != F16 && type != BF16 && type != F32 && type != F64)
#define IS_SIGNED(type) (type == I8 || type == I32 || type == I64)

#if OP_CAST && IS_INTEGER(X_TYPE) && Z_TYPE == F16
// All integers from 2^17 on give the same half, and those below are exact in float.
INLINE halves from_integer(X_bits x, int mode) {
    X_bits negative = IS_SIGNED(X_TYPE) ? -(x >> (X_element)(8 * sizeof(X_element) - 1)) : (X_bits)0;
    X_bits size = min((x ^ negative) - negative, (X_bits)(sizeof(X_element) == 1 ? 0xff : 1 << 17));
    return to_half(AS(uint, CONVERT(float, CONVERT(int, size))) | CONVERT(uint, negative) << 31, mode);
}
#elif OP_CAST && X_TYPE == F16 && IS_INTEGER(Z_TYPE)
// Saturates, and gives 0 for a NaN. Only finite halves are converted, so nothing traps.
INLINE Z_bits to_integer(halves h, int mode) {
    floats x = widen((h & (ushort)0x7c00) == (ushort)0x7c00 ? (halves)0 : h);
    ints whole = CONVERT(int, x);
    floats rest = x - CONVERT(float, whole);
    // The least rest that moves the integer up, and down.
    floats never = 1.0f, any = 0x1p-24f, nearest = (whole & 1) != 0 ? 0.5f : (floats)0x1.001p-1f;
    floats up = mode == 2 ? any : mode == 1 || mode == 3 ? never : nearest;
    floats down = mode == 3 ? any : mode == 1 || mode == 2 ? never : nearest;
    whole += (rest <= -down) - (rest >= up);

    const Z_element most = (Z_element)-1 >> IS_SIGNED(Z_TYPE), least = ~most;
    if (!IS_SIGNED(Z_TYPE)) whole = max(whole, (ints)0);
    if (sizeof most == 1) whole = clamp(whole, (ints)(char)least, (ints)most);
    return CONVERT(BITS(Z_TYPE), whole) | (CONVERT(BITS(Z_TYPE), h == (ushort)0x7c00) & most) |
           (CONVERT(BITS(Z_TYPE), h == (ushort)0xfc00) & least);
}
#endif

#if OP_CAST
#if X_TYPE == Z_TYPE
NEW_BITS(x)
#elif IS_INTEGER(X_TYPE)
NEW_BITS(from_integer(x, mode))
#elif IS_INTEGER(Z_TYPE)
NEW_BITS(to_integer(x, mode))
#elif Z_TYPE == BF16
NEW_BITS(narrow_to_bfloat(AS(uint, X), mode))
#elif Z_TYPE == F32
NEW_VALUE(X)
#elif X_TYPE == BF16
NEW_BITS(to_half(CONVERT(uint, x) << 16, mode))
#elif X_TYPE == F32
NEW_BITS(to_half(x, mode))
#elif X_TYPE == F64
NEW_BITS(to_half(WIDE(halfcl_shorten)(x), mode))
#elif Z_TYPE == F64
NEW_BITS(to_double(AS(uint, X)))
#endif
#endif
