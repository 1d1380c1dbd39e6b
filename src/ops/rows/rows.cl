// A team takes a row through its passes. Only the first has to wait for memory.

#define TAKES_MAX (FINDS_MAX && pass == 0)
#define NEUTRAL (TAKES_MAX ? -INFINITY : 0.0f)
#define JOINED(a, b) (TAKES_MAX ? LARGER(a, b) : (a) + (b))

// Gives `count` elements from i on their part in a pass.
INLINE floats visit(const int pass, floats chain, INPUTS, global Z_element *zs, long i, int count, const bool is_quick,
                    bool streams, ROW) {
    floats terms = term(pass, WITH_INPUTS, i, count, is_quick, WITH_ROW);
    if (pass != LAST_PASS) return TAKES_MAX ? LARGER(chain, terms) : chain + first_lanes(terms, count);
    if (is_quick) STORE_QUICK(Z_TYPE, ROUNDED_TO(Z_TYPE)(terms), zs + at.z + i, streams);
    else STORE(Z_TYPE)(ROUNDED_TO(Z_TYPE)(terms), zs, at.z + i * inc.z, inc.z, count);
    return chain;
}

// A pass over an item's vectors from element i to `end`, which are `step` apart.
INLINE float walk_chain(const int pass, INPUTS, global Z_element *zs, long i, int step, long end, long ahead,
                        bool streams, ROW) {
    floats even = NEUTRAL, odd = NEUTRAL;
    if (inc.x == 1 && IS_QUICK(X_TYPE, at.x, 1) && IS_QUICK(Y_TYPE, at.y, inc.y) && IS_QUICK(Z_TYPE, at.z, inc.z) &&
        IS_QUICK(W_TYPE, at.w, inc.w))
        NO_UNROLL for (; i + (HELD - 1) * step + W <= end; i += HELD * step) {
            // The next row is fetched during the pass that has the most arithmetic.
            if (pass == BUSIEST_PASS) FETCH(X_TYPE, xs + at.x + i + ahead);
            if (pass == BUSIEST_PASS && !streams) FETCH(Z_TYPE, zs + at.z + i + ahead);
            UNROLL for (int j = 0; j < HELD; j += 2) {
                even = visit(pass, even, WITH_INPUTS, zs, i + j * step, W, true, streams, WITH_ROW);
                odd = visit(pass, odd, WITH_INPUTS, zs, i + (j + 1) * step, W, true, streams, WITH_ROW);
            }
        }
    NO_UNROLL for (; i < end; i += step) {
        floats chain = visit(pass, even, WITH_INPUTS, zs, i, lanes_for(end - i), false, false, WITH_ROW);
        even = odd, odd = chain;
    }
    even = JOINED(even, odd);
    FOLD(even, JOINED);
    return even.s0;
}

// An idle team has no lines, but comes to the barriers.
#define RUN_PASS(number)                                                                                       \
    {                                                                                                          \
        const int pass = number;                                                                               \
        float total = NEUTRAL, lost = 0.0f;                                                                    \
        NO_UNROLL for (long line = 0; line < (pass >= args.first_pass ? lines : 0); line++) {                  \
            long4 at = row_at;                                                                                 \
            ADVANCE(at, args.lines, line);                                                                     \
            bool streams = args.streams && CAN_STREAM(zs + at.z);                                              \
            NO_UNROLL for (long start = 0; start < args.n; start += CHAIN * step) {                            \
                float part = walk_chain(pass, WITH_INPUTS, zs, start + MEMBER(args) * W, step,                 \
                                        min(start + CHAIN * step, args.n), ahead, streams, WITH_ROW);          \
                float joined = JOINED(total, part);                                                            \
                if (!TAKES_MAX && (line | start)) lost += LOST(total, part, joined);                           \
                total = joined;                                                                                \
            }                                                                                                  \
        }                                                                                                      \
        if (pass != LAST_PASS) {                                                                               \
            if (!TAKES_MAX) total += lost;                                                                     \
            ACROSS_TEAM(float, total, JOINED, shared, args)                                                    \
            known = conclude(pass, lines ? total : 1.0f, args.weight, WITH_ROW);                               \
        }                                                                                                      \
    }

KERNEL NAME(global const X_element *xs, global const Y_element *ys, global Z_element *zs, global const W_element *ws,
            RowsArgs args) {
    local float shared[GROUP];
#if KEPT
    floats kept[KEPT];
#else
    floats *kept = 0;
#endif
    const long4 inc = FOUR(args.inc);
    const long ahead = max(args.n, (long)AHEAD);
    const int step = TEAM(args) * W;
    const float scalar = args.scalar;
    EACH_TASK(row, args) {
        const long lines = row < args.teams.tasks ? args.line_count : 0;
        long4 row_at = FOUR(args.first);
        ADVANCE(row_at, args.rows, row);
        X_element first = !FINDS_MAX && lines && args.first_pass == 0 ? xs[row_at.x] : 0;
        float4 known = begin(FLOATS_OF(X_TYPE)((VECTOR(BITS(X_TYPE)))first).s0);
        RUN_PASS(0)
        RUN_PASS(1)
        RUN_PASS(2)
    }
}
