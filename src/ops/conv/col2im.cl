// Adds patches to the pixels that they stand for. Pixels that are a stride apart are seen by the same taps, from
// neighbouring patches, so a vector's lanes are such pixels.

// Which taps see any of `count` pixels that are a stride apart, from p on, counted from the padding's edge: .x is the
// first tap, .y the last, and .z the step between them. .w is the patch in which the first sees p.
INLINE int4 taps_seeing(int p, int count, int taps, int stride, int dilation, int outputs, int divisor, int inverse) {
    int period = stride / divisor, beyond_last_patch = p - (outputs - 1) * stride;
    int lowest = beyond_last_patch > 0 ? (beyond_last_patch - 1) / dilation + 1 : 0;
    int highest = p % divisor ? -1 : min(taps - 1, (p + (count - 1) * stride) / dilation);
    int first = lowest + (period > 1 ? (int)(((long)(p / divisor) * inverse + (long)lowest * (period - 1)) % period) : 0);
    return (int4)(first, highest, period, first <= highest ? (p - first * dilation) / stride : 0);
}

#define TAPS_SEEING(axis, pixel, count)                                                                        \
    taps_seeing(pixel + args.conv.axis.pad, count, args.conv.axis.taps, args.conv.axis.stride, args.conv.axis.dilation, \
                args.conv.axis.outputs, args.axis.divisor, args.axis.inverse)

// Walks those taps, with the patch in which each sees the first pixel.
#define EACH_TAP(axis, tap, patch)                                                                             \
    for (int tap = axis##_taps.x, patch = axis##_taps.w; tap <= axis##_taps.y; tap += axis##_taps.z, patch -= axis##_retreat)

KERNEL col2im(global const uchar *patches, global uchar *image, Col2imArgs args) {
    int stride = args.conv.x.stride, taps = args.conv.y.taps * args.conv.x.taps;
    int y_retreat = args.conv.y.dilation / args.y.divisor, x_retreat = args.conv.x.dilation / args.x.divisor;
    for (int turn = 0; turn < args.turns; turn++) {
        long number = (GROUP_NUMBER(args) * GROUP + ITEM) * args.turns + turn;
        int phase = take_digit(&number, args.phases);
        long x = phase + take_digit(&number, args.runs) * args.run * stride;
        int y = take_digit(&number, args.conv.y.size);
        Range channels = piece(number, args.channels, range(0, args.conv.channels));
        if (x >= args.conv.x.size || is_empty(channels)) continue;
        int pixels = min((args.conv.x.size - 1 - (int)x) / stride + 1, (int)args.run);
        int4 y_taps = TAPS_SEEING(y, y, 1), x_taps = TAPS_SEEING(x, (int)x, pixels);

        for (long channel = channels.lo; channel < channels.hi; channel++)
            for (int done = 0; done < pixels; done += W) {
                floats sum = 0.0f;
                EACH_TAP(y, y_tap, row) EACH_TAP(x, x_tap, column) {
                    int tap = y_tap * args.conv.x.taps + x_tap;
                    long line = channel * taps + (args.conv.flipped ? taps - 1 - tap : tap);
                    long at = args.patches.origin + line * args.patches.ld + row * args.conv.x.outputs + column + done;
                    int2 live = (int2)(min(max(-column - done, 0), W), min(max(args.conv.x.outputs - column - done, 0), W));
                    sum += load_live(patches, F16, at, live, READABLE(args.patches, args.patches.origin));
                }
                long at = args.image.origin + (channel * args.conv.y.size + y) * args.image.ld + x + (long)done * stride;
                finish(sum, (float2)1.0f, false, image, F16, at, stride, min(pixels - done, W));
            }
    }
}
