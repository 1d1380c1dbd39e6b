//! Level 1: sums, norms and indices.
//!
//! The result is one element of its type, at its offset in a buffer. With `n` = 0 it is 0. Every device gives the
//! same bits.
//!
//! - A sum or norm is `HALFCL_F32` or `HALFCL_F16`. Sums accumulate in float, in an order that depends on `n`
//!   alone. The error is at most 2^-16 times the sum of the terms' magnitudes.
//! - An index is `HALFCL_U64`, or `HALFCL_U32` if that holds n - 1. It is 0-based and counts elements of the
//!   vector. It is that of the first NaN if there is one, else of the first of the equal extremes; -0 equals +0.

use super::arguments::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api;
use crate::error::*;

/// The sum of x * y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_dot(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, result_type: halfcl_type, result: cl_mem, result_offset: usize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("dot", handle, (num_events, wait_list, event), |call| {
            let result = (type_of("result_type", result_type)?, at(result, result_offset));
            api::dot(call, n, (F16, vector(x, x_offset, x_inc)), (F16, vector(y, y_offset, y_inc)), result)
        })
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
            let x = (type_of("x_type", x_type)?, vector(x, x_offset, x_inc));
            let y = (type_of("y_type", y_type)?, vector(y, y_offset, y_inc));
            let result = (type_of("result_type", result_type)?, at(result, result_offset));
            api::dot(call, n, x, y, result)
        })
    }
}

/// The sum of x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_sum(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, result_type: halfcl_type,
    result: cl_mem, result_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("sum", handle, (num_events, wait_list, event), |call| {
            let result = (type_of("result_type", result_type)?, at(result, result_offset));
            api::reduce(call, Reduction::Sum, n, vector(x, x_offset, x_inc), result)
        })
    }
}

/// The sum of |x|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_asum(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, result_type: halfcl_type,
    result: cl_mem, result_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("asum", handle, (num_events, wait_list, event), |call| {
            let result = (type_of("result_type", result_type)?, at(result, result_offset));
            api::reduce(call, Reduction::Asum, n, vector(x, x_offset, x_inc), result)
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
            let result = (type_of("result_type", result_type)?, at(result, result_offset));
            api::reduce(call, Reduction::Nrm2, n, vector(x, x_offset, x_inc), result)
        })
    }
}

/// The largest |x|, or NaN if there is one. It raises no floating-point exception.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_norm_inf(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, result_type: halfcl_type,
    result: cl_mem, result_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("norm_inf", handle, (num_events, wait_list, event), |call| {
            let result = (type_of("result_type", result_type)?, at(result, result_offset));
            api::reduce(call, Reduction::NormInf, n, vector(x, x_offset, x_inc), result)
        })
    }
}

/// The index of the largest |x|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_amax(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, index_type: halfcl_type, index: cl_mem,
    index_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("amax", handle, (num_events, wait_list, event), |call| {
            let index = (type_of("index_type", index_type)?, at(index, index_offset));
            api::reduce(call, Reduction::Amax, n, vector(x, x_offset, x_inc), index)
        })
    }
}

/// The index of the smallest |x|.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_amin(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, index_type: halfcl_type, index: cl_mem,
    index_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("amin", handle, (num_events, wait_list, event), |call| {
            let index = (type_of("index_type", index_type)?, at(index, index_offset));
            api::reduce(call, Reduction::Amin, n, vector(x, x_offset, x_inc), index)
        })
    }
}

/// The index of the largest x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_argmax(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, index_type: halfcl_type, index: cl_mem,
    index_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("argmax", handle, (num_events, wait_list, event), |call| {
            let index = (type_of("index_type", index_type)?, at(index, index_offset));
            api::reduce(call, Reduction::Argmax, n, vector(x, x_offset, x_inc), index)
        })
    }
}

/// The index of the smallest x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_argmin(
    handle: halfcl_handle, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, index_type: halfcl_type, index: cl_mem,
    index_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("argmin", handle, (num_events, wait_list, event), |call| {
            let index = (type_of("index_type", index_type)?, at(index, index_offset));
            api::reduce(call, Reduction::Argmin, n, vector(x, x_offset, x_inc), index)
        })
    }
}
