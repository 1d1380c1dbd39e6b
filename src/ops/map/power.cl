// pow and atan2, correctly rounded.
//
// Each is estimated in float, with a bound on the estimate's error. Where that leaves the result on either side of a
// midpoint between two halves, about one lane in 500, 64-bit fixed-point arithmetic decides the side. The bounds hold
// with or without fused multiply-adds and subnormals, and for a division that is 3 ulp off. The fixed-point part is
// the same everywhere, and `make test-slow` shows on all pairs that it is precise enough.
//
// Nothing here raises a floating-point exception on the way to a finite result.

#define HALF_SIGN ((ushort)0x8000)
#define HALF_INFINITY ((ushort)0x7c00)
#define HALF_LARGEST ((ushort)0x7bff)
#define HALF_NAN ((ushort)0x7e00)
// An estimate is a half without its sign. In that bit's place, this says that the half below may be the right one.
#define DOUBT 0x8000u

// ---- Deciding a side. Qn is a fixed-point number with n bits after the point.

// The upper half of a product, less at most 2.
INLINE ulong high_product(ulong a, ulong b) {
    ulong a_high = a >> 32, b_high = b >> 32;
    return a_high * b_high + (a_high * (uint)b >> 32) + (b_high * (uint)a >> 32);
}

// a / b in Q64, for a < b and at most 16 significant bits in b. It is long division in 16-bit digits, because one
// 64-bit division takes Mesa over 100 registers.
INLINE ulong fixed_quotient(ulong a, ulong b) {
    uint divisor = b << clz(b) >> 48, remainder = a << clz(b) >> 48;
    // The dividend's digits leave at the top as the quotient's enter at the bottom.
    ulong digits = a << clz(b) << 16;
    NO_UNROLL for (int step = 0; step < 4; step++) {
        uint part = remainder << 16 | (uint)(digits >> 48), digit = part / divisor;
        remainder = part - digit * divisor;
        digits = digits << 16 | digit;
    }
    return digits;
}

// s + s^3 / 3 + s^5 / 5 ... in Q64, which is atanh(s), or with alternating signs atan(s).
INLINE ulong odd_series(ulong s, const int terms, const bool alternates) {
    ulong square = high_product(s, s), tail = 0;
    UNROLL for (int k = terms - 1; k > 0; k--)
        tail = high_product(square, ULONG_MAX / (2 * k + 1) + (alternates ? -tail : tail));
    return alternates ? s - high_product(s, tail) : s + high_product(s, tail);
}

// A finite half's magnitude in Q25, or the midpoint between that and the half below it.
INLINE ulong fixed_value(uint half_bits, uint is_midpoint_below) {
    uint below = (half_bits & 0x7fffu) - is_midpoint_below, exponent = max(below >> 10, 1u) - 1;
    return (ulong)(2 * (below - (exponent << 10)) + is_midpoint_below) << exponent;
}

// |log2 x| in Q58, for x in Q25 with at most 12 significant bits.
INLINE ulong fixed_log2(ulong x) {
    // x = m 2^exponent, with m in Q12 between the square roots of 1/2 and 2.
    const ulong one = 1 << 12, root_of_two = 5792, two_over_ln2_in_q62 = 0xb8aa3b295c17f0bbul;
    int zeros = (int)clz(x), exponent = 38 - zeros;
    ulong m = x << zeros >> 51;
    if (m > root_of_two) m /= 2, exponent++;
    ulong s = fixed_quotient(m > one ? m - one : one - m, m + one);
    long of_m = high_product(odd_series(s, 11, false), two_over_ln2_in_q62) >> 4;
    long logarithm = exponent * (1L << 58) + (m > one ? of_m : -of_m);
    // By x, not by the sign: Oclgrind cannot run what that is compiled to.
    return x < 1ul << 25 ? -logarithm : logarithm;
}

// Whether |x|^y rounds to the half `upper` and not to the one below it.
RARE bool power_reaches(uint upper, uint x, uint y) {
    ulong of_base = fixed_log2(fixed_value(x, 0)), of_midpoint = fixed_log2(fixed_value(upper, 1));
    // |y| = significand 2^-64 2^shift
    ulong exponent = fixed_value(y, 0), significand = exponent << clz(exponent);
    int shift = 39 - (int)clz(exponent);
    ulong product = high_product(of_base, significand);
    long excess = (shift > 0 ? product << shift : product >> -shift) - of_midpoint;
    // Only an exact tie, such as 53^2, comes within 2^-49. It goes to the even half.
    if (excess > -512 && excess < 512) return upper % 2 == 0;
    // Below 1, a larger |log2| is a smaller number.
    return (excess > 0) == (upper > 0x3c00u);
}

