/* Builds every kernel of the library, so that the layer can save them. */
#include "../../examples/check.h"

int main(void) {
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    CHECK(halfcl_warm_up(h, 0));
    halfcl_destroy(h);
    return 0;
}
