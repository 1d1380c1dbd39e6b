// The matrix units in plain OpenCL C. The layer puts this in the place of instructions.cl. Lanes meet in local memory,
// so all items of a group have to reach each instruction together.
//
// The layouts are the makers' (CuTe's traits, AMD's calculator, Intel's extension) and share nothing with fragments.cl,
// so a mistake there cannot cancel out. Each is a permutation of bits. A warp's halves, or sums, are numbered lane
// after lane. A_LAYOUT gives, for each bit of row * K + k, what it adds to that number, and B_LAYOUT the same for
// column * K + k. C_LAYOUT goes the other way: what each bit of a sum's number adds to row * N + column. ptx_units.py
// reads NVIDIA's from here.

#if UNIT_SM75
enum { K = 8, N = 8, A_HALVES = 4, B_HALVES = 2, SUMS = 4 };
#define A_LAYOUT 1, 4, 8, 16, 32, 64, 2, 0
#define B_LAYOUT 1, 2, 4, 8, 16, 32, 0, 0
#define C_LAYOUT 1, 64, 2, 4, 8, 16, 32, 0
#elif UNIT_SM80
enum { K = 16, N = 8, A_HALVES = 8, B_HALVES = 4, SUMS = 4 };
#define A_LAYOUT 1, 8, 16, 4, 32, 64, 128, 2
#define B_LAYOUT 1, 4, 8, 2, 16, 32, 64, 0
#define C_LAYOUT 1, 64, 2, 4, 8, 16, 32, 0
#elif UNIT_GFX11
enum { K = 16, N = 16, A_HALVES = 16, B_HALVES = 16, SUMS = 8 };
#define A_LAYOUT 1, 2, 4, 8, 16, 32, 64, 128
#define B_LAYOUT 1, 2, 4, 8, 16, 32, 64, 128
#define C_LAYOUT 32, 64, 128, 1, 2, 4, 8, 16
#elif UNIT_GFX12
enum { K = 16, N = 16, A_HALVES = 8, B_HALVES = 8, SUMS = 8 };
#define A_LAYOUT 1, 2, 128, 4, 8, 16, 32, 64
#define B_LAYOUT 1, 2, 128, 4, 8, 16, 32, 64
#define C_LAYOUT 16, 32, 64, 1, 2, 4, 8, 128
#elif UNIT_GFX942
enum { K = 16, N = 16, A_HALVES = 4, B_HALVES = 4, SUMS = 4 };
#define A_LAYOUT 1, 2, 64, 128, 4, 8, 16, 32
#define B_LAYOUT 1, 2, 64, 128, 4, 8, 16, 32
#define C_LAYOUT 16, 32, 1, 2, 4, 8, 64, 128
#elif UNIT_XE8
enum { K = 16, N = 8, A_HALVES = 16, B_HALVES = 16, SUMS = 8 };
#define A_LAYOUT 1, 16, 32, 64, 2, 4, 8, 0
#define B_LAYOUT 1, 2, 4, 8, 16, 32, 64, 0
#define C_LAYOUT 8, 16, 32, 1, 2, 4, 0, 0
#elif UNIT_XE16
enum { K = 16, N = 16, A_HALVES = 8, B_HALVES = 16, SUMS = 8 };
#define A_LAYOUT 8, 16, 32, 64, 1, 2, 4, 0
#define B_LAYOUT 1, 2, 4, 8, 16, 32, 64, 128
#define C_LAYOUT 16, 32, 64, 1, 2, 4, 8, 0
#endif
// For ldmatrix: what each bit of the number of a half that is received adds to that of the half that was named.
#define PLAIN_LAYOUT 1, 64, 128, 2, 4, 8, 16, 32
#define TRANSPOSED_LAYOUT 8, 64, 128, 16, 32, 1, 2, 4

#define UNIT_KERNEL KERNEL
#define LANE ((uint)ITEM % WARP)
#define WARP_NUMBER ((uint)ITEM / WARP)

