// An image read as a matrix of patches: a line for each channel and tap, a column for each output position.

typedef struct {
    int size, taps, pad, stride, dilation, outputs;
} Axis;

typedef struct {
    Axis y, x;
    long channels, flipped;
} Conv;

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
    Patches p = {y * conv.y.stride - conv.y.pad, x * conv.x.stride - conv.x.pad};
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
    int_parts offsets;
    halves mask;
    int first, step;
} Window;

INLINE Window window_of(Conv conv, Patches p, Tap t) {
    int dy = reach(conv, conv.y, t.y), dx = reach(conv, conv.x, t.x), shift = dy * conv.x.size + dx;
    ints live = p.wanted & (AS(uint, p.y + dy) < (uint)conv.y.size) & (AS(uint, p.x + dx) < (uint)conv.x.size);
    Window w = {{live & (p.offset + shift)}, AS(ushort, CONVERT(short, live)), p.offset.s0 + shift, p.step};
    return w;
}

// What it sees in one channel: 0 in the padding.
INLINE halves sample(Matrix image, Conv conv, Window w, long channel) {
    if (channel >= conv.channels) return 0;
    long plane = channel * (conv.y.size * conv.x.size), start = plane + w.first;
    global const ushort *pixels = (global ushort *)image.start;
    if (start >= 0 && start + 2 * W <= image.is.end) {
        if (w.step == 1) return load_ushort(pixels + start, 1, W) & w.mask;
        if (w.step == 2 && BUILTINS) return load_alternate_ushort(pixels + start) & w.mask;
    }
#define SAMPLED(j) pixels[plane + w.offsets.lane[j]]
    return (halves)(EACH_LANE(SAMPLED)) & w.mask;
}

// The first patch whose corner is not before `position`, counted from the padding's edge.
INLINE int first_patch_from(Axis axis, int position) {
    if (axis.stride <= 2) return (position + axis.stride - 1) >> (axis.stride - 1);
    return (position + (position > 0 ? axis.stride - 1 : 0)) / axis.stride;
}

// Moves lane j to lane `phase` + j * `stride`, and clears the others.
INLINE floats spread(floats x, int stride, int phase) {
    if (stride == 1) return x;
    floats out = 0.0f;
    if (stride == 2 && phase == 0) out.even = x.lo;
    else if (stride == 2) out.odd = x.lo;
    uint_parts parts = {AS(uint, x)};
    if (stride > 2) UNROLL for (int j = 0; j <= W / 3; j++)
        out = LANES == (int)min(phase + (long)j * stride, (long)W) ? as_float(parts.lane[j]) : out;
    return out;
}

// For W pixels of an image's row r from x on, the sum of every element of `patches` that was taken from them.
INLINE floats gather_patches(Matrix patches, Conv conv, long r, int x) {
    long channel = r / conv.y.size;
    int y = r - channel * conv.y.size;
    floats sum = 0.0f;
    for (int ty = 0; ty < conv.y.taps; ty++) {
        int top = y + conv.y.pad - reach(conv, conv.y, ty), row = first_patch_from(conv.y, top);
        if (top < 0 || row * conv.y.stride != top || row >= conv.y.outputs) continue;
        for (int tx = 0; tx < conv.x.taps; tx++) {
            int left = x + conv.x.pad - reach(conv, conv.x, tx), first = first_patch_from(conv.x, left);
            long start = line_start(patches, (channel * conv.y.taps + ty) * conv.x.taps + tx) + row * conv.x.outputs;
            floats found = load_live(patches, start + first, range(0, conv.x.outputs), first);
            sum += spread(found, conv.x.stride, first * conv.x.stride - left);
        }
    }
    return sum;
}
