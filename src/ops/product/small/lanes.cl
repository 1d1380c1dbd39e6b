// Many tiny products of halves on a processor, in any layout. A lane is a member of the batch: W members are turned so
// that a vector holds the same element of each, multiplied by the three loops of the definition, and turned back.

// Columns of C are computed up to four at a time, which keeps the multiply-adds of each step independent.
#define COLUMNS 4
// The rows of each factor that are held at a time.
#define ROWS 16

// Asks for the members that are a few kilobytes on, unless there are long gaps between them.
INLINE void fetch_ahead(global const ushort *start, long stride) {
    NO_UNROLL for (int i = 0; i < min(stride, (long)SPAN) * W; i += 32) PREFETCH(start + 2048 + i);
}

// Inlined, these would give the caller's loops an induction variable for each lane.
RARE void read_eight(halves *elements, global const ushort *start, long stride) {
    load_turned(elements, start, stride);
}
RARE void write_eight(const halves *elements, global ushort *start, long stride) {
    store_turned(elements, start, stride);
}

// Reads nothing but the elements of `count` members. The spare lanes repeat the last.
RARE void read_carefully(halves *elements, global const ushort *start, const Operand *o, int count) {
    NO_UNROLL for (int j = 0; j < W; j++)
        NO_UNROLL for (int r = 0; r < o->rows; r++)
            NO_UNROLL for (int c = 0, i = r * o->row_step; c < o->columns; c++, i += o->column_step)
                ((ushort *)(elements + i))[j] = start[min(j, count - 1) * o->stride + i];
}

// The elements from the start of each of W members from `member` on, up to its last.
INLINE void read_members(halves *elements, global const ushort *buffer, Operand o, long member, long end) {
    int span = (o.rows - 1) * o.row_step + (o.columns - 1) * o.column_step + 1;
    global const ushort *start = buffer + o.origin + member * o.stride;
    fetch_ahead(start, o.stride);
    // Whole words may reach into later members, but not past the last.
    if (member + W <= end && (end - member - W) * o.stride >= (-span & 7)) {
        NO_UNROLL for (int i = 0; i < span; i += 8) read_eight(elements + i, start + i, o.stride);
    } else {
        Operand copy = o;
        read_carefully(elements, start, &copy, lanes_for(end - member));
    }
}

INLINE void widen_members(floats to[][SIDE], global const ushort *buffer, Operand o, Range members, long end) {
    for (long member = members.lo; member < members.hi; member += W, to += o.rows) {
        halves elements[SPAN];
        read_members(elements, buffer, o, member, end);
        for (int r = 0; r < o.rows; r++)
            NO_UNROLL for (int c = 0; c < o.columns; c++)
                to[r][c] = widen(elements[r * o.row_step + c * o.column_step]);
    }
}

// Stores the `size` contiguous elements of `count` members. With `may_spill`, a member's last word may reach into the
// members after it, which are stored later.
INLINE void write_members(halves *elements, global ushort *start, long stride, int size, int count, bool may_spill) {
    fetch_ahead(start, stride);
    if (size == 1) return store_ushort(elements[0], start, 0, stride, count);
    NO_UNROLL for (int i = (size - 1) & -8; i >= 0; i -= 8)
        if (count == W && (may_spill || i + 8 <= size)) write_eight(elements + i, start + i, stride);
        else
            NO_UNROLL for (int j = 0; j < count; j++)
                NO_UNROLL for (int e = i; e < min(i + 8, size); e++)
                    start[j * stride + e] = ((ushort *)(elements + e))[j];
}

INLINE void multiply(halves *c, floats a[][SIDE], floats b[][SIDE], SmallArgs args, const int columns) {
#define EACH_COLUMN UNROLL for (int j = 0; j < COLUMNS; j++) if (j < columns)
    int n = args.c.columns;
    for (int i = 0; i < args.c.rows; i++)
        for (int left = 0; left < n; left += columns) {
            floats sums[COLUMNS];
            EACH_COLUMN sums[j] = 0.0f;
            NO_UNROLL for (int k = 0; k < args.a.columns; k++)
                EACH_COLUMN sums[j] = multiply_add(a[i][k], b[k][left + j], sums[j]);
            // Spare columns land on elements that are computed later, or past the last.
            halves *to = c + i * n + left;
            if (is_zero(args.beta)) {
                EACH_COLUMN to[j] = narrow(args.alpha * sums[j]);
            } else {
                EACH_COLUMN if (left + j < n) to[j] = narrow(with_old(sums[j], args.alpha, args.beta, widen(to[j])));
            }
        }
}

KERNEL small(global const ushort *as, global const ushort *bs, global ushort *cs, SmallArgs args) {
    Range mine = piece(GROUP_NUMBER(args), args.chunk, range(0, args.members));
    floats a[ROWS][SIDE], b[ROWS][SIDE];
    halves c[ROWS * SIDE + SPAN];
    Operand output = args.c;
    int m = output.rows, n = output.columns, k = args.b.rows, size = m * n, pitch = (size + COLUMNS + 7) & -8;
    bool reads_c = !is_zero(args.beta);
    for (int row = 0; row < ROWS; row++) UNROLL for (int j = 0; j < SIDE; j++) b[row][j] = 0.0f;

    // Each step is taken for several vectors of members, since for one it would mostly wait for the step before.
    int vectors = min(ROWS / max(m, args.b.stride ? k : 1), ROWS * SIDE / pitch);
    for (long first = mine.lo; first < mine.hi; first += vectors * W) {
        Range members = range(first, min(first + vectors * W, mine.hi));
#define EACH_VECTOR for (long v = 0, member = first; member < members.hi; v++, member += W)
        if (first == mine.lo || args.a.stride)
            widen_members(a, as, args.a, args.a.stride ? members : range(0, 1), args.members);
        if (first == mine.lo || args.b.stride)
            widen_members(b, bs, args.b, args.b.stride ? members : range(0, 1), args.members);
        if (reads_c) EACH_VECTOR read_members(c + v * pitch, cs, output, member, mine.hi);
#define MULTIPLY(columns)                                                                                      \
    multiply(c + v * pitch, a + (args.a.stride ? v * m : 0), b + (args.b.stride ? v * k : 0), args, columns)
        if (n == 1) EACH_VECTOR MULTIPLY(1);
        else if (n == 2) EACH_VECTOR MULTIPLY(2);
        else EACH_VECTOR MULTIPLY(COLUMNS);
        EACH_VECTOR {
            bool may_spill = !reads_c && output.stride == size && member + W + 8 <= mine.hi;
            write_members(c + v * pitch, cs + output.origin + member * output.stride, output.stride, size,
                          lanes_for(mine.hi - member), may_spill);
        }
    }
}
