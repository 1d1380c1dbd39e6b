// The logarithm of a sum of exponentials; see partials.cl. Chains and partials are both a peak, and the sum of the
// exponentials of how far each element is below it.

typedef floats Lanes;
#define NOTHING pair_of(-INFINITY, 0.0f)

INLINE void open(Lanes chain[2]) { chain[0] = -INFINITY, chain[1] = 0.0f; }

// Only the lower of the two sums has to be scaled. Equal infinities are no distance apart.
INLINE void merge(Lanes chain[2], floats peak, floats sum) {
    ints is_level = peak == chain[0], rises = peak > chain[0];
    floats scale = exponential(-fabs((is_level ? 0.0f : peak) - (is_level ? 0.0f : chain[0])));
    chain[1] = multiply_add(rises ? chain[1] : sum, scale, rises ? sum : chain[1]);
    chain[0] = rises ? peak : chain[0];
}

INLINE void absorb(Lanes chain[2], X_bits bits, int step, int count, int statistic) {
    merge(chain, FLOATS_OF(X_TYPE)(bits), first_lanes(1.0f, count));
}

INLINE Partial close(Lanes chain[2], long first, int spacing) {
    if (ACROSS) return pair_of(OF_ROWS(chain[0]), OF_ROWS(chain[1]));
    float peak, sum;
    FOLD(float, peak, chain[0], LARGER);
    merge(chain, peak, 0.0f);
    FOLD(float, sum, chain[1], ADDED);
    return pair_of(peak, sum);
}

INLINE Partial join(Partial a, Partial b) {
    Lanes both[2];
    both[0] = upper_of(a), both[1] = lower_of(a);
    merge(both, upper_of(b), lower_of(b));
    return pair_of(OF_ROWS(both[0]), OF_ROWS(both[1]));
}

INLINE void report(Partial total, long len, int statistic, RESULTS) {
    store_values(upper_of(total) + log(lower_of(total)), WITH_RESULTS);
}
