/* Prints the line to put in a bug report: the device that halfcl picks, and how it runs there. */
#include "check.h"

int main(void) {
    halfcl_handle h;
    CHECK(halfcl_create_default(&h));
    puts(halfcl_describe(h));
    halfcl_destroy(h);
    return 0;
}
