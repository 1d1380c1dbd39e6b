// A few rows times a general matrix, which is converted as it is read and never packed. The rows are widened a block
// of k at a time, and pass each part of the matrix in groups of up to MR.
//
// Only the first group finds the matrix in memory. All groups share the work of asking for the next part, so that the
// memory is busy throughout.

#define EACH_ROW UNROLL for (int r = 0; r < MR; r++) if (r < rows)
#define EACH_LINE UNROLL for (int l = 0; l < LINES; l++)

typedef struct {
    Matrix matrix;
    // The task's outputs, and the block of k.
    Range outputs, k;
    // The steps from row to row of the widened vectors and of the sums.
    int x_pitch, sums_pitch;
    // In sixteenths of an element: how far the next part has been asked for, and how much further each step asks.
    int fetched, fetch_step;
} Job;

#if ALONG
// Each line gives one output. 12 of AVX2's 16 registers hold dot products, or 24 of AVX-512's 32.
#define LINES 4
#define MR (MANY_REGISTERS ? 6 : 3)

// Adds the dot products of lines `top`, `top` + `apart` and so on. Lines past the last repeat it.
INLINE void multiply(float *sums, const float *xs, const int rows, Job *job, int top, int apart) {
    Matrix m = job->matrix;
    int length = job->k.hi - job->k.lo, fetched = job->fetched;
    long lines[LINES], next = (apart == 1 ? LINES : 1) * m.is.ld;
    EACH_LINE lines[l] = min(job->outputs.lo + top + l * apart, job->outputs.hi - 1) * m.is.ld + job->k.lo;
    Dot dots[MR][LINES];
    EACH_ROW EACH_LINE dots[r][l] = 0.0f;

    int i = 0;
    NO_UNROLL for (; i + W <= length; i += W, fetched += job->fetch_step) {
        EACH_LINE PREFETCH(address(m, lines[l] + next + (fetched >> 4)));
#if MANY_REGISTERS
        floats b[LINES];
        EACH_LINE b[l] = load_whole(m, lines[l] + i);
        EACH_ROW EACH_LINE dots[r][l] = multiply_add(b[l], VECTOR_AT(xs + r * job->x_pitch + i), dots[r][l]);
#else
        // Half a vector at a time, which is all that the spare registers hold.
        UNROLL for (int j = 0; j < W; j += W / 2)
            EACH_LINE {
#pragma OPENCL FP_CONTRACT ON
                float8 b = load_eight(m, lines[l] + i + j);
                EACH_ROW dots[r][l] = b * *(const float8 *)(xs + r * job->x_pitch + i + j) + dots[r][l];
            }
#endif
    }
    job->fetched = fetched;
    if (i < length)
        EACH_LINE {
            floats b = load_live(m.start, m.is.ty, lines[l] + i, (int2)(0, length - i), READABLE(m.is, 0));
            EACH_ROW dots[r][l] = add_products(b, VECTOR_AT(xs + r * job->x_pitch + i), dots[r][l]);
        }

    EACH_ROW {
        float4 totals = totals_of_four(dots[r]);
        float *to = sums + r * job->sums_pitch + top;
        if (apart == 1) *(float4 *)to += totals;
        else to[0] += totals.s0, to[apart] += totals.s1, to[2 * apart] += totals.s2, to[3 * apart] += totals.s3;
    }
}
#else
// Each column gives one output. The sums of a vector of columns stay in registers for LINES lines, which is as many as
// a set of the first-level cache holds.
#define LINES 8
#define MR 6

