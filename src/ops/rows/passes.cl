// What a row-wise operation is: three passes over a row of x and of the inputs y and w, of which the last writes z.
//
// An operation defines
//     NAME         its kernel's name
//     FINDS_MAX    whether the first pass takes the largest of its terms; all others add
//     BUSIEST_PASS the one with the most arithmetic
//     KEPT         how many vectors a processor keeps from one pass to the next
//     begin        what is known of a row at first, given the first element of x
//     term         a pass's terms for `count` elements from i on, which in the last pass are the results
//     conclude     what is known after a pass, given its total

typedef BITS(X_TYPE) X_element;
typedef BITS(Y_TYPE) Y_element;
typedef BITS(Z_TYPE) Z_element;
typedef BITS(W_TYPE) W_element;

#define LAST_PASS 2

#define INPUTS global const X_element *xs, global const Y_element *ys, global const W_element *ws, long4 at, long4 inc
#define WITH_INPUTS xs, ys, ws, at, inc

#define READ_X READ(X_TYPE, xs, at.x, inc.x, i, count, is_quick)
#define READ_Y READ(Y_TYPE, ys, at.y, inc.y, i, count, is_quick)
#define READ_W READ(W_TYPE, ws, at.w, inc.w, i, count, is_quick)

#define ROW float4 known, float scalar, floats *kept
#define WITH_ROW known, scalar, kept
