// A processor's walk, one line after another.

#define AHEAD 1024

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

KERNEL update(UPDATE_BUFFERS, UpdateArgs args) {
    long down = GROUP_NUMBER(args), across = take_digit(&down, args.tiles[1]);
    Range lines = piece(balanced(down, args.tiles[0]), args.tile[0], range(0, args.out.shape.lines));
    Range columns = piece(across, args.tile[1], range(0, args.out.shape.width));
    for (long r = lines.lo; r < lines.hi; r++) {
        Range mine = overlap(STORED(args.out.shape, r), columns);
        float2 of_line = LINE_SCALARS(args);
        long c = args.access == STRIDED ? mine.lo : update_whole(as, bs, outs, args, of_line, r, mine.lo, mine.hi);
        for (; c < mine.hi; c += W) update_some(as, bs, outs, args, of_line, r, c, lanes_for(mine.hi - c));
    }
}
