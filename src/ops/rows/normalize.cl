// Normalisation, with y as the gain, w as the bias and `scalar` as epsilon. RMS starts at the second pass, with a mean
// of 0. See passes.cl for what an operation defines.

#define NAME normalize_rows
#define FINDS_MAX false
#define SQUARES_PASS 1
#define BUSIEST_PASS 2
#define KEPT 0

// The corrected two-pass algorithm. The first pass adds distances from the first element, which gives a centre near the
// mean. The second adds distances from that centre, and their squares, and so finds the rest of the mean. Nothing then
// depends on how far the row is from 0, or from its first element.
#define CENTRE s0
#define REST s1
#define INVERSE_DEVIATION s2

INLINE Known begin(Reals first) { return knowing(first); }

INLINE bool is_ordinary(Known known) { return true; }

INLINE floats term(const int pass, X_bits bits, INPUTS, long i, int count, const bool is_quick, ROW) {
    floats x = FLOATS_OF(X_TYPE)(bits) - known.CENTRE;
    if (pass != LAST_PASS) return x;
    x = multiply_add(x, known.INVERSE_DEVIATION, -(known.REST * known.INVERSE_DEVIATION));
    floats gain = HAS_Y ? FLOATS_OF(Y_TYPE)(READ_Y) : 1.0f;
    return HAS_W ? multiply_add(x, gain, FLOATS_OF(W_TYPE)(READ_W)) : x * gain;
}

INLINE Known conclude(const int pass, Reals total, Reals squares, float weight, Known known, float scalar,
                      int first_pass) {
    if (pass == 0) return knowing(known.CENTRE + total * weight);
    known.REST = first_pass == 0 ? total * weight : 0.0f;
    known.INVERSE_DEVIATION = 1.0f / sqrt(fabs(squares * weight - known.REST * known.REST) + scalar);
    return known;
}
