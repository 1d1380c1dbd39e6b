// Reduces a vector in one fixed order. The vector is cut into blocks of ROWS rows of COLUMNS elements. Each column
// of a block is absorbed from top to bottom, and then all the columns of all the blocks are combined as a binary
// tree of neighbours. Any aligned power-of-two run of columns is a subtree, so a profile may cut the work where
// it likes without changing a bit.
//
// An operation defines the types Lanes and Partial, for both of which 0 is neutral, and
//     absorb   takes `count` elements into W columns
//     fold     combines an item's columns
//     combine  joins two neighbouring subtrees
//     report   writes the result
// and, with SEARCHES, `search`, which turns the total into a second set of partials.

#define COLUMNS 64
#define ROWS 32
// The vectors of columns that an item holds. On a CPU that is four blocks, and so four streams.
#define HELD (CPU ? 16 : 1)
// The elements that a work-group takes at a time.
#define UNIT (GROUP * HELD * W * ROWS)

typedef struct {
    long first[2], inc[2], n;
    // A group takes `span` of the units.
    long units, span;
    // In the second launch, how many partials the first one left.
    long merging;
    long partials_first, result_first, result_size;
} Args;

// Where the top of this item's j-th vector of columns is in a unit.
INLINE int top(int j) {
    int column = ((int)get_local_id(0) * HELD + j) * W;
    return column / COLUMNS * COLUMNS * ROWS + column % COLUMNS;
}

INLINE void fetch_ahead(Vector x, Vector y, long i) {
    PREFETCH(element(x, i + UNIT));
#if OP_DOT
    PREFETCH(element(y, i + UNIT));
#endif
}

INLINE Partial read_unit(Vector x, Vector y, long n, long unit) {
    long start = unit * UNIT;
    if (start + UNIT <= n && x.inc == 1 && y.inc == 1) {
        x.inc = y.inc = 1;
        Lanes held[HELD];
        UNROLL for (int j = 0; j < HELD; j++) held[j] = 0;
        for (long row = start; row < start + ROWS * COLUMNS; row += COLUMNS)
            UNROLL for (int j = 0; j < HELD; j++) {
                if (j % 2 == 0) fetch_ahead(x, y, row + top(j));
                held[j] = absorb(held[j], x, y, row + top(j), W);
            }
        return fold(held, HELD, unit);
    }
    Lanes held[HELD];
    UNROLL for (int j = 0; j < HELD; j++) held[j] = 0;
    for (long row = start; row < min(start + ROWS * COLUMNS, n); row += COLUMNS)
        NO_UNROLL for (int j = 0; j < HELD && row + top(j) < n; j++) {
            long i = row + top(j);
            fetch_ahead(x, y, i);
            held[j] = absorb(held[j], x, y, i, lanes_for(n - i));
        }
    return fold(held, HELD, unit);
}

// Combines one value from each item, and gives the result to all.
INLINE Partial across_group(Partial mine, local Partial *shared) {
#if GROUP > 1
    int item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[item] = mine;
    for (int apart = 1; apart < GROUP; apart *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = 2 * apart * item;
        if (left < GROUP) shared[left] = combine(shared[left], shared[left + apart]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    mine = shared[0];
#endif
    return mine;
}

KERNEL NAME(global uchar *xs, global uchar *ys, global ulong *scratch, global uchar *result, Args args) {
    local Partial shared[GROUP];
    // pending[h] is a finished subtree of 2^h units that waits for its right neighbour, as in a binary counter.
    local Partial pending[40];
    Vector x = vector_at(xs, args.first[0], args.inc[0], X_SIZE), y = vector_at(ys, args.first[1], args.inc[1], Y_SIZE);
    global Partial *partials = (global Partial *)(scratch + args.partials_first);
    bool leader = get_local_id(0) == 0;

    long from = get_group_id(0) * args.span, count = min(args.span, args.units - from);
    for (long done = 0; done < count; done++) {
        long index = done * GROUP + get_local_id(0);
        Partial mine = !args.merging ? read_unit(x, y, args.n, from + done) : index < args.merging ? partials[index] : 0;
        Partial tree = across_group(mine, shared);
        if (leader) {
            int height = 0;
            for (; done >> height & 1; height++) tree = combine(pending[height], tree);
            pending[height] = tree;
        }
    }
    Partial total = 0;
    if (leader)
        for (int height = 0; count >> height; height++)
            if (count >> height & 1) total = combine(pending[height], total);

    bool last = get_num_groups(0) == 1;
#ifdef SEARCHES
    total = across_group(total, shared);
    total = across_group(last ? search(total, x, args.n, UNIT) : total, shared);
#endif
    if (leader && last) report(total, result + args.result_first * args.result_size, args.result_size);
    if (leader && !last) partials[get_group_id(0)] = total;
}
