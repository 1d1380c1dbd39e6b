// Writes an image's patches. An item takes one tap at W output positions at a time through a few channels.

typedef struct {
    Shape image, patches;
    Conv conv;
    // A work-group takes one tap of `channels` channels by `columns` positions, which is one of `across` parts.
    long channels, columns, across;
} Args;

KERNEL im2col(global uchar *images, global uchar *outs, Args args) {
    Conv conv = args.conv;
    Matrix image = matrix_at(images, args.image, 0, 0);
    long taps = conv.y.taps * conv.x.taps, part = get_group_id(0) / taps, number = get_group_id(0) - part * taps;
    Range channels = piece(part / args.across, args.channels, conv.channels);
    Range columns = piece(part % args.across, args.columns, args.patches.width);
    Tap tap = tap_at(conv, number);
    for (long c = columns.from + get_local_id(0) * W; c < columns.to; c += GROUP * W) {
        Patches patches = patches_at(conv, c);
        Window window = window_of(conv, patches, tap);
        for (long channel = channels.from; channel < channels.to; channel++) {
            long row = channel * taps + number;
            global ushort *to = (global ushort *)outs + args.patches.origin + row * args.patches.ld + c;
            PREFETCH(to + 4 * W);
            store_ushort(sample(image, conv, window, channel), to, 1, lanes_for(columns.to - c));
        }
    }
}
