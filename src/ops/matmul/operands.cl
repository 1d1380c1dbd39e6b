// What both profiles of the matrix product share: its operands, its tasks and its stores.
//
// C, whose lines are its rows, takes the sum of one or two terms A B. Each factor is read as (outer, k), where
// outer is C's row for A and its column for B. STRUCTURED allows triangular factors and the second term, from which
// symmetric ones and rank-2k updates are made. PATCHES reads B from an image.

typedef struct {
    Shape shape;
    // Whether its lines run along k, and whether it is in the second of the two buffers.
    long along_k, in_second;
} Layout;

typedef struct {
    Layout a[2], b[2];
    Shape c;
    Conv conv;
    long terms, k;
    // A task is a tile of C, for one member of the batch or one slice of k.
    long tile_rows, tile_columns, down, across, slice, slices, tasks;
    // For the `cpu` profile: the tasks to a ticket, and where each work-group's floats are in the scratch.
    long bundle, space_first, space_size;
    long swapped;
    float alpha, beta;
} Args;

typedef struct {
    Matrix matrix;
    bool along_k;
    // k runs from outer - before to outer + after.
    long before, after;
} Factor;

typedef struct {
    global uchar *first, *second;
    long index;
    Member member;
    Matrix c;
    Range rows, columns, k;
} Task;

INLINE Task task_at(global uchar *first, global uchar *second, global uchar *c, global const Member *members,
                    Args args, long number) {
    long tiles = args.down * args.across, index = tiles == 1 ? number : number / tiles, tile = number - index * tiles;
    long slice = args.slices > 1 ? index : 0, row = tiles == 1 ? 0 : tile / args.across;
    Task t = {first, second, index - slice, member_of(members, index, args.swapped, args.alpha, args.beta)};
    if (args.k == 0) t.member.alpha = 0;
    t.c = matrix_at(c, args.c, index, t.member.offset[2]);
    t.c.is.inc = 1;
    t.c.is.skew = 0;
    t.rows = piece(row, args.tile_rows, args.c.lines);
    t.columns = piece(tile - row * args.across, args.tile_columns, args.c.width);
    t.k = piece(slice, args.slice, t.member.alpha == 0 ? 0 : args.k);
    return t;
}

// Whether C stores anything in `count` rows from r on and in these columns.
INLINE bool is_wanted(Task t, long r, long count, Range columns) {
    Range both = overlap(stored_in_any(t.c, r, count), columns);
    return both.from < both.to;
}

INLINE Factor factor_of(Task t, Layout layout) {
    long offset = layout.in_second ? t.member.offset[1] : t.member.offset[0];
    Factor f = {matrix_at(layout.in_second ? t.second : t.first, layout.shape, t.index, offset), layout.along_k};
    f.matrix.is.skew = 0;
    f.before = f.along_k ? layout.shape.below : layout.shape.above;
    f.after = f.along_k ? layout.shape.above : layout.shape.below;
    return f;
}

// The part of `k` at which both factors store something for these rows and columns.
INLINE Range reached(Range k, Factor a, Range rows, Factor b, Range columns) {
    if (!STRUCTURED) return k;
    k = overlap(k, range(rows.from - a.before, rows.to + a.after));
    return overlap(k, range(columns.from - b.before, columns.to + b.after));
}

// Whether they store everything there at this k.
INLINE Range filled(Range k, Factor a, Range rows, Factor b, Range columns) {
    return reached(k, a, range(rows.to - 1, rows.from + 1), b, range(columns.to - 1, columns.from + 1));
}

// Which of W rows of A, or columns of B, from `outer` on are stored at k.
INLINE ints stored_at(Factor f, long outer, long k) { return lanes_in(range(k - f.after, k + f.before + 1), outer); }

// A step of the sum at the edge of a triangle. An absent element is not a 0: times an infinity, that would be NaN.
INLINE floats step_at_edge(floats sum, float x, bool has_x, floats y, ints has_y) {
    return multiply_add(has_y ? (floats)x : 0.0f, has_x ? y : 0.0f, sum);
}

// Finishes those of W elements of C's row r, from column c on, that it stores.
INLINE void finish(Task t, floats sum, long r, long c) {
    Range mine = overlap(stored(t.c, r), range(c, c + W));
    if (mine.from >= mine.to) return;
    // By constant steps, since a variable shuffle goes through memory.
    UNROLL for (int step = 1; step < W; step *= 2)
        if ((mine.from - c) & step) sum = shuffle(sum, AS(uint, LANES + step));
    store_scaled(t.member.alpha, sum, t.member.beta, line(t.c, r), mine.from, mine.to - mine.from);
}
