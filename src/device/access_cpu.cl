// How a processor moves W elements, at any alignment and increment.

#if BUILTINS
#define PREFETCH(p) __builtin_prefetch(p)
#define STREAM(v, p) __builtin_nontemporal_store(v, p)
// PoCL's vstoreN often stores lane by lane, at a third of the speed.
#define LOAD_ANYWHERE(T, p) (*(global const T##_unaligned *)(p))
#define STORE_ANYWHERE(T, v, p) (*(global T##_unaligned *)(p) = (v))
#define LOAD_FOUR(T, p) (*(global const T##4_unaligned *)(p))
#define STORE_FOUR(T, v, p) (*(global T##4_unaligned *)(p) = (v))
#else
#define PREFETCH(p) (void)0
#define STREAM(v, p) (*(p) = (v))
#define LOAD_ANYWHERE(T, p) VLOAD(0, p)
#define STORE_ANYWHERE(T, v, p) VSTORE(v, 0, p)
#define LOAD_FOUR(T, p) vload4(0, p)
#define STORE_FOUR(T, v, p) vstore4(v, 0, p)
#endif

// Of vectors that start at elements 0, 16 and 30, and of alternate elements from 0 and 30.
#define EVERY_THIRD(T, a, b, c) (VECTOR(T))(a.s0369, a.scf, b.s258b, b.se, c.s3, c.s69cf)
#define EVERY_FOURTH(T, a, b) (VECTOR(T))(a.even, b.odd)
#define STEPPED(j, name) p[j * inc]
#define SCATTERED(j, name) (*p = all.name, p += inc)

// A vector of `count` elements is so many `whole` ones in quarters, a `ragged` quarter, and copies of the `last`.
#define CLAMPED(j) p[min(j, count - 1) * inc]
#define NEIGHBOURS(T, j) LOAD_FOUR(T, p + j)
#define APART(T, j) (T##4)(p[j * inc], p[(j + 1) * inc], p[(j + 2) * inc], p[(j + 3) * inc])
#define QUARTER(T, j, four) (j < whole ? four(T, j) : j == whole ? ragged : (T##4)last)
#define EACH_QUARTER(T, f) QUARTER(T, 0, f), QUARTER(T, 4, f), QUARTER(T, 8, f), QUARTER(T, 12, f)

// Asks for the cache lines of a later vector whose elements are `step` bytes apart. Gathering takes so many
// instructions that the processor would not look far enough ahead by itself.
INLINE void fetch_strided(global uchar *p, long step) {
    p += 16 * W * step;
    PREFETCH(p);
    if (abs(step) > 4) PREFETCH(p + 8 * step);
    if (abs(step) > 8) UNROLL for (int j = 4; j < W; j += 8) PREFETCH(p + j * step);
    if (abs(step) > 16) UNROLL for (int j = 2; j < W; j += 4) PREFETCH(p + j * step);
    if (abs(step) > 32) UNROLL for (int j = 1; j < W; j += 2) PREFETCH(p + j * step);
}

