//! CLBlast's conventions for arguments, in halfcl's terms.

pub use halfcl::ffi::{halfcl_to_float as scalar, *};

use crate::status::*;

/// CLBlast refuses an empty problem, which halfcl would take.
pub fn size(value: usize) -> Checked<usize> {
    if value == 0 { Err(INVALID_DIMENSION) } else { Ok(value) }
}

pub fn count(batch_count: usize) -> Checked<usize> {
    size(batch_count).or(Err(INVALID_BATCH_COUNT))
}

/// CLBlast's increments are positive. One that is too large for halfcl's is too large for any buffer.
fn increment(value: usize, if_zero: i32) -> Checked<isize> {
    if value == 0 { Err(if_zero) } else { Ok(value.try_into().unwrap_or(isize::MAX)) }
}

pub fn x_step(value: usize) -> Checked<isize> {
    increment(value, INVALID_INCREMENT_X)
}

pub fn y_step(value: usize) -> Checked<isize> {
    increment(value, INVALID_INCREMENT_Y)
}

/// A batch's scalars, as floats.
///
/// # Safety
/// `halves` is NULL or has `len` elements.
pub unsafe fn scalars(halves: *const u16, len: usize) -> Checked<Vec<f32>> {
    let mut floats = Vec::new();
    floats.try_reserve_exact(len).or(Err(OUT_OF_HOST_MEMORY))?;
    floats.resize(len, 0.0);
    // SAFETY: the caller's promise.
    translate(unsafe { halfcl_to_floats(len, halves, floats.as_mut_ptr()) })?;
    Ok(floats)
}
