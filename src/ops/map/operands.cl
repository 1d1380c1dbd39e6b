// What an operation is: a function from the bits of W elements of each input to those of the output z.
//
// The host names the operation, and defines X_TYPE, Y_TYPE and Z_TYPE (an input may be ABSENT), READS_Z, and WRITES_X
// for an operation that has a second result, `new_x`.

#define HAS_X (X_TYPE != ABSENT)
#define HAS_Y (Y_TYPE != ABSENT)

typedef BITS(X_TYPE) X_element;
typedef BITS(Y_TYPE) Y_element;
typedef BITS(Z_TYPE) Z_element;
typedef VECTOR(BITS(X_TYPE)) X_bits;
typedef VECTOR(BITS(Y_TYPE)) Y_bits;
typedef VECTOR(BITS(Z_TYPE)) Z_bits;

// What is the same for all elements, as parameters and as arguments.
#define CONSTANTS float alpha, float beta, int mode, global const ushort *table, ulong seed, ulong counter
#define WITH_CONSTANTS alpha, beta, mode, table, seed, counter

// The inputs as floats.
#define X FLOATS_OF(X_TYPE)(x)
#define Y FLOATS_OF(Y_TYPE)(y)
#define Z FLOATS_OF(Z_TYPE)(z)

// These define an operation by an expression for its bits, or for its value. The first lane is element i.
#define RESULT(name, bits) INLINE Z_bits name(X_bits x, Y_bits y, Z_bits z, long i, CONSTANTS) { return bits; }
#define NEW_BITS(bits) RESULT(new_z, bits)
#define NEW_VALUE(value) NEW_BITS(ROUNDED_TO(Z_TYPE)(value))
