// Substitution on a processor.

#if SINGLE
// A block's lines are too short for the processor to ask for them by itself, and the steps cannot overlap.
#define AHEAD 6

INLINE void fetch_line(global const ushort *as, SubstituteArgs args, long r) {
    Range stored = STORED_IN_ANY(args.a, r, 1);
    for (long c = stored.lo - 1; c < stored.hi + 32; c += 32) PREFETCH(as + args.a.origin + PLACE(args.a, r, c));
}

// Reads each line once, the way it is stored: a row is a dot product, and a column is taken from the rows to come.
KERNEL substitute(global const ushort *as, global float *xs, SubstituteArgs args) {
    args.a.inc = 1;
    global float *x = xs + args.x.origin;
    for (long step = 0; step < args.x.lines; step++) {
        long i = ROW_AT(args, step);
        Range others = STORED(args.a, i);
        long whole = others.lo + max(others.hi - others.lo, 0L) / W * W;
        global const ushort *line = as + args.a.origin + PLACE(args.a, i, 0);
#define COEFFICIENTS(c) widen(load_whole_ushort(line + c))
#define UNKNOWNS_AT(c) AS(float, load_whole_uint((global uint *)x + c))
        fetch_line(as, args, ROW_AT(args, step + AHEAD));
        float value = x[i];
        if (!args.by_columns) {
            floats sum = 0.0f;
            for (long c = others.lo; c < whole; c += W) sum = multiply_add(COEFFICIENTS(c), UNKNOWNS_AT(c), sum);
            if (whole > others.lo) value -= add_lanes(sum);
            NO_UNROLL for (long c = whole; c < others.hi; c++) value -= widen_one(line[c]) * x[c];
        }
        x[i] = value = divided(value, COEFFICIENT(args, as, i, i));
        if (args.by_columns) {
            for (long c = others.lo; c < whole; c += W)
                store_whole_uint(AS(uint, multiply_add(-value, COEFFICIENTS(c), UNKNOWNS_AT(c))), (global uint *)x + c);
            NO_UNROLL for (long c = whole; c < others.hi; c++) x[c] -= value * widen_one(line[c]);
        }
    }
}

#else
// The right-hand sides are independent, so they go side by side. Eight vectors are eight independent chains of
// multiply-adds, which keeps two pipes of latency 4 busy.
#define HELD 8
#define EACH_HELD UNROLL for (int v = 0; v < HELD; v++)

KERNEL substitute(global const ushort *as, global uchar *xs, SubstituteArgs args) {
    args.a.inc = 1;
    int steps = args.x.lines;
    float triangle[BLOCK][BLOCK];
    for (int step = 0; step < steps; step++)
        for (int earlier = 0; earlier <= step; earlier++)
            triangle[step][earlier] = widen_one(COEFFICIENT(args, as, ROW_AT(args, step), ROW_AT(args, earlier)));

    Range mine = piece(GROUP_NUMBER(args), args.columns, range(0, args.x.width));
    for (long c = mine.lo; c < mine.hi; c += HELD * W) {
        floats solved[BLOCK][HELD];
#define COUNT(v) lanes_for(mine.hi - c - v * W)
        for (int step = 0; step < steps; step++) {
            long at = args.x.origin + ROW_AT(args, step) * args.x.ld + c;
            floats value[HELD];
            EACH_HELD value[v] = c + v * W < mine.hi ? load_floats(xs, F32, at + v * W, 1, COUNT(v)) : 0.0f;
            for (int earlier = 0; earlier < step; earlier++)
                EACH_HELD value[v] = multiply_add(-triangle[step][earlier], solved[earlier][v], value[v]);
            EACH_HELD {
                solved[step][v] = value[v] / triangle[step][step];
                if (c + v * W < mine.hi) store_floats(solved[step][v], xs, F32, at + v * W, 1, COUNT(v));
            }
        }
    }
}
#endif
