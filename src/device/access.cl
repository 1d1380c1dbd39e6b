// Elements by their type, as floats. Each profile's file defines, for T of uchar, ushort, uint and ulong:
//
//     load_T, store_T   move the first `count` of W elements that lie `inc` apart, from element `at` on. The spare
//                       lanes of a load repeat the last element, so they raise no exception that it does not.
//     load_live         gives W neighbours from element `at` on as floats, with 0 outside the `live` lanes. It may
//                       read, and never uses, other elements in the range `readable`.

#define LOAD(type) JOIN(load_, BITS(type))
#define STORE(type) JOIN(store_, BITS(type))

// Between floats and the bits of a type that is known when compiling.
#define FLOATS_OF(type) JOIN(floats_of_, JOIN(NAME_, type))
#define ROUNDED_TO(type) JOIN(rounded_to_, JOIN(NAME_, type))
INLINE floats floats_of_f16(halves bits) { return widen(bits); }
INLINE floats floats_of_bf16(halves bits) { return widen_bfloat(bits); }
INLINE floats floats_of_f32(words bits) { return AS(float, bits); }
INLINE halves rounded_to_f16(floats x) { return narrow(x); }
INLINE halves rounded_to_bf16(floats x) { return narrow_to_bfloat(AS(uint, x), 0); }
INLINE words rounded_to_f32(floats x) { return AS(uint, x); }

// Each type has an address of its own: given one, compilers read it both ways before they choose, and part of a float
// may look like a signalling NaN in half.
INLINE floats load_floats(global const uchar *buffer, int type, long at, long inc, int count) {
    return type != F32 ? widen_as(type, load_ushort((global const ushort *)buffer, at, inc, count))
                       : AS(float, load_uint((global const uint *)buffer, at, inc, count));
}

INLINE float load_float(global const uchar *buffer, int type, long at) {
    global const ushort *bits = (global const ushort *)buffer + at;
    return type == F16 ? widen_one(*bits) : type == BF16 ? widen_bfloat(*bits).s0 : ((global const float *)buffer)[at];
}

INLINE void store_floats(floats x, global uchar *buffer, int type, long at, long inc, int count) {
    if (type != F32) store_ushort(narrow_as(type, x), (global ushort *)buffer, at, inc, count);
    else store_uint(AS(uint, x), (global uint *)buffer, at, inc, count);
}