// Adds the lines from `top` on.
INLINE void multiply(float *sums, const float *xs, const int rows, Job *job, int top, int unused) {
    Matrix m = job->matrix;
    int width = job->outputs.hi - job->outputs.lo, lines = job->k.hi - job->k.lo - top, fetched = job->fetched;
    long start = (job->k.lo + top) * m.is.ld + job->outputs.lo;
    int c = 0;
    NO_UNROLL for (; c + W <= width; c += W, fetched += job->fetch_step) {
        floats held[MR];
        EACH_ROW held[r] = VECTOR_AT(sums + r * job->sums_pitch + c);
        EACH_LINE if (l < lines) {
            PREFETCH(address(m, start + (l + LINES) * m.is.ld + (fetched >> 4)));
            floats b = load_whole(m, start + l * m.is.ld + c);
            EACH_ROW held[r] = multiply_add(xs[(top + l) + r * job->x_pitch], b, held[r]);
        }
        EACH_ROW VECTOR_AT(sums + r * job->sums_pitch + c) = held[r];
    }
    job->fetched = fetched;
    if (c == width) return;

    floats held[MR];
    EACH_ROW held[r] = VECTOR_AT(sums + r * job->sums_pitch + c);
    NO_UNROLL for (int l = 0; l < min(lines, LINES); l++) {
        floats b = load_live(m.start, m.is.ty, start + l * m.is.ld + c, (int2)(0, width - c), READABLE(m.is, 0));
        EACH_ROW held[r] = multiply_add(xs[(top + l) + r * job->x_pitch], b, held[r]);
    }
    EACH_ROW VECTOR_AT(sums + r * job->sums_pitch + c) = held[r];
}
#endif

// Takes all rows through one block of k.
INLINE void multiply_block(float *sums, const float *xs, int all_rows, Job job) {
    int groups = (all_rows + MR - 1) / MR, smaller = all_rows / groups, larger_groups = all_rows % groups;
    job.fetch_step = (16 * W + groups - 1) / groups;
    // Long lines are read from the four quarters of the task, since a core reads distant streams faster than near ones.
    int outputs = job.outputs.hi - job.outputs.lo, quarter = (outputs + LINES - 1) / LINES;
    int apart = ALONG && job.matrix.is.ld >= FAR_LINE ? quarter : 1;
    int end = !ALONG ? job.k.hi - job.k.lo : apart > 1 ? quarter : outputs;
    for (int top = 0; top < end; top += apart > 1 ? 1 : LINES) {
        job.fetched = 0;
        for (int group = 0, row = 0; group < groups; group++) {
            int rows = smaller + (group < larger_groups);
            UNROLL for (int constant_rows = 1; constant_rows <= MR; constant_rows++)
                if (rows == constant_rows)
                    multiply(sums + row * job.sums_pitch, xs + row * job.x_pitch, constant_rows, &job, top, apart);
            row += rows;
        }
    }
}

KERNEL matvec(PRODUCT_BUFFERS, ProductArgs args) {
    floats x_space[X_FLOATS / W], sum_space[SUMS / W];
    float *xs = (float *)x_space, *sums = (float *)sum_space;
    long4 task = TASK_AT(args, GROUP_NUMBER(args));
    Job job;
    Range rows = ROWS_OF(args, task), outputs = job.outputs = COLUMNS_OF(args, task), k = K_OF(args, members, task, outputs);
    Matrix vectors = VECTORS_OF(args, task);
    job.matrix = matrix_of(args.b[0], B_TYPE, second, members, task.w);

    // Odd numbers of cache lines keep the rows out of each other's sets.
    int count = rows.hi - rows.lo, depth = min((long)(X_FLOATS / count - 2 * W), k.hi - k.lo + W - 1) & -W;
    job.x_pitch = depth | W;
    job.sums_pitch = (outputs.hi - outputs.lo + W - 1) & -W | W;
    for (int i = 0; i < count * job.sums_pitch; i += W) VECTOR_AT(sums + i) = 0.0f;
    for (long top = k.lo; top < k.hi; top += depth) {
        job.k = range(top, min(top + depth, k.hi));
        for (int r = 0; r < count; r++) widen_vector(xs + r * job.x_pitch, &vectors, rows.lo + r, job.k.lo, job.k.hi);
        multiply_block(sums, xs, count, job);
    }
    NO_UNROLL for (int r = 0; r < count; r++) FINISH_ROW(args, task, rows.lo + r, outputs, sums + r * job.sums_pitch);
}
