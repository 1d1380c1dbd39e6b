// Loads and stores of W elements at a time, at any alignment and increment.

#if BUILTINS
#define PREFETCH(p) __builtin_prefetch(p)
#define STREAM(v, p) __builtin_nontemporal_store(v, p)
// PoCL's vstoreN often stores lane by lane, at a third of the speed.
#define LOAD_ANYWHERE(T, p) (*(global const T##_unaligned *)(p))
#define STORE_ANYWHERE(T, v, p) (*(global T##_unaligned *)(p) = (v))
#else
#define PREFETCH(p)
#define STREAM(v, p) (*(p) = (v))
#define LOAD_ANYWHERE(T, p) VLOAD(0, p)
#define STORE_ANYWHERE(T, v, p) VSTORE(v, 0, p)
#endif

// A GPU moves 16 bytes at once only through a pointer of that alignment. The test is on the address, because a
// buffer on host memory may itself be under-aligned. Elsewhere it goes lane by lane: given vloadN as the other
// branch, compilers merge the two into the slower one.
#define MOVES_WHOLE(p) (CPU || (size_t)(p) % 16 == 0)

// The same bits as a cast gives, by a way that compilers do not see through. PTX cannot move eight 16-bit lanes at
// once, so after a cast there would be two moves of 8 bytes.
INLINE ushort8 unpacked(uint4 quad) {
    ushort8 lanes;
    lanes.even = convert_ushort4(quad);
    lanes.odd = convert_ushort4(quad >> 16);
    return lanes;
}

INLINE uint4 packed(ushort8 lanes) { return convert_uint4(lanes.even) | convert_uint4(lanes.odd) << 16; }

#if CPU
// Of vectors that start at elements 0, 16 and 30, and of alternate elements from 0 and 30.
#define EVERY_THIRD(T, a, b, c) (VECTOR(T))(a.s0369, a.scf, b.s258b, b.se, c.s3, c.s69cf)
#else
#define EVERY_THIRD(T, a, b, c) 0
#endif
#define EVERY_FOURTH(T, a, b) (VECTOR(T))(a.even, b.odd)
#define STEPPED(j) p[j * inc]
#define CLAMPED(j) p[min(j, count - 1) * inc]

// Asks for the cache lines of a later vector whose elements are `step` bytes apart. Gathering takes so many
// instructions that the processor would not look far enough ahead by itself.
INLINE void fetch_strided(global uchar *p, long step) {
    int lanes = abs(step) <= 8 ? 8 : abs(step) <= 16 ? 4 : abs(step) <= 32 ? 2 : 1;
    NO_UNROLL for (int j = 0; BUILTINS && j < W; j += lanes) PREFETCH(p + (16 * W + j) * step);
}

