// Substitution on a processor, for one right-hand side. It reads each line once, the way it is stored, LINES at a time.
// Only their own small triangle is solved step by step. The rest of them is `far`: if they are rows, that gives dot
// products with the unknowns before, and if they are columns, it is taken from the unknowns to come.

#define LINES 8
#define EACH_LINE UNROLL for (int l = 0; l < LINES; l++)

typedef struct {
    Matrix a;
    // The lines, and their far columns: those that any of them stores, and those that all do.
    Range lines, any, all;
    // How far the next block is, near enough to ask for it.
    long next;
} Block;

// Runs `add(l, b, live)` for each line's far elements `b` from column c on. An absent one is not a 0: times an
// infinity, that would be NaN.
#define EACH_FAR_LINE(block, c, add)                                                                           \
    if (holds(block.all, c))                                                                                   \
        EACH_LINE {                                                                                            \
            PREFETCH(address(block.a, starts[l] + c + block.next));                                            \
            add(l, load_whole(block.a, starts[l] + c), (ints)-1);                                              \
        }                                                                                                      \
    else                                                                                                       \
        EACH_LINE if (block.lines.lo + l < block.lines.hi) {                                                   \
            int2 live = lanes_in(overlap(STORED(block.a.is, block.lines.lo + l), block.any), c);               \
            add(l, load_live(block.a.start, F16, starts[l] + c, live, READABLE(block.a.is, 0)), mask_of(live)); \
        }

#define UNKNOWNS_AT(c) load_floats((global uchar *)x, F32, c, 1, lanes_for(block.any.hi - c))

INLINE void take_known(float values[LINES], global const float *x, Block block, const long starts[LINES]) {
    Dot dots[LINES];
    EACH_LINE dots[l] = 0.0f;
    NO_UNROLL for (long c = block.any.lo; c < block.any.hi; c += W) {
        floats known = UNKNOWNS_AT(c);
#define ADD_TO_DOT(l, b, live) dots[l] = add_products(b, live ? known : 0.0f, dots[l])
        EACH_FAR_LINE(block, c, ADD_TO_DOT)
    }
    *(float8 *)values = -(float8)(totals_of_four(dots), totals_of_four(dots + 4));
}

INLINE void pass_on(const float values[LINES], global float *x, Block block, const long starts[LINES]) {
    NO_UNROLL for (long c = block.any.lo; c < block.any.hi; c += W) {
        floats sums[2] = {(floats)0.0f, (floats)0.0f};
#define ADD_TO_SUM(l, b, live) sums[l % 2] = multiply_add(b, live ? (floats)values[l] : 0.0f, sums[l % 2])
        EACH_FAR_LINE(block, c, ADD_TO_SUM)
        store_floats(UNKNOWNS_AT(c) - (sums[0] + sums[1]), (global uchar *)x, F32, c, 1, lanes_for(block.any.hi - c));
    }
}

// Solves for the block's own unknowns, to whose right-hand sides `values` are added. They are left there too.
INLINE void solve_block(float values[LINES], global float *x, Block block, const long starts[LINES], bool is_unit,
                        const bool forward, const bool by_columns) {
    global const ushort *as = (global const ushort *)block.a.start + block.lines.lo;
    int count = block.lines.hi - block.lines.lo;
    long reach = max(block.a.is.below, block.a.is.above);
    float rest[LINES];
    x += block.lines.lo;
    EACH_LINE rest[l] = l < count ? x[l] + values[l] : 0.0f;
    UNROLL for (int step = 0; step < LINES; step++) {
        const int l = forward ? step : LINES - 1 - step;
        if (l >= count) continue;
        float value = x[l] = values[l] = is_unit ? rest[l] : divided(rest[l], as[starts[l] + l]);
        UNROLL for (int apart = 1; apart < LINES; apart++) {
#pragma OPENCL FP_CONTRACT ON
            const int later = forward ? l + apart : l - apart;
            if (later >= 0 && later < count && later < LINES && apart <= reach)
                rest[later] -= widen_one(by_columns ? as[starts[l] + later] : as[starts[later] + l]) * value;
        }
    }
}

