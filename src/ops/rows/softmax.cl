// Softmax, with y as the mask and `scalar` as the scale. See passes.cl for what an operation defines.

#define NAME softmax
#define FINDS_MAX true
#define SQUARES_PASS -1
#define BUSIEST_PASS 1
// The exponentials of the first 128 KiB.
#define KEPT (CPU ? 2048 : 0)
#define HAS_MASK HAS_Y

#define PEAK s0
#define INVERSE_SUM s1

INLINE Known begin(Reals first) { return knowing(0.0f); }

// A 0 that the compiler does not know. Sure that masked elements become 0, it would convert first and then choose.
#define UNKNOWN_ZERO (CPU ? at.x >> 63 : 0)

// The mask, and x with 0 wherever that is minus infinity. It is cleared as bits, since it may hold anything there.
#define READ_BOTH                                                                                              \
    floats mask = HAS_MASK ? FLOATS_OF(Y_TYPE)(READ_Y) : 0.0f;                                                 \
    ints is_masked = AS(uint, mask) == as_uint(-INFINITY);                                                     \
    floats x = FLOATS_OF(X_TYPE)(bits & (~CONVERT(BITS(X_TYPE), is_masked) | (X_element)UNKNOWN_ZERO))

INLINE floats logits(floats x, float scale, floats mask) { return HAS_MASK ? multiply_add(x, scale, mask) : x * scale; }

// Whether the peak's own rounding error is below 1.
INLINE PER_ROW(int) is_ordinary(Known known) { return fabs(known.PEAK) < 0x1p24f; }

// scale x + mask - peak. Its terms can be far larger than it is, so none of their sums or products may be rounded away.
INLINE floats distance_to_peak(floats x, float scale, floats mask, Reals peak) {
    if (!HAS_MASK) return fused(x, scale, -peak);
    // Minus infinity would raise an exception in the two-sum.
    mask = mask < -FLT_MAX ? -FLT_MAX : mask;
    floats shift = mask - peak;
    return fused(x, scale, shift) + ERROR_OF_SUM(mask, -peak, shift);
}

// A masked element gives -0, and no other does.
INLINE floats exponentials(X_bits bits, INPUTS, long i, int count, const bool is_quick, ROW) {
    READ_BOTH;
#if ACROSS
    // Every lane goes both ways, and must not overflow on the one that is not its own.
    ints ordinary = is_ordinary(known);
    floats near = distance_to_peak(ordinary ? x : 0.0f, scalar, ordinary ? mask : 0.0f, ordinary ? known.PEAK : 0.0f);
    floats below_peak = ordinary ? near : logits(x, scalar, mask) - known.PEAK;
#else
    floats below_peak = is_quick || is_ordinary(known) ? distance_to_peak(x, scalar, mask, known.PEAK)
                                                       : logits(x, scalar, mask) - known.PEAK;
#endif
    return is_masked ? -0.0f : exponential(below_peak);
}

INLINE floats term(const int pass, X_bits bits, INPUTS, long i, int count, const bool is_quick, ROW) {
    if (pass == 0) {
        READ_BOTH;
        return logits(x, scalar, mask);
    }
    floats e = pass == LAST_PASS && is_kept ? kept[(ulong)i / W]
                                            : exponentials(bits, WITH_INPUTS, i, count, is_quick, WITH_ROW);
    if (pass == LAST_PASS && HAS_MASK) return AS(uint, e) == 0x80000000u ? 0.0f : e * known.INVERSE_SUM;
    if (pass == LAST_PASS) return e * known.INVERSE_SUM;
    if (is_kept) kept[(ulong)i / W] = e;
    return e;
}

// A row of minus infinities has the sum 0. That makes NaN of those that are not masked, without raising an exception.
INLINE Known conclude(const int pass, Reals total, Reals squares, float weight, Known known, float scalar,
                      int first_pass) {
    const PER_ROW(uint) quiet_nan = 0x7fc00000u;
    if (pass == 0) known.PEAK = total == -INFINITY ? 0.0f : total;
    else known.INVERSE_SUM = 1.0f / ROWS_AS(float, ROWS_AS(uint, total) | (total == 0.0f ? quiet_nan : 0u));
    return known;
}
