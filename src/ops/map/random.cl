// Uniform random halves. The generator and its rounding are those of halfcl_device.h.

EXPAND(HALFCL_FRACTION_, W)

// The element's number has 64 bits, and a counter gives four elements.
#define COUNTER_MASK (ULONG_MAX >> 2)

#if CPU
// A word is the low half of a ulong, where processors can multiply it without moving it. The other half is ignored.
#define WHOLE_PRODUCT(word, factor) (((word) & 0xfffffffful) * (ulong)(factor))
#define TOP_OF_PRODUCT(word, factor) (WHOLE_PRODUCT(word, factor) >> 32)

INLINE uint8 interleaved_words(ulong4 first, ulong4 second) { return as_uint8((first & 0xfffffffful) | second << 32); }

// The elements of W / 4 counters, from `counter` on.
INLINE halves draw(ulong seed, ulong counter) {
    ulong4 a = (counter + (ulong4)(0, 1, 2, 3)) & COUNTER_MASK, b = a >> 32, c = 0, d = 0;
    HALFCL_PHILOX_(ulong4, ulong, WHOLE_PRODUCT, TOP_OF_PRODUCT, seed, a, b, c, d)
    words fractions = WIDE(halfcl_fraction)((words)(interleaved_words(a, c), interleaved_words(b, d)));
    return AS(ushort, fractions.lo | fractions.hi << 16);
}
#else
INLINE halves draw(ulong seed, ulong counter) {
    uint4 first = halfcl_philox_(seed, counter & COUNTER_MASK);
    uint4 second = halfcl_philox_(seed, (counter + 1) & COUNTER_MASK);
    return CONVERT(ushort, WIDE(halfcl_fraction)((words)(first, second)));
}
#endif
