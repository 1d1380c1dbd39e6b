/* A user's shared library that holds halfcl's static one. */
#include <halfcl_convert.h>

int plugin_convert(const float *value, uint16_t *half) {
    return halfcl_from_floats(1, value, half, HALFCL_ROUND_NEAREST);
}
