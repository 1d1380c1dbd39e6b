// Many small products of halves on a processor, one member at a time. Its factors are widened as they lie, which for a
// member without gaps is one long vector, and multiplied in tiles of MR rows by one vector.

// Eight registers of sums keep two pipes of latency 4 busy.
#define MR (MANY_REGISTERS ? 8 : 4)
// A widened operand, and what a spare lane or row may reach beyond it.
#define ROOM (SIDE * (SIDE + MR) + 2 * W)

typedef floats __attribute__((aligned(4))) floats_anywhere;
typedef float4 __attribute__((aligned(4))) four_anywhere;
#define VECTOR_AT(p) (*(floats_anywhere *)(p))
#define FOUR_AT(p) (*(four_anywhere *)(p))

// The last vector of a long line overlaps the one before it.
INLINE void widen_line(float *to, global const ushort *from, int inc, int count, long ahead) {
    if (inc == 1 && count >= W) {
        NO_UNROLL for (int i = 0; i < count - W; i += W)
            PREFETCH(from + i + ahead), VECTOR_AT(to + i) = widen(load_whole_ushort(from + i));
        VECTOR_AT(to + count - W) = widen(load_whole_ushort(from + count - W));
    } else {
        NO_UNROLL for (int i = 0; i < count; i += W)
            VECTOR_AT(to + i) = widen(load_ushort(from, (long)i * inc, inc, min(count - i, W)));
    }
    PREFETCH(from + (count - 1L) * inc + ahead);
}

// Whether an operand is quicker read column by column.
INLINE bool lies_by_columns(Operand o) { return o.columns == 1 || (o.rows > 1 && o.row_step < o.column_step); }

// Leaves no gaps between the rows, or the columns if it lies by those.
RARE void widen_member(float *to, global const ushort *from, const Operand *o, long ahead) {
    bool by_columns = lies_by_columns(*o);
    int lines = by_columns ? o->columns : o->rows, ld = by_columns ? o->column_step : o->row_step;
    int width = by_columns ? o->rows : o->columns, inc = by_columns ? o->row_step : o->column_step;
    if (inc == 1 && ld == width) width *= lines, lines = 1;
    NO_UNROLL for (int line = 0; line < lines; line++)
        widen_line(to + line * width, from + (long)line * ld, inc, width, ahead);
}

// Turns n lines of k into k rows that are `pitch` apart, in squares of four.
INLINE void turn_floats(float *to, int pitch, const float *from, int n, int k) {
    for (int l = 0; l < k; l += 4)
        NO_UNROLL for (int j = 0; j < n; j += 4) {
            const float *corner = from + j * k + l;
            float4 p = FOUR_AT(corner), q = FOUR_AT(corner + k), r = FOUR_AT(corner + 2 * k),
                s = FOUR_AT(corner + 3 * k);
#define TURNED(i) FOUR_AT(to + (l + i) * pitch + j) = (float4)(p.s##i, q.s##i, r.s##i, s.s##i)
            TURNED(0), TURNED(1), TURNED(2), TURNED(3);
        }
}

// C gets no gaps. Spare lanes and rows hold sums of other elements, and the tiles go in an order that overwrites them.
INLINE void multiply(float *c, const float *a, int2 a_steps, const float *b, int b_pitch, int m, int n, int k) {
#define EACH_ROW UNROLL for (int r = 0; r < MR; r++)
    for (int left = (n - 1) & -W; left >= 0; left -= W)
        NO_UNROLL for (int top = 0; top < m; top += MR) {
            floats sums[MR];
            EACH_ROW sums[r] = 0.0f;
            const float *x = a + top * a_steps.x, *y = b + left;
            NO_UNROLL for (int l = 0; l < k; l++, x += a_steps.y, y += b_pitch)
                EACH_ROW sums[r] = multiply_add(x[(long)r * a_steps.x], VECTOR_AT(y), sums[r]);
            EACH_ROW VECTOR_AT(c + (top + r) * n + left) = sums[r];
        }
}

INLINE void finish_member(const float *sums, float2 scalars, global ushort *c, Operand o, long ahead) {
    if (o.row_step == o.columns) o.columns *= o.rows, o.rows = 1;
    NO_UNROLL for (int r = 0; r < o.rows; r++, sums += o.columns, c += o.row_step) {
        int i = 0;
        NO_UNROLL for (; i + W <= o.columns; i += W)
            PREFETCH(c + i + ahead), finish(VECTOR_AT(sums + i), scalars, false, (global uchar *)c, F16, i, 1, W);
        if (i < o.columns) finish(VECTOR_AT(sums + i), scalars, false, (global uchar *)c, F16, i, 1, o.columns - i);
    }
}

KERNEL small(global const ushort *as, global const ushort *bs, global ushort *cs, global const Member *members,
             SmallArgs args) {
    float a[ROOM] __attribute__((aligned(64))), b[ROOM] __attribute__((aligned(64)));
    float c[ROOM] __attribute__((aligned(64))), turned[ROOM] __attribute__((aligned(64)));
    Operand left = args.a, right = args.b, out = args.c;
    int n = out.columns, k = right.rows;
    bool b_by_columns = lies_by_columns(right) && n > 1;
    int b_pitch = b_by_columns ? (n + 3) & -4 : n;
    // Spare lanes and rows must raise no exception.
    NO_UNROLL for (int i = 0; i < (out.rows + MR) * k + W; i += W) VECTOR_AT(a + i) = 0.0f;
    NO_UNROLL for (int i = 0; i < min((n + 4) * (k + 1) + W, ROOM); i += W)
        VECTOR_AT(b + i) = VECTOR_AT(turned + i) = 0.0f;
    NO_UNROLL for (int i = 0; i < out.rows * n + W; i += W) VECTOR_AT(c + i) = 0.0f;

    Range mine = piece(GROUP_NUMBER(args), args.chunk, range(0, args.members));
    for (long member = mine.lo; member < mine.hi; member++) {
        long later = min(member + 2, args.members - 1);
#define OFFSET(o, listed_as, member) (members ? members[member].offsets[listed_as] : (member) * o.stride)
#define PLACE_OF(buffer, o, listed_as) (buffer + o.origin + OFFSET(o, listed_as, member))
#define AHEAD(o, listed_as) (OFFSET(o, listed_as, later) - OFFSET(o, listed_as, member))
        float2 scalars = members ? (float2)(members[member].alpha, members[member].beta)
            : (float2)(args.alpha, args.beta);
        if (member == args.members - 1) left.rows = out.rows = args.last_rows;
        // With an alpha of 0 the factors are not read.
        if (!is_zero(scalars.x)) {
            widen_member(a, PLACE_OF(as, left, args.swapped), &left, AHEAD(left, args.swapped));
            if (members || right.stride || member == mine.lo) {
                widen_member(b, PLACE_OF(bs, right, !args.swapped), &right, AHEAD(right, !args.swapped));
                if (b_by_columns) turn_floats(turned, b_pitch, b, n, k);
            }
            int2 a_steps = lies_by_columns(left) ? (int2)(1, out.rows) : (int2)(k, 1);
            multiply(c, a, a_steps, b_by_columns ? turned : b, b_pitch, out.rows, n, k);
        }
        finish_member(c, scalars, PLACE_OF(cs, out, 2), out, AHEAD(out, 2));
    }
}
