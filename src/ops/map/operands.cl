// What a map operation sees. An operation defines
//
//     INLINE void apply(Operands o, long i, int count)
//
// which computes `count` elements from i on. It may also define STEP, the most that `count` can be (otherwise W),
// HEAD(o), how many elements to take apart before whole steps start, and IN_PLACE if it always reads its output.
// X_SIZE, Y_SIZE and Z_SIZE are the operands' bytes per element, or 0 for one that is absent.

typedef struct {
    long first[3], inc[3], n, chunk, chunks;
    ulong seed, counter;
    long mode;
    float alpha, beta;
    long streaming;
} Args;

typedef struct {
    Vector x, y, z;
    global const ushort *table;
    ulong seed, counter;
    int mode;
    float alpha, beta;
    // Whole, aligned vectors go around the cache.
    bool streaming;
} Operands;

#define X load(o.x, i, count)
#define Y load(o.y, i, count)
#define X_BITS load_bits(o.x, i, count)
#define Y_BITS load_bits(o.y, i, count)

#define DEFINE_PUT(T)                                                                                          \
    INLINE void put_##T(Operands o, long i, int count, VECTOR(T) v) {                                          \
        if (o.streaming) STREAM(v, (global VECTOR(T) *)element(o.z, i));                                       \
        else store_##T(v, (global T *)element(o.z, i), o.z.inc, count);                                        \
    }
DEFINE_PUT(ushort)
DEFINE_PUT(uint)
DEFINE_PUT(ulong)

INLINE void put(Operands o, long i, int count, floats v) {
    if (Z_SIZE == 2) put_ushort(o, i, count, narrow(v));
    else put_uint(o, i, count, AS(uint, v));
}

// An operation that is one expression, of floats or of bits.
#define VALUE(expression) INLINE void apply(Operands o, long i, int count) { put(o, i, count, expression); }
#define BITS(T, expression) INLINE void apply(Operands o, long i, int count) { put_##T(o, i, count, expression); }
