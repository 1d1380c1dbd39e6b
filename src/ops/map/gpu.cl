// A GPU's walk: a work-group takes one tile, in which neighbouring items are on neighbouring words of the output.
// An item has VECTORS vectors, and asks for all their words before it uses any.

#define TILE (GROUP * VECTORS * W)

// Where an item's j-th vector is in the tile.
INLINE int place_of(int j) { return (j * GROUP + ITEM) * W; }

// An item's vectors have names, not indices: Mesa does not unroll a loop around a long operation, and would then keep
// an array in private memory.
#if VECTORS == 1
#define EACH_VECTOR(f) f(0)
#define HALF_THE_VECTORS(f) f(0)
#define MOVE_UP(v)
#elif VECTORS == 2
#define EACH_VECTOR(f) f(0) f(1)
#define HALF_THE_VECTORS(f) f(0)
#define MOVE_UP(v) v##0 = v##1;
#elif VECTORS == 4
#define EACH_VECTOR(f) f(0) f(1) f(2) f(3)
#define HALF_THE_VECTORS(f) f(0) f(1)
#define MOVE_UP(v) v##0 = v##1, v##1 = v##2, v##2 = v##3;
#endif

#define FETCH(j)                                                                                               \
    X_bits x##j = HAS_X ? LOAD_SHIFTED(X_TYPE)(xs + place_of(first + j), shift.x) : (X_bits)0;                 \
    Y_bits y##j = HAS_Y ? LOAD_SHIFTED(Y_TYPE)(ys + place_of(first + j), shift.y) : (Y_bits)0;                 \
    Z_bits z##j = READS_Z ? LOAD_ALIGNED(Z_TYPE)(zs + place_of(first + j)) : (Z_bits)0;
#define PUT(j, result, type, buffer)                                                                           \
    STORE_ALIGNED(type)(result(x##j, y##j, z##j, start + place_of(first + j), WITH_CONSTANTS),                 \
                        buffer + place_of(first + j));
#define PUT_X(j) PUT(j, new_x, X_TYPE, xs)
#define PUT_Z(j) PUT(j, new_z, Z_TYPE, zs)

// The tile from element `start` on, for operands that all have a word's boundary there.
INLINE void walk_aligned(OPERANDS, long start, int tile_size, CONSTANTS) {
    int first = 0;
    const int2 shift = 0;
    xs += at.x + start, ys += at.y + start, zs += at.z + start;
    EACH_VECTOR(FETCH)
    // Unrolled, this would let a compiler start on one vector before it asks for the last, or work on all at once.
    // Mesa unrolls any short loop whose length it knows.
    NO_UNROLL for (; first * GROUP * W < tile_size; first++) {
#if WRITES_X
        PUT_X(0)
#endif
        PUT_Z(0)
        MOVE_UP(x) MOVE_UP(y) MOVE_UP(z)
    }
}

// The same where only the output has. An input's vector then takes a word more, so half as many are held.
INLINE void walk_shifted(OPERANDS, long start, CONSTANTS) {
    int2 shift = (int2)(shift_of(at.x + start, sizeof *xs), shift_of(at.y + start, sizeof *ys));
    xs += at.x + start - shift.x, ys += at.y + start - shift.y, zs += at.z + start;
    NO_UNROLL for (int first = 0; first < VECTORS; first += (VECTORS + 1) / 2) {
        HALF_THE_VECTORS(FETCH)
        HALF_THE_VECTORS(PUT_Z)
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
    if (is_whole && access == ALIGNED) walk_aligned(WITH_OPERANDS, start, tile_size, WITH_CONSTANTS);
    else if (is_whole && access == SHIFTED && can_shift) walk_shifted(WITH_OPERANDS, start, WITH_CONSTANTS);
    else walk_generally(WITH_OPERANDS, start, n, WITH_CONSTANTS);
}
