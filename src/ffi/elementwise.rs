//! Element-wise maths and random numbers.
//!
//! The vectors are as in level 1. Every device gives the same bits.

use std::ffi::c_char;

use super::arguments::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api;
use crate::device::sys::cl_ulong;
use crate::error::*;

/// y = op(x), correctly rounded for every input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_unary(
    handle: halfcl_handle, op: halfcl_unary_op, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem,
    y_offset: usize, y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("unary", handle, (num_events, wait_list, event), |call| {
            api::unary(call, unary_of("op", op)?, n, vector(x, x_offset, x_inc), vector(y, y_offset, y_inc))
        })
    }
}

/// z = op(x, y), correctly rounded for every pair of inputs. `POW` and `ATAN2` have C's special cases.
/// A scalar operand is a vector with increment 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_binary(
    handle: halfcl_handle, op: halfcl_binary_op, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem,
    y_offset: usize, y_inc: isize, z: cl_mem, z_offset: usize, z_inc: isize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("binary", handle, (num_events, wait_list, event), |call| {
            let inputs = [vector(x, x_offset, x_inc), vector(y, y_offset, y_inc)];
            api::binary(call, binary_of(op)?, n, inputs, vector(z, z_offset, z_inc))
        })
    }
}

/// Fills x with values between 0 and 1, and never with either. With j = `counter` + i, let w be word j % 4 of
/// Philox4x32-10 with key `seed` and counter j / 4. Element i is w * 2^-32 rounded toward zero to half, or 2^-24 if
/// that is 0. To continue a stream, add `n` to `counter`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_random_uniform(
    handle: halfcl_handle, n: usize, seed: cl_ulong, counter: cl_ulong, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("random_uniform", handle, (num_events, wait_list, event), |call| {
            api::random_uniform(call, n, seed, counter, vector(x, x_offset, x_inc))
        })
    }
}

/// The text of `halfcl_device.h`, to put before the source of a kernel that uses it.
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_device_source() -> *const c_char {
    concat!(include_str!("../../include/halfcl_device.h"), "\0").as_ptr().cast()
}
