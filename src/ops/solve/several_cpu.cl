// Substitution on a processor, for several right-hand sides.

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
