// The limits: a launch of nothing, memory traffic with no arithmetic, and arithmetic with no memory traffic.

kernel void empty(global half *x) {}

// A, B and C say what is done to three arrays, of which the longest comes first. They keep their values, but for one
// that is only written, which gets ones, since some processors skip a store of zeros on zeros.
// AROUND_CACHE is no argument, because compilers would merge its two stores into a plain one.
#ifdef A
enum { UNUSED, READ, WRITTEN, UPDATED };
#define ONES 0x3c003c00u
#define INLINE static inline __attribute__((always_inline))

#if CPU
typedef uint16 Line;
#else
typedef uint4 Line;
#endif

typedef struct {
    bool prefetches;
    // The compiler cannot know that this is 0, so it keeps an update.
    uint zero;
} Manner;

INLINE Line touch(global Line *p, int role, Manner manner) {
    if (role == UNUSED) return 0;
#if CPU
    if (role == WRITTEN && AROUND_CACHE) return __builtin_nontemporal_store((Line)ONES, p), (Line)0;
    if (manner.prefetches) __builtin_prefetch(p + 16);
#endif
    if (role == READ) return *p;
    *p = role == UPDATED ? *p ^ manner.zero : (Line)ONES;
    return 0;
}

#define ARRAYS global Line *a, global Line *b, global Line *c

// Beside each line of b go RATIO lines of a, as in a cast.
INLINE Line move_line(ARRAYS, long i, int b_role, int c_role, Manner manner) {
    const int ratio = b_role == UNUSED ? 1 : RATIO;
    Line seen = touch(b + i, b_role, manner) ^ touch(c + i, c_role, manner);
#pragma unroll
    for (int j = 0; j < ratio; j++) seen ^= touch(a + i * ratio + j, A, manner);
    return seen;
}

#if CPU
// This item's share of lines `from` to `to`, as several runs side by side.
INLINE Line walk(ARRAYS, int b_role, int c_role, long from, long to, const int streams, Manner manner) {
    const long share = (to - from) / get_global_size(0) + 1, first = from + get_global_id(0) * share;
    const long end = min(first + share, to);
    long run = max(end - first, 0L) / streams;
    // Streams collapse when they are a power of two apart.
    if (run > 512) run -= (run - 10) % 64;
    Line seen = 0;
    for (long i = first; i < first + run; i++)
#pragma unroll
        for (int stream = 0; stream < streams; stream++)
            seen ^= move_line(a, b, c, i + stream * run, b_role, c_role, manner);
    for (long i = first + streams * run; i < end; i++) seen ^= move_line(a, b, c, i, b_role, c_role, manner);
    return seen;
}

// Each stream gets load instructions of its own.
INLINE Line part(ARRAYS, int b_role, int c_role, long from, long to, int streams, Manner manner) {
    return streams == 1   ? walk(a, b, c, b_role, c_role, from, to, 1, manner)
           : streams == 2 ? walk(a, b, c, b_role, c_role, from, to, 2, manner)
           : streams == 4 ? walk(a, b, c, b_role, c_role, from, to, 4, manner)
                          : walk(a, b, c, b_role, c_role, from, to, 8, manner);
}

#define GROUP 1
#else
INLINE Line part(ARRAYS, int b_role, int c_role, long from, long to, int streams, Manner manner) {
    Line seen = 0;
    for (long i = from + get_global_id(0); i < to; i += get_global_size(0))
        seen ^= move_line(a, b, c, i, b_role, c_role, manner);
    return seen;
}

#define GROUP 256
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), vec_type_hint(Line)))
void move(ARRAYS, long a_lines, long b_lines, long c_lines, long streams, long prefetches, long zero) {
    const Manner manner = {prefetches, zero};
    Line seen = part(a, b, c, UNUSED, UNUSED, RATIO * b_lines, a_lines, streams, manner);
    if (B != UNUSED) seen ^= part(a, b, c, B, UNUSED, c_lines, b_lines, streams, manner);
    if (C != UNUSED) seen ^= part(a, b, c, B, C, 0, c_lines, streams, manner);
    if (all(seen == 0x9e3779b9u)) *a = seen;
}
#endif

// CHAINS independent multiply-adds on a VECTOR of floats.
#ifdef CHAINS
kernel void peak(global VECTOR *out, long steps) {
    VECTOR sums[CHAINS], a = (float)steps * 1e-9f, b = (float)get_global_id(0);
#pragma unroll
    for (int j = 0; j < CHAINS; j++) sums[j] = b + j;
    for (long step = 0; step < steps; step++)
#pragma unroll
        for (int j = 0; j < CHAINS; j++) sums[j] = sums[j] * a + b;
#pragma unroll
    for (int j = 1; j < CHAINS; j++) sums[0] += sums[j];
    if (any(sums[0] == -1.0f)) *out = sums[0];
}
#endif
