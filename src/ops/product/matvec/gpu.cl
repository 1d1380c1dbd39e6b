// What both walkers of VECTORS vectors times a matrix share on a GPU.

#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; v++)
#define EACH_LINE UNROLL for (int l = 0; l < LINES; l++)

typedef BITS(B_TYPE) B_element;
typedef VECTOR(BITS(B_TYPE)) B_bits;

// Where vector v has its element k. The last vector stands in for any that the product lacks.
#define VECTOR_AT(factor, origin, v, k)                                                                        \
    ((origin) + min((long)(v), factor.shape.lines - 1) * factor.shape.ld + (k) * factor.shape.inc)

// One vector from each of LINES lines, with 0 outside the `live` lanes. `is_whole` says that all lanes are live; the
// words of all lines are then asked for together.
INLINE void load_lines(B_bits lines[LINES], global const B_element *buffer, long at[LINES], int2 live[LINES],
                       bool is_whole, Range readable) {
    long any_bit = 0;
    EACH_LINE any_bit |= at[l];
    if (is_whole & is_aligned(any_bit, sizeof *buffer)) EACH_LINE lines[l] = LOAD_ALIGNED(B_TYPE)(buffer + at[l]);
    else if (is_whole & has_margins(at[0], readable) & has_margins(at[LINES - 1], readable))
        EACH_LINE lines[l] = LOAD_UNALIGNED(B_TYPE)(buffer, at[l]);
    else EACH_LINE lines[l] = LOAD_PICKED(B_TYPE)(buffer + at[l], live[l]);
}

// A band only moves on from line to line, so the first and the last say whether all are whole.
INLINE bool are_whole(int2 live[LINES]) {
    return (live[0].hi - live[0].lo == W) & (live[LINES - 1].hi - live[LINES - 1].lo == W);
}

// The sums wait in local memory, so that one copy of the epilogue serves all and has the registers to itself. `lanes`
// is always `count`, but if Intel's compiler saw that, it would work out each lane's steps ahead of the loop and spill
// them.
#define FINISH_VECTORS(sums, place, apart, c, count)                                                           \
    EACH_VECTOR shared[v * GROUP + ITEM] = sums[v];                                                            \
    NO_UNROLL for (int v = 0; v < args.out.shape.lines; v++) {                                                 \
        floats sum = across_team(shared[v * GROUP + ITEM], shared + v * GROUP, args.team, place, apart);       \
        int lanes = min(count, ((int)args.out.shape.lines - v) * W);                                           \
        if ((place == 0) & (lanes > 0))                                                                        \
            FINISH(args.out, cs, OUTPUT_ORIGIN(args.out, members, task.w, task.z),                             \
                   OUTPUT_SCALARS(args.out, members, task.w), sum, v, c, lanes);                               \
    }
