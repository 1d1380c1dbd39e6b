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
    return (LANES >= (int)clamp(r.from - c, 0L, (long)W)) & (LANES < (int)clamp(r.to - c, 0L, (long)W));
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

typedef union {
    ints all;
    int lane[W];
} int_parts;

// `load_live` for the ends of a matrix. It reads nothing for the other lanes.
RARE void pick(floats *x, global uchar *start, long position, int size, int from, int to) {
#define PICKED(T, j) (j >= from && j < to ? ((global T *)start)[position + j] : (T)0)
#define PICKED_HALF(j) PICKED(ushort, j)
#define PICKED_FLOAT(j) PICKED(float, j)
    *x = size == 2 ? widen((halves)(EACH_LANE(PICKED_HALF))) : (floats)(EACH_LANE(PICKED_FLOAT));
}

// Masks come from a table. Given a comparison, compilers convert first and choose afterwards.
#define CLEAR(j) 0
#define SET(j) 0xffff
constant ushort STEP_MASK[2 * W] = {EACH_LANE(CLEAR), EACH_LANE(SET)};

// W neighbours from `position` on, standing for columns c onwards, with 0 for those outside `live`. Those may hold
// a signalling NaN, so they are cleared before they are converted. As in `load`, each size has its own address.
INLINE floats load_live(Matrix m, long position, Range live, long c) {
    int from = clamp(live.from - c, 0L, (long)W), to = clamp(live.to - c, 0L, (long)W);
    if (position >= m.is.begin && position + W <= m.is.end) {
        if (m.is.size == 4)
            return AS(float, load_uint((global uint *)m.start + position, 1, W) & AS(uint, lanes_in(live, c)));
        halves bits = load_ushort((global ushort *)m.start + position, 1, W);
        if (to - from < W) bits &= VLOAD(0, STEP_MASK + W - from) & ~VLOAD(0, STEP_MASK + W - to);
        return widen(bits);
    }
    floats x;
    pick(&x, m.start, position, m.is.size, from, to);
    return x;
}

// W elements of line r from column c on, with 0 for those that are not stored.
INLINE floats load_stored(Matrix m, long r, long c) {
    Range columns = stored(m, r);
    if (c >= columns.to || c + W <= columns.from) return 0.0f;
    return load_live(m, line_start(m, r) + c, columns, c);
}

INLINE bool holds(Range r, long c) { return c >= r.from && c + W <= r.to; }

// Interleaves the first or second halves of each eight lanes, which x86 and Arm do in one instruction.
#if CPU
#define ZIP(a, b, i) (halves)(ZIP_EIGHT(a.lo, b.lo, i), ZIP_EIGHT(a.hi, b.hi, i))
#else
#define ZIP(a, b, i) ZIP_EIGHT(a, b, i)
#endif
#define ZIP_EIGHT(a, b, i) (ushort8)(a.i.s0, b.i.s0, a.i.s1, b.i.s1, a.i.s2, b.i.s2, a.i.s3, b.i.s3)

// Eight columns of W lines of halves, from line r and column c on.
INLINE void load_columns(halves columns[8], Matrix m, long r, long c) {
    global const ushort *p = (global ushort *)m.start + r * m.is.ld + c;
    UNROLL for (int j = 0; j < 8; j++)
#if CPU
        columns[j] = (halves)(vload8(0, p + j * m.is.ld), vload8(0, p + (j + 8) * m.is.ld));
#else
        columns[j] = load_ushort(p + j * m.is.ld, 1, W);
#endif
    UNROLL for (int round = 0; round < 3; round++) {
        halves next[8];
        UNROLL for (int j = 0; j < 4; j++) {
            next[2 * j] = ZIP(columns[j], columns[j + 4], lo);
            next[2 * j + 1] = ZIP(columns[j], columns[j + 4], hi);
        }
        UNROLL for (int j = 0; j < 8; j++) columns[j] = next[j];
    }
}

// Gives `use` the number and the floats of each column in the W lines and columns from r and c on of an unpacked
// matrix, with 0 for what is not stored.
#define EACH_COLUMN_OF_TILE(m, r, c, use)                                                                      \
    if (m.is.size == 2 && holds(stored_in_all(m, r, W), c))                                                    \
        NO_UNROLL for (int first_ = 0; first_ < W; first_ += 8) {                                              \
            halves columns_[8];                                                                                \
            load_columns(columns_, m, r, c + first_);                                                          \
            UNROLL for (int j_ = 0; j_ < 8; j_++) use((first_ + j_), widen(columns_[j_]));                     \
        }                                                                                                      \
    else {                                                                                                     \
        uint_parts lines_[W];                                                                                  \
        NO_UNROLL_ON_CPU for (int j_ = 0; j_ < W; j_++) lines_[j_].all = AS(uint, load_stored(m, r + j_, c));  \
        NO_UNROLL_ON_CPU for (int j_ = 0; j_ < W; j_++) {                                                      \
            floats column_ = AS(float, (words)(EACH_LANE(IN_COLUMN)));                                         \
            use(j_, column_);                                                                                  \
        }                                                                                                      \
    }
#define IN_COLUMN(line) lines_[line].lane[j_]
