//! Turns C arguments into safe ones: host arrays, buffers and enumerators. The CLBlast stand-in, whose arguments have
//! the same form and numbers, uses these too.

use std::slice;

use super::conv::halfcl_conv;
use super::enums::*;
use super::rounding::halfcl_rounding;
pub use crate::api::Type::F16;
use crate::api::{At, CallerBuffer, Conv, Diagonal, Gemm, Layout, Side, Transpose, Triangle, Type};
use crate::api::{MatrixArg, MatrixList, StridedMatrices, TriangleArg, TriangularArg, VectorArg, VectorList};
pub use crate::api::{Reduction, Storage};
use crate::convert::Rounding;
pub use crate::device::sys::{cl_event, cl_mem, cl_uint};
use crate::error::*;
use crate::view::size;

#[inline]
fn check_array<T>(name: &'static str, start: *const T, len: usize) -> Result<()> {
    let bytes = len.checked_mul(size_of::<T>()).and_then(|bytes| isize::try_from(bytes).ok());
    if start.is_null() {
        Err(Error::null(name))
    } else if !start.is_aligned() {
        Err(Error::about(name, HALFCL_MISALIGNED, format_args!(" is not aligned to {} bytes", align_of::<T>())))
    } else if bytes.and_then(|bytes| start.addr().checked_add_signed(bytes)).is_none() {
        Err(Error::about(name, HALFCL_SIZE_OVERFLOW, format_args!(" has {len} elements, which overflows memory")))
    } else {
        Ok(())
    }
}

/// # Safety
/// Unless it is refused, `start` has `len` elements, which nobody changes while the slice lives.
#[inline]
pub unsafe fn array<'a, T>(name: &'static str, start: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(name, start, len)?;
    // SAFETY: the checks and the caller's promise.
    Ok(unsafe { slice::from_raw_parts(start, len) })
}

/// # Safety
/// Unless it is refused, `start` has `len` elements, which nobody else uses while the slice lives.
#[inline]
pub unsafe fn array_mut<'a, T>(name: &'static str, start: *mut T, len: usize) -> Result<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_array(name, start, len)?;
    // SAFETY: the checks and the caller's promise.
    Ok(unsafe { slice::from_raw_parts_mut(start, len) })
}

/// The arrays of a conversion, which may not overlap.
///
/// # Safety
/// As for [`array`] and [`array_mut`].
#[inline]
pub unsafe fn src_and_dst<'a, A, B>(n: usize, src: *const A, dst: *mut B) -> Result<(&'a [A], &'a mut [B])> {
    // SAFETY: the caller's promise.
    let src = unsafe { array("src", src, n) }?;
    let read = src.as_ptr_range();
    let written_end = dst.addr().saturating_add(n.saturating_mul(size_of::<B>()));
    if n > 0 && !dst.is_null() && dst.addr() < read.end.addr() && read.start.addr() < written_end {
        return Err(Error::about("dst", HALFCL_OVERLAP, " overlaps src"));
    }
    // SAFETY: the caller's promise, and the two are apart.
    Ok((src, unsafe { array_mut("dst", dst, n) }?))
}

/// One of a batch's host arrays.
///
/// # Safety
/// As for [`array`].
pub unsafe fn list<'a, T>(name: &'static str, start: *const T, batch_count: usize) -> Result<&'a [T]> {
    size("batch_count", batch_count)?;
    // SAFETY: the caller's promise.
    unsafe { array(name, start, batch_count) }
}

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

/// The choice that `value` stands for, in an enumeration that counts up from `first`.
pub fn choose<T: Copy>(name: &'static str, enumeration: &str, value: i32, first: i32, choices: &[T]) -> Result<T> {
    let index = usize::try_from(i64::from(value) - i64::from(first)).ok();
    index.and_then(|index| choices.get(index)).copied().ok_or_else(|| {
        let last = first + choices.len() as i32 - 1;
        let cause = format_args!(" is {value}, which is no {enumeration} ({first} to {last})");
        Error::about(name, HALFCL_INVALID_ENUM, cause)
    })
}

#[inline]
pub fn rounding_of(mode: halfcl_rounding) -> Result<Rounding> {
    choose("mode", "halfcl_rounding", mode, 0, &Rounding::ALL)
}

pub fn layout_of(layout: halfcl_layout) -> Result<Layout> {
    choose("layout", "halfcl_layout", layout, HALFCL_ROW_MAJOR, &[Layout::RowMajor, Layout::ColMajor])
}

pub fn transpose_of(name: &'static str, trans: halfcl_transpose) -> Result<Transpose> {
    choose(name, "halfcl_transpose", trans, HALFCL_NO_TRANS, &[Transpose::No, Transpose::Yes, Transpose::Yes])
}

pub fn side_of(side: halfcl_side) -> Result<Side> {
    choose("side", "halfcl_side", side, HALFCL_LEFT, &[Side::Left, Side::Right])
}

pub fn type_of(name: &'static str, ty: halfcl_type) -> Result<Type> {
    choose(name, "halfcl_type", ty, HALFCL_F16, &Type::ALL)
}
