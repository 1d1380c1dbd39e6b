// Conversion between types. Doubles are handled as bits, so no device needs cl_khr_fp64.

// Sets `result` to f(x, mode). A GPU takes the lanes in turn, since all at once would need a hundred registers.
// Mesa cannot tell that the loop starts at 0, and so leaves it rolled.
#if CPU
#define LANE_BY_LANE(result, f, x, mode) result = f(x, mode)
#else
#define LANE_BY_LANE(result, f, x, mode)                                                                       \
    NO_UNROLL for (int j = mode >> 8; j < W; j++, x = NEXT_LANES(x))                                           \
        result.s0 = f(x, mode).s0, result = NEXT_LANES(result)
#endif

// The directed modes stay in integers: they must see float subnormals, which some devices flush.
INLINE halves to_half(words bits, int mode) {
    if (mode == 0) return narrow(AS(float, bits));
    halves h = 0;
    LANE_BY_LANE(h, narrow_exactly, bits, mode);
    return h;
}

// The float is a widened half: never subnormal, quiet if a NaN, and with a fraction that fits in a double's upper word.
INLINE words upper_word(words bits, int unused_mode) {
    words magnitude = bits & 0x7fffffffu;
    words bias = magnitude >= 0x7f800000u ? (words)0x70000000u : magnitude == 0u ? (words)0 : (words)0x38000000u;
    return (bits & 0x80000000u) | ((magnitude >> 3) + bias);
}

INLINE VECTOR(ulong) to_double(words bits) {
    words upper = 0;
    LANE_BY_LANE(upper, upper_word, bits, 0);
    return CONVERT(ulong, upper) << 32;
}

#define IS_INTEGER(type) (type != F16 && type != BF16 && type != F32 && type != F64)
#define IS_SIGNED(type) (type == I8 || type == I32 || type == I64)

#if OP_CAST && IS_INTEGER(X_TYPE) && Z_TYPE == F16
// Bytes are exact in half. All integers from 2^17 on give the same half, and those below are exact in float.
INLINE halves from_integer(X_bits x, int mode) {
#if BYTES(X_TYPE) == 1
    return narrow(X_TYPE == I8 ? CONVERT(float, AS(char, x)) : CONVERT(float, x));
#else
    words low = CONVERT(uint, x), high = CONVERT(uint, x >> 8 * (sizeof(X_element) - 4));
    words negative = IS_SIGNED(X_TYPE) ? AS(uint, AS(int, high) >> 31) : (words)0,
        size = min(low ^ negative, (words)(1 << 17));
    if (sizeof(X_element) == 8) size = high == negative ? size : 1 << 17;
    return to_half(AS(uint, CONVERT(float, AS(int, size - negative))) | negative << 31, mode);
#endif
}
#elif OP_CAST && X_TYPE == F16 && IS_INTEGER(Z_TYPE)
// Gives 0 for a half that is not finite. It stays in integers, so nothing traps.
INLINE ints whole_number(halves h, int mode) {
    words bits = CONVERT(uint, h), exponent = bits >> 10 & 31u, negative = -(bits >> 15), none = 0, one = 1;
    // The size is `scaled` 2^-dropped. Of a subnormal it only matters whether it is 0.
    words scaled = ((bits & 0x3ffu) | min(exponent, one) << 10) << 5, dropped = 30u - min(exponent, none + 30u);
    words lost = (one << dropped) - 1u, nearest = (lost + (scaled >> dropped & 1u)) >> 1;
    words carry = mode == 1 ? none : mode == 2 ? lost & ~negative : mode == 3 ? lost & negative : nearest;
    return exponent == 31u ? 0 : AS(int, ((scaled + carry) >> dropped ^ negative) - negative);
}

// Saturates, and gives 0 for a NaN.
INLINE Z_bits to_integer(halves h, int mode) {
    ints whole = 0;
    halves turning = h;
    LANE_BY_LANE(whole, whole_number, turning, mode);
    const Z_element most = (Z_element)-1 >> IS_SIGNED(Z_TYPE), least = ~most;
    if (!IS_SIGNED(Z_TYPE)) whole = max(whole, (ints)0);
    if (sizeof most == 1) whole = clamp(whole, (ints)(char)least, (ints)most);
    // An infinity gives the least integer, or its complement.
    VECTOR(short) is_infinite = (h & (ushort)0x7fff) == (ushort)0x7c00;
    whole |= CONVERT(int, h == (ushort)0x7c00);
    return CONVERT(BITS(Z_TYPE), whole) ^ (CONVERT(BITS(Z_TYPE), is_infinite) & least);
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
