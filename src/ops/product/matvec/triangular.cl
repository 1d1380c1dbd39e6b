// VECTORS vectors times a triangle or a band of halves, on a processor. ALONG: each line of the matrix gives one
// output. Otherwise each column does.

// The lines that are read side by side, each a stream of its own. Their sums have to stay in registers.
#define LINES (VECTORS == 1 ? 8 : VECTORS == 4 && !MANY_REGISTERS && ALONG ? 2 : 4)
#define RUN (SUMS / W / VECTORS)
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; v++)
#define EACH_LINE UNROLL for (int l = 0; l < LINES; l++)

typedef struct {
    Matrix vectors, matrix;
    Range outputs, k;
    long ahead;
} Job;

// `count` elements of vector v from k on. The last vector stands in for any that the product lacks.
INLINE floats load_vector(Job job, int v, long k, int count) {
    Matrix m = job.vectors;
    return load_floats(m.start, A_TYPE, min((long)v, m.is.lines - 1) * m.is.ld + k * m.is.inc, m.is.inc, count);
}

// The sums for W lines from r on.
INLINE void along(floats sums[VECTORS], Job job, long r) {
    Matrix m = job.matrix;
    floats parts[VECTORS][W / LINES];
    NO_UNROLL for (int part = 0; part < W / LINES; part++, r += LINES) {
        Dot dots[VECTORS][LINES];
        EACH_VECTOR EACH_LINE dots[v][l] = 0.0f;
        Range any = overlap(STORED_IN_ANY(m.is, r, LINES), job.k), all = overlap(STORED_IN_ALL(m.is, r, LINES), job.k);
        long c = any.lo;
        while (c < any.hi && r < job.outputs.hi) {
            floats x[VECTORS];
            if (holds(all, c)) {
                long starts[LINES];
                EACH_LINE starts[l] = PLACE(m.is, r + l, 0);
                for (; c + W <= all.hi; c += W) {
                    EACH_VECTOR x[v] = load_vector(job, v, c, W);
                    EACH_LINE {
                        PREFETCH(address(m, starts[l] + c + job.ahead));
                        floats b = load_whole(m, starts[l] + c);
                        EACH_VECTOR dots[v][l] = add_products(b, x[v], dots[v][l]);
                    }
                }
                continue;
            }
            EACH_VECTOR x[v] = load_vector(job, v, c, lanes_for(job.k.hi - c));
            EACH_LINE {
                if (r + l >= job.outputs.hi) continue;
                // An absent element is not a 0: times an infinite x, that would be NaN.
                Range columns = overlap(STORED(m.is, r + l), job.k);
                ints live = mask_of(lanes_in(columns, c));
                floats b = load_within(m, r + l, c, columns);
                EACH_VECTOR dots[v][l] = add_products(b, live ? x[v] : 0.0f, dots[v][l]);
            }
            c += W;
        }
        EACH_VECTOR {
            floats wide[LINES];
            EACH_LINE wide[l] = (floats)(folded(dots[v][l]), (float8)0.0f);
            parts[v][part] = add_neighbours(wide, LINES);
        }
    }
    EACH_VECTOR sums[v] = add_neighbours(parts[v], W / LINES);
}

// Adds LINES lines from r on, times the scalars in x, to the sums.
INLINE void add_lines(floats sums[RUN][VECTORS], Job job, long r, floats x[VECTORS][LINES]) {
    Matrix m = job.matrix;
    Range any = overlap(STORED_IN_ANY(m.is, r, LINES), job.outputs),
        all = overlap(STORED_IN_ALL(m.is, r, LINES), job.outputs);
#define SUMS_AT(c) sums[(ulong)(c - job.outputs.lo) / W]
    long c = any.lo & -W;
    while (c < any.hi) {
        if (holds(all, c)) {
            long starts[LINES];
            EACH_LINE starts[l] = PLACE(m.is, r + l, 0);
            for (; c + W <= all.hi; c += W) {
                floats b[LINES];
                EACH_LINE {
                    PREFETCH(address(m, starts[l] + c + job.ahead));
                    b[l] = load_whole(m, starts[l] + c);
                }
                EACH_VECTOR {
                    floats sum = b[0] * x[v][0];
                    EACH_LINE if (l > 0) sum = multiply_add(b[l], x[v][l], sum);
                    SUMS_AT(c)[v] += sum;
                }
            }
            continue;
        }
        floats sum[VECTORS];
        EACH_VECTOR sum[v] = 0.0f;
        EACH_LINE {
            if (r + l >= m.is.lines) continue;
            Range columns = STORED(m.is, r + l);
            ints live = mask_of(lanes_in(columns, c));
            floats b = load_within(m, r + l, c, columns);
            EACH_VECTOR sum[v] = multiply_add(b, live ? x[v][l] : 0.0f, sum[v]);
        }
        EACH_VECTOR SUMS_AT(c)[v] += sum[v];
        c += W;
    }
}

INLINE void across(floats sums[RUN][VECTORS], Job job) {
    Range lines = overlap(range(job.outputs.lo - job.matrix.is.above, job.outputs.hi + job.matrix.is.below), job.k);
    // Lines past the slice are not its to add.
    job.matrix.is.lines = min(job.matrix.is.lines, job.k.hi);
    for (long r = lines.lo & -W; r < lines.hi; r += W) {
        uint_lanes scalars[VECTORS];
        EACH_VECTOR scalars[v].all = AS(uint, load_vector(job, v, r, lanes_for(job.k.hi - r)));
        NO_UNROLL for (int top = 0; top < W && r + top < lines.hi; top += LINES) {
            floats x[VECTORS][LINES];
            EACH_VECTOR EACH_LINE x[v][l] = as_float(scalars[v].lane[top + l]);
            add_lines(sums, job, r + top, x);
        }
    }
}

KERNEL matvec(PRODUCT_BUFFERS, ProductArgs args) {
    long4 task = TASK_AT(args, GROUP_NUMBER(args));
    task.x = balanced(task.x, args.tiles[1]);
    Job job;
    job.outputs = COLUMNS_OF(args, task);
    job.k = K_OF(args, members, task, job.outputs);
    job.vectors = VECTORS_OF(args, task);
    // Short reads are followed by the same columns of the next lines; long ones just carry on.
    long read = ALONG ? min(args.slice, args.reach[0] + args.reach[1] + 1) : args.tile[1];
    job.ahead = read <= 4096 ? LINES * args.b[0].shape.ld : 512;

    floats sums[RUN][VECTORS];
    int count = (job.outputs.hi - job.outputs.lo + W - 1) / W;
    job.matrix = MATRIX_OF(args.b[0], F16, task);
    for (int j = 0; j < count; j++) {
        EACH_VECTOR sums[j][v] = 0.0f;
        if (ALONG) along(sums[j], job, job.outputs.lo + j * W);
    }
    if (!ALONG && !is_empty(job.k)) across(sums, job);

    long origin = OUTPUT_ORIGIN(args.out, members, task.w, task.z);
    float2 scalars = OUTPUT_SCALARS(args.out, members, task.w);
    NO_UNROLL for (int v = 0; v < args.out.shape.lines; v++)
        for (int j = 0; j < count; j++) {
            long c = job.outputs.lo + j * W;
            FINISH(args.out, cs, origin, scalars, sums[j][v], v, c, lanes_for(job.outputs.hi - c));
        }
}
