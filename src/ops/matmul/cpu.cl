// The matrix product on a CPU, in one launch. Each work-group draws tasks from a counter until none are left, so
// that cores stay evenly busy however the runtime deals out groups, and each works in memory of its own.
//
// For STEPS steps of k at a time, B is widened into panels as wide as a register tile, and A into blocks of BLOCK
// rows. A panel stays in the first-level cache while a block passes it from the second. Between steps the sums
// wait in float.

#if MANY_REGISTERS
// 16 of 32 registers: twice what two pipes of latency 4 need, for 10 loads.
#define TILE_ROWS 8
#define TILE_VECTORS 2
#define STEPS (DEPTH * 3 / 4)
#else
// 12 of AVX2's 16 registers, or 24 of NEON's 32.
#define TILE_ROWS 6
#define TILE_VECTORS 1
#define STEPS DEPTH
#endif
#define TILE_COLUMNS (TILE_VECTORS * W)
#define EACH_SUM UNROLL for (int r = 0; r < TILE_ROWS; r++) UNROLL for (int v = 0; v < TILE_VECTORS; v++)

// The vectors from one row of A's block to the next, and from one panel of B to the next. The spare one keeps them
// out of each other's cache sets.
#define A_PITCH (STEPS / W + 1)
#define B_PITCH (STEPS * TILE_VECTORS + 1)

// Where the j-th vector of row i goes: rows are A's own, and B's steps of k.
INLINE int place(bool is_a, int i, int j) {
    return is_a ? i * A_PITCH + j : j / TILE_VECTORS * B_PITCH + i * TILE_VECTORS + j % TILE_VECTORS;
}

// Widens a part of a matrix whose lines are the rows.
INLINE void pack_lines(global floats *to, bool is_a, Matrix m, Range rows, long column, int vectors) {
    for (long r = rows.from; r < rows.to; r++) {
        Range columns = stored(m, r);
        int j = 0;
        if (m.is.size == 2 && columns.from <= column) {
            global const ushort *p = (global ushort *)m.start + r * m.is.ld + column;
            for (int whole = min((long)vectors, (columns.to - column) / W); j < whole; j++) {
                PREFETCH(p + 4 * m.is.ld + j * W);
                to[place(is_a, r - rows.from, j)] = widen(load_whole_ushort(p + j * W));
            }
        }
        NO_UNROLL for (; j < vectors; j++) to[place(is_a, r - rows.from, j)] = load_stored(m, r, column + j * W);
    }
}

// The same where its lines are the columns.
INLINE void pack_turned(global floats *to, bool is_a, Matrix m, Range rows, long column, int vectors) {
    for (int j = 0; j < vectors; j++)
        for (int i = 0; i < rows.to - rows.from; i += W) {
            for (int l = 0; l < W && i % 32 == 0; l++)
                PREFETCH(element(line(m, column + (j + 1) * W + l), rows.from + i));
#define PACK(l, x) to[place(is_a, i + l, j)] = x
            EACH_COLUMN_OF_TILE(m, column + j * W, rows.from + i, PACK)
        }
}

RARE void pack(global floats *to, bool is_a, const Factor *f, const Range *rows, const Range *columns) {
    Matrix m = f->matrix;
    m.is.inc = 1;
    m.is.skew = 0;
    int vectors = (columns->to - columns->from + W - 1) / W;
    if (f->along_k != is_a) pack_turned(to, is_a, m, *rows, columns->from, vectors);
    else if (is_a) pack_lines(to, true, m, *rows, columns->from, vectors);
    else pack_lines(to, false, m, *rows, columns->from, vectors);
}

INLINE void pack_patches(global floats *to, Matrix image, Conv conv, Range k, Range columns) {
    Tap first = tap_at(conv, k.from);
    int taps = conv.y.taps * conv.x.taps, steps = k.to - k.from;
    for (int j = 0; j * W < columns.to - columns.from; j++) {
        Patches patches = patches_at(conv, columns.from + j * W);
        Tap tap = first;
        for (int number = 0; number < min(taps, steps); number++, tap = next_tap(conv, tap)) {
            Window window = window_of(conv, patches, tap);
            for (long i = number, channel = tap.channel; i < steps; i += taps, channel++)
                to[place(false, i, j)] = widen(sample(image, conv, window, channel));
        }
    }
}

// One block of k of one term.
typedef struct {
    Factor a, b;
    Range k;
    bool is_first, is_last;
} Pass;

