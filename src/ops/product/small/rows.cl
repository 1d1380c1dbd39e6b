// Many tiny products of halves on a processor, where all members are row-major and lie end to end, or one factor is
// shared. A block of members is widened as one long vector. A row of C is then a sum of B's rows, which stay in
// registers, and the block's sums are finished as one long vector too.

// The elements of each operand in a block. With more, the memory would be idle while they are multiplied.
#define BLOCK 512
#define AHEAD (2 * BLOCK)
#define EACH_K UNROLL for (int l = 0; l < SIDE; l++) if (l < k)
// Runs a statement with the inner dimension as the constant `k`.
#define WITH_CONSTANT_K(args) UNROLL for (int k = 1; k <= SIDE; k++) if (k == args.a.columns)

typedef float8 __attribute__((aligned(4))) Row;
typedef float4 __attribute__((aligned(4))) ShortRow;

INLINE void widen_block(floats *to, global const ushort *from, int count) {
    int i = 0;
    NO_UNROLL for (; i + W <= count; i += W) PREFETCH(from + i + AHEAD), *to++ = widen(load_whole_ushort(from + i));
    if (i < count) *to = widen(load_ushort(from, i, 1, count - i));
}

INLINE void finish_vector(floats sums, global ushort *c, int count, SmallArgs args) {
    PREFETCH(c + AHEAD);
    finish(sums, (float2)(args.alpha, args.beta), false, (global uchar *)c, F16, 0, 1, count);
}

// A row's spare lanes hold sums of other elements, and the next row is stored over them.
INLINE void multiply(float *c, const float *a, const float *b, int rows, int n, const int k) {
#pragma OPENCL FP_CONTRACT ON
    float8 held[SIDE];
    EACH_K held[l] = *(const Row *)(b + l * n);
    NO_UNROLL for (; rows > 0; rows--, a += k, c += n) {
        float8 sum = 0.0f;
        EACH_K sum = a[l] * held[l] + sum;
        // A store that crosses 32 bytes takes twice as long.
        if (n <= 4) *(ShortRow *)c = sum.lo;
        else *(Row *)c = sum;
    }
}

// A vector holds whole members that are 2 by 2, 3 by 3 or 4 by 4, or whole rows if b `is_shared`. Their product needs
// only swizzles. With a side of 3, the spare lanes repeat a real one.
INLINE floats product_of_squares(floats a, floats b, int side, bool is_shared) {
    floats sums = 0.0f;
    if (side == 3 && is_shared) {
        sums = multiply_add(a.s000333666999ccc0, b.s0120120120120120, sums);
        sums = multiply_add(a.s111444777aaaddd1, b.s3453453453453453, sums);
        return multiply_add(a.s222555888bbbeee2, b.s6786786786786786, sums);
    }
    if (side == 3) {
        sums = multiply_add(a.s0003336666666666, b.s0120120122222222, sums);
        sums = multiply_add(a.s1114447777777777, b.s3453453455555555, sums);
        return multiply_add(a.s2225558888888888, b.s6786786788888888, sums);
    }
    if (side == 2) {
        sums = multiply_add(a.s0022446688aaccee, b.s010145458989cdcd, sums);
        return multiply_add(a.s1133557799bbddff, b.s23236767ababefef, sums);
    }
    sums = multiply_add(a.s000044448888cccc, b.s0123012301230123, sums);
    sums = multiply_add(a.s111155559999dddd, b.s4567456745674567, sums);
    sums = multiply_add(a.s22226666aaaaeeee, b.s89ab89ab89ab89ab, sums);
    return multiply_add(a.s33337777bbbbffff, b.scdefcdefcdefcdef, sums);
}

