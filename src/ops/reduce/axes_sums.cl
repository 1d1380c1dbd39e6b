// Sums over axes; see partials.cl. A chain is two sums that take turns, and a partial is a sum with what it has lost.

typedef floats Lanes;
#define NOTHING 0ul

INLINE void open(Lanes chain[2]) { chain[0] = chain[1] = 0.0f; }

INLINE void absorb(Lanes chain[2], X_bits bits, int step, int count, int statistic) {
    const X_element sign = (X_element)1 << (8 * sizeof(X_element) - 1);
    floats x = first_lanes(FLOATS_OF(X_TYPE)(bits & (X_element) ~(statistic == L1 ? sign : 0)), count);
    floats sum = multiply_add(x, statistic == L2 || statistic == SUM_SQUARES ? x : 1.0f, chain[0]);
    chain[0] = chain[1], chain[1] = sum;
}

INLINE Partial close(Lanes chain[2], long first, int spacing) {
    floats sums = chain[0] + chain[1];
    Reals sum = OF_ROWS(sums);
    if (!ACROSS) FOLD(float, sum, sums, ADDED);
    return pair_of(sum, 0.0f);
}

INLINE Partial join(Partial a, Partial b) {
    Reals one = upper_of(a), other = upper_of(b), sum = one + other;
    return pair_of(sum, lower_of(a) + lower_of(b) + LOST(one, other, sum));
}

INLINE void report(Partial total, long len, int statistic, RESULTS) {
    Reals sum = upper_of(total) + lower_of(total);
    // A compiler may do these where they are not wanted, and then they must raise no exception.
    if (statistic == MEAN) sum = len > 0 ? sum / (float)max(len, 1L) : (Reals)NAN;
    if (statistic == L2) sum = sqrt(fabs(sum));
    store_values(sum, WITH_RESULTS);
}
