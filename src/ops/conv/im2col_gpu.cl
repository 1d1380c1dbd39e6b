// Writes an image's patches on a GPU. An item takes one vector of one line.

KERNEL im2col(global const ushort *images, global ushort *outs, Im2colArgs args) {
    long line = GROUP_NUMBER(args) * GROUP + ITEM;
    int column = take_digit(&line, args.across) * W, count = lanes_for(args.patches.width - column);
    if (line >= args.patches.lines) return;
    halves seen = sample(images + args.image.origin, line, column, count, GEOMETRY_OF(args.conv));
    store_ushort(seen, outs, args.patches.origin + line * args.patches.ld + column, 1, count);
}
