//! Tensors.
//!
//! The output of a `halfcl_tensor_` routine is its last tensor, and is never resized. Inputs broadcast as in NumPy,
//! aligned at their last axis. Unless a routine says otherwise, values are `HALFCL_F16`, `HALFCL_BF16` or
//! `HALFCL_F32` in any mixture, and are computed on in float and rounded once.
//!
//! A rank over 8, shapes that do not fit and a missing axis are refused with `HALFCL_INVALID_SHAPE`, and an output
//! that repeats an element with `HALFCL_OVERLAP`. An input that a quick test cannot prove apart from the output is
//! copied first.

use super::arguments::{array, at, type_of};
use super::enums::halfcl_type;
use crate::api::tensor::TensorArg;
use crate::device::sys::cl_mem;
use crate::error::*;
use crate::view::row_major_strides;

/// The most axes that a tensor can have.
pub const HALFCL_MAX_RANK: usize = 8;

/// What `halfcl_dense`, which has no status, leaves for the routines to refuse if it cannot read the shape.
const RANK_WITHOUT_SHAPE: u32 = u32::MAX;

/// A strided view of a buffer: element (i, j, ...) is at `offset` + i `strides[0]` + j `strides[1]` + ... So
/// transposing, slicing, reversing and broadcasting copy nothing. It may have at most 2^40 elements.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct halfcl_tensor {
    pub buffer: cl_mem,
    /// Of element (0, ..., 0), in elements.
    pub offset: usize,
    pub r#type: halfcl_type,
    /// 0 is one element.
    pub rank: u32,
    pub shape: [usize; HALFCL_MAX_RANK],
    /// In elements, of any sign; 0 repeats an input.
    pub strides: [isize; HALFCL_MAX_RANK],
}

/// How a window slides over an image. Each pair is for the height, and then for the width. A stride or dilation of
/// 0 is refused with `HALFCL_INVALID_SIZE`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct halfcl_window {
    pub pad_before: [usize; 2],
    pub pad_after: [usize; 2],
    pub stride: [usize; 2],
    /// 1 for neighbouring pixels.
    pub dilation: [usize; 2],
}

/// The descriptor of a row-major tensor without gaps. With a rank over 8 it reads no shape, and every routine
/// refuses the result; so they do if `shape` is NULL and `rank` is not 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_dense(
    buffer: cl_mem, offset: usize, r#type: halfcl_type, rank: u32, shape: *const usize,
) -> halfcl_tensor {
    let mut tensor = halfcl_tensor { buffer, offset, r#type, rank, shape: [0; _], strides: [0; _] };
    if rank as usize > HALFCL_MAX_RANK {
        return tensor;
    }
    // SAFETY: the caller passes `rank` sizes.
    let Ok(shape) = (unsafe { array("shape", shape, rank as usize) }) else {
        return halfcl_tensor { rank: RANK_WITHOUT_SHAPE, ..tensor };
    };
    tensor.shape[..shape.len()].copy_from_slice(shape);
    halfcl_tensor { strides: row_major_strides(shape), ..tensor }
}

/// # Safety
/// `x` is NULL or a descriptor, whose buffer is NULL or live until the call has been submitted.
pub(super) unsafe fn tensor(name: &'static str, x: *const halfcl_tensor) -> Result<TensorArg> {
    // SAFETY: the caller's promise.
    let halfcl_tensor { buffer, offset, r#type, rank, shape, strides } = unsafe { array(name, x, 1) }?[0];
    if rank == RANK_WITHOUT_SHAPE {
        let cause = format_args!(" has rank {rank}, which halfcl_dense gives for a NULL or misaligned shape");
        return Err(Error::about(name, HALFCL_INVALID_SHAPE, cause));
    }
    let ty = type_of("type", r#type).map_err(|error| error.concerning(name))?;
    // SAFETY: the caller's promise.
    Ok(TensorArg { at: unsafe { at(buffer, offset) }, ty, rank, shape, strides })
}

/// A tensor that may be NULL.
///
/// # Safety
/// As for [`tensor`].
pub(super) unsafe fn optional_tensor(name: &'static str, x: *const halfcl_tensor) -> Result<Option<TensorArg>> {
    // SAFETY: the caller's promise.
    (!x.is_null()).then(|| unsafe { tensor(name, x) }).transpose()
}
