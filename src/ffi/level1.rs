//! The level-1 routines that write vectors.

use super::arguments::*;
use super::boundary::{enqueue, renamed};
use super::enums::*;
use super::handle::halfcl_handle;
use crate::convert::Rounding;
use crate::error::*;
use crate::ops::map::blas;

/// y = half(fmaf(alpha, x, y)). With alpha = 0 nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_axpy(
    handle: halfcl_handle, n: usize, alpha: f32, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        renamed(
            "axpy",
            halfcl_axpby(handle, n, alpha, x, x_offset, x_inc, 1.0, y, y_offset, y_inc, num_events, wait_list, event),
        )
    }
}

/// y = half(fmaf(alpha, x, beta * y)). A scalar of 0 drops its term.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_axpby(
    handle: halfcl_handle, n: usize, alpha: f32, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem,
    y_offset: usize, y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        renamed(
            "axpby",
            halfcl_axpby_ex(
                handle, n, alpha, HALFCL_F16, x, x_offset, x_inc, beta, HALFCL_F16, y, y_offset, y_inc, num_events,
                wait_list, event,
            ),
        )
    }
}

/// `halfcl_axpby` on vectors that are each `HALFCL_F16` or `HALFCL_F32`: half gradients into float weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_axpby_ex(
    handle: halfcl_handle, n: usize, alpha: f32, x_type: halfcl_type, x: cl_mem, x_offset: usize, x_inc: isize,
    beta: f32, y_type: halfcl_type, y: cl_mem, y_offset: usize, y_inc: isize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("axpby_ex", handle, (num_events, wait_list, event), |call| {
            let n = size("n", n)?;
            let x = call.operand("x", half_or_float("x_type", x_type)?, (x, x_offset), Read)?.vector(n, x_inc)?;
            let y = call
                .operand("y", half_or_float("y_type", y_type)?, (y, y_offset), scaled_by(beta))?
                .vector(n, y_inc)?;
            blas::axpby(call, alpha, x, beta, y)
        })
    }
}

/// x = half(alpha * x). With alpha = 0 a NaN stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_scal(
    handle: halfcl_handle, n: usize, alpha: f32, x: cl_mem, x_offset: usize, x_inc: isize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("scal", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), ReadWrite)?.vector(size("n", n)?, x_inc)?;
            blas::scale(call, alpha, x, x)
        })
    }
}

/// y = x, bit for bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_copy(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("copy", handle, (num_events, wait_list, event), |call| {
            let n = size("n", n)?;
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(n, x_inc)?;
            let y = call.operand("y", F16, (y, y_offset), Write)?.vector(n, y_inc)?;
            blas::cast(call, x, y, Rounding::Nearest)
        })
    }
}

/// Exchanges x and y, bit for bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_swap(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("swap", handle, (num_events, wait_list, event), |call| {
            let n = size("n", n)?;
            let x = call.operand("x", F16, (x, x_offset), ReadWrite)?.vector(n, x_inc)?;
            let y = call.operand("y", F16, (y, y_offset), ReadWrite)?.vector(n, y_inc)?;
            blas::swap(call, x, y)
        })
    }
}

/// A plane rotation: x = half(fmaf(c, x, s * y)) and y = half(fmaf(c, y, -(s * x))), from the old x and y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_rot(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, c: f32, s: f32, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("rot", handle, (num_events, wait_list, event), |call| {
            let n = size("n", n)?;
            let x = call.operand("x", F16, (x, x_offset), ReadWrite)?.vector(n, x_inc)?;
            let y = call.operand("y", F16, (y, y_offset), ReadWrite)?.vector(n, y_inc)?;
            blas::rot(call, x, y, c, s)
        })
    }
}

/// x = half(value).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_fill(
    handle: halfcl_handle, n: usize, value: f32, x: cl_mem, x_offset: usize, x_inc: isize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("fill", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Write)?.vector(size("n", n)?, x_inc)?;
            blas::fill(call, value, x)
        })
    }
}
