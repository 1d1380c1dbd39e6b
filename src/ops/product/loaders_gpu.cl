// A factor as one task sees it, in 32-bit indices that count from the task's first outer index and its first k.

#ifndef ALIGNED_LOADER
#define ALIGNED_LOADER 0
#endif
#ifndef STRUCTURED_LOADER
#define STRUCTURED_LOADER 0
#endif
#ifndef PATCHES_LOADER
#define PATCHES_LOADER 0
#endif

// .x outer indices and .y steps of k, of which it stores k from outer - .z to outer + .w.
typedef int4 Bounds;

INLINE int near(long distance) { return (int)clamp(distance, -0x20000000L, 0x20000000L); }

INLINE Bounds bounds_of(Range outers, Range k, long2 reach) {
    long lead = outers.lo - k.lo;
    return (Bounds)(near(outers.hi - outers.lo), near(k.hi - k.lo), near(reach.lo - lead), near(reach.hi + lead));
}

// The k that is stored for an outer index, and the outer indices that are stored for a k. The corners of a general
// factor are never cut off.
INLINE int2 steps_of(Bounds bounds, int outer, const bool is_general) {
    int2 steps = is_general ? (int2)(0, bounds.y)
        : (int2)(max(outer - bounds.z, 0), min(outer + bounds.w + 1, bounds.y));
    return outer < bounds.x ? steps : (int2)0;
}

INLINE int2 outers_of(Bounds bounds, int k, const bool is_general) { return steps_of(bounds.yxwz, k, is_general); }

// Which of W lanes, standing for `from` onwards, are in a range.
INLINE int2 lanes_among(int2 span, int from) {
    return (int2)(min(max(span.lo - from, 0), W), min(max(span.hi - from, 0), W));
}

// The current term's value of an expression in `factor`, without indexing the arguments by a variable.
#define OF_TERM(factors, value) (STRUCTURED_LOADER && term ? value(factors[1]) : value(factors[0]))
#define TYPE_OF(factor) (int)factor.shape.ty
#define LD_OF(factor) factor.shape.ld
#define IS_ALONG_K(factor) factor.along_k
#define MEMBER_ORIGIN(factor) ORIGIN_OF(factor, members, task.w)
#define READABLE_OF(factor) READABLE(factor.shape, MEMBER_ORIGIN(factor))

// Declares what `fetch` needs to know of the factor `f`, which is a or b.
#define OPEN_FACTOR(f, outers)                                                                                 \
    global const uchar *f##_buffer = OF_TERM(args.f, BUFFER_OF);                                               \
    bool f##_along_k = OF_TERM(args.f, IS_ALONG_K);                                                            \
    long f##_ld = OF_TERM(args.f, LD_OF);                                                                      \
    long f##_start =                                                                                           \
        OF_TERM(args.f, MEMBER_ORIGIN) + (f##_along_k ? outers.lo * f##_ld + k.lo : k.lo * f##_ld + outers.lo); \
    Range f##_readable = OF_TERM(args.f, READABLE_OF);                                                         \
    Bounds f##_bounds = bounds_of(outers, k, OF_TERM(args.f, REACH_OF))

// Declares both factors, the part `k` of the slice that the term reaches, and the steps of it that both store in full.
#define OPEN_TERM(slice, rows, columns)                                                                        \
    Range k = slice;                                                                                           \
    int2 filled_steps = 0;                                                                                     \
    if (STRUCTURED_LOADER) {                                                                                   \
        long2 a_reach = OF_TERM(args.a, REACH_OF), b_reach = OF_TERM(args.b, REACH_OF);                        \
        k = reached(reached(slice, a_reach, rows), b_reach, columns);                                          \
        k.lo &= -args.granule;                                                                                 \
        Range whole = filled(filled(range(k.lo, k.hi + DEPTH), a_reach, rows), b_reach, columns);              \
        filled_steps = (int2)(near(whole.lo - k.lo), near(whole.hi - k.lo));                                   \
    }                                                                                                          \
    OPEN_FACTOR(a, rows);                                                                                      \
    OPEN_FACTOR(b, columns)

// Whether no diagonal runs through the DEPTH steps from `top` on.
#define IS_FILLED(top) (!STRUCTURED_LOADER || ((top) >= filled_steps.lo && (top) + DEPTH <= filled_steps.hi))

#if PATCHES_LOADER
// The bits of the W elements of B from `corner` on, where B is an image.
#define PATCHES_AT(corner)                                                                                     \
    patches_at(second + MEMBER_ORIGIN(args.b[0]) * BYTES(IMAGE_TYPE), b_bounds, k.lo, columns.lo, corner,      \
               GEOMETRY_OF(args.conv))

INLINE words patches_at(global const uchar *image, Bounds bounds, long first_k, int first_column, int2 corner,
                        GEOMETRY) {
    int count = corner.y < bounds.y ? bounds.x - corner.x : 0;
    long line = first_k + corner.y;
    int column = first_column + corner.x;
    return count > 0 ? sample_bits(image, BYTES(IMAGE_TYPE), line, column, count, WITH_GEOMETRY) : (words)0;
}
#endif
