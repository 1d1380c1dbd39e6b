/* How work is cut into launches, seen through the layer with LAYER_HOLLOW, so that sizes cost nothing.
 *
 *     test-launches occupancy|limits|scratch|warm-up
 */
#include <dlfcn.h>

#include "layer.h"
#include "routines.h"

#define ROWS HALFCL_ROW_MAJOR
#define PLAIN HALFCL_NO_TRANS
/* Makes a call, and gives what it launched. */
#define LAUNCHED(name, ...) (first = layer->launches, CHECK(halfcl_##name(h, __VA_ARGS__, 0, NULL, NULL)), summary())
#define GEMM(m, n, k) LAUNCHED(gemm, ROWS, PLAIN, PLAIN, m, n, k, 1, x, 0, k, y, 0, n, 0, z, 0, n)

static Layer *layer;
static halfcl_handle h;
static cl_mem x, y, z;
static size_t units;
/* The number of the latest call's first launch. */
static long first;

typedef struct {
    size_t most_groups, most_items, products;
} Summary;

static Summary summary(void) {
    Summary all = {0};
    REQUIRE(layer->launches > first && layer->launches - first <= RECORDED, "the number of launches");
    for (long i = first; i < layer->launches; i++) {
        const Launch *launch = &layer->recent[i % RECORDED];
        if (strcmp(launch->kernel, "probe") == 0) continue;
        /* Adding slices does little of the work, so its groups do not count. */
        const bool follows = all.most_groups > 0 && strcmp(launch->kernel, "update") == 0;
        if (!follows && launch->groups > all.most_groups) all.most_groups = launch->groups;
        if (launch->items > all.most_items) all.most_items = launch->items;
        all.products += strcmp(launch->kernel, "matmul") == 0;
    }
    return all;
}

static void fills_the_device(const char *what, size_t size, Summary launched) {
    printf("%s %zu: %zu groups\n", what, size, launched.most_groups);
    REQUIRE(launched.most_groups >= units, what);
}

static void each_unit_gets_a_group(void) {
    for (size_t n = 1 << 20; n < 1 << 26; n += n / 3) {
        fills_the_device("axpy", n, LAUNCHED(axpy, n, 2, x, 0, 1, z, 0, 1));
        fills_the_device("amax", n, LAUNCHED(amax, n, x, 0, 1, HALFCL_U32, z, 0));
        fills_the_device("dot", n, LAUNCHED(dot, n, x, 0, 1, y, 0, 1, HALFCL_F32, z, 0));
    }
    for (size_t n = 1024; n <= 8192; n += n / 4) {
        fills_the_device("gemv", n, LAUNCHED(gemv, ROWS, PLAIN, n, n, 1, x, 0, n, y, 0, 1, 0, z, 0, 1));
        fills_the_device("transposed gemv", n,
                         LAUNCHED(gemv, ROWS, HALFCL_TRANS, n, n, 1, x, 0, n, y, 0, 1, 0, z, 0, 1));
    }
    for (size_t n = 512; n <= 4096; n += n / 4) fills_the_device("gemm", n, GEMM(n, n, n));
    for (size_t rows = 8; rows <= 64; rows++) fills_the_device("rows times 4096^2", rows, GEMM(rows, 4096, 4096));
}

/* ROCm refuses a launch of 2^32 items, and Windows resets a GPU that spends two seconds in one. */
static void no_launch_is_too_large(void) {
    const halfcl_type half = HALFCL_F16;
    for (size_t n = 1; n <= 4; n *= 2) {
        const size_t apart = n * n;
        const Summary batch = LAUNCHED(gemm_strided_batched, ROWS, PLAIN, PLAIN, n, n, n, 1, half, x, 0, n, apart, half,
                                       y, 0, n, apart, 0, half, z, 0, n, apart, 1 << 24);
        REQUIRE(batch.most_items < 1u << 31, "a batch of tiny products");
    }
    REQUIRE(LAUNCHED(sum, (size_t)1 << 38, x, 0, 0, HALFCL_F32, z, 0).most_items < 1u << 31, "a long sum");

    /* A unit of a small GPU does some 100 GFLOP/s at best. */
    const size_t n = 8192;
    const double seconds = 2.0 * n * n * n / (100e9 * units);
    REQUIRE(seconds > 2 && GEMM(n, n, n).products >= seconds, "a long product");
}

static void scratch_is_bounded(void) {
    const long before = layer->buffer_bytes;
    GEMM(4, 16384, 16384);
    CHECK(clFinish(halfcl_queue(h)));
    LAUNCHED(gemm, ROWS, PLAIN, HALFCL_TRANS, 4, 16384, 16384, 1, x, 0, 16384, y, 0, 16384, 0, z, 0, 16384);
    printf("%ld bytes of scratch\n", layer->buffer_bytes - before);
    REQUIRE(layer->buffer_bytes - before < 64 << 20, "the scratch of a thin product");
}

static void thin_products_build_nothing_after_warming_up(void) {
    CHECK(halfcl_warm_up(h, 0));
    const long built = layer->kernels;
    const size_t sides[] = {1, 2, 3, 4, 5, 8, 16, 33, 64, 256, 2049}, count = sizeof sides / sizeof *sides;
    for (size_t i = 0; i < count * count; i++)
        for (int form = 0; form < 8; form++) {
            const size_t m = sides[i / count], n = sides[i % count], ld = 2056;
            const halfcl_layout layout = ROWS + form % 2;
            const halfcl_side side = HALFCL_LEFT + form / 2 % 2;
            const halfcl_triangle uplo = HALFCL_UPPER + form / 4;
            LAUNCHED(symm, layout, side, uplo, m, n, 1, x, 0, ld, y, 0, ld, 0, z, 0, ld);
            REQUIRE(layer->kernels == built, "symm");
            LAUNCHED(trmm, layout, side, uplo, PLAIN, HALFCL_UNIT, m, n, 1, x, 0, ld, z, 0, ld);
            REQUIRE(layer->kernels == built, "trmm");
            LAUNCHED(gemm, layout, PLAIN + form / 2 % 2, PLAIN + form / 4, m, n, 256, 1, x, 0, ld, y, 0, ld, 0, z, 0,
                     ld);
            REQUIRE(layer->kernels == built, "gemm");
        }
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2 && getenv("LAYER_HOLLOW") && getenv("LAYER_UNITS"), "the mode and the layer's settings");
    layer = dlsym(dlopen(getenv("OPENCL_DYLIB_PATH"), RTLD_NOW), "layer");
    REQUIRE(layer, "OPENCL_DYLIB_PATH");
    units = atoi(getenv("LAYER_UNITS"));
    CHECK(halfcl_create_default(&h));
    /* Nothing touches these, so they take no memory. */
    x = new_buffer(halfcl_context(h), 1 << 29, NULL);
    y = new_buffer(halfcl_context(h), 1 << 29, NULL);
    z = new_buffer(halfcl_context(h), 1 << 29, NULL);

    if (!strcmp(argv[1], "occupancy")) each_unit_gets_a_group();
    else if (!strcmp(argv[1], "limits")) no_launch_is_too_large();
    else if (!strcmp(argv[1], "scratch")) scratch_is_bounded();
    else if (!strcmp(argv[1], "warm-up")) thin_products_build_nothing_after_warming_up();
    else REQUIRE(false, "the mode");
    CHECK(clFinish(halfcl_queue(h)));
    return 0;
}
