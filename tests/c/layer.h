/* The controls of tests/preload/layer.c, which stands between halfcl and OpenCL when OPENCL_DYLIB_PATH names it. */
#ifndef LAYER_H
#define LAYER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { INJECTED = -5 /* CL_OUT_OF_RESOURCES */ };

enum { RECORDED = 4096 };

typedef struct {
    char kernel[32];
    size_t groups, items;
} Launch;

typedef struct {
    /* When positive, counts calls down, and the one that makes it 0 fails and leaves its name. */
    atomic_int countdown;
    const char *failed;
    /* The references that halfcl holds, and what it has made and launched so far. */
    atomic_long references, buffers, buffer_bytes, kernels, launches, source_builds, integer_builds;
    /* While set, a build waits, and says so. */
    atomic_bool hold_builds, is_holding;
    bool break_source;
    /* Launch number i is at i % RECORDED. */
    Launch recent[RECORDED];
} Layer;

#endif
