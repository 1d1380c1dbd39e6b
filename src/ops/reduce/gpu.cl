// A GPU's walk. An item reads W chains, one word from each row, so that eight neighbours read 128 contiguous bytes.
// The chains of a tile meet in local memory. A unit is `depth` tiles.

// The vectors in a row, and the vectors of columns and of chains in a tile.
#define STRIPS (COLUMNS / W)
#define TILE_STRIPS (TILE / BLOCK * STRIPS)
#define LOCAL_LANES (TILE_STRIPS * CHAINS)
#define LOCAL_PARTIALS (MAX_DEPTH * TILE_STRIPS)

// The rows whose words are asked for together: four words in all.
#define WORDS_IN_ROW ((BYTES(X_TYPE) + BYTES(Y_TYPE)) / 2)
#define ALIGNED_ROWS (WORDS_IN_ROW == 1 ? 4 : WORDS_IN_ROW < 4 ? 2 : 1)
#define SHIFTED_ROWS ((ALIGNED_ROWS + 1) / 2)

// Combines `count` partials, a power of two, as a tree of neighbours, and gives the result to all items.
INLINE Partial combine_all(local Partial *partials, int count) {
    for (int apart = 1; apart < count; apart *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int left = 2 * apart * ITEM; left < count; left += 2 * apart * GROUP)
            partials[left] = combine(partials[left], partials[left + apart]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Partial all = partials[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return all;
}

INLINE Partial across_group(Partial mine, local Partial *partials) {
    partials[ITEM] = mine;
    return combine_all(partials, GROUP);
}

// Whole chains of contiguous operands, which start `shift` elements after the words at xs and ys. Were `length`
// a constant, Mesa would unroll the loop and hold all its words at once.
INLINE Lanes read_words(global const X_element *xs, global const Y_element *ys, int2 shift, const int rows, int length) {
    Lanes chains = 0;
    NO_UNROLL for (int top = 0; top < length; top += rows * COLUMNS) {
        X_bits x[ALIGNED_ROWS];
        Y_bits y[ALIGNED_ROWS];
        UNROLL for (int row = 0; row < ALIGNED_ROWS; row++)
            if (row < rows) {
                x[row] = LOAD_SHIFTED(X_TYPE)(xs + top + row * COLUMNS, shift.x);
                y[row] = HAS_Y ? LOAD_SHIFTED(Y_TYPE)(ys + top + row * COLUMNS, shift.y) : (Y_bits)0;
            }
        UNROLL for (int row = 0; row < ALIGNED_ROWS; row++)
            if (row < rows) chains = absorb(chains, x[row], y[row], W);
    }
    return chains;
}

// The chains that start at element i.
INLINE Lanes read_chains(OPERANDS, long i, long n, int access) {
    long whole = i + CHAIN - COLUMNS + W, end = min(i + CHAIN, n);
    if (ALIGNED_BUFFERS && access == ALIGNED && whole <= n)
        return read_words(xs + at.x + i, ys + at.y + i, (int2)0, ALIGNED_ROWS, end - i);
    if (ALIGNED_BUFFERS && access == SHIFTED && i >= W && whole + W <= n) {
        int2 shift = (int2)(shift_of(at.x, sizeof *xs), shift_of(at.y, sizeof *ys));
        return read_words(xs + at.x + i - shift.x, ys + at.y + i - shift.y, shift, SHIFTED_ROWS, end - i);
    }
    Lanes chains = 0;
    NO_UNROLL for (; i < end; i += COLUMNS) {
        int count = lanes_for(n - i);
        chains = absorb(chains, LOAD_X(i, count), LOAD_Y(i, count), count);
    }
    return chains;
}

INLINE Partial read_unit(OPERANDS, long n, long unit, int depth, int access, local Partial *partials, local Lanes *lanes) {
    for (int step = 0; step < depth; step++) {
        long tile = unit * depth + step;
        NO_UNROLL for (int reader = ITEM; reader < LOCAL_LANES; reader += GROUP) {
            int top = reader / STRIPS * CHAIN + reader % STRIPS * W;
            lanes[reader] = read_chains(WITH_OPERANDS, tile * TILE + top, n, access);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int strip = ITEM; strip < TILE_STRIPS; strip += GROUP) {
            local const Lanes *chains = lanes + strip / STRIPS * STRIPS * CHAINS + strip % STRIPS;
            Lanes columns = chains[0];
            UNROLL for (int chain = 1; chain < CHAINS; chain++) columns = join(columns, chains[chain * STRIPS]);
            partials[step * TILE_STRIPS + strip] = fold(columns, tile);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return combine_all(partials, depth * TILE_STRIPS);
}
