// The map of tensors that are not one vector. A task is a chunk of a line, along which each operand has one step.
//
// Beside x, y and z there may be an operand w, of W_TYPE: the beta of an axpby, whose alpha is y, or with GATHERS the
// indices into x.

#define HAS_W (W_TYPE != ABSENT && !GATHERS)
typedef BITS(W_TYPE) W_element;
typedef VECTOR(BITS(W_TYPE)) W_bits;

#define OPERANDS                                                                                               \
    global const X_element *xs, global const Y_element *ys, global Z_element *zs, global const W_element *ws,  \
        long4 at, long4 inc
#define WITH_OPERANDS xs, ys, zs, ws, at, inc

#if OP_AXPBY
// A dropped term becomes a product that gives -0, which changes no sum. If both are dropped, the result is +0.
INLINE Z_bits result(X_bits x, Y_bits y, Z_bits z, W_bits w, CONSTANTS) {
    floats alphas = Y, betas = FLOATS_OF(W_TYPE)(w), minus_zero = -0.0f;
    ints has_x = magnitude(alphas) != 0u, has_z = magnitude(betas) != 0u;
    x &= CONVERT(BITS(X_TYPE), has_x), z &= CONVERT(BITS(Z_TYPE), has_z);
    return ROUNDED_TO(Z_TYPE)(fused(has_x ? alphas : minus_zero, X, (has_z ? betas : has_x ? minus_zero : 0.0f) * Z));
}
#else
INLINE Z_bits result(X_bits x, Y_bits y, Z_bits z, W_bits w, CONSTANTS) { return new_z(x, y, z, 0, WITH_CONSTANTS); }
#endif

// An item's next HELD vectors of each operand, `step` apart. All are asked for before any is used.
#define REPEAT_X(j) x##j = lone_x
#define REPEAT_Y(j) y##j = lone_y
#define REPEAT_Z(j) z##j = 0
#define REPEAT_W(j) w##j = lone_w
#define HOLD_X(j) x##j = LOAD_QUICK(X_TYPE)(xs + at.x + i + j * step)
#define HOLD_Y(j) y##j = LOAD_QUICK(Y_TYPE)(ys + at.y + i + j * step)
#define HOLD_Z(j) z##j = LOAD_QUICK(Z_TYPE)(zs + at.z + i + j * step)
#define HOLD_W(j) w##j = LOAD_QUICK(W_TYPE)(ws + at.w + i + j * step)

// Takes whole vectors from element i on, and returns where it stopped. A gather's next entry is `x_ahead` further on.
INLINE int walk_quickly(OPERANDS, int i, int step, int n, long x_ahead, bool streams, CONSTANTS) {
    X_element lone_x = inc.x ? 0 : xs[at.x];
    Y_element lone_y = inc.y || !HAS_Y ? 0 : ys[at.y];
    W_element lone_w = inc.w || !HAS_W ? 0 : ws[at.w];
    NO_UNROLL for (; i + (HELD - 1) * step + W <= n; i += HELD * step) {
        if (GATHERS) FETCH(X_TYPE, xs + at.x + i + x_ahead);
        else FETCH_AHEAD(X_TYPE, xs + at.x + i);
        if (HAS_Y && inc.y) FETCH(Y_TYPE, ys + at.y + i + AHEAD);
        if (READS_Z || !streams) FETCH_AHEAD(Z_TYPE, zs + at.z + i);
        X_bits EACH_HELD(REPEAT_X);
        Y_bits EACH_HELD(REPEAT_Y);
        Z_bits EACH_HELD(REPEAT_Z);
        W_bits EACH_HELD(REPEAT_W);
        if (inc.x) EACH_HELD(HOLD_X);
        if (HAS_Y && inc.y) EACH_HELD(HOLD_Y);
        if (READS_Z) EACH_HELD(HOLD_Z);
        if (HAS_W && inc.w) EACH_HELD(HOLD_W);
#define PUT(j) STORE_QUICK(Z_TYPE, result(x##j, y##j, z##j, w##j, WITH_CONSTANTS), zs + at.z + i + j * step, streams)
        EACH_HELD(PUT);
    }
    return i;
}

