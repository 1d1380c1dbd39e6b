// The level-1 operations.

#if OP_AXPBY
#define IN_PLACE
INLINE void apply(Operands o, long i, int count) {
    // Only in a batch: the host settles a lone alpha of 0.
    if (o.alpha != 0) put(o, i, count, fma((floats)o.alpha, X, o.beta * Y));
}

#elif OP_SCAL
VALUE(o.alpha * X)

#elif OP_FILL
VALUE((floats)o.alpha)

#elif OP_SWAP
#define IN_PLACE
INLINE void apply(Operands o, long i, int count) {
    halves x = X_BITS, y = Y_BITS;
    store_ushort(y, (global ushort *)element(o.x, i), o.x.inc, count);
    put_ushort(o, i, count, x);
}

#elif OP_ROT
#define IN_PLACE
INLINE void apply(Operands o, long i, int count) {
    floats x = X, y = Y, c = o.alpha, s = o.beta;
    store(fma(c, x, s * y), o.x, i, count);
    put(o, i, count, fma(c, y, -(s * x)));
}

#elif OP_HAD
VALUE(o.beta == 0 ? o.alpha * (X * Y) : fma((floats)o.alpha, X * Y, o.beta * load(o.z, i, count)))
#endif
