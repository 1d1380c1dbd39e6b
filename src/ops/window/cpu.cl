// A work-group takes a few tiles of channels, rows and columns. It walks down each strip of a tile, one vector wide,
// with the totals of ROWS outputs in registers, so that a pixel is converted once for all of them.

#define EACH_ROW UNROLL for (int r = 0; r < ROWS; r++)
#define WITH_BUFFERS xs, ws, ys, WITH_FUSED_BUFFERS

// What the strips of a channel, or of a vector of channels, have in common.
typedef struct {
    long n, number;
    int count;
    floats weights[SMALL_WINDOW], bias;
} Channel;

typedef struct {
    int column, count;
    // Where row 0 of its first window's corner is.
    long at;
    // For each column of the window, the lanes that are inside the image; and for each lane, how many such there are.
    Bits masks[SMALL_WINDOW];
    floats columns_inside;
    // A bit for each column in which all lanes are.
    ulong whole_columns;
} Strip;

RARE void finish_anyhow(WINDOW_BUFFERS, const WindowArgs *given, const Channel *channel, const Strip *strip, int row,
                        const floats *known) {
#define args (*given)
    floats x = known ? *known : ANY_WINDOWS(channel->n, channel->number, row, strip->column, strip->count);
    x = LANES < strip->count ? x : (floats)x.s0;
    FINISH_WINDOWS(x, channel->n, channel->number, row, strip->column, strip->count);
#undef args
}

// The lanes outside the mask may hold a signalling NaN, so they are replaced before they are converted.
INLINE Total load_term(global const Element *p, const int inc, Bits mask, bool is_inside) {
    if (!is_inside) return NO_TOTAL;
    Bits x = inc == 1 ? LOAD_WHOLE(X_TYPE)(p) : (Bits)(LOAD_WHOLE(X_TYPE)(p).even, LOAD_WHOLE(X_TYPE)(p + W - 1).odd);
    return term_of((x & mask) | (PADDING & ~mask));
}

#define IS_INSIDE(below) (are_all_inside || (ulong)((long)top + (below)) < (ulong)args.down.size)

// Takes in one column of windows that have three rows, and start `stride` rows apart.
INLINE void slide_down(Total totals[ROWS], global const Element *p, WindowArgs args, const floats *weights, Bits mask,
                       int top, const int inc, const int stride, const bool are_all_inside) {
    UNROLL for (int t = 0; t < (ROWS - 1) * stride + 3; t++) {
        Total term = load_term(p + t * args.x.steps[2], inc, mask, IS_INSIDE(t));
        EACH_ROW if ((uint)(t - r * stride) < 3) totals[r] = with_term(totals[r], term, weights[t - r * stride]);
    }
}

// The same for any windows, which need not share a row.
INLINE void step_down(Total totals[ROWS], global const Element *p, WindowArgs args, const floats *weights, Bits mask,
                      int top, const int inc) {
    const bool are_all_inside = false;
    NO_UNROLL for (int i = 0; i < args.down.taps; i++) EACH_ROW {
        long below = i * args.down.dilation + (long)r * args.down.stride;
        totals[r] =
            with_term(totals[r], load_term(p + below * args.x.steps[2], inc, mask, IS_INSIDE(below)), weights[i]);
    }
}

// The totals of ROWS windows from image row `top` on. The windows that networks use have loops of their own.
INLINE void take_rows(Total totals[ROWS], global const Element *xs, WindowArgs args, const Channel *channel,
                      const Strip *strip, int top, bool are_all_inside) {
    global const Element *p = xs + strip->at + top * args.x.steps[2];
    const floats *weights = channel->weights;
    int slide = args.down.taps == 3 && args.down.dilation == 1 ? args.down.stride : 0, inc = LANE_PIXELS;
    const Bits all = (Element)-1;
    EACH_ROW totals[r] = NO_TOTAL;
    NO_UNROLL for (int j = 0; j < args.across.taps; j++, p += args.across.dilation * args.x.steps[3],
                   weights += args.down.taps) {
        Bits mask = strip->masks[j];
        bool is_whole = are_all_inside && (strip->whole_columns >> j & 1);
        if (slide == 1 && inc == 1 && is_whole) slide_down(totals, p, args, weights, all, top, 1, 1, true);
        else if (slide == 1 && inc == 1) slide_down(totals, p, args, weights, mask, top, 1, 1, false);
        else if (slide == 2 && inc == 1 && is_whole) slide_down(totals, p, args, weights, all, top, 1, 2, true);
        else if (slide == 2 && inc == 2) slide_down(totals, p, args, weights, mask, top, 2, 2, false);
        else if (inc == 1) step_down(totals, p, args, weights, mask, top, 1);
        else step_down(totals, p, args, weights, mask, top, 2);
    }
}

