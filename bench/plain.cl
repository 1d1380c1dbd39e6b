// The kernels that a user would write in ten lines. ROUTINE names one, and item (j, i, b) of the grid runs it.
// COL, TA, TB, LOWER and RIGHT are the case's options. EXPRESSION is the arithmetic or the storage, where that is open.
// The operands lie as the routine's do. A kernel may do less than its routine, such as leave out a bias, but no more.

#define PARAMETERS global half *x, global half *y, global half *z, long m, long n, long k, long at, long inc, long taps
#define PLAIN(name) static inline __attribute__((always_inline)) void name(PARAMETERS, long j, long i, long b)
#define FOR(l, from, to) for (long l = from; l < (to); l++)
#define GET(p, index) vload_half(index, p)
#define PUT(p, index, value) vstore_half(value, index, p)
#define ALPHA 0x1p-7f
#define FLOATS(p) ((global float *)(p + at))

// Vectors. An item takes one element, or with WIDE sixteen.

#if WIDE
typedef float16 Value;
#define LOAD(p) vload_half16(j, p)
#define SET(p, value) vstore_half16(value, j, p)
#define LOAD_FLOAT(p) vload16(j, FLOATS(p))
#define SET_FLOAT(p, value) vstore16(value, j, FLOATS(p))
#else
typedef float Value;
#define LOAD(p) GET(p, j * inc)
#define SET(p, value) PUT(p, j * inc, value)
#define LOAD_FLOAT(p) FLOATS(p)[j * inc]
#define SET_FLOAT(p, value) (FLOATS(p)[j * inc] = value)
#endif

#ifdef FOR_map
PLAIN(map) {
    const Value u = LOAD(x), v = LOAD(y), w = LOAD(z);
    EXPRESSION;
}
#endif

PLAIN(philox) {
    FOR(part, 0, 4) {
        uint4 p = (uint)(j * 16 + part * 4) + (uint4)(0, 1, 2, 3), q = 0, r = 0, s = 0;
        for (uint round = 0; round < 10; round++) {
            const uint4 high = mul_hi(p, (uint4)0xD2511F53u), low = p * 0xD2511F53u;
            p = mul_hi(r, (uint4)0xCD9E8D57u) ^ q ^ (7 + round * 0x9E3779B9u), q = r * 0xCD9E8D57u;
            r = high ^ s ^ (round * 0xBB67AE85u), s = low;
        }
        vstore_half16_rtz(convert_float16((uint16)(p, q, r, s)) * 0x1p-32f, j * 4 + part, z);
    }
}

// Reductions of row j of m x n, or with TA of column j. A long vector is cut into rows, whose results are not joined.

#define EACH_TERM for (long l = 0, p = TA ? j : j * n * inc; l < (TA ? m : n); l++, p += TA ? n : inc)

#ifdef FOR_sum
PLAIN(sum) {
    float total = 0;
    EACH_TERM total += EXPRESSION;
    PUT(z, j, total);
}
#endif

#ifdef FOR_largest
PLAIN(largest) {
    float best = -INFINITY;
    uint index = 0;
    EACH_TERM if ((EXPRESSION) > best) best = EXPRESSION, index = l;
    FLOATS(z)[j] = as_float(index);
}
#endif

// General matrices. AT is the place of element (r, c) of one that is rows x columns after any transposition.

#define AT(r, c, rows, columns, transposed) (COL != (transposed) ? (r) + (c) * (rows) : (r) * (columns) + (c))
// The first axis of a grid runs along the output's lines.
#define ROW (COL ? j : i)
#define COLUMN (COL ? i : j)

PLAIN(gemv) {
    const long rows = TA ? n : m, columns = TA ? m : n;
    float total = 0;
    FOR(l, 0, columns) total += GET(x, AT(j, l, rows, columns, TA)) * GET(y, l * inc);
    PUT(z, j * inc, ALPHA * total);
}

PLAIN(gbmv) {
    const long below = TA ? k - k / 2 : k / 2, diagonal = COL ? k - k / 2 : k / 2;
    float total = 0;
    FOR(l, max(j - below, 0L), min(j + k - below + 1, n))
        total += GET(x, (COL != TA ? l * k + j : j * k + l) + diagonal) * GET(y, l * inc);
    PUT(z, j * inc, ALPHA * total);
}

PLAIN(ger) {
    const long p = AT(ROW, COLUMN, m, n, false);
    PUT(x, p, GET(x, p) + ALPHA * GET(y, ROW * inc) * GET(z, COLUMN * inc));
}

PLAIN(omatcopy) { PUT(z, AT(ROW, COLUMN, m, n, TA), ALPHA * GET(x, AT(ROW, COLUMN, m, n, false))); }

