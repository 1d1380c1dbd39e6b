// How a GPU moves W elements: in aligned 16-byte words wherever it can, and otherwise lane by lane.
//
// Alignment is judged by an element's index. The host defines ALIGNED_BUFFERS as 0 for a call with a buffer on
// under-aligned host memory, and then everything goes lane by lane.
//
// Conditions here are joined by & and |, and functions return once. Mesa does not see that the paths of an && or of an
// early return cover all cases, and keeps every result in registers from one turn of the caller's loop to the next.

#ifndef ALIGNED_BUFFERS
#define ALIGNED_BUFFERS 0
#endif

#ifdef __NVPTX__
// The same bits as a cast gives, by a way that compilers do not see through. PTX cannot move eight 16-bit lanes at
// once, so after a cast there would be two moves of 8 bytes.
INLINE ushort8 unpacked(uint4 word) {
    ushort4 even = convert_ushort4(word), odd = convert_ushort4(word >> 16);
    return (ushort8)(even.s0, odd.s0, even.s1, odd.s1, even.s2, odd.s2, even.s3, odd.s3);
}

INLINE uint4 packed(ushort8 lanes) { return convert_uint4(lanes.even) | convert_uint4(lanes.odd) << 16; }
#else
#define unpacked as_ushort8
#define packed as_uint4
#endif

// Other items cover the wait.
#define PREFETCH(p)

#define WORDS(p) ((global uint4 *)(p))
#define PAIRS(p) ((global ulong2 *)(p))

// load_aligned_T and store_aligned_T move the vector at `p`, which is on a word's boundary. A vector of bytes is half
// a word, and is aligned to that.
INLINE uchar8 load_aligned_uchar(global const uchar *p) { return as_uchar8(*(global ulong *)p); }
INLINE ushort8 load_aligned_ushort(global const ushort *p) { return unpacked(*WORDS(p)); }
INLINE uint8 load_aligned_uint(global const uint *p) { return (uint8)(WORDS(p)[0], WORDS(p)[1]); }
INLINE ulong8 load_aligned_ulong(global const ulong *p) {
    return (ulong8)(PAIRS(p)[0], PAIRS(p)[1], PAIRS(p)[2], PAIRS(p)[3]);
}

INLINE void store_aligned_uchar(uchar8 v, global uchar *p) { *(global ulong *)p = as_ulong(v); }
INLINE void store_aligned_ushort(ushort8 v, global ushort *p) { *WORDS(p) = packed(v); }
INLINE void store_aligned_uint(uint8 v, global uint *p) { WORDS(p)[0] = v.lo, WORDS(p)[1] = v.hi; }
INLINE void store_aligned_ulong(ulong8 v, global ulong *p) {
    PAIRS(p)[0] = v.s01, PAIRS(p)[1] = v.s23, PAIRS(p)[2] = v.s45, PAIRS(p)[3] = v.s67;
}

// How many elements of `bytes` each lie before element `at` in its word.
INLINE int shift_of(long at, int bytes) { return (int)at & (bytes == 1 ? W - 1 : 16 / bytes - 1); }

// load_shifted_T gives the vector that starts `shift` elements after the word's boundary `p`. It reads the words that
// the vector touches and no others, so up to W - 1 elements on either side have to be readable.
INLINE uchar8 load_shifted_uchar(global const uchar *p, int shift) {
    ulong first = ((global ulong *)p)[0], last = ((global ulong *)p)[min(shift, 1)];
    return as_uchar8((first >> 8 * shift) + (last << 8 << (56 - 8 * shift)));
}

INLINE ushort8 load_shifted_ushort(global const ushort *p, int shift) {
    uint8 both = (uint8)(WORDS(p)[0], WORDS(p)[min(shift, 1)]);
    both = shift & 4 ? both.s23456701 : both;
    both = shift & 2 ? both.s12345670 : both;
    // Written with two shifts, this becomes a funnel shift of vectors, which Oclgrind cannot run.
    uint4 odd = upsample(convert_ushort4(both.s1234), convert_ushort4(both.s0123 >> 16));
    return unpacked(shift & 1 ? odd : both.s0123);
}

INLINE uint8 load_shifted_uint(global const uint *p, int shift) {
    uint8 first = load_aligned_uint(p);
    uint4 last = WORDS(p)[1 + min(shift, 1)];
    first = shift & 2 ? (uint8)(first.s23, first.hi, last.s01) : first;
    return shift & 1 ? (uint8)(first.s123, first.hi, shift & 2 ? last.s2 : last.s0) : first;
}

