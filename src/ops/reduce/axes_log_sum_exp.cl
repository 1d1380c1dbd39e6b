// The logarithm of a sum of exponentials; see partials.cl. Chains and partials are both a peak, and the sum of the
// exponentials of how far each element is below it.

typedef floats Lanes;
#define NOTHING pair_of(-INFINITY, 0.0f)

INLINE void open(Lanes chain[2]) { chain[0] = -INFINITY, chain[1] = 0.0f; }

// Only the lower of the two sums has to be scaled. Equal infinities are no distance apart.
INLINE void merge(floats *peak, floats *sum, floats other_peak, floats other_sum) {
    ints is_level = other_peak == *peak, rises = other_peak > *peak;
    floats scale = exponential(-fabs((is_level ? 0.0f : other_peak) - (is_level ? 0.0f : *peak)));
    *sum = multiply_add(rises ? *sum : other_sum, scale, rises ? other_sum : *sum);
    *peak = rises ? other_peak : *peak;
}

INLINE void absorb(Lanes chain[2], X_bits bits, int step, int count, int statistic) {
    merge(chain, chain + 1, FLOATS_OF(X_TYPE)(bits), first_lanes(1.0f, count));
}

INLINE Partial close(Lanes chain[2], long first, int spacing) {
    if (ACROSS) return pair_of(OF_ROWS(chain[0]), OF_ROWS(chain[1]));
    float peak, sum;
    FOLD(float, peak, chain[0], LARGER);
    merge(chain, chain + 1, peak, 0.0f);
    FOLD(float, sum, chain[1], ADDED);
    return pair_of(peak, sum);
}

INLINE Partial join(Partial a, Partial b) {
    floats peak = upper_of(a), sum = lower_of(a);
    merge(&peak, &sum, upper_of(b), lower_of(b));
    return pair_of(OF_ROWS(peak), OF_ROWS(sum));
}

INLINE void report(Partial total, long len, int statistic, RESULTS) {
    store_values(upper_of(total) + log(lower_of(total)), WITH_RESULTS);
}
