// Writes an image's patches on a processor. A work-group takes one tap of a few channels, at a run of positions.

KERNEL im2col(global const uchar *images, global ushort *outs, Im2colArgs args) {
    Conv conv = args.conv;
    Matrix image = matrix_at(images, args.image, args.image.origin);
    long taps = conv.y.taps * conv.x.taps, part = GROUP_NUMBER(args), number = take_digit(&part, taps);
    Range columns = piece(take_digit(&part, args.across), args.columns, range(0, args.patches.width));
    Range channels = piece(part, args.channels, range(0, conv.channels));
    Tap tap = tap_at(conv, number);
    for (long c = columns.lo; c < columns.hi; c += W) {
        Footprint footprint = footprint_of(conv, patches_at(conv, c), tap);
        for (long channel = channels.lo; channel < channels.hi; channel++) {
            long at = args.patches.origin + (channel * taps + number) * args.patches.ld + c;
            PREFETCH(outs + at + 4 * W);
            store_ushort(sample(image, conv, footprint, channel), outs, at, 1, lanes_for(columns.hi - c));
        }
    }
}