INLINE ulong8 load_shifted_ulong(global const ulong *p, int shift) {
    ulong8 first = load_aligned_ulong(p);
    ulong2 last = PAIRS(p)[3 + shift];
    return shift ? (ulong8)(first.s123, first.hi, last.s0) : first;
}

INLINE bool is_aligned(long at, int bytes) { return ALIGNED_BUFFERS & (shift_of(at, bytes) == 0); }

// Whether `count` elements from `at` on are an aligned vector.
INLINE bool is_word(long at, int bytes, long inc, int count) {
    return (count == W) & (inc == 1) & is_aligned(at, bytes);
}

// Whether the words around the vector at `at` are in the range.
INLINE bool has_margins(long at, Range readable) {
    return ALIGNED_BUFFERS & (at - W >= readable.lo) & (at + 2 * W <= readable.hi);
}

// Four lanes at a time, since each load's address takes two registers.
#define NEXT_OR_LAST(j, name) (v.name = *p, p += j + 1 < count ? inc : 0)
#define LOWER_LANES(f) f(0, s0), f(1, s1), f(2, s2), f(3, s3)
#define UPPER_LANES(f) f(4, s4), f(5, s5), f(6, s6), f(7, s7)
#define PICKED(j, name) ((j >= live.lo) & (j < live.hi) ? p[j] : none)
#define STORED_LANE(j, name) (j < count ? (void)(*p = v.name, p += inc) : (void)0)

#define DEFINE_ACCESS(T)                                                                                       \
    INLINE VECTOR(T) load_unaligned_##T(global const T *buffer, long at) {                                     \
        return load_shifted_##T(buffer + (at - shift_of(at, sizeof(T))), shift_of(at, sizeof(T)));             \
    }                                                                                                          \
    INLINE VECTOR(T) load_lanes_##T(global const T *p, long inc, int count) {                                  \
        VECTOR(T) v;                                                                                           \
        LOWER_LANES(NEXT_OR_LAST);                                                                             \
        if (count > 4) UPPER_LANES(NEXT_OR_LAST);                                                              \
        else v.hi = v.s3;                                                                                      \
        return v;                                                                                              \
    }                                                                                                          \
    INLINE VECTOR(T) load_##T(global const T *buffer, long at, long inc, int count) {                          \
        global const T *p = buffer + at;                                                                       \
        return is_word(at, sizeof(T), inc, count) ? load_aligned_##T(p) : load_lanes_##T(p, inc, count);       \
    }                                                                                                          \
    INLINE void store_##T(VECTOR(T) v, global T *buffer, long at, long inc, int count) {                       \
        global T *p = buffer + at;                                                                             \
        if (is_word(at, sizeof(T), inc, count)) store_aligned_##T(v, p);                                       \
        else EACH_LANE(STORED_LANE);                                                                           \
    }                                                                                                          \
    INLINE VECTOR(T) load_picked_##T(global const T *p, int2 live) {                                           \
        const T none = 0;                                                                                      \
        return (VECTOR(T))(EACH_LANE(PICKED));                                                                 \
    }                                                                                                          \
    INLINE VECTOR(T) load_live_##T(global const T *buffer, long at, int2 live, Range readable) {               \
        bool is_whole = (live.hi - live.lo == W) & (is_aligned(at, sizeof(T)) | has_margins(at, readable));    \
        return is_whole ? load_unaligned_##T(buffer, at) : load_picked_##T(buffer + at, live);                 \
    }

DEFINE_ACCESS(uchar)
DEFINE_ACCESS(ushort)
DEFINE_ACCESS(uint)
DEFINE_ACCESS(ulong)

#define LOAD_LANES(type) JOIN(load_lanes_, BITS(type))
#define LOAD_PICKED(type) JOIN(load_picked_, BITS(type))
#define LOAD_ALIGNED(type) JOIN(load_aligned_, BITS(type))
#define LOAD_SHIFTED(type) JOIN(load_shifted_, BITS(type))
#define LOAD_UNALIGNED(type) JOIN(load_unaligned_, BITS(type))
#define STORE_ALIGNED(type) JOIN(store_aligned_, BITS(type))

INLINE floats load_live(global const uchar *buffer, int type, long at, int2 live, Range readable) {
    return type != F32 ? widen_as(type, load_live_ushort((global const ushort *)buffer, at, live, readable))
                       : AS(float, load_live_uint((global const uint *)buffer, at, live, readable));
}
