// out = alpha * term + beta * out, for each stored element of a matrix. A rule defines the term.

#ifndef RULE_RANK
#define RULE_RANK 0
#endif
#ifndef RULE_SUM
#define RULE_SUM 0
#endif

typedef struct {
    Shape a, b, out;
    // A work-group takes `lines` lines by `columns` columns, and `team` of its items share a line.
    long lines, columns, across, team;
    long slices, streaming;
    Conv conv;
    float alpha, beta;
} Args;

// What one line of the output is made from.
typedef struct {
    Matrix whole;
    long r;
    Vector a, b, out;
    float a_at_r, b_at_r;
} Line;

INLINE Line line_of(Matrix a, Matrix b, Matrix out, long r) {
    Line l = {a, r, line(a, RULE_SUM ? r : 0), line(b, 0), line(out, r)};
    if (RULE_RANK) l.a_at_r = load_one(l.a, r);
    if (RULE_RANK == 2) l.b_at_r = load_one(l.b, r);
    return l;
}

INLINE floats term(Line l, Args args, long c, int count) {
#if RULE_RANK == 1
    return l.a_at_r * load(l.b, c, count);
#elif RULE_RANK == 2
    return multiply_add(l.a_at_r, load(l.b, c, count), l.b_at_r * load(l.a, c, count));
#elif RULE_SUM
    if (args.alpha == 0) return 0.0f;
    PREFETCH(element(l.a, c + 1024));
    floats sum = load(l.a, c, count);
    for (long slice = 1; slice < args.slices; slice++) sum += load(l.a, c + slice * args.a.stride, count);
    return sum;
#elif RULE_COL2IM
    return gather_patches(l.whole, args.conv, l.r, c);
#endif
}

// Covers whole vectors of contiguous operands from c on, and returns where it stopped.
INLINE long walk(Line l, Args args, long c, long end, int step) {
    l.a.inc = l.b.inc = l.out.inc = 1;
    if (RULE_SUM && BUILTINS && args.streaming) {
        int head = -(size_t)element(l.out, c) % sizeof(halves) / 2;
        if (c + head + W > end) return c;
        if (head) store_scaled(args.alpha, term(l, args, c, head), 0, l.out, c, head);
        for (c += head; c + W <= end; c += W)
            STREAM(narrow(args.alpha * term(l, args, c, W)), (global halves *)element(l.out, c));
    }
    for (; c + W <= end; c += step) {
        PREFETCH(element(l.out, c + 1024));
        store_scaled(args.alpha, term(l, args, c, W), args.beta, l.out, c, W);
    }
    return c;
}

KERNEL update(global uchar *as, global uchar *bs, global uchar *outs, Args args) {
    args.a.size = A_SIZE;
    args.b.size = 2;
    args.out.size = OUT_SIZE;
    if (!RULE_SUM) args.beta = 1;
    Matrix a = matrix_at(as, args.a, 0, 0), b = matrix_at(bs, args.b, 0, 0), out = matrix_at(outs, args.out, 0, 0);
    long down = get_group_id(0) / args.across;
    Range lines = piece(balanced(down, get_num_groups(0) / args.across), args.lines, out.is.lines);
    Range columns = piece(get_group_id(0) - down * args.across, args.columns, out.is.width);
    int team = CPU ? 1 : args.team, place = get_local_id(0) % team;

    for (long r = lines.from + get_local_id(0) / team; r < lines.to; r += GROUP / team) {
        Line l = line_of(a, b, out, r);
        Range mine = overlap(stored(out, r), columns);
        long c = mine.from + place * W;
        if ((RULE_RANK == 1 || a.is.inc == 1) && b.is.inc == 1 && out.is.inc == 1)
            c = walk(l, args, c, mine.to, team * W);
        for (; c < mine.to; c += team * W) {
            int count = lanes_for(mine.to - c);
            store_scaled(args.alpha, term(l, args, c, count), args.beta, l.out, c, count);
        }
    }
}
