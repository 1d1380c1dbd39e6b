// Many tiny products of halves on a processor. A lane is a member of the batch: W members are turned so that a vector
// holds the same element of each, multiplied by the three loops of the definition, and turned back.

// Columns of C are computed four at a time, which keeps the multiply-adds of each step independent.
#define COLUMNS 4

// The elements from the start of each of W members from `member` on, up to its last. Members past the batch's end
// repeat its last.
INLINE void read_members(halves elements[SPAN], global const ushort *buffer, Operand o, long member, long members) {
    int span = (o.rows - 1) * o.row_step + (o.columns - 1) * o.column_step + 1;
    global const ushort *start = buffer + o.origin + member * o.stride;
    // Whole words may reach into later members, but not past the last.
    if (member + W <= members && (members - member - W) * o.stride >= (-span & 7))
        for (int i = 0; i < span; i += 8) load_turned(elements + i, start + i, o.stride);
    else
        NO_UNROLL for (int j = 0; j < W; j++)
            NO_UNROLL for (int r = 0; r < o.rows; r++)
                NO_UNROLL for (int c = 0, i = r * o.row_step; c < o.columns; c++, i += o.column_step)
                    ((ushort *)(elements + i))[j] = start[min((long)j, members - 1 - member) * o.stride + i];
}

INLINE void widen_members(floats to[SIDE][SIDE], global const ushort *buffer, Operand o, long member, long members) {
    halves elements[SPAN];
    read_members(elements, buffer, o, member, members);
    for (int r = 0; r < o.rows; r++)
        NO_UNROLL for (int c = 0; c < o.columns; c++) to[r][c] = widen(elements[r * o.row_step + c * o.column_step]);
}

// Stores the `size` contiguous elements of `count` members. With `may_spill`, a member's last word may reach into the
// members after it, which are stored later.
INLINE void write_members(halves elements[SPAN], global ushort *start, long stride, int size, int count, bool may_spill) {
    if (size == 1) return store_ushort(elements[0], start, 0, stride, count);
    for (int i = (size - 1) & -8; i >= 0; i -= 8)
        if (count == W && (may_spill || i + 8 <= size)) store_turned(elements + i, start + i, stride);
        else
            NO_UNROLL for (int j = 0; j < count; j++)
                NO_UNROLL for (int e = i; e < min(i + 8, size); e++) start[j * stride + e] = ((ushort *)(elements + e))[j];
}

KERNEL small(global const ushort *as, global const ushort *bs, global ushort *cs, SmallArgs args) {
    Range mine = piece(GROUP_NUMBER(args), args.chunk, range(0, args.members));
    floats a[SIDE][SIDE], b[SIDE][SIDE];
    halves c[SPAN];
    int m = args.c.rows, n = args.c.columns, size = m * n;
    bool reads_c = !is_zero(args.beta);
    for (int k = 0; k < args.b.rows; k++)
        UNROLL for (int j = 0; j < SIDE; j++) b[k][j] = 0.0f;

    for (long member = mine.lo; member < mine.hi; member += W) {
        if (member == mine.lo || args.a.stride) widen_members(a, as, args.a, member, args.members);
        if (member == mine.lo || args.b.stride) widen_members(b, bs, args.b, member, args.members);
        if (reads_c) read_members(c, cs, args.c, member, mine.hi);
        for (int i = 0; i < m; i++)
            for (int left = 0; left < n; left += COLUMNS) {
                floats sums[COLUMNS];
                UNROLL for (int j = 0; j < COLUMNS; j++) sums[j] = 0.0f;
                NO_UNROLL for (int k = 0; k < args.a.columns; k++)
                    UNROLL for (int j = 0; j < COLUMNS; j++) sums[j] = multiply_add(a[i][k], b[k][left + j], sums[j]);
                UNROLL for (int j = 0; j < COLUMNS; j++)
                    if (left + j < n) {
                        halves *element = c + i * n + left + j;
                        *element = narrow(reads_c ? with_old(sums[j], args.alpha, args.beta, widen(*element)) : args.alpha * sums[j]);
                    }
            }
        bool may_spill = !reads_c && args.c.stride == size && member + W + 8 <= mine.hi;
        write_members(c, cs + args.c.origin + member * args.c.stride, args.c.stride, size, lanes_for(mine.hi - member), may_spill);
    }
}
