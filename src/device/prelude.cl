// What every kernel starts with: the profile's vector types, and ranges.
//
// The host defines CPU (the profile), GROUP (the items in a work-group), BUILTINS (clang's built-ins for processors
// work), NATIVE_WIDTH (the floats in a register), the types' names, and the structs that it shares with the kernel.
//
// Whatever the `gpu` profile compiles keeps to scalars, vectors and arrays with constant indices, since Mesa puts
// anything else in private memory. A kernel's struct argument is therefore read in place, by macros where need be.
// Mesa 26 does the same to an array that is declared outside the kernel itself, unless only loops index it.

// NVIDIA's compiler counts its warnings on the caller's stderr, in spite of -w.
#pragma clang diagnostic ignored "-Weverything"

// Where a fused multiply-add decides a bit, it is written out.
#pragma OPENCL FP_CONTRACT OFF

// On GPUs from Xe2 on, which alone have this extension, Intel's compiler would spill to run 32 items at once instead of
// the native 16. A driver that fails the probe, which has this too, does without.
#if !CPU && defined(cl_intel_subgroup_2d_block_io) && DRIVER_CONVERTS
#define NATIVE_SUB_GROUPS __attribute__((intel_reqd_sub_group_size(16)))
#else
#define NATIVE_SUB_GROUPS
#endif
// The hint stops Intel's CPU compiler from also vectorising across items.
#define KERNEL kernel NATIVE_SUB_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1), vec_type_hint(floats))) void
// For a kernel that needs many registers. Told the group's size, NVIDIA's compiler spills some to fit in one more
// group.
#ifdef __NV_CL_C_VERSION
#define LARGE_KERNEL kernel void
#else
#define LARGE_KERNEL KERNEL
#endif
#define INLINE HALFCL_INLINE_
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define EXPAND(macro, argument) macro(argument)

#define BYTES(type) ((type) & 15)
// The unsigned integer that holds an element of a type that is known when compiling.
#define BITS(type) JOIN(BITS_, type)

// A vector has W lanes. EACH_LANE gives `f` the number and the name of each.
#define EIGHT_LANES(f) f(0, s0), f(1, s1), f(2, s2), f(3, s3), f(4, s4), f(5, s5), f(6, s6), f(7, s7)
#if CPU
#define W 16
#define EACH_LANE(f)                                                                                           \
    EIGHT_LANES(f), f(8, s8), f(9, s9), f(10, sa), f(11, sb), f(12, sc), f(13, sd), f(14, se), f(15, sf)
#define REVERSED(v) (v).sfedcba9876543210
#define NEXT_LANES(v) (v).s123456789abcdef0
// One copy of a rare path keeps compile times down.
#define RARE static __attribute__((noinline))
#else
#define W 8
#define EACH_LANE EIGHT_LANES
#define REVERSED(v) (v).s76543210
#define NEXT_LANES(v) (v).s12345670
// A call would cost every item a stack.
#define RARE INLINE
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
#define LANE_NUMBER(j, name) j
#define LANES ((ints)(EACH_LANE(LANE_NUMBER)))

typedef VECTOR(float) floats;
typedef VECTOR(ushort) halves;
typedef VECTOR(uint) words;
typedef VECTOR(int) ints;

#define ITEM ((int)get_local_id(0))
// The group's number in its whole grid, which may have been cut into several launches.
#define GROUP_NUMBER(args) (args.first_group + (long)get_group_id(0))

// From `lo` up to, but without, `hi`.
typedef long2 Range;

INLINE Range range(long lo, long hi) { return (Range)(lo, hi); }

INLINE Range overlap(Range a, Range b) { return range(max(a.lo, b.lo), min(a.hi, b.hi)); }

INLINE bool is_empty(Range r) { return r.lo >= r.hi; }

INLINE long length_of(Range r) { return r.hi - r.lo; }

// The index-th piece of `size` out of a whole.
INLINE Range piece(long index, long size, Range whole) {
    return range(whole.lo + index * size, min(whole.lo + (index + 1) * size, whole.hi));
}

// Takes the last digit, in base `count`, off a number. Most counts are 1, and a 64-bit division is slow.
INLINE long take_digit(long *number, long count) {
    if (count == 1) return 0;
    long rest = *number / count, digit = *number - rest * count;
    *number = rest;
    return digit;
}

// How many of W lanes are in use when `left` elements remain.
INLINE int lanes_for(long left) { return (int)min(left, (long)W); }

// Which of W lanes, standing for c onwards, are in the range.
INLINE int2 lanes_in(Range r, long c) {
    return (int2)((int)clamp(r.lo - c, 0L, (long)W), (int)clamp(r.hi - c, 0L, (long)W));
}

INLINE ints mask_of(int2 lanes) { return (LANES >= lanes.lo) & (LANES < lanes.hi); }
