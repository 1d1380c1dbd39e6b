// The term that each rule gives for `count` elements of line r from column c on. b holds halves.

#define LINE_OF(buffer, type, shape, r)                                                                        \
    load_line(buffer, type, shape.origin + (r) * shape.ld + c * shape.inc, shape.inc, count,                   \
              READABLE(shape, shape.origin))
#define ELEMENT_OF(buffer, type, shape, r) load_float(buffer, type, shape.origin + (r) * shape.inc)

// LINE_SCALARS is what the term takes from line r alone, which it then finds in `of_line`.
#if RULE_COPY
#define LINE_SCALARS(args) ((float2)0.0f)
#define TERM(args) (is_zero(args.out.alpha) ? (floats)0.0f : LINE_OF(as, A_TYPE, args.a, r))
#elif RULE_RANK_ONE
#define LINE_SCALARS(args) ((float2)ELEMENT_OF(as, A_TYPE, args.a, r))
#define TERM(args) (of_line.x * LINE_OF(bs, F16, args.b, 0))
#elif RULE_RANK_TWO
#define LINE_SCALARS(args) ((float2)(ELEMENT_OF(as, A_TYPE, args.a, r), ELEMENT_OF(bs, F16, args.b, r)))
#define TERM(args) multiply_add(of_line.x, LINE_OF(bs, F16, args.b, 0), of_line.y * LINE_OF(as, A_TYPE, args.a, 0))
#endif

// A copy replaces the old value, and the other rules add to it.
#ifdef RULE_COPY
#define BETA 0.0f
#else
#define BETA 1.0f
#endif

#define UPDATE(args)                                                                                           \
    finish(TERM(args), (float2)(args.out.alpha, BETA), false, outs, OUT_TYPE,                                  \
           args.out.shape.origin + PLACE(args.out.shape, r, c), args.out.shape.inc, count)

#define UPDATE_BUFFERS global const uchar *as, global const uchar *bs, global uchar *outs
