// out = alpha * a, where the lines of one are the columns of the other. An item turns one tile at a time.

// A work-group takes a square of SIDE by SIDE tiles.
#define SIDE 16

typedef struct {
    Shape a, out;
    long across;
    float alpha, unused;
} Args;

// Asks for one of a square's lines, which are too short for the processor to do that by itself.
INLINE void fetch_line(Matrix m, long r, long c) {
    UNROLL for (int j = 0; j < SIDE * W * 4; j += 64) if (j < SIDE * W * m.is.size) PREFETCH(element(line(m, r), c) + j);
}

KERNEL transpose(global uchar *as, global uchar *outs, Args args) {
    args.a.size = A_SIZE;
    args.out.size = OUT_SIZE;
    args.a.inc = args.out.inc = 1;
    args.a.skew = args.out.skew = 0;
    Matrix a = matrix_at(as, args.a, 0, 0), out = matrix_at(outs, args.out, 0, 0);
    long down = get_group_id(0) / args.across;
    long top = down * SIDE * W, left = (get_group_id(0) - down * args.across) * SIDE * W;
    for (long r = left; BUILTINS && r < min(left + SIDE * W, a.is.lines); r++) fetch_line(a, r, top);

    for (int index = get_local_id(0); index < SIDE * SIDE; index += GROUP) {
        long r = top + index / SIDE * W, c = left + index % SIDE * W;
        if (r >= out.is.lines || c >= out.is.width) continue;
        fetch_line(out, r + W + index % SIDE, left);
#define PUT(l, x) if (r + l < out.is.lines) store(args.alpha * x, line(out, r + l), c, lanes_for(out.is.width - c))
        EACH_COLUMN_OF_TILE(a, c, r, PUT)
    }
}