static inline __attribute__((always_inline)) void element(PARAMETERS, long r, long c, long b) {
    float total = 0;
    FOR(l, 0, k) total += GET(x + b * m * k, AT(r, l, m, k, TA)) * GET(y + b * k * n, AT(l, c, k, n, TB));
    PUT(z + b * m * n, AT(r, c, m, n, false), ALPHA * total);
}

PLAIN(gemm) { element(x, y, z, m, n, k, at, inc, taps, ROW, COLUMN, b); }

// An item for each member of a batch.
PLAIN(three_loops) { FOR(r, 0, m) FOR(c, 0, n) element(x, y, z, m, n, k, at, inc, taps, r, c, j); }

// Triangles of side n with k diagonals beside the main one. By columns, one is the other by rows.

enum { FULL, PACKED, BAND };
#define LOW (LOWER != COL)
#define PLACE(storage, r, c, n)                                                    \
    (storage == FULL   ? (r) * (n) + (c)                                           \
     : storage == BAND ? (r) * k + (c) + (LOW ? k : 0)                             \
                       : (LOW ? (r) * ((r) + 1) : (r) * (2 * (n) - (r) - 1)) / 2 + (c))
#define SYMMETRIC(storage, r, c, n) GET(x, LOW == (r > c) ? PLACE(storage, r, c, n) : PLACE(storage, c, r, n))
#define TRIANGULAR(storage, r, c, n) GET(x, COL != TA ? PLACE(storage, c, r, n) : PLACE(storage, r, c, n))
// The columns of row r, off the diagonal.
#define OFF_DIAGONAL(l, is_lower, r, n) FOR(l, is_lower ? max(r - k, 0L) : r + 1, is_lower ? r : min(r + k + 1, n))

#ifdef FOR_symv
PLAIN(symv) {
    float total = 0;
    FOR(l, max(j - k, 0L), min(j + k + 1, n)) total += SYMMETRIC(EXPRESSION, j, l, n) * GET(y, l * inc);
    PUT(z, j * inc, ALPHA * total);
}
#endif

// Not in place.
#ifdef FOR_trmv
PLAIN(trmv) {
    float total = TRIANGULAR(EXPRESSION, j, j, n) * GET(z, j * inc);
    OFF_DIAGONAL(l, LOWER != TA, j, n) total += TRIANGULAR(EXPRESSION, j, l, n) * GET(z, l * inc);
    PUT(y, j * inc, total);
}
#endif

#ifdef FOR_trsv
PLAIN(trsv) {
    FOR(step, 0, n) {
        const long r = LOWER != TA ? step : n - 1 - step;
        float rest = GET(z, r * inc);
        OFF_DIAGONAL(l, LOWER != TA, r, n) rest -= TRIANGULAR(EXPRESSION, r, l, n) * GET(z, l * inc);
        PUT(z, r * inc, rest / TRIANGULAR(EXPRESSION, r, r, n));
    }
}
#endif

// TB asks for the second term, of syr2 here and of syr2k below.
#ifdef FOR_syr
PLAIN(syr) {
    if (LOW ? j > i : j < i) return;
    const float term = TB ? GET(y, i * inc) * GET(z, j * inc) + GET(z, i * inc) * GET(y, j * inc)
                          : GET(y, i * inc) * GET(y, j * inc);
    PUT(x, PLACE(EXPRESSION, i, j, n), GET(x, PLACE(EXPRESSION, i, j, n)) + ALPHA * term);
}
#endif

PLAIN(syrk) {
    if (LOW ? j > i : j < i) return;
    float total = 0;
    FOR(l, 0, m) {
        const long p = AT(i, l, n, m, TA), q = AT(j, l, n, m, TA);
        total += TB ? GET(x, p) * GET(y, q) + GET(y, p) * GET(x, q) : GET(x, p) * GET(x, q);
    }
    PUT(z, i * n + j, ALPHA * total);
}

// The square factor, of side k, is on the left or on the RIGHT. OTHER is element l of line r of the other factor.
#define OTHER(l, r) (RIGHT ? AT(r, l, m, n, false) : AT(l, r, m, n, false))
#define FACTOR(r, l) (RIGHT ? TRIANGULAR(FULL, l, r, k) : TRIANGULAR(FULL, r, l, k))
#define IS_LOWER ((LOWER != TA) != RIGHT)

PLAIN(symm) {
    const long r = RIGHT ? COLUMN : ROW, line = RIGHT ? ROW : COLUMN;
    float total = 0;
    FOR(l, 0, k) total += SYMMETRIC(FULL, r, l, k) * GET(y, OTHER(l, line));
    PUT(z, OTHER(r, line), ALPHA * total);
}

