// A processor takes W neighbouring rows through their passes at once, each in a lane of its own. That suits short rows,
// and those whose elements lie further apart than the rows do.

// What a row adds up one after another, which loses less than 2^-17.
#define RUN (CHAIN / 2)

INLINE void run_pass(const int pass, Known *known, global const X_element *xs, global const Y_element *ys,
                     global Z_element *zs, global const W_element *ws, long4 row_at, int count, RowsArgs args) {
    const long4 inc = FOUR(args.row_inc), step = FOUR(args.inc);
    floats total = NEUTRAL, squares = 0.0f, lost = 0.0f, lost_squares = 0.0f;
    NO_UNROLL for (long line = 0; line < args.line_count; line++) {
        long4 line_at = row_at;
        ADVANCE(line_at, args.lines, line);
        NO_UNROLL for (long start = 0; start < args.n; start += RUN) {
            floats chain = NEUTRAL, chain_squares = 0.0f;
            NO_UNROLL for (long i = start; i < min(start + RUN, args.n); i++) {
                long4 at = (long4)(line_at.x + i * step.x, line_at.y + i * step.y, 0, line_at.w + i * step.w);
                X_bits x = LOAD(X_TYPE)(xs, at.x, inc.x, count);
                floats terms = term(pass, x, WITH_INPUTS, 0, count, false, *known, args.scalar, 0, false);
                if (pass == LAST_PASS)
                    STORE(Z_TYPE)(ROUNDED_TO(Z_TYPE)(terms), zs, line_at.z + i * step.z, inc.z, count);
                else chain = JOINED(chain, terms);
                if (ADDS_SQUARES) chain_squares = multiply_add(terms, terms, chain_squares);
            }
            floats joined = JOINED(total, chain), joined_squares = squares + chain_squares;
            if (!TAKES_MAX && (line | start)) lost += LOST(total, chain, joined);
            if (ADDS_SQUARES && (line | start)) lost_squares += LOST(squares, chain_squares, joined_squares);
            total = joined, squares = joined_squares;
        }
    }
    if (pass == LAST_PASS) return;
    if (!TAKES_MAX) total += lost;
    *known = conclude(pass, total, squares + lost_squares, args.weight, *known, args.scalar, args.first_pass);
}

KERNEL NAME(global const X_element *xs, global const Y_element *ys, global Z_element *zs, global const W_element *ws,
            RowsArgs args) {
    EACH_TASK(task, args) {
        long band = task, left = take_digit(&band, (args.width + W - 1) / W) * W;
        int count = lanes_for(args.width - left);
        long4 at = FOUR(args.first) + left * FOUR(args.row_inc);
        ADVANCE(at, args.rows, band);
        bool needs_first = !FINDS_MAX && args.first_pass == 0;
        Known known = begin(needs_first ? FLOATS_OF(X_TYPE)(LOAD(X_TYPE)(xs, at.x, args.row_inc[0], count)) : 0.0f);
        if (args.first_pass == 0) run_pass(0, &known, xs, ys, zs, ws, at, count, args);
        run_pass(1, &known, xs, ys, zs, ws, at, count, args);
        run_pass(2, &known, xs, ys, zs, ws, at, count, args);
    }
}