// Whether the angle of a finite point off the axes rounds to the half `upper` and not to the one below it.
RARE bool angle_reaches(uint upper, uint up, uint across) {
    const ulong eighth_turn = 0x3243f6a8885a308dul;  // pi / 4 in Q62, as are the other angles
    ulong a = fixed_value(up, 0), b = fixed_value(across, 0), small = min(a, b), large = max(a, b);
    // The series is slow near 1, so from 5/12 on the angle is measured back from the diagonal.
    bool is_steep = 12 * small > 5 * large;
    ulong s = fixed_quotient(is_steep ? large - small : small, is_steep ? large + small : large);
    ulong turned = odd_series(s, 22, true) >> 2;
    if (is_steep) turned = eighth_turn - turned;
    if (a > b) turned = 2 * eighth_turn - turned;
    if (across & HALF_SIGN) turned = 4 * eighth_turn - turned;
    // No angle is a midpoint. It can seem so where atan(s) is below s by less than the last bit.
    return turned > fixed_value(upper, 1) << 37;
}

// ---- Turning estimates into results.

INLINE bool reaches(uint upper, uint x, uint y, const bool is_power) {
    return is_power ? power_reaches(upper, x, y) : angle_reaches(upper, x, y);
}

// Settles the first lane in doubt of a word of two.
INLINE uint with_one_settled(uint estimates, uint x, uint y, const bool is_power) {
    uint shift = estimates & DOUBT ? 0 : 16, upper = estimates >> shift & (DOUBT - 1);
    return estimates - ((DOUBT + !reaches(upper, x >> shift, y >> shift, is_power)) << shift);
}

#define DOUBTS (DOUBT << 16 | DOUBT)

#if CPU
INLINE uint bits_of_all(uint8 v) {
    uint4 four = v.lo | v.hi;
    uint2 two = four.lo | four.hi;
    return two.x | two.y;
}

INLINE halves settled(halves estimates, halves x, halves y, const bool is_power) {
    const uint8 flags = (uint8)(1, 2, 4, 8, 16, 32, 64, 128), none = 0;
    uint8 results = as_uint8(estimates);
    while (bits_of_all(results & DOUBTS)) {
        uint in_doubt = bits_of_all((results & DOUBTS) == none ? none : flags);
        uint8 first = flags == (in_doubt & -in_doubt) ? ~none : none;
        uint a = bits_of_all(as_uint8(x) & first), b = bits_of_all(as_uint8(y) & first);
        results = (results & ~first) | (with_one_settled(bits_of_all(results & first), a, b, is_power) & first);
    }
    return AS(ushort, results);
}
#else
// Only the first two lanes count: see `of_vectors`.
INLINE halves settled(halves estimates, halves x, halves y, const bool is_power) {
    uint results = as_uint(estimates.s01);
    while (results & DOUBTS) results = with_one_settled(results, as_uint(x.s01), as_uint(y.s01), is_power);
    return AS(ushort, (uint4)results);
}
#endif

// ---- Estimates. Errors are relative, in units of 2^-24.

#define ERROR_UNIT 0x1p-24f

INLINE floats horner(floats sum, floats x, float coefficient) { return multiply_add(sum, x, coefficient); }

// From the two ends of an interval that holds the true value and at most one midpoint.
INLINE halves estimate(floats least, floats most) {
    halves upper = narrow(most);
    return upper | (upper - narrow(least)) << (ushort)15;
}

// Narrowing these would raise an overflow, though the result may yet be finite.
INLINE floats without_overflow(floats r) { return r >= 65520.0f ? INFINITY : r; }

// 2^(y log2 x), for finite y and positive, finite x.
INLINE halves estimate_power(floats x, floats y) {
    // x = (1 + z) 2^binade, with 1 + z between the square roots of 1/2 and 2.
    ints binade = (AS(int, x) - 0x3f3504f3) >> 23;
    floats z = AS(float, AS(int, x) - binade * (1 << 23)) - 1.0f;
    // A minimax fit of log2(1 + z) / z. As evaluated, its error is at most 1.4 on the 1024 values that z can have.
    floats p = horner(horner(horner((floats)0.125695378f, z, -0.206678137f), z, 0.215480044f), z, -0.239027172f);
    p = horner(horner(horner(p, z, 0.287954718f), z, -0.36070025f), z, 0.48090893f);
    p = horner(horner(p, z, -0.721347392f), z, 1.44269502f);
    // y z and y binade are exact. The error of `rough` is 2.4, which is 1.7 |rough| in the result.
    floats exact = y * CONVERT(float, binade), rough = y * z * p;

    // Floats this large are integers, so adding one rounds.
    const float large = 0x1.8p23f;
    floats shifted = exact + rough + large, f = exact - (shifted - large) + rough;
    ints whole = clamp(AS(int, shifted) - as_int(large), (ints)-27, (ints)17);
    // A minimax fit of 2^f, with an error of 3. The roundings of f and of the interval's ends add 1.4.
    p = horner(horner(horner((floats)0.00132691173f, f, 0.00967130344f), f, 0.0555071197f), f, 0.240222469f);
    p = horner(horner(p, f, 0.693147004f), f, 1.0f);
    floats r = AS(float, AS(int, p) + whole * (1 << 23));
    // The bound passes 64 only far out of half's range.
    floats bound = horner(fabs(rough), (floats)(2 * ERROR_UNIT), 5 * ERROR_UNIT);
    floats margin = r * AS(float, min(AS(int, bound), (ints)as_int(64 * ERROR_UNIT)));
    return estimate(without_overflow(r - margin), without_overflow(r + margin));
}