// A band this narrow has too little that is far. It goes an equation at a time, with the newest unknown last and in a
// register, so that a step waits for one multiply-add and one division.
#define NARROW 16

INLINE void solve_narrow(global const ushort *as, global float *x, SubstituteArgs args) {
#pragma OPENCL FP_CONTRACT ON
    long way = args.forward ? 1 : -1, row = ROW_AT(args, 0), reach = max(args.a.below, args.a.above);
    // From one coefficient of an equation to that of the next unknown.
    long apart = args.by_columns ? way * args.a.ld : way;
    global const ushort *diagonal = as + args.a.origin + row * (args.a.ld + 1);
    float newest = 0.0f;
    x += row;
    NO_UNROLL for (long step = 0; step < args.x.lines; step++, x += way, diagonal += way * (args.a.ld + 1)) {
        long terms = min(reach, step);
        global const ushort *coefficient = diagonal - terms * apart;
        float value = *x;
        NO_UNROLL for (global const float *known = x - terms * way; terms > 1; terms--, known += way,
                       coefficient += apart)
            value -= widen_one(*coefficient) * *known;
        if (terms > 0) value -= widen_one(*coefficient) * newest;
        *x = newest = args.unit ? value : divided(value, *diagonal);
    }
}

INLINE void solve_in_blocks(global const ushort *as, global float *x, SubstituteArgs args) {
    const long n = args.x.lines;
    Block block;
    block.a = matrix_at((global const uchar *)as, args.a, args.a.origin);
    for (long done = 0; done < n; done += LINES) {
        long end = min(done + LINES, n), top = args.forward ? done : n - end, ahead = args.forward ? LINES : -LINES;
        block.lines = range(top, top + end - done);
        Range far = args.forward != args.by_columns ? range(0, top) : range(block.lines.hi, n);
        block.any = overlap(STORED_IN_ANY(args.a, top, end - done), far);
        block.all = end - done == LINES ? overlap(STORED_IN_ALL(args.a, top, LINES), far) : range(0, 0);
        block.next = PLACE(args.a, top + ahead, 0) - PLACE(args.a, top, 0);
        long starts[LINES];
        EACH_LINE {
            starts[l] = PLACE(args.a, top + l, 0);
            PREFETCH(address(block.a, starts[l] + block.next + top + ahead + l));
        }

        float values[LINES] __attribute__((aligned(32)));
        *(float8 *)values = -0.0f;
        if (!args.by_columns) take_known(values, x, block, starts);
        UNROLL for (int way = 0; way < 4; way++)
            if (way == 2 * args.forward + args.by_columns)
                solve_block(values, x, block, starts, args.unit, way / 2, way % 2);
        if (args.by_columns) pass_on(values, x, block, starts);
    }
}

// With `is_whole`, this is all of the system, and the unknowns also come from and go back to the halves in b.
KERNEL substitute(global const ushort *as, global float *xs, global uchar *bs, SubstituteArgs args) {
    args.a.ty = F16, args.a.inc = 1;
    global float *x = xs + args.x.origin;
    const long n = args.x.lines;
#define EACH_VECTOR_OF_B NO_UNROLL for (long i = 0; i < (args.is_whole ? n : 0); i += W)
#define IN_B bs, F16, args.b.origin + i * args.b.ld, args.b.ld, lanes_for(n - i)
#define IN_X (global uchar *)x, F32, i, 1, lanes_for(n - i)
    EACH_VECTOR_OF_B store_floats(load_floats(IN_B), IN_X);
    if (args.a.skew == 0 && max(args.a.below, args.a.above) <= NARROW) solve_narrow(as, x, args);
    else solve_in_blocks(as, x, args);
    EACH_VECTOR_OF_B store_floats(load_floats(IN_X), IN_B);
}
