// The matrix product on a GPU. A work-group widens DEPTH steps of k for its tile into local memory, and each item
// keeps W by W sums in registers: 16 floats read from local memory feed 64 multiply-adds. The next steps are
// fetched into registers while these are multiplied, except with STRUCTURED, which has no registers to spare.

// The items of a group, as a grid that is square or twice as wide as tall.
#define DOWN (GROUP >= 256 ? 16 : GROUP >= 64 ? 8 : GROUP >= 16 ? 4 : 2)
#define ACROSS (GROUP / DOWN)
// The vectors that each item fetches of a factor with `side` items along it.
#define SHARE(side) ((side) * DEPTH / GROUP)

// Fetches the item's index-th vector, which runs the way the factor is stored.
INLINE floats fetch(Factor f, long outer, long k, int side, int index) {
    int number = index * GROUP + get_local_id(0);
    int r = f.along_k ? number / (DEPTH / W) : number / side, c = f.along_k ? number % (DEPTH / W) : number % side;
    return load_stored(f.matrix, (f.along_k ? outer : k) + r, (f.along_k ? k : outer) + c * W);
}

INLINE floats fetch_patches(Matrix image, Conv conv, long outer, long k, int index) {
    int number = index * GROUP + get_local_id(0);
    Tap tap = tap_at(conv, k + number / ACROSS);
    return widen(sample(image, conv, window_of(conv, patches_at(conv, outer + number % ACROSS * W), tap), tap.channel));
}

// A step of k in local memory has every item's first four floats and then every item's second four, so that
// neighbours read neighbouring 16-byte words.
INLINE void put(local float4 *steps, floats x, bool along_k, int side, int index) {
    int number = index * GROUP + get_local_id(0);
    if (along_k) {
        int outer = number / (DEPTH / W), place = (outer / 4 % 2 * side + outer / W) * 4 + outer % 4;
        uint_parts parts = {AS(uint, x)};
        UNROLL for (int j = 0; j < W; j++)
            ((local float *)steps)[(number % (DEPTH / W) * W + j) * side * W + place] = as_float(parts.lane[j]);
    } else {
        steps[number / side * 2 * side + number % side] = x.lo;
        steps[(number / side * 2 + 1) * side + number % side] = x.hi;
    }
}

INLINE floats get(local const float4 *steps, int step, int side, int place) {
    return (floats)(steps[2 * step * side + place], steps[(2 * step + 1) * side + place]);
}

INLINE void fetch_both(floats next_a[], floats next_b[], Task t, Factor a, Factor b, Conv conv, long k) {
    UNROLL for (int j = 0; j < SHARE(DOWN); j++) next_a[j] = fetch(a, t.rows.from, k, DOWN, j);
    UNROLL for (int j = 0; j < SHARE(ACROSS); j++)
        next_b[j] = PATCHES ? fetch_patches(b.matrix, conv, t.columns.from, k, j)
                            : fetch(b, t.columns.from, k, ACROSS, j);
}

KERNEL matmul(global uchar *first, global uchar *second, global uchar *c, global const Member *members, Args args) {
    local float4 a_steps[DEPTH * DOWN * 2], b_steps[DEPTH * ACROSS * 2];
    Task t = task_at(first, second, c, members, args, get_group_id(0));
    int down = get_local_id(0) / ACROSS, across = get_local_id(0) % ACROSS;
    long row = t.rows.from + down * W, column = t.columns.from + across * W;
    if (!is_wanted(t, t.rows.from, DOWN * W, t.columns)) t.k.to = 0;

    floats sums[W];
    UNROLL for (int r = 0; r < W; r++) sums[r] = 0.0f;
    for (int term = 0; term < (STRUCTURED ? args.terms : 1); term++) {
        Factor a = factor_of(t, term ? args.a[1] : args.a[0]), b = factor_of(t, term ? args.b[1] : args.b[0]);
        Range any = reached(t.k, a, t.rows, b, t.columns);
        Range all = filled(range(0, LONG_MAX), a, t.rows, b, t.columns);
        floats next_a[SHARE(DOWN)], next_b[SHARE(ACROSS)];
        long k = any.from / DEPTH * DEPTH;
        if (!STRUCTURED) fetch_both(next_a, next_b, t, a, b, args.conv, k);
        for (; k < any.to; k += DEPTH) {
            if (STRUCTURED) fetch_both(next_a, next_b, t, a, b, args.conv, k);
            barrier(CLK_LOCAL_MEM_FENCE);
            UNROLL for (int j = 0; j < SHARE(DOWN); j++) put(a_steps, next_a[j], a.along_k, DOWN, j);
            UNROLL for (int j = 0; j < SHARE(ACROSS); j++) put(b_steps, next_b[j], b.along_k, ACROSS, j);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (!STRUCTURED) fetch_both(next_a, next_b, t, a, b, args.conv, k + DEPTH);
            // All items take the same branch: PoCL miscompiles loops under a divergent one between barriers.
            if (!STRUCTURED || (k >= all.from && k + DEPTH <= all.to))
                _Pragma("unroll 4") for (int step = 0; step < DEPTH; step++) {
                    uint_parts x = {AS(uint, get(a_steps, step, DOWN, down))};
                    floats y = get(b_steps, step, ACROSS, across);
                    UNROLL for (int r = 0; r < W; r++) sums[r] = multiply_add(as_float(x.lane[r]), y, sums[r]);
                }
            else
                NO_UNROLL for (int step = 0; step < DEPTH; step++) {
                    uint_parts x = {AS(uint, get(a_steps, step, DOWN, down))};
                    floats y = get(b_steps, step, ACROSS, across);
                    int_parts has_x = {stored_at(a, row, k + step)};
                    ints has_y = stored_at(b, column, k + step);
                    UNROLL for (int r = 0; r < W; r++)
                        sums[r] = step_at_edge(sums[r], as_float(x.lane[r]), has_x.lane[r], y, has_y);
                }
        }
    }
    // The sums move up a row each time, so that one copy of the store serves all and every index is a constant.
    NO_UNROLL for (int r = 0; r < W; r++) {
        finish(t, sums[0], row + r, column);
        UNROLL for (int j = 1; j < W; j++) sums[j - 1] = sums[j];
    }
}
