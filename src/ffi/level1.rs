//! Level 1: vectors.
//!
//! Each vector has `n` elements, and so spans (n - 1) |inc| + 1 from its offset on. Every device gives the same
//! bits.

use super::arguments::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api;
use crate::error::*;

/// y = half(fmaf(alpha, x, y)). With alpha = 0 nothing changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_axpy(
    handle: halfcl_handle, n: usize, alpha: f32, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("axpy", handle, (num_events, wait_list, event), |call| {
            api::axpy(call, n, alpha, vector(x, x_offset, x_inc), vector(y, y_offset, y_inc))
        })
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
        enqueue("axpby", handle, (num_events, wait_list, event), |call| {
            let (x, y) = (vector(x, x_offset, x_inc), vector(y, y_offset, y_inc));
            api::axpby(call, n, alpha, (F16, x), beta, (F16, y))
        })
    }
}

/// `halfcl_axpby` on vectors that are each `HALFCL_F16` or `HALFCL_F32`. It can add half gradients to float
/// weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_axpby_ex(
    handle: halfcl_handle, n: usize, alpha: f32, x_type: halfcl_type, x: cl_mem, x_offset: usize, x_inc: isize,
    beta: f32, y_type: halfcl_type, y: cl_mem, y_offset: usize, y_inc: isize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("axpby_ex", handle, (num_events, wait_list, event), |call| {
            let x = (type_of("x_type", x_type)?, vector(x, x_offset, x_inc));
            let y = (type_of("y_type", y_type)?, vector(y, y_offset, y_inc));
            api::axpby(call, n, alpha, x, beta, y)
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
            api::scal(call, n, alpha, vector(x, x_offset, x_inc))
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
            api::copy(call, n, vector(x, x_offset, x_inc), vector(y, y_offset, y_inc))
        })
    }
}

/// Exchanges x and y, bit for bit. They are the same vector, or share no element: else `HALFCL_OVERLAP`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_swap(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("swap", handle, (num_events, wait_list, event), |call| {
            api::swap(call, n, vector(x, x_offset, x_inc), vector(y, y_offset, y_inc))
        })
    }
}

/// x = half(fmaf(c, x, s * y)) and y = half(fmaf(c, y, -(s * x))), from the old x and y. They are the same vector,
/// or share no element: else `HALFCL_OVERLAP`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_rot(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, c: f32, s: f32, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("rot", handle, (num_events, wait_list, event), |call| {
            api::rot(call, n, vector(x, x_offset, x_inc), vector(y, y_offset, y_inc), c, s)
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
            api::fill(call, n, value, vector(x, x_offset, x_inc))
        })
    }
}
