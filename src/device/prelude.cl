// What every kernel starts with: the profile's vector types, half conversion, and loads and stores.
//
// The host defines CPU (the profile), GROUP (the items in a work-group), BUILTINS (clang's built-ins for
// processors work) and DRIVER_CONVERTS (the driver's half conversions passed the probe).

// Where a fused multiply-add decides a bit, it is written out.
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE HALFCL_INLINE_
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define EXPAND(macro, argument) macro(argument)

#if CPU
#define W 16
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#define REVERSED(v) (v).sfedcba9876543210
// One copy of a rare path keeps compile times down.
#define RARE static __attribute__((noinline))
#define NO_UNROLL_ON_CPU NO_UNROLL
#else
#define W 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#define REVERSED(v) (v).s76543210
// A call would cost every item a stack.
#define RARE INLINE
// A private array stays in registers only if every index is a constant.
#define NO_UNROLL_ON_CPU UNROLL
#endif

#define VECTOR(type) JOIN(type, W)
#define AS(type, v) JOIN(as_, VECTOR(type))(v)
#define CONVERT(type, v) JOIN(convert_, VECTOR(type))(v)
#define VLOAD JOIN(vload, W)
#define VSTORE JOIN(vstore, W)
#define WIDE(name) JOIN(JOIN(name, W), _)
#define ITSELF(j) j
#define LANES ((ints)(EACH_LANE(ITSELF)))

typedef VECTOR(float) floats;
typedef VECTOR(ushort) halves;
typedef VECTOR(uint) words;
typedef VECTOR(int) ints;

EXPAND(HALFCL_CONVERSIONS_, W)

INLINE halves narrow_exactly(words bits, int mode) { return CONVERT(ushort, WIDE(halfcl_narrow)(bits, mode)); }

#if DRIVER_CONVERTS && BUILTINS && defined(__F16C__) && __clang_major__ >= 15
// PoCL's vload_half16 spends as long on shuffles as on converting.
typedef _Float16 native_halves __attribute__((vector_size(2 * W)));
INLINE floats widen(halves h) { return __builtin_convertvector(__builtin_astype(h, native_halves), floats); }
INLINE halves narrow(floats x) { return __builtin_astype(__builtin_convertvector(x, native_halves), halves); }
#elif DRIVER_CONVERTS
INLINE floats widen(halves h) { return JOIN(vload_half, W)(0, (const half *)&h); }

INLINE halves narrow(floats x) {
    halves h;
    JOIN(JOIN(vstore_half, W), _rte)(x, 0, (half *)&h);
    return h;
}
#else
INLINE floats widen(halves h) { return AS(float, WIDE(halfcl_widen)(CONVERT(uint, h))); }
INLINE halves narrow(floats x) { return narrow_exactly(AS(uint, x), 0); }
#endif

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

// A GPU moves 16 bytes at once only through a pointer of that alignment, which vloadN does not promise. The test
// is on the address, because a buffer on host memory may itself be under-aligned.
#define ALIGNED(p) (!CPU && (size_t)(p) % 16 == 0)

#define GATHERED(j) p[min(j, count - 1) * inc]

