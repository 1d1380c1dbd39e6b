// A GPU's walk: a work-group takes one tile, in which neighbouring items are on neighbouring words of the output.
// An item has VECTORS vectors, and asks for all their words before it uses any.

#define TILE (GROUP * VECTORS * W)

// Where an item's j-th vector is in the tile.
INLINE int place_of(int j) { return (j * GROUP + ITEM) * W; }

// The tile from element `start` on, for operands that all have a word's boundary there.
INLINE void walk_aligned(OPERANDS, long start, CONSTANTS) {
    xs += at.x + start, ys += at.y + start, zs += at.z + start;
    X_bits x[VECTORS];
    Y_bits y[VECTORS];
    Z_bits z[VECTORS];
    UNROLL for (int j = 0; j < VECTORS; j++) {
        x[j] = HAS_X ? LOAD_ALIGNED(X_TYPE)(xs + place_of(j)) : (X_bits)0;
        y[j] = HAS_Y ? LOAD_ALIGNED(Y_TYPE)(ys + place_of(j)) : (Y_bits)0;
        z[j] = READS_Z ? LOAD_ALIGNED(Z_TYPE)(zs + place_of(j)) : (Z_bits)0;
    }
    // The vectors move up each time, so that every index is a constant even where a compiler keeps the loop.
    UNROLL for (int j = 0; j < VECTORS; j++) {
#if WRITES_X
        STORE_ALIGNED(X_TYPE)(new_x(x[0], y[0], z[0], start + place_of(j), WITH_CONSTANTS), xs + place_of(j));
#endif
        STORE_ALIGNED(Z_TYPE)(new_z(x[0], y[0], z[0], start + place_of(j), WITH_CONSTANTS), zs + place_of(j));
        UNROLL for (int next = 1; next < VECTORS; next++) x[next - 1] = x[next], y[next - 1] = y[next], z[next - 1] = z[next];
    }
}

// The same where only the output has. An input's vector then takes a word more, so half as many are held.
#define HELD ((VECTORS + 1) / 2)

INLINE void walk_shifted(OPERANDS, long start, CONSTANTS) {
    int x_shift = HAS_X ? shift_of(at.x + start, sizeof *xs) : 0, y_shift = HAS_Y ? shift_of(at.y + start, sizeof *ys) : 0;
    xs += at.x + start - x_shift, ys += at.y + start - y_shift, zs += at.z + start;
    NO_UNROLL for (int first = 0; first < VECTORS; first += HELD) {
        X_bits x[HELD];
        Y_bits y[HELD];
        Z_bits z[HELD];
        UNROLL for (int j = 0; j < HELD; j++) {
            x[j] = HAS_X ? LOAD_SHIFTED(X_TYPE)(xs + place_of(first + j), x_shift) : (X_bits)0;
            y[j] = HAS_Y ? LOAD_SHIFTED(Y_TYPE)(ys + place_of(first + j), y_shift) : (Y_bits)0;
            z[j] = READS_Z ? LOAD_ALIGNED(Z_TYPE)(zs + place_of(first + j)) : (Z_bits)0;
        }
        UNROLL for (int j = 0; j < HELD; j++) {
            int place = place_of(first + j);
            STORE_ALIGNED(Z_TYPE)(new_z(x[j], y[j], z[j], start + place, WITH_CONSTANTS), zs + place);
        }
    }
}

// Any tile, a vector at a time. The first may start before element 0, and the last end after n.
INLINE void walk_generally(OPERANDS, long start, long n, CONSTANTS) {
    NO_UNROLL for (int j = 0; j < VECTORS; j++) {
        Range mine = overlap(range(start + place_of(j), start + place_of(j) + W), range(0, n));
        if (!is_empty(mine)) apply(WITH_OPERANDS, mine.lo, mine.hi - mine.lo, WITH_CONSTANTS);
    }
}

INLINE void walk(OPERANDS, long n, long tile, long tile_size, int access, CONSTANTS) {
    int head = head_of(inc.z == 1 ? -at.z & (W - 1) : 0, counter);
    long start = tile * TILE - (-head & (W - 1));
    bool is_whole = start >= 0 && start + TILE <= n && is_aligned(at.z + start, sizeof *zs);
    // A second result would share its words with other items, which may not read them meanwhile.
    bool can_shift = HAS_X && !WRITES_X && start >= W && start + TILE + W <= n;
    if (is_whole && access == ALIGNED) walk_aligned(WITH_OPERANDS, start, WITH_CONSTANTS);
    else if (is_whole && access == SHIFTED && can_shift) walk_shifted(WITH_OPERANDS, start, WITH_CONSTANTS);
    else walk_generally(WITH_OPERANDS, start, n, WITH_CONSTANTS);
}
