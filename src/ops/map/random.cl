// Uniform random halves. The generator and its rounding are those of halfcl_device.h.

EXPAND(HALFCL_FRACTION_, W)

// The element's number has 64 bits, and a counter gives four elements.
#define COUNTER_MASK (ULONG_MAX >> 2)

#if CPU
// A word is the low half of a ulong, where processors can multiply it without moving it. The other half is ignored.
#define WHOLE_PRODUCT(word, factor) (((word) & 0xfffffffful) * (ulong)(factor))
#define TOP_OF_PRODUCT(word, factor) (WHOLE_PRODUCT(word, factor) >> 32)

INLINE words interleaved_words(ulong8 first, ulong8 second) { return AS(uint, (first & 0xfffffffful) | second << 32); }

// The elements that eight counters' words give, in pairs.
INLINE words fractions(ulong8 a, ulong8 b, ulong8 c, ulong8 d) {
    return WIDE(halfcl_fraction)(interleaved_words(a, c)) | WIDE(halfcl_fraction)(interleaved_words(b, d)) << 16;
}

// Four vectors of elements, from `counter` on. With fewer, a core spends half its time waiting for products.
INLINE void draw_four(halves drawn[4], ulong seed, ulong counter) {
    ulong16 a = (counter + CONVERT(ulong, LANES)) & COUNTER_MASK, b = a >> 32, c = 0, d = 0;
    HALFCL_PHILOX_(ulong16, ulong, WHOLE_PRODUCT, TOP_OF_PRODUCT, seed, a, b, c, d)
    words first = fractions(a.lo, b.lo, c.lo, d.lo), second = fractions(a.hi, b.hi, c.hi, d.hi);
    drawn[0] = AS(ushort, first.lo), drawn[1] = AS(ushort, first.hi);
    drawn[2] = AS(ushort, second.lo), drawn[3] = AS(ushort, second.hi);
}

INLINE halves draw(ulong seed, ulong counter) {
    halves drawn[4];
    return draw_four(drawn, seed, counter), drawn[0];
}
#else
INLINE halves draw(ulong seed, ulong counter) {
    uint4 first = halfcl_philox_(seed, counter & COUNTER_MASK);
    uint4 second = halfcl_philox_(seed, (counter + 1) & COUNTER_MASK);
    return CONVERT(ushort, WIDE(halfcl_fraction)((words)(first, second)));
}
#endif
