// The core that multiplies halves on a matrix unit. A work-group has a TILE_ROWS x TILE_COLUMNS tile of C, and each of
// its warps keeps the sums of WARP_ROWS x WARP_COLUMNS of that in registers, as DOWN by ACROSS blocks.

#define DOWN (WARP_ROWS / MM)
#define ACROSS (WARP_COLUMNS / MN)
#define WARPS_DOWN (TILE_ROWS / WARP_ROWS)
#define WARPS_ACROSS (TILE_COLUMNS / WARP_COLUMNS)

// Tasks go down a band of this many tiles before they go across. Those that run at the same time then cover a squarer
// part of C, and find more of their factors in the second-level cache.
#define BAND 8

INLINE long4 in_bands(long4 task, long across, long down) {
    long top = task.y & -BAND, column = (task.y - top) * across + task.x;
    long row = top + take_digit(&column, min(down - top, (long)BAND));
    return (long4)(column, row, task.zw);
}

// Adds the DEPTH steps whose tiles start at word `stage`. `mine` is the warp's first row and column.
INLINE void multiply_stage(Sums sums[DOWN][ACROSS], local uint4 *tiles, uint stage, int2 mine) {
    UNROLL for (int k = 0; k < DEPTH; k += MK) {
        FragmentB b[ACROSS];
        UNROLL for (int c = 0; c < ACROSS; c++) b[c] = fragment_of_b(tiles, stage + B_TILE, mine.y, c * MN, k);
        UNROLL for (int r = 0; r < DOWN; r++) {
            FragmentA a = fragment_of_a(tiles, stage, mine.x, r * MM, k);
            UNROLL for (int c = 0; c < ACROSS; c++) sums[r][c] = multiply(tiles, a, b[c], sums[r][c]);
        }
    }
}

// Moves the sums up a row of blocks, and the first row to the end. A loop can so visit all with constant indices.
INLINE void rotate_rows(Sums sums[DOWN][ACROSS]) {
    UNROLL for (int c = 0; c < ACROSS; c++) {
        Sums first = sums[0][c];
        UNROLL for (int r = 1; r < DOWN; r++) sums[r - 1][c] = sums[r][c];
        sums[DOWN - 1][c] = first;
    }
}

// Adds one term, if both factors store its elements.
INLINE float add_if_stored(float sum, local const uint4 *tiles, int2 place, int k, int2 rows, int2 columns) {
    float x = widen_one(((local const ushort *)tiles)[half_along_k(place.x, k)]);
    float y = widen_one(((local const ushort *)(tiles + B_TILE))[half_along_k(place.y, k)]);
    bool is_stored = (place.x >= rows.lo) & (place.x < rows.hi) & (place.y >= columns.lo) & (place.y < columns.hi);
    return is_stored ? multiply_add(x, y, sum).s0 : sum;
}

// Does in float what multiply_stage does, for the steps from `top` on that a diagonal runs through: the unit would take
// an absent element for a 0. One row of blocks at a time keeps few values live.
INLINE void multiply_at_edge(Sums sums[DOWN][ACROSS], local const uint4 *tiles, int2 mine, Bounds a, Bounds b,
                             int top) {
    NO_UNROLL for (int turn = 0; turn < DOWN; turn++, mine.x += MM) {
        NO_UNROLL for (int k = 0; k < DEPTH; k++) {
            int2 rows = outers_of(a, top + k, false), columns = outers_of(b, top + k, false);
#define WITH_TERM(i, name)                                                                                     \
    add_if_stored(sums[0][c].name, tiles, mine + (int2)(0, c * MN) + place_of_sum(i), k, rows, columns)
            UNROLL for (int c = 0; c < ACROSS; c++) sums[0][c] = (Sums)(EACH_SUM(WITH_TERM));
        }
        rotate_rows(sums);
    }
}

