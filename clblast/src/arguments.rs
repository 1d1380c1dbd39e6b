//! CLBlast's conventions for arguments, in halfcl's terms.

pub use halfcl::api::{self, Type::U32};
use halfcl::api::{Conv, Result, VectorArg, reserve};
pub use halfcl::convert::scalar::to_f32 as scalar;
pub use halfcl::ffi::arguments::*;
pub use halfcl::ffi::{cl_command_queue, halfcl_conv};

use crate::status::*;

/// CLBlast refuses an empty problem, which halfcl would take.
pub fn size(value: usize) -> Result<usize> {
    if value == 0 { Err(refusal(INVALID_DIMENSION)) } else { Ok(value) }
}

pub fn sizes<const N: usize>(values: [usize; N]) -> Result<[usize; N]> {
    values.into_iter().try_for_each(|value| size(value).map(drop)).and(Ok(values))
}

pub fn count(batch_count: usize) -> Result<usize> {
    size(batch_count).map_err(|_| refusal(INVALID_BATCH_COUNT))
}

/// CLBlast's increments are positive. One that is too large for halfcl's is too large for any buffer.
pub fn increment(value: usize, if_zero: i32) -> Result<isize> {
    if value == 0 { Err(refusal(if_zero)) } else { Ok(value.try_into().unwrap_or(isize::MAX)) }
}

/// # Safety
/// As for [`vector`].
pub unsafe fn x_vector(buffer: cl_mem, offset: usize, inc: usize) -> Result<VectorArg> {
    // SAFETY: the caller's promise.
    Ok(unsafe { vector(buffer, offset, increment(inc, INVALID_INCREMENT_X)?) })
}

/// # Safety
/// As for [`vector`].
pub unsafe fn y_vector(buffer: cl_mem, offset: usize, inc: usize) -> Result<VectorArg> {
    // SAFETY: the caller's promise.
    Ok(unsafe { vector(buffer, offset, increment(inc, INVALID_INCREMENT_Y)?) })
}

/// A batch's scalars, as floats.
pub fn scalars(halves: &[u16]) -> Result<Vec<f32>> {
    let mut floats = reserve(halves.len())?;
    floats.extend(halves.iter().map(|&half| scalar(half)));
    Ok(floats)
}

pub fn convolution(mut conv: halfcl_conv) -> Result<Conv> {
    size(conv.channels)?;
    // A kernel of one pixel has no spacing, and CLBlast takes 0 for it.
    for (kernel, dilation) in [(conv.kernel_h, &mut conv.dilation_h), (conv.kernel_w, &mut conv.dilation_w)] {
        if kernel == 1 {
            *dilation = 1;
        }
    }
    geometry(conv)
}
