/* The routines that promise the same bits everywhere give one hash each: on any device, in either profile, at any
 * offset and increment. The device tests show on the CPU runtimes that those bits are the right ones.
 *
 *     test-hashes [FAMILY...]
 */
#include <inttypes.h>

#include "routines.h"

enum { LONGEST = 300007, ROOM = 3 * LONGEST + 8 };
static const size_t LENGTHS[] = {1, 17, 1000, 2049, 8193, 65536, 70001, LONGEST};

static halfcl_handle h;
static cl_mem x, y, z;
/* The layout under test, and the current length. */
static size_t offset, n;
static ptrdiff_t inc;

#define X x, offset, inc
#define Y y, offset, inc
#define Z z, offset, inc
#define RUN(name, ...) CHECK(halfcl_##name(h, __VA_ARGS__, 0, NULL, NULL))

static size_t place(size_t i) { return offset + (inc < 0 ? (n - 1 - i) * -inc : i * inc); }

/* Finite halves of every size, or floats from subnormal to beyond half's range. */
static void fill(cl_mem buffer, size_t size, uint64_t seed) {
    static cl_uint words[ROOM];
    for (size_t i = 0; i < n; i++) {
        uint64_t drawn = next_random(&seed), sign = drawn >> 40 & 1;
        cl_half half = sign << 15 | drawn % 0x7c00;
        cl_uint word = sign << 31 | (i % 9 ? 0x32000000 + drawn % 0x17000000 : drawn % 0x1000000);
        memcpy((char *)words + place(i) * size, size == 2 ? (void *)&half : &word, size);
    }
    CHECK(clEnqueueWriteBuffer(halfcl_queue(h), buffer, CL_TRUE, 0, (3 * n + 8) * size, words, 0, NULL, NULL));
}

/* Adds the halves of a vector, with every NaN made the same. */
static void add_halves(uint64_t *hash, cl_mem buffer) {
    static cl_half halves[ROOM];
    CHECK(clEnqueueReadBuffer(halfcl_queue(h), buffer, CL_TRUE, 0, (3 * n + 8) * 2, halves, 0, NULL, NULL));
    for (size_t i = 0; i < n; i++) {
        cl_half half = (halves[place(i)] & 0x7fff) > 0x7c00 ? 0x7e00 : halves[place(i)];
        *hash = hash_bytes(*hash, &half, 2);
    }
}

static void add_word(uint64_t *hash) {
    cl_uint word;
    CHECK(clEnqueueReadBuffer(halfcl_queue(h), z, CL_TRUE, 0, 4, &word, 0, NULL, NULL));
    *hash = hash_bytes(*hash, &word, 4);
}

static void casts(uint64_t *hash) {
    fill(x, 4, n);
    for (halfcl_rounding mode = 0; mode <= HALFCL_ROUND_SATURATE; mode++) {
        RUN(cast, n, HALFCL_F32, X, HALFCL_F16, Y, mode), add_halves(hash, y);
        RUN(cast, n, HALFCL_F16, Y, HALFCL_F32, Z, mode);
        RUN(cast, n, HALFCL_F32, Z, HALFCL_F16, Y, HALFCL_ROUND_UP), add_halves(hash, y);
    }
}

static void level1(uint64_t *hash) {
    RUN(axpy, n, 0.3f, X, Y), add_halves(hash, y);
    RUN(axpby, n, -1.7f, X, 0.01f, Y), add_halves(hash, y);
    RUN(scal, n, 1e-3f, X), add_halves(hash, x);
    RUN(rot, n, X, Y, 0.6f, 0.8f), add_halves(hash, x), add_halves(hash, y);
}

/* Both zeros, and ones and smallest halves of either sign, whose sums cancel and whose products vanish. */
static void fill_near_zero(cl_mem buffer, uint64_t seed) {
    static cl_half halves[ROOM];
    for (size_t i = 0; i < n; i++) {
        const uint64_t drawn = next_random(&seed);
        halves[place(i)] = (drawn >> 40 & 1) << 15 | (cl_half[]){0, 0, 1, 0x3c00}[drawn % 4];
    }
    CHECK(clEnqueueWriteBuffer(halfcl_queue(h), buffer, CL_TRUE, 0, (3 * n + 8) * 2, halves, 0, NULL, NULL));
}

/* Each routine gets fresh operands, so that it meets every pair of them. */
#define RUN_NEAR_ZERO(...) \
    fill_near_zero(x, n), fill_near_zero(y, n + 1), RUN(__VA_ARGS__), add_halves(hash, x), add_halves(hash, y)

