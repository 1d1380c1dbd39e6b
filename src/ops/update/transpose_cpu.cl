// Turns a square in the cache, so that both matrices are walked line by line. That doubles the speed.
//
// Only whole cache lines can be written around the cache. So for an output that is, each row of the square is moved
// right to the next cache line, and the square is turned that much wider.

typedef BITS(A_TYPE) A_element;
typedef BITS(OUT_TYPE) Out_element;
typedef VECTOR(BITS(A_TYPE)) __attribute__((aligned(2))) A_bits;
typedef VECTOR(BITS(OUT_TYPE)) Out_bits;

// The halves in a cache line.
#define LINE 32
// A row has room for that and for a spare vector. An odd number of cache lines keeps rows out of each other's sets.
#define PITCH (SIDE + LINE + (A_TYPE == F32 ? W : 2 * LINE))
#define STAGED(r, c) (*(A_bits *)(staged + (r) * PITCH + (c)))

// Asks for one of a square's lines, which are too short for the processor to do that by itself.
INLINE void fetch_line(global const void *start, int type) {
    UNROLL for (int j = 0; j <= SIDE * BYTES(type); j += 64) PREFETCH((global const uchar *)start + j);
}

// Turns the W lines and columns from r and c on, with 0 for those that the matrix lacks.
INLINE void stage_tile(A_element *staged, Matrix a, long r, long c) {
    if (A_TYPE != F32 && holds(STORED_IN_ALL(a.is, r, W), c)) {
        NO_UNROLL for (int first = 0; first < W; first += 8) {
            halves columns[8];
            load_columns(columns, a, r, c + first);
            UNROLL for (int j = 0; j < 8; j++) *(halves *)(staged + (first + j) * PITCH) = columns[j];
        }
        return;
    }
    global const A_element *corner = (global const A_element *)a.start + r * a.is.ld + c;
    NO_UNROLL for (int j = 0; j < lanes_for(a.is.width - c); j++) {
        STAGED(j, 0) = 0;
        NO_UNROLL for (int i = 0; i < lanes_for(a.is.lines - r); i++) staged[j * PITCH + i] = corner[i * a.is.ld + j];
    }
}

KERNEL transpose(global const uchar *as, global Out_element *outs, TransposeArgs args) {
    args.a.ty = A_TYPE, args.a.inc = 1, args.a.skew = 0;
    Matrix a = matrix_at(as, args.a, args.a.origin);
    long down = GROUP_NUMBER(args), left = take_digit(&down, args.across) * SIDE, top = down * SIDE;
    outs += args.out.origin;
    bool streaming = BUILTINS && args.access == STREAMING;
    bool is_moved = streaming && ((size_t)outs | args.out.ld * sizeof *outs) % 64;
    int rows = min((long)SIDE, args.out.lines - top);
    int columns = min((long)SIDE + (is_moved ? LINE : 0), args.out.width - left);

    A_element staged[SIDE * PITCH] __attribute__((aligned(64)));
    for (int r = 0; r < rows; r++) STAGED(r, (columns + W - 1) & -W) = 0;
    for (int c = 0; c < columns; c += W)
        for (int r = 0; r < rows; r += W) {
            UNROLL for (int j = 0; j < W * W / SIDE; j++)
                fetch_line(address(a, PLACE(a.is, left + c + 2 * W + r * W / SIDE + j, top)), A_TYPE);
            stage_tile(staged + r * PITCH + c, a, left + c, top + r);
        }

#define RESULT(c) ROUNDED_TO(OUT_TYPE)(args.alpha * FLOATS_OF(A_TYPE)(STAGED(r, c)))
    for (int r = 0; r < rows; r++) {
        global Out_element *line = outs + (top + r) * args.out.ld + left;
        int move = streaming ? -(size_t)line % 64 / sizeof *line : 0, end = min(columns, SIDE + move);
        int c = left == 0 ? 0 : move;
        if (!streaming) fetch_line(line + 8 * args.out.ld, OUT_TYPE);
        NO_UNROLL while (c < end) {
            if (streaming && c >= move)
                NO_UNROLL for (; c + W <= end; c += W) STREAM(RESULT(c), (global Out_bits *)(line + c));
            int count = lanes_for((c < move ? min(move, end) : end) - c);
            if (count > 0) STORE(OUT_TYPE)(RESULT(c), line, c, 1, count);
            c += count;
        }
    }
}
