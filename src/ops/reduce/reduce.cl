// A work-group takes `span` units and leaves one partial. If there are several groups, a second launch of one group
// merges their partials, and then a unit is MERGED of those for each item.

#define ONE_FROM(i) ((i) < count ? all[i] : 0)
#define TWO_FROM(i) combine(ONE_FROM(i), ONE_FROM(i + 1))
#define FOUR_FROM(i) combine(TWO_FROM(i), TWO_FROM(i + 2))

INLINE Partial merge_unit(global const Partial *all, int count, int unit, local Partial *partials) {
    int first = (unit * GROUP + ITEM) * MERGED;
#if MERGED == 8
    return across_group(combine(FOUR_FROM(first), FOUR_FROM(first + 4)), partials);
#endif
}

// pending[h] is a finished subtree of 2^h units that waits for its right neighbour, as in a binary counter.
INLINE void add_subtree(local Partial *pending, int done, Partial tree) {
    if (ITEM != 0) return;
    int height = 0;
    for (; done >> height & 1; height++) tree = combine(pending[height], tree);
    pending[height] = tree;
}

KERNEL NAME(global const X_element *xs,
#if HAS_Y
            global const Y_element *ys,
#endif
            global uchar *scratch, global uchar *result, ReduceArgs args) {
#if !HAS_Y
    global const Y_element *ys = xs;
#endif
    local Partial partials[LOCAL_PARTIALS];
    local Lanes lanes[LOCAL_LANES];
    local Partial pending[40];
    long2 at = (long2)(args.first[0], args.first[1]), inc = (long2)(args.inc[0], args.inc[1]);
    global Partial *of_groups = (global Partial *)(scratch + args.partials_start);

    long from = GROUP_NUMBER(args) * args.span;
    int count = min(args.span, args.units - from);
    if (args.merging)
        NO_UNROLL for (int done = 0; done < count; done++)
            add_subtree(pending, done, merge_unit(of_groups, args.merging, done, partials));
    else
        NO_UNROLL for (int done = 0; done < count; done++)
            add_subtree(pending, done,
                        read_unit(WITH_OPERANDS, args.n, from + done, args.depth, args.access, partials, lanes));
    Partial total = 0;
    if (ITEM == 0)
        for (int height = 0; count >> height; height++)
            if (count >> height & 1) total = combine(pending[height], total);

    bool is_last = args.span >= args.units;
#ifdef SEARCHES
    if (is_last) total = across_group(search(across_group(total, partials), WITH_OPERANDS, args.n), partials);
#endif
    if (ITEM == 0 && is_last) report(total, result + args.result_first * BYTES(args.result_type), args.result_type);
    if (ITEM == 0 && !is_last) of_groups[GROUP_NUMBER(args)] = total;
}
