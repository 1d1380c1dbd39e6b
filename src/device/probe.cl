// Replaces `count` floats, and the halves after them, by each other's conversions.
KERNEL probe(global float *wide, long count) {
    global ushort *narrowed = (global ushort *)(wide + count);
    for (long i = get_global_id(0) * W; i < count; i += GROUP * W) {
        floats x = VLOAD(0, wide + i);
        VSTORE(widen(VLOAD(0, narrowed + i)), 0, wide + i);
        VSTORE(narrow(x), 0, narrowed + i);
    }
}
