//! Host arrays, from a pointer and a length.

use std::slice;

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
