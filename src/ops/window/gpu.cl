// An item takes one vector of windows. Neighbouring items continue its lanes.

KERNEL windows(WINDOW_BUFFERS, WindowArgs args) {
    long n = GROUP_NUMBER(args) * GROUP + ITEM, channel = 0;
    if (args.lanes_on_channels) channel = take_digit(&n, args.tiles[0]) * W;
    int column = take_digit(&n, args.tiles[2]) * args.tile[2], row = take_digit(&n, args.tiles[1]);
    if (!args.lanes_on_channels) channel = take_digit(&n, args.tiles[0]);
    if (n >= args.images) return;
    int count = lanes_for(args.lanes_on_channels ? args.channels - channel : args.across.outputs - column);
    floats x = ANY_WINDOWS(n, channel, row, column, count);
    FINISH_WINDOWS(x, n, channel, row, column, count);
}
