// A processor takes W neighbouring rows through their passes at once, each in a lane of its own. That suits short rows,
// and those whose elements lie further apart than the rows do.

// What a row adds up one after another, which loses less than 2^-17.
#define RUN (CHAIN / 2)

typedef VECTOR(BITS(Z_TYPE)) Z_bits;

// Short rows stay on the stack from the first pass to the last, with a vector for each of their elements.
typedef struct {
    bool is_used;
    X_bits x[STAGED];
    Z_bits z[STAGED];
    floats kept[KEPT ? STAGED : 1];
} Stage;

// Contiguous 16-bit rows are turned, eight elements at a time. The last eight may overlap those before.
#define IS_TURNED(type, operand) (BYTES(type) == 2 && args.inc[operand] == 1 && args.n >= 8 && count == W)
#define EACH_EIGHT NO_UNROLL for (long i = 0; i < args.n; i += 8)
#define EIGHT min(i, args.n - 8)

INLINE void fill_stage(Stage *stage, global const X_element *xs, int count, RowsArgs args) {
    if (IS_TURNED(X_TYPE, 0))
        EACH_EIGHT load_turned((halves *)stage->x + EIGHT, (global const ushort *)xs + EIGHT, args.row_inc[0]);
    else
        NO_UNROLL for (long i = 0; i < args.n; i++)
            stage->x[i] = LOAD(X_TYPE)(xs, i * args.inc[0], args.row_inc[0], count);
}

INLINE void empty_stage(const Stage *stage, global Z_element *zs, int count, RowsArgs args) {
    if (IS_TURNED(Z_TYPE, 2))
        EACH_EIGHT store_turned((const halves *)stage->z + EIGHT, (global ushort *)zs + EIGHT, args.row_inc[2]);
    else
        NO_UNROLL for (long i = 0; i < args.n; i++)
            STORE(Z_TYPE)(stage->z[i], zs, i * args.inc[2], args.row_inc[2], count);
}

INLINE void run_pass(const int pass, Known *known, Stage *stage, global const X_element *xs, global const Y_element *ys,
                     global Z_element *zs, global const W_element *ws, long4 row_at, int count, RowsArgs args) {
    const bool is_staged = stage->is_used;
    const long4 inc = FOUR(args.row_inc), step = FOUR(args.inc);
    floats total = NEUTRAL, squares = 0.0f, lost = 0.0f, lost_squares = 0.0f;
    NO_UNROLL for (long line = 0; line < args.line_count; line++) {
        long4 line_at = row_at;
        ADVANCE(line_at, args.lines, line);
        NO_UNROLL for (long start = 0; start < args.n; start += RUN) {
            floats chain = NEUTRAL, chain_squares = 0.0f;
            NO_UNROLL for (long i = start; i < min(start + RUN, args.n); i++) {
                long4 at = (long4)(line_at.x + i * step.x, line_at.y + i * step.y, 0, line_at.w + i * step.w);
                X_bits x = is_staged ? stage->x[i] : LOAD(X_TYPE)(xs, at.x, inc.x, count);
                floats terms =
                    term(pass, x, WITH_INPUTS, 0, count, false, *known, args.scalar, stage->kept + i, is_staged);
                if (pass != LAST_PASS) {
                    chain = JOINED(chain, terms);
                } else if (is_staged) {
                    // This pass has the time to ask for the next rows.
                    PREFETCH(xs + line_at.x + W * inc.x + i * W);
                    PREFETCH(zs + line_at.z + W * inc.z + i * W);
                    stage->z[i] = ROUNDED_TO(Z_TYPE)(terms);
                } else {
                    STORE(Z_TYPE)(ROUNDED_TO(Z_TYPE)(terms), zs, line_at.z + i * step.z, inc.z, count);
                }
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
    Stage stage;
    stage.is_used = args.line_count == 1 && args.n <= STAGED;
    EACH_TASK(task, args) {
        long band = task, left = take_digit(&band, (args.width + W - 1) / W) * W;
        int count = lanes_for(args.width - left);
        long4 at = FOUR(args.first) + left * FOUR(args.row_inc);
        ADVANCE(at, args.rows, band);
        if (stage.is_used) fill_stage(&stage, xs + at.x, count, args);
        X_bits first = 0;
        if (!FINDS_MAX && args.first_pass == 0)
            first = stage.is_used ? stage.x[0] : LOAD(X_TYPE)(xs, at.x, args.row_inc[0], count);
        Known known = begin(FLOATS_OF(X_TYPE)(first));
        if (args.first_pass == 0) run_pass(0, &known, &stage, xs, ys, zs, ws, at, count, args);
        run_pass(1, &known, &stage, xs, ys, zs, ws, at, count, args);
        run_pass(2, &known, &stage, xs, ys, zs, ws, at, count, args);
        if (stage.is_used) empty_stage(&stage, zs + at.z, count, args);
    }
}
