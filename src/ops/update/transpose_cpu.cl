// Turns a square in the cache, so that both matrices are walked line by line. That doubles the speed.

typedef BITS(OUT_TYPE) Out_element;
typedef VECTOR(BITS(OUT_TYPE)) Out_bits;

// Asks for one of a square's lines, which are too short for the processor to do that by itself.
INLINE void fetch_line(global const void *start, int type) {
    UNROLL for (int j = 0; j < SIDE * BYTES(type); j += 64) PREFETCH((global const uchar *)start + j);
}

KERNEL transpose(global const uchar *as, global Out_element *outs, TransposeArgs args) {
    args.a.ty = A_TYPE, args.a.inc = 1, args.a.skew = 0;
    Matrix a = matrix_at(as, args.a, args.a.origin);
    long down = GROUP_NUMBER(args), left = take_digit(&down, args.across) * SIDE, top = down * SIDE;
    int rows = min((long)SIDE, args.out.lines - top), columns = min((long)SIDE, args.out.width - left);

    // A spare cache line keeps the rows out of each other's sets.
    Out_bits staged[SIDE][SIDE / W + 64 / sizeof(Out_bits)];
    for (int c = 0; c < columns; c += W)
        for (int r = 0; r < rows; r += W) {
            UNROLL for (int j = 0; j < W * W / SIDE; j++)
                fetch_line(address(a, PLACE(a.is, left + c + W + r * W / SIDE + j, top)), A_TYPE);
#define PUT(l, x) staged[r + l][c / W] = ROUNDED_TO(OUT_TYPE)(args.alpha * x)
            EACH_COLUMN_OF_TILE(a, left + c, top + r, PUT)
        }

    for (int r = 0; r < rows; r++) {
        global Out_element *line = outs + args.out.origin + (top + r) * args.out.ld + left;
        bool streaming = args.access == STREAMING && columns == SIDE && (size_t)line % 64 == 0;
        if (!streaming || args.out.ld * sizeof *line % 64) fetch_line(line + 8 * args.out.ld, OUT_TYPE);
        for (int c = 0; c < columns; c += W)
            if (streaming) STREAM(staged[r][c / W], (global Out_bits *)(line + c));
            else STORE(OUT_TYPE)(staged[r][c / W], line, c, 1, lanes_for(columns - c));
    }
}
