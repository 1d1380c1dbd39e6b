/* Products on a device that the layer gives a matrix unit. Each mode ends by printing halfcl_describe.
 *
 *     test-units product    a product with subnormals is right; also prints the kernel that made it
 *     test-units long       a long sum of one sign has lost under half a unit in the last place of half
 *     test-units aligned    makes a product for the fast path, so that its kernel is checked
 *     test-units unaligned  the same for the general path
 *     test-units variants   has every kernel checked
 *     test-units warm-up    after a warm-up, no product builds a kernel
 */
#include <dlfcn.h>
#include <math.h>

#include "layer.h"
#include "routines.h"

#define ROWS HALFCL_ROW_MAJOR
#define PLAIN HALFCL_NO_TRANS
#define RUN(name, ...) CHECK(halfcl_##name(h, __VA_ARGS__, 0, NULL, NULL))

static Layer *layer;
static halfcl_handle h;

enum { SIDE = 9 };

/* Multiplies halves whose bits run from `lowest` over `range` values, and gives the worst relative error. */
static double worst_error(size_t k, unsigned lowest, unsigned range) {
    cl_half *a = malloc(2 * SIDE * k * sizeof *a), *b = a + SIDE * k;
    float c[SIDE * SIDE];
    uint32_t state = 1;
    for (size_t i = 0; i < 2 * SIDE * k; i++) a[i] = lowest + ((state = state * 1664525 + 1013904223) >> 8) % range;
    cl_mem in = new_buffer(halfcl_context(h), 2 * SIDE * k * sizeof *a, a);
    cl_mem out = new_buffer(halfcl_context(h), sizeof c, NULL);
    RUN(gemm_ex, ROWS, PLAIN, HALFCL_TRANS, SIDE, SIDE, k, 1, HALFCL_F16, in, 0, k, HALFCL_F16, in, SIDE * k, k, 0,
        HALFCL_F32, out, 0, SIDE);
    CHECK(clEnqueueReadBuffer(halfcl_queue(h), out, CL_TRUE, 0, sizeof c, c, 0, NULL, NULL));

    double worst = 0;
    for (size_t cell = 0; cell < SIDE * SIDE; cell++) {
        double exact = 0;
        for (size_t l = 0; l < k; l++)
            exact += (double)halfcl_to_float(a[cell / SIDE * k + l]) * halfcl_to_float(b[cell % SIDE * k + l]);
        REQUIRE(isfinite(c[cell]), "a finite result");
        worst = fmax(worst, fabs(c[cell] / exact - 1));
    }
    free(a);
    return worst;
}

static void a_product_is_right(void) {
    /* From large subnormals to the smallest normal halves. */
    const size_t k = 50;
    REQUIRE(worst_error(k, 0x300, 0x400) <= 2 * (k + 8) * 0x1p-24, "the product");
    printf("%ld launches, the last of %s\n", (long)layer->launches, layer->recent[layer->launches - 1].kernel);
}

static void a_long_sum_is_hardly_biased(void) {
    /* From 0.5 to 1. */
    const double error = worst_error(1 << 16, 0x3800, 0x400);
    printf("off by %.3f of 2^-12\n", error / 0x1p-12);
    REQUIRE(error < 0x1p-12, "the bias");
}

static void multiply_zeros(size_t side) {
    static const cl_half zeros[72 * 72];
    cl_mem x = new_buffer(halfcl_context(h), sizeof zeros, zeros),
           z = new_buffer(halfcl_context(h), sizeof zeros, NULL);
    RUN(gemm, ROWS, PLAIN, PLAIN, side, side, side, 1, x, 0, side, x, 0, side, 0, z, 0, side);
}

static void nothing_is_built_after_warming_up(void) {
    CHECK(halfcl_warm_up(h, HALFCL_FAMILY_LEVEL3));
    const long built = layer->kernels;
    cl_mem x = new_buffer(halfcl_context(h), 1 << 24, NULL), z = new_buffer(halfcl_context(h), 1 << 24, NULL);
    const size_t sides[] = {8, 33, 72, 2048}, count = sizeof sides / sizeof *sides, ld = 2048;
    for (size_t i = 0; i < count * count; i++)
        for (int form = 0; form < 4; form++) {
            const size_t m = sides[i / count], n = sides[i % count];
            RUN(gemm, ROWS, PLAIN + form % 2, PLAIN + form / 2, m, n, 256, 1, x, 0, ld, x, 0, ld, 0, z, 0, ld);
            RUN(symm, ROWS, HALFCL_LEFT + form % 2, HALFCL_UPPER, m, n, 1, x, 0, ld, x, 0, ld, 0, z, 0, ld);
            RUN(syrk, ROWS, HALFCL_UPPER, PLAIN + form % 2, m, n, 1, x, 0, ld, 0, z, 0, ld);
        }
    REQUIRE(layer->kernels == built, "the number of kernels");
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2 && getenv("OPENCL_DYLIB_PATH"), "the mode and the layer");
    layer = dlsym(dlopen(getenv("OPENCL_DYLIB_PATH"), RTLD_NOW), "layer");
    REQUIRE(layer, "OPENCL_DYLIB_PATH");
    CHECK(halfcl_create_default(&h));
    if (!strcmp(argv[1], "product")) a_product_is_right();
    else if (!strcmp(argv[1], "long")) a_long_sum_is_hardly_biased();
    else if (!strcmp(argv[1], "aligned")) multiply_zeros(72);
    else if (!strcmp(argv[1], "unaligned")) multiply_zeros(71);
    else if (!strcmp(argv[1], "variants")) CHECK(halfcl_warm_up(h, HALFCL_FAMILY_LEVEL3));
    else if (!strcmp(argv[1], "warm-up")) nothing_is_built_after_warming_up();
    else REQUIRE(false, "the mode");
    CHECK(clFinish(halfcl_queue(h)));
    puts(halfcl_describe(h));
    return 0;
}
