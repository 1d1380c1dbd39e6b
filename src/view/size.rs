//! Sizes, and the arithmetic of cutting them up.

use crate::error::*;

/// The largest size of any dimension. It keeps index arithmetic far from overflow, on the host and in kernels.
pub const MAX_SIZE: i64 = 1 << 40;

/// Takes a dimension or a count from the caller.
pub fn size(name: &'static str, value: usize) -> Result<i64> {
    i64::try_from(value).ok().filter(|&size| size <= MAX_SIZE).ok_or_else(|| {
        Error::about(name, HALFCL_SIZE_OVERFLOW, format_args!(" is {value}, which overflows the limit of 2^40"))
    })
}

/// The same, for one that may not be 0.
pub fn positive(name: &'static str, value: usize) -> Result<i64> {
    if value == 0 {
        return Err(Error::about(name, HALFCL_INVALID_SIZE, " is 0, but must be at least 1"));
    }
    size(name, value)
}

pub fn div_ceil(value: i64, step: i64) -> i64 {
    (value + step - 1) / step
}

pub fn round_up(value: i64, step: i64) -> i64 {
    div_ceil(value, step) * step
}

/// The smallest power of two that is not below `value`.
pub fn power_of_two(value: i64) -> i64 {
    value.unsigned_abs().next_power_of_two() as i64
}

/// Cuts `0..len` into `(start, length)` pieces of at most `step`.
pub fn pieces(len: i64, step: i64) -> impl Iterator<Item = (i64, i64)> {
    (0..div_ceil(len, step)).map(move |piece| (piece * step, step.min(len - piece * step)))
}
