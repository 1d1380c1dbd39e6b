//! Enumerations.
//!
//! Each has a range of its own, so that swapped arguments are refused.

/// How a matrix is stored. This and the next four enumerations have CBLAS's numbers.
pub type halfcl_layout = i32;
pub const HALFCL_ROW_MAJOR: halfcl_layout = 101;
pub const HALFCL_COL_MAJOR: halfcl_layout = 102;

/// Whether op(A) is A or its transpose.
pub type halfcl_transpose = i32;
pub const HALFCL_NO_TRANS: halfcl_transpose = 111;
pub const HALFCL_TRANS: halfcl_transpose = 112;
/// The same as `HALFCL_TRANS`.
pub const HALFCL_CONJ_TRANS: halfcl_transpose = 113;

/// Which triangle of a matrix is stored. The other is neither used nor written.
pub type halfcl_triangle = i32;
pub const HALFCL_UPPER: halfcl_triangle = 121;
pub const HALFCL_LOWER: halfcl_triangle = 122;

/// Whether a triangular matrix's diagonal is stored, or is all ones.
pub type halfcl_diagonal = i32;
pub const HALFCL_NON_UNIT: halfcl_diagonal = 131;
pub const HALFCL_UNIT: halfcl_diagonal = 132;

/// On which side of a product the symmetric or triangular matrix stands.
pub type halfcl_side = i32;
pub const HALFCL_LEFT: halfcl_side = 141;
pub const HALFCL_RIGHT: halfcl_side = 142;

/// Whether a convolution's kernel is applied as stored, as in neural networks, or flipped. The numbers are CLBlast's.
pub type halfcl_kernel_mode = i32;
pub const HALFCL_CROSS_CORRELATION: halfcl_kernel_mode = 151;
pub const HALFCL_CONVOLUTION: halfcl_kernel_mode = 152;

/// The element type of a tensor, or of the buffer that follows it.
pub type halfcl_type = i32;
pub const HALFCL_F16: halfcl_type = 201;
pub const HALFCL_BF16: halfcl_type = 202;
pub const HALFCL_F32: halfcl_type = 203;
pub const HALFCL_F64: halfcl_type = 204;
pub const HALFCL_U32: halfcl_type = 205;
pub const HALFCL_U64: halfcl_type = 206;
pub const HALFCL_I8: halfcl_type = 207;
pub const HALFCL_U8: halfcl_type = 208;
pub const HALFCL_I32: halfcl_type = 209;
pub const HALFCL_I64: halfcl_type = 210;

/// An operation of `halfcl_unary` and `halfcl_tensor_unary`, or a layer's activation.
pub type halfcl_unary_op = i32;
pub const HALFCL_UNARY_NEG: halfcl_unary_op = 301;
pub const HALFCL_UNARY_ABS: halfcl_unary_op = 302;
pub const HALFCL_UNARY_FLOOR: halfcl_unary_op = 303;
pub const HALFCL_UNARY_CEIL: halfcl_unary_op = 304;
pub const HALFCL_UNARY_TRUNC: halfcl_unary_op = 305;
/// To the nearest integer, ties to even.
pub const HALFCL_UNARY_RINT: halfcl_unary_op = 306;
pub const HALFCL_UNARY_SQRT: halfcl_unary_op = 307;
/// 1 / sqrt(x)
pub const HALFCL_UNARY_RSQRT: halfcl_unary_op = 308;
/// 1 / x
pub const HALFCL_UNARY_RECIP: halfcl_unary_op = 309;
pub const HALFCL_UNARY_EXP: halfcl_unary_op = 310;
pub const HALFCL_UNARY_EXP2: halfcl_unary_op = 311;
pub const HALFCL_UNARY_EXPM1: halfcl_unary_op = 312;
pub const HALFCL_UNARY_LOG: halfcl_unary_op = 313;
pub const HALFCL_UNARY_LOG2: halfcl_unary_op = 314;
pub const HALFCL_UNARY_LOG1P: halfcl_unary_op = 315;
pub const HALFCL_UNARY_SIN: halfcl_unary_op = 316;
pub const HALFCL_UNARY_COS: halfcl_unary_op = 317;
pub const HALFCL_UNARY_TAN: halfcl_unary_op = 318;
pub const HALFCL_UNARY_ATAN: halfcl_unary_op = 319;
pub const HALFCL_UNARY_ERF: halfcl_unary_op = 320;
pub const HALFCL_UNARY_TANH: halfcl_unary_op = 321;
/// 1 / (1 + exp(-x))
pub const HALFCL_UNARY_SIGMOID: halfcl_unary_op = 322;
/// max(x, +0); a NaN is passed on.
pub const HALFCL_UNARY_RELU: halfcl_unary_op = 323;
/// x (1 + erf(x / sqrt 2)) / 2
pub const HALFCL_UNARY_GELU: halfcl_unary_op = 324;
/// x sigmoid(x)
pub const HALFCL_UNARY_SILU: halfcl_unary_op = 325;
/// log(1 + exp(x))
pub const HALFCL_UNARY_SOFTPLUS: halfcl_unary_op = 326;
/// x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2
pub const HALFCL_UNARY_GELU_TANH: halfcl_unary_op = 327;

