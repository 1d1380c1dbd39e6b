// out = alpha * a, where the lines of one are the columns of the other. A work-group takes a square.

// A CPU keeps that much of the output, 128 KiB at most, on its stack.
#define SIDE (CPU && OUT_SIZE == 2 ? 256 : 128)

typedef struct {
    Shape a, out;
    long across, streaming;
    float alpha, unused;
} Args;

#if CPU
// Asks for one of a square's lines, which are too short for the processor to do that by itself.
INLINE void fetch_line(Matrix m, long r, long c) {
    UNROLL for (int j = 0; j < SIDE * 4; j += 64) if (j < SIDE * m.is.size) PREFETCH(element(line(m, r), c) + j);
}

// Turns the square in the cache, so that both matrices are walked line by line. That doubles the speed.
INLINE void turn(Matrix a, Matrix out, Args args, long top, long left) {
    // Bits, with a spare cache line that keeps the rows out of each other's sets.
    halves staged[SIDE][SIDE / W * OUT_SIZE / 2 + 2];
    int rows = min((long)SIDE, out.is.lines - top), columns = min((long)SIDE, out.is.width - left);
    for (int c = 0; c < columns; c += W)
        for (int r = 0; r < rows; r += W) {
            UNROLL for (int j = 0; j < 256 / SIDE; j++) fetch_line(a, left + c + W + r * W / SIDE + j, top);
#if OUT_SIZE == 2
#define PUT(l, x) staged[r + l][c / W] = narrow(args.alpha * x)
#else
#define PUT(l, x)                                                                                              \
    staged[r + l][2 * c / W] = as_ushort16(args.alpha * x.lo),                                                 \
    staged[r + l][2 * c / W + 1] = as_ushort16(args.alpha * x.hi)
#endif
            EACH_COLUMN_OF_TILE(a, left + c, top + r, PUT)
        }
    int length = columns * OUT_SIZE / 2;
    for (int r = 0; r < rows; r++) {
        global ushort *p = (global ushort *)element(line(out, top + r), left);
        bool streaming = args.streaming && columns == SIDE && (size_t)p % 64 == 0;
        if (!streaming || out.is.ld * OUT_SIZE % 64) fetch_line(out, top + r + 8, left);
        for (int c = 0; c < length; c += W)
            if (streaming) STREAM(staged[r][c / W], (global halves *)(p + c));
            else store_ushort(staged[r][c / W], p + c, 1, lanes_for(length - c));
    }
}
#else
// An item turns a tile in its registers.
INLINE void turn(Matrix a, Matrix out, Args args, long top, long left) {
    for (int index = get_local_id(0); index < SIDE * SIDE / (W * W); index += GROUP) {
        long r = top + index / (SIDE / W) * W, c = left + index % (SIDE / W) * W;
        if (r >= out.is.lines || c >= out.is.width) continue;
#define PUT(l, x) if (r + l < out.is.lines) store(args.alpha * x, line(out, r + l), c, lanes_for(out.is.width - c))
        EACH_COLUMN_OF_TILE(a, c, r, PUT)
    }
}
#endif

KERNEL transpose(global uchar *as, global uchar *outs, Args args) {
    args.a.size = A_SIZE;
    args.out.size = OUT_SIZE;
    args.a.inc = args.out.inc = 1;
    args.a.skew = args.out.skew = 0;
    long down = get_group_id(0) / args.across, left = (get_group_id(0) - down * args.across) * SIDE;
    turn(matrix_at(as, args.a, 0, 0), matrix_at(outs, args.out, 0, 0), args, down * SIDE, left);
}
