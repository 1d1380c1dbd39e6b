// Kernels as a user would write them with halfcl_device.h. Each takes two buffers.

kernel void round_loaded(global ushort *h, global float *x) {
    size_t i = get_global_id(0);
    h[i] = halfcl_to_bits(x[i]);
    x[i] = halfcl_round(x[i]);
}

kernel void widen(global ushort *h, global float *x) { x[get_global_id(0)] = halfcl_from_bits(h[get_global_id(0)]); }

kernel void round_literals(global ushort *h, global float *x) {
    x[0] = halfcl_round(1.0007f);
    x[1] = halfcl_round(halfcl_round(1.0007f));
    x[2] = halfcl_round(2049.0f);
    x[3] = halfcl_round(-65520.0f);
    x[4] = halfcl_round(0x3p-25f);
}

// A device without doubles runs the integer arithmetic that halfcl_round_double is made of.
kernel void round_doubles(global ulong *wide, global float *x) {
    size_t i = get_global_id(0);
#ifdef cl_khr_fp64
    x[i] = halfcl_round_double(as_double(wide[i]));
#else
    x[i] = halfcl_round(as_float(halfcl_shorten_(wide[i])));
#endif
}

kernel void uniform(global ushort *h, global float *x) {
    x[get_global_id(0)] = halfcl_uniform(0x123456789abul, 0x3fffffff0ul + get_global_id(0));
}

kernel void fractions(global uint *words, global float *x) {
    x[get_global_id(0)] = halfcl_from_bits((ushort)halfcl_fraction_(words[get_global_id(0)]));
}

// Each item changes one half of three words, and its neighbour the other half.
kernel void contend(global half *h, global float *x) {
    size_t i = get_global_id(0);
    float offered = x[i];
    x[i] = halfcl_atomic_add(h + i % 2, 1.12f);
    halfcl_atomic_max(h + 2 + i % 2, offered);
    halfcl_atomic_min(h + 4 + i % 2, offered);
}

kernel void extremes(global half *h, global float *x) {
    size_t i = get_global_id(0);
    x[i] = i % 2 ? halfcl_atomic_min(h + i, x[i]) : halfcl_atomic_max(h + i, x[i]);
}

kernel void add_gradients(global half *table, global float *x) {
    halfcl_atomic_add2(table + 2 * (get_global_id(0) % 7), (float2)(1.0f, -0.25f));
}
