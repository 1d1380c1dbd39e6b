/* A Julia set from the program's own kernel, with every step rounded to half, saved as a PGM image.
 *
 *     julia [FILE]
 */
#include "check.h"

enum { WIDTH = 720, HEIGHT = 440 };

static const char *const SOURCE =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "kernel void julia(global uchar *image, float c_real, float c_imaginary) {\n"
    "    int column = get_global_id(0), row = get_global_id(1), width = get_global_size(0), steps = 0;\n"
    "    float x = halfcl_round((column - width / 2) * 0.0045f);\n"
    "    float y = halfcl_round((row - (int)get_global_size(1) / 2) * 0.0045f);\n"
    "    for (; steps < 255 && x * x + y * y < 4; steps++) {\n"
    "        float next = halfcl_round(x * x - y * y + c_real);\n"
    "        y = halfcl_round(2 * x * y + c_imaginary);\n"
    "        x = next;\n"
    "    }\n"
    "    image[row * width + column] = 255 - steps;\n"
    "}\n";

int main(int argc, char **argv) {
    static unsigned char pixels[HEIGHT * WIDTH];
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    cl_kernel kernel = new_kernel(halfcl_context(h), SOURCE, "julia");
    cl_mem image = new_buffer(halfcl_context(h), sizeof pixels, NULL);

    /* A kernel cannot take a half by value without cl_khr_fp16. A float holds any half exactly. */
    const float real = halfcl_to_float(halfcl_from_float(-0.8f)),
                imaginary = halfcl_to_float(halfcl_from_float(0.156f));
    const size_t size[] = {WIDTH, HEIGHT};
    CHECK(clSetKernelArg(kernel, 0, sizeof image, &image));
    CHECK(clSetKernelArg(kernel, 1, sizeof real, &real));
    CHECK(clSetKernelArg(kernel, 2, sizeof imaginary, &imaginary));
    CHECK(clEnqueueNDRangeKernel(halfcl_queue(h), kernel, 2, NULL, size, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(halfcl_queue(h), image, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL));

    const char *path = argc > 1 ? argv[1] : "julia.pgm";
    FILE *file = fopen(path, "wb");
    if (!file || fprintf(file, "P5 %d %d 255\n", WIDTH, HEIGHT) < 0 || !fwrite(pixels, sizeof pixels, 1, file) ||
        fclose(file)) {
        perror(path);
        return EXIT_FAILURE;
    }
    int inside = 0;
    for (size_t i = 0; i < sizeof pixels; i++) inside += pixels[i] == 0;
    printf("Wrote %s, in which %d points never escape\n", path, inside);

    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseKernel(kernel));
    halfcl_destroy(h);
    return 0;
}
