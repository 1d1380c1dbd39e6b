// The end of every matrix routine. `out` is an Output, which epilogue.rs describes.

// The origin of one member's output, or of its partial sums for one slice.
#define OUTPUT_ORIGIN(out, members, member, slice)                                                             \
    (out.shape.origin + (member) * out.shape.stride + (slice) * out.slice_stride +                             \
     (out.is_listed ? offset_of(members, member, 2) : 0))

// alpha and beta. The host's alpha of 0 says that there are no terms, whatever the list has.
#define OUTPUT_SCALARS(out, members, member)                                                                   \
    (out.is_listed ? (float2)(is_zero(out.alpha) ? 0.0f : members[member].alpha, members[member].beta)         \
                   : (float2)(out.alpha, out.beta))

// Stores alpha sum + beta old in `count` elements, where a scalar of 0 drops its term.
INLINE void finish(floats sum, float2 scalars, bool old_is_term, global uchar *buffer, int type, long at, long inc,
                   int count) {
    float alpha = scalars.x, beta = scalars.y;
    // The spare lanes repeat a real one, so that they raise nothing of their own.
    sum = LANES < count ? sum : (floats)sum.s0;
    floats result = 0.0f;
    if (old_is_term || !is_zero(beta)) {
        floats old = load_floats(buffer, type, at, inc, count);
        old = LANES < count ? old : (floats)old.s0;
        if (old_is_term) result = alpha * (sum + old);
        else result = is_zero(alpha) ? beta * old : multiply_add(alpha, sum, beta * old);
    } else if (!is_zero(alpha)) {
        result = alpha * sum;
    }
    store_floats(result, buffer, type, at, inc, count);
}

// Finishes `count` elements of line r from column c on.
#define FINISH(out, buffer, origin, scalars, sum, r, c, count)                                                 \
    finish(sum, scalars, out.old_is_term, buffer, out.shape.ty, (origin) + PLACE(out.shape, r, c), out.shape.inc, count)

// Moves the lanes down by `skipped` places, one at a time: a variable shuffle would go through memory.
INLINE floats without_first(floats sum, int skipped) {
    NO_UNROLL for (; skipped > 0; skipped--) sum = NEXT_LANES(sum);
    return sum;
}

// Finishes those of W elements of line r, from column c on, that the output stores and that are among `columns`.
#define FINISH_STORED(out, buffer, origin, scalars, sum, r, c, columns)                                        \
    do {                                                                                                       \
        int2 live_ = lanes_in(overlap(STORED(out.shape, r), columns), c);                                      \
        if (live_.lo < live_.hi)                                                                               \
            FINISH(out, buffer, origin, scalars, without_first(sum, live_.lo), r, (c) + live_.lo, live_.hi - live_.lo); \
    } while (0)
