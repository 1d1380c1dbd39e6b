// Extremes over axes, and their indices; see partials.cl.
//
// Each element becomes a signed key that is larger for a better element and largest for a NaN, so nothing is converted
// and nothing can trap. A chain is the best key and the first step that had it. A partial is the key above a position
// that counts down, so that the largest is the first of the best.

#if X_TYPE == F32
#define KEY int
#define INFINITE_SIZE 0x7f800000
#else
#define KEY short
#define INFINITE_SIZE (X_TYPE == F16 ? 0x7c00 : 0x7f80)
#endif
#define KEY_BITS (8 * BYTES(X_TYPE))
#define SIGN ((X_element)1 << (KEY_BITS - 1))
#define LAST_POSITION (ULONG_MAX >> KEY_BITS)

typedef VECTOR(KEY) Lanes;
#define NOTHING 0ul

INLINE bool is_index(int statistic) { return statistic == ARGMAX || statistic == ARGMIN; }
INLINE X_element turned_by(int statistic) { return statistic == MINIMUM || statistic == ARGMIN ? SIGN : 0; }

INLINE void open(Lanes chain[2]) { chain[0] = (KEY)SIGN, chain[1] = 0; }

// The spare lanes repeat the last element at a later position, so they never win. For an index, -0 equals +0.
INLINE void absorb(Lanes chain[2], X_bits bits, int step, int count, int statistic) {
    Lanes size = AS(KEY, bits & (X_element)(SIGN - 1)),
        negative = AS(KEY, bits ^ turned_by(statistic)) >> (KEY)(KEY_BITS - 1);
    Lanes key = (size ^ negative) - (negative & (KEY)-is_index(statistic));
    key = size > (KEY)INFINITE_SIZE ? (KEY)(SIGN - 1) : key;
    chain[1] = key > chain[0] ? (KEY)step : chain[1];
    chain[0] = LARGER(key, chain[0]);
}

INLINE Partial close(Lanes chain[2], long first, int spacing) {
    ints best = CONVERT(int, chain[0]), earliness = -CONVERT(int, chain[1]) * spacing;
#if !ACROSS
    FOLD(int, best, best, LARGER);
    earliness = CONVERT(int, chain[0]) == best ? earliness - LANES : INT_MIN;
    FOLD(int, earliness, earliness, LARGER);
#endif
    Partial key = ROWS_CONVERT(ulong, ROWS_AS(uint, OF_ROWS(best)) ^ SIGN) << (64 - KEY_BITS);
    return key | ((LAST_POSITION - first + ROWS_CONVERT(ulong, OF_ROWS(earliness))) & LAST_POSITION);
}

INLINE Partial join(Partial a, Partial b) { return LARGER(a, b); }

INLINE void report(Partial best, long len, int statistic, RESULTS) {
    VECTOR(ulong) position = ~best & LAST_POSITION;
    if (is_index(statistic) && BYTES(type) == 8) return STORE_ROWS(ulong, position, ys);
    if (is_index(statistic)) return STORE_ROWS(uint, CONVERT(uint, position), ys);
    Lanes key = AS(KEY, CONVERT(BITS(X_TYPE), (VECTOR(ulong))(best >> (64 - KEY_BITS))) ^ (X_element)SIGN);
    // A negative key is the complement of the size.
    X_bits bits = AS(BITS(X_TYPE), key ^ (key >> (KEY)(KEY_BITS - 1) & (KEY)(SIGN - 1))) ^ turned_by(statistic);
    store_values(FLOATS_OF(X_TYPE)(bits), WITH_RESULTS);
}
