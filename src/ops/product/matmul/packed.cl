// The packed core, for processors. Each work-group draws tasks from a counter until none are left, so
// that cores stay evenly busy however the runtime deals out groups, and each works in memory of its own.
//
// For KC steps of k at a time, B is widened into panels of NR columns, and A into blocks of MC rows. A panel stays in
// the first-level cache while a block passes it from the second, MR rows at a time. Between passes the sums wait in
// float. STRUCTURED allows triangular factors and a second term, and PATCHES reads a factor from an image.

#define EACH_SUM UNROLL for (int r = 0; r < MR; r++) UNROLL for (int v = 0; v < NR_VECTORS; v++)

// A task, with what the epilogue needs.
typedef struct {
    Range rows, columns;
    Output out;
    global uchar *cs;
    global const uchar *biases, *addends;
    global const ushort *table;
    long4 place;
    long origin;
    float2 scalars;
} Task;

// One block of k of one term.
typedef struct {
    Matrix a, b;
    bool a_along_k, b_along_k;
    long2 a_reach, b_reach;
    Range k;
    bool is_first, is_last;
} Pass;

// The part of `k` at which both factors store something for these rows and columns, and everything.
INLINE Range both_reach(Pass pass, Range k, Range rows, Range columns) {
    return STRUCTURED ? reached(reached(k, pass.a_reach, rows), pass.b_reach, columns) : k;
}

INLINE Range both_fill(Pass pass, Range k, Range rows, Range columns) {
    return STRUCTURED ? filled(filled(k, pass.a_reach, rows), pass.b_reach, columns) : k;
}

INLINE void finish_tile(Task t, floats sums[MR][NR_VECTORS], long row, long column) {
    Range whole = overlap(STORED_IN_ALL(t.out.shape, row, MR), t.columns);
    bool is_whole = whole.lo <= column && column + NR <= whole.hi && row + MR <= t.rows.hi;
    bool is_usual = is_whole && t.out.shape.ty == F16 && t.out.shape.inc == 1 && is_zero(t.scalars.y) &&
                    !is_zero(t.scalars.x) && !t.out.old_is_term;
    global const uchar *biases = t.biases, *addends = t.addends;
    global const ushort *table = t.table;
    long4 task = t.place;
    // The usual case has its choices as constants.
    Output usual = t.out;
    usual.shape.ty = F16, usual.shape.inc = 1, usual.old_is_term = false;
    float2 alpha_alone = (float2)(t.scalars.x, 0.0f);
    if (is_usual && !usual.is_fused) {
        usual.is_fused = false;
        EACH_SUM FINISH(usual, t.cs, t.origin, alpha_alone, sums[r][v], row + r, column + v * W, W);
        return;
    }
    floats copy[MR][NR_VECTORS];
    EACH_SUM copy[r][v] = sums[r][v];
    if (is_usual && !STRUCTURED) {
        NO_UNROLL for (int r = 0; r < MR; r++)
            UNROLL for (int v = 0; v < NR_VECTORS; v++)
                FINISH(usual, t.cs, t.origin, alpha_alone, copy[r][v], row + r, column + v * W, W);
        return;
    }
    NO_UNROLL for (int r = 0; r < min((long)MR, t.rows.hi - row); r++)
        UNROLL for (int v = 0; v < NR_VECTORS; v++)
            FINISH_STORED(t.out, t.cs, t.origin, t.scalars, copy[r][v], row + r, column + v * W, t.columns);
}

// The micro-kernel. `a` and `b` are its packed factors, and `waiting` is where its sums are kept between passes. Each
// pass starts from 0, so that a term passes through few roundings.
INLINE void multiply_tile(Task t, Pass pass, long row, long column, global const float *a, global const floats *b,
                          global floats *waiting) {
    Range rows = range(row, row + MR), columns = range(column, column + NR);
    Range any = both_reach(pass, pass.k, rows, columns), all = both_fill(pass, pass.k, rows, columns);
    if (is_empty(any) && !pass.is_first && !pass.is_last) return;

    floats sums[MR][NR_VECTORS];
    EACH_SUM sums[r][v] = 0.0f;
    EACH_SUM PREFETCH(waiting + r * NR_VECTORS + v);
    if (t.addends && pass.is_last)
        UNROLL for (int r = 0; r < MR; r++)
            PREFETCH(t.addends + FUSED_PLACE(t.out, t.out.fused.addend, t.place.w, row + r,
                                             column) * BYTES(t.out.fused.addend_type));

#define A_AT(k) a[r * A_PITCH * W + (k)]
#define B_AT(k) b[(k) * NR_VECTORS + v]
#define HAS_A(k) (k >= row + r - pass.a_reach.lo && k <= row + r + pass.a_reach.hi)
#define HAS_B(k) mask_of(lanes_in(range(k - pass.b_reach.hi, k + pass.b_reach.lo + 1), column + v * W))
    _Pragma("unroll 4") for (long k = all.lo - pass.k.lo; k < all.hi - pass.k.lo; k++)
        EACH_SUM sums[r][v] = multiply_add(A_AT(k), B_AT(k), sums[r][v]);
    if (STRUCTURED)
        for (long k = any.lo; k < any.hi; k++) {
            if (k >= all.lo && k < all.hi) k = all.hi - 1;
            else EACH_SUM sums[r][v] =
                step_at_edge(sums[r][v], A_AT(k - pass.k.lo), HAS_A(k), B_AT(k - pass.k.lo), HAS_B(k));
        }

    if (!pass.is_first) EACH_SUM sums[r][v] += waiting[r * NR_VECTORS + v];
    if (pass.is_last) finish_tile(t, sums, row, column);
    else EACH_SUM waiting[r * NR_VECTORS + v] = sums[r][v];
}

