// How a processor reads an image of halves, whose planes have no gaps, as a matrix of patches.

// A line of that matrix.
typedef struct {
    long channel;
    int y, x;
} Tap;

// W of its columns: where each patch has its corner.
typedef struct {
    ints y, x, offset, wanted;
    // The distance between neighbouring corners, or 0 if it varies.
    int step;
} Patches;

INLINE Tap tap_at(Conv conv, long line) {
    long channel = line / (conv.y.taps * conv.x.taps);
    int tap = line - channel * (conv.y.taps * conv.x.taps);
    Tap t = {channel, tap / conv.x.taps, tap % conv.x.taps};
    return t;
}

INLINE Tap next_tap(Conv conv, Tap t) {
    if (++t.x == conv.x.taps) t.x = 0, t.y++;
    if (t.y == conv.y.taps) t.y = 0, t.channel++;
    return t;
}

// How far a tap is from the patch's corner.
INLINE int reach(Conv conv, Axis axis, int tap) { return (conv.flipped ? axis.taps - 1 - tap : tap) * axis.dilation; }

INLINE Patches patches_at(Conv conv, int column) {
    int row = column / conv.x.outputs, left = conv.y.outputs * conv.x.outputs - column;
    ints y = row, x = column - row * conv.x.outputs + min(LANES, (ints)(left - 1));
    for (int end = conv.x.outputs; end < conv.x.outputs + W - 1; end += conv.x.outputs) {
        ints wrapped = x >= conv.x.outputs;
        y -= wrapped;
        x -= wrapped & conv.x.outputs;
    }
    Patches p;
    p.y = y * conv.y.stride - conv.y.pad, p.x = x * conv.x.stride - conv.x.pad;
    p.offset = p.y * conv.x.size + p.x;
    p.wanted = LANES < left;
    // It holds across rows too, when the padding keeps the width.
    bool is_even = x.s0 + W <= conv.x.outputs || conv.x.outputs * conv.x.stride == conv.y.stride * conv.x.size;
    p.step = is_even ? conv.x.stride : 0;
    return p;
}

// Where one tap of W patches falls in any channel.
typedef struct {
    // A lane in the padding has the offset 0, so that it may be read and dropped.
    uint_lanes offsets;
    halves mask;
    int first, step;
} Footprint;

INLINE Footprint footprint_of(Conv conv, Patches p, Tap t) {
    int dy = reach(conv, conv.y, t.y), dx = reach(conv, conv.x, t.x), shift = dy * conv.x.size + dx;
    ints live = p.wanted & (AS(uint, p.y + dy) < (uint)conv.y.size) & (AS(uint, p.x + dx) < (uint)conv.x.size);
    Footprint w;
    w.offsets.all = AS(uint, live & (p.offset + shift));
    w.mask = AS(ushort, CONVERT(short, live));
    w.first = p.offset.s0 + shift, w.step = p.step;
    return w;
}

// What it sees in one channel: 0 in the padding.
INLINE halves sample(Matrix image, Conv conv, const Footprint *w, long channel) {
    if (channel >= conv.channels) return 0;
    long plane = channel * conv.steps[0], start = plane + w->first;
    global const ushort *pixels = (global const ushort *)image.start;
    if (start >= 0 && start + 2 * W <= image.is.end) {
        if (w->step == 1) return load_whole_ushort(pixels + start) & w->mask;
        if (w->step == 2 && BUILTINS) return load_alternate_ushort(pixels + start) & w->mask;
    }
#define SAMPLED(j, name) pixels[plane + w->offsets.lane[j]]
    return (halves)(EACH_LANE(SAMPLED)) & w->mask;
}
