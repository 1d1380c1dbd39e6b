// Element-wise maths. Nothing here raises an exception on the way to a finite result.

#define ALL_HALVES (X_TYPE == F16 && Y_TYPE == F16 && Z_TYPE == F16)
#define SIGN 0x80000000u
#define IS_NAN(h) (((h) & (ushort)0x7fff) > (ushort)0x7c00)

INLINE words magnitude(floats x) { return AS(uint, x) & ~SIGN; }

INLINE halves relu(halves x) { return AS(short, x) < (short)0 && !IS_NAN(x) ? (halves)0 : x; }

// Picks by rank as signed integers, which puts -0 below +0.
INLINE halves extreme(halves x, halves y, bool larger) {
    VECTOR(short) a = AS(short, x), b = AS(short, y);
    a ^= a >> (short)15 & (short)0x7fff;
    b ^= b >> (short)15 & (short)0x7fff;
    return IS_NAN(x) || (!IS_NAN(y) && (larger ? a > b : a < b)) ? x : y;
}

INLINE floats extreme_of_floats(floats x, floats y, bool larger) {
    ints a = AS(int, x), b = AS(int, y);
    a ^= a >> 31 & 0x7fffffff;
    b ^= b >> 31 & 0x7fffffff;
    return magnitude(x) > 0x7f800000u || (magnitude(y) <= 0x7f800000u && (larger ? a > b : a < b)) ? x : y;
}

// OpenCL's division may be 2.5 ulp off, which can cross a rounding boundary of half. One step on the exact
// remainder leaves little more than half an ulp, and a quotient that is not on a boundary is a whole ulp from it.
INLINE floats divide(floats x, floats y) {
    if (NATIVE_X86) return x / y;
    floats inverse = 1.0f / y, rough = x * inverse, remainder = fused(-rough, y, x);
    // With a zero or an infinity about, the remainder is 0 or NaN and `rough` is right.
    return fabs(remainder) > 0.0f ? multiply_add(remainder, inverse, rough) : rough;
}

// The same for any floats, whose reciprocals may overflow.
INLINE floats divide_floats(floats x, floats y) {
    floats rough = x / y;
    if (NATIVE_X86) return rough;
    ints is_ordinary = (fabs(rough) < 0x1p127f) & (fabs(x) < 0x1p127f) & (fabs(y) < INFINITY);
    floats by = is_ordinary ? y : 1.0f, remainder = fused(is_ordinary ? -rough : 0.0f, by, is_ordinary ? x : 0.0f);
    return fabs(remainder) > 0.0f ? rough + remainder / by : rough;
}

// Floats this large are integers, so the addition rounds. `rint` and `floor` run at half the speed on PoCL.
INLINE floats integer_near(floats x) { return x + 0x1.8p23f - 0x1.8p23f; }

#if NATIVE_X86
INLINE floats integer_below(floats x) { return __builtin_elementwise_floor(x); }
#else
INLINE floats integer_below(floats x) { return floor(x); }
#endif

INLINE floats with_sign_of(floats x, floats size) { return AS(float, magnitude(size) | (AS(uint, x) & SIGN)); }

// The random numbers from position j on. A walker starts whole vectors where a Philox counter does, so that j is in
// the middle of one only for the few elements before them.
INLINE halves random_from(ulong seed, ulong j) {
    halves drawn = draw(seed, j >> 2);
    NO_UNROLL for (int skipped = 0; skipped < (int)(j & 3); skipped++) drawn = NEXT_LANES(drawn);
    return drawn;
}

#if OP_NEG
NEW_BITS(x ^ (ushort)0x8000)
#elif OP_ABS
NEW_BITS(x & (ushort)0x7fff)
#elif OP_RELU
NEW_BITS(relu(x))
#elif OP_FLOOR
NEW_VALUE(with_sign_of(X, integer_below(X)))
#elif OP_CEIL
NEW_VALUE(with_sign_of(X, integer_below(-X)))
#elif OP_TRUNC
NEW_VALUE(with_sign_of(X, integer_below(fabs(X))))
#elif OP_RINT
NEW_VALUE(with_sign_of(X, integer_near(X)))
#elif OP_TABLE
NEW_BITS(look_up(table, x))

// Float has more than twice half's bits, so rounding a sum or a product twice does no harm.
#elif OP_ADD
NEW_VALUE(X + Y)
#elif OP_SUB
NEW_VALUE(X - Y)
#elif OP_MUL
NEW_VALUE(X * Y)
#elif OP_DIV
NEW_VALUE(ALL_HALVES ? divide(X, Y) : divide_floats(X, Y))
#elif OP_MIN && !ALL_HALVES
NEW_VALUE(extreme_of_floats(X, Y, false))
#elif OP_MAX && !ALL_HALVES
NEW_VALUE(extreme_of_floats(X, Y, true))
#elif OP_MIN
NEW_BITS(extreme(x, y, false))
#elif OP_MAX
NEW_BITS(extreme(x, y, true))
#elif OP_POW
NEW_BITS(power(x, y))
#elif OP_ATAN2
NEW_BITS(angle(x, y))

#elif OP_RANDOM
NEW_BITS(random_from(seed, counter + i))
#endif
