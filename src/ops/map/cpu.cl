// A processor's walk: a work-group's one item reads its chunk as STREAMS runs side by side, a cache line at a time.

#define LINE 32
#define AHEAD 1024

INLINE void fetch_ahead(global const void *buffer, int type, long at, long inc) {
    UNROLL for (int j = 0; j < BYTES(type) / 2; j++)
        PREFETCH((global const uchar *)buffer + (at + AHEAD * inc) * BYTES(type) + 64 * j);
}

// A cache line of halves from element i on. With `streaming`, the output goes around the cache.
INLINE void apply_to_line(OPERANDS, long i, const bool streaming, CONSTANTS) {
    fetch_ahead(xs, X_TYPE, at.x + i * inc.x, inc.x);
    fetch_ahead(ys, Y_TYPE, at.y + i * inc.y, inc.y);
    if (!streaming) fetch_ahead(zs, Z_TYPE, at.z + i * inc.z, inc.z);
    UNROLL for (int j = 0; j < LINE; j += W)
        if (streaming) STREAM(compute(WITH_OPERANDS, i + j, W, WITH_CONSTANTS), (global Z_bits *)(zs + at.z + i + j));
        else apply(WITH_OPERANDS, i + j, W, WITH_CONSTANTS);
}

// Covers as much as divides evenly, and returns where it stopped. Each stream has load instructions of its own, since
// processors find streams by the instruction's address too: in a rolled loop, Zen 5 is a quarter slower.
INLINE long walk_streams(OPERANDS, Range part, const int streams, const bool streaming, CONSTANTS) {
    long run = (part.hi - part.lo) / (streams * LINE) * LINE;
    NO_UNROLL for (long i = part.lo; i < part.lo + run; i += LINE)
        UNROLL for (int stream = 0; stream < STREAMS; stream++)
            if (stream < streams) apply_to_line(WITH_OPERANDS, i + stream * run, streaming, WITH_CONSTANTS);
    return part.lo + streams * run;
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
    if (access == STRIDED) done = walk_streams(WITH_OPERANDS, part, 1, false, WITH_CONSTANTS);
    else if (BUILTINS && !READS_Z && access == STREAMING && (size_t)(zs + at.z + part.lo) % 64 == 0)
        done = walk_streams(xs, ys, zs, at, ones, part, STREAMS, true, WITH_CONSTANTS);
    else done = walk_streams(xs, ys, zs, at, ones, part, STREAMS, false, WITH_CONSTANTS);
    walk_ends(xs, ys, zs, &at, &inc, done, part.hi, WITH_CONSTANTS);
}
