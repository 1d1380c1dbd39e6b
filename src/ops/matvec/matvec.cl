// A matrix times VECTORS vectors, reading the matrix once in the order it is stored.
//
// ALONG: each line gives one output. ACROSS: each column does. A symmetric matrix is both, the second without its
// diagonal. A team of items shares the inner dimension for one run of outputs; on a CPU the team is one item.

// With few registers, a running dot product is folded into half a vector.
#define FOLDED (CPU && !MANY_REGISTERS)
#if FOLDED
typedef float8 Dot;
INLINE Dot add_products(floats a, floats b, Dot dot) {
#pragma OPENCL FP_CONTRACT ON
    return a.hi * b.hi + (a.lo * b.lo + dot);
}
INLINE floats unfolded(Dot dot) { return (floats)(dot, (Dot)0.0f); }
#elif !CPU
// A GPU's lanes are not free, so there it is one float.
typedef float Dot;
INLINE Dot add_products(floats a, floats b, Dot dot) {
#pragma OPENCL FP_CONTRACT ON
    uint_parts p = {AS(uint, a)}, q = {AS(uint, b)};
    UNROLL for (int j = 0; j < W; j++) dot = as_float(p.lane[j]) * as_float(q.lane[j]) + dot;
    return dot;
}
#else
typedef floats Dot;
#define add_products multiply_add
#define unfolded(dot) dot
#endif

// The lines that are read side by side, each a stream of its own. Their sums have to stay in registers.
#define LINES (VECTORS == 1 && CPU ? 8 : VECTORS == 4 && (!CPU || (FOLDED && !ACROSS)) ? 2 : 4)
// The most vectors of outputs in a run: 16 KiB of sums stay in a CPU's first cache.
#define RUN (CPU ? 256 / VECTORS : 1)

typedef struct {
    Shape a, x, y;
    long run, blocks, slice, slices, team, swapped;
    // About how many neighbouring elements of a line are read in one go.
    long read;
    // The diagonals of a symmetric matrix that are read a second time.
    long mirror_below, mirror_above;
    float alpha, beta;
} Args;

typedef struct {
    Matrix a;
    Vector x[VECTORS];
    Range outputs, inner;
    int team, place;
    long ahead;
} Job;

// The sums for W lines from r on.
INLINE void along(floats sums[VECTORS], Job job, long r) {
    floats parts[VECTORS][W / LINES];
    NO_UNROLL for (int part = 0; part < W / LINES; part++, r += LINES) {
        Dot dots[VECTORS][LINES];
        UNROLL for (int v = 0; v < VECTORS; v++) UNROLL for (int l = 0; l < LINES; l++) dots[v][l] = 0.0f;
        Range any = overlap(stored_in_any(job.a, r, LINES), job.inner);
        Range all = overlap(stored_in_all(job.a, r, LINES), job.inner);
        long step = job.team * W, c = (CPU ? any.from : any.from / W * W) + job.place * W;
        while (c < any.to && r < job.outputs.to) {
            floats x[VECTORS];
            if (holds(all, c)) {
                Vector lines[LINES];
                UNROLL for (int l = 0; l < LINES; l++) lines[l] = line(job.a, r + l);
                for (; c + W <= all.to; c += step) {
                    UNROLL for (int v = 0; v < VECTORS; v++) x[v] = load(job.x[v], c, W);
                    UNROLL for (int l = 0; l < LINES; l++) {
                        PREFETCH(element(lines[l], c + job.ahead));
                        floats a = load(lines[l], c, W);
                        UNROLL for (int v = 0; v < VECTORS; v++) dots[v][l] = add_products(a, x[v], dots[v][l]);
                    }
                }
                continue;
            }
            UNROLL for (int v = 0; v < VECTORS; v++) x[v] = load(job.x[v], c, lanes_for(job.inner.to - c));
            UNROLL for (int l = 0; l < LINES; l++) {
                if (r + l >= job.outputs.to) continue;
                // An absent element is not a 0: times an infinite x, that would be NaN.
                Range columns = overlap(stored(job.a, r + l), job.inner);
                ints live = lanes_in(columns, c);
                floats a = load_live(job.a, line_start(job.a, r + l) + c, columns, c);
                UNROLL for (int v = 0; v < VECTORS; v++) dots[v][l] = add_products(a, live ? x[v] : 0.0f, dots[v][l]);
            }
            c += step;
        }
        UNROLL for (int v = 0; v < VECTORS; v++) {
#if CPU
            floats wide[LINES];
            UNROLL for (int l = 0; l < LINES; l++) wide[l] = unfolded(dots[v][l]);
            parts[v][part] = add_neighbours(wide, LINES);
            if (part == W / LINES - 1) sums[v] = add_neighbours(parts[v], W / LINES);
#else
            UNROLL for (int l = 0; l < LINES; l++) sums[v] = LANES == part * LINES + l ? dots[v][l] : sums[v];
#endif
        }
    }
}

