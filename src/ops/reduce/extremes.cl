// The reductions that look for an extreme. See order.cl for what an operation defines.
//
// Each half becomes an integer key that is larger for a better element and largest for a NaN, so nothing is
// converted and nothing can trap. The pass over the data finds only the best tile, which is then searched once.

#define NAME extreme
typedef halves Lanes;
// A key above a position that counts down, so that the maximum is the first of the best.
typedef ulong Partial;
#define LAST_POSITION 0xfffffffffffful

#if OP_AMAX || OP_NORM_INF || OP_AMIN
#define NAN_KEY (ushort)0x7c01
#else
#define NAN_KEY (ushort)0xf801
#endif

// A NaN's key may still exceed NAN_KEY, by its payload.
INLINE halves keys(halves h) {
    halves size = h & (ushort)0x7fff;
    // The size with its sign, as an integer. Each maximum is the size for one sign, and a constant for the other.
    halves value = AS(ushort, max(AS(short, h), (VECTOR(short))0)) - (max(h, (halves)0x8000) - (ushort)0x8000);
#if OP_AMAX || OP_NORM_INF
    return size;
#elif OP_AMIN
    return (ushort)0x7c00 - size;
#elif OP_ARGMAX
    return (ushort)0x7c00 + value;
#elif OP_ARGMIN
    return (ushort)0x7c00 - value;
#endif
}

INLINE ushort largest(halves v) {
    UNROLL for (int left = W; left > 1; left /= 2) v = max((halves)(v.even, v.even), (halves)(v.odd, v.odd));
    return v.s0;
}

INLINE Lanes absorb(Lanes best, X_bits x, Y_bits y, int count) { return max(best, keys(x)); }

INLINE Lanes join(Lanes upper, Lanes lower) { return max(upper, lower); }

// Within a tile, the order does not matter.
INLINE Lanes pair_up(Lanes left, Lanes right) { return max(left, right); }

INLINE Partial fold(Lanes best, long tile) { return (ulong)min(largest(best), NAN_KEY) << 48 | (LAST_POSITION - tile); }

INLINE Partial combine(Partial a, Partial b) { return max(a, b); }

#if OP_NORM_INF
INLINE void report(Partial best, global uchar *result, int type) {
    ushort bits = best >> 48 == NAN_KEY ? 0x7e00 : best >> 48;
    if (BYTES(type) == 4) *(global uint *)result = halfcl_widen_(bits);
    else *(global ushort *)result = bits;
}
#else
#define SEARCHES

// The first element with the best key among this item's share of the best tile.
INLINE Partial search(Partial best, OPERANDS, long n) {
    long start = (LAST_POSITION - (best & LAST_POSITION)) * TILE;
    int length = min(n - start, (long)TILE);
    // How far before the tile's end each lane's first find is, or 0.
    halves finds = 0, distances = CONVERT(ushort, TILE - ITEM * W - LANES);
    NO_UNROLL for (int i = ITEM * W; i < length; i += GROUP * W, distances -= (ushort)(GROUP * W)) {
        VECTOR(short) is_found = keys(LOAD_X(start + i, min(length - i, W))) >= (ushort)(best >> 48);
        finds = max(finds, AS(ushort, is_found) & distances);
    }
    ushort first = largest(finds);
    return first ? LAST_POSITION - (start + TILE - first) : n == 0 ? LAST_POSITION : 0;
}

INLINE void report(Partial first, global uchar *result, int type) {
    if (BYTES(type) == 4) *(global uint *)result = (uint)(LAST_POSITION - first);
    else *(global ulong *)result = LAST_POSITION - first;
}
#endif
