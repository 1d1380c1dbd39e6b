// Each maker's matrix instruction, and nothing else: the tests put a portable model in this file's place.
//
// The host defines one UNIT_ macro, and WARP, the items that execute an instruction together. Halves travel two to a
// word, with the first in the low bits.

#if UNIT_XE8 || UNIT_XE16
#define UNIT_KERNEL __attribute__((intel_reqd_sub_group_size(WARP))) KERNEL
#define LANE get_sub_group_local_id()
#define WARP_NUMBER get_sub_group_id()
#else
#define UNIT_KERNEL LARGE_KERNEL
#define LANE ((uint)ITEM % WARP)
#define WARP_NUMBER ((uint)ITEM / WARP)
#endif

#if UNIT_SM75 || UNIT_SM80
// The value of a local pointer is already what PTX calls a shared address.
#define SHARED_ADDRESS(p) ((uint)(size_t)(p))

#define LDMATRIX(form)                                                                                         \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];"                \
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(SHARED_ADDRESS(line)) : "memory")

// Deals four 8 x 8 blocks out to the warp. Each lane names one of their 32 lines.
INLINE uint4 load_blocks(local const uint4 *line, const bool transposed) {
    uint x, y, z, w;
    if (transposed) LDMATRIX(".trans");
    else LDMATRIX("");
    return (uint4)(x, y, z, w);
}
#endif

#if UNIT_SM75
INLINE float4 instruction(uint2 a, uint b, float4 sums) {
    float x = sums.x, y = sums.y, z = sums.z, w = sums.w;
    __asm__ volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(x), "+f"(y), "+f"(z), "+f"(w) : "r"(a.x), "r"(a.y), "r"(b));
    return (float4)(x, y, z, w);
}

#elif UNIT_SM80
INLINE float4 instruction(uint4 a, uint2 b, float4 sums) {
    float x = sums.x, y = sums.y, z = sums.z, w = sums.w;
    __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(x), "+f"(y), "+f"(z), "+f"(w) : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return (float4)(x, y, z, w);
}

// Starts to copy a word, or else to clear one, in which case `from` is not read.
INLINE void start_copy(local uint4 *to, global const ushort *from, int is_read) {
    __asm__ volatile("{ .reg .pred clear; setp.eq.s32 clear, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, clear; }"
                     :: "r"(SHARED_ADDRESS(to)), "l"((ulong)from), "r"(is_read) : "memory");
}

// Copies are awaited in batches, of which the latest `left` may still be under way.
#define END_BATCH() __asm__ volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_BATCHES(left) __asm__ volatile("cp.async.wait_group %0;" :: "n"(left) : "memory")

#else
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A compiler that lacks one of these built-ins fails the build, and the float core takes over.
#if UNIT_GFX11
INLINE float8 instruction(uint8 a, uint8 b, float8 sums) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16(a), as_half16(b), sums);
}
#elif UNIT_GFX12
INLINE float8 instruction(uint4 a, uint4 b, float8 sums) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as_half8(a), as_half8(b), sums);
}
#elif UNIT_GFX942
INLINE float4 instruction(uint2 a, uint2 b, float4 sums) {
    return __builtin_amdgcn_mfma_f32_16x16x16f16(as_half4(a), as_half4(b), sums, 0, 0, 0);
}
#elif UNIT_DOT2
INLINE float instruction(uint a, uint b, float sum) {
    return __builtin_amdgcn_fdot2(as_half2(a), as_half2(b), sum, false);
}
#elif UNIT_XE8
INLINE float8 instruction(uint8 a, uint8 b, float8 sums) {
    return intel_sub_group_f16_f16_matrix_mad_k16(as_int8(a), as_int8(b), sums);
}
#elif UNIT_XE16
INLINE float8 instruction(ushort8 a, uint8 b, float8 sums) {
    return intel_sub_group_f16_f16_matrix_mad_k16(as_short8(a), as_int8(b), sums);
}
#endif
#endif
