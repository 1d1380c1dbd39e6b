// How DEPTH steps of both factors lie in local memory, and how they get there. `tiles` is all of that memory, in
// 16-byte words, and a factor's `tile` is the number of its first word.

#define TILE_WORDS(side) ((side) * DEPTH / W)
#define STAGE_WORDS TILE_WORDS(TILE_ROWS + TILE_COLUMNS)
#define B_TILE TILE_WORDS(TILE_ROWS)
// The words of a tile that each item brings.
#define SHARE(side) ((TILE_WORDS(side) + GROUP - 1) / GROUP)
#define EACH_SHARE(side)                                                                                       \
    UNROLL for (int j = 0; j < SHARE(side); j++) if (TILE_WORDS(side) >= GROUP || ITEM < TILE_WORDS(side))

// The word that holds an element, in a tile whose lines run along k. The XOR gives different banks to eight
// neighbouring lines, which are read together, and to four lines W apart, which `put` writes together.
INLINE uint word_along_k(uint outer, uint k) {
    return outer * (DEPTH / W) + (k / W ^ (outer / 2 ^ outer / W) % (DEPTH / W));
}

INLINE uint half_along_k(uint outer, uint k) { return word_along_k(outer, k) * W + k % W; }

// The same in a tile of either order. Only asynchronous copies, which cannot transpose, leave one across k.
INLINE uint word_of(bool along_k, uint side, uint outer, uint k) {
    return along_k ? word_along_k(outer, k) : k * (side / W) + (outer / W ^ k % 8);
}

// The word of `first + further`, where `further` is a constant whose bits `first` does not have. Written so, words that
// differ only in a constant offset share the register that holds their address.
INLINE local uint4 *word_beyond(local uint4 *tile, bool along_k, uint side, uint2 first, uint2 further) {
    uint step = word_of(along_k, side, further.x, further.y), swizzled = along_k ? DEPTH / W - 1 : 7;
    return tile + (word_of(along_k, side, first.x, first.y) ^ (step & swizzled)) + (step & ~swizzled);
}

#if STAGES > 1
// The outer index and the step at which an item's j-th word starts. Neighbouring items take a whole line.
INLINE int2 corner_of(bool along_k, int side, int j) {
    uint in_line = (along_k ? DEPTH : side) / W, line = (uint)ITEM / in_line + j * (GROUP / in_line);
    return along_k ? (int2)(line, (uint)ITEM % in_line * W) : (int2)((uint)ITEM % in_line * W, line);
}

// Where an item's first word is, from the start of the task's part of a factor.
INLINE long first_word(bool along_k, int side, long ld) {
    int2 corner = corner_of(along_k, side, 0);
    return along_k ? corner.x * ld + corner.y : corner.y * ld + corner.x;
}

// Starts to copy the steps from `top` on, and moves `*from`, the item's first word of them, on to the next steps.
INLINE void start_tile(local uint4 *tile, int side, bool along_k, global const ushort **from, long ld, Bounds bounds,
                       int top) {
    EACH_SHARE(side) {
        int2 first = corner_of(along_k, side, 0), corner = corner_of(along_k, side, j), further = corner - first;
        int steps = corner.x < bounds.x ? bounds.y - corner.y : 0;
        start_copy(word_beyond(tile, along_k, side, as_uint2(first), as_uint2(further)),
                   *from + (further.x + further.y) * ld, top < steps);
    }
    *from += along_k ? DEPTH : DEPTH * ld;
}

#else
#define A_ALONG_K true
#define B_ALONG_K true

// The outer index and the step at which an item's j-th word starts. Four neighbouring items take 64 bytes of a line.
INLINE int2 corner_of(bool along_k, int j) {
    uint offset = (uint)ITEM % 4 * W, line = (uint)ITEM / 4;
    int2 first = along_k ? (int2)(line, offset) : (int2)(line / DEPTH * 4 * W + offset, line % DEPTH);
    return first + (int2)(j * GROUP / 4, 0);
}

// The word at `corner` of a factor whose part for this task starts at element `start`, with 0 for what it lacks.
INLINE uint4 fetch(global const ushort *buffer, long start, long ld, bool along_k, Bounds bounds, Range readable,
                   int2 corner) {
    int line = along_k ? corner.x : corner.y, offset = along_k ? corner.y : corner.x;
    int2 live = lanes_among(steps_of(along_k ? bounds : bounds.yxwz, line, !STRUCTURED_LOADER), offset);
    long at = start + line * ld + offset;
    if (live.lo >= live.hi) return 0;
    // Nothing touches such a word until it is put, so its load overlaps the arithmetic.
    if (ALIGNED_LOADER || (live.hi - live.lo == W && is_aligned(at, 2))) return *(global const uint4 *)(buffer + at);
    if (has_margins(at, readable)) return packed(load_unaligned_ushort(buffer, at) & CONVERT(ushort, mask_of(live)));
    // Only the first and last words of a matrix come here. Unrolled, the loop would take registers from the sums.
    halves x = 0;
    NO_UNROLL for (int j = 0; j < W; j++) {
        x = NEXT_LANES(x);
        x.s7 = j >= live.lo && j < live.hi ? buffer[at + j] : 0;
    }
    return packed(x);
}

// Transposes a factor that is stored across k. Doing so here costs less than at each of the reads.
INLINE void put(local uint4 *tile, bool along_k, int2 corner, uint4 word) {
    halves x = unpacked(word);
#define PUT_HALF(j, name)                                                                                      \
    (((local ushort *)word_beyond(tile, true, 0, as_uint2(corner), (uint2)(j, 0)))[(uint)corner.y % W] = x.name)
    if (along_k) tile[word_along_k(corner.x, corner.y)] = word;
    else EACH_LANE(PUT_HALF);
}
#endif
