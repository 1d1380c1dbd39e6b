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

// 2^(y log2 |x|), to about 2^-17. The built-in is several times slower, and may trap in lanes that it discards.
INLINE floats power(floats x, floats y) {
    words size = magnitude(x);
    // An infinite y acts as 65536 does: it is even, and takes every |x| but 1 out of half's range.
    floats e = with_sign_of(y, AS(float, min(magnitude(y), (words)0x47800000u)));
    ints binade = (AS(int, size) - 0x3f3504f3) >> 23;
    floats m = AS(float, AS(int, size) - binade * 0x800000), s = (m - 1.0f) / (m + 1.0f), s2 = s * s;
    floats series = fma(fma(fma(s2, 0.412198583f, 0.577078016f), s2, 0.961796694f), s2, 2.88539008f);
    floats logarithm = fma(series, s, CONVERT(float, binade));
    logarithm = size == 0u ? -1e10f : size >= 0x7f800000u ? 1e10f : logarithm;

    floats t = e * logarithm;
    t = t < -26.0f ? -26.0f : t > 17.0f ? 17.0f : t;
    ints whole = CONVERT(int, t + 26.5f) - 26;
    floats f = t - CONVERT(float, whole), p = fma(f, 1.54035304e-4f, 1.33335581e-3f);
    p = fma(fma(fma(fma(fma(p, f, 9.61812911e-3f), f, 5.55041087e-2f), f, 0.240226507f), f, 0.693147181f), f, 1.0f);

    // 1 or 0, not a comparison: Oclgrind cannot negate one of those.
    words has_fraction = min(magnitude(integer_near(e) - e), (words)1);
    words sign = AS(uint, x) & (AS(uint, CONVERT(int, e)) & ~has_fraction) << 31;
    ints invalid = ((AS(uint, x) - 0x80000001u < 0x7f7fffffu) & (has_fraction > 0u)) |
                   ((size > 0x7f800000u) & (magnitude(y) != 0u)) |
                   ((magnitude(y) > 0x7f800000u) & (AS(uint, x) != 0x3f800000u));
    return invalid ? NAN : AS(float, AS(uint, AS(int, p) + whole * 0x800000) | sign);
}

// The angle of the point (across, up), to about 2^-20.
INLINE floats angle(floats up, floats across) {
    // 2^50 stands in for infinity and 2^-50 for a zero divisor; in half, neither can be told from the real thing.
    words a = min(magnitude(up), (words)0x58800000u), b = min(magnitude(across), (words)0x58800000u);
    floats q = AS(float, min(a, b)) / AS(float, max(max(a, b), (words)0x26800000u)), s = q * q;
    // A minimax fit of atan(q) / q on [0, 1].
    floats p = fma(fma(fma(s, 0.00810634974f, -0.0377966715f), s, 0.0848409911f), s, -0.13544574f);
    p = fma(fma(fma(p, s, 0.198978729f), s, -0.333284919f), s, 1.0f) * q;
    p = a > b ? M_PI_2_F - p : p;
    p = AS(int, across) < 0 ? M_PI_F - p : p;
    return max(magnitude(up), magnitude(across)) > 0x7f800000u ? NAN : with_sign_of(up, p);
}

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
VALUE(power(X, Y))
#elif OP_ATAN2
VALUE(angle(X, Y))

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
HALFCL_PHILOX_(4)

INLINE void apply(Operands o, long i, int count) {
    if (count < STEP) {
        NO_UNROLL for (long end = i + count; i < end; i++)
            *(global ushort *)element(o.z, i) = halfcl_to_bits(halfcl_uniform(o.seed, o.counter + i));
        return;
    }
    union {
        ulong4 counters[W / 4];
        halves vectors[4];
    } drawn;
    UNROLL for (int j = 0; j < W / 4; j++)
        drawn.counters[j] = halfcl_draw4_(o.seed, (o.counter + i + 16 * j + (ulong4)(0, 4, 8, 12)) >> 2);
    UNROLL for (int j = 0; j < 4; j++) put(o, i + j * W, W, CONVERT(float, CONVERT(int, drawn.vectors[j])) * 0x1p-11f);
}
#endif
