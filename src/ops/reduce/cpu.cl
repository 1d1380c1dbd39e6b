// A processor's walk. A tile is a block, whose columns are HELD vectors. A unit is STREAMS runs
// of `depth` tiles, which are read side by side: a core reads several distant streams much faster than one.

#define HELD (COLUMNS / W)
#define EACH_HELD UNROLL for (int v = 0; v < HELD; v++)
#define EACH_STREAM UNROLL for (int s = 0; s < STREAMS; s++)
#define AHEAD 512

// A lone item needs no local memory.
#define LOCAL_PARTIALS 1
#define LOCAL_LANES 1

INLINE Partial across_group(Partial mine, local Partial *partials) { return mine; }

INLINE void fetch_ahead(global const void *buffer, int type, long at) {
    UNROLL for (int j = 0; j < BYTES(type); j++) PREFETCH((global const uchar *)buffer + at * BYTES(type) + 64 * j);
}

// Joins a whole chain of each stream to its block's columns. The first starts at element `top`, and they lie `apart`.
// The streams take turns row by row, although their sums then overflow the registers: chain by chain is a fifth slower.
INLINE void read_chains(Lanes columns[STREAMS][HELD], OPERANDS, long top, long apart) {
    Lanes chains[STREAMS][HELD];
    EACH_STREAM EACH_HELD chains[s][v] = 0;
    NO_UNROLL for (long row = top; row < top + CHAIN; row += COLUMNS)
        EACH_STREAM {
            long i = row + s * apart;
            fetch_ahead(xs, X_TYPE, at.x + (i + AHEAD) * inc.x);
            fetch_ahead(ys, Y_TYPE, at.y + (i + AHEAD) * inc.y);
            EACH_HELD chains[s][v] = absorb(chains[s][v], LOAD_X(i + v * W, W), LOAD_Y(i + v * W, W), W);
        }
    EACH_STREAM EACH_HELD columns[s][v] = join(columns[s][v], chains[s][v]);
}

INLINE bool are_whole(long top, long apart, long n) { return top + (STREAMS - 1) * apart + CHAIN <= n; }

// The same for any increments, and for chains that n cuts short. Strided loads fetch ahead for themselves.
RARE void read_any_chains(Lanes columns[STREAMS][HELD], global const X_element *xs, global const Y_element *ys,
                          long x_at, long y_at, long x_inc, long y_inc, long top, long apart, long n) {
    long2 at = (long2)(x_at, y_at), inc = (long2)(x_inc, y_inc);
    if (inc.x == -1 && inc.y == -1 && are_whole(top, apart, n))
        return read_chains(columns, xs, ys, at, (long2)-1, top, apart);
    Lanes chains[STREAMS][HELD];
    EACH_STREAM EACH_HELD chains[s][v] = 0;
    NO_UNROLL for (long row = top; row < top + CHAIN; row += COLUMNS)
        NO_UNROLL for (long s = 0, i = row; s < STREAMS && i < n; s++, i += apart) {
            if (i + COLUMNS <= n)
                EACH_HELD chains[s][v] = absorb(chains[s][v], LOAD_X(i + v * W, W), LOAD_Y(i + v * W, W), W);
            else
                NO_UNROLL for (int v = 0; i + v * W < n; v++) {
                    int count = lanes_for(n - i - v * W);
                    chains[s][v] = absorb(chains[s][v], LOAD_X(i + v * W, count), LOAD_Y(i + v * W, count), count);
                }
        }
    EACH_STREAM EACH_HELD columns[s][v] = join(columns[s][v], chains[s][v]);
}

INLINE Partial read_unit(OPERANDS, long n, long unit, int depth, int access, local Partial *partials,
                         local Lanes *lanes) {
    Partial tiles[STREAMS * MAX_DEPTH];
    long apart = depth * TILE;
    for (int step = 0; step < depth; step++) {
        long first = unit * STREAMS * depth + step;
        Lanes columns[STREAMS][HELD];
        EACH_STREAM EACH_HELD columns[s][v] = 0;
        NO_UNROLL for (long top = first * TILE; top < min((first + 1) * TILE, n); top += CHAIN)
            if (access != STRIDED && are_whole(top, apart, n)) read_chains(columns, xs, ys, at, (long2)1, top, apart);
            else read_any_chains(columns, xs, ys, at.x, at.y, inc.x, inc.y, top, apart, n);
        NO_UNROLL for (int s = 0; s < STREAMS; s++) {
            Lanes all = pair_up(pair_up(columns[s][0], columns[s][1]), pair_up(columns[s][2], columns[s][3]));
            tiles[s * depth + step] = fold(all, first + s * depth);
        }
    }
    for (int left = STREAMS * depth / 2; left > 0; left /= 2)
        NO_UNROLL for (int j = 0; j < left; j++) tiles[j] = combine(tiles[2 * j], tiles[2 * j + 1]);
    return tiles[0];
}