// Takes whole vectors of `rows`, times such squares or the `first` alone. Returns the row at which it stopped. The next
// vector is stored over any spare lanes.
INLINE long multiply_by_squares(global const ushort *a, global const ushort *b, floats first, global ushort *c,
                                Range rows, SmallArgs args, const int side, const bool is_shared) {
    long i = side * rows.lo;
    if (side == 2) first = first.s0123012301230123;
    NO_UNROLL for (; i + W <= side * rows.hi; i += W - W % (is_shared ? side : side * side)) {
        floats squares = first;
        if (!is_shared) PREFETCH(b + i + AHEAD), squares = widen(load_whole_ushort(b + i));
        PREFETCH(a + i + AHEAD);
        finish_vector(product_of_squares(widen(load_whole_ushort(a + i)), squares, side, is_shared), c + i, W, args);
    }
    return i / side;
}

// Rows of one would leave most lanes empty, so W rows of A are turned. That reads eight elements of each.
INLINE long multiply_by_column(global const ushort *a, const float *b, global ushort *c, Range rows, SmallArgs args) {
    long r = rows.lo;
    NO_UNROLL while (r + W + SIDE <= rows.hi) {
        floats sums[BLOCK / W / 4];
        int count = min((rows.hi - SIDE - r) / W, (long)(BLOCK / W / 4));
        WITH_CONSTANT_K(args)
            NO_UNROLL for (int v = 0; v < count; v++) {
                global const ushort *top = a + (r + v * W) * k;
                EACH_K if (l % 2 == 0) PREFETCH(top + l * W + AHEAD);
                halves columns[SIDE];
                load_turned(columns, top, k);
                floats sum = 0.0f;
                EACH_K sum = multiply_add(widen(columns[l]), b[l], sum);
                sums[v] = sum;
            }
        NO_UNROLL for (int v = 0; v < count; v++, r += W) finish_vector(sums[v], c + r, W, args);
    }
    return r;
}

KERNEL small(global const ushort *as, global const ushort *bs, global ushort *cs, SmallArgs args) {
    Range mine = piece(GROUP_NUMBER(args), args.chunk, range(0, args.members));
    as += args.a.origin, bs += args.b.origin, cs += args.c.origin;
    int m = args.c.rows, n = args.c.columns, a_stride = args.a.stride, b_stride = args.b.stride;
    floats a[BLOCK / W], b[BLOCK / W + 1], c[BLOCK / W + 1];
    NO_UNROLL for (int v = 0; v <= BLOCK / W; v++) b[v] = 0.0f;
    if (!a_stride) widen_block(a, as, m * args.a.columns);
    if (!b_stride) widen_block(b, bs, n * args.a.columns);

    // Spare lanes would spoil elements of C that are still to be read.
    bool has_squares = args.a.columns == n && a_stride && (m == n || (m == 1 && !b_stride)) &&
                       (W % n == 0 || is_zero(args.beta));
    UNROLL for (int side = 2; side <= 4; side++)
        if (has_squares && n == side)
            mine.lo = (b_stride ? multiply_by_squares(as, bs, b[0], cs, mine * m, args, side, false)
                                : multiply_by_squares(as, bs, b[0], cs, mine * m, args, side, true)) / m;
    if (m == 1 && n == 1 && a_stride && !b_stride) mine.lo = multiply_by_column(as, (float *)b, cs, mine, args);

    // Whole vectors, if the members are small enough.
    int most = BLOCK / max(max(a_stride, b_stride), m * n);
    most = most > W ? most & -W : most;
    for (long first = mine.lo; first < mine.hi; first += most) {
        int members = min(mine.hi - first, (long)most), size = members * m * n, i = 0;
        widen_block(a, as + first * a_stride, members * a_stride);
        widen_block(b, bs + first * b_stride, members * b_stride);
        // With B shared, the members are one tall matrix.
        int parts = a_stride && !b_stride ? 1 : members, rows = m * members / parts;
        WITH_CONSTANT_K(args)
            NO_UNROLL for (int j = 0; j < parts; j++)
                multiply((float *)c + j * m * n, (float *)a + j * a_stride, (float *)b + j * b_stride, rows, n, k);
        NO_UNROLL for (; i + W <= size; i += W) finish_vector(c[i / W], cs + first * m * n + i, W, args);
        if (i < size) finish_vector(c[i / W], cs + first * m * n + i, size - i, args);
    }
}
