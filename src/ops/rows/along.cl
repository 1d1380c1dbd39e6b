// A team takes a row through its passes. Only the first has to wait for memory.

// Gives x, the `count` elements from i on, their part in a pass.
INLINE floats visit(const int pass, floats chain, floats *squares, X_bits x, INPUTS, global Z_element *zs, long i,
                    int count, const bool is_quick, bool streams, ROW) {
    floats terms = term(pass, x, WITH_INPUTS, i, count, is_quick, WITH_ROW);
    if (ADDS_SQUARES) *squares = multiply_add(first_lanes(terms, count), first_lanes(terms, count), *squares);
    if (pass != LAST_PASS) return TAKES_MAX ? LARGER(chain, terms) : chain + first_lanes(terms, count);
    if (is_quick) STORE_QUICK(Z_TYPE, ROUNDED_TO(Z_TYPE)(terms), zs + at.z + i, streams);
    else STORE(Z_TYPE)(ROUNDED_TO(Z_TYPE)(terms), zs, at.z + i * inc.z, inc.z, count);
    return chain;
}

#define IS_CONTIGUOUS(type, at, inc) (type == ABSENT || (inc == 1 && IS_QUICK(type, at, 1)))

#define VECTOR_OF_X(i) LOAD_QUICK(X_TYPE)(xs + at.x + start + (i))
#define VISIT(chain, squares, x, i, streams)                                                                   \
    chain = visit(pass, chain, squares, x, WITH_INPUTS, zs, start + (i), W, true, streams, WITH_ROW)

// An item's share of `n` elements in whole vectors.
INLINE floats walk_quickly(const int pass, floats *squares, INPUTS, global Z_element *zs, long start, int n, int member,
                           int team, long ahead, const bool streams, ROW) {
    floats chain = NEUTRAL;
    int i = member * W, step = team * W;
#if CPU
    // Two chains, so that neither waits for the other.
    floats odd = NEUTRAL, odd_squares = 0.0f;
    NO_UNROLL for (; i + step < n; i += 2 * step) {
        // The next row is fetched during the pass that has the most arithmetic.
        if (pass == BUSIEST_PASS) FETCH(X_TYPE, xs + at.x + start + i + ahead);
        if (pass == LAST_PASS && !streams) FETCH(Z_TYPE, zs + at.z + start + i + AHEAD);
        VISIT(chain, squares, VECTOR_OF_X(i), i, streams);
        VISIT(odd, &odd_squares, VECTOR_OF_X(i + step), i + step, streams);
    }
    if (i < n) VISIT(chain, squares, VECTOR_OF_X(i), i, false);
    *squares += odd_squares;
    chain = JOINED(chain, odd);
#else
    // Four vectors are asked for together. The last one stands in for those that the row lacks.
    NO_UNROLL while (i < n) {
        int last = min(i + (HELD - 1) * step, n - W);
#define HOLD(j) x##j = VECTOR_OF_X(min(i + j * step, last))
        X_bits EACH_HELD(HOLD);
        NO_UNROLL for (; i <= last; i += step, x0 = x1, x1 = x2, x2 = x3) VISIT(chain, squares, x0, i, false);
    }
#endif
    return chain;
}

// A pass over an item's share of `n` elements from `start` on. Gives their total, and the sum of squares.
INLINE float2 walk_chain(const int pass, INPUTS, global Z_element *zs, long start, int n, int member, int team,
                         long ahead, bool streams, ROW) {
    bool is_quick = IS_CONTIGUOUS(X_TYPE, at.x, inc.x) && IS_CONTIGUOUS(Y_TYPE, at.y, inc.y) &&
                    IS_CONTIGUOUS(Z_TYPE, at.z, inc.z) && IS_CONTIGUOUS(W_TYPE, at.w, inc.w) && is_ordinary(known);
    int whole = is_quick ? n / W * W : 0;
    floats squares = 0.0f;
    floats chain = pass == LAST_PASS && streams
        ? walk_quickly(pass, &squares, WITH_INPUTS, zs, start, whole, member, team, ahead, true, WITH_ROW)
        : walk_quickly(pass, &squares, WITH_INPUTS, zs, start, whole, member, team, ahead, false, WITH_ROW);
    NO_UNROLL for (int i = whole + member * LOOSE; i < n; i += team * LOOSE) {
        int count = LOOSE == 1 ? 1 : min(n - i, W);
        X_bits x = LOAD(X_TYPE)(xs, at.x + (start + i) * inc.x, inc.x, count);
        chain = visit(pass, chain, &squares, x, WITH_INPUTS, zs, start + i, count, false, false, WITH_ROW);
    }
    float2 all = 0.0f;
    FOLD(float, all.x, chain, JOINED);
    if (ADDS_SQUARES) FOLD(float, all.y, squares, ADDED);
    return all;
}

#define WALK_CHAIN(is_kept)                                                                                    \
    walk_chain(pass, WITH_INPUTS, zs, start, min(args.n - start, reach), MEMBER(args), TEAM(args), ahead,         \
               streams, known, args.scalar, kept, is_kept)

// An idle team has no lines, but comes to the barriers.
#define RUN_PASS(number)                                                                                       \
    {                                                                                                          \
        const int pass = number;                                                                               \
        float2 total = NEUTRAL, lost = 0.0f;                                                                   \
        NO_UNROLL for (long line = 0; line < (pass >= args.first_pass ? lines : 0); line++) {                  \
            long4 at = row_at;                                                                                 \
            ADVANCE(at, args.lines, line);                                                                     \
            bool streams = args.streams && CAN_STREAM(zs + at.z);                                              \
            NO_UNROLL for (long start = 0; start < args.n; start += reach) {                                   \
                float2 part = KEPT && pass > 0 && start < KEPT * W ? WALK_CHAIN(true) : WALK_CHAIN(false);     \
                float2 joined = JOINED(total, part);                                                           \
                if (!TAKES_MAX && (line | start)) lost += LOST(total, part, joined);                           \
                total = joined;                                                                                \
            }                                                                                                  \
        }                                                                                                      \
        if (pass != LAST_PASS) {                                                                               \
            if (!TAKES_MAX) total += lost;                                                                     \
            ACROSS_TEAM(float2, total, JOINED, shared, args)                                                   \
            if (lines) known = conclude(pass, total.x, total.y, args.weight, known, args.scalar, args.first_pass); \
        }                                                                                                      \
    }

LARGE_KERNEL NAME(global const X_element *xs, global const Y_element *ys, global Z_element *zs,
                  global const W_element *ws, RowsArgs args) {
    local float2 shared[GROUP];
#if KEPT
    floats kept[KEPT];
#else
    floats *kept = 0;
#endif
    const long4 inc = FOUR(args.inc);
    const long ahead = max(args.n, (long)AHEAD);
    const long reach = CHAIN * LOOSE * TEAM(args);
    EACH_TASK(row, args) {
        const long lines = row < args.teams.tasks ? args.line_count : 0;
        long4 row_at = FOUR(args.first);
        ADVANCE(row_at, args.rows, row);
        bool needs_first = !FINDS_MAX && lines && args.first_pass == 0;
        Known known = begin(needs_first ? load_float((global const uchar *)xs, X_TYPE, row_at.x) : 0.0f);
        RUN_PASS(0)
        RUN_PASS(1)
        RUN_PASS(2)
    }
}
