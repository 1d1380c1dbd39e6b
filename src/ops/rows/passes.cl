// What a row-wise operation is: three passes over a row of x and of the inputs y and w, of which the last writes z.
//
// An operation defines
//     NAME         its kernel's name
//     FINDS_MAX    whether the first pass takes the largest of its terms; all others add
//     SQUARES_PASS the one that also adds the squares of its terms, or -1
//     BUSIEST_PASS the one with the most arithmetic
//     KEPT         how many vectors a processor keeps from one pass to the next
//     begin        what is known of a row at first, given the first element of x
//     is_ordinary  whether that allows a row the quick path
//     term         a pass's terms for the `count` elements of x from i on, which in the last pass are the results
//     conclude     what is known after a pass, given its total and the sum of squares

typedef BITS(X_TYPE) X_element;
typedef BITS(Y_TYPE) Y_element;
typedef BITS(Z_TYPE) Z_element;
typedef BITS(W_TYPE) W_element;
typedef VECTOR(BITS(X_TYPE)) X_bits;

#define LAST_PASS 2
#define TAKES_MAX (FINDS_MAX && pass == 0)
#define ADDS_SQUARES (pass == SQUARES_PASS)
#define NEUTRAL (TAKES_MAX ? -INFINITY : 0.0f)
#define JOINED(a, b) (TAKES_MAX ? LARGER(a, b) : (a) + (b))

// Three numbers for each row at hand.
#if ACROSS
typedef struct {
    floats s0, s1, s2;
} Known;
INLINE Known knowing(Reals first) { return (Known){first, (floats)0.0f, (floats)0.0f}; }
#else
typedef float4 Known;
INLINE Known knowing(Reals first) { return (float4)(first, 0.0f, 0.0f, 0.0f); }
#endif

#define INPUTS global const X_element *xs, global const Y_element *ys, global const W_element *ws, long4 at, long4 inc
#define WITH_INPUTS xs, ys, ws, at, inc

#define HAS_Y (Y_TYPE != ABSENT)
#define HAS_W (W_TYPE != ABSENT)

// With `is_quick`, every operand is in whole words and the row is ordinary.
#define READ(type, buffer, at, inc)                                                                            \
    (is_quick ? LOAD_QUICK(type)(buffer + at + i) : LOAD(type)(buffer, at + i * inc, inc, count))
#define READ_Y READ(Y_TYPE, ys, at.y, inc.y)
#define READ_W READ(W_TYPE, ws, at.w, inc.w)

// With `is_kept`, the elements at hand are among those that are kept.
#define ROW Known known, float scalar, floats *kept, const bool is_kept
#define WITH_ROW known, scalar, kept, is_kept
