// A small or narrow triangular system of halves, to be solved by substitution. The unknowns x are floats, with a row
// for each equation. SINGLE is for one right-hand side. `args` is a SubstituteArgs.

#define HALF_ONE (ushort)0x3c00

// The row that is solved at a step.
#define ROW_AT(args, step) (args.forward ? (long)(step) : args.x.lines - 1 - (step))

// The bits of the coefficient of one unknown in one equation.
#define COEFFICIENT(args, as, row, column)                                                                     \
    ((row) == (column) && args.unit ? HALF_ONE                                                                 \
     : as[args.a.origin + (args.by_columns ? PLACE(args.a, column, row) : PLACE(args.a, row, column))])

// PoCL can turn a scalar division by a widened half into a vector one with 0 / 0 in the spare lanes, which traps.
INLINE float divided(float x, ushort by_bits) {
#if CPU
    volatile float by = widen_one(by_bits);
#else
    float by = widen_one(by_bits);
#endif
    return x / by;
}
