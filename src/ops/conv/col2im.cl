// Adds patches to the pixels that they stand for. Pixels that are a stride apart are seen by the same taps, from
// neighbouring patches, so a tile is made of such pixels, both down and across. Its sums are at most SUMS vectors.

// Which taps see any of `count` pixels that are a stride apart, from p on, counted from the padding's edge: .x is the
// first tap, .y the last, and .z the step between them. .w is the patch in which the first sees p.
INLINE int4 taps_seeing(int p, int count, int taps, int stride, int dilation, int outputs, int divisor, int inverse) {
    int period = stride / divisor, beyond_last_patch = p - (outputs - 1) * stride;
    int lowest = beyond_last_patch > 0 ? (beyond_last_patch - 1) / dilation + 1 : 0;
    int highest = p % divisor ? -1 : min(taps - 1, (p + (count - 1) * stride) / dilation);
    int first =
        lowest + (period > 1 ? (int)(((long)(p / divisor) * inverse + (long)lowest * (period - 1)) % period) : 0);
    return (int4)(first, highest, period, first <= highest ? (p - first * dilation) / stride : 0);
}

#define TAPS_SEEING(axis, pixel, count)                                                                        \
    taps_seeing(pixel + args.conv.axis.pad, count, args.conv.axis.taps, args.conv.axis.stride,                 \
                args.conv.axis.dilation, args.conv.axis.outputs, args.axis.divisor, args.axis.inverse)

// Walks those taps, with the patch in which each sees the first pixel.
#define EACH_TAP(axis, tap, patch)                                                                             \
    for (int tap = axis##_taps.x, patch = axis##_taps.w; tap <= axis##_taps.y; tap += axis##_taps.z,           \
         patch -= axis##_retreat)

// Takes a tile's first pixel along an axis off the tile's number.
INLINE long take_first_pixel(long *number, int phases, int runs, long pixels_apart) {
    long phase = take_digit(number, phases);
    return phase + take_digit(number, runs) * pixels_apart;
}

#define FIRST_PIXEL(axis)                                                                                      \
    take_first_pixel(&number, args.axis.phases, args.axis.runs, (long)args.axis.run * args.conv.axis.stride)
#define PIXELS_FROM(axis) min((args.conv.axis.size - 1 - (int)axis) / args.conv.axis.stride + 1, args.axis.run)

// A lone vector has a constant index.
#define SUM(r, v) sums[SUMS > 1 ? (v) * rows + (r) : 0]
#define EACH_VECTOR for (int v = 0; v < (SUMS > 1 ? (pixels + W - 1) / W : 1); v++)

KERNEL col2im(global const uchar *patches, global uchar *image, Col2imArgs args) {
    int taps = args.conv.y.taps * args.conv.x.taps, outputs = args.conv.x.outputs;
    int y_retreat = args.conv.y.dilation / args.y.divisor, x_retreat = args.conv.x.dilation / args.x.divisor;
    long number = GROUP_NUMBER(args) * GROUP + ITEM, x = FIRST_PIXEL(x), y = FIRST_PIXEL(y);
    Range channels = piece(number, args.channels, range(0, args.conv.channels));
    if ((x >= args.conv.x.size) | (y >= args.conv.y.size)) return;
    int pixels = PIXELS_FROM(x), rows = SUMS > 1 ? PIXELS_FROM(y) : 1;
    int4 y_taps = TAPS_SEEING(y, (int)y, rows), x_taps = TAPS_SEEING(x, (int)x, pixels);

    for (long channel = channels.lo; channel < channels.hi; channel++) {
        floats sums[SUMS];
        long corner = args.image.origin + (channel * args.conv.y.size + y) * args.image.ld + x;
#define PIXEL_AT(r, v) (corner + (long)(r) * args.conv.y.stride * args.image.ld + (long)(v) * W * args.conv.x.stride)
        for (int r = 0; r < rows; r++) EACH_VECTOR {
            PREFETCH((global ushort *)image + PIXEL_AT(r, v));
            SUM(r, v) = 0.0f;
        }
        EACH_TAP(y, y_tap, row) EACH_TAP(x, x_tap, column) {
            int tap = y_tap * args.conv.x.taps + x_tap;
            long line = channel * taps + (args.conv.flipped ? taps - 1 - tap : tap);
            EACH_VECTOR {
                int left = column + v * W;
                int2 live = (int2)(min(max(-left, 0), W), min(max(outputs - left, 0), W));
                // Each of these taps sees a lone row.
                int2 seen = SUMS > 1 ? (int2)(max(-row, 0), min(args.conv.y.outputs - row, rows)) : (int2)(0, 1);
                long at = args.patches.origin + line * args.patches.ld + (long)(row + seen.lo) * outputs + left;
                Range readable = READABLE(args.patches, args.patches.origin);
#if CPU
                // Away from the ends of the patches, all rows are read in the same way.
                if (at >= readable.lo && at + (long)(seen.hi - seen.lo) * outputs + W <= readable.hi) {
                    halves mask = mask_from_table(live);
                    NO_UNROLL for (int r = seen.lo; r < seen.hi; r++, at += outputs) {
                        PREFETCH((global const ushort *)patches + at + x_taps.z * args.patches.ld);
                        SUM(r, v) += widen(load_whole_ushort((global const ushort *)patches + at) & mask);
                    }
                    continue;
                }
#endif
                NO_UNROLL for (int r = seen.lo; r < seen.hi; r++, at += outputs)
                    SUM(r, v) += load_live(patches, F16, at, live, readable);
            }
        }
        for (int r = 0; r < rows; r++) EACH_VECTOR
            finish(SUM(r, v), (float2)1.0f, false, image, F16, PIXEL_AT(r, v), args.conv.x.stride,
                   min(pixels - v * W, W));
    }
}
