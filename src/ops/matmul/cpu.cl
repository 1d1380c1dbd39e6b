// The matrix product on a CPU, in one launch. Each work-group draws tasks from a counter until none are left, so
// that cores stay evenly busy however the runtime deals out groups, and each works in memory of its own.
//
// For DEPTH steps of k at a time, B is widened into panels of PANEL columns, which stay in the second-level cache.
// A is widened one panel of rows at a time. A pair of panels fits the first-level cache, and is multiplied in
// register tiles. Between steps the sums wait in float.

#define PANEL 32

// PoCL reports 16 lanes for an AVX2 target if the processor itself has them.
#if NATIVE_WIDTH >= 16 && (defined(__AVX512F__) || !defined(__AVX2__))
// 16 of 32 registers: twice what two pipes of latency 4 need, for 10 loads.
#define TILE_ROWS 8
#define TILE_VECTORS 2
#else
// 8 of AVX2's 16 registers, or 16 of NEON's 32.
#define TILE_ROWS 4
#define TILE_VECTORS 1
#endif
#define TILE_COLUMNS (TILE_VECTORS * W)
#define EACH_SUM UNROLL for (int r = 0; r < TILE_ROWS; r++) UNROLL for (int v = 0; v < TILE_VECTORS; v++)

// Widens PANEL outer indices by `depth` steps of k, so that panel[2 * k] and the next vector are one step.
RARE void pack(global floats *panel, const Factor *factor, long outer, long k, int depth) {
    Factor f = *factor;
    for (int step = 0; step < depth; step += W)
        NO_UNROLL for (int side = 0; side < 2; side++) {
            floats tile[W];
            long o = outer + side * W;
            load_tile(tile, f.matrix, f.along_k ? o : k + step, f.along_k ? k + step : o);
            if (f.along_k) transpose_tile(tile);
            UNROLL for (int j = 0; j < W; j++) panel[2 * (step + j) + side] = tile[j];
        }
}

INLINE void pack_patches(global floats *panel, Matrix image, Conv conv, long outer, long k, int depth) {
    NO_UNROLL for (int side = 0; side < 2; side++) {
        Patches patches = patches_at(conv, outer + side * W);
        Tap tap = tap_at(conv, k);
        for (int step = 0; step < depth; step++, tap = next_tap(conv, tap))
            panel[2 * step + side] = sample(image, conv, patches, tap);
    }
}

// Two packed panels, and what they stand for.
typedef struct {
    Factor a, b;
    global const float *a_panel;
    global const floats *b_panel;
    long row, column;
    Range k;
    bool is_first, is_last;
} Block;

// One register tile, at (i, j) within the block. `waiting` is where its sums are kept between blocks of k.
INLINE void multiply_tile(Task t, Block block, int i, int j, global floats *waiting) {
    Range rows = range(block.row + i, block.row + i + TILE_ROWS);
    Range columns = range(block.column + j, block.column + j + TILE_COLUMNS);
    Range any = reached(block.k, block.a, rows, block.b, columns), all = filled(block.k, block.a, rows, block.b, columns);
    if (any.from >= any.to && !block.is_first && !block.is_last) return;

    floats sums[TILE_ROWS][TILE_VECTORS];
    if (block.is_first) EACH_SUM sums[r][v] = 0.0f;
    else EACH_SUM sums[r][v] = waiting[r * TILE_VECTORS + v];

    global const float *a = block.a_panel + i - block.k.from * PANEL;
    global const floats *b = block.b_panel + j / W - block.k.from * 2;
    _Pragma("unroll 4") for (long k = all.from; k < all.to; k++)
        EACH_SUM sums[r][v] = multiply_add(a[k * PANEL + r], b[k * 2 + v], sums[r][v]);
    if (STRUCTURED)
        for (long k = any.from; k < any.to; k++) {
            if (k >= all.from && k < all.to) k = all.to - 1;
            else EACH_SUM sums[r][v] = step_at_edge(sums[r][v], a[k * PANEL + r], b[k * 2 + v], block.a,
                                                    rows.from + r, block.b, columns.from + v * W, k);
        }

    Range whole = stored_in_all(t.c, rows.from, TILE_ROWS);
    if (!block.is_last) {
        EACH_SUM waiting[r * TILE_VECTORS + v] = sums[r][v];
    } else if (whole.from <= columns.from && columns.to <= whole.to && t.c.is.size == 2 && t.member.beta == 0) {
        t.c.is.size = 2;
        EACH_SUM store(t.member.alpha * sums[r][v], line(t.c, rows.from + r), columns.from + v * W, W);
    } else {
        floats copy[TILE_ROWS][TILE_VECTORS];
        EACH_SUM copy[r][v] = sums[r][v];
        NO_UNROLL for (int r = 0; r < TILE_ROWS; r++)
            UNROLL for (int v = 0; v < TILE_VECTORS; v++) finish(t, copy[r][v], rows.from + r, columns.from + v * W);
    }
}

