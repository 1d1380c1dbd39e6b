// What every kernel starts with: the profile's vector types, half conversion, and sums across lanes.
//
// The host defines CPU (the profile), GROUP (the items in a work-group), BUILTINS (clang's built-ins for
// processors work), NATIVE_WIDTH (the floats in a register) and DRIVER_CONVERTS (the driver's half
// conversions passed the probe).

// Where a fused multiply-add decides a bit, it is written out.
#pragma OPENCL FP_CONTRACT OFF

// The hint stops Intel's compiler from also vectorising across items.
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), vec_type_hint(floats))) void
#define INLINE HALFCL_INLINE_
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define EXPAND(macro, argument) macro(argument)

#if CPU
#define W 16
#define EACH_LANE(f)                                                                                           \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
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

// Whether a vector is one of 32 registers. PoCL reports 16 lanes for an AVX2 target if the processor itself has them.
#if CPU && NATIVE_WIDTH >= 16 && (defined(__AVX512F__) || !defined(__AVX2__))
#define MANY_REGISTERS 1
#else
#define MANY_REGISTERS 0
#endif

// Whether clang compiles straight for x86. Its own vector operations then beat PoCL's library, by up to 3 times.
#if BUILTINS && defined(__F16C__) && __clang_major__ >= 15
#define NATIVE_X86 1
#else
#define NATIVE_X86 0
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

#if DRIVER_CONVERTS && NATIVE_X86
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
