// A vector times a narrow band of halves, whose lines are too short for vectors. The band is turned, RUN outputs at a
// time, so that a vector runs along a diagonal. A symmetric band is turned once, and used both ways.

// Diagonals are at most DIAGONALS from the main one, so that many lines on either side of a run may matter to it.
#define HELD (RUN + 2 * DIAGONALS + 2 * W)

typedef halves __attribute__((aligned(2))) halves_anywhere;

// Element i of diagonal d is that of line `from` + i, or 0 where the matrix has none.
INLINE void turn_band(ushort diagonals[][HELD], Matrix m, long from, long to) {
    int count = m.is.below + m.is.above + 1;
    Matrix stored = m;
    stored.is.ld = m.is.ld + 1;
    for (long r = from; r < to; r += W) {
        long start = r * stored.is.ld - m.is.below;
        bool is_inside = r >= max(m.is.below, 0L) && r + W <= min(m.is.lines, m.is.width - m.is.above);
        if (is_inside && start + (W - 1) * stored.is.ld + count + 7 <= m.is.end)
            for (int d = 0; d < count; d += 8) {
                halves eight[8];
                load_columns(eight, stored, r, d - m.is.below);
                UNROLL for (int j = 0; j < 8; j++) *(halves_anywhere *)&diagonals[d + j][r - from] = eight[j];
            }
        else
            NO_UNROLL for (int d = 0; d < count; d++)
                NO_UNROLL for (long line = r; line < r + W; line++) {
                    long c = line - m.is.below + d;
                    bool is_stored = line >= 0 && line < m.is.lines && c >= 0 && c < m.is.width;
                    diagonals[d][line - from] = is_stored ? ((global const ushort *)m.start)[line * m.is.ld + c] : 0;
                }
    }
}

KERNEL matvec(PRODUCT_BUFFERS, ProductArgs args) {
    ushort diagonals[DIAGONALS + 8][HELD] __attribute__((aligned(64)));
    floats x_space[HELD / W + 1], sum_space[RUN / W];
    long4 task = TASK_AT(args, GROUP_NUMBER(args));
    Range all_outputs = COLUMNS_OF(args, task);
    long row = ROWS_OF(args, task).lo;
    Matrix vectors = VECTORS_OF(args, task), m = MATRIX_OF(args.b[0], F16, task);
    bool has_terms = !is_empty(K_OF(args, members, task, all_outputs)), is_symmetric = args.terms == 2;
    bool is_along = has_terms && (is_symmetric || args.b[0].along_k), is_across = has_terms && (is_symmetric || !args.b[0].along_k);
    int below = m.is.below, above = m.is.above;

    for (long top = all_outputs.lo; top < all_outputs.hi; top += RUN) {
        Range outputs = range(top, min(top + RUN, all_outputs.hi));
        int length = (outputs.hi - top + W - 1) & -W, lead = is_across ? max(above, 0) : 0;
        float *xs = (float *)x_space + DIAGONALS;
        if (has_terms) {
            turn_band(diagonals, m, top - lead, top + length + (is_across ? max(below, 0) : 0));
            widen_vector(xs - DIAGONALS, &vectors, row, top - DIAGONALS, top + length + DIAGONALS);
        }
#define DIAGONAL(offset, i) widen(*(halves_anywhere *)&diagonals[below + (offset)][lead + (i)])
        for (int i = 0; i < length; i += W) {
            floats along = 0.0f, across = 0.0f;
            if (is_along)
                for (int offset = -below; offset <= above; offset++)
                    along = multiply_add(DIAGONAL(offset, i), VECTOR_AT(xs + i + offset), along);
            // A mirror image lacks the main diagonal, which is the first or the last.
            if (is_across)
                for (int offset = -below + (is_symmetric && below == 0); offset <= above - (is_symmetric && below > 0); offset++)
                    across = multiply_add(DIAGONAL(offset, i - offset), VECTOR_AT(xs + i - offset), across);
            sum_space[i / W] = along + across;
        }
        FINISH_ROW(args, task, row, outputs, (float *)sum_space);
    }
}
