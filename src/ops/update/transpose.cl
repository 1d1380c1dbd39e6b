// out = alpha * a, where the lines of one are the columns of the other. An item turns one tile at a time.

// A work-group takes a square of SIDE by SIDE tiles.
#define SIDE 16

typedef struct {
    Shape a, out;
    long across;
    float alpha, unused;
} Args;

KERNEL transpose(global uchar *as, global uchar *outs, Args args) {
    args.a.size = A_SIZE;
    args.out.size = OUT_SIZE;
    args.out.inc = 1;
    Matrix a = matrix_at(as, args.a, 0, 0), out = matrix_at(outs, args.out, 0, 0);
    long down = get_group_id(0) / args.across, top = down * SIDE * W, left = (get_group_id(0) - down * args.across) * SIDE * W;
    for (int index = get_local_id(0); index < SIDE * SIDE; index += GROUP) {
        long r = top + index / SIDE * W, c = left + index % SIDE * W;
        if (r >= out.is.lines || c >= out.is.width) continue;
        floats tile[W];
        load_tile(tile, a, c, r);
        transpose_tile(tile);
        UNROLL for (int j = 0; j < W; j++)
            if (r + j < out.is.lines) store(args.alpha * tile[j], line(out, r + j), c, lanes_for(out.is.width - c));
    }
}
