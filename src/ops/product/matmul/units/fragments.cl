// Which lane holds what. A warp adds an MM x MK block of A times an MK x MN block of B to a block of sums:
//
//     fragment_of_a, fragment_of_b   a lane's part of the block that starts at (mine + outer, k) in a tile
//     multiply                       the sums, with the product of two such blocks added
//     place_of_sum                   the row and the column of a lane's i-th sum

#define FOUR_SUMS(f) f(0, s0), f(1, s1), f(2, s2), f(3, s3)
// `mine` is the warp's first outer index. `outer` and `k` are constants.
#define FRAGMENT_PARAMETERS local uint4 *tiles, uint tile, uint mine, uint outer, uint k
// The word at which a lane's part starts, given where that is in the block.
#define WORD(lane_outer, lane_k)                                                                               \
    word_beyond(tiles + tile, true, 0, (uint2)(mine + (lane_outer), lane_k), (uint2)(outer, k))

#if UNIT_SM75 || UNIT_SM80
// Two of the instruction's blocks of 8 columns side by side, which is what one ldmatrix loads.
enum { MM = 16, MN = 16, MK = 16 };
typedef uint4 FragmentA, FragmentB;
typedef float8 Sums;
#define EACH_SUM EIGHT_LANES

// Eight lanes name the lines of each 8 x 8 quarter. A's quarters go by outer index first, and B's by k first.
#define QUARTER ((uint2)(LANE / 8 % 2, LANE / 16))

INLINE uint4 four_quarters(FRAGMENT_PARAMETERS, const bool along_k, uint side, uint2 quarter) {
    uint2 line = (uint2)(mine, 0) + 8 * quarter + (along_k ? (uint2)(LANE % 8, 0) : (uint2)(0, LANE % 8));
    return load_blocks(word_beyond(tiles + tile, along_k, side, line, (uint2)(outer, k)), !along_k);
}

INLINE uint4 fragment_of_a(FRAGMENT_PARAMETERS) {
    return four_quarters(tiles, tile, mine, outer, k, A_ALONG_K, TILE_ROWS, QUARTER.xy);
}

INLINE uint4 fragment_of_b(FRAGMENT_PARAMETERS) {
    return four_quarters(tiles, tile, mine, outer, k, B_ALONG_K, TILE_COLUMNS, QUARTER.yx);
}

INLINE Sums multiply(local uint4 *tiles, uint4 a, uint4 b, Sums sums) {
#if UNIT_SM80
    sums.lo = instruction(a, b.lo, sums.lo);
    sums.hi = instruction(a, b.hi, sums.hi);
#else
    sums.lo = instruction(a.lo, b.x, sums.lo);
    sums.hi = instruction(a.lo, b.z, sums.hi);
    sums.lo = instruction(a.hi, b.y, sums.lo);
    sums.hi = instruction(a.hi, b.w, sums.hi);
#endif
    return sums;
}

INLINE int2 place_of_sum(int i) { return (int2)(LANE / 4 + i / 2 % 2 * 8, i / 4 * 8 + LANE % 4 * 2 + i % 2); }

#elif UNIT_DOT2
// No lane needs another's registers. They stand in a square, and each has two rows and two columns.
enum { MM = 16, MN = 16, MK = 8 };
typedef uint8 FragmentA, FragmentB;
typedef float4 Sums;
#define EACH_SUM FOUR_SUMS

INLINE uint8 fragment_of_a(FRAGMENT_PARAMETERS) { return (uint8)(*WORD(LANE / 8, 0), *WORD(LANE / 8 + 8, 0)); }
INLINE uint8 fragment_of_b(FRAGMENT_PARAMETERS) { return (uint8)(*WORD(LANE % 8, 0), *WORD(LANE % 8 + 8, 0)); }

INLINE float add_eight(uint4 a, uint4 b, float sum) {
    return instruction(a.w, b.w, instruction(a.z, b.z, instruction(a.y, b.y, instruction(a.x, b.x, sum))));
}

INLINE Sums multiply(local uint4 *tiles, uint8 a, uint8 b, Sums sums) {
    return (Sums)(add_eight(a.lo, b.lo, sums.x), add_eight(a.lo, b.hi, sums.y), add_eight(a.hi, b.lo, sums.z),
                  add_eight(a.hi, b.hi, sums.w));
}

INLINE int2 place_of_sum(int i) { return (int2)(LANE / 8 + i / 2 * 8, LANE % 8 + i % 2 * 8); }

#else
#if UNIT_GFX11
// Both halves of the warp hold all of both blocks.
enum { MM = 16, MN = 16, MK = 16 };
typedef uint8 FragmentA, FragmentB;
typedef float8 Sums;
#define EACH_SUM EIGHT_LANES
#define fragment_of_b fragment_of_a
INLINE uint8 fragment_of_a(FRAGMENT_PARAMETERS) { return (uint8)(*WORD(LANE % 16, 0), *WORD(LANE % 16, W)); }
INLINE int2 place_of_sum(int i) { return (int2)(2 * i + LANE / 16, LANE % 16); }

#elif UNIT_GFX12
// The hardware numbers these steps differently, which does no harm while A and B agree.
enum { MM = 16, MN = 16, MK = 16 };
typedef uint4 FragmentA, FragmentB;
typedef float8 Sums;
#define EACH_SUM EIGHT_LANES
#define fragment_of_b fragment_of_a
INLINE uint4 fragment_of_a(FRAGMENT_PARAMETERS) { return *WORD(LANE % 16, LANE / 16 * W); }
INLINE int2 place_of_sum(int i) { return (int2)(LANE / 16 * 8 + i, LANE % 16); }

#elif UNIT_GFX942
enum { MM = 16, MN = 16, MK = 16 };
typedef uint2 FragmentA, FragmentB;
typedef float4 Sums;
#define EACH_SUM FOUR_SUMS
#define fragment_of_b fragment_of_a
INLINE uint2 fragment_of_a(FRAGMENT_PARAMETERS) {
    return ((local uint2 *)WORD(LANE % 16, LANE / 32 * W))[LANE / 16 % 2];
}
INLINE int2 place_of_sum(int i) { return (int2)(LANE / 16 * 4 + i, LANE % 16); }

#else
// On Intel's units a lane has a column of B and of the sums, and one or two steps of each row of A.
enum { MM = 8, MN = WARP, MK = 16 };
#if UNIT_XE8
typedef uint8 FragmentA;
#define OF_ROW(i, name)                                                                                        \
    ((local uint *)word_beyond(tiles + tile, true, 0, (uint2)(mine, 2 * LANE), (uint2)(outer + i, k)))[LANE % 4]
#else
typedef ushort8 FragmentA;
#define OF_ROW(i, name)                                                                                        \
    ((local ushort *)word_beyond(tiles + tile, true, 0, (uint2)(mine, LANE), (uint2)(outer + i, k)))[LANE % W]
#endif
typedef uint8 FragmentB;
typedef float8 Sums;
#define EACH_SUM EIGHT_LANES
INLINE FragmentA fragment_of_a(FRAGMENT_PARAMETERS) { return (FragmentA)(EIGHT_LANES(OF_ROW)); }
INLINE uint8 fragment_of_b(FRAGMENT_PARAMETERS) { return (uint8)(*WORD(LANE, 0), *WORD(LANE, W)); }
INLINE int2 place_of_sum(int i) { return (int2)(i, LANE); }
#endif

INLINE Sums multiply(local uint4 *tiles, FragmentA a, FragmentB b, Sums sums) { return instruction(a, b, sums); }
#endif
