// A few rows times a general matrix, which is converted as it is read and never packed. The rows are widened a block
// of k at a time, and pass each part of the matrix in groups of up to MR.
//
// Only the first group finds the matrix in memory. All groups share the work of asking for the next part, so that the
// memory is busy throughout.

#define EACH_ROW UNROLL for (int r = 0; r < MR; r++) if (r < rows)
#define EACH_LINE UNROLL for (int l = 0; l < LINES; l++)

// The halves in a cache line.
#define LINE 32

typedef struct {
    Matrix matrix;
    // The task's outputs, and the block of k.
    Range outputs, k;
    // The steps from row to row of the widened vectors and of the sums.
    int x_pitch, sums_pitch;
    // In sixteenths of an element: how far the next part has been asked for, and how much further each cache line asks.
    int fetched, fetch_step;
} Job;

#if ALONG
// Each line gives one output. 24 of AVX-512's 32 registers hold dot products, or 9 of AVX2's 16: with 12 there, none
// is spare and compilers spill.
#if MANY_REGISTERS
#define LINES 4
#define MR 6
#define load_dot load_whole
#else
#define LINES 3
#define MR 3
#define load_dot load_eight
#endif

// Adds the dot products of lines `top`, `top` + `apart` and so on. Lines past the last repeat it.
INLINE void multiply(float *sums, const float *xs, const int rows, Job *job, int top, int apart) {
    Matrix m = job->matrix;
    int length = job->k.hi - job->k.lo, fetched = job->fetched;
    long lines[LINES], next = (apart == 1 ? LINES : 1) * m.is.ld;
    EACH_LINE lines[l] = min(job->outputs.lo + top + l * apart, job->outputs.hi - 1) * m.is.ld + job->k.lo;
    Dot dots[MR][4];
    EACH_ROW UNROLL for (int l = 0; l < 4; l++) dots[r][l] = 0.0f;

    int i = 0;
    NO_UNROLL while (i + W <= length) {
        EACH_LINE PREFETCH(address(m, lines[l] + next + (fetched >> 4)));
        fetched += job->fetch_step;
        // Unrolled, this would spill.
        NO_UNROLL for (int end = min(i + LINE, length & -W); i < end; i += sizeof(Dot) / 4)
            EACH_LINE {
#pragma OPENCL FP_CONTRACT ON
                Dot b = load_dot(m, lines[l] + i);
                EACH_ROW dots[r][l] = b * *(const Dot *)(xs + r * job->x_pitch + i) + dots[r][l];
            }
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
        to[0] += totals.s0, to[apart] += totals.s1, to[2 * apart] += totals.s2;
        if (LINES == 4) to[3 * apart] += totals.s3;
    }
}
#else
// Each column gives one output. The sums of a vector of columns stay in registers for LINES lines, which is as many as
// a set of the first-level cache holds.
#define LINES 8
#define MR 6
#define EACH_VECTOR UNROLL for (int v = 0; v < LINE / W; v++) if (v < vectors)

// Adds `lines` lines, times their scalars in x, to so many vectors of columns from `start` on.
INLINE void add_lines(float *sums, int pitch, float x[LINES][MR], const int rows, const int vectors, Matrix m,
                      long start, int lines, long ahead) {
    floats held[MR][LINE / W];
    EACH_ROW EACH_VECTOR held[r][v] = VECTOR_AT(sums + r * pitch + v * W);
    global const uchar *line = address(m, start);
    // Unrolled, this would take a register for each line's address.
    NO_UNROLL for (int l = 0; l < lines; l++, line += m.is.ld * BYTES(B_TYPE)) {
        PREFETCH(line + ahead * BYTES(B_TYPE));
        EACH_VECTOR {
            floats b = load_floats(line, B_TYPE, v * W, 1, W);
            EACH_ROW held[r][v] = multiply_add(x[l][r], b, held[r][v]);
        }
    }
    EACH_ROW EACH_VECTOR VECTOR_AT(sums + r * pitch + v * W) = held[r][v];
}

// Adds the lines from `top` on.
INLINE void multiply(float *sums, const float *xs, const int rows, Job *job, int top, int unused) {
    Matrix m = job->matrix;
    int width = job->outputs.hi - job->outputs.lo, lines = min(job->k.hi - job->k.lo - top, (long)LINES);
    int pitch = job->sums_pitch, fetched = job->fetched, c = 0;
    long start = (job->k.lo + top) * m.is.ld + job->outputs.lo;
    float x[LINES][MR];
    NO_UNROLL for (int l = 0; l < lines; l++) EACH_ROW x[l][r] = xs[r * job->x_pitch + top + l];

#define AHEAD (LINES * m.is.ld + (fetched >> 4) - c)
    if (MANY_REGISTERS || rows <= 2)
        NO_UNROLL for (; c + LINE <= width; c += LINE, fetched += job->fetch_step)
            add_lines(sums + c, pitch, x, rows, LINE / W, m, start + c, lines, AHEAD);
    NO_UNROLL for (; c + W <= width; c += W, fetched += job->fetch_step / (LINE / W))
        add_lines(sums + c, pitch, x, rows, 1, m, start + c, lines, AHEAD);
    job->fetched = fetched;
    if (c < width)
        NO_UNROLL for (int l = 0; l < lines; l++) {
            floats b = load_live(m.start, m.is.ty, start + l * m.is.ld + c, (int2)(0, width - c), READABLE(m.is, 0));
            EACH_ROW VECTOR_AT(sums + r * pitch + c) = multiply_add(x[l][r], b, VECTOR_AT(sums + r * pitch + c));
        }
}
#endif

// Takes all rows through one block of k.
INLINE void multiply_block(float *sums, const float *xs, int all_rows, Job job) {
    int groups = (all_rows + MR - 1) / MR, smaller = all_rows / groups, larger_groups = all_rows % groups;
    job.fetch_step = (16 * LINE + groups - 1) / groups;
    // Long lines are read from distant parts of the task, since a core reads distant streams faster than near ones.
    int outputs = job.outputs.hi - job.outputs.lo, part = (outputs + LINES - 1) / LINES;
    int apart = ALONG && job.matrix.is.ld >= FAR_LINE ? part : 1;
    int end = !ALONG ? job.k.hi - job.k.lo : apart > 1 ? part : outputs;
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
    Range rows = ROWS_OF(args, task), outputs = job.outputs = COLUMNS_OF(args, task),
        k = K_OF(args, members, task, outputs);
    Matrix vectors = VECTORS_OF(args, task);
    job.matrix = MATRIX_OF(args.b[0], B_TYPE, task);

    // Odd numbers of cache lines keep the rows out of each other's sets.
    int count = rows.hi - rows.lo, depth = min((long)(X_FLOATS / count - 2 * W), k.hi - k.lo + W - 1) & -W;
    job.x_pitch = depth | W;
    job.sums_pitch = (outputs.hi - outputs.lo + LINES + W) & -W | W;
    for (int i = 0; i < count * job.sums_pitch; i += W) VECTOR_AT(sums + i) = 0.0f;
    for (long top = k.lo; top < k.hi; top += depth) {
        job.k = range(top, min(top + depth, k.hi));
        for (int r = 0; r < count; r++) widen_vector(xs + r * job.x_pitch, &vectors, rows.lo + r, job.k.lo, job.k.hi);
        multiply_block(sums, xs, count, job);
    }
    NO_UNROLL for (int r = 0; r < count; r++) FINISH_ROW(args, task, rows.lo + r, outputs, sums + r * job.sums_pitch);
}
