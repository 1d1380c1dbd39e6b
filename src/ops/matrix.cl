// Matrices as lines. Layout, transposition, bands, triangles and packing are all in the Shape, which view/matrix.rs
// describes.

INLINE long line_start(long ld, long skew, long r) { return r * ld + (skew * r * (r + 1) >> 1); }

// How far element c of line r is from the matrix's origin.
#define PLACE(shape, r, c) (line_start(shape.ld, shape.skew, r) + (c) * shape.inc)

// The columns that any, and that all, of `count` lines from r on store.
#define STORED_IN_ANY(shape, r, count) range(max((r) - shape.below, 0L), min((r) + (count) + shape.above, shape.width))
#define STORED_IN_ALL(shape, r, count)                                                                         \
    range(max((r) + (count) - 1 - shape.below, 0L),                                                            \
          (r) + (count) > shape.lines ? 0 : min((r) + 1 + shape.above, shape.width))
#define STORED(shape, r) STORED_IN_ALL(shape, r, 1)

// What a load may touch, of a matrix whose origin is element `origin` of its buffer.
#define READABLE(shape, origin) range((origin) + shape.begin, (origin) + shape.end)

// Takes turns from both ends, so that any run of work-groups gets a like share of a triangle.
INLINE long balanced(long index, long count) { return index & 1 ? count - 1 - index / 2 : index / 2; }

// `count` elements of a line that may have an increment. The spare lanes hold nothing that would raise an exception.
INLINE floats load_line(global const uchar *buffer, int type, long at, long inc, int count, Range readable) {
    return !CPU && inc == 1 ? load_live(buffer, type, at, (int2)(0, count), readable)
                            : load_floats(buffer, type, at, inc, count);
}
