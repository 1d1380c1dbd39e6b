// How a processor reads a matrix: along its lines, or turned.

typedef struct {
    global const uchar *start;
    Shape is;
} Matrix;

// The matrix whose origin is element `origin` of the buffer.
INLINE Matrix matrix_at(global const uchar *buffer, Shape shape, long origin) {
    Matrix m;
    m.start = buffer + origin * BYTES(shape.ty);
    m.is = shape;
    return m;
}

INLINE global const uchar *address(Matrix m, long at) { return m.start + at * BYTES(m.is.ty); }

INLINE bool holds(Range r, long c) { return c >= r.lo && c + W <= r.hi; }

// W neighbours from `at` on.
INLINE floats load_whole(Matrix m, long at) { return load_floats(m.start, m.is.ty, at, 1, W); }

// Half as many.
INLINE float8 load_eight(Matrix m, long at) {
    if (m.is.ty == F32) return vload8(0, (global const float *)m.start + at);
    ushort8 bits = LOAD_EIGHT((global const ushort *)m.start + at);
    return widen_as(m.is.ty, (halves)(bits, bits)).lo;
}

// W elements of line r from column c on, with 0 for those outside `columns`.
INLINE floats load_within(Matrix m, long r, long c, Range columns) {
    return load_live(m.start, m.is.ty, PLACE(m.is, r, c), lanes_in(columns, c), READABLE(m.is, 0));
}

// The same, with 0 for those that are not stored.
INLINE floats load_stored(Matrix m, long r, long c) {
    Range columns = STORED(m.is, r);
    if (c >= columns.hi || c + W <= columns.lo) return 0.0f;
    return load_within(m, r, c, columns);
}

// Eight columns of W lines of halves, from line r and column c on.
INLINE void load_columns(halves columns[8], Matrix m, long r, long c) {
    load_turned(columns, (global const ushort *)m.start + r * m.is.ld + c, m.is.ld);
}

// Gives `use` the number and the floats of each column in the W lines and columns from r and c on of an unpacked
// matrix, with 0 for what is not stored.
#define EACH_COLUMN_OF_TILE(m, r, c, use)                                                                      \
    if (m.is.ty == F16 && holds(STORED_IN_ALL(m.is, r, W), c))                                                 \
        NO_UNROLL for (int first_ = 0; first_ < W; first_ += 8) {                                              \
            halves columns_[8];                                                                                \
            load_columns(columns_, m, r, c + first_);                                                          \
            UNROLL for (int j_ = 0; j_ < 8; j_++) use((first_ + j_), widen(columns_[j_]));                     \
        }                                                                                                      \
    else {                                                                                                     \
        uint_lanes lines_[W];                                                                                  \
        NO_UNROLL for (int j_ = 0; j_ < W; j_++) lines_[j_].all = AS(uint, load_stored(m, r + j_, c));         \
        NO_UNROLL for (int j_ = 0; j_ < W; j_++) {                                                             \
            floats column_ = AS(float, (words)(EACH_LANE(IN_COLUMN)));                                         \
            use(j_, column_);                                                                                  \
        }                                                                                                      \
    }
#define IN_COLUMN(line, name) lines_[line].lane[j_]