// load_T and store_T move the first `count` of W elements that lie `inc` apart. The spare lanes of a load repeat
// the last element, so they can raise no floating-point exception that it does not.
#define DEFINE_ACCESS(T)                                                                                       \
    typedef VECTOR(T) __attribute__((aligned(sizeof(T)))) T##_unaligned;                                       \
    typedef union {                                                                                            \
        VECTOR(T) all;                                                                                         \
        T lane[W];                                                                                             \
        uint4 quad[W * sizeof(T) / 16];                                                                        \
    } T##_parts;                                                                                               \
    INLINE VECTOR(T) gather_##T(global const T *p, long inc, int count) {                                      \
        return (VECTOR(T))(EACH_LANE(GATHERED));                                                               \
    }                                                                                                          \
    INLINE void scatter_##T(VECTOR(T) v, global T *p, long inc, int count) {                                   \
        T##_parts parts = {v};                                                                                 \
        UNROLL for (int j = 0; j < W; j++) if (j < count) p[j * inc] = parts.lane[j];                          \
    }                                                                                                          \
    RARE void gather_tail_##T(VECTOR(T) *v, global const T *p, long inc, int count) {                          \
        *v = gather_##T(p, inc, count);                                                                        \
    }                                                                                                          \
    RARE void scatter_tail_##T(const VECTOR(T) *v, global T *p, long inc, int count) {                         \
        scatter_##T(*v, p, inc, count);                                                                        \
    }                                                                                                          \
    INLINE VECTOR(T) load_whole_##T(global const T *p) {                                                       \
        if (!ALIGNED(p)) return LOAD_ANYWHERE(T, p);                                                           \
        T##_parts parts;                                                                                       \
        UNROLL for (int j = 0; j < W * sizeof(T) / 16; j++) parts.quad[j] = ((global const uint4 *)p)[j];      \
        return parts.all;                                                                                      \
    }                                                                                                          \
    INLINE void store_whole_##T(VECTOR(T) v, global T *p) {                                                    \
        T##_parts parts = {v};                                                                                 \
        if (!ALIGNED(p)) STORE_ANYWHERE(T, v, p);                                                              \
        else UNROLL for (int j = 0; j < W * sizeof(T) / 16; j++) ((global uint4 *)p)[j] = parts.quad[j];       \
    }                                                                                                          \
    INLINE VECTOR(T) load_##T(global const T *p, long inc, int count) {                                        \
        VECTOR(T) v;                                                                                           \
        if (count < W) return gather_tail_##T(&v, p, inc, count), v;                                           \
        if (inc == 1) return load_whole_##T(p);                                                                \
        if (inc == -1) return REVERSED(load_whole_##T(p - (W - 1)));                                           \
        return inc == 0 ? (VECTOR(T))(*p) : gather_##T(p, inc, W);                                             \
    }                                                                                                          \
    INLINE void store_##T(VECTOR(T) v, global T *p, long inc, int count) {                                     \
        if (count < W) {                                                                                       \
            VECTOR(T) copy = v;                                                                                \
            scatter_tail_##T(&copy, p, inc, count);                                                            \
        } else if (inc == 1) store_whole_##T(v, p);                                                            \
        else if (inc == -1) store_whole_##T(REVERSED(v), p - (W - 1));                                         \
        else scatter_##T(v, p, inc, W);                                                                        \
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

INLINE global uchar *element(Vector v, long i) { return v.start + i * v.inc * v.size; }

// How many of W lanes are in use when `left` elements remain.
INLINE int lanes_for(long left) { return (int)min(left, (long)W); }

INLINE halves load_bits(Vector v, long i, int count) {
    return load_ushort((global ushort *)element(v, i), v.inc, count);
}

// Loads halves or floats, as floats.
INLINE floats load(Vector v, long i, int count) {
    if (v.size == 2) return widen(load_bits(v, i, count));
    return AS(float, load_uint((global uint *)element(v, i), v.inc, count));
}

INLINE float load_one(Vector v, long i) {
    if (v.size == 4) return *(global float *)element(v, i);
    return widen((halves)(*(global ushort *)element(v, i))).s0;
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

// Adds neighbouring lanes: a's pairs fill the lower half of the result, and b's the upper.
INLINE floats add_pairs(floats a, floats b) { return (floats)(a.even, b.even) + (floats)(a.odd, b.odd); }

// Of `count` vectors laid end to end, adds each run of `count` lanes, as a tree of neighbours.
INLINE floats add_neighbours(floats v[], const int count) {
    UNROLL for (int left = W / 2; left > 0; left /= 2)
        UNROLL for (int j = 0; j < W / 2; j++)
            if (left < count && j < left) v[j] = add_pairs(v[2 * j], v[2 * j + 1]);
    return v[0];
}

// Adds all lanes, as a tree of neighbours.
INLINE float add_lanes(floats v) {
    UNROLL for (int left = W; left > 1; left /= 2) v = add_pairs(v, v);
    return v.s0;
}
