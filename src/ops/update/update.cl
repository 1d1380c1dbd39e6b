// out = alpha * term + beta * out, for each stored element of a matrix. A rule defines the term.

typedef struct {
    Shape a, b, out;
    // A work-group takes `lines` lines by `columns` columns, and `team` of its items share a line.
    long lines, columns, across, team;
    long slices;
    Conv conv;
    float alpha, beta;
} Args;

INLINE floats term(Matrix a, Matrix b, Args args, long r, long c, int count) {
#if RULE_RANK1
    return load_one(line(a, 0), r) * load(line(b, 0), c, count);
#elif RULE_RANK2
    Vector x = line(a, 0), y = line(b, 0);
    return multiply_add(load_one(x, r), load(y, c, count), load_one(y, r) * load(x, c, count));
#elif RULE_SUM
    if (args.alpha == 0) return 0.0f;
    PREFETCH(element(line(a, r), c + 1024));
    floats sum = load(line(a, r), c, count);
    for (long slice = 1; slice < args.slices; slice++) sum += load(line(a, r), c + slice * a.is.stride, count);
    return sum;
#elif RULE_IM2COL
    return sample(a, args.conv, patches_at(args.conv, c), tap_at(args.conv, r));
#elif RULE_COL2IM
    return gather_patches(a, args.conv, r, c);
#endif
}

KERNEL update(global uchar *as, global uchar *bs, global uchar *outs, Args args) {
    args.a.size = A_SIZE;
    args.b.size = 2;
    args.out.size = OUT_SIZE;
    Matrix a = matrix_at(as, args.a, 0, 0), b = matrix_at(bs, args.b, 0, 0), out = matrix_at(outs, args.out, 0, 0);
    long down = get_group_id(0) / args.across;
    Range lines = piece(balanced(down, get_num_groups(0) / args.across), args.lines, out.is.lines);
    Range columns = piece(get_group_id(0) - down * args.across, args.columns, out.is.width);
    int team = CPU ? 1 : args.team, place = get_local_id(0) % team;

    for (long r = lines.from + get_local_id(0) / team; r < lines.to; r += GROUP / team) {
        Range mine = overlap(stored(out, r), columns);
        long c = mine.from + place * W;
        if (a.is.inc == 1 && b.is.inc == 1 && out.is.inc == 1) {
            // The same loop as below, with constants for the increments and the count.
            Matrix a1 = a, b1 = b, out1 = out;
            a1.is.inc = b1.is.inc = out1.is.inc = 1;
            for (; c + W <= mine.to; c += team * W) {
                PREFETCH(element(line(out1, r), c + 1024));
                store_scaled(args.alpha, term(a1, b1, args, r, c, W), args.beta, line(out1, r), c, W);
            }
        }
        for (; c < mine.to; c += team * W) {
            int count = lanes_for(mine.to - c);
            store_scaled(args.alpha, term(a, b, args, r, c, count), args.beta, line(out, r), c, count);
        }
    }
}
