// Turns a square in local memory, so that neighbouring items are on neighbouring words of both tensors.

// An odd number of 32-bit words spreads a column over the banks.
#define PITCH (SIDE + 2)
#define EACH_VECTOR NO_UNROLL for (uint vector = ITEM; vector < SIDE * SIDE / W; vector += GROUP)

KERNEL permute(global const ushort *xs, global ushort *zs, PermuteArgs args) {
    local ushort square[SIDE * PITCH];
    long plane = GROUP_NUMBER(args), left = take_digit(&plane, args.across) * SIDE,
        top = take_digit(&plane, args.down) * SIDE;
    int rows = min((long)SIDE, args.rows - top), columns = min((long)SIDE, args.columns - left);
    long4 at = FOUR(args.first);
    ADVANCE(at, args.planes, plane);

    EACH_VECTOR {
        int c = vector / (SIDE / W), r = vector % (SIDE / W) * W, count = c < columns ? min(rows - r, W) : 0;
        halves x = count > 0 ? load_ushort(xs, at.x + (left + c) * args.x_ld + top + r, 1, count) : (halves)0;
#define PUT(j, name) (square[(r + j) * PITCH + c] = x.name)
        EACH_LANE(PUT);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_VECTOR {
        int r = vector / (SIDE / W), c = vector % (SIDE / W) * W, count = r < rows ? min(columns - c, W) : 0;
#define GET(j, name) square[r * PITCH + c + j]
        if (count > 0) store_ushort((halves)(EACH_LANE(GET)), zs, at.z + (top + r) * args.z_ld + left + c, 1, count);
    }
}
