// Normalisation, with y as the gain, w as the bias and `scalar` as epsilon. RMS starts at the second pass, with a mean
// of 0. See passes.cl for what an operation defines.

#define NAME normalize_rows
#define FINDS_MAX false
#define BUSIEST_PASS 2
#define KEPT 0

// The mean is held as the first element and an offset from it, which loses nothing however far the row is from 0.
#define ORIGIN s0
#define OFFSET s1
#define INVERSE_DEVIATION s2

INLINE float4 begin(float first) { return (float4)(first, 0.0f, 0.0f, 0.0f); }

INLINE floats term(const int pass, INPUTS, long i, int count, const bool is_quick, ROW) {
    floats x = FLOATS_OF(X_TYPE)(READ_X) - known.ORIGIN;
    if (pass == 0) return x;
    x -= known.OFFSET;
    if (pass == 1) return x * x;
    return multiply_add(x * known.INVERSE_DEVIATION, FLOATS_OF(Y_TYPE)(READ_Y), FLOATS_OF(W_TYPE)(READ_W));
}

INLINE float4 conclude(const int pass, float total, float weight, ROW) {
    if (pass == 0) known.OFFSET = total * weight;
    else known.INVERSE_DEVIATION = 1.0f / sqrt(total * weight + scalar);
    return known;
}
