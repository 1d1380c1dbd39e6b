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

// Keeps ROCm from interleaving the rows, which takes registers and gains nothing while they wait for memory.
#if defined(__AMDGCN__) && __clang_major__ >= 16
#define IN_ORDER __builtin_amdgcn_sched_barrier(0)
#else
#define IN_ORDER (void)0
#endif

// Combines `count` partials, a power of two, as a tree of neighbours, and gives the result to all items.
INLINE Partial combine_all(local Partial *partials, int count) {
    NO_UNROLL for (int apart = 1; apart < count; apart *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        NO_UNROLL for (int left = 2 * apart * ITEM; left < count; left += 2 * apart * GROUP)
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

// Whole chains of contiguous operands, `top` + `shift` elements after the words at xs and ys.
INLINE Lanes read_words(global const X_element *xs, global const Y_element *ys, uint top, int2 shift, const int rows,
                        int length) {
    Lanes chains = 0;
    NO_UNROLL for (int done = 0; done < length; done += rows * COLUMNS) {
        X_bits x[ALIGNED_ROWS];
        Y_bits y[ALIGNED_ROWS];
        UNROLL for (int row = 0; row < ALIGNED_ROWS; row++)
            if (row < rows) {
                x[row] = LOAD_SHIFTED(X_TYPE)(xs + done + row * COLUMNS + top, shift.x);
                y[row] = HAS_Y ? LOAD_SHIFTED(Y_TYPE)(ys + done + row * COLUMNS + top, shift.y) : (Y_bits)0;
            }
        UNROLL for (int row = 0; row < ALIGNED_ROWS; row++)
            if (row < rows) IN_ORDER, chains = absorb(chains, x[row], y[row], W);
    }
    return chains;
}

// The chains that start `top` elements into the tile from element `start` on.
INLINE Lanes read_chains(OPERANDS, long start, uint top, long n, int access) {
    int left = min(n - start, (long)(TILE + W));
    // 1, or 0 past the end. It hides the chain's length, or Mesa would unroll the loops and hold all their words at
    // once, and it makes `top` vary, or ROCm would work out every address ahead and hold it for all tiles.
    int is_inside = min(max(left, 0), 1), length = is_inside * CHAIN;
    top += (1 - is_inside) * TILE;
    at += start * inc;
    if (ALIGNED_BUFFERS && access == ALIGNED && left >= (int)top + CHAIN - COLUMNS + W)
        return read_words(xs + at.x, ys + at.y, top, (int2)0, ALIGNED_ROWS, length);
    if (ALIGNED_BUFFERS && access == SHIFTED && start > 0 && left == TILE + W) {
        int2 shift = (int2)(shift_of(at.x, sizeof *xs), shift_of(at.y, sizeof *ys));
        return read_words(xs + at.x - shift.x, ys + at.y - shift.y, top, shift, SHIFTED_ROWS, length);
    }
    Lanes chains = 0;
    NO_UNROLL for (int done = 0; done < length; done += COLUMNS) {
        int i = top + done, count = min(left - i, W);
        if (count <= 0) continue;
        X_bits x = LOAD_LANES(X_TYPE)(xs + at.x + i * inc.x, inc.x, count);
        chains = absorb(chains, x, HAS_Y ? LOAD_LANES(Y_TYPE)(ys + at.y + i * inc.y, inc.y, count) : (Y_bits)0, count);
    }
    return chains;
}

INLINE Partial read_unit(OPERANDS, long n, long unit, int depth, int access, local Partial *partials,
                         local Lanes *lanes) {
    NO_UNROLL for (int step = 0; step < depth; step++) {
        long tile = unit * depth + step;
        NO_UNROLL for (uint first = 0; first < LOCAL_LANES; first += GROUP) {
            uint reader = first + ITEM, top = reader / STRIPS * CHAIN + reader % STRIPS * W;
            lanes[reader] = read_chains(WITH_OPERANDS, tile * TILE, top, n, access);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        NO_UNROLL for (int strip = ITEM; strip < TILE_STRIPS; strip += GROUP) {
            local const Lanes *chains = lanes + strip / STRIPS * STRIPS * CHAINS + strip % STRIPS;
            Lanes columns = chains[0];
            UNROLL for (int chain = 1; chain < CHAINS; chain++) columns = join(columns, chains[chain * STRIPS]);
            partials[step * TILE_STRIPS + strip] = fold(columns, tile);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return combine_all(partials, depth * TILE_STRIPS);
}
