// A factor as one task sees it, in 32-bit indices that count from the task's first outer index and its first k.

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
    int2 steps = is_general ? (int2)(0, bounds.y) : (int2)(max(outer - bounds.z, 0), min(outer + bounds.w + 1, bounds.y));
    return outer < bounds.x ? steps : (int2)0;
}

INLINE int2 outers_of(Bounds bounds, int k, const bool is_general) { return steps_of(bounds.yxwz, k, is_general); }

// Which of W lanes, standing for `from` onwards, are in a range.
INLINE int2 lanes_among(int2 span, int from) {
    return (int2)(min(max(span.lo - from, 0), W), min(max(span.hi - from, 0), W));
}
