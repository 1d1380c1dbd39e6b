// The one order in which every device reduces a vector.
//
// The vector is cut into blocks of CHAINS times ROWS rows of COLUMNS elements. In each column of a block, a chain of
// ROWS rows is absorbed from top to bottom, and the chains are joined from top to bottom. Then all the columns of all
// the blocks are combined as a binary tree of neighbours. Any aligned power-of-two run of columns is a subtree, so a
// walker may cut the work where it likes without changing a bit.
//
// An operation defines the types Lanes and Partial, for both of which 0 is neutral, and
//     absorb   takes `count` elements into W chains
//     join     puts two sets of chains end to end
//     pair_up  combines neighbouring columns of two vectors, which gives one
//     fold     combines the columns of a vector, which lies in the given tile
//     combine  joins two neighbouring subtrees
//     report   writes the result
// and, with SEARCHES, `search`, which turns the total into a second set of partials.

#define CHAIN (ROWS * COLUMNS)
#define BLOCK (CHAINS * CHAIN)
#define HAS_Y (Y_TYPE != ABSENT)

typedef BITS(X_TYPE) X_element;
typedef BITS(Y_TYPE) Y_element;
typedef VECTOR(BITS(X_TYPE)) X_bits;
typedef VECTOR(BITS(Y_TYPE)) Y_bits;

// The vectors, as parameters and as arguments. `at` has the index of each one's element 0 in its buffer.
#define OPERANDS global const X_element *xs, global const Y_element *ys, long2 at, long2 inc
#define WITH_OPERANDS xs, ys, at, inc

#define LOAD_X(i, count) LOAD(X_TYPE)(xs, at.x + (i) * inc.x, inc.x, count)
#define LOAD_Y(i, count) (HAS_Y ? LOAD(Y_TYPE)(ys, at.y + (i) * inc.y, inc.y, count) : (Y_bits)0)
