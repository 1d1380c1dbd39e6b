// The kernels that a user would write for themselves, as peers for the element-wise maths.

kernel void empty(global half *x) {}

#ifdef UNARY
kernel void plain(global const half *xs, global const half *unused, global half *ys) {
    float x = vload_half(get_global_id(0), xs);
    vstore_half(UNARY, get_global_id(0), ys);
}
#endif

#ifdef BINARY
kernel void plain(global const half *xs, global const half *ys, global half *zs) {
    float16 x = vload_half16(get_global_id(0), xs), y = vload_half16(get_global_id(0), ys);
    vstore_half16(BINARY, get_global_id(0), zs);
}
#endif

#ifdef RANDOM
kernel void plain(global const half *unused, global const half *spare, global half *zs) {
    for (int part = 0; part < 4; part++) {
        uint4 a = (uint)get_global_id(0) * 16 + part * 4 + (uint4)(0, 1, 2, 3), b = 0, c = 0, d = 0;
        for (uint round = 0; round < 10; round++) {
            uint4 high = mul_hi(a, (uint4)0xD2511F53u), low = a * 0xD2511F53u;
            a = mul_hi(c, (uint4)0xCD9E8D57u) ^ b ^ (7 + round * 0x9E3779B9u);
            b = c * 0xCD9E8D57u;
            c = high ^ d ^ (round * 0xBB67AE85u);
            d = low;
        }
        vstore_half16(convert_float16((uint16)(a, b, c, d) >> 21) * 0x1p-11f, get_global_id(0) * 4 + part, zs);
    }
}
#endif

// The arithmetic limit: CHAINS independent multiply-adds on a VECTOR of floats.
#ifdef CHAINS
kernel void peak(global VECTOR *out, long steps) {
    VECTOR sums[CHAINS], a = (float)steps * 1e-9f, b = (float)get_global_id(0);
#pragma unroll
    for (int j = 0; j < CHAINS; j++) sums[j] = b + j;
    for (long step = 0; step < steps; step++)
#pragma unroll
        for (int j = 0; j < CHAINS; j++) sums[j] = sums[j] * a + b;
#pragma unroll
    for (int j = 1; j < CHAINS; j++) sums[0] += sums[j];
    if (any(sums[0] == -1.0f)) *out = sums[0];
}
#endif