INLINE int rows_inside(Axis down, int row) {
    int top = CORNER(down, row), count = 0;
    if (top >= 0 && top + (down.taps - 1) * down.dilation < down.size) return down.taps;
    NO_UNROLL for (int i = 0; i < down.taps; i++) count += (uint)(top + i * down.dilation) < (uint)down.size;
    return count;
}

// Whether whole vectors may be read for the strip, in the image's rows from `top` to `bottom`.
INLINE bool is_readable(WindowArgs args, const Strip *strip, long top, long bottom) {
    long first = max(top, 0L) * args.x.steps[2], last = min(bottom, args.down.size - 1L) * args.x.steps[2];
    long across = (args.across.taps - 1) * args.across.dilation * args.x.steps[3];
    return strip->at + min(first, last) + min(across, 0L) >= args.readable[0] &&
           strip->at + max(first, last) + max(across, 0L) + (W - 1) * LANE_PIXELS < args.readable[1];
}

// Strips touch memory in an order that no processor foresees, so each step asks for its share of the next tile.
INLINE void fetch_ahead(global const Element *xs, global uchar *ys, WindowArgs args, long2 *ahead) {
    NO_UNROLL for (long i = 0; BUILTINS && i < args.share[0]; i += 64 / BYTES(X_TYPE)) PREFETCH(xs + ahead->x + i);
    NO_UNROLL for (long i = 0; BUILTINS && i < args.share[1]; i += 64 / BYTES(Y_TYPE))
        PREFETCH(ys + (ahead->y + i) * BYTES(Y_TYPE));
    *ahead += (long2)(args.share[0], args.share[1]);
}

INLINE void walk_strip(WINDOW_BUFFERS, WindowArgs args, const WindowArgs *given, const Channel *channel,
                       const Strip *strip, Range rows, long2 *ahead) {
    long height = (ROWS - 1L) * args.down.stride + (args.down.taps - 1) * args.down.dilation;
    bool is_all_readable =
        is_readable(args, strip, CORNER(args.down, rows.lo), CORNER(args.down, rows.hi - 1) + height);
    long out = AT(args.y, channel->n, channel->number, rows.lo, strip->column);
    for (int row = rows.lo; row < rows.hi; row += ROWS) {
        fetch_ahead(xs, ys, args, ahead);
        int top = CORNER(args.down, row), count = min(rows.hi - row, (long)ROWS);
        if (!args.is_small || !(is_all_readable || is_readable(args, strip, top, top + height))) {
            NO_UNROLL for (int r = 0; r < count; r++, out += args.y.steps[2])
                finish_anyhow(WITH_BUFFERS, given, channel, strip, row + r, 0);
            continue;
        }
        Total totals[ROWS];
        take_rows(totals, xs, args, channel, strip, top, top >= 0 && top + height < args.down.size);

#define RESULT(total, r)                                                                                       \
    result_of(total, POOL_MEAN ? strip->columns_inside * (float)rows_inside(args.down, row + r) : 1.0f)
        if (args.ends_simply && strip->count == W && count == ROWS && !table) {
            EACH_ROW {
                floats x = RESULT(totals[r], r);
                if (DEPTHWISE) x += channel->bias;
                if (DEPTHWISE && args.rectifies) x = rectified(x);
                store_floats(x, ys, Y_TYPE, out, 1, W);
                out += args.y.steps[2];
            }
            continue;
        }
        Total copy[ROWS];
        EACH_ROW copy[r] = totals[r];
        NO_UNROLL for (int r = 0; r < count; r++, out += args.y.steps[2]) {
            floats x = RESULT(copy[r], r);
            if (!args.ends_simply) finish_anyhow(WITH_BUFFERS, given, channel, strip, row + r, &x);
            else store_floats(DEPTHWISE ? activated(x + channel->bias, args.rectifies, table) : x, ys, Y_TYPE, out, 1,
                              strip->count);
        }
    }
}