// x^y, with C's special cases.
INLINE halves power_of_lanes(halves x, halves y) {
    const halves zero = 0, largest = HALF_LARGEST, infinity = HALF_INFINITY;
    halves x_size = x & (ushort)0x7fff, y_size = y & (ushort)0x7fff;
    // An infinite y acts as 65504 does, which is even, and takes every |x| but 1 out of half's range.
    floats exponent = widen(min(y_size, largest) | (y & HALF_SIGN));
    halves size = estimate_power(widen(clamp(x_size, (halves)1, largest)), exponent);

    // The top bit says that y is odd, and the last that it is no integer.
    ints whole = CONVERT(int, exponent);
    halves kind = CONVERT(ushort, CONVERT(float, whole) == exponent ? (whole & 1) << 15 : (ints)1);
    halves at_an_end = (x_size == zero) ^ (y >= HALF_SIGN) ? zero : infinity;
    size = ((x_size == zero) | (x_size == infinity)) & (y_size != zero) ? at_an_end : size;
    VECTOR(short) is_nan = ((x > HALF_SIGN) & (x_size < infinity) & (kind == (ushort)1)) |
                           ((x_size > infinity) & (y_size != zero)) | ((y_size > infinity) & (x != (ushort)0x3c00));
    return settled(is_nan ? (halves)HALF_NAN : size, x, y, true) | (x & kind & HALF_SIGN);
}

// The angle of the point (across, up), with C's special cases.
INLINE halves angle_of_lanes(halves up, halves across) {
    // 2^42 stands in for infinity and 2^-42 for a zero divisor; in half, neither can be told from the real thing.
    const words infinity = as_uint(0x1p42f), zero = as_uint(0x1p-42f);
    halves up_size = up & (ushort)0x7fff, across_size = across & (ushort)0x7fff;
    words x = AS(uint, widen(across));
    words a = min(AS(uint, widen(up_size)), infinity), b = min(x & 0x7fffffffu, infinity);
    floats q = AS(float, min(a, b)) / AS(float, max(max(a, b), zero)), s = q * q;
    // A minimax fit of atan(q) / q on [0, 1], with an error of 3. The division adds 6, and other roundings 3.8.
    floats p = horner(horner(horner((floats)-0.00482297502f, s, 0.024735773f), s, -0.0602057427f), s, 0.0996867195f);
    p = horner(horner(horner(horner(p, s, -0.140414059f), s, 0.199742287f), s, -0.333323926f), s, 1.0f) * q;
    p = AS(int, a) > AS(int, b) ? M_PI_2_F - p : p;
    p = AS(int, x) < 0 ? M_PI_F - p : p;
    // On x86 the division adds only 1. Zeros and infinities give multiples of pi / 4, which are never in doubt.
    const float margin = NATIVE_X86 ? 8 * ERROR_UNIT : 14 * ERROR_UNIT;
    halves size = estimate(p * (1 - margin), p * (1 + margin));
    size = max(up_size, across_size) > HALF_INFINITY ? (halves)HALF_NAN : size;
    return settled(size, up, across, false) | (up & HALF_SIGN);
}

// ---- The operations.

INLINE halves of_lanes(halves x, halves y, const bool is_power) {
    return is_power ? power_of_lanes(x, y) : angle_of_lanes(x, y);
}

#if CPU
#define of_vectors of_lanes
#else
// Eight lanes at once would take a GPU some 90 registers. Here all pairs of lanes are the same, so that compilers keep
// only one of them.
INLINE halves of_vectors(halves x, halves y, const bool is_power) {
    uint4 a = as_uint4(x), b = as_uint4(y);
    NO_UNROLL for (int turn = 0; turn < 4; turn++) {
        uint pair = as_uint4(of_lanes(AS(ushort, a.xxxx), AS(ushort, b.xxxx), is_power)).x;
        a = (uint4)(a.yzw, pair), b = b.yzwx;
    }
    return AS(ushort, a);
}
#endif

INLINE halves power(halves x, halves y) { return of_vectors(x, y, true); }

INLINE halves angle(halves up, halves across) { return of_vectors(up, across, false); }
