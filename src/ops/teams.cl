// What the tensor kernels share. Up to four operands have their places, and their steps, in the lanes of a long4.
//
// Each profile's file defines
//     ADVANCE       moves `at` to where the body of `loops` is in its `number`-th run
//     EACH_TASK     a loop over the numbers of a team's tasks, which on a GPU may pass the last one
//     NEXT_TASK     leaves one
//     TEAM, MEMBER  the items in a team, and this one's number in it
//     ACROSS_TEAM   combines a value of each item, and gives the result to all
//     HELD          how many vectors an item takes at a time; EACH_HELD gives a macro the number of each
//     LOOSE         how many elements it takes at a time if they are not in whole words
//     IS_QUICK      whether an operand's vectors are whole words, or repeat one element
//     LOAD_QUICK, STORE_QUICK  move such a vector
//     FETCH         asks for HELD vectors ahead of their use, and FETCH_AHEAD for as many of those that follow

#define FOUR(array) ((long4)(array[0], array[1], array[2], array[3]))

// How far the operands move along loop `depth`, whose digit is taken off the number `rest`.
#define STEP_OF(loops, depth, rest)                                                                            \
    (depth + 1 < loops.rank ? take_digit(&rest, loops.sizes[depth]) : rest) * FOUR(loops.strides[depth])

// One value for each row at hand. With ACROSS each lane is a row of its own.
#if ACROSS
#define PER_ROW(type) VECTOR(type)
#define OF_ROWS(v) (v)
#else
#define PER_ROW(type) type
#define OF_ROWS(v) (v).s0
#endif
#define ROWS_AS(type, v) JOIN(as_, PER_ROW(type))(v)
#define ROWS_CONVERT(type, v) JOIN(convert_, PER_ROW(type))(v)
typedef PER_ROW(float) Reals;

// The most vectors that are added up one after another. In two alternating sums they lose less than 2^-17.
#define CHAIN 256

// What rounding took from `sum` = a + b, or 0 if that is not finite.
#define LOST(a, b, sum) (fabs(sum) < INFINITY ? ERROR_OF_SUM(a, b, sum) : 0.0f)

INLINE floats first_lanes(floats x, int count) { return count < W ? (LANES < count ? x : 0.0f) : x; }

#define ADDED(a, b) ((a) + (b))
// It may drop a NaN.
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

// Sets `result` to all lanes of a vector of `type`, combined by a macro such as LARGER.
#define FOLD(type, result, v, combine)                                                                         \
    do {                                                                                                       \
        type##8 eight_ = EIGHT_OF(v, combine);                                                                 \
        type##4 four_ = combine(eight_.lo, eight_.hi);                                                         \
        type##2 two_ = combine(four_.lo, four_.hi);                                                            \
        result = combine(two_.lo, two_.hi);                                                                    \
    } while (0)
#if W == 16
#define EIGHT_OF(v, combine) combine((v).lo, (v).hi)
#else
#define EIGHT_OF(v, combine) (v)
#endif

// e^x for x below 80, within 2^-22 + |x| 2^-23 of itself, and 0 from -88 down. It passes a NaN on.
INLINE floats exponential(floats x) {
    // Adding this rounds to an integer, and leaves that with a float's bias in the low bits.
    const floats rounder = 0x1.8p23f + 127, least = -88.0f;
    x = x < least ? least : x;
    floats rounded = multiply_add(x, M_LOG2E_F, rounder), f = multiply_add(x, M_LOG2E_F, rounder - rounded);
    // The minimax polynomial of 2^f between -1/2 and 1/2.
    floats power = multiply_add(0.0013264724f, f, 0.009671513f);
    power = multiply_add(multiply_add(power, f, 0.055507336f), f, 0.24022242f);
    power = multiply_add(multiply_add(power, f, 0.693147f), f, 1.0f);
    return power * AS(float, AS(uint, rounded) << 23);
}
