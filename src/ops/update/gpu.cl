// A GPU's walk. A team of neighbouring items shares a line, whose vectors start on the output's words.

KERNEL update(UPDATE_BUFFERS, UpdateArgs args) {
    long down = GROUP_NUMBER(args), across = take_digit(&down, args.tiles[1]);
    Range lines = piece(down, args.tile[0], range(0, args.out.shape.lines));
    Range columns = piece(across, args.tile[1], range(0, args.out.shape.width));
    int team = args.team, place = ITEM & (team - 1);
    NO_UNROLL for (long r = lines.lo + ITEM / team; r < lines.hi; r += GROUP / team) {
        Range mine = overlap(STORED(args.out.shape, r), columns);
        int length = max(mine.hi - mine.lo, 0L);
        int lead = args.out.shape.inc == 1 ? (args.out.shape.origin + PLACE(args.out.shape, r, mine.lo)) & (W - 1) : 0;
        float2 of_line = LINE_SCALARS(args);
        NO_UNROLL for (int start = place * W - lead; max(start, 0) < length; start += team * W) {
            long c = mine.lo + max(start, 0);
            int count = min(start + W, length) - max(start, 0);
            UPDATE(args);
        }
    }
}
