// Each line of the matrix gives one output. A team of neighbouring items reads LINES lines together.

INLINE float add_products(floats a, floats b, float dot) {
#pragma OPENCL FP_CONTRACT ON
#define ADD_PRODUCT(j, name) (dot = a.name * b.name + dot)
    EACH_LANE(ADD_PRODUCT);
    return dot;
}

LARGE_KERNEL matvec(PRODUCT_BUFFERS, ProductArgs args) {
    local floats shared[VECTORS * GROUP];
    long4 task = TASK_AT(args, GROUP_NUMBER(args));
    Range outputs = COLUMNS_OF(args, task), k = K_OF(args, members, task, outputs);
    Bounds bounds = bounds_of(outputs, k, REACH_OF(args.b[0]));
    long a_origin = ORIGIN_OF(args.a[0], members, task.w), b_origin = ORIGIN_OF(args.b[0], members, task.w);
    int team = args.team, place = ITEM & (team - 1), top = ITEM / team * LINES;
    int count = min(bounds.x - top, LINES);

    long starts[LINES];
    EACH_LINE starts[l] = b_origin + line_start(args.b[0].shape.ld, args.b[0].shape.skew, outputs.lo + top + l) + k.lo;
    float dots[VECTORS][LINES];
    EACH_VECTOR EACH_LINE dots[v][l] = 0.0f;
    int from = steps_of(bounds, top, false).lo & -W, to = count > 0 ? steps_of(bounds, top + count - 1, false).hi : 0;
    NO_UNROLL for (int step = from + place * W; step < to; step += team * W) {
        long at[LINES];
        int2 live[LINES];
        EACH_LINE at[l] = starts[l] + step, live[l] = lanes_among(steps_of(bounds, top + l, false), step);
        bool is_whole = are_whole(live);
        B_bits lines[LINES];
        load_lines(lines, (global const B_element *)second, at, live, is_whole, READABLE(args.b[0].shape, b_origin));
        EACH_VECTOR {
            floats x = load_line(first, A_TYPE, VECTOR_AT(args.a[0], a_origin, v, k.lo + step), args.a[0].shape.inc,
                                 min(bounds.y - step, W), READABLE(args.a[0].shape, a_origin));
            // An absent element is not a 0: times an infinite x, that would be NaN.
            if (is_whole) EACH_LINE dots[v][l] = add_products(FLOATS_OF(B_TYPE)(lines[l]), x, dots[v][l]);
            else EACH_LINE dots[v][l] =
                add_products(FLOATS_OF(B_TYPE)(lines[l]), mask_of(live[l]) ? x : 0.0f, dots[v][l]);
        }
    }

    floats sums[VECTORS];
    EACH_VECTOR {
        sums[v] = 0.0f;
        EACH_LINE sums[v] = LANES == l ? dots[v][l] : sums[v];
    }
    FINISH_VECTORS(sums, place, 1, outputs.lo + top, count)
}