// Not in place.
PLAIN(trmm) {
    const long r = RIGHT ? COLUMN : ROW, line = RIGHT ? ROW : COLUMN;
    float total = FACTOR(r, r) * GET(z, OTHER(r, line));
    OFF_DIAGONAL(l, IS_LOWER, r, k) total += FACTOR(r, l) * GET(z, OTHER(l, line));
    PUT(y, OTHER(r, line), total);
}

PLAIN(trsm) {
    FOR(step, 0, k) {
        const long r = IS_LOWER ? step : k - 1 - step;
        float rest = GET(z, OTHER(r, j));
        OFF_DIAGONAL(l, IS_LOWER, r, k) rest -= FACTOR(r, l) * GET(z, OTHER(l, j));
        PUT(z, OTHER(r, j), rest / FACTOR(r, r));
    }
}

// Tensors of m rows of n.

#ifdef FOR_each
PLAIN(each) { PUT(z, i * n + j, EXPRESSION); }
#endif

PLAIN(softmax) {
    float top = -INFINITY, total = 0;
    FOR(l, j * n, j * n + n) top = max(top, GET(x, l));
    FOR(l, j * n, j * n + n) total += exp(GET(x, l) - top);
    FOR(l, j * n, j * n + n) PUT(z, l, exp(GET(x, l) - top) / total);
}

// TB asks for a layer norm.
PLAIN(norm) {
    float mean = 0, squares = 0;
    if (TB) FOR(l, j * n, j * n + n) mean += GET(x, l) / n;
    FOR(l, j * n, j * n + n) squares += (GET(x, l) - mean) * (GET(x, l) - mean);
    const float scale = rsqrt(squares / n + 1e-5f);
    FOR(l, 0, n) PUT(z, j * n + l, (GET(x, j * n + l) - mean) * scale * GET(y, l) + (TB ? GET(y, l) : 0));
}

// Images of side n with k channels, which COL puts last, under windows of taps x taps at stride inc.

#define PAD ((taps - 1) / 2)
#define OUTPUTS ((n + 2 * PAD - taps) / inc + 1)
#define PIXEL(channel, channels, pixel, pixels) \
    (b * (channels) * (pixels) + AT(channel, pixel, channels, pixels, false))
// Visits each pixel (r, c) of the image that lies under the window of output COLUMN, at its tap (u, v).
#define EACH_TAP                                                                        \
    for (long u = 0, r = (int)COLUMN / (int)OUTPUTS * inc - PAD; u < taps; u++, r++)    \
        for (long v = 0, c = (int)COLUMN % (int)OUTPUTS * inc - PAD; v < taps; v++, c++) \
            if (r >= 0 && r < n && c >= 0 && c < n)

PLAIN(convolve) {
    float total = 0;
    EACH_TAP FOR(l, 0, k)
        total += GET(x, PIXEL(l, k, r * n + c, n * n)) *
                 GET(y, ROW * k * taps * taps + AT(l, u * taps + v, k, taps * taps, false));
    PUT(z, PIXEL(ROW, m, COLUMN, OUTPUTS * OUTPUTS), total);
}

#ifdef FOR_window
PLAIN(window) {
    float total = 0;
    EACH_TAP {
        const float pixel = GET(x, PIXEL(ROW, k, r * n + c, n * n)), weight = GET(y, (ROW * taps + u) * taps + v);
        total = EXPRESSION;
    }
    PUT(z, PIXEL(ROW, k, COLUMN, OUTPUTS * OUTPUTS), total);
}
#endif

// Output (i, j) of channel b.
PLAIN(im2col) {
    FOR(u, 0, taps) FOR(v, 0, taps) {
        const long r = i * inc - PAD + u, c = j * inc - PAD + v;
        const bool is_inside = r >= 0 && r < n && c >= 0 && c < n;
        PUT(z, (((b * taps + u) * taps + v) * OUTPUTS + i) * OUTPUTS + j, is_inside ? GET(x, (b * n + r) * n + c) : 0);
    }
}

// Pixel (i, j) of channel b.
PLAIN(col2im) {
    float total = GET(z, (b * n + i) * n + j);
    FOR(u, 0, taps) FOR(v, 0, taps) {
        const int r = i + PAD - u, c = j + PAD - v, stride = inc;
        if (r < 0 || c < 0 || r % stride || c % stride || r / stride >= OUTPUTS || c / stride >= OUTPUTS) continue;
        total += GET(x, (((b * taps + u) * taps + v) * OUTPUTS + r / stride) * OUTPUTS + c / stride);
    }
    PUT(z, (b * n + i) * n + j, total);
}

// A user would leave an increment of 1 out of the kernel.
kernel void plain(PARAMETERS, long width) {
    if (get_global_id(0) < width)
        ROUTINE(x + at, y + at, z + at, m, n, k, at, HAS_INC ? inc : 1, taps, get_global_id(0), get_global_id(1),
                get_global_id(2));
}
