// The end of every matrix routine. `out` is an Output, which epilogue.rs describes.

// The origin of one member's output, or of its partial sums for one slice.
#define OUTPUT_ORIGIN(out, members, member, slice)                                                             \
    (out.shape.origin + strided_offset(member, out.shape.stride, out.period, out.jump) + (slice) * out.slice_stride + \
     (out.is_listed ? LISTED_MEMBER(members, member).offsets[2] : 0))

// alpha and beta. The host's alpha of 0 says that there are no terms, whatever the list has.
#define OUTPUT_SCALARS(out, members, member)                                                                   \
    (out.is_listed ? (float2)(is_zero(out.alpha) ? 0.0f : LISTED_MEMBER(members, member).alpha,                \
                              LISTED_MEMBER(members, member).beta)                                             \
                   : (float2)(out.alpha, out.beta))

INLINE floats with_old(floats sum, float alpha, float beta, floats old) {
    return is_zero(alpha) ? beta * old : multiply_add(alpha, sum, beta * old);
}

// alpha sum + beta old for `count` elements, where a scalar of 0 drops its term.
INLINE floats scaled(floats sum, float2 scalars, bool old_is_term, global const uchar *buffer, int type, long at,
                     long inc, int count) {
    float alpha = scalars.x, beta = scalars.y;
    // The spare lanes repeat a real one, so that they raise nothing of their own.
    sum = LANES < count ? sum : (floats)sum.s0;
    floats result = 0.0f;
    if (old_is_term | !is_zero(beta)) {
        floats old = load_floats(buffer, type, at, inc, count);
        old = LANES < count ? old : (floats)old.s0;
        if (old_is_term) result = alpha * (sum + old);
        else result = with_old(sum, alpha, beta, old);
    } else if (!is_zero(alpha)) {
        result = alpha * sum;
    }
    return result;
}

INLINE void finish(floats sum, float2 scalars, bool old_is_term, global uchar *buffer, int type, long at, long inc,
                   int count) {
    store_floats(scaled(sum, scalars, old_is_term, buffer, type, at, inc, count), buffer, type, at, inc, count);
}

// What fusion.rs describes. Each is NULL unless it is used.
#define FUSED_BUFFERS global const uchar *biases, global const uchar *addends, global const ushort *table
#define WITH_FUSED_BUFFERS biases, addends, table

#if CPU
RARE void load_anyhow(floats *x, global const uchar *buffer, int type, long at, long inc, int count) {
    *x = load_floats(buffer, type, at, inc, count);
}

// `load_floats`, with only the usual cases inlined.
INLINE floats load_fused(global const uchar *buffer, int type, long at, long inc, int count) {
    if (type == F16 && inc == 1 && count == W) return load_floats(buffer, F16, at, 1, W);
    if (type == F16 && inc == 0) return load_floats(buffer, F16, at, 0, W);
    floats x;
    load_anyhow(&x, buffer, type, at, inc, count);
    return x;
}
#else
#define load_fused load_floats
#endif

// Rounding keeps the sign, so this may come before it. Everything from -0 to minus infinity becomes 0.
INLINE floats rectified(floats x) { return AS(int, x) <= (int)0xff800000 ? 0.0f : x; }

// A table's entries are halves, which the store's rounding leaves as they are.
INLINE floats activated(floats x, bool rectifies, global const ushort *table) {
    return table ? widen(look_up(table, narrow(x))) : rectifies ? rectified(x) : x;
}

// activation(x + bias + beta addend) for `count` elements.
INLINE floats fuse(floats x, int bias_type, long bias_at, long bias_inc, float beta, int addend_type, long addend_at,
                   long addend_inc, bool rectifies, int count, FUSED_BUFFERS) {
    if (bias_type) x += load_fused(biases, bias_type, bias_at, bias_inc, count);
    if (addend_type) x = multiply_add(beta, load_fused(addends, addend_type, addend_at, addend_inc, count), x);
    return activated(LANES < count ? x : (floats)x.s0, rectifies, table);
}

#define FUSED_PLACE(out, steps, member, r, c)                                                                  \
    (steps.origin + strided_offset(member, steps.stride, out.period, steps.jump) + (r) * steps.ld + (c) * steps.inc)

// Finishes `count` elements of a member's line r from column c on. FUSED_BUFFERS have to be in scope.
#define FINISH_MEMBER(out, buffer, origin, scalars, member, sum, r, c, count)                                  \
    do {                                                                                                       \
        long at_ = (origin) + PLACE(out.shape, r, c);                                                          \
        floats result_ = scaled(sum, scalars, out.old_is_term, buffer, out.shape.ty, at_, out.shape.inc, count); \
        if (out.is_fused)                                                                                      \
            result_ = fuse(result_, out.fused.bias_type, FUSED_PLACE(out, out.fused.bias, member, r, c),       \
                           out.fused.bias.inc, out.fused.beta, out.fused.addend_type,                          \
                           FUSED_PLACE(out, out.fused.addend, member, r, c), out.fused.addend.inc,             \
                           out.fused.rectifies, count, WITH_FUSED_BUFFERS);                                    \
        store_floats(result_, buffer, out.shape.ty, at_, out.shape.inc, count);                                \
    } while (0)

// The same in a core, for the member of its `task`.
#define FINISH(out, buffer, origin, scalars, sum, r, c, count)                                                 \
    FINISH_MEMBER(out, buffer, origin, scalars, task.w, sum, r, c, count)

// Whether `columns` are a whole tile's `side`, and these rows store them all, as neighbours and with nothing fused.
// FINISH_PLAIN then takes a vector of them, with far less to decide.
#define IS_PLAIN_TILE(out, rows, columns, side)                                                                \
    (!out.is_fused & (out.shape.inc == 1) & (out.shape.skew == 0) &                                            \
     (length_of(overlap(STORED_IN_ALL(out.shape, rows.lo, rows.hi - rows.lo), columns)) == side))
#define FINISH_PLAIN(out, buffer, origin, scalars, sum, r, c)                                                  \
    finish(sum, scalars, out.old_is_term, buffer, out.shape.ty, (origin) + (r) * out.shape.ld + (c), 1, W)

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
            FINISH(out, buffer, origin, scalars, without_first(sum, live_.lo), r, (c) + live_.lo,              \
                   live_.hi - live_.lo);                                                                       \
    } while (0)
