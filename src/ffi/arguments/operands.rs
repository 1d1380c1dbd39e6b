//! Vectors, matrices and the forms of products, as `api` takes them.

use super::enumerators::*;
use crate::api::{At, CallerBuffer, Conv, Diagonal, Gemm, Storage, Triangle, Type};
use crate::api::{MatrixArg, MatrixList, StridedMatrices, TriangleArg, TriangularArg, VectorArg, VectorList};
use crate::device::sys::cl_mem;
use crate::error::Result;
use crate::ffi::conv::halfcl_conv;
use crate::ffi::enums::*;

/// # Safety
/// The buffer is NULL, or live until the call that is given it has been submitted. The same goes for the next four.
pub unsafe fn at(buffer: cl_mem, offset: usize) -> At {
    // SAFETY: the caller's promise.
    At { buffer: unsafe { CallerBuffer::new(buffer) }, offset }
}

pub unsafe fn vector(buffer: cl_mem, offset: usize, inc: isize) -> VectorArg {
    // SAFETY: the caller's promise.
    VectorArg { at: unsafe { at(buffer, offset) }, inc }
}

pub unsafe fn matrix(buffer: cl_mem, offset: usize, ld: usize) -> MatrixArg {
    // SAFETY: the caller's promise.
    MatrixArg { at: unsafe { at(buffer, offset) }, ld }
}

pub unsafe fn vectors(buffer: cl_mem, offsets: &[usize], inc: isize) -> VectorList<'_> {
    // SAFETY: the caller's promise.
    VectorList { buffer: unsafe { CallerBuffer::new(buffer) }, offsets, inc }
}

pub unsafe fn matrices(buffer: cl_mem, offsets: &[usize], ld: usize) -> MatrixList<'_> {
    // SAFETY: the caller's promise.
    MatrixList { buffer: unsafe { CallerBuffer::new(buffer) }, offsets, ld }
}

pub fn strided(ty: Type, first: MatrixArg, stride: usize) -> StridedMatrices {
    StridedMatrices { ty, first, stride }
}

pub fn triangle(layout: halfcl_layout, uplo: halfcl_triangle, at: At, storage: Storage) -> Result<TriangleArg> {
    let layout = layout_of(layout)?;
    let triangle = choose("uplo", "halfcl_triangle", uplo, HALFCL_UPPER, &[Triangle::Upper, Triangle::Lower])?;
    Ok(TriangleArg { layout, triangle, at, storage })
}

pub fn triangular(
    (layout, uplo, trans, diag): (halfcl_layout, halfcl_triangle, halfcl_transpose, halfcl_diagonal), at: At,
    storage: Storage,
) -> Result<TriangularArg> {
    let (stored, transpose) = (triangle(layout, uplo, at, storage)?, transpose_of("trans", trans)?);
    let diagonal = choose("diag", "halfcl_diagonal", diag, HALFCL_NON_UNIT, &[Diagonal::Stored, Diagonal::Unit])?;
    Ok(TriangularArg { stored, transpose, diagonal })
}

pub fn gemm_form(layout: halfcl_layout, [a, b]: [halfcl_transpose; 2], [m, n, k]: [usize; 3]) -> Result<Gemm> {
    let (layout, transposes) = (layout_of(layout)?, [transpose_of("trans_a", a)?, transpose_of("trans_b", b)?]);
    Ok(Gemm { layout, transposes, m, n, k })
}

pub fn geometry(c: halfcl_conv) -> Result<Conv> {
    Conv::new(
        choose("mode", "halfcl_kernel_mode", c.mode, HALFCL_CROSS_CORRELATION, &[false, true])?,
        c.channels,
        [
            ("height", c.height),
            ("kernel_h", c.kernel_h),
            ("pad_h", c.pad_h),
            ("stride_h", c.stride_h),
            ("dilation_h", c.dilation_h),
        ],
        [
            ("width", c.width),
            ("kernel_w", c.kernel_w),
            ("pad_w", c.pad_w),
            ("stride_w", c.stride_w),
            ("dilation_w", c.dilation_w),
        ],
    )
}