// The space holds a block of A, the panels of B and the waiting sums.
INLINE void multiply_pass(Task t, Pass pass, Conv conv, global floats *space) {
    int panels = (t.columns.hi - t.columns.lo + NR - 1) / NR;
    global floats *b_panels = space + MC * A_PITCH, *waiting = b_panels + panels * B_PITCH;
    // Whole tiles are packed, so that their spare lanes and rows hold zeros and raise nothing.
    Range k = pass.k, columns = range(t.columns.lo, t.columns.lo + panels * NR);
    Matrix a = pass.a, b = pass.b;
    if (PATCHES && !conv.channels_last) pack_patches(b_panels, b, conv, k, columns);
    else pack(b_panels, false, &b, pass.b_along_k, &k, &columns);

    for (long top = t.rows.lo; top < t.rows.hi; top += MC) {
        int tiles = (min((long)MC, t.rows.hi - top) + MR - 1) / MR;
        Range rows = range(top, top + tiles * MR);
        if (PATCHES && conv.channels_last) pack_windows(space, &a, &conv, &rows, &k);
        else if (!is_empty(both_reach(pass, k, rows, t.columns))) pack(space, true, &a, pass.a_along_k, &rows, &k);
        for (int p = 0; p < panels; p++)
            NO_UNROLL for (int tile = 0; tile < tiles; tile++, waiting += MR * NR_VECTORS) {
                long row = top + tile * MR, column = t.columns.lo + p * NR;
                if (IS_WANTED(t.out, range(row, row + MR), range(column, column + NR)))
                    multiply_tile(t, pass, row, column, (global float *)(space + tile * MR * A_PITCH),
                                  b_panels + p * B_PITCH, waiting);
            }
    }
}

INLINE void run_task(PRODUCT_BUFFERS, ProductArgs args, long number, global floats *space) {
    long4 task = TASK_AT(args, number);
    Task t;
    t.rows = ROWS_OF(args, task), t.columns = COLUMNS_OF(args, task);
    if (!IS_WANTED(args.out, t.rows, t.columns)) return;
    t.out = args.out, t.cs = cs, t.biases = biases, t.addends = addends, t.table = table, t.place = task;
    t.out.shape.skew = 0;
    t.origin = OUTPUT_ORIGIN(args.out, members, task.w, task.z);
    t.scalars = OUTPUT_SCALARS(args.out, members, task.w);

    Pass pass;
    pass.is_first = true;
    int terms = STRUCTURED ? args.terms : 1;
    for (int term = 0; term < terms; term++) {
        Factor a = args.a[term], b = args.b[term];
        pass.a = matrix_at(BUFFER_OF(a), a.shape, ORIGIN_OF(a, members, task.w));
        pass.b = matrix_at(BUFFER_OF(b), b.shape, ORIGIN_OF(b, members, task.w));
        pass.a_along_k = a.along_k, pass.a_reach = REACH_OF(a);
        pass.b_along_k = b.along_k, pass.b_reach = REACH_OF(b);
        Range k = both_reach(pass, K_OF(args, members, task, t.columns), t.rows, t.columns);
        // Even with nothing to add, the last pass has to store C.
        for (pass.is_last = false; k.lo < k.hi || (term == terms - 1 && !pass.is_last); k.lo += KC) {
            pass.k = range(k.lo, min(k.lo + KC, k.hi));
            pass.is_last = term == terms - 1 && pass.k.hi == k.hi;
            multiply_pass(t, pass, args.conv, space);
            pass.is_first = false;
        }
    }
}

KERNEL matmul(PRODUCT_BUFFERS, global float *scratch, volatile global uint *counter, ProductArgs args) {
    global floats *space = (global floats *)(scratch + args.space_first + get_group_id(0) * args.space);
    uint tickets = (args.tasks + args.bundle - 1) / args.bundle, ticket;
    while ((ticket = atomic_inc(counter)) < tickets) {
        Range tasks = piece(ticket, args.bundle, range(0, args.tasks));
        for (long number = tasks.lo; number < tasks.hi; number++) run_task(WITH_PRODUCT_BUFFERS, args, number, space);
    }
    // Every group draws one blank, so whoever draws the last one leaves the counter ready for the next launch.
    if (ticket == tickets + get_num_groups(0) - 1) atomic_xchg(counter, 0);
}
