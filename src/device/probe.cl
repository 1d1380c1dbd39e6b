// Tries the driver's conversions and multiply-adds on values that it cannot know when compiling.

#define AT(field) VLOAD(0, trial->field + i)
#define PUT(value, field) VSTORE(value, 0, trial->field + i)

KERNEL probe(global Trial *trial, long count) {
    for (long i = get_global_id(0) * W; i < count; i += GROUP * W) {
        floats wide = AT(wide);
        PUT(widen(CONVERT(ushort, AT(narrowed))), wide);
        PUT(CONVERT(int, narrow(wide)), narrowed);

        floats a = AT(a), b = AT(b), c = AT(c);
        PUT(fused(a, b, c), fused);
        PUT(multiply_add(AT(a_again), b, c), contracted);
        PUT(CONVERT(int, narrow(AT(scalar) * widen(CONVERT(ushort, AT(product))))), product);
    }
#ifdef FP_FAST_FMAF
    if (get_global_id(0) == 0) trial->has_fast_fma = 1;
#endif
}