INLINE float sum_of(float8 x) { return (x.s0 + x.s1) + (x.s2 + x.s3) + (x.s4 + x.s5) + (x.s6 + x.s7); }
INLINE int8 exponents(float8 x) { return (as_int8(x) >> 23 & 255) - 127; }
INLINE float two_to(int exponent) { return as_float((127 + exponent) << 23); }

// The exponents by which a unit aligns products. It takes a subnormal half for 2^-14.
INLINE int8 alignments(float8 a, float8 b) {
    return a * b == 0.0f ? (int8)-60 : max(exponents(a), -14) + max(exponents(b), -14);
}

// Adds eight products to a sum: rounded, unless one of the other kinds of arithmetic is defined.
static float accumulate(float8 a, float8 b, float sum) {
#if FLUSHES_SUBNORMALS
    a = fabs(a) < 0x1p-14f ? 0.0f : a, b = fabs(b) < 0x1p-14f ? 0.0f : b;
#endif
    float rounded = sum + sum_of(a * b);
    if (!isfinite(rounded)) return rounded;
#if SUMS_IN_HALF
    return widen(narrow((floats)rounded)).s0;
#elif ADDS_AS_A100
    // All nine terms are cut 24 bits below the largest exponent, and their exact sum is truncated.
    int8 each = max(alignments(a, b), exponents(sum));
    int4 four = max(each.lo, each.hi);
    int top = max(max(four.x, four.y), max(four.z, four.w));
    int8 cut = convert_int8(a * b * two_to(24 - top));
    four = cut.lo + cut.hi;
    int total = four.x + four.y + four.z + four.w + (int)(sum * two_to(24 - top));
    int lost = max(8 - (int)clz(abs(total)), 0);
    return (float)(abs(total) >> lost << lost) * two_to(top - 24) * (total < 0 ? -1.0f : 1.0f);
#elif ADDS_AS_RDNA3
    // Two products at a time. One whose sign is not the sum's is negated by complement, which is one too low.
    float8 products = a * b;
    int8 tops = max(alignments(a, b) + 2, exponents(products));
    for (int pair = 0; pair < 4; pair++, products = products.s23456701, tops = tops.s23456701) {
        if (sum == 0.0f && products.s0 == 0.0f && products.s1 == 0.0f) continue;
        int last = max(max(tops.s0, tops.s1), exponents(sum).s0) - 26;
        int2 cut = convert_int2(fabs(products.s01) * two_to(-last)) ^ (as_int2(products.s01) ^ as_int(sum)) >> 31;
        int total = (int)(fabs(sum) * two_to(-last)) + cut.x + cut.y;
        sum = (float)(sum < 0.0f ? -total : total) * two_to(last);
    }
    return sum;
#else
    return rounded;
#endif
}

#if UNIT_DOT2
#define MODEL_WORDS 0
INLINE float8 pair_of(uint word) { return widen(unpacked((uint4)(word, 0, 0, 0))); }
static __attribute__((noinline)) float instruction(uint a, uint b, float sum) {
    return accumulate(pair_of(a), pair_of(b), sum);
}
#else
// For each item: room for its halves of A and B.
#define MODEL_WORDS (GROUP * 4)
#define EXCHANGE ((local ushort *)(tiles - MODEL_WORDS) + WARP_NUMBER * WARP * 32)

INLINE int gathered(int8 x) { return x.s0 | x.s1 | x.s2 | x.s3 | x.s4 | x.s5 | x.s6 | x.s7; }
#define BITS_OF_BYTE ((int8)(1, 2, 4, 8, 16, 32, 64, 128))
INLINE int forwards(int8 layout, int number) { return gathered(layout & ((BITS_OF_BYTE & number) != 0)); }
INLINE int backwards(int8 layout, int number) { return gathered(BITS_OF_BYTE & ((layout & number) != 0)); }