// The first of the lanes that continue from `next`. Where it does no harm, a last vector steps back to be whole.
INLINE long first_lane(WindowArgs args, long next, Range all) {
    return args.ends_simply ? max(min(next, all.hi - W), all.lo) : next;
}

KERNEL windows(WINDOW_BUFFERS, WindowArgs args) {
    WindowArgs given = args;
    Channel channel;
    Strip strip;
    for (long turn = 0; turn < args.turns; turn++) {
        channel.n = GROUP_NUMBER(args) * args.turns + turn;
        Range columns = piece(take_digit(&channel.n, args.tiles[2]), args.tile[2], range(0, args.across.outputs));
        Range rows = piece(take_digit(&channel.n, args.tiles[1]), args.tile[1], range(0, args.down.outputs));
        Range channels = piece(take_digit(&channel.n, args.tiles[0]), args.tile[0], range(0, args.channels));
        if (channel.n >= args.images) return;

        int channel_step = args.lanes_on_channels ? W : 1, column_step = args.lanes_on_channels ? 1 : W;
        long x_at = AT(args.x, channel.n, channels.lo, CORNER(args.down, rows.lo), CORNER(args.across, columns.lo));
        long y_at = AT(args.y, channel.n, channels.lo, rows.lo, columns.lo);
        long2 ahead = (long2)(x_at + args.ahead[0], y_at + args.ahead[1]);
        for (long c = channels.lo; c < channels.hi; c += channel_step) {
            channel.number = args.lanes_on_channels ? first_lane(args, c, channels) : c;
            channel.count = args.lanes_on_channels ? lanes_for(channels.hi - channel.number) : W;
            channel.bias = 0.0f;
            if (DEPTHWISE && args.ends_simply && args.bias.ty)
                channel.bias = load_fused(biases, FUSED_AT(args.bias, channel.n, channel.number, 0, 0), channel.count);
            NO_UNROLL for (int j = 0; DEPTHWISE && args.is_small && j < args.across.taps; j++)
                NO_UNROLL for (int i = 0; i < args.down.taps; i++)
                    channel.weights[j * args.down.taps + i] =
                        load_fused(ws, args.weights.ty, AT(args.weights, 0, channel.number, i, j), LANE_WEIGHTS,
                                   channel.count);

            for (long column = columns.lo; column < columns.hi; column += column_step) {
                strip.column = args.lanes_on_channels ? column : first_lane(args, column, columns);
                strip.count = args.lanes_on_channels ? channel.count : lanes_for(columns.hi - strip.column);
                int left = CORNER(args.across, strip.column);
                strip.at = AT(args.x, channel.n, channel.number, 0, left);
                ints inside = 0;
                strip.whole_columns = 0;
                NO_UNROLL for (int j = 0; args.is_small && j < args.across.taps; j++) {
                    ints live =
                        are_inside(left + j * args.across.dilation, LANE_COLUMNS, strip.count, args.across.size);
                    strip.masks[j] = CONVERT(BITS(X_TYPE), AS(uint, live & (LANES < strip.count)));
                    inside -= live;
                    strip.whole_columns |= (ulong)(strip.count == W && (live.s0 & live.sf)) << j;
                }
                strip.columns_inside = CONVERT(float, inside);
                walk_strip(WITH_BUFFERS, args, &given, &channel, &strip, rows, &ahead);
            }
        }
    }
}
