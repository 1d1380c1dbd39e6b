// The core that multiplies in float on a GPU. A work-group is DOWN by ACROSS items, each of which keeps MR by W sums in
// registers. For DEPTH steps of k at a time, the group widens its parts of both factors into local memory.

#define TILE_ROWS (DOWN * MR)
#define TILE_COLUMNS (ACROSS * W)

// The rows are written out: Intel's compiler leaves the sums in private memory if a loop indexes them.
#if MR == 4
#define EACH_ROW(f) f(0), f(1), f(2), f(3)
#else
#define EACH_ROW(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#endif

// A step of k in local memory has the first four floats of every eight, and after a gap the second four. Neighbouring
// items then read neighbouring words, and the gap spreads a column of stores over the banks.
#define GAP 8
#define PITCH(side) ((side) + GAP)

INLINE int place_in_step(int outer, int side) { return outer / 4 % 2 * (side / 2 + GAP) + outer / 8 * 4 + outer % 4; }

INLINE float4 four_from(local const float4 *steps, int side, int step, int outer) {
    return steps[(step * PITCH(side) + place_in_step(outer, side)) / 4];
}

// The vectors in DEPTH steps of a factor with `side` outer indices, and how many of them each item fetches.
#define VECTORS(side) ((side) * DEPTH / W)
#define SHARE(side) ((VECTORS(side) + GROUP - 1) / GROUP)
#if ALIGNED_LOADER
#define SHARE_UNROLL UNROLL
#else
// The general way to fetch is long, and several at once would spill on Intel's older GPUs.
#define SHARE_UNROLL NO_UNROLL
#endif
#define EACH_SHARE(side)                                                                                       \
    SHARE_UNROLL for (int j = 0; j < SHARE(side); j++) if (VECTORS(side) >= GROUP || ITEM < VECTORS(side))

// The outer index and the step at which an item's j-th vector starts. Vectors run the way the factor is stored.
INLINE int2 corner_of(bool along_k, int side, int j) {
    uint number = j * GROUP + ITEM, in_outer = DEPTH / W, in_step = side / W;
    return along_k ? (int2)(number / in_outer, number % in_outer * W) : (int2)(number % in_step * W, number / in_step);
}

#if ALIGNED_LOADER
// Words wait in registers, unconverted, while the steps before them are multiplied.
typedef uint4 Fetched;
INLINE floats widened(Fetched word) { return widen(unpacked(word)); }
#else
typedef floats Fetched;
INLINE floats widened(Fetched x) { return x; }
#endif

INLINE floats load_unaligned(global const uchar *buffer, int type, long at) {
    return type != F32 ? widen_as(type, load_unaligned_ushort((global const ushort *)buffer, at))
                       : AS(float, load_unaligned_uint((global const uint *)buffer, at));
}

// The vector at `corner` of a factor whose part for this task starts at element `start`, with 0 for what it lacks.
INLINE Fetched fetch(global const uchar *buffer, int type, long start, long ld, bool along_k, Bounds bounds,
                     Range readable, int2 corner) {
    int line = along_k ? corner.x : corner.y, offset = along_k ? corner.y : corner.x;
    int2 live = lanes_among(steps_of(along_k ? bounds : bounds.yxwz, line, !STRUCTURED_LOADER), offset);
    long at = start + line * ld + offset;
#if ALIGNED_LOADER
    return live.hi > 0 ? *(global const uint4 *)((global const ushort *)buffer + at) : (uint4)0;
#elif STRUCTURED_LOADER
    // A ragged vector is read in a loop. Unrolled, that would spill on Intel's GPUs.
    floats x = 0.0f;
    if ((live.hi - live.lo == W) & has_margins(at, readable)) x = load_unaligned(buffer, type, at);
    else if (live.lo < live.hi)
        NO_UNROLL for (int j = 0; j < W; j++) {
            x = NEXT_LANES(x);
            x.s7 = (j >= live.lo) & (j < live.hi) ? load_float(buffer, type, at + j) : 0.0f;
        }
    return x;
#else
    return live.lo < live.hi ? load_live(buffer, type, at, live, readable) : (floats)0.0f;
#endif
}

INLINE void put(local float4 *steps, int side, bool along_k, int2 corner, floats x) {
    int place = corner.y * PITCH(side) + place_in_step(corner.x, side);
#define PUT_STEP(j, name) (((local float *)steps)[place + j * PITCH(side)] = x.name)
    if (along_k) EACH_LANE(PUT_STEP);
    else steps[place / 4] = x.lo, steps[(place + side / 2 + GAP) / 4] = x.hi;
}

