// What a reduction over axes is. Up to CHAIN vectors go into a chain, which is quick to update. Chains are closed into
// partials, which lose next to nothing however many are joined. With ACROSS each lane is a row of its own.
//
// An operation defines the type Lanes, of which a chain is two, the neutral partial NOTHING, and
//     open     empties a chain
//     absorb   takes `count` elements into it as its `step`-th vector
//     close    gives its partials. Step s of it began at element first + s * spacing of the row.
//     join     combines two partials, in either order
//     report   writes `count` results from the partials of rows of `len` elements

typedef BITS(X_TYPE) X_element;
typedef VECTOR(BITS(X_TYPE)) X_bits;

typedef PER_ROW(ulong) Partial;

INLINE Partial pair_of(Reals upper, Reals lower) {
    return ROWS_CONVERT(ulong, ROWS_AS(uint, upper)) << 32 | ROWS_CONVERT(ulong, ROWS_AS(uint, lower));
}

INLINE Reals upper_of(Partial pair) { return ROWS_AS(float, ROWS_CONVERT(uint, pair >> 32)); }
INLINE Reals lower_of(Partial pair) { return ROWS_AS(float, ROWS_CONVERT(uint, pair)); }

#define RESULTS global uchar *ys, int type, long at, long inc, int count
#define WITH_RESULTS ys, type, at, inc, count

// A lone result is not worth a scatter.
#define STORE_ROWS(T, v, ys)                                                                                   \
    (ACROSS ? store_##T(v, (global T *)ys, at, inc, count) : (void)(((global T *)ys)[at] = (v).s0))

INLINE void store_values(floats x, RESULTS) {
    if (type == F32) STORE_ROWS(uint, AS(uint, x), ys);
    else STORE_ROWS(ushort, narrow_as(type, x), ys);
}
