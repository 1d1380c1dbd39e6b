// How a GPU reads an image as a matrix of patches.

// A Conv as parameters and as arguments, with x and y in pairs.
#define GEOMETRY int2 size, int2 taps, int2 pad, int2 stride, int2 dilation, int outputs_across, bool is_flipped
#define WITH_GEOMETRY size, taps, pad, stride, dilation, outputs_across, is_flipped
#define BOTH(conv, field) ((int2)(conv.x.field, conv.y.field))
#define GEOMETRY_OF(conv)                                                                                      \
    BOTH(conv, size), BOTH(conv, taps), BOTH(conv, pad), BOTH(conv, stride), BOTH(conv, dilation), conv.x.outputs, conv.flipped

// `count` elements of a line of that matrix from `column` on. The padding and the other lanes are 0.
INLINE halves sample(global const ushort *image, long line, int column, int count, GEOMETRY) {
    long channel = line;
    int tap_number = take_digit(&channel, taps.x * taps.y);
    int2 tap = (int2)(tap_number % taps.x, tap_number / taps.x);
    int2 from_corner = (is_flipped ? taps - 1 - tap : tap) * dilation - pad;
    int2 position = (int2)(column % outputs_across, column / outputs_across);
    global const ushort *plane = image + channel * (size.x * size.y);

    halves seen = 0;
    UNROLL for (int j = 0; j < W; j++) {
        int2 pixel = position * stride + from_corner;
        bool is_inside = j < count && (uint)pixel.x < (uint)size.x && (uint)pixel.y < (uint)size.y;
        seen = NEXT_LANES(seen);
        seen.s7 = is_inside ? plane[pixel.y * size.x + pixel.x] : 0;
        position = position.x + 1 < outputs_across ? position + (int2)(1, 0) : (int2)(0, position.y + 1);
    }
    return seen;
}
