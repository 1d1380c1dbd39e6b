// Writes an image's patches on a processor. A work-group takes one tap of a few channels, at a run of positions.

KERNEL im2col(global const uchar *images, global ushort *outs, Im2colArgs args) {
    Conv conv = args.conv;
    Matrix image = matrix_at(images, args.image, args.image.origin);
    long taps = conv.y.taps * conv.x.taps, part = GROUP_NUMBER(args), number = take_digit(&part, taps);
    Range columns = piece(take_digit(&part, args.across), COLUMNS, range(0, args.patches.width));
    Range channels = piece(part, args.channels, range(0, conv.channels));
    Tap tap = tap_at(conv, number);
    Footprint footprints[COLUMNS / W];
    int length = columns.hi - columns.lo;
    bool is_one_run = true;
    for (int c = 0; c < length; c += W) {
        Footprint w = footprints[c / W] = footprint_of(conv, patches_at(conv, columns.lo + c), tap);
        is_one_run &= w.step == 1 && w.first == footprints[0].first + c;
    }

    for (long channel = channels.lo; channel < channels.hi; channel++) {
        global ushort *line = outs + args.patches.origin + (channel * taps + number) * args.patches.ld + columns.lo;
        // Where the padding keeps the width, a line is the image itself, shifted and masked.
        long start = channel * conv.steps[0] + footprints[0].first;
        int c = 0, whole = is_one_run && start >= 0 && start + length <= image.is.end ? length & -W : 0;
        NO_UNROLL for (global const ushort *run = (global const ushort *)image.start + start; c < whole; c += W) {
            PREFETCH(line + taps * args.patches.ld + c);
            store_whole_ushort(load_whole_ushort(run + c) & footprints[(uint)c / W].mask, line + c);
        }
        NO_UNROLL for (; c < length; c += W) {
            PREFETCH(line + taps * args.patches.ld + c);
            store_ushort(sample(image, conv, footprints + c / W, channel), line, c, 1, lanes_for(length - c));
        }
    }
}