// One register tile. `a` and `b` are its packed factors, and `waiting` is where its sums are kept between passes.
INLINE void multiply_tile(Task t, Pass pass, long row, long column, global const float *a, global const floats *b,
                          global floats *waiting) {
    Range rows = range(row, row + TILE_ROWS), columns = range(column, column + TILE_COLUMNS);
    Range any = reached(pass.k, pass.a, rows, pass.b, columns), all = filled(pass.k, pass.a, rows, pass.b, columns);
    if (any.from >= any.to && !pass.is_first && !pass.is_last) return;

    floats sums[TILE_ROWS][TILE_VECTORS];
    if (pass.is_first) EACH_SUM sums[r][v] = 0.0f;
    else EACH_SUM sums[r][v] = waiting[r * TILE_VECTORS + v];
    EACH_SUM PREFETCH(waiting + (TILE_ROWS + r) * TILE_VECTORS + v);

#define A_AT(k) a[r * A_PITCH * W + (k)]
#define HAS_A(k) (k >= row + r - pass.a.before && k <= row + r + pass.a.after)
#define B_AT(k) b[(k) * TILE_VECTORS + v]
    _Pragma("unroll 4") for (long k = all.from - pass.k.from; k < all.to - pass.k.from; k++)
        EACH_SUM sums[r][v] = multiply_add(A_AT(k), B_AT(k), sums[r][v]);
    if (STRUCTURED)
        for (long k = any.from; k < any.to; k++) {
            if (k >= all.from && k < all.to) k = all.to - 1;
            else EACH_SUM sums[r][v] = step_at_edge(sums[r][v], A_AT(k - pass.k.from), HAS_A(k),
                                                    B_AT(k - pass.k.from), stored_at(pass.b, column + v * W, k));
        }

    Range whole = stored_in_all(t.c, row, TILE_ROWS);
    if (!pass.is_last) {
        EACH_SUM waiting[r * TILE_VECTORS + v] = sums[r][v];
    } else if (whole.from <= column && columns.to <= whole.to && t.c.is.size == 2 && t.member.beta == 0) {
        t.c.is.size = 2;
        EACH_SUM store(t.member.alpha * sums[r][v], line(t.c, row + r), column + v * W, W);
    } else {
        floats copy[TILE_ROWS][TILE_VECTORS];
        EACH_SUM copy[r][v] = sums[r][v];
        NO_UNROLL for (int r = 0; r < min((long)TILE_ROWS, t.rows.to - row); r++)
            UNROLL for (int v = 0; v < TILE_VECTORS; v++) finish(t, copy[r][v], row + r, column + v * W);
    }
}

// The space holds a block of A, the panels of B and the waiting sums.
INLINE void multiply_pass(Task t, Pass pass, Conv conv, global floats *space) {
    int panels = (t.columns.to - t.columns.from + TILE_COLUMNS - 1) / TILE_COLUMNS;
    global floats *b_panels = space + BLOCK * A_PITCH, *waiting = b_panels + panels * B_PITCH;
    // Whole tiles are packed, so that their spare lanes and rows hold zeros and raise nothing.
    Range k = pass.k, columns = range(t.columns.from, t.columns.from + panels * TILE_COLUMNS);
    Factor a = pass.a, b = pass.b;
    if (PATCHES) pack_patches(b_panels, b.matrix, conv, k, columns);
    else pack(b_panels, false, &b, &k, &columns);

    for (long top = t.rows.from; top < t.rows.to; top += BLOCK) {
        int tiles = (min((long)BLOCK, t.rows.to - top) + TILE_ROWS - 1) / TILE_ROWS;
        Range rows = range(top, top + tiles * TILE_ROWS), needed = reached(k, a, rows, b, t.columns);
        if (needed.from < needed.to) pack(space, true, &a, &rows, &k);
        for (int p = 0; p < panels; p++)
            NO_UNROLL for (int tile = 0; tile < tiles; tile++, waiting += TILE_ROWS * TILE_VECTORS) {
                long row = top + tile * TILE_ROWS, column = t.columns.from + p * TILE_COLUMNS;
                if (is_wanted(t, row, TILE_ROWS, range(column, column + TILE_COLUMNS)))
                    multiply_tile(t, pass, row, column, (global float *)(space + tile * TILE_ROWS * A_PITCH),
                                  b_panels + p * B_PITCH, waiting);
            }
    }
}

INLINE void run(Task t, Args args, global floats *space) {
    if (!is_wanted(t, t.rows.from, t.rows.to - t.rows.from, t.columns)) return;
    Pass pass = {.is_first = true};
    int terms = STRUCTURED ? args.terms : 1;
    for (int term = 0; term < terms; term++) {
        pass.a = factor_of(t, args.a[term]);
        pass.b = factor_of(t, args.b[term]);
        Range k = reached(t.k, pass.a, t.rows, pass.b, t.columns);
        // Even with nothing to add, the last pass has to store C.
        for (pass.is_last = false; k.from < k.to || (term == terms - 1 && !pass.is_last); k.from += STEPS) {
            pass.k = range(k.from, min(k.from + STEPS, k.to));
            pass.is_last = term == terms - 1 && pass.k.to == k.to;
            multiply_pass(t, pass, args.conv, space);
            pass.is_first = false;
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
