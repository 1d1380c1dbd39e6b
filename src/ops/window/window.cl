// Windows that stay within one channel: DEPTHWISE convolution, POOL_MAX and POOL_MEAN.
//
// The lanes of a vector are neighbouring outputs, either of one row or, with `lanes_on_channels`, of one pixel.

typedef BITS(X_TYPE) Element;
typedef VECTOR(BITS(X_TYPE)) Bits;

#define AT(image, n, channel, row, column)                                                                     \
    (image.origin + (n) * image.steps[0] + (channel) * image.steps[1] + (row) * image.steps[2] +               \
     (column) * image.steps[3])
#define LANE_STEP(image) (args.lanes_on_channels ? image.steps[1] : image.steps[3])
// How far the windows of neighbouring lanes are apart, in columns and in x's memory.
#define LANE_COLUMNS (args.lanes_on_channels ? 0 : args.across.stride)
#define LANE_PIXELS (args.lanes_on_channels ? args.x.steps[1] : args.x.steps[3] * args.across.stride)
#define LANE_WEIGHTS (args.lanes_on_channels ? args.weights.steps[1] : 0)

// Where the window of an output starts.
#define CORNER(axis, output) ((output) * axis.stride - axis.pad)

#define value_of FLOATS_OF(X_TYPE)

#if POOL_MAX
// Maxima are taken of integers that rise with the value: from minus infinity, through -0 and +0, to all the NaNs.
#if X_TYPE == F32
#define RANK int
#else
#define RANK short
#endif
typedef VECTOR(RANK) Total;
#define PADDING ((Element)(X_TYPE == F32 ? 0xff800000 : X_TYPE == BF16 ? 0xff80 : 0xfc00))
#define NEGATIVE_NANS ((Element)~PADDING)
#define MAGNITUDE ((Element)((Element)-1 >> 1))

INLINE Bits mirrored(Bits x) { return x ^ (AS(BITS(X_TYPE), AS(RANK, x) >> (RANK)(8 * sizeof(RANK) - 1)) & MAGNITUDE); }
INLINE Total term_of(Bits x) { return AS(RANK, mirrored(x) - NEGATIVE_NANS); }
INLINE Total with_term(Total total, Total term, floats weight) { return max(total, term); }
INLINE floats result_of(Total total, floats terms) {
    return value_of(mirrored(AS(BITS(X_TYPE), total) + NEGATIVE_NANS));
}
#else
typedef floats Total;
#define PADDING ((Element)0)

INLINE Total term_of(Bits x) { return value_of(x); }
#if DEPTHWISE
INLINE Total with_term(Total total, Total term, floats weight) { return multiply_add(term, weight, total); }
INLINE floats result_of(Total total, floats terms) { return total; }
#else
INLINE Total with_term(Total total, Total term, floats weight) { return total + term; }
INLINE floats result_of(Total total, floats terms) { return total / terms; }
#endif
#endif

#define NO_TOTAL term_of((Bits)PADDING)

// Which of `count` lanes, `apart` columns from each other, are inside the image. The spare lanes repeat the last.
INLINE ints are_inside(int column, int apart, int count, int width) {
    return AS(uint, column + min(LANES, (ints)(count - 1)) * apart) < (uint)width;
}

// A window along one axis: its corner, the image's size, its taps and their dilation.
#define SPAN(axis, output) ((int4)(CORNER(axis, output), axis.size, axis.taps, axis.dilation))

// A mean adds runs of this many terms, and keeps what joining the runs loses.
#define RUN 64

// One vector of windows, of any size and with any steps. `pixels` and `weights` hold where the first lane's first tap
// is, and the steps to the next lane, row and column.
INLINE floats any_windows(global const Element *xs, long4 pixels, global const uchar *ws, int weight_type,
                          long4 weights, int4 down, int4 across, int apart, int count) {
    Total total = NO_TOTAL;
    floats earlier = 0.0f, lost = 0.0f;
    ints terms = 0;
    NO_UNROLL for (int i = 0, j = 0, taken = 1; i < down.z; taken++) {
        ints live = (uint)(down.x + i * down.w) < (uint)down.y
            ? are_inside(across.x + j * across.w, apart, count, across.y) : 0;
        long at = pixels.x + i * down.w * pixels.z + j * across.w * pixels.w;
#define PIXEL(lane, name) (live.name ? xs[at + min(lane, count - 1) * pixels.y] : PADDING)
        Bits x = !CPU && all(live) ? LOAD(X_TYPE)(xs, at, pixels.y, count) : (Bits)(EACH_LANE(PIXEL));
        floats weight = 0.0f;
        if (DEPTHWISE)
            weight = load_floats(ws, weight_type, weights.x + i * weights.z + j * weights.w, weights.y, count);
        total = with_term(total, term_of(x), weight);
        terms -= live;
        if (++j == across.z) j = 0, i++;
#if POOL_MEAN
        if (taken % RUN == 0) {
            floats sum = earlier + total;
            lost += ERROR_OF_SUM(earlier, total, sum);
            earlier = sum, total = 0.0f;
        }
#endif
    }
#if POOL_MEAN
    // With an infinity about, what was lost is NaN.
    total = (lost == lost ? lost : 0.0f) + total + earlier;
#endif
    return result_of(total, CONVERT(float, terms));
}

#define ANY_WINDOWS(n, channel, row, column, count)                                                            \
    any_windows(xs, (long4)(AT(args.x, n, channel, CORNER(args.down, row), CORNER(args.across, column)), LANE_PIXELS, \
                            args.x.steps[2], args.x.steps[3]),                                                 \
                ws, args.weights.ty,                                                                           \
                (long4)(AT(args.weights, 0, channel, 0, 0), LANE_WEIGHTS, args.weights.steps[2],               \
                        args.weights.steps[3]),                                                                \
                SPAN(args.down, row), SPAN(args.across, column), LANE_COLUMNS, count)

#define FUSED_AT(image, n, channel, row, column) image.ty, AT(image, n, channel, row, column), LANE_STEP(image)
#define FINISH_WINDOWS(x, n, channel, row, column, count)                                                      \
    store_floats(!DEPTHWISE ? x                                                                                \
                            : fuse(x, FUSED_AT(args.bias, n, channel, row, column), 1.0f,                      \
                                   FUSED_AT(args.addend, n, channel, row, column), args.rectifies, count,      \
                                   WITH_FUSED_BUFFERS),                                                        \
                 ys, Y_TYPE, AT(args.y, n, channel, row, column), LANE_STEP(args.y), count)

#define WINDOW_BUFFERS global const Element *xs, global const uchar *ws, global uchar *ys, FUSED_BUFFERS
