// Half conversion, multiply-adds and sums across lanes, with the same bits on every driver.
//
// The host defines what its probe found: DRIVER_CONVERTS (vload_half and vstore_half_rte are right), DRIVER_KEEPS_ZERO
// (a product of -0 is still negative once narrowed) and DRIVER_FMA (fma is right, and is an instruction).

EXPAND(HALFCL_CONVERSIONS_, W)

INLINE halves narrow_exactly(words bits, int mode) { return CONVERT(ushort, WIDE(halfcl_narrow)(bits, mode)); }

#if !DRIVER_CONVERTS
INLINE floats widen(halves h) { return AS(float, WIDE(halfcl_widen)(CONVERT(uint, h))); }
INLINE halves nearest_halves(floats x) { return narrow_exactly(AS(uint, x), 0); }
#elif NATIVE_X86
typedef _Float16 native_halves __attribute__((vector_size(2 * W)));
INLINE floats widen(halves h) { return __builtin_convertvector(__builtin_astype(h, native_halves), floats); }
INLINE halves nearest_halves(floats x) { return __builtin_astype(__builtin_convertvector(x, native_halves), halves); }
#elif CPU
INLINE floats widen(halves h) { return vload_half16(0, (const half *)&h); }

INLINE halves nearest_halves(floats x) {
    halves h;
    vstore_half16_rte(x, 0, (half *)&h);
    return h;
}
#else
// Lane by lane, because Mesa takes a private vector to memory for vload_half8.
INLINE float widen_lane(ushort h) { return vload_half(0, (const half *)&h); }

INLINE ushort narrow_lane(float x) {
    ushort h;
    vstore_half_rte(x, 0, (half *)&h);
    return h;
}

#define WIDENED(j, name) widen_lane(h.name)
#define NARROWED(j, name) narrow_lane(x.name)
INLINE floats widen(halves h) { return (floats)(EACH_LANE(WIDENED)); }
INLINE halves nearest_halves(floats x) { return (halves)(EACH_LANE(NARROWED)); }
#endif

// Left with one lane, LLVM converts whatever else its register holds too, which may look like a signalling NaN.
INLINE float widen_one(ushort h) {
    halves first = 0;
    first.s0 = h;
#if CPU
    volatile
#endif
    floats all = widen(first);
    return all.s0;
}

// ROCm folds a narrowed product into a multiply-add with +0, which loses the sign of a zero.
INLINE halves narrow(floats x) {
    halves h = nearest_halves(x);
    return DRIVER_KEEPS_ZERO ? h : (h & (ushort)0x7fff) | CONVERT(ushort, AS(uint, x) >> 16 & 0x8000u);
}

INLINE floats widen_bfloat(halves h) { return AS(float, CONVERT(uint, h) << 16); }

// Rounds a float's bits to a bfloat16's. `mode` has the numbers of halfcl_rounding.
INLINE halves narrow_to_bfloat(words bits, int mode) {
    words negative = AS(uint, AS(int, bits) >> 31), size = bits & 0x7fffffffu, none = 0;
    words carry = mode == 1 ? none : mode == 2 ? ~negative : mode == 3 ? negative : 0x7fffu + (bits >> 16 & 1u);
    if (mode == 4) carry = size >= 0x7f7f0000u ? none : carry;
    return CONVERT(ushort, (size > 0x7f800000u ? bits | 0x400000u : bits + (carry & 0xffffu)) >> 16);
}

// For a `type` of F16 or BF16.
INLINE floats widen_as(int type, halves h) { return type == F16 ? widen(h) : widen_bfloat(h); }
INLINE halves narrow_as(int type, floats x) { return type == F16 ? narrow(x) : narrow_to_bfloat(AS(uint, x), 0); }

// By its bits, since a device that flushes subnormals finds a tiny scalar equal to 0.
INLINE bool is_zero(float scalar) { return as_uint(scalar) << 1 == 0; }

// Fused where the device can. It is for exact products, and for results that only one device has to repeat.
INLINE floats multiply_add(floats a, floats b, floats c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

// What rounding took from `sum` = a + b (Knuth), for floats or vectors of them. It is NaN if the sum is not finite.
#define ERROR_OF_SUM(a, b, sum) (((a) - ((sum) - ((sum) - (a)))) + ((b) - ((sum) - (a))))

// `fused` is a b + c with one rounding.
#if DRIVER_FMA
INLINE floats fused(floats a, floats b, floats c) { return fma(a, b, c); }
#else
// What rounding took from `product` = a b (Dekker). Parts of 12 bits multiply exactly.
INLINE floats error_of_product(floats a, floats b, floats product) {
    floats a_high = AS(float, AS(uint, a) & 0xfffff000u), b_high = AS(float, AS(uint, b) & 0xfffff000u);
    floats a_low = a - a_high, b_low = b - b_high;
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
}

// a + b, with its last bit set if any were lost, so that a later rounding is that of the exact sum.
INLINE floats sum_rounded_to_odd(floats a, floats b) {
    floats sum = a + b, error = ERROR_OF_SUM(a, b, sum);
    ints towards_zero = AS(int, sum) + ((AS(int, sum) ^ AS(int, error)) >> 31);
    return error == 0.0f ? sum : AS(float, towards_zero | 1);
}

// Boldo and Melquiond's sequence, on terms that are scaled away from overflow and underflow.
INLINE floats fused(floats a, floats b, floats c) {
    words size = max(AS(uint, fabs(a * b)), AS(uint, fabs(c)));
    floats scale = size > 0x7e000000u ? 0.25f : size < 0x20000000u ? 0x1p60f : (floats)1.0f;
    // The factor that has room to move takes the scale.
    ints scales_a = (AS(uint, fabs(a)) > AS(uint, fabs(b))) ^ (size < 0x20000000u);
    floats x = (scales_a ? a : b) * scale, y = scales_a ? b : a, z = c * scale;
    floats product = x * y, sum = product + z;
    floats rest = sum_rounded_to_odd(ERROR_OF_SUM(product, z, sum), error_of_product(x, y, product));
    // With an infinity or a NaN about, `rest` is NaN. A rest of 0 would spoil a sum of -0.
    floats result = (fabs(rest) > 0.0f ? sum + rest : sum) * AS(float, 0x7f000000u - AS(uint, scale));
    // A product of finite factors is finite, however large.
    ints only_c_is_infinite = (fabs(c) == INFINITY) & (fabs(a) < INFINITY) & (fabs(b) < INFINITY);
    return only_c_is_infinite ? c : result;
}
#endif

#if BUILTINS
// Two indices a load, kept in integer registers by `volatile`, beat both gathers and lane extraction.
#define ENTRY(j, name) table[pairs[j / 2] >> j % 2 * 16 & 0xffff]
INLINE halves look_up_pairs(global const ushort *table, const uint pairs[W / 2]) { return (halves)(EACH_LANE(ENTRY)); }

INLINE halves look_up(global const ushort *table, halves x) {
    volatile union {
        halves all;
        uint pairs[W / 2];
    } spilled;
    spilled.all = x;
    uint pairs[W / 2];
    UNROLL for (int j = 0; j < W / 2; j++) pairs[j] = spilled.pairs[j];
    return look_up_pairs(table, pairs);
}
#else
#define ENTRY(j, name) table[x.name]
INLINE halves look_up(global const ushort *table, halves x) { return (halves)(EACH_LANE(ENTRY)); }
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