// Adds one block of k to the task's tile. The space holds a panel of A, the panels of B and the waiting sums.
INLINE void multiply_block(Task t, Block block, Conv conv, global floats *space) {
    int depth = max(block.k.to - block.k.from, 0L), panels = (t.columns.to - t.columns.from + PANEL - 1) / PANEL;
    global floats *b_panels = space + 2 * DEPTH, *waiting = b_panels + panels * 2 * DEPTH;
    Factor a = block.a, b = block.b;
    for (int p = 0; p < panels; p++) {
        if (PATCHES) pack_patches(b_panels + p * 2 * DEPTH, b.matrix, conv, t.columns.from + p * PANEL, block.k.from, depth);
        else pack(b_panels + p * 2 * DEPTH, &b, t.columns.from + p * PANEL, block.k.from, depth);
    }
    block.a_panel = (global const float *)space;
    for (block.row = t.rows.from; block.row < t.rows.to; block.row += PANEL) {
        Range k = reached(block.k, block.a, range(block.row, block.row + PANEL), block.b, t.columns);
        if (k.from < k.to) pack(space, &a, block.row, block.k.from, depth);
        for (int p = 0; p < panels; p++) {
            block.column = t.columns.from + p * PANEL;
            block.b_panel = b_panels + p * 2 * DEPTH;
            NO_UNROLL for (int tile = 0; tile < PANEL * PANEL / (TILE_ROWS * TILE_COLUMNS); tile++) {
                int i = tile / (PANEL / TILE_COLUMNS) * TILE_ROWS, j = tile % (PANEL / TILE_COLUMNS) * TILE_COLUMNS;
                Range columns = range(block.column + j, block.column + j + TILE_COLUMNS);
                if (block.row + i < t.rows.to && is_wanted(t, block.row + i, TILE_ROWS, columns))
                    multiply_tile(t, block, i, j, waiting);
                waiting += TILE_ROWS * TILE_VECTORS;
            }
        }
    }
}

INLINE void run(Task t, Args args, global floats *space) {
    if (!is_wanted(t, t.rows.from, t.rows.to - t.rows.from, t.columns)) return;
    Block block = {.is_first = true};
    int terms = STRUCTURED ? args.terms : 1;
    for (int term = 0; term < terms; term++) {
        block.a = factor_of(t, args.a[term]);
        block.b = factor_of(t, args.b[term]);
        Range k = reached(t.k, block.a, t.rows, block.b, t.columns);
        // Even with nothing to add, the last block has to store C.
        for (block.is_last = false; k.from < k.to || (term == terms - 1 && !block.is_last); k.from += DEPTH) {
            block.k = range(k.from, min(k.from + DEPTH, k.to));
            block.is_last = term == terms - 1 && block.k.to == k.to;
            multiply_block(t, block, args.conv, space);
            block.is_first = false;
        }
    }
}

KERNEL matmul(global uchar *first, global uchar *second, global uchar *c, global const Member *members,
              global float *scratch, volatile global uint *counter, Args args) {
    global floats *space = (global floats *)(scratch + args.space_first + get_group_id(0) * args.space_size);
    uint tickets = (args.tasks + args.bundle - 1) / args.bundle, ticket;
    while ((ticket = atomic_inc(counter)) < tickets) {
        Range tasks = piece(ticket, args.bundle, args.tasks);
        for (long number = tasks.from; number < tasks.to; number++)
            run(task_at(first, second, c, members, args, number), args, space);
    }
    // Every group draws one blank, so whoever draws the last one leaves the counter ready for the next launch.
    if (ticket == tickets + get_num_groups(0) - 1) atomic_xchg(counter, 0);
}