// Adds one step of k. With `at_edge`, the item's rows and columns that the factors store there are among these.
INLINE void multiply_step(floats sums[MR], local const float4 *a_steps, local const float4 *b_steps, int step,
                          int2 mine, const bool at_edge, int2 stored_rows, int2 stored_columns) {
    floats y =
        (floats)(four_from(b_steps, TILE_COLUMNS, step, mine.y), four_from(b_steps, TILE_COLUMNS, step, mine.y + 4));
    ints has_y = mask_of(stored_columns - mine.y);
    floats x =
        (floats)(four_from(a_steps, TILE_ROWS, step, mine.x), four_from(a_steps, TILE_ROWS, step, mine.x + MR - 4));
#define HAS_X(r) (mine.x + r >= stored_rows.lo && mine.x + r < stored_rows.hi)
#define ADD_STEP(r)                                                                                            \
    sums[r] = at_edge ? step_at_edge(sums[r], x.s##r, HAS_X(r), y, has_y) : multiply_add(x.s##r, y, sums[r])
    EACH_ROW(ADD_STEP);
}

#define FETCH(f, side, step)                                                                                   \
    fetch(f##_buffer, OF_TERM(args.f, TYPE_OF), f##_start, f##_ld, f##_along_k, f##_bounds, f##_readable,      \
          corner_of(f##_along_k, side, j) + (int2)(0, step))

#if PATCHES_LOADER
#define FETCH_B(step) pixels_as_floats(PATCHES_AT(corner_of(false, TILE_COLUMNS, j) + (int2)(0, step)))

INLINE floats pixels_as_floats(words bits) {
    return IMAGE_TYPE == F16 ? widen(CONVERT(ushort, bits)) : AS(float, IMAGE_TYPE == BF16 ? bits << 16 : bits);
}
#else
#define FETCH_B(step) FETCH(b, TILE_COLUMNS, step)
#endif

LARGE_KERNEL matmul(PRODUCT_BUFFERS, ProductArgs args) {
    local float4 a_steps[DEPTH * PITCH(TILE_ROWS) / 4], b_steps[DEPTH * PITCH(TILE_COLUMNS) / 4];
    long4 task = TASK_AT(args, GROUP_NUMBER(args));
    Range rows = ROWS_OF(args, task), columns = COLUMNS_OF(args, task), slice = K_OF(args, members, task, columns);
    if (!IS_WANTED(args.out, rows, columns)) slice.hi = slice.lo;
    // The item's first row and column in the tile.
    int2 mine = (int2)((uint)ITEM / ACROSS * MR, (uint)ITEM % ACROSS * W);

    floats sums[MR];
#define CLEAR_ROW(r) sums[r] = 0.0f
    EACH_ROW(CLEAR_ROW);
    for (int term = 0; term < (STRUCTURED_LOADER ? args.terms : 1); term++) {
        OPEN_TERM(slice, rows, columns);
#define PUT(f, side, fetched) put(f##_steps, side, f##_along_k, corner_of(f##_along_k, side, j), widened(fetched))
#if ALIGNED_LOADER
        Fetched next_a[SHARE(TILE_ROWS)], next_b[SHARE(TILE_COLUMNS)];
#define FETCH_BOTH(step)                                                                                       \
    do {                                                                                                       \
        EACH_SHARE(TILE_ROWS) next_a[j] = FETCH(a, TILE_ROWS, step);                                           \
        EACH_SHARE(TILE_COLUMNS) next_b[j] = FETCH_B(step);                                                    \
    } while (0)
        FETCH_BOTH(0);
#endif
        NO_UNROLL for (int top = 0; top < a_bounds.y; top += DEPTH) {
            barrier(CLK_LOCAL_MEM_FENCE);
#if ALIGNED_LOADER
            EACH_SHARE(TILE_ROWS) PUT(a, TILE_ROWS, next_a[j]);
            EACH_SHARE(TILE_COLUMNS) PUT(b, TILE_COLUMNS, next_b[j]);
            barrier(CLK_LOCAL_MEM_FENCE);
            FETCH_BOTH(top + DEPTH);
#else
            EACH_SHARE(TILE_ROWS) PUT(a, TILE_ROWS, FETCH(a, TILE_ROWS, top));
            EACH_SHARE(TILE_COLUMNS) PUT(b, TILE_COLUMNS, FETCH_B(top));
            barrier(CLK_LOCAL_MEM_FENCE);
#endif
            // All items take the same branch: PoCL miscompiles loops under a divergent one between barriers.
            if (IS_FILLED(top))
                _Pragma("unroll 2") for (int step = 0; step < DEPTH; step++)
                    multiply_step(sums, a_steps, b_steps, step, mine, false, (int2)0, (int2)0);
            else
                NO_UNROLL for (int step = 0; step < DEPTH; step++)
                    multiply_step(sums, a_steps, b_steps, step, mine, true, outers_of(a_bounds, top + step, false),
                                  outers_of(b_bounds, top + step, false));
        }
    }

    long origin = OUTPUT_ORIGIN(args.out, members, task.w, task.z);
    float2 scalars = OUTPUT_SCALARS(args.out, members, task.w);
    // The sums move up a row each time, so that one copy of the epilogue serves all and every index is a constant.
    NO_UNROLL for (long r = rows.lo + mine.x; r < min(rows.lo + mine.x + MR, rows.hi); r++) {
        FINISH_STORED(args.out, cs, origin, scalars, sums[0], r, columns.lo + mine.y, columns);
#define MOVE_UP(j) sums[j] = sums[j + 1 < MR ? j + 1 : j]
        EACH_ROW(MOVE_UP);
    }
}
