// A vector times a narrow band of halves, whose lines are too short for vectors. The band is turned, RUN outputs at a
// time, so that a vector runs along a diagonal. A symmetric band is turned once, and used both ways.

// Diagonals are at most DIAGONALS from the main one, so that many lines on either side of a run may matter to it.
#define HELD (RUN + 2 * DIAGONALS + 2 * W)

typedef halves __attribute__((aligned(2))) halves_anywhere;

// Inlined, this would give the caller's loop an induction variable for each line.
RARE void turn_diagonals(ushort *to, global const ushort *from, long ld) {
    halves eight[8];
    load_turned(eight, from, ld);
    UNROLL for (int j = 0; j < 8; j++) *(halves_anywhere *)(to + j * HELD) = eight[j];
}

// Element i of diagonal d is that of line `from` + i, or 0 where the matrix has none.
INLINE void turn_band(ushort diagonals[][HELD], Matrix m, long from, long to) {
    int count = m.is.below + m.is.above + 1;
    Matrix stored = m;
    stored.is.ld = m.is.ld + 1;
    for (long r = from; r < to; r += W) {
        long start = r * stored.is.ld - m.is.below;
        bool is_inside = r >= max(m.is.below, 0L) && r + W <= min(m.is.lines, m.is.width - m.is.above);
        if (is_inside && start + (W - 1) * stored.is.ld + count + 7 <= m.is.end)
            NO_UNROLL for (int d = 0; d < count; d += 8)
                turn_diagonals(&diagonals[d][r - from], (global const ushort *)m.start + start + d, stored.is.ld);
        else
            NO_UNROLL for (int d = 0; d < count; d++)
                NO_UNROLL for (long line = r; line < r + W; line++) {
                    long c = line - m.is.below + d;
                    bool is_stored = line >= 0 && line < m.is.lines && c >= 0 && c < m.is.width;
                    diagonals[d][line - from] = is_stored ? ((global const ushort *)m.start)[line * m.is.ld + c] : 0;
                }
    }
}

// The vectors of outputs whose sums are independent chains.
#define TOGETHER 4

// Adds the diagonals whose offsets are in `along`, as they lie, and those in `across`, mirrored. Both include their
// ends.
INLINE void add_diagonals(floats *to, const ushort *centre, const float *xs, int2 along, int2 across,
                          const int vectors) {
#define EACH_VECTOR UNROLL for (int v = 0; v < TOGETHER; v++) if (v < vectors)
#define DIAGONAL(offset, i) widen(*(halves_anywhere *)(centre + (offset) * HELD + (i)))
    floats sums[TOGETHER];
    EACH_VECTOR sums[v] = 0.0f;
    NO_UNROLL for (long offset = along.lo; offset <= along.hi; offset++)
        EACH_VECTOR sums[v] = multiply_add(DIAGONAL(offset, v * W), VECTOR_AT(xs + v * W + offset), sums[v]);
    NO_UNROLL for (long offset = across.lo; offset <= across.hi; offset++)
        EACH_VECTOR sums[v] = multiply_add(DIAGONAL(offset, v * W - offset), VECTOR_AT(xs + v * W - offset), sums[v]);
    EACH_VECTOR to[v] = sums[v];
}

KERNEL matvec(PRODUCT_BUFFERS, ProductArgs args) {
    ushort diagonals[DIAGONALS + 8][HELD] __attribute__((aligned(64)));
    floats x_space[HELD / W + 1], sum_space[RUN / W];
    long4 task = TASK_AT(args, GROUP_NUMBER(args));
    Range all_outputs = COLUMNS_OF(args, task);
    long row = ROWS_OF(args, task).lo;
    Matrix vectors = VECTORS_OF(args, task), m = MATRIX_OF(args.b[0], F16, task);
    bool has_terms = !is_empty(K_OF(args, members, task, all_outputs)), is_symmetric = args.terms == 2;
    bool is_along = has_terms && (is_symmetric || args.b[0].along_k),
        is_across = has_terms && (is_symmetric || !args.b[0].along_k);
    int below = m.is.below, above = m.is.above;

    for (long top = all_outputs.lo; top < all_outputs.hi; top += RUN) {
        Range outputs = range(top, min(top + RUN, all_outputs.hi));
        int length = (outputs.hi - top + W - 1) & -W, lead = is_across ? max(above, 0) : 0;
        float *xs = (float *)x_space + DIAGONALS;
        if (has_terms) {
            turn_band(diagonals, m, top - lead, top + length + (is_across ? max(below, 0) : 0));
            widen_vector(xs - DIAGONALS, &vectors, row, top - DIAGONALS, top + length + DIAGONALS);
        }
        // Sums past the last output are of whatever the stack holds, so only whole groups go side by side.
        for (int i = 0, vectors; i < length; i += vectors * W) {
            vectors = i + TOGETHER * W <= length ? TOGETHER : 1;
            // The memory works on the next run meanwhile.
            NO_UNROLL for (long j = 0; j < vectors * W * min(m.is.ld + 1, 2L * DIAGONALS); j += 32)
                PREFETCH(address(m, (top + RUN + i + max(below, 0)) * (m.is.ld + 1) + j));
            // A mirror image lacks the main diagonal, which is the first or the last.
            int2 along = (int2)(-below, is_along ? above : -below - 1);
            int2 across = (int2)(-below + (is_symmetric && below == 0), above - (is_symmetric && below > 0));
            if (!is_across) across.hi = across.lo - 1;
            const ushort *centre = &diagonals[0][lead + i] + below * HELD;
            if (vectors == 1) add_diagonals(sum_space + i / W, centre, xs + i, along, across, 1);
            else add_diagonals(sum_space + i / W, centre, xs + i, along, across, TOGETHER);
        }
        FINISH_ROW(args, task, row, outputs, (float *)sum_space);
    }
}
