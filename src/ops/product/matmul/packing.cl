// Widens the factors into the blocks and panels that packed.cl multiplies.

// The host gives the micro-kernel's shape for both kinds of processor, since only the compiler knows which this is.
#if MANY_REGISTERS
#define MR WIDE_MR
#define NR_VECTORS (WIDE_NR / W)
#define KC WIDE_KC
#else
#define MR NARROW_MR
#define NR_VECTORS (NARROW_NR / W)
#define KC NARROW_KC
#endif
#define NR (NR_VECTORS * W)

// The vectors from one row of A's block to the next, and from one panel of B to the next. The spare one keeps them
// out of each other's cache sets.
#define A_PITCH (KC / W + 1)
#define B_PITCH (KC * NR_VECTORS + 1)

// Where the j-th vector of row i goes: rows are A's own, and B's steps of k.
INLINE int place(bool is_a, int i, int j) {
    return is_a ? i * A_PITCH + j : j / NR_VECTORS * B_PITCH + i * NR_VECTORS + j % NR_VECTORS;
}

// Widens a part of a matrix whose lines are the rows.
INLINE void pack_lines(global floats *to, bool is_a, Matrix m, Range rows, long column, int vectors) {
    for (long r = rows.lo; r < rows.hi; r++) {
        Range columns = STORED(m.is, r);
        int j = 0;
        if (m.is.ty == F16 && columns.lo <= column) {
            global const ushort *p = (global const ushort *)m.start + r * m.is.ld + column;
            for (int whole = min((long)vectors, (columns.hi - column) / W); j < whole; j++) {
                PREFETCH(p + 4 * m.is.ld + j * W);
                to[place(is_a, r - rows.lo, j)] = widen(load_whole_ushort(p + j * W));
            }
        }
        NO_UNROLL for (; j < vectors; j++) to[place(is_a, r - rows.lo, j)] = load_stored(m, r, column + j * W);
    }
}

// The same where its lines are the columns.
INLINE void pack_turned(global floats *to, bool is_a, Matrix m, Range rows, long column, int vectors) {
    for (int j = 0; j < vectors; j++)
        for (int i = 0; i < rows.hi - rows.lo; i += W) {
            for (int l = 0; l < W && i % 32 == 0; l++)
                PREFETCH(address(m, PLACE(m.is, column + (j + 1) * W + l, rows.lo + i)));
#define PACK(l, x) to[place(is_a, i + l, j)] = x
            EACH_COLUMN_OF_TILE(m, column + j * W, rows.lo + i, PACK)
        }
}

RARE void pack(global floats *to, bool is_a, const Matrix *factor, bool along_k, const Range *rows,
               const Range *columns) {
    Matrix m = *factor;
    m.is.inc = 1;
    m.is.skew = 0;
    int vectors = (columns->hi - columns->lo + W - 1) / W;
    if (along_k != is_a) pack_turned(to, is_a, m, *rows, columns->lo, vectors);
    else if (is_a) pack_lines(to, true, m, *rows, columns->lo, vectors);
    else pack_lines(to, false, m, *rows, columns->lo, vectors);
}

INLINE void pack_patches(global floats *to, Matrix image, Conv conv, Range k, Range columns) {
    Tap first = tap_at(conv, k.lo);
    int taps = conv.y.taps * conv.x.taps, steps = k.hi - k.lo;
    for (int j = 0; j * W < columns.hi - columns.lo; j++) {
        Patches patches = patches_at(conv, columns.lo + j * W);
        Tap tap = first;
        for (int number = 0; number < min(taps, steps); number++, tap = next_tap(conv, tap)) {
            Footprint footprint = footprint_of(conv, patches, tap);
            for (long i = number, channel = tap.channel; i < steps; i += taps, channel++)
                to[place(false, i, j)] = widen(sample(image, conv, &footprint, channel));
        }
    }
}

// Widens `count` elements that lie `inc` apart, and may write up to a vector beyond them.
INLINE void pack_run(global float *to, Matrix m, long at, long inc, int count) {
    int done = 0;
    if (m.is.ty == F16 && inc == 1)
        for (; done + W <= count; done += W)
            store_whole_uint(AS(uint, load_floats(m.start, F16, at + done, 1, W)), (global uint *)to + done);
    NO_UNROLL for (; done < count; done += W) {
        int lanes = min(count - done, W);
        floats x = inc == 1 ? load_live(m.start, m.is.ty, at + done, (int2)(0, lanes), READABLE(m.is, 0))
                            : load_fused(m.start, m.is.ty, at + done * inc, inc, lanes);
        store_whole_uint(AS(uint, x), (global uint *)to + done);
    }
}

// With channels last, each window of the image is a row of A, and is copied in runs of channels.
RARE void pack_windows(global floats *to, const Matrix *image, const Conv *geometry, const Range *rows,
                       const Range *k) {
    Matrix m = *image;
    Conv conv = *geometry;
    long first_tap = k->lo / conv.channels, first_channel = k->lo - first_tap * conv.channels;
    int steps = k->hi - k->lo, first_i = (int)first_tap / conv.x.taps, first_j = (int)first_tap % conv.x.taps;
    int y = (int)rows->lo / conv.x.outputs, x = (int)rows->lo % conv.x.outputs;
    bool are_taps_adjacent = conv.x.dilation * conv.steps[2] == conv.channels * conv.steps[0];
    for (int r = 0; r < rows->hi - rows->lo; r++) {
        global float *row = (global float *)(to + r * A_PITCH);
        int top = y * conv.y.stride - conv.y.pad, left = x * conv.x.stride - conv.x.pad;
        // Then a whole row of the window is one run.
        bool is_joined = are_taps_adjacent && left >= 0 && left + (conv.x.taps - 1) * conv.x.dilation < conv.x.size;
        long channel = first_channel;
        for (int done = 0, i = first_i, j = first_j; done < steps; channel = 0) {
            int taps = is_joined ? conv.x.taps - j : 1, count = min(taps * conv.channels - channel, (long)steps - done);
            int down = top + i * conv.y.dilation, across = left + j * conv.x.dilation;
            if (y < conv.y.outputs && (uint)down < (uint)conv.y.size && (uint)across < (uint)conv.x.size)
                pack_run(row + done, m, channel * conv.steps[0] + down * conv.steps[1] + across * conv.steps[2],
                         conv.steps[0], count);
            else NO_UNROLL for (int zeros = 0; zeros < count; zeros += W)
                store_whole_uint(0, (global uint *)row + done + zeros);
            done += count, j += taps;
            if (j == conv.x.taps) j = 0, i++;
        }
        if (++x == conv.x.outputs) x = 0, y = min(y + 1, conv.y.outputs);
    }
}
