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

#if BUILTINS
typedef ushort8 __attribute__((aligned(2))) eight_unaligned;
#define LOAD_EIGHT(p) (*(global const eight_unaligned *)(p))
#define STORE_EIGHT(v, p) (*(global eight_unaligned *)(p) = (v))
#else
#define LOAD_EIGHT(p) vload8(0, p)
#define STORE_EIGHT(v, p) vstore8(v, 0, p)
#endif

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

// Interleaves the lower or the upper elements within each 16 bytes, which x86 and Arm do in one instruction.
#if BUILTINS
#define SHUFFLED(T, a, b, ...) __builtin_shufflevector(as_##T(a), as_##T(b), __VA_ARGS__)
#else
#define SHUFFLED(T, a, b, ...) shuffle2(as_##T(a), as_##T(b), (T)(__VA_ARGS__))
#endif
#define ZIP_16(a, b, i)                                                                                        \
    SHUFFLED(ushort16, a, b, i, i + 16, i + 1, i + 17, i + 2, i + 18, i + 3, i + 19, i + 8, i + 24, i + 9, i + 25, \
             i + 10, i + 26, i + 11, i + 27)
#define ZIP_32(a, b, i) as_ushort16(SHUFFLED(uint8, a, b, i, i + 8, i + 1, i + 9, i + 4, i + 12, i + 5, i + 13))
#define ZIP_64(a, b, i) as_ushort16(SHUFFLED(ulong4, a, b, i, i + 4, i + 2, i + 6))

// Transposes the two squares of 8 by 8 that the vectors' lower and upper halves make.
INLINE void turn(halves eight[8]) {
    halves pairs[8], fours[8];
    UNROLL for (int j = 0; j < 8; j += 2) pairs[j] = ZIP_16(eight[j], eight[j + 1], 0), pairs[j + 1] = ZIP_16(eight[j], eight[j + 1], 4);
    UNROLL for (int j = 0; j < 4; j++) {
        int from = j / 2 * 4 + j % 2;
        fours[2 * j] = ZIP_32(pairs[from], pairs[from + 2], 0), fours[2 * j + 1] = ZIP_32(pairs[from], pairs[from + 2], 2);
    }
    UNROLL for (int j = 0; j < 4; j++) eight[2 * j] = ZIP_64(fours[j], fours[j + 4], 0), eight[2 * j + 1] = ZIP_64(fours[j], fours[j + 4], 1);
}

// These move eight columns of W lines that are `ld` apart.
INLINE void load_turned(halves *columns, global const ushort *p, long ld) {
    halves eight[8];
    UNROLL for (int j = 0; j < 8; j++) eight[j] = (halves)(LOAD_EIGHT(p + j * ld), LOAD_EIGHT(p + (j + 8) * ld));
    turn(eight);
    UNROLL for (int j = 0; j < 8; j++) columns[j] = eight[j];
}

INLINE void store_turned(const halves *columns, global ushort *p, long ld) {
    halves eight[8];
    UNROLL for (int j = 0; j < 8; j++) eight[j] = columns[j];
    turn(eight);
    UNROLL for (int j = 0; j < 8; j++) STORE_EIGHT(eight[j].lo, p + j * ld);
    UNROLL for (int j = 0; j < 8; j++) STORE_EIGHT(eight[j].hi, p + (j + 8) * ld);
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
