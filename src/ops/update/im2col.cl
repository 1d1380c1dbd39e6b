// Writes an image's patches. An item takes W output positions at a time through the taps of a few channels.

typedef struct {
    Shape image, patches;
    Conv conv;
    // A work-group takes `channels` channels by `columns` positions, and `across` groups share those channels.
    long channels, columns, across;
} Args;

KERNEL im2col(global uchar *images, global uchar *outs, Args args) {
    Conv conv = args.conv;
    Matrix image = matrix_at(images, args.image, 0, 0);
    long down = get_group_id(0) / args.across;
    Range channels = piece(down, args.channels, conv.channels);
    Range columns = piece(get_group_id(0) - down * args.across, args.columns, args.patches.width);
    global ushort *first = (global ushort *)outs + args.patches.origin + channels.from * conv.y.taps * conv.x.taps * args.patches.ld;
    for (long c = columns.from + get_local_id(0) * W; c < columns.to; c += GROUP * W) {
        Patches patches = patches_at(conv, c);
        global ushort *to = first + c;
        for (Tap tap = {channels.from, 0, 0}; tap.channel < channels.to; tap = next_tap(conv, tap), to += args.patches.ld) {
            PREFETCH(to + 4 * W);
            store_ushort(sample(image, conv, patches, tap), to, 1, lanes_for(columns.to - c));
        }
    }
}
