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
// The vectors of columns that an item holds: on a CPU, a whole block.
#define HELD (CPU ? COLUMNS / W : 1)
// The elements that a work-group's items cover together.
#define TILE (GROUP * HELD * W * ROWS)
// A unit is STREAMS runs of `depth` tiles, which are read side by side, BURST rows at a time. A core reads four
// distant streams from memory half as fast again as one.
#define STREAMS (CPU ? 4 : 1)
#define MAX_DEPTH (CPU ? 32 : 1)
#define BURST (CPU ? 2 : ROWS)

typedef struct {
    long first[2], inc[2], n;
    // A group takes `span` of the units.
    long depth, units, span;
    // In the second launch, how many partials the first one left.
    long merging;
    long partials_first, result_first, result_size;
} Args;

// This gains a tenth on a Xeon with AVX-512, and loses as much on Zen 3.
INLINE void fetch_ahead(Vector v, long i) {
    UNROLL for (int j = 0; j < 4; j++) if (j < (MANY_REGISTERS ? v.size : 0)) PREFETCH(element(v, i + 1024) + j * 64);
}

// Absorbs BURST rows of this item's columns, from element i on. `whole` says that n cuts none of them short.
INLINE void read_rows(Lanes held[HELD], Vector x, Vector y, long i, long n, const bool whole) {
    Lanes sums[HELD];
    UNROLL for (int v = 0; v < HELD; v++) sums[v] = held[v];
    for (int row = 0; row < BURST && (whole || i < n); row++, i += COLUMNS) {
        if (whole) fetch_ahead(x, i), fetch_ahead(y, i);
        UNROLL for (int v = 0; v < HELD; v++)
            if (whole || i + v * W < n)
                sums[v] = absorb(sums[v], x, y, i + v * W, whole ? W : lanes_for(n - i - v * W));
    }
    UNROLL for (int v = 0; v < HELD; v++) held[v] = sums[v];
}

// Gives the common increments loops in which they are constants.
INLINE void read_fastest(Lanes held[HELD], Vector x, Vector y, long i, long n) {
    long inc = i + (BURST - 1) * COLUMNS + HELD * W <= n && (y.size == 0 || y.inc == x.inc) ? x.inc : 0;
    if (inc == 1) read_rows(held, with_increment(x, 1), with_increment(y, 1), i, n, true);
    else if (CPU && inc == -1) read_rows(held, with_increment(x, -1), with_increment(y, -1), i, n, true);
    else read_rows(held, x, y, i, n, false);
}

INLINE Partial read_unit(Vector x, Vector y, long n, long unit, int depth) {
    int column = get_local_id(0) * HELD * W, top = column / COLUMNS * COLUMNS * ROWS + column % COLUMNS;
    Partial tiles[STREAMS * MAX_DEPTH];
    for (int step = 0; step < depth; step++) {
        Lanes held[STREAMS][HELD];
        UNROLL for (int s = 0; s < STREAMS; s++) UNROLL for (int v = 0; v < HELD; v++) held[s][v] = 0;
        long first = unit * STREAMS * depth + step;
        for (long i = first * TILE + top; i < min(first * TILE + top + ROWS * COLUMNS, n); i += BURST * COLUMNS)
            NO_UNROLL_ON_CPU for (int s = 0; s < STREAMS; s++) read_fastest(held[s], x, y, i + s * depth * TILE, n);
        NO_UNROLL_ON_CPU for (int s = 0; s < STREAMS; s++)
            tiles[s * depth + step] = fold(held[s], HELD, first + s * depth);
    }
    for (int left = STREAMS * depth / 2; left > 0; left /= 2)
        NO_UNROLL for (int j = 0; j < left; j++) tiles[j] = combine(tiles[2 * j], tiles[2 * j + 1]);
    return tiles[0];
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
        Partial mine = !args.merging ? read_unit(x, y, args.n, from + done, CPU ? args.depth : 1)
                       : index < args.merging ? partials[index] : 0;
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
    total = across_group(last ? search(total, x, args.n, TILE) : total, shared);
#endif
    if (leader && last) report(total, result + args.result_first * args.result_size, args.result_size);
    if (leader && !last) partials[get_group_id(0)] = total;
}
