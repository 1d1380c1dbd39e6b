/* Plays clblast.dll, of which Debian has no build, and tells which calls reach it. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>

CLBlastStatusCode CLBlastHscal(size_t n, cl_half alpha, cl_mem x, size_t offset, size_t inc, cl_command_queue *queue,
                               cl_event *event) {
    return CLBlastNoHalfPrecision;
}

CLBlastStatusCode CLBlastSscal(size_t n, float alpha, cl_mem x, size_t offset, size_t inc, cl_command_queue *queue,
                               cl_event *event) {
    return CLBlastInvalidDimension;
}

CLBlastStatusCode CLBlastClearCache(void) {
    puts("CLBlast clears its cache");
    return CLBlastSuccess;
}
