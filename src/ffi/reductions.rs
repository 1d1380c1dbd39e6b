//! The level-1 routines that give one number.

use super::arguments::*;
use super::boundary::{enqueue, renamed};
use super::enums::*;
use super::handle::halfcl_handle;
use crate::device::Call;
use crate::error::*;
use crate::ops::reduce::{self, Reduction};
use crate::view::{Type, Vector};

unsafe fn number(call: &Call, result_type: halfcl_type, result: At) -> Result<Vector> {
    // SAFETY: the caller passes a live buffer.
    unsafe { call.operand("result", half_or_float("result_type", result_type)?, result, Write) }?.scalar()
}

unsafe fn position(call: &Call, index_type: halfcl_type, index: At) -> Result<Vector> {
    let ty = type_among("index_type", index_type, [Type::U32, Type::U64])?;
    // SAFETY: the caller passes a live buffer.
    unsafe { call.operand("index", ty, index, Write) }?.scalar()
}

/// The sum of x * y, as `HALFCL_F32` or `HALFCL_F16`.
///
/// Sums accumulate in float, in an order that depends on `n` alone, so every device gives the same bits. The error
/// is at most 2^-16 times the sum of the terms' magnitudes. With `n` = 0 the result is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_dot(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, result_type: halfcl_type, result: cl_mem, result_offset: usize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        renamed(
            "dot",
            halfcl_dot_ex(
                handle,
                n,
                HALFCL_F16,
                x,
                x_offset,
                x_inc,
                HALFCL_F16,
                y,
                y_offset,
                y_inc,
                result_type,
                result,
                result_offset,
                num_events,
                wait_list,
                event,
            ),
        )
    }
}

/// `halfcl_dot` of vectors that are each `HALFCL_F16` or `HALFCL_F32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_dot_ex(
    handle: halfcl_handle, n: usize, x_type: halfcl_type, x: cl_mem, x_offset: usize, x_inc: isize,
    y_type: halfcl_type, y: cl_mem, y_offset: usize, y_inc: isize, result_type: halfcl_type, result: cl_mem,
    result_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("dot_ex", handle, (num_events, wait_list, event), |call| {
            let n = size("n", n)?;
            let x = call.operand("x", half_or_float("x_type", x_type)?, (x, x_offset), Read)?.vector(n, x_inc)?;
            let y = call.operand("y", half_or_float("y_type", y_type)?, (y, y_offset), Read)?.vector(n, y_inc)?;
            reduce::dot(call, x, y, number(call, result_type, (result, result_offset))?)
        })
    }
}

/// The sum of x, as for `halfcl_dot`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_sum(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, result_type: halfcl_type,
    result: cl_mem, result_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("sum", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(size("n", n)?, x_inc)?;
            reduce::reduce(call, Reduction::Sum, x, number(call, result_type, (result, result_offset))?)
        })
    }
}

/// The sum of |x|, as for `halfcl_dot`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_asum(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, result_type: halfcl_type,
    result: cl_mem, result_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("asum", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(size("n", n)?, x_inc)?;
            reduce::reduce(call, Reduction::Asum, x, number(call, result_type, (result, result_offset))?)
        })
    }
}

/// The correctly rounded square root of `halfcl_dot` of x with itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_nrm2(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, result_type: halfcl_type,
    result: cl_mem, result_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("nrm2", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(size("n", n)?, x_inc)?;
            reduce::reduce(call, Reduction::Nrm2, x, number(call, result_type, (result, result_offset))?)
        })
    }
}

/// The largest |x|, or NaN if there is one, as `HALFCL_F32` or `HALFCL_F16`. It raises no floating-point exception.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_norm_inf(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, result_type: halfcl_type,
    result: cl_mem, result_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("norm_inf", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(size("n", n)?, x_inc)?;
            reduce::reduce(call, Reduction::NormInf, x, number(call, result_type, (result, result_offset))?)
        })
    }
}

/// The index of the largest |x|, as `HALFCL_U32` or `HALFCL_U64`.
///
/// An index is 0-based and counts elements of the vector. It is that of the first NaN if there is one, else of the
/// first of the equal extremes; -0 equals +0. With `n` = 0 it is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_amax(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, index_type: halfcl_type, index: cl_mem,
    index_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("amax", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(size("n", n)?, x_inc)?;
            reduce::reduce(call, Reduction::Amax, x, position(call, index_type, (index, index_offset))?)
        })
    }
}

/// The index of the smallest |x|, as for `halfcl_amax`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_amin(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, index_type: halfcl_type, index: cl_mem,
    index_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("amin", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(size("n", n)?, x_inc)?;
            reduce::reduce(call, Reduction::Amin, x, position(call, index_type, (index, index_offset))?)
        })
    }
}

/// The index of the largest x, as for `halfcl_amax`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_argmax(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, index_type: halfcl_type, index: cl_mem,
    index_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("argmax", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(size("n", n)?, x_inc)?;
            reduce::reduce(call, Reduction::Argmax, x, position(call, index_type, (index, index_offset))?)
        })
    }
}

/// The index of the smallest x, as for `halfcl_amax`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_argmin(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, index_type: halfcl_type, index: cl_mem,
    index_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("argmin", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(size("n", n)?, x_inc)?;
            reduce::reduce(call, Reduction::Argmin, x, position(call, index_type, (index, index_offset))?)
        })
    }
}
