// A processor's walk. A tile is a block, whose columns stay in vector registers along a chain. A unit is STREAMS runs
// of `depth` tiles, which are read side by side: a core reads several distant streams much faster than one.

#define HELD (COLUMNS / W)
#define EACH_HELD UNROLL for (int v = 0; v < HELD; v++)

// A lone item needs no local memory.
#define LOCAL_PARTIALS 1
#define LOCAL_LANES 1

INLINE Partial across_group(Partial mine, local Partial *partials) { return mine; }

INLINE void fetch_ahead(global const void *buffer, int type, long at) {
    UNROLL for (int j = 0; j < BYTES(type); j++) PREFETCH((global const uchar *)buffer + at * BYTES(type) + 64 * j);
}

// Joins the whole chains from element i on to the block's columns.
INLINE void read_chains(Lanes columns[HELD], OPERANDS, long i) {
    Lanes chains[HELD];
    EACH_HELD chains[v] = 0;
    _Pragma("unroll 2") for (int row = 0; row < ROWS; row++, i += COLUMNS) {
        fetch_ahead(xs, X_TYPE, at.x + (i + 2 * CHAIN) * inc.x);
        fetch_ahead(ys, Y_TYPE, at.y + (i + 2 * CHAIN) * inc.y);
        EACH_HELD chains[v] = absorb(chains[v], LOAD_X(i + v * W, W), LOAD_Y(i + v * W, W), W);
    }
    EACH_HELD columns[v] = join(columns[v], chains[v]);
}

// The same for any increments, and for chains that n cuts short.
RARE void read_any_chains(Lanes *columns, global const X_element *xs, global const Y_element *ys, long x_at, long y_at,
                          long x_inc, long y_inc, long i, long n) {
    long2 at = (long2)(x_at, y_at), inc = (long2)(x_inc, y_inc);
    if (i + CHAIN <= n && inc.x == -1 && inc.y == -1) return read_chains(columns, xs, ys, at, (long2)-1, i);
    Lanes chains[HELD];
    EACH_HELD chains[v] = 0;
    NO_UNROLL for (long end = min(i + CHAIN, n); i < end; i += COLUMNS)
        EACH_HELD {
            int count = lanes_for(n - i - v * W);
            if (count > 0) chains[v] = absorb(chains[v], LOAD_X(i + v * W, count), LOAD_Y(i + v * W, count), count);
        }
    EACH_HELD columns[v] = join(columns[v], chains[v]);
}

INLINE Partial read_unit(OPERANDS, long n, long unit, int depth, int access, local Partial *partials, local Lanes *lanes) {
    Partial tiles[STREAMS * MAX_DEPTH];
    for (int step = 0; step < depth; step++) {
        long first = unit * STREAMS * depth + step;
        Lanes columns[STREAMS][HELD];
        UNROLL for (int s = 0; s < STREAMS; s++) EACH_HELD columns[s][v] = 0;
        NO_UNROLL for (long top = first * TILE; top < (first + 1) * TILE; top += CHAIN)
            UNROLL for (int s = 0; s < STREAMS; s++) {
                long i = top + s * depth * TILE;
                if (access != STRIDED && i + CHAIN <= n) read_chains(columns[s], xs, ys, at, (long2)1, i);
                else if (i < n) read_any_chains(columns[s], xs, ys, at.x, at.y, inc.x, inc.y, i, n);
            }
        NO_UNROLL for (int s = 0; s < STREAMS; s++) {
            Lanes all = pair_up(pair_up(columns[s][0], columns[s][1]), pair_up(columns[s][2], columns[s][3]));
            tiles[s * depth + step] = fold(all, first + s * depth);
        }
    }
    for (int left = STREAMS * depth / 2; left > 0; left /= 2)
        NO_UNROLL for (int j = 0; j < left; j++) tiles[j] = combine(tiles[2 * j], tiles[2 * j + 1]);
    return tiles[0];
}
