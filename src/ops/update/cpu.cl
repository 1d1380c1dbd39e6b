// A processor's walk. Long lines go LINES at a time, which gives a core as many streams and converts b once for all.
// They lie `apart`, so that each stream goes on into the next line.

#define AHEAD 1024
#define EACH_LINE UNROLL for (long l = 0, r = top; l < LINES; l++, r += apart)

INLINE void update_some(UPDATE_BUFFERS, UpdateArgs args, float2 of_line, long r, long c, int count) { UPDATE(args); }

// Covers whole vectors of contiguous operands from c on, and returns where it stopped.
INLINE long update_whole(UPDATE_BUFFERS, UpdateArgs args, float2 of_line, long r, long c, long end) {
    args.a.inc = args.b.inc = args.out.shape.inc = 1;
    const int count = W;
    global BITS(OUT_TYPE) *line = (global BITS(OUT_TYPE) *)outs + args.out.shape.origin + PLACE(args.out.shape, r, 0);
#if RULE_COPY
    global const BITS(A_TYPE) *ahead = (global const BITS(A_TYPE) *)as + args.a.origin + r * args.a.ld + AHEAD;
    if (BUILTINS && OUT_TYPE == F16 && args.access == STREAMING) {
        int head = -(size_t)(line + c) % sizeof(halves) / 2;
        if (c + head + W > end) return c;
        if (head) update_some(as, bs, outs, args, of_line, r, c, head);
        for (c += head; c + W <= end; c += W) {
            PREFETCH(ahead + c);
            STREAM(narrow(args.out.alpha * TERM(args)), (global halves *)(line + c));
        }
    }
#endif
    // Near a line's end, what comes next is the start of the next line.
    long gap = PLACE(args.out.shape, r + 1, c) - PLACE(args.out.shape, r, end);
    if (end < STORED(args.out.shape, r).hi) gap = 0;
    for (; c + W <= end; c += W) {
#if RULE_COPY
        PREFETCH(ahead + c);
#endif
        PREFETCH(line + c + AHEAD + (c + AHEAD < end ? 0 : gap));
        UPDATE(args);
    }
    return c;
}

INLINE void update_line(UPDATE_BUFFERS, UpdateArgs args, long r, Range mine) {
    float2 of_line = LINE_SCALARS(args);
    long c = args.access == STRIDED ? mine.lo : update_whole(as, bs, outs, args, of_line, r, mine.lo, mine.hi);
    for (; c < mine.hi; c += W) update_some(as, bs, outs, args, of_line, r, c, lanes_for(mine.hi - c));
}

// Covers whole vectors that the lines from `top` on all store.
INLINE void update_side_by_side(UPDATE_BUFFERS, UpdateArgs args, long top, long apart, Range common) {
    float2 scalars[LINES];
    long starts[LINES], next = PLACE(args.out.shape, top + 1, common.lo) - PLACE(args.out.shape, top, common.hi);
    EACH_LINE scalars[l] = LINE_SCALARS(args), starts[l] = args.out.shape.origin + PLACE(args.out.shape, r, 0);
    args.a.inc = args.b.inc = 1;
    NO_UNROLL for (long c = common.lo; c < common.hi; c += W) {
        const int count = W;
        floats terms[LINES];
        EACH_LINE {
            float2 of_line = scalars[l];
            terms[l] = TERM(args);
        }
        long ahead = c + AHEAD / LINES + (c + AHEAD / LINES < common.hi ? 0 : next);
        EACH_LINE {
            PREFETCH(outs + (starts[l] + ahead) * BYTES(OUT_TYPE));
            finish(terms[l], (float2)(args.out.alpha, BETA), false, outs, OUT_TYPE, starts[l] + c, 1, W);
        }
    }
}

KERNEL update(UPDATE_BUFFERS, UpdateArgs args) {
    long down = GROUP_NUMBER(args), across = take_digit(&down, args.tiles[1]);
    Range lines = piece(balanced(down, args.tiles[0]), args.tile[0], range(0, args.out.shape.lines));
    Range columns = piece(across, args.tile[1], range(0, args.out.shape.width));
    const long apart = (length_of(lines) + LINES - 1) / LINES, height = (LINES - 1) * apart + 1;
    for (long top = lines.lo; top < lines.lo + apart; top++) {
        Range common = overlap(STORED_IN_ALL(args.out.shape, top, height), columns);
        common.hi = common.lo + (length_of(common) & -W);
        bool is_shared = LINES > 1 && args.access != STRIDED && top + height <= lines.hi && length_of(common) >= 4 * W;
        if (is_shared) update_side_by_side(as, bs, outs, args, top, apart, common);
        else common = columns.hi;
        NO_UNROLL for (long r = top; r < lines.hi; r += apart)
            NO_UNROLL for (int side = 0; side <= is_shared; side++) {
                Range rest = side ? range(common.hi, columns.hi) : range(columns.lo, common.lo);
                rest = overlap(STORED(args.out.shape, r), rest);
                if (!is_empty(rest)) update_line(as, bs, outs, args, r, rest);
            }
    }
}
