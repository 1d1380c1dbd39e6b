// The level-1 operations.

#if OP_AXPBY
NEW_VALUE(fused(alpha, X, beta * Z))
#elif OP_SCAL
NEW_VALUE(alpha * X)
#elif OP_FILL
NEW_VALUE((floats)alpha)
#elif OP_SWAP
RESULT(new_x, z)
NEW_BITS(x)
#elif OP_ROT
// alpha is the cosine and beta the sine.
RESULT(new_x, narrow(fused(alpha, X, beta * Z)))
NEW_VALUE(fused(alpha, Z, -(beta * X)))
#elif OP_HAD
NEW_VALUE(READS_Z ? fused(alpha, X * Y, beta * Z) : alpha * (X * Y))
#endif
