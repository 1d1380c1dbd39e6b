// How a GPU reads an image as a matrix of patches.

// A Conv as parameters and as arguments, with x and y in pairs.
#define GEOMETRY                                                                                               \
    int2 size, int2 taps, int2 pad, int2 stride, int2 dilation, int outputs_across, bool is_flipped, long channels, \
        bool channels_last, long channel_step, long2 steps
#define WITH_GEOMETRY                                                                                          \
    size, taps, pad, stride, dilation, outputs_across, is_flipped, channels, channels_last, channel_step, steps
#define BOTH(conv, field) ((int2)(conv.x.field, conv.y.field))
#define GEOMETRY_OF(conv)                                                                                      \
    BOTH(conv, size), BOTH(conv, taps), BOTH(conv, pad), BOTH(conv, stride), BOTH(conv, dilation), conv.x.outputs, \
        conv.flipped, conv.channels, conv.channels_last, conv.steps[0], (long2)(conv.steps[2], conv.steps[1])

// The pixel that a tap of the first window falls on.
INLINE int2 first_pixel(uint tap_number, GEOMETRY) {
    int2 tap = (int2)(tap_number % taps.x, tap_number / taps.x);
    return (is_flipped ? taps - 1 - tap : tap) * dilation - pad;
}

INLINE int2 position_of(uint column, uint outputs_across) {
    return (int2)(column % outputs_across, column / outputs_across);
}

// Whether W lines of that matrix, from a multiple of W on, are a word of each pixel of the image at `origin`.
INLINE bool has_words_of_channels(long origin, GEOMETRY) {
    return channels_last & (channel_step == 1) & is_aligned(origin | channels | steps.x | steps.y, 2);
}

// That word, for one column. It is 0 in the padding.
INLINE uint4 sample_channels(global const ushort *image, long line, int column, bool is_wanted, GEOMETRY) {
    long channel = take_digit(&line, channels);
    int2 pixel = position_of(column, outputs_across) * stride + first_pixel(line, WITH_GEOMETRY);
    bool is_inside = is_wanted & ((uint)pixel.x < (uint)size.x) & ((uint)pixel.y < (uint)size.y);
    return is_inside ? *WORDS(image + pixel.y * steps.y + pixel.x * steps.x + channel) : (uint4)0;
}

// The bits of `count` elements of a line of that matrix from `column` on. The padding and the other lanes are 0.
INLINE words sample_bits(global const uchar *image, const int bytes, long line, int column, int count, GEOMETRY) {
    long major = line, minor = take_digit(&major, channels_last ? channels : taps.x * taps.y);
    int2 from_corner = first_pixel(channels_last ? major : minor, WITH_GEOMETRY);
    int2 position = position_of(column, outputs_across);
    global const uchar *plane = image + (channels_last ? minor : major) * channel_step * bytes;

    // Each lane steps on from the one before, which takes fewer registers than a 64-bit product for each.
    int2 pixel = position * stride + from_corner;
    int last_x = (outputs_across - 1) * stride.x + from_corner.x;
    long at = pixel.y * steps.y + pixel.x * steps.x;
    long next = stride.x * steps.x, next_row = stride.y * steps.y - (outputs_across - 1) * next;
    words seen = 0;
#define IS_INSIDE(j) ((j < count) & ((uint)pixel.x < (uint)size.x) & ((uint)pixel.y < (uint)size.y))
#define PIXEL (bytes == 2 ? ((global const ushort *)plane)[at] : ((global const uint *)plane)[at])
#define SEE(j, name)                                                                                           \
    seen.name = IS_INSIDE(j) ? PIXEL : 0, at += pixel.x == last_x ? next_row : next,                           \
    pixel = pixel.x == last_x ? (int2)(from_corner.x, pixel.y + stride.y) : pixel + (int2)(stride.x, 0)
    EACH_LANE(SEE);
    return seen;
}

INLINE halves sample(global const ushort *image, long line, int column, int count, GEOMETRY) {
    return CONVERT(ushort, sample_bits((global const uchar *)image, 2, line, column, count, WITH_GEOMETRY));
}
