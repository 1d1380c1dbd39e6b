// Adds the slices' partial sums and finishes them. A team of items takes one vector of outputs at a time.

// Slices are added in runs of this many, so that no term passes through many roundings.
#define RUN 128

INLINE floats add_every(global const uchar *partials, long at, long stride, int count, int from, int to, int step) {
    floats total = 0.0f;
    for (; from < to; from += RUN * step) {
        floats run = 0.0f;
        _Pragma("unroll 4") for (int slice = from; slice < min(from + RUN * step, to); slice += step)
            run += load_floats(partials, F32, at + slice * stride, 1, count);
        total += run;
    }
    return total;
}

KERNEL add_slices(global const uchar *partials, global uchar *cs, global const Member *members, FUSED_BUFFERS,
                  SlicesArgs args) {
    local floats shared[GROUP];
    int teams = GROUP / args.team, place = ITEM / teams;
    long rows = args.window.rows[1] - args.window.rows[0];
    long vectors = (args.window.columns[1] - args.window.columns[0] + W - 1) / W;
    for (int turn = 0; turn < (CPU ? args.turns : 1); turn++) {
        long number = (GROUP_NUMBER(args) * args.turns + turn) * teams + ITEM % teams;
        long c = args.window.columns[0] + take_digit(&number, vectors) * W;
        long r = args.window.rows[0] + take_digit(&number, rows), member = args.window.members[0] + number;
        Range mine = overlap(STORED(args.out.shape, r), range(c, min(c + W, args.window.columns[1])));
        int count = member < args.window.members[1] ? (int)max(mine.hi - mine.lo, 0L) : 0;

        long at =
            args.partials.shape.origin + member * args.partials.shape.stride + r * args.partials.shape.ld + mine.lo;
        floats sum =
            add_every(partials, at, args.partials.slice_stride, count, place, count ? args.slices : 0, args.team);
        sum = across_team(sum, shared, args.team, place, teams);
        if (count && place == 0)
            FINISH_MEMBER(args.out, cs, OUTPUT_ORIGIN(args.out, members, member, 0),
                          OUTPUT_SCALARS(args.out, members, member), member, sum, r, mine.lo, count);
    }
}
