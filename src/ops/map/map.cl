// Walks the vectors and calls `apply`. A work-group takes one chunk of one member of the batch.

#ifndef STEP
#define STEP W
#endif
#ifndef HEAD
// Up to where the output meets a cache line.
#define HEAD(o) (o.z.inc == 1 ? (long)(-(size_t)o.z.start % (CPU ? 64 : 16) / Z_SIZE) : 0)
#endif

#if CPU
// One stream leaves a Xeon core a third short of its memory bandwidth; four, prefetched, reach it.
#define STREAMS 4
#define LINE (STEP < 32 ? 32 : STEP)
#define AHEAD 1024

INLINE void fetch_ahead(Vector v, long i) {
    UNROLL for (int j = 0; j < 4; j++) if (j < v.size / 2) PREFETCH(element(v, i + AHEAD + j * 64 / v.size));
}

// Covers as much from `from` on as divides evenly, and returns where it stopped.
INLINE long walk(Operands o, long from, long to) {
    long run = (to - from) / (STREAMS * LINE) * LINE;
    for (long start = from; start < from + run; start += LINE)
        NO_UNROLL for (long i = start; i < from + STREAMS * run; i += run) {
            fetch_ahead(o.x, i);
            fetch_ahead(o.y, i);
            if (!o.streaming) fetch_ahead(o.z, i);
            UNROLL for (int j = 0; j < LINE; j += STEP) apply(o, i + j, STEP);
        }
    return from + STREAMS * run;
}
#else
INLINE long walk(Operands o, long from, long to) {
    long end = to - (to - from) % STEP;
    for (long i = from + get_local_id(0) * STEP; i < end; i += GROUP * STEP) apply(o, i, STEP);
    return end;
}
#endif

// Gives the common cases a loop in which the increments are constants.
INLINE long walk_fastest(Operands o, long from, long to, bool large) {
    if (o.x.inc != 1 || o.y.inc != 1 || o.z.inc != 1) return walk(o, from, to);
    o.x.inc = o.y.inc = o.z.inc = 1;
#if BUILTINS && !defined(IN_PLACE)
    if (large && (size_t)element(o.z, from) % 64 == 0) {
        o.streaming = true;
        return walk(o, from, to);
    }
#endif
    return walk(o, from, to);
}

KERNEL map(global uchar *x, global uchar *y, global uchar *z, global const ushort *table,
           global const Member *members, Args args) {
    long index = members ? get_group_id(0) / args.chunks : 0, chunk = get_group_id(0) - index * args.chunks;
    Member member = member_of(members, index, false, args.alpha, args.beta);
    Operands o = {vector_at(x, args.first[0] + member.offset[0], args.inc[0], X_SIZE),
                  vector_at(y, args.first[1] + member.offset[1], args.inc[1], Y_SIZE),
                  vector_at(z, args.first[2] + member.offset[2], args.inc[2], Z_SIZE),
                  table, args.seed, args.counter, (int)args.mode, member.alpha, member.beta, false};

    long head = min(HEAD(o), args.n);
    long from = min(head + chunk * args.chunk, args.n), to = min(from + args.chunk, args.n);
    long rest = walk_fastest(o, from, to, args.streaming);
    if (get_local_id(0) != 0) return;
    // What is left at the end, and then in the first chunk the head.
    NO_UNROLL for (int part = 0; part < (chunk == 0 ? 2 : 1); part++, rest = 0, to = head)
        NO_UNROLL for (long i = rest; i < to; i += STEP) apply(o, i, (int)min(to - i, (long)STEP));
}