/// An operation of `halfcl_binary` and `halfcl_tensor_binary`.
pub type halfcl_binary_op = i32;
pub const HALFCL_BINARY_ADD: halfcl_binary_op = 401;
pub const HALFCL_BINARY_SUB: halfcl_binary_op = 402;
pub const HALFCL_BINARY_MUL: halfcl_binary_op = 403;
pub const HALFCL_BINARY_DIV: halfcl_binary_op = 404;
/// Like `HALFCL_BINARY_MAX`, it passes a NaN on and puts -0 below +0.
pub const HALFCL_BINARY_MIN: halfcl_binary_op = 405;
pub const HALFCL_BINARY_MAX: halfcl_binary_op = 406;
/// x to the power y.
pub const HALFCL_BINARY_POW: halfcl_binary_op = 407;
/// C's atan2(x, y).
pub const HALFCL_BINARY_ATAN2: halfcl_binary_op = 408;

/// An operation of `halfcl_tensor_reduce`.
pub type halfcl_reduce_op = i32;
pub const HALFCL_REDUCE_SUM: halfcl_reduce_op = 501;
pub const HALFCL_REDUCE_MEAN: halfcl_reduce_op = 502;
/// Like `HALFCL_REDUCE_MIN`, it passes a NaN on and puts -0 below +0.
pub const HALFCL_REDUCE_MAX: halfcl_reduce_op = 503;
pub const HALFCL_REDUCE_MIN: halfcl_reduce_op = 504;
/// The sum of magnitudes.
pub const HALFCL_REDUCE_L1: halfcl_reduce_op = 505;
/// The square root of the sum of squares.
pub const HALFCL_REDUCE_L2: halfcl_reduce_op = 506;
pub const HALFCL_REDUCE_SUM_SQUARES: halfcl_reduce_op = 507;
/// The logarithm of the sum of exp(x), without overflow.
pub const HALFCL_REDUCE_LOG_SUM_EXP: halfcl_reduce_op = 508;
/// The index that `halfcl_argmax` gives. Over several axes it counts in row-major order.
pub const HALFCL_REDUCE_ARGMAX: halfcl_reduce_op = 509;
pub const HALFCL_REDUCE_ARGMIN: halfcl_reduce_op = 510;

/// A normalisation of `halfcl_tensor_normalize`.
pub type halfcl_norm = i32;
/// (x - mean) / sqrt(variance + epsilon), where the variance divides by n.
pub const HALFCL_NORM_LAYER: halfcl_norm = 601;
/// x / sqrt(mean of the squares + epsilon)
pub const HALFCL_NORM_RMS: halfcl_norm = 602;
