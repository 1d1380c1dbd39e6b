//! Conversion on the host.
//!
//! These need no OpenCL. A uint16_t is a `cl_half`, or a bfloat16's bits where the name says so. Arrays may be NULL
//! when `n` is 0. They are refused if they overlap, or are not aligned for their elements.

use super::arguments::{rounding_of, src_and_dst};
use super::boundary::export_on_host;
use super::rounding::*;
use crate::convert::{Isa, Rounding, scalar};
use crate::error::*;

/// The bit pattern (a `cl_half`) of the half nearest to `x`, ties to even.
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_from_float(x: f32) -> u16 {
    scalar::from_f32(x, Rounding::Nearest)
}

/// The bit pattern of the half nearest to `x`, with one rounding.
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_from_double(x: f64) -> u16 {
    scalar::from_f64(x, Rounding::Nearest)
}

/// The value of the half with bit pattern `h`, exactly.
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_to_float(h: u16) -> f32 {
    scalar::to_f32(h)
}

/// The value of the half with bit pattern `h`, exactly.
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_to_double(h: u16) -> f64 {
    scalar::to_f64(h)
}

unsafe fn convert<A, B>(
    routine: &str, (n, src, dst): (usize, *const A, *mut B), mode: halfcl_rounding,
    method: impl FnOnce(Isa, &[A], &mut [B], Rounding),
) -> halfcl_status {
    export_on_host(routine, || {
        // SAFETY: the caller passes arrays of `n` elements.
        let (src, dst) = unsafe { src_and_dst(n, src, dst) }?;
        method(Isa::chosen()?, src, dst, rounding_of(mode)?);
        Ok(())
    })
}

/// Rounds `n` floats to half.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_from_floats(
    n: usize, src: *const f32, dst: *mut u16, mode: halfcl_rounding,
) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { convert("from_floats", (n, src, dst), mode, Isa::narrow) }
}

/// Rounds `n` doubles to half, once each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_from_doubles(
    n: usize, src: *const f64, dst: *mut u16, mode: halfcl_rounding,
) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { convert("from_doubles", (n, src, dst), mode, Isa::narrow) }
}

/// Rounds `n` bfloat16 bit patterns to half.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_from_bfloat16s(
    n: usize, src: *const u16, dst: *mut u16, mode: halfcl_rounding,
) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { convert("from_bfloat16s", (n, src, dst), mode, Isa::narrow) }
}

/// Widens `n` halves to float, exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_to_floats(n: usize, src: *const u16, dst: *mut f32) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { convert("to_floats", (n, src, dst), HALFCL_ROUND_NEAREST, |isa, src, dst, _| isa.widen(src, dst)) }
}

/// Widens `n` halves to double, exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_to_doubles(n: usize, src: *const u16, dst: *mut f64) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { convert("to_doubles", (n, src, dst), HALFCL_ROUND_NEAREST, |isa, src, dst, _| isa.widen(src, dst)) }
}

/// Rounds `n` halves to bfloat16 bit patterns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_to_bfloat16s(
    n: usize, src: *const u16, dst: *mut u16, mode: halfcl_rounding,
) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { convert("to_bfloat16s", (n, src, dst), mode, Isa::to_bfloat16) }
}