// Puts a lane's halves where they are in a block whose lines run along k. gfx11's second copy follows the first.
INLINE void lay_out(local ushort *block, int8 layout, const int count, ushort16 mine) {
    int first = LANE * count;
    block += (first & 256) + backwards(layout, first);
    UNROLL for (int i = 0; i < count; i++, mine = mine.s123456789abcdef0) block[backwards(layout, i)] = mine.s0;
}

static __attribute__((noinline)) float8 added(local const ushort *a, local const ushort *b, int lane, float8 sums) {
    int first = forwards((int8)(C_LAYOUT), lane * SUMS);
    UNROLL for (int i = 0; i < 8; i++, sums = sums.s12345670) {
        int place = first + forwards((int8)(C_LAYOUT), i);
        for (int k = 0; k < K && i < SUMS; k += 8) {
            local const ushort *row = a + place / N * K + k, *column = b + place % N * K + k;
            sums.s0 = accumulate(vload_half8(0, (local const half *)row), vload_half8(0, (local const half *)column),
                                 sums.s0);
#if UNIT_GFX11
            // The hardware's result is undefined unless the two copies agree.
            if (any(vload8(0, row) != vload8(32, row)) || any(vload8(0, column) != vload8(32, column))) sums.s0 = NAN;
#endif
        }
    }
    return sums;
}

INLINE float8 modelled(local ushort *exchange, ushort16 a, ushort16 b, float8 sums) {
    barrier(CLK_LOCAL_MEM_FENCE);
    lay_out(exchange, (int8)(A_LAYOUT), A_HALVES, a);
    lay_out(exchange + WARP * 16, (int8)(B_LAYOUT), B_HALVES, b);
    barrier(CLK_LOCAL_MEM_FENCE);
    return added(exchange, exchange + WARP * 16, LANE, sums);
}

// Fragments of every width, padded to that of the widest.
#define OVERLOADED INLINE __attribute__((overloadable))
OVERLOADED ushort16 padded(uint8 x) { return as_ushort16(x); }
OVERLOADED ushort16 padded(uint4 x) { return as_ushort16((uint8)(x, x)); }
OVERLOADED ushort16 padded(uint2 x) { return as_ushort16((uint8)(x, x, x, x)); }
OVERLOADED ushort16 padded(uint x) { return as_ushort16((uint8)x); }
OVERLOADED ushort16 padded(ushort8 x) { return (ushort16)(x, x); }

#if UNIT_SM75 || UNIT_SM80 || UNIT_GFX942
#define instruction(a, b, sums) modelled(EXCHANGE, padded(a), padded(b), (float8)(sums, sums)).lo
#else
#define instruction(a, b, sums) modelled(EXCHANGE, padded(a), padded(b), sums)
#endif

INLINE uint4 dealt_out(local ushort *exchange, local const uint4 *line, int8 layout) {
    barrier(CLK_LOCAL_MEM_FENCE);
    ((local uint4 *)exchange)[LANE] = *line;
    barrier(CLK_LOCAL_MEM_FENCE);
    exchange += forwards(layout, LANE * 8);
#define RECEIVED(i, name) exchange[forwards(layout, i)]
    return as_uint4((ushort8)(EIGHT_LANES(RECEIVED)));
}

#define load_blocks(line, transposed)                                                                          \
    dealt_out(EXCHANGE, line, transposed ? (int8)(TRANSPOSED_LAYOUT) : (int8)(PLAIN_LAYOUT))

// Here a copy lands as early as it may. The PTX interpreter has it land as late.
INLINE void start_copy(local uint4 *to, global const ushort *from, int is_read) {
    *to = is_read ? *(global const uint4 *)from : (uint4)0;
}
#define END_BATCH()
#define AWAIT_BATCHES(left)
#endif

// Hundreds of barriers in a row would take a processor's compiler minutes.
#undef UNROLL
#define UNROLL NO_UNROLL