// Inlined into a loop, a gather gets an induction variable for each lane and runs three times slower. Whole
// vectors have functions of their own, which are a fifth quicker for having no count to look at.
#define DEFINE_ACCESS(T)                                                                                       \
    typedef VECTOR(T) __attribute__((aligned(sizeof(T)))) T##_unaligned;                                       \
    typedef T##4 __attribute__((aligned(sizeof(T)))) T##4_unaligned;                                           \
    typedef union {                                                                                            \
        VECTOR(T) all;                                                                                         \
        T##4 quarter[W / 4];                                                                                   \
        T lane[W];                                                                                             \
    } T##_lanes;                                                                                               \
    INLINE VECTOR(T) load_whole_##T(global const T *p) { return LOAD_ANYWHERE(T, p); }                         \
    INLINE void store_whole_##T(VECTOR(T) v, global T *p) { STORE_ANYWHERE(T, v, p); }                         \
    /* Reads the gaps too, which a race detector would object to. */                                           \
    INLINE VECTOR(T) load_alternate_##T(global const T *p) {                                                   \
        PREFETCH(p + 1024);                                                                                    \
        return (VECTOR(T))(load_whole_##T(p).even, load_whole_##T(p + W - 1).odd);                             \
    }                                                                                                          \
    RARE void gather_some_##T(VECTOR(T) *v, global const T *p, long inc, int count) {                          \
        const T last = p[(count - 1) * inc];                                                                   \
        const int whole = count & -4;                                                                          \
        T##4 ragged = (T##4)(CLAMPED(whole), CLAMPED(whole + 1), CLAMPED(whole + 2), last);                    \
        if (inc == 1) *v = (VECTOR(T))(EACH_QUARTER(T, NEIGHBOURS));                                           \
        else *v = (VECTOR(T))(EACH_QUARTER(T, APART));                                                         \
    }                                                                                                          \
    RARE void gather_##T(VECTOR(T) *v, global const T *p, long inc) {                                          \
        if (BUILTINS && inc == 3) {                                                                            \
            fetch_strided((global uchar *)p, 3 * sizeof(T));                                                   \
            *v = EVERY_THIRD(T, load_whole_##T(p), load_whole_##T(p + 16), load_whole_##T(p + 30));            \
        } else if (BUILTINS && inc == 4) {                                                                     \
            fetch_strided((global uchar *)p, 4 * sizeof(T));                                                   \
            *v = EVERY_FOURTH(T, load_alternate_##T(p), load_alternate_##T(p + 30));                           \
        } else {                                                                                               \
            fetch_strided((global uchar *)p, inc * sizeof(T));                                                 \
            *v = (VECTOR(T))(EACH_LANE(STEPPED));                                                              \
        }                                                                                                      \
    }                                                                                                          \
    RARE void scatter_some_##T(const T##_lanes *v, global T *p, long inc, int count) {                         \
        int j = 0;                                                                                             \
        if (inc == 1) NO_UNROLL for (; j + 4 <= count; j += 4) STORE_FOUR(T, v->quarter[j / 4], p + j);        \
        NO_UNROLL for (; j < count; j++) p[j * inc] = v->lane[j];                                              \
    }                                                                                                          \
    RARE void scatter_##T(const T##_lanes *v, global T *p, long inc) {                                         \
        fetch_strided((global uchar *)p, inc * sizeof(T));                                                     \
        const VECTOR(T) all = v->all;                                                                          \
        EACH_LANE(SCATTERED);                                                                                  \
    }                                                                                                          \
    INLINE VECTOR(T) load_##T(global const T *buffer, long at, long inc, int count) {                          \
        global const T *p = buffer + at;                                                                       \
        if (count == W && inc == 1) return load_whole_##T(p);                                                  \
        if (count == W && inc == -1) return REVERSED(load_whole_##T(p - (W - 1)));                             \
        if (count == W && inc == 2 && BUILTINS) return load_alternate_##T(p);                                  \
        if (inc == 0) return *p;                                                                               \
        VECTOR(T) v;                                                                                           \
        if (count == W) gather_##T(&v, p, inc);                                                                \
        else gather_some_##T(&v, p, inc, count);                                                               \
        return v;                                                                                              \
    }                                                                                                          \
    INLINE void store_##T(VECTOR(T) v, global T *buffer, long at, long inc, int count) {                       \
        if (count == W && inc == 1) return store_whole_##T(v, buffer + at);                                    \
        T##_lanes lanes;                                                                                       \
        lanes.all = v;                                                                                         \
        if (count == W) scatter_##T(&lanes, buffer + at, inc);                                                 \
        else scatter_some_##T(&lanes, buffer + at, inc, count);                                                \
    }

DEFINE_ACCESS(uchar)
DEFINE_ACCESS(ushort)
DEFINE_ACCESS(uint)
DEFINE_ACCESS(ulong)

#define LOAD_WHOLE(type) JOIN(load_whole_, BITS(type))

// `look_up` for W neighbours in memory. It is half as fast again for not taking them through a vector.
INLINE halves look_up_at(global const ushort *table, global const ushort *p) {
#if BUILTINS
    typedef uint __attribute__((aligned(2))) Pair;
    uint pairs[W / 2];
    UNROLL for (int j = 0; j < W / 2; j++) pairs[j] = ((volatile global const Pair *)p)[j];
    return look_up_pairs(table, pairs);
#else
    return look_up(table, load_whole_ushort(p));
#endif
}

// `load_live` for the ends of an operand. It reads nothing for the other lanes.
RARE void pick(floats *x, global const uchar *buffer, int type, long at, int from, int to) {
#define PICKED(T, j) (j >= from && j < to ? ((global const T *)buffer)[at + j] : (T)0)
#define PICKED_HALF(j, name) PICKED(ushort, j)
#define PICKED_FLOAT(j, name) PICKED(float, j)
    *x = type != F32 ? widen_as(type, (halves)(EACH_LANE(PICKED_HALF))) : (floats)(EACH_LANE(PICKED_FLOAT));
}

// Masks come from a table. Given a comparison, compilers convert first and choose afterwards.
#define CLEAR(j, name) 0
#define SET(j, name) 0xffff
constant ushort STEP_MASK[2 * W] = {EACH_LANE(CLEAR), EACH_LANE(SET)};

INLINE halves mask_from_table(int2 live) {
    return VLOAD(0, STEP_MASK + W - live.lo) & ~VLOAD(0, STEP_MASK + W - live.hi);
}

// The other lanes may hold a signalling NaN, so they are cleared before they are converted.
INLINE floats load_live(global const uchar *buffer, int type, long at, int2 live, Range readable) {
    if (at >= readable.lo && at + W <= readable.hi) {
        if (type == F32) return AS(float, load_whole_uint((global const uint *)buffer + at) & AS(uint, mask_of(live)));
        halves bits = load_whole_ushort((global const ushort *)buffer + at);
        if (live.hi - live.lo < W) bits &= mask_from_table(live);
        return widen_as(type, bits);
    }
    floats x;
    pick(&x, buffer, type, at, live.lo, live.hi);
    return x;
}