static void signed_zeros(uint64_t *hash) {
    if (n > 10000) return;
    const float scalars[][2] = {{1, 1}, {-1, 1}, {1, -1}, {0, -1}, {-1, 0}, {-0.25f, 0.25f}, {1e-9f, -1e-9f}};
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        const float a = scalars[i][0], b = scalars[i][1];
        RUN_NEAR_ZERO(axpy, n, a, X, Y);
        RUN_NEAR_ZERO(axpby, n, a, X, b, Y);
        RUN_NEAR_ZERO(scal, n, a, X);
        RUN_NEAR_ZERO(rot, n, X, Y, a, b);
        RUN_NEAR_ZERO(had, n, a, X, Y, b, Y);
    }
    RUN_NEAR_ZERO(fill, n, -0.0f, X);
    for (int op = HALFCL_UNARY_NEG; op <= HALFCL_UNARY_SOFTPLUS; op++) RUN_NEAR_ZERO(unary, op, n, X, Y);
    for (int op = HALFCL_BINARY_ADD; op <= HALFCL_BINARY_ATAN2; op++) RUN_NEAR_ZERO(binary, op, n, X, Y, Y);
}

static void reductions(uint64_t *hash) {
    RUN(dot, n, X, Y, HALFCL_F32, z, 0), add_word(hash);
    RUN(sum, n, X, HALFCL_F32, z, 0), add_word(hash);
    RUN(asum, n, X, HALFCL_F32, z, 0), add_word(hash);
    RUN(nrm2, n, X, HALFCL_F32, z, 0), add_word(hash);
    RUN(amax, n, X, HALFCL_U32, z, 0), add_word(hash);
    RUN(argmin, n, X, HALFCL_U32, z, 0), add_word(hash);
}

static void maths(uint64_t *hash) {
    for (int op = HALFCL_UNARY_NEG; op <= HALFCL_UNARY_SOFTPLUS; op++) RUN(unary, op, n, X, Z), add_halves(hash, z);
    for (int op = HALFCL_BINARY_ADD; op <= HALFCL_BINARY_MAX; op++) RUN(binary, op, n, X, Y, Z), add_halves(hash, z);
}

static void powers(uint64_t *hash) {
    RUN(binary, HALFCL_BINARY_ATAN2, n, X, Y, Z), add_halves(hash, z);
    RUN(binary, HALFCL_BINARY_POW, n, X, Y, Z), add_halves(hash, z);
    /* Most of those powers are out of range or NaN. With positive bases and small exponents they are not. */
    RUN(unary, HALFCL_UNARY_ABS, n, X, X);
    RUN(unary, HALFCL_UNARY_ATAN, n, Y, Y);
    RUN(binary, HALFCL_BINARY_POW, n, X, Y, Z), add_halves(hash, z);
}

static void random_numbers(uint64_t *hash) { RUN(random_uniform, n, 2027, n, Z), add_halves(hash, z); }

static const struct {
    const char *name;
    void (*add)(uint64_t *);
    uint64_t expected;
} FAMILIES[] = {
    {"casts", casts, 0xd0b7c0e26d6b5c4du},
    {"level 1", level1, 0xa1d57b8c62d480aau},
    {"signed zeros", signed_zeros, 0xf93cb3c9045318f0u},
    {"reductions", reductions, 0xd5fe872a68d37d60u},
    {"maths", maths, 0x1c58f8fe6c74d43eu},
    {"powers", powers, 0x39401b918dff6f6fu},
    {"random numbers", random_numbers, 0xc2ab0be669432c25u},
};

static bool is_named(const char *family, char **names) {
    while (*names && strcmp(*names, family)) names++;
    return *names;
}

int main(int argc, char **argv) {
    CHECK(halfcl_create_default(&h));
    x = new_buffer(halfcl_context(h), 4 * ROOM, NULL);
    y = new_buffer(halfcl_context(h), 4 * ROOM, NULL);
    z = new_buffer(halfcl_context(h), 4 * ROOM, NULL);
    int wrong = 0, run = 0;
    for (size_t f = 0; f < sizeof FAMILIES / sizeof *FAMILIES; f++) {
        if (argc > 1 && !is_named(FAMILIES[f].name, argv + 1)) continue;
        run++;
        printf("%-14s", FAMILIES[f].name);
        for (int layout = 0; layout < 4; layout++) {
            offset = (size_t[]){0, 3, 1, 8}[layout];
            inc = (ptrdiff_t[]){1, 1, -1, 3}[layout];
            uint64_t hash = 1;
            for (size_t l = 0; l < sizeof LENGTHS / sizeof *LENGTHS; l++) {
                n = LENGTHS[l];
                fill(x, 2, n), fill(y, 2, n + 1);
                FAMILIES[f].add(&hash);
            }
            wrong += hash != FAMILIES[f].expected;
            printf(" %016" PRIx64 "%s", hash, hash == FAMILIES[f].expected ? "" : " (WRONG)");
        }
        puts("");
    }
    REQUIRE(run >= argc - 1, "the names of the families");
    return wrong != 0;
}
