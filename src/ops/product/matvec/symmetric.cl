// A vector times a symmetric matrix of halves, read once: each stored element goes into its line's dot product, and
// into the sum of its column. A task takes its slice of k as lines, and has room for all the columns that they store.

#define LINES 4
#define EACH_LINE UNROLL for (int l = 0; l < LINES; l++)

// Adds LINES lines from r on, without their diagonal. `xs` and `sums` are indexed by column.
INLINE void add_lines(float *sums, const float *xs, Matrix m, long r) {
    Range any = STORED_IN_ANY(m.is, r, LINES), all = STORED_IN_ALL(m.is, r, LINES);
    long starts[LINES], next = PLACE(m.is, r + LINES, 0) - PLACE(m.is, r, 0);
    floats x[LINES];
    Dot dots[LINES];
    EACH_LINE starts[l] = PLACE(m.is, r + l, 0), x[l] = xs[r + l], dots[l] = 0.0f;
    for (long c = any.lo & -W; c < any.hi;) {
        if (holds(all, c)) {
            NO_UNROLL for (; c + W <= all.hi; c += W) {
                floats along = VECTOR_AT(xs + c), sum = 0.0f;
                EACH_LINE {
                    PREFETCH(address(m, starts[l] + c + next));
                    floats b = load_whole(m, starts[l] + c);
                    dots[l] = add_products(b, along, dots[l]);
                    sum = l == 0 ? b * x[l] : multiply_add(b, x[l], sum);
                }
                VECTOR_AT(sums + c) += sum;
            }
            continue;
        }
        floats along = VECTOR_AT(xs + c), sum = 0.0f;
        EACH_LINE {
            // An absent element is not a 0: times an infinite x, that would be NaN.
            int2 lanes = lanes_in(STORED(m.is, r + l), c);
            if (lanes.lo >= lanes.hi) continue;
            floats b = load_live(m.start, F16, starts[l] + c, lanes, READABLE(m.is, 0));
            dots[l] = add_products(b, mask_of(lanes) ? along : 0.0f, dots[l]);
            sum = multiply_add(b, mask_of(lanes) ? x[l] : 0.0f, sum);
        }
        VECTOR_AT(sums + c) += sum;
        c += W;
    }
    *(float4 *)(sums + r) += totals_of_four(dots);
}

KERNEL matvec(PRODUCT_BUFFERS, ProductArgs args) {
    floats x_space[SPAN / W + 2], sum_space[SPAN / W + 2];
    long4 task = TASK_AT(args, GROUP_NUMBER(args));
    task.z = balanced(task.z, args.slices);
    Range outputs = COLUMNS_OF(args, task), lines = K_OF(args, members, task, outputs);
    long row = ROWS_OF(args, task).lo;
    Matrix vectors = VECTORS_OF(args, task);
    // The second term is the triangle without its diagonal.
    Matrix m = MATRIX_OF(args.b[1], F16, task);

    Range held =
        range(max(outputs.lo - 2 * args.reach[0] - W, 0L) & -W, min(outputs.hi + 2 * args.reach[1], m.is.width));
    float *xs = (float *)x_space - held.lo, *sums = (float *)sum_space - held.lo;
    for (long c = held.lo; c < held.hi + W; c += W) VECTOR_AT(sums + c) = 0.0f;
    if (!is_empty(lines)) widen_vector(xs + held.lo, &vectors, row, held.lo, held.hi + LINES);

    m.is.lines = min(m.is.lines, lines.hi);
    for (long top = lines.lo; top < lines.hi; top += LINES) {
        add_lines(sums, xs, m, top);
        NO_UNROLL for (long r = top; r < min(top + LINES, lines.hi); r++)
            sums[r] += load_float(m.start, F16, PLACE(m.is, r, r)) * xs[r];
    }
    FINISH_ROW(args, task, row, outputs, sums + outputs.lo);
}
