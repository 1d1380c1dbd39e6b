// Element-wise maths and random numbers. Nothing here raises an exception on the way to a finite result.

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

// OpenCL's division may be 2.5 ulp off, which can cross a rounding boundary of half. One step on the exact
// remainder leaves little more than half an ulp, and a quotient that is not on a boundary is a whole ulp from it.
INLINE floats divide(floats x, floats y) {
    if (NATIVE_X86) return x / y;
    floats inverse = 1.0f / y, rough = x * inverse, remainder = fma(-rough, y, x);
    // With a zero or an infinity about, the remainder is 0 or NaN and `rough` is right.
    return fabs(remainder) > 0.0f ? fma(remainder, inverse, rough) : rough;
}

// Floats this large are integers, so the addition rounds. The built-ins run at half the speed on PoCL.
INLINE floats integer_near(floats x) { return x + 0x1.8p23f - 0x1.8p23f; }

INLINE floats integer_below(floats x) { return integer_near(x) - (integer_near(x) > x ? 1.0f : (floats)0.0f); }

INLINE floats with_sign_of(floats x, floats size) { return AS(float, magnitude(size) | (AS(uint, x) & SIGN)); }

// An operation that gives the integer `size`, an expression of x, the sign of x.
#define INTEGER(size)                                                                                          \
    INLINE floats integer(floats x) { return with_sign_of(x, size); }                                          \
    VALUE(integer(X))

#if OP_NEG
BITS(ushort, X_BITS ^ (ushort)0x8000)
#elif OP_ABS
BITS(ushort, X_BITS & (ushort)0x7fff)
#elif OP_RELU
BITS(ushort, relu(X_BITS))
#elif OP_FLOOR
INTEGER(integer_below(x))
#elif OP_CEIL
INTEGER(integer_below(-x))
#elif OP_TRUNC
INTEGER(integer_below(fabs(x)))
#elif OP_RINT
INTEGER(integer_near(x))

// Float has more than twice half's bits, so rounding a sum or a product twice does no harm.
#elif OP_ADD
VALUE(X + Y)
#elif OP_SUB
VALUE(X - Y)
#elif OP_MUL
VALUE(X * Y)
#elif OP_DIV
VALUE(divide(X, Y))
#elif OP_MIN
BITS(ushort, extreme(X_BITS, Y_BITS, false))
#elif OP_MAX
BITS(ushort, extreme(X_BITS, Y_BITS, true))
#elif OP_POW
BITS(ushort, power(X_BITS, Y_BITS))
#elif OP_ATAN2
BITS(ushort, angle(X_BITS, Y_BITS))

#elif OP_TABLE
INLINE halves look_up(Operands o, long i, int count) {
#if BUILTINS
    // Two indices a load, kept in integer registers by `volatile`, beat both gathers and lane extraction.
    typedef uint __attribute__((aligned(2))) pair;
    if (count == W && o.x.inc == 1) {
        uint pairs[W / 2];
        UNROLL for (int j = 0; j < W / 2; j++) pairs[j] = ((volatile global pair *)element(o.x, i))[j];
#define FROM_PAIRS(j) o.table[pairs[j / 2] >> j % 2 * 16 & 0xffff]
        return (halves)(EACH_LANE(FROM_PAIRS));
    }
#endif
    ushort_parts x = {X_BITS};
#define FROM_LANES(j) o.table[x.lane[j]]
    return (halves)(EACH_LANE(FROM_LANES));
}
BITS(ushort, look_up(o, i, count))

#elif OP_RANDOM
// Each of W counters gives four elements, so whole steps start where a counter does.
#define STEP (4 * W)
#define HEAD(o) (long)(-o.counter & 3)

INLINE void apply(Operands o, long i, int count) {
    if (count < STEP) {
        NO_UNROLL for (long end = i + count; i < end; i++)
            *(global ushort *)element(o.z, i) = halfcl_to_bits(halfcl_uniform(o.seed, o.counter + i));
        return;
    }
    UNROLL for (int j = 0; j < STEP; j += W) put_ushort(o, i + j, W, draw(o.seed, (o.counter + i + j) >> 2));
}
#endif
