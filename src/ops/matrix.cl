// Matrices as lines. Layout, transposition, bands, triangles and packing are all in the Shape, which
// view/matrix.rs describes.

typedef struct {
    long origin, ld, inc, skew, lines, width, below, above, stride, begin, end, size;
} Shape;

typedef struct {
    global uchar *start;
    Shape is;
} Matrix;

typedef struct {
    long from, to;
} Range;

INLINE Range range(long from, long to) {
    Range r = {from, to};
    return r;
}

INLINE Range overlap(Range a, Range b) { return range(max(a.from, b.from), min(a.to, b.to)); }

// The index-th piece of `size` out of `total`.
INLINE Range piece(long index, long size, long total) { return range(index * size, min((index + 1) * size, total)); }

// Which of W lanes, standing for c onwards, are in the range.
INLINE ints lanes_in(Range r, long c) {
    return LANES >= (int)clamp(r.from - c, 0L, (long)W) & LANES < (int)clamp(r.to - c, 0L, (long)W);
}

// Takes turns from both ends, so that any run of work-groups gets a like share of a triangle.
INLINE long balanced(long index, long count) { return index & 1 ? count - 1 - index / 2 : index / 2; }

// Fused where the device can. Level 1 must not use it; here only one device's bits have to repeat.
INLINE floats multiply_add(floats a, floats b, floats c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

INLINE Matrix matrix_at(global uchar *buffer, Shape shape, long member, long offset) {
    Matrix m = {buffer + (shape.origin + member * shape.stride + offset) * shape.size, shape};
    return m;
}

INLINE long line_start(Matrix m, long r) { return r * m.is.ld + (m.is.skew * r * (r + 1) >> 1); }

INLINE Vector line(Matrix m, long r) { return vector_at(m.start, line_start(m, r), m.is.inc, m.is.size); }

// The columns that any, and that all, of `count` lines from r on store.
INLINE Range stored_in_any(Matrix m, long r, long count) {
    return range(max(r - m.is.below, 0L), min(r + count + m.is.above, m.is.width));
}

INLINE Range stored_in_all(Matrix m, long r, long count) {
    return range(max(r + count - 1 - m.is.below, 0L), r + count > m.is.lines ? 0 : min(r + 1 + m.is.above, m.is.width));
}

INLINE Range stored(Matrix m, long r) { return stored_in_all(m, r, 1); }

#define PICKED(j) (live.lane[j] ? size == 2 ? ((global ushort *)p)[at.lane[j]] : ((global uint *)p)[at.lane[j]] : 0u)
typedef union {
    ints all;
    int lane[W];
} int_parts;

// The elements at the offsets of the live lanes, and 0 in the other lanes, for which nothing is read.
RARE void pick(floats *x, global uchar *p, int size, const ints *offsets, const ints *lanes) {
    int_parts at = {*offsets}, live = {*lanes};
    words bits = (words)(EACH_LANE(PICKED));
    *x = size == 2 ? widen(CONVERT(ushort, bits)) : AS(float, bits);
}

// W neighbours from `position` on, with 0 in the lanes that are not live. Those may hold anything, so they are
// cleared before they are converted.
INLINE floats load_live(Matrix m, long position, ints live) {
    global uchar *p = m.start + position * m.is.size;
    if (position >= m.is.begin && position + W <= m.is.end)
        return m.is.size == 2 ? widen(load_whole_ushort((global ushort *)p) & AS(ushort, CONVERT(short, live)))
                              : AS(float, load_whole_uint((global uint *)p) & AS(uint, live));
    floats x;
    ints offsets = LANES, lanes = live;
    pick(&x, p, m.is.size, &offsets, &lanes);
    return x;
}

// W elements of line r from column c on, with 0 for those that are not stored.
INLINE floats load_stored(Matrix m, long r, long c) {
    Range columns = stored(m, r);
    if (c >= columns.to || c + W <= columns.from) return 0.0f;
    return load_live(m, line_start(m, r) + c, lanes_in(columns, c));
}

INLINE bool holds(Range r, long c) { return c >= r.from && c + W <= r.to; }

// W lines of `load_stored`.
INLINE void load_tile(floats tile[W], Matrix m, long r, long c) {
    m.is.inc = 1;
    m.is.skew = 0;
    if (holds(stored_in_all(m, r, W), c) && m.is.size == 2) {
        m.is.size = 2;
        UNROLL for (int j = 0; j < W; j++) tile[j] = load(line(m, r + j), c, W);
    } else if (holds(stored_in_all(m, r, W), c)) {
        m.is.size = 4;
        UNROLL for (int j = 0; j < W; j++) tile[j] = load(line(m, r + j), c, W);
    } else {
#if CPU
        // Indexing `tile` itself in a loop would keep it out of registers above too.
        floats edge[W];
        NO_UNROLL for (int j = 0; j < W; j++) edge[j] = load_stored(m, r + j, c);
        UNROLL for (int j = 0; j < W; j++) tile[j] = edge[j];
#else
        UNROLL for (int j = 0; j < W; j++) tile[j] = load_stored(m, r + j, c);
#endif
    }
}

// Each round moves one bit of the lane's number into the line's, and the other way round.
INLINE void transpose_tile(floats tile[W]) {
    UNROLL for (int round = 1; round < W; round *= 2) {
        floats next[W];
        UNROLL for (int j = 0; j < W / 2; j++) {
            next[j] = (floats)(tile[2 * j].even, tile[2 * j + 1].even);
            next[j + W / 2] = (floats)(tile[2 * j].odd, tile[2 * j + 1].odd);
        }
        UNROLL for (int j = 0; j < W; j++) tile[j] = next[j];
    }
}
