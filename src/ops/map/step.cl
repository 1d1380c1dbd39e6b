// One step of either walker.

// The three operands, as parameters and as arguments. `at` has the index of each one's element 0 in its buffer.
#define OPERANDS global X_element *xs, global const Y_element *ys, global Z_element *zs, long3 at, long3 inc
#define WITH_OPERANDS xs, ys, zs, at, inc

// Reads `count` elements from i on, at any alignment and increment, writes the new x if there is one, and gives the
// new z.
INLINE Z_bits compute(OPERANDS, long i, int count, CONSTANTS) {
    // As one long3, the three indices would be worked out in vector registers, which takes longer than an axpy does.
    X_bits x = HAS_X ? LOAD(X_TYPE)(xs, at.x + i * inc.x, inc.x, count) : (X_bits)0;
    Y_bits y = HAS_Y ? LOAD(Y_TYPE)(ys, at.y + i * inc.y, inc.y, count) : (Y_bits)0;
    Z_bits z = READS_Z ? LOAD(Z_TYPE)(zs, at.z + i * inc.z, inc.z, count) : (Z_bits)0;
#if WRITES_X
    STORE(X_TYPE)(new_x(x, y, z, i, WITH_CONSTANTS), xs, at.x + i * inc.x, inc.x, count);
#endif
    return new_z(x, y, z, i, WITH_CONSTANTS);
}

INLINE void apply(OPERANDS, long i, int count, CONSTANTS) {
    STORE(Z_TYPE)(compute(WITH_OPERANDS, i, count, WITH_CONSTANTS), zs, at.z + i * inc.z, inc.z, count);
}

// How many elements come before the first whole vector, given that `to_boundary` would suit the output. Whole vectors
// of random numbers start where a Philox counter does.
INLINE int head_of(int to_boundary, ulong counter) {
#if OP_RANDOM
    if ((counter + to_boundary) % 4 != 0) return -counter % 4;
#endif
    return to_boundary;
}
