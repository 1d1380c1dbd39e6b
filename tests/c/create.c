/* Makes a handle on a queue of the first platform's last device, and checks how long its description lives. */
#include "routines.h"

int main(void) {
    cl_platform_id platform;
    cl_device_id devices[8];
    cl_uint count;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, devices, &count));
    halfcl_handle h = new_handle(new_context(devices[count - 1]), devices[count - 1], false);
    const char *line = halfcl_describe(h);
    REQUIRE(!strchr(line, '\n') && halfcl_describe(h) == line, "one line, kept once");
    REQUIRE(!strcmp(halfcl_describe(NULL), "describe: handle is NULL"), "a NULL handle");
    halfcl_destroy(h);
    puts(line);
    return 0;
}