// The sums reach the epilogue through local memory, so that an item finishes W neighbours. A strip is one row of blocks
// from each warp. The XOR keeps both the writes and the reads free of bank conflicts.
#define STRIP_ROWS (WARPS_DOWN * MM)
#define STRIP_WORDS (STRIP_ROWS * TILE_COLUMNS / 4)
#define LOCAL_WORDS (STAGES * STAGE_WORDS > STRIP_WORDS ? STAGES * STAGE_WORDS : STRIP_WORDS)

INLINE uint place_in_strip(uint row, uint column) {
    return row * TILE_COLUMNS + (column ^ column / 32 % 2 * 4 ^ row % 4 * 8);
}

INLINE void put_sums(local float *strip, int2 corner, Sums sums) {
#define PLACE_OF(i) place_in_strip(corner.x + place_of_sum(i).x, corner.y + place_of_sum(i).y)
#if UNIT_SM75 || UNIT_SM80
#define PUT_PAIR(i, names) (((local float2 *)strip)[PLACE_OF(i) / 2] = sums.names)
    PUT_PAIR(0, s01), PUT_PAIR(2, s23), PUT_PAIR(4, s45), PUT_PAIR(6, s67);
#else
#define PUT_SUM(i, name) (strip[PLACE_OF(i)] = sums.name)
    EACH_SUM(PUT_SUM);
#endif
}

INLINE floats take_sums(local const float4 *strip, int row, int column) {
    return (floats)(strip[place_in_strip(row, column) / 4], strip[place_in_strip(row, column + 4) / 4]);
}