INLINE void walk_line(OPERANDS, int i, int step, int n, long x_ahead, bool streams, CONSTANTS) {
    bool is_quick = IS_QUICK(X_TYPE, at.x, inc.x) && IS_QUICK(Y_TYPE, at.y, inc.y) && IS_QUICK(Z_TYPE, at.z, inc.z) &&
                    (!HAS_W || IS_QUICK(W_TYPE, at.w, inc.w));
    // With a scalar, or one to a line, a processor does whatever depends on it only once.
    if (CPU && HAS_Y && is_quick && inc.x == 1 && (inc.y | inc.w) == 0)
        i = walk_quickly(xs, ys, zs, ws, at, (long4)(1, 0, 1, 0), i, step, n, x_ahead, streams, WITH_CONSTANTS);
    else if (CPU && is_quick && inc.x == 1 && inc.y == HAS_Y && !HAS_W)
        i = walk_quickly(xs, ys, zs, ws, at, (long4)1, i, step, n, x_ahead, streams, WITH_CONSTANTS);
    else if (is_quick) i = walk_quickly(WITH_OPERANDS, i, step, n, x_ahead, streams, WITH_CONSTANTS);
    NO_UNROLL for (; i < n; i += step) {
        int count = min(n - i, W);
        X_bits x = LOAD(X_TYPE)(xs, at.x + i * inc.x, inc.x, count);
        Y_bits y = HAS_Y ? LOAD(Y_TYPE)(ys, at.y + i * inc.y, inc.y, count) : (Y_bits)0;
        Z_bits z = READS_Z ? LOAD(Z_TYPE)(zs, at.z + i * inc.z, inc.z, count) : (Z_bits)0;
        W_bits w = HAS_W ? LOAD(W_TYPE)(ws, at.w + i * inc.w, inc.w, count) : (W_bits)0;
        STORE(Z_TYPE)(result(x, y, z, w, WITH_CONSTANTS), zs, at.z + i * inc.z, inc.z, count);
    }
}

#if GATHERS
#define NOWHERE LONG_MAX

// How far into the table the index at `at` leads, or NOWHERE.
INLINE long look_up_index(global const void *indices, int type, long at, long entries, long entry_stride) {
    long index = type == I32   ? ((global const int *)indices)[at]
                 : type == U32 ? (long)((global const uint *)indices)[at]
                               : ((global const long *)indices)[at];
    if (index < 0 && type != U64) index += entries;
    return (ulong)index < (ulong)entries ? index * entry_stride : NOWHERE;
}

// For a line along which the index changes, or that has none in range.
INLINE void gather_lanes(OPERANDS, int i, int step, int n, int type, long entries, long entry_stride, CONSTANTS) {
    NO_UNROLL for (; i < n; i += step) {
        int count = min(n - i, W);
        X_bits x = 0;
        NO_UNROLL for (int j = 0; j < count; j++) {
            long offset = look_up_index(ws, type, at.w + (i + j) * inc.w, entries, entry_stride);
            // All bits set are a quiet NaN in every floating-point type.
            X_element found = offset == NOWHERE ? (X_element)-1 : xs[at.x + (i + j) * inc.x + offset];
            x |= CONVERT(BITS(X_TYPE), LANES == j) & found;
        }
        STORE(Z_TYPE)(new_z(x, 0, 0, 0, WITH_CONSTANTS), zs, at.z + i * inc.z, inc.z, count);
    }
}
#endif

KERNEL map_lines(global const X_element *xs, global const Y_element *ys, global Z_element *zs,
                 global const W_element *ws, global const ushort *table, LinesArgs args) {
    const long4 inc = FOUR(args.inc);
    const int mode = args.mode, i = MEMBER(args) * W, step = TEAM(args) * W;
    const float alpha = 0, beta = 0;
    const ulong seed = 0, counter = 0;
    EACH_TASK(task, args)
        if (task < args.teams.tasks) {
            long line = task, start = take_digit(&line, args.chunks) * args.chunk, x_ahead = AHEAD;
            int n = min(args.n - start, args.chunk);
            long4 at = FOUR(args.first) + start * inc;
            ADVANCE(at, args.lines, line);
#if GATHERS
            long offset = look_up_index(ws, args.index_type, at.w, args.entries, args.entry_stride);
            if (inc.w != 0 || offset == NOWHERE) {
                gather_lanes(WITH_OPERANDS, i, step, n, args.index_type, args.entries, args.entry_stride,
                             WITH_CONSTANTS);
                NEXT_TASK;
            }
            // A short line gives a processor no time to find the stream, so it fetches a later one's entry.
            if (CPU && n <= 4 * AHEAD && args.lines.rank > 0) {
                long later =
                    clamp(at.w + (AHEAD / n + 1) * args.lines.strides[0][3], args.indices[0], args.indices[1] - 1);
                long later_offset = look_up_index(ws, args.index_type, later, args.entries, args.entry_stride);
                if (later_offset != NOWHERE) x_ahead = later_offset - offset;
            }
            at.x += offset;
#endif
            walk_line(WITH_OPERANDS, i, step, n, x_ahead, args.streams && CAN_STREAM(zs + at.z), WITH_CONSTANTS);
        }
}
