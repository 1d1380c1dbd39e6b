// Turns a square in the cache, so that both tensors are walked line by line.

// The lines of a square are too short for the processor to fetch ahead by itself.
INLINE void fetch_line(global const ushort *start, int length) {
    NO_UNROLL for (int j = 0; j < length + 31; j += 32) PREFETCH(start + j);
}

KERNEL permute(global const ushort *xs, global ushort *zs, PermuteArgs args) {
    long plane = GROUP_NUMBER(args), left = take_digit(&plane, args.across) * SIDE,
        top = take_digit(&plane, args.down) * SIDE;
    int rows = min((long)SIDE, args.rows - top), columns = min((long)SIDE, args.columns - left);
    long4 at = FOUR(args.first);
    ADVANCE(at, args.planes, plane);
    xs += at.x + left * args.x_ld + top, zs += at.z + top * args.z_ld + left;
    Matrix x;
    x.start = (global const uchar *)xs, x.is.ld = args.x_ld;

    // At an edge, a tile moves back over its neighbour. Each row has a spare vector before it for that, and a spare
    // cache line keeps the rows out of each other's sets.
    ushort staged[8 + SIDE][W + SIDE + W] __attribute__((aligned(64)));
    for (int c = 0; c < columns; c += W)
        for (int r = 0; r < rows; r += 8) {
            for (int line = r / 8; line < W; line += (rows + 7) / 8)
                if (c + W + line < columns) fetch_line(xs + (c + W + line) * args.x_ld, rows);
            int from_column = min(c, columns - W), from_row = min(r, rows - 8);
            halves tile[8];
            load_columns(tile, x, from_column, from_row);
            UNROLL for (int j = 0; j < 8; j++) *(ushort_unaligned *)&staged[8 + from_row + j][W + from_column] =
                tile[j];
        }

    for (int r = 0; r < rows; r++) {
        global ushort *line = zs + r * args.z_ld;
        bool streams = BUILTINS && args.streams && (size_t)line % 64 == 0;
        if (!streams) fetch_line(line + 8 * args.z_ld, columns);
        for (int c = 0; c < columns; c += W) {
            int from_column = min(c, columns - W);
            halves turned = *(ushort_unaligned *)&staged[8 + r][W + from_column];
            if (streams) STREAM(turned, (global halves *)(line + c));
            else if (from_column >= 0) store_whole_ushort(turned, line + from_column);
            else store_ushort(*(ushort_unaligned *)&staged[8 + r][W], line, 0, 1, columns);
        }
    }
}