#define HALVES_OF(f) ((global const ushort *)f##_buffer)
#define FETCH(f, step)                                                                                         \
    fetch(HALVES_OF(f), f##_start, f##_ld, f##_along_k, f##_bounds, f##_readable,                              \
          corner_of(f##_along_k, j) + (int2)(0, step))

#if PATCHES_LOADER
#define CHANNELS_AT(corner)                                                                                    \
    sample_channels(HALVES_OF(b) + MEMBER_ORIGIN(args.b[0]), k.lo + (corner).y, columns.lo + (corner).x,       \
                    ((corner).x < b_bounds.x) & ((corner).y < b_bounds.y), GEOMETRY_OF(args.conv))
#define FETCH_B(step)                                                                                          \
    (b_along_k ? CHANNELS_AT(corner_of(true, j) + (int2)(0, step))                                             \
               : packed(CONVERT(ushort, PATCHES_AT(corner_of(false, j) + (int2)(0, step)))))
#else
#define FETCH_B(step) FETCH(b, step)
#endif

UNIT_KERNEL unit_matmul(PRODUCT_BUFFERS, ProductArgs args) {
    local uint4 tiles[LOCAL_WORDS];
    long4 task = in_bands(TASK_AT(args, GROUP_NUMBER(args)), args.tiles[1], args.tiles[0]);
    Range rows = ROWS_OF(args, task), columns = COLUMNS_OF(args, task), slice = K_OF(args, members, task, columns);
    if (!IS_WANTED(args.out, rows, columns)) slice.hi = slice.lo;
    int2 warp = (int2)(WARP_NUMBER / WARPS_ACROSS, WARP_NUMBER % WARPS_ACROSS),
        mine = warp * (int2)(WARP_ROWS, WARP_COLUMNS);

    Sums sums[DOWN][ACROSS];
    UNROLL for (int r = 0; r < DOWN; r++)
        UNROLL for (int c = 0; c < ACROSS; c++) sums[r][c] = 0.0f;
    for (int term = 0; term < (STRUCTURED_LOADER ? args.terms : 1); term++) {
        OPEN_TERM(slice, rows, columns);
#if STAGES > 1
        // While one stage is multiplied, the copies into the others are under way.
        global const ushort *next_a = HALVES_OF(a) + a_start + first_word(A_ALONG_K, TILE_ROWS, a_ld);
        global const ushort *next_b = HALVES_OF(b) + b_start + first_word(B_ALONG_K, TILE_COLUMNS, b_ld);
#define START_STAGE(stage, top)                                                                                \
    do {                                                                                                       \
        start_tile(tiles + (stage), TILE_ROWS, A_ALONG_K, &next_a, a_ld, a_bounds, top);                       \
        start_tile(tiles + (stage) + B_TILE, TILE_COLUMNS, B_ALONG_K, &next_b, b_ld, b_bounds, top);           \
        END_BATCH();                                                                                           \
    } while (0)
        UNROLL for (int s = 0; s < STAGES - 1; s++) START_STAGE(s * STAGE_WORDS, s * DEPTH);
        uint stage = 0, spare = (STAGES - 1) * STAGE_WORDS;
        NO_UNROLL for (int top = 0; top < a_bounds.y; top += DEPTH) {
            AWAIT_BATCHES(STAGES - 2);
            barrier(CLK_LOCAL_MEM_FENCE);
            START_STAGE(spare, top + (STAGES - 1) * DEPTH);
            multiply_stage(sums, tiles, stage, mine);
            spare = stage;
            stage = stage == (STAGES - 1) * STAGE_WORDS ? 0 : stage + STAGE_WORDS;
        }
        AWAIT_BATCHES(0);
#else
        if (PATCHES_LOADER) b_along_k = has_words_of_channels(MEMBER_ORIGIN(args.b[0]), GEOMETRY_OF(args.conv));
        // The next steps wait in registers while these are multiplied.
        uint4 next_a[SHARE(TILE_ROWS)], next_b[SHARE(TILE_COLUMNS)];
        EACH_SHARE(TILE_ROWS) next_a[j] = 0;
        EACH_SHARE(TILE_COLUMNS) next_b[j] = 0;
        // The first turn only fetches, so that one copy of the loaders serves all.
        NO_UNROLL for (int top = -DEPTH; top < a_bounds.y; top += DEPTH) {
            barrier(CLK_LOCAL_MEM_FENCE);
            EACH_SHARE(TILE_ROWS) put(tiles, a_along_k, corner_of(a_along_k, j), next_a[j]);
            EACH_SHARE(TILE_COLUMNS) put(tiles + B_TILE, b_along_k, corner_of(b_along_k, j), next_b[j]);
            barrier(CLK_LOCAL_MEM_FENCE);
            EACH_SHARE(TILE_ROWS) next_a[j] = FETCH(a, top + DEPTH);
            EACH_SHARE(TILE_COLUMNS) next_b[j] = FETCH_B(top + DEPTH);
            if (top < 0) continue;
            if (IS_FILLED(top)) multiply_stage(sums, tiles, 0, mine);
            else multiply_at_edge(sums, tiles, mine, a_bounds, b_bounds, top);
        }
#endif
    }

    long origin = OUTPUT_ORIGIN(args.out, members, task.w, task.z);
    float2 scalars = OUTPUT_SCALARS(args.out, members, task.w);
    bool is_plain = IS_PLAIN_TILE(args.out, rows, columns, TILE_COLUMNS);
    NO_UNROLL for (int strip = 0; strip < DOWN; strip++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int c = 0; c < ACROSS; c++)
            put_sums((local float *)tiles, (int2)(warp.x * MM, mine.y + c * MN), sums[0][c]);
        rotate_rows(sums);
        barrier(CLK_LOCAL_MEM_FENCE);
        NO_UNROLL for (uint first = 0; first < STRIP_ROWS * TILE_COLUMNS; first += GROUP * W) {
            uint row = (first + ITEM * W) / TILE_COLUMNS, column = (first + ITEM * W) % TILE_COLUMNS;
            long r = rows.lo + row / MM * WARP_ROWS + strip * MM + row % MM;
            floats sum = take_sums((local float4 *)tiles, row, column);
            if (r >= rows.hi) continue;
            if (is_plain) FINISH_PLAIN(args.out, cs, origin, scalars, sum, r, columns.lo + column);
            else FINISH_STORED(args.out, cs, origin, scalars, sum, r, columns.lo + column, columns);
        }
    }
}
