// What all cores share: their parameters, and which part of the product a task is. `args` is a ProductArgs.
//
// C, whose lines are its rows, takes the sum of one or two terms A B.

#define PRODUCT_BUFFERS                                                                                        \
    global const uchar *first, global const uchar *second, global uchar *cs, global const Member *members, FUSED_BUFFERS
#define WITH_PRODUCT_BUFFERS first, second, cs, members, WITH_FUSED_BUFFERS

// A task's place: .x and .y count tiles across and down, .z is its slice and .w its member.
INLINE long4 task_at(long number, long across, long down, long slices, long first_member) {
    long column = take_digit(&number, across), row = take_digit(&number, down), slice = take_digit(&number, slices);
    return (long4)(column, row, slice, first_member + number);
}

#define TASK_AT(args, number) task_at(number, args.tiles[1], args.tiles[0], args.slices, args.window.members[0])
#define ROWS_OF(args, task) piece(task.y, args.tile[0], range(args.window.rows[0], args.window.rows[1]))
#define COLUMNS_OF(args, task) piece(task.x, args.tile[1], range(args.window.columns[0], args.window.columns[1]))

// A task's slice of the k that reaches its columns. It is empty for a member whose alpha is 0.
#define K_OF(args, members, task, columns)                                                                     \
    piece(task.z, args.slice,                                                                                  \
          range(max(columns.lo - args.reach[0], 0L) & -args.granule,                                           \
                args.is_listed && is_zero(LISTED_MEMBER(members, task.w).alpha)                                \
                    ? 0 : min(columns.hi + args.reach[1], args.k)))

#define BUFFER_OF(factor) (factor.in_second ? second : first)
#define ORIGIN_OF(factor, members, member)                                                                     \
    (factor.shape.origin + strided_offset(member, factor.shape.stride, factor.period, factor.jump) +           \
     (args.is_listed ? LISTED_MEMBER(members, member).offsets[factor.listed_as] : 0))
// A factor stores k from outer - .lo to outer + .hi.
#define REACH_OF(factor)                                                                                       \
    (factor.along_k ? (long2)(factor.shape.below, factor.shape.above) : (long2)(factor.shape.above, factor.shape.below))

// The part of `k` at which a factor stores something for these outer indices, and that at which it stores everything.
INLINE Range reached(Range k, long2 reach, Range outers) {
    return overlap(k, range(outers.lo - reach.lo, outers.hi + reach.hi));
}

INLINE Range filled(Range k, long2 reach, Range outers) {
    return reached(k, reach, range(outers.hi - 1, outers.lo + 1));
}

// Whether C stores anything in these rows and columns.
#define IS_WANTED(out, rows, columns)                                                                          \
    (!is_empty(overlap(STORED_IN_ANY(out.shape, rows.lo, rows.hi - rows.lo), columns)))

// A step of the sum at the edge of a triangle. An absent element is not a 0: times an infinity, that would be NaN.
INLINE floats step_at_edge(floats sum, float x, bool has_x, floats y, ints has_y) {
    return multiply_add(has_y ? (floats)x : 0.0f, has_x ? y : 0.0f, sum);
}
