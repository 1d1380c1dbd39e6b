// A processor's walk: a work-group's one item reads its chunk as STREAMS runs side by side, a cache line at a time.

// The elements of a step: a cache line of halves, or the two that random numbers are drawn for at once.
#if OP_RANDOM
#define LINE (4 * W)
#else
#define LINE (2 * W)
#endif
#define EACH_VECTOR UNROLL for (int v = 0; v < LINE / W; v++)
// The streams share 1024 elements of look-ahead. With that much each, axpy and casts are 4% slower on Zen 3.
#define AHEAD (1024 / STREAMS)

INLINE void fetch_ahead(global const void *buffer, int type, long at, long inc) {
    UNROLL for (int j = 0; j < LINE * BYTES(type) / 64; j++)
        PREFETCH((global const uchar *)buffer + (at + AHEAD * inc) * BYTES(type) + 64 * j);
}

// `compute` for the line from element i on. Two operations have a quicker way.
INLINE void compute_line(Z_bits line[LINE / W], OPERANDS, long i, CONSTANTS) {
#if OP_RANDOM
    return draw_four(line, seed, (counter + i) >> 2);
#elif OP_TABLE
    if (inc.x == 1) {
        EACH_VECTOR line[v] = look_up_at(table, xs + at.x + i + v * W);
        return;
    }
#endif
    EACH_VECTOR line[v] = compute(WITH_OPERANDS, i + v * W, W, WITH_CONSTANTS);
}

// With `streaming`, the output goes around the cache.
INLINE void apply_to_line(OPERANDS, long i, const bool streaming, CONSTANTS) {
    fetch_ahead(xs, X_TYPE, at.x + i * inc.x, inc.x);
    fetch_ahead(ys, Y_TYPE, at.y + i * inc.y, inc.y);
    if (!streaming) fetch_ahead(zs, Z_TYPE, at.z + i * inc.z, inc.z);
    Z_bits line[LINE / W];
    compute_line(line, WITH_OPERANDS, i, WITH_CONSTANTS);
    EACH_VECTOR
        if (streaming) STREAM(line[v], (global Z_bits *)(zs + at.z + i + v * W));
        else STORE(Z_TYPE)(line[v], zs, at.z + (i + v * W) * inc.z, inc.z, W);
}

// The walks cover as much as divides evenly, and return where they stopped.
INLINE long run_of(Range part) { return (part.hi - part.lo) / (STREAMS * LINE) * LINE; }

// Each stream has load instructions of its own, since processors find streams by the instruction's address too: in a
// rolled loop, Zen 5 is a quarter slower.
INLINE long walk_streams(OPERANDS, Range part, const bool streaming, CONSTANTS) {
    long run = run_of(part);
    NO_UNROLL for (long i = part.lo; i < part.lo + run; i += LINE)
        UNROLL for (int stream = 0; stream < STREAMS; stream++)
            apply_to_line(WITH_OPERANDS, i + stream * run, streaming, WITH_CONSTANTS);
    return part.lo + STREAMS * run;
}

// The code for any increments is long, and fetches ahead for itself, so the streams share one copy.
INLINE long walk_strided(OPERANDS, Range part, CONSTANTS) {
    long run = run_of(part);
    NO_UNROLL for (long i = part.lo; i < part.lo + run; i += LINE)
        NO_UNROLL for (int stream = 0; stream < STREAMS; stream++)
            apply_to_line(WITH_OPERANDS, i + stream * run, false, WITH_CONSTANTS);
    return part.lo + STREAMS * run;
}

// A few elements at either end.
RARE void walk_ends(global X_element *xs, global const Y_element *ys, global Z_element *zs, const long3 *at,
                    const long3 *inc, long from, long to, CONSTANTS) {
    NO_UNROLL for (long i = from; i < to; i += W) apply(xs, ys, zs, *at, *inc, i, lanes_for(to - i), WITH_CONSTANTS);
}

INLINE void walk(OPERANDS, long n, long chunk, long chunk_size, int access, CONSTANTS) {
    // Whole vectors start where the output meets a cache line.
    int to_boundary = inc.z == 1 ? -(size_t)(zs + at.z) % 64 / BYTES(Z_TYPE) : 0;
    long head = head_of(to_boundary, counter);
    Range part = piece(chunk, chunk_size, range(head, n));
    if (chunk == 0 && head > 0) {
        walk_ends(xs, ys, zs, &at, &inc, 0, min(head % W, n), WITH_CONSTANTS);
        walk_ends(xs, ys, zs, &at, &inc, head % W, min(head, n), WITH_CONSTANTS);
    }
    if (is_empty(part)) return;

    long done;
    const long3 ones = 1;
    if (access == STRIDED) done = walk_strided(WITH_OPERANDS, part, WITH_CONSTANTS);
    else if (BUILTINS && !READS_Z && access == STREAMING && (size_t)(zs + at.z + part.lo) % 64 == 0)
        done = walk_streams(xs, ys, zs, at, ones, part, true, WITH_CONSTANTS);
    else done = walk_streams(xs, ys, zs, at, ones, part, false, WITH_CONSTANTS);
    walk_ends(xs, ys, zs, &at, &inc, done, part.hi, WITH_CONSTANTS);
}