// load_T and store_T move the first `count` of W elements that lie `inc` apart. The spare lanes of a load repeat
// the last element, so they can raise no floating-point exception that it does not.
//
// Inlined into a CPU's loop, a gather gets an induction variable for each lane and runs three times slower.
#define DEFINE_ACCESS(T)                                                                                       \
    typedef VECTOR(T) __attribute__((aligned(sizeof(T)))) T##_unaligned;                                       \
    typedef union {                                                                                            \
        VECTOR(T) all;                                                                                         \
        T lane[W];                                                                                             \
        uint4 quad[W * sizeof(T) / 16];                                                                        \
    } T##_parts;                                                                                               \
    INLINE VECTOR(T) load_whole_##T(global const T *p) {                                                       \
        if (CPU) return LOAD_ANYWHERE(T, p);                                                                   \
        T##_parts parts;                                                                                       \
        UNROLL for (int j = 0; j < W * sizeof(T) / 16; j++) {                                                  \
            uint4 quad = ((global const uint4 *)p)[j];                                                         \
            parts.quad[j] = sizeof(T) == 2 ? as_uint4(unpacked(quad)) : quad;                                  \
        }                                                                                                      \
        return parts.all;                                                                                      \
    }                                                                                                          \
    INLINE void store_whole_##T(VECTOR(T) v, global T *p) {                                                    \
        T##_parts parts = {v};                                                                                 \
        if (CPU) STORE_ANYWHERE(T, v, p);                                                                      \
        else UNROLL for (int j = 0; j < W * sizeof(T) / 16; j++)                                               \
            ((global uint4 *)p)[j] = sizeof(T) == 2 ? packed(as_ushort8(parts.quad[j])) : parts.quad[j];       \
    }                                                                                                          \
    /* Reads the gaps too, which a race detector would object to. */                                           \
    INLINE VECTOR(T) load_alternate_##T(global const T *p) {                                                   \
        PREFETCH(p + 1024);                                                                                    \
        return (VECTOR(T))(load_whole_##T(p).even, load_whole_##T(p + W - 1).odd);                             \
    }                                                                                                          \
    RARE void gather_##T(VECTOR(T) *v, global const T *p, long inc, int count) {                               \
        if (count == W) fetch_strided((global uchar *)p, inc * sizeof(T));                                     \
        if (!CPU || count < W) *v = (VECTOR(T))(EACH_LANE(CLAMPED));                                           \
        else if (BUILTINS && inc == 3)                                                                         \
            *v = EVERY_THIRD(T, load_whole_##T(p), load_whole_##T(p + 16), load_whole_##T(p + 30));            \
        else if (BUILTINS && inc == 4)                                                                         \
            *v = EVERY_FOURTH(T, load_alternate_##T(p), load_alternate_##T(p + 30));                           \
        else *v = (VECTOR(T))(EACH_LANE(STEPPED));                                                             \
    }                                                                                                          \
    RARE void scatter_##T(const T##_parts *v, global T *p, long inc, int count) {                              \
        if (count == W) fetch_strided((global uchar *)p, inc * sizeof(T));                                     \
        if (CPU && count == W) UNROLL for (int j = 0; j < W; j++) p[j * inc] = v->lane[j];                     \
        else UNROLL for (int j = 0; j < W; j++) if (j < count) p[j * inc] = v->lane[j];                        \
    }                                                                                                          \
    INLINE VECTOR(T) load_##T(global const T *p, long inc, int count) {                                        \
        if (count == W && inc == 1 && MOVES_WHOLE(p)) return load_whole_##T(p);                                \
        if (count == W && inc == -1 && MOVES_WHOLE(p + 1)) return REVERSED(load_whole_##T(p - (W - 1)));       \
        if (count == W && inc == 2 && BUILTINS) return load_alternate_##T(p);                                  \
        if (CPU && inc == 0) return *p;                                                                        \
        VECTOR(T) v;                                                                                           \
        return gather_##T(&v, p, inc, count), v;                                                               \
    }                                                                                                          \
    INLINE void store_##T(VECTOR(T) v, global T *p, long inc, int count) {                                     \
        if (count == W && inc == 1 && MOVES_WHOLE(p)) return store_whole_##T(v, p);                            \
        T##_parts parts = {v};                                                                                 \
        scatter_##T(&parts, p, inc, count);                                                                    \
    }

DEFINE_ACCESS(ushort)
DEFINE_ACCESS(uint)
DEFINE_ACCESS(ulong)

// Elements of `size` bytes, `inc` apart. `size` is a constant wherever speed matters.
typedef struct {
    global uchar *start;
    long inc;
    int size;
} Vector;

INLINE Vector vector_at(global uchar *buffer, long first, long inc, int size) {
    Vector v = {buffer + first * size, inc, size};
    return v;
}

INLINE Vector with_increment(Vector v, long inc) {
    v.inc = inc;
    return v;
}

INLINE global uchar *element(Vector v, long i) { return v.start + i * v.inc * v.size; }

// How many of W lanes are in use when `left` elements remain.
INLINE int lanes_for(long left) { return (int)min(left, (long)W); }

INLINE halves load_bits(Vector v, long i, int count) {
    return load_ushort((global ushort *)v.start + i * v.inc, v.inc, count);
}

// Loads halves or floats, as floats. Each size has an address of its own: given one, compilers read it both ways
// before they choose, and part of a float may look like a signalling NaN in half.
INLINE floats load(Vector v, long i, int count) {
    if (v.size == 2) return widen(load_bits(v, i, count));
    return AS(float, load_uint((global uint *)v.start + i * v.inc, v.inc, count));
}

INLINE float load_one(Vector v, long i) {
    if (v.size == 4) return ((global float *)v.start)[i * v.inc];
    ushort bits = ((global ushort *)v.start)[i * v.inc];
    return widen((halves)bits).s0;
}

INLINE void store(floats x, Vector v, long i, int count) {
    if (v.size == 2) store_ushort(narrow(x), (global ushort *)element(v, i), v.inc, count);
    else store_uint(AS(uint, x), (global uint *)element(v, i), v.inc, count);
}

// alpha * sum + beta * old, where a scalar of 0 drops its term. Lanes past `count` are ignored.
INLINE void store_scaled(float alpha, floats sum, float beta, Vector v, long i, int count) {
    sum = LANES < count ? sum : (floats)sum.s0;
    floats result = 0.0f;
    if (beta != 0) result = beta * load(v, i, count);
    if (alpha != 0) result = beta != 0 ? fma((floats)alpha, sum, result) : alpha * sum;
    store(LANES < count ? result : 0.0f, v, i, count);
}
