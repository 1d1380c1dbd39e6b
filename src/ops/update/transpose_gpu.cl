// Turns a square in local memory, so that neighbouring items are on neighbouring words of both matrices.

// An odd step spreads a column over the banks.
#define PITCH (SIDE + 1)
#define EACH_VECTOR NO_UNROLL for (uint vector = ITEM; vector < SIDE * SIDE / W; vector += GROUP)

KERNEL transpose(global const uchar *as, global uchar *outs, TransposeArgs args) {
    local float square[SIDE * PITCH];
    long down = GROUP_NUMBER(args), left = take_digit(&down, args.across) * SIDE, top = down * SIDE;
    int rows = min((long)SIDE, args.out.lines - top), columns = min((long)SIDE, args.out.width - left);

    long from = args.a.origin + left * args.a.ld + top;
    EACH_VECTOR {
        int c = vector / (SIDE / W), r = vector % (SIDE / W) * W;
        int2 live = (int2)(0, c < columns ? min(rows - r, W) : 0);
        floats x = load_live(as, A_TYPE, from + c * args.a.ld + r, live, READABLE(args.a, args.a.origin));
#define PUT(j, name) (square[(r + j) * PITCH + c] = x.name)
        EACH_LANE(PUT);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    long to = args.out.origin + top * args.out.ld + left;
    EACH_VECTOR {
        int r = vector / (SIDE / W), c = vector % (SIDE / W) * W, count = r < rows ? min(columns - c, W) : 0;
#define GET(j, name) square[r * PITCH + c + min(j, count - 1)]
        if (count > 0)
            store_floats(args.alpha * (floats)(EACH_LANE(GET)), outs, OUT_TYPE, to + r * args.out.ld + c, 1, count);
    }
}
