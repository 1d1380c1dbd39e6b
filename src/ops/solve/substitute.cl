// Solves a small or narrow triangular system by substitution. The unknowns x are floats, one row for each equation.
// The matrix is given without its diagonal. SINGLE is for one right-hand side.

typedef struct {
    Shape a, x;
    long by_columns, forward, unit;
    // The columns of x that a work-group takes.
    long columns;
} Args;

// The row that is solved at a step.
INLINE long row_at(Args args, long step) { return args.forward ? step : args.x.lines - 1 - step; }

INLINE float coefficient(Matrix a, Args args, long row, long column) {
    if (row == column && args.unit) return 1;
    return args.by_columns ? load_one(line(a, column), row) : load_one(line(a, row), column);
}

// PoCL can turn a scalar division by a widened half into a vector one with 0 / 0 in the spare lanes, which traps.
INLINE float divided(float x, float by) {
#if CPU
    volatile float scalar = by;
    by = scalar;
#endif
    return x / by;
}

#if SINGLE && CPU
// Reads each line once, the way it is stored: a row is a dot product, and a column is taken from the rows to come.
INLINE void solve(Matrix a, Matrix xs, Args args, local float *unused) {
    global float *x = (global float *)xs.start;
    Vector unknowns = vector_at(xs.start, 0, 1, 4);
    for (long step = 0; step < args.x.lines; step++) {
        long i = row_at(args, step);
        Range others = stored(a, i);
        long whole = others.from + max(others.to - others.from, 0L) / W * W;
        Vector coefficients = line(a, i);
        float value = x[i];
        if (!args.by_columns) {
            floats sum = 0.0f;
            for (long c = others.from; c < whole; c += W)
                sum = multiply_add(load(coefficients, c, W), load(unknowns, c, W), sum);
            if (whole > others.from) value -= add_lanes(sum);
            NO_UNROLL for (long c = whole; c < others.to; c++) value -= load_one(coefficients, c) * x[c];
        }
        x[i] = value = divided(value, coefficient(a, args, i, i));
        if (args.by_columns) {
            for (long c = others.from; c < whole; c += W)
                store(multiply_add(-value, load(coefficients, c, W), load(unknowns, c, W)), unknowns, c, W);
            NO_UNROLL for (long c = whole; c < others.to; c++) x[c] -= value * load_one(coefficients, c);
        }
    }
}

#elif SINGLE
// As each unknown is found, the items take it from the rows to come. The divisions are written back at the end.
INLINE void solve(Matrix a, Matrix xs, Args args, local float *unused) {
    global float *x = (global float *)xs.start;
    long reach = max(a.is.below, a.is.above);
    for (long step = 0; step < args.x.lines; step++) {
        long i = row_at(args, step);
        float value = divided(x[i], coefficient(a, args, i, i));
        for (long later = step + 1 + get_local_id(0); later < min(step + 1 + reach, args.x.lines); later += GROUP)
            x[row_at(args, later)] -= value * coefficient(a, args, row_at(args, later), i);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    for (long i = get_local_id(0); i < args.x.lines; i += GROUP) x[i] = divided(x[i], coefficient(a, args, i, i));
}

#else
// The right-hand sides are independent, so they go side by side: in vectors on a CPU, in items on a GPU.
// Eight vectors are eight independent chains of multiply-adds, which keeps two pipes of latency 4 busy.
#define HELD 8

INLINE void solve(Matrix a, Matrix x, Args args, local float *triangle) {
    int steps = args.x.lines;
    for (int step = 0; step < steps; step++)
        for (int earlier = get_local_id(0); earlier <= step; earlier += GROUP)
            triangle[step * BLOCK + earlier] = coefficient(a, args, row_at(args, step), row_at(args, earlier));
    barrier(CLK_LOCAL_MEM_FENCE);

    Range mine = piece(get_group_id(0), args.columns, args.x.width);
#if CPU
    for (long c = mine.from; c < mine.to; c += HELD * W) {
        floats solved[BLOCK][HELD];
        for (int step = 0; step < steps; step++) {
            Vector row = line(x, row_at(args, step));
            floats value[HELD];
            UNROLL for (int v = 0; v < HELD; v++)
                value[v] = c + v * W < mine.to ? load(row, c + v * W, lanes_for(mine.to - c - v * W)) : 0.0f;
            for (int earlier = 0; earlier < step; earlier++)
                UNROLL for (int v = 0; v < HELD; v++)
                    value[v] = multiply_add(-triangle[step * BLOCK + earlier], solved[earlier][v], value[v]);
            UNROLL for (int v = 0; v < HELD; v++) {
                solved[step][v] = value[v] / triangle[step * BLOCK + step];
                if (c + v * W < mine.to) store(solved[step][v], row, c + v * W, lanes_for(mine.to - c - v * W));
            }
        }
    }
#else
    long c = mine.from + get_local_id(0);
#define X(step) *(global float *)element(line(x, row_at(args, step)), c)
    for (int step = 0; step < steps && c < mine.to; step++) {
        float value = X(step);
        for (int earlier = 0; earlier < step; earlier++) value -= triangle[step * BLOCK + earlier] * X(earlier);
        X(step) = divided(value, triangle[step * BLOCK + step]);
    }
#endif
}
#endif

KERNEL substitute(global uchar *as, global uchar *xs, Args args) {
    local float triangle[SINGLE ? 1 : BLOCK * BLOCK];
    args.a.inc = args.x.inc = 1;
    args.a.size = 2;
    args.x.size = 4;
    solve(matrix_at(as, args.a, 0, 0), matrix_at(xs, args.x, 0, 0), args, triangle);
}