// Adds LINES lines from r on, times the scalars in x, to the sums.
INLINE void add_lines(floats sums[RUN][VECTORS], Job job, long r, floats x[VECTORS][LINES]) {
    Range any = overlap(stored_in_any(job.a, r, LINES), job.outputs);
    Range all = overlap(stored_in_all(job.a, r, LINES), job.outputs);
    long c = any.from / W * W;
    while (c < any.to) {
#define SUMS sums[CPU ? (ulong)(c - job.outputs.from) / W : 0]
        if (holds(all, c)) {
            Vector lines[LINES];
            UNROLL for (int l = 0; l < LINES; l++) lines[l] = line(job.a, r + l);
            for (; c + W <= all.to; c += W) {
                floats a[LINES];
                UNROLL for (int l = 0; l < LINES; l++) {
                    PREFETCH(element(lines[l], c + job.ahead));
                    a[l] = load(lines[l], c, W);
                }
                UNROLL for (int v = 0; v < VECTORS; v++) {
                    floats sum = SUMS[v];
                    UNROLL for (int l = 0; l < LINES; l++) sum = multiply_add(a[l], x[v][l], sum);
                    SUMS[v] = sum;
                }
            }
            continue;
        }
        floats sum[VECTORS];
        UNROLL for (int v = 0; v < VECTORS; v++) sum[v] = SUMS[v];
        UNROLL for (int l = 0; l < LINES; l++) {
            if (r + l >= job.a.is.lines) continue;
            ints live = lanes_in(stored(job.a, r + l), c);
            floats a = load_live(job.a, line_start(job.a, r + l) + c, stored(job.a, r + l), c);
            UNROLL for (int v = 0; v < VECTORS; v++) sum[v] = multiply_add(a, live ? x[v][l] : 0.0f, sum[v]);
        }
        UNROLL for (int v = 0; v < VECTORS; v++) SUMS[v] = sum[v];
        c += W;
    }
}

INLINE void across(floats sums[RUN][VECTORS], Job job) {
    Range lines = overlap(range(job.outputs.from - job.a.is.above, job.outputs.to + job.a.is.below), job.inner);
    for (long r = lines.from / W * W + job.place * W; r < lines.to; r += job.team * W) {
        uint_parts scalars[VECTORS];
        UNROLL for (int v = 0; v < VECTORS; v++)
            scalars[v].all = AS(uint, load(job.x[v], r, lanes_for(job.inner.to - r)));
        NO_UNROLL_ON_CPU for (int first = 0; first < W; first += LINES) {
            floats x[VECTORS][LINES];
            UNROLL for (int v = 0; v < VECTORS; v++)
                UNROLL for (int l = 0; l < LINES; l++) x[v][l] = as_float(scalars[v].lane[first + l]);
            if (r + first < lines.to) add_lines(sums, job, r + first, x);
        }
    }
}

// Adds up a team's sums in its first item. Team-mates are `apart` items from each other.
INLINE floats across_team(floats mine, local floats *shared, Job job, int apart) {
#if GROUP > 1
    int item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[item] = mine;
    for (int left = job.team / 2; left > 0; left /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (job.place < left) shared[item] += shared[item + left * apart];
    }
    mine = shared[item];
#endif
    return mine;
}

KERNEL matvec(global uchar *as, global uchar *xs, global uchar *ys, global const Member *members, Args args) {
    local floats shared[GROUP];
    // The last index is a member of the batch, or else a slice of the inner dimension with an output of its own.
    long index = get_group_id(0) / args.blocks, block = balanced(get_group_id(0) - index * args.blocks, args.blocks);
    long slice = args.slices > 1 ? index : 0;
    Member member = member_of(members, index, args.swapped, args.alpha, args.beta);
    if (args.x.width == 0) member.alpha = 0;
    Matrix x = matrix_at(xs, args.x, index - slice, member.offset[1]);
    Matrix y = matrix_at(ys, args.y, index, member.offset[2]);

    // Neighbouring items have to be on neighbouring addresses: in one team along a line, in several across.
    int item = get_local_id(0), team = CPU ? 1 : args.team, teams = GROUP / team;
    Job job = {matrix_at(as, args.a, index - slice, member.offset[0])};
    job.a.is.inc = 1;
    job.a.is.size = A_SIZE;
    x.is.size = X_SIZE;
    UNROLL for (int v = 0; v < VECTORS; v++) job.x[v] = line(x, min((long)v, x.is.lines - 1));
    job.outputs = piece(block * teams + (ALONG ? item / team : item % teams), args.run, y.is.width);
    job.inner = piece(slice, args.slice, member.alpha == 0 ? 0 : x.is.width);
    job.team = team;
    job.place = ALONG ? item % team : item / teams;
    // Short reads are followed by the same columns of the next lines; long ones just carry on.
    job.ahead = args.read <= 4096 ? LINES * args.a.ld : 512;

    floats sums[RUN][VECTORS];
    int count = CPU ? (job.outputs.to - job.outputs.from + W - 1) / W : 1;
    for (int j = 0; j < count; j++) {
        UNROLL for (int v = 0; v < VECTORS; v++) sums[j][v] = 0.0f;
        if (ALONG) along(sums[j], job, job.outputs.from + j * W);
    }
    if (ALONG && ACROSS) job.a.is.below = args.mirror_below, job.a.is.above = args.mirror_above;
    if (ACROSS && job.outputs.from < job.outputs.to) across(sums, job);

    NO_UNROLL for (int v = 0; v < y.is.lines; v++)
        for (int j = 0; j < count; j++) {
            floats sum = sums[j][0];
            UNROLL for (int other = 1; other < VECTORS; other++) if (other == v) sum = sums[j][other];
            sum = across_team(sum, shared, job, ALONG ? 1 : teams);
            long i = job.outputs.from + j * W;
            if (job.place == 0 && i < job.outputs.to)
                store_scaled(member.alpha, sum, member.beta, line(y, v), i, lanes_for(job.outputs.to - i));
        }
}
