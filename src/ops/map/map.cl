// A work-group takes one chunk of one member of the batch.

// Only the buffers that the operation has are parameters, since some drivers charge for each.
KERNEL map(
#if HAS_X
    global X_element *xs,
#endif
#if HAS_Y
    global const Y_element *ys,
#endif
#if OP_TABLE
    global const ushort *table,
#endif
#if LISTED
    global const Member *members,
#endif
    global Z_element *zs, MapArgs args) {
#if !HAS_X
    global X_element *xs = (global X_element *)zs;
#endif
#if !HAS_Y
    global const Y_element *ys = (global Y_element *)zs;
#endif
#if !OP_TABLE
    global const ushort *table = 0;
#endif
    long3 at = (long3)(args.first[0], args.first[1], args.first[2]);
    long3 inc = (long3)(args.inc[0], args.inc[1], args.inc[2]);
    long chunk = GROUP_NUMBER(args);
    float alpha = args.alpha;
#if LISTED
    long member = chunk;
    chunk = take_digit(&member, args.chunks);
    at += (long3)(members[member].offsets[0], members[member].offsets[1], members[member].offsets[2]);
    alpha = members[member].alpha;
    if (is_zero(alpha)) return;
#endif
    walk(WITH_OPERANDS, args.n, chunk, args.chunk, args.access, alpha, args.beta, args.mode, table, args.seed,
         args.counter);
}
