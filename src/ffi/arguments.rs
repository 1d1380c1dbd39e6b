//! Turns C arguments into checked values: host arrays, buffers and enumerators.

use std::slice;

use super::convert::halfcl_rounding;
use super::enums::*;
use crate::convert::Rounding;
use crate::device::Call;
pub use crate::device::sys::Access::{HostRead, HostWrite, Read, ReadWrite, Write};
use crate::device::sys::{Access, BufferInfo};
pub use crate::device::sys::{cl_event, cl_mem, cl_uint};
use crate::error::*;
use crate::ops::product::Triangular;
pub use crate::view::Type::F16;
pub use crate::view::size;
use crate::view::{Layout, Memory, Region, Storage, Triangle, Type};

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

/// A buffer and an offset into it.
pub type At = (cl_mem, usize);

impl Call<'_> {
    /// # Safety
    /// The buffer is NULL or live until the call is submitted.
    pub(super) unsafe fn operand(
        &self, name: &'static str, ty: Type, (buffer, offset): At, access: Access,
    ) -> Result<Region> {
        let written = !matches!(access, Read | HostRead);
        let absent = Region { name, memory: Memory::None, ty, offset, buffer_bytes: 0, written };
        if buffer.is_null() {
            return Ok(absent);
        }
        // SAFETY: the caller's promise.
        let info = unsafe { BufferInfo::of(buffer) }.map_err(|error| error.concerning(name))?;
        self.admit(name, &info, access)?;
        Ok(Region { memory: Memory::Buffer(buffer), buffer_bytes: info.bytes, ..absent })
    }

    /// The argument `a` of a triangular routine, transposed if that is asked for.
    ///
    /// # Safety
    /// As for [`Self::operand`].
    pub(super) unsafe fn triangular(&self, form: Form, n: i64, a: At, storage: Storage) -> Result<Triangular> {
        let (layout, uplo, trans, diag) = form;
        let (layout, uplo, trans) = (layout_of(layout)?, triangle_of(uplo)?, is_transposed("trans", trans)?);
        let unit = choose("diag", "halfcl_diagonal", diag, HALFCL_NON_UNIT, &[false, true])?;
        // SAFETY: the caller's promise.
        let matrix = unsafe { self.operand("a", F16, a, Read) }?.triangle(layout, uplo, n, storage)?;
        Ok(Triangular { matrix: matrix.transposed_if(trans), unit })
    }
}

/// How a triangular matrix is stored and meant.
pub type Form = (halfcl_layout, halfcl_triangle, halfcl_transpose, halfcl_diagonal);

/// An output is read too, unless its beta is 0.
pub fn scaled_by(beta: f32) -> Access {
    if beta == 0.0 { Write } else { ReadWrite }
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

pub fn rounding_of(mode: halfcl_rounding) -> Result<Rounding> {
    choose("mode", "halfcl_rounding", mode, 0, &Rounding::ALL)
}

pub fn layout_of(layout: halfcl_layout) -> Result<Layout> {
    choose("layout", "halfcl_layout", layout, HALFCL_ROW_MAJOR, &[Layout::RowMajor, Layout::ColMajor])
}

pub fn triangle_of(uplo: halfcl_triangle) -> Result<Triangle> {
    choose("uplo", "halfcl_triangle", uplo, HALFCL_UPPER, &[Triangle::Upper, Triangle::Lower])
}

pub fn is_transposed(name: &'static str, trans: halfcl_transpose) -> Result<bool> {
    choose(name, "halfcl_transpose", trans, HALFCL_NO_TRANS, &[false, true, true])
}

pub fn is_right(side: halfcl_side) -> Result<bool> {
    choose("side", "halfcl_side", side, HALFCL_LEFT, &[false, true])
}

pub fn type_of(name: &'static str, ty: halfcl_type) -> Result<Type> {
    choose(name, "halfcl_type", ty, HALFCL_F16, &Type::ALL)
}

pub fn type_among(name: &'static str, ty: halfcl_type, allowed: [Type; 2]) -> Result<Type> {
    let ([one, other], ty) = (allowed, type_of(name, ty)?);
    if allowed.contains(&ty) {
        return Ok(ty);
    }
    let cause = format_args!(" is HALFCL_{ty:?}, but must be HALFCL_{one:?} or HALFCL_{other:?}");
    Err(Error::about(name, HALFCL_INVALID_TYPE, cause))
}

pub fn half_or_float(name: &'static str, ty: halfcl_type) -> Result<Type> {
    type_among(name, ty, [F16, Type::F32])
}
