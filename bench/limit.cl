// "The limit": a routine's memory traffic with no arithmetic. X, Y and Z say what is done to each array: nothing
// (0), read (1), written (2) or both (3). The benchmark tries each choice of STREAMS, PREFETCH and AROUND_CACHE.

#if CPU
typedef uint16 Line;
#else
typedef uint4 Line;
#endif

static inline __attribute__((always_inline)) Line touch(global Line *p, int role, Line carried) {
#if PREFETCH
    if (role == 1 || role == 3 || (role == 2 && !AROUND_CACHE)) __builtin_prefetch(p + 32);
#endif
    Line value = role & 1 ? carried ^ *p : carried;
#if AROUND_CACHE
    if (role == 2) __builtin_nontemporal_store(value, p);
#endif
    if (role == 3 || (role == 2 && !AROUND_CACHE)) *p = value;
    return value;
}

kernel void limit(global Line *x, global Line *y, global Line *z, long lines, long run) {
    Line seen = (uint)run;
    long first = CPU ? get_global_id(0) * STREAMS * run : get_global_id(0), apart = CPU ? run : get_global_size(0);
    for (long start = first; start < first + (CPU ? run : 1); start++)
#pragma unroll
        for (int stream = 0; stream < STREAMS; stream++) {
            long i = start + stream * apart;
            if (i < lines) seen ^= touch(z + i, Z, touch(y + i, Y, touch(x + i, X, (Line)1)));
        }
    // Keeps the reads from being optimised away.
    if (all(seen == 0x9e3779b9u)) *x = seen;
}
