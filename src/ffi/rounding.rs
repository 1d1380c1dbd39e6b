//! Rounding modes.

/// How a value that is no half becomes one. The first four have the numbers of Khronos's `cl_half.h`. In every mode
/// subnormals, signed zeros and infinities are kept, and a NaN stays a NaN.
pub type halfcl_rounding = i32;
/// To the nearest, ties to even.
pub const HALFCL_ROUND_NEAREST: halfcl_rounding = 0;
pub const HALFCL_ROUND_TO_ZERO: halfcl_rounding = 1;
/// Toward plus infinity.
pub const HALFCL_ROUND_UP: halfcl_rounding = 2;
/// Toward minus infinity.
pub const HALFCL_ROUND_DOWN: halfcl_rounding = 3;
/// To the nearest, but a finite value stops at the largest finite one.
pub const HALFCL_ROUND_SATURATE: halfcl_rounding = 4;
