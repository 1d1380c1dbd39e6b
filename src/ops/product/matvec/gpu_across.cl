// Each column of the matrix gives one output. Neighbouring items are on neighbouring words, and so in different teams.
// A team's items take turns at LINES lines.

LARGE_KERNEL matvec(PRODUCT_BUFFERS, ProductArgs args) {
    local floats shared[VECTORS * GROUP];
    long4 task = TASK_AT(args, GROUP_NUMBER(args));
    Range outputs = COLUMNS_OF(args, task), k = K_OF(args, members, task, outputs);
    Bounds bounds = bounds_of(outputs, k, REACH_OF(args.b[0]));
    long a_origin = ORIGIN_OF(args.a[0], members, task.w), b_origin = ORIGIN_OF(args.b[0], members, task.w);
    int team = args.team, teams = GROUP / team, place = ITEM / teams, left = (ITEM & (teams - 1)) * W;
    int count = min(bounds.x - left, W);

    floats sums[VECTORS];
    EACH_VECTOR sums[v] = 0.0f;
    int from = steps_of(bounds, left, false).lo, to = count > 0 ? steps_of(bounds, left + count - 1, false).hi : 0;
    NO_UNROLL for (int top = from + place * LINES; top < to; top += team * LINES) {
        long at[LINES];
        int2 live[LINES];
        EACH_LINE {
            at[l] = b_origin + line_start(args.b[0].shape.ld, args.b[0].shape.skew, k.lo + top + l) + outputs.lo + left;
            live[l] = lanes_among(outers_of(bounds, top + l, false), left);
        }
        bool is_whole = are_whole(live);
        B_bits lines[LINES];
        load_lines(lines, (global const B_element *)second, at, live, is_whole, READABLE(args.b[0].shape, b_origin));
        EACH_VECTOR {
            float x[LINES];
            EACH_LINE x[l] = load_float(first, A_TYPE, VECTOR_AT(args.a[0], a_origin, v, k.lo + min(top + l, to - 1)));
            // An absent element is not a 0: times an infinite x, that would be NaN.
            if (is_whole) EACH_LINE sums[v] = multiply_add(FLOATS_OF(B_TYPE)(lines[l]), x[l], sums[v]);
            else EACH_LINE sums[v] =
                multiply_add(FLOATS_OF(B_TYPE)(lines[l]), mask_of(live[l]) ? (floats)x[l] : 0.0f, sums[v]);
        }
    }
    FINISH_VECTORS(sums, place, teams, outputs.lo + left, count)
}
