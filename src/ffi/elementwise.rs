//! Element-wise maths, random numbers, and the header for users' kernels.

use std::ffi::c_char;

use super::arguments::*;
use super::boundary::enqueue;
use super::enums::*;
use super::handle::halfcl_handle;
use crate::device::sys::cl_ulong;
use crate::error::*;
use crate::ops::map::maths::{self, BINARY, UNARY};

/// y = op(x), correctly rounded for every input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_unary(
    handle: halfcl_handle, op: halfcl_unary_op, n: usize, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem,
    y_offset: usize, y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("unary", handle, (num_events, wait_list, event), |call| {
            let op = choose("op", "halfcl_unary_op", op, HALFCL_UNARY_NEG, &UNARY)?;
            let n = size("n", n)?;
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(n, x_inc)?;
            let y = call.operand("y", F16, (y, y_offset), Write)?.vector(n, y_inc)?;
            maths::unary(call, op, x, y)
        })
    }
}

/// z = op(x, y), correctly rounded; `POW` and `ATAN2` are within one unit in the last place, with C's special cases.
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
            let op = choose("op", "halfcl_binary_op", op, HALFCL_BINARY_ADD, &BINARY)?;
            let n = size("n", n)?;
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(n, x_inc)?;
            let y = call.operand("y", F16, (y, y_offset), Read)?.vector(n, y_inc)?;
            let z = call.operand("z", F16, (z, z_offset), Write)?.vector(n, z_inc)?;
            maths::binary(call, op, [x, y], z)
        })
    }
}

/// Fills x with multiples of 2^-11 in [0, 1). With j = `counter` + i, element i is the top 11 bits of word j % 4 of
/// Philox4x32-10 with key `seed` and counter j / 4. To continue a stream, add `n` to `counter`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_random_uniform(
    handle: halfcl_handle, n: usize, seed: cl_ulong, counter: cl_ulong, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("random_uniform", handle, (num_events, wait_list, event), |call| {
            let x = call.operand("x", F16, (x, x_offset), Write)?.vector(size("n", n)?, x_inc)?;
            maths::random_uniform(call, seed, counter, x)
        })
    }
}

/// The text of `halfcl_device.h`, to put before the source of a kernel that uses it.
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_device_source() -> *const c_char {
    concat!(include_str!("../../include/halfcl_device.h"), "\0").as_ptr().cast()
}
