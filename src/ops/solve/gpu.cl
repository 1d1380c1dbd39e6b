// Substitution on a GPU. A work-group's unknowns stay in local memory, in the order of the steps, until all are found.
// BLOCK steps at a time are solved with their triangle, and then taken from the later rows.

#define COLUMNS (SINGLE ? 1 : UNKNOWNS / BLOCK)
// Walks the unknowns of the steps from `from` up to `to`, with neighbouring items on neighbouring columns.
#define EACH_UNKNOWN(from, to) NO_UNROLL for (int i = (from) * COLUMNS + ITEM; i < (to) * COLUMNS; i += GROUP)
#define STEP_OF(i) ((i) / COLUMNS)
#define IN_STEP(step, i) ((step) * COLUMNS + (i) % COLUMNS)

// A spare pair of halves spreads a column of the triangle over the banks.
#define PITCH (BLOCK + 2)

KERNEL substitute(global const ushort *as, global float *xs, SubstituteArgs args) {
    local float unknowns[UNKNOWNS];
    local ushort triangle[BLOCK * PITCH];
    int steps = args.x.lines, reach = min(max(args.a.below, args.a.above), args.x.lines);
    long left = GROUP_NUMBER(args) * COLUMNS;
    // Spare columns repeat the last one.
    int last_column = min(args.x.width - left, (long)COLUMNS) - 1;
#define X(i) xs[args.x.origin + ROW_AT(args, STEP_OF(i)) * args.x.ld + left + min(i % COLUMNS, last_column)]
#define AT_STEPS(later, earlier) COEFFICIENT(args, as, ROW_AT(args, later), ROW_AT(args, earlier))
    EACH_UNKNOWN(0, steps) unknowns[i] = X(i);

    for (int top = 0; top < steps; top += BLOCK) {
        int bottom = min(top + BLOCK, steps);
        // Neighbouring items read along the lines.
        NO_UNROLL for (int i = ITEM; i < BLOCK * BLOCK; i += GROUP) {
            int later = args.by_columns ? i % BLOCK : i / BLOCK, earlier = args.by_columns ? i / BLOCK : i % BLOCK;
            if (top + later < bottom && earlier <= later && later - earlier <= reach)
                triangle[later * PITCH + earlier] = AT_STEPS(top + later, top + earlier);
        }
#define TRIANGLE(later, earlier) triangle[((later) - top) * PITCH + (earlier) - top]
        // An unknown is divided by its pivot only when the block is done, which saves a barrier at each step.
        for (int step = top; step < bottom; step++) {
            barrier(CLK_LOCAL_MEM_FENCE);
            EACH_UNKNOWN(step + 1, min(step + 1 + reach, bottom))
                unknowns[i] -= widen_one(TRIANGLE(STEP_OF(i), step)) * divided(unknowns[IN_STEP(step, i)],
                                                                               TRIANGLE(step, step));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_UNKNOWN(top, bottom) unknowns[i] = divided(unknowns[i], TRIANGLE(STEP_OF(i), STEP_OF(i)));
        barrier(CLK_LOCAL_MEM_FENCE);
#if SINGLE
        EACH_UNKNOWN(bottom, min(bottom + reach, steps)) {
            float value = unknowns[i];
            for (int step = max(top, i - reach); step < bottom; step++)
                value -= widen_one(AT_STEPS(i, step)) * unknowns[step];
            unknowns[i] = value;
        }
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EACH_UNKNOWN(0, steps) if (i % COLUMNS <= last_column) X(i) = unknowns[i];
}
