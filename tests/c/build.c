/* Builds the kernel `sample` from the source that is the first argument, as a user of halfcl_device.h would. */
#include "routines.h"

int main(int argc, char **argv) {
    REQUIRE(argc == 2, "the arguments");
    return clReleaseKernel(new_kernel(new_context(default_device()), argv[1], "sample"));
}
