// A task is a slice of one row, or with ACROSS of a strip of up to STRIP vectors of rows. See partials.cl.

#if STRIP > 1
#define EACH_VECTOR_BELOW(rows) NO_UNROLL for (int v = 0; v * W < rows; v++)
#else
// Mesa keeps a loop of one turn, and with it the arrays in private memory.
enum { v = 0 };
#define EACH_VECTOR_BELOW(rows) if (rows > 0)
#endif
#define EACH_VECTOR_OF_STRIP EACH_VECTOR_BELOW(width)
#define ROWS_IN(v) min(width - v * W, W)

// Four loads are in flight: on a processor each is a stream of its own.
#define TOGETHER 4

#if ACROSS
// Takes `n` steps of `inc` down the strip at `at`, whose rows are `row_inc` apart.
INLINE void walk_chains(Partial totals[STRIP], Lanes chains[2 * STRIP], global const X_element *xs, long at, long inc,
                        int n, long first, int width, long row_inc, int member, int team, int statistic) {
    EACH_VECTOR_OF_STRIP open(chains + 2 * v);
    int quick = row_inc == 1 && IS_QUICK(X_TYPE, (at | inc), 1) ? width / W : 0, done = n / TOGETHER * TOGETHER;
#if CPU && X_TYPE != F32
    // Short contiguous rows are turned, eight elements of each at a time.
    if (inc == 1 && quick == 0) {
        quick = width / W, done = n & -8;
        EACH_VECTOR_BELOW(quick * W)
            NO_UNROLL for (int step = 0; step < done; step += 8) {
                halves x[8];
                UNROLL for (int j = 0; j < 4; j++) PREFETCH(xs + at + (v + 2) * W * row_inc + step * W + j * 32);
                load_turned(x, xs + at + v * W * row_inc + step, row_inc);
                UNROLL for (int j = 0; j < 8; j++) absorb(chains + 2 * v, x[j], step + j, W, statistic);
            }
    } else
#endif
    NO_UNROLL for (int step = 0; step < done; step += TOGETHER)
        EACH_VECTOR_BELOW(quick * W) {
            X_bits x[TOGETHER];
            UNROLL for (int j = 0; j < TOGETHER; j++) {
                if (v % HELD == 0 && inc == width) FETCH_AHEAD(X_TYPE, xs + at + (step + j) * inc + v * W);
                else if (v % HELD == 0) FETCH(X_TYPE, xs + at + (step + j + TOGETHER) * inc + v * W);
                x[j] = LOAD_QUICK(X_TYPE)(xs + at + (step + j) * inc + v * W);
            }
            UNROLL for (int j = 0; j < TOGETHER; j++) absorb(chains + 2 * v, x[j], step + j, W, statistic);
        }
    EACH_VECTOR_OF_STRIP {
        NO_UNROLL for (int step = v < quick ? done : 0; step < n; step++)
            absorb(chains + 2 * v, LOAD(X_TYPE)(xs, at + step * inc + v * W * row_inc, row_inc, ROWS_IN(v)), step, W,
                   statistic);
        totals[v] = join(totals[v], close(chains + 2 * v, first, 1));
    }
}
#define REACH(team) CHAIN
#else
// Takes an item's share of the `n` elements from `at` on.
INLINE void walk_chains(Partial totals[STRIP], Lanes chain[2], global const X_element *xs, long at, long inc, int n,
                        long first, int width, long row_inc, int member, int team, int statistic) {
    open(chain);
    int i = member * W, spacing = team * W, step = 0;
    if (inc == 1 && IS_QUICK(X_TYPE, at, 1))
        NO_UNROLL for (; i + (TOGETHER - 1) * spacing + W <= n; i += TOGETHER * spacing, step += TOGETHER) {
            X_bits x[TOGETHER];
            UNROLL for (int j = 0; j < TOGETHER; j++) {
                if (j % HELD == 0) FETCH_AHEAD(X_TYPE, xs + at + i + j * spacing);
                x[j] = LOAD_QUICK(X_TYPE)(xs + at + i + j * spacing);
            }
            UNROLL for (int j = 0; j < TOGETHER; j++) absorb(chain, x[j], step + j, W, statistic);
        }
    NO_UNROLL for (; i < n; i += spacing, step++)
        absorb(chain, LOAD(X_TYPE)(xs, at + i * inc, inc, min(n - i, W)), step, min(n - i, W), statistic);
    if (member * W < n) totals[0] = join(totals[0], close(chain, first + member * W, spacing));
}
#define REACH(team) (CHAIN * W * team)
#endif

LARGE_KERNEL reduce_axes(global const X_element *xs, global ulong *partials, global uchar *ys, AxesArgs args) {
    local ulong shared[ACROSS ? 1 : GROUP];
    EACH_TASK(task, args) {
        const bool is_idle = task >= args.teams.tasks;
        long band = task, left = ACROSS ? take_digit(&band, args.strips) * STRIP * W : 0;
        const long slice = args.merging ? 0 : take_digit(&band, args.slices);
        const int width = ACROSS ? min(args.width - left, (long)STRIP * W) : 1;
        long4 at = FOUR(args.first) + left * (long4)(args.row_inc[0], args.row_inc[1], 0, 0);
        ADVANCE(at, args.bands, band);
        const long partials_at = args.partials_first + band * args.width + left;

        Partial totals[STRIP];
        EACH_VECTOR_OF_STRIP totals[v] = NOTHING;
        const long end = is_idle || args.merging ? 0 : min((slice + 1) * args.slice, args.len);
        NO_UNROLL for (long position = slice * args.slice; position < end;) {
            long line = args.lines.rank ? position / args.n : 0, i = position - line * args.n;
            int n = min(min(args.n - i, end - position), (long)REACH(TEAM(args)));
            long4 line_at = at;
            ADVANCE(line_at, args.lines, line);
            Lanes chains[2 * STRIP];
            walk_chains(totals, chains, xs, line_at.x + i * args.inc, args.inc, n, position, width, args.row_inc[0],
                        MEMBER(args), TEAM(args), args.statistic);
            position += n;
        }
#if !ACROSS
        ACROSS_TEAM(ulong, totals[0], join, shared, args)
#endif
        if (is_idle || MEMBER(args) != 0) NEXT_TASK;

        EACH_VECTOR_OF_STRIP {
            NO_UNROLL for (long each = 0; each < (args.merging ? args.slices : 0); each++)
                totals[v] =
                    join(totals[v],
                         OF_ROWS(load_ulong(partials, partials_at + each * args.results + v * W, ACROSS, ROWS_IN(v))));
            if (args.slices > 1 && !args.merging)
                store_ulong(totals[v], partials, partials_at + slice * args.results + v * W, 1, ROWS_IN(v));
            else report(totals[v], args.len, args.statistic, ys, args.result_type, at.y + v * W * args.row_inc[1],
                        args.row_inc[1], ROWS_IN(v));
        }
    }
}
