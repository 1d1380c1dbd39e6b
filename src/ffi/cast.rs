//! Conversion on the device, and transfers that convert.

use super::arguments::*;
use super::boundary::{enqueue, with_events};
use super::convert::halfcl_rounding;
use super::enums::*;
use super::handle::halfcl_handle;
use crate::error::*;
use crate::ops::map::blas;
use crate::ops::transfer;

/// Converts between `HALFCL_F16` and any floating-point type, with the bits of host conversion, or copies between
/// equal types. It needs no double support on the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_cast(
    handle: halfcl_handle, n: usize, src_type: halfcl_type, src: cl_mem, src_offset: usize, src_inc: isize,
    dst_type: halfcl_type, dst: cl_mem, dst_offset: usize, dst_inc: isize, mode: halfcl_rounding, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("cast", handle, (num_events, wait_list, event), |call| {
            let n = size("n", n)?;
            let src =
                call.operand("src", type_of("src_type", src_type)?, (src, src_offset), Read)?.vector(n, src_inc)?;
            let dst =
                call.operand("dst", type_of("dst_type", dst_type)?, (dst, dst_offset), Write)?.vector(n, dst_inc)?;
            blas::cast(call, src, dst, rounding_of(mode)?)
        })
    }
}

/// Rounds `n` floats on the host and uploads them as halves. It waits until they are in the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_write_floats(
    handle: halfcl_handle, n: usize, src: *const f32, dst: cl_mem, dst_offset: usize, mode: halfcl_rounding,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        with_events("write_floats", handle, (num_events, wait_list, event), |call, wait_list, with_event| {
            let dst = call.operand("dst", F16, (dst, dst_offset), HostWrite)?.vector(size("n", n)?, 1)?;
            transfer::write_floats(call, (array("src", src, n)?, rounding_of(mode)?), dst, wait_list, with_event)
        })
    }
}

/// Downloads `n` halves, waits for them and widens them on the host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_read_floats(
    handle: halfcl_handle, n: usize, src: cl_mem, src_offset: usize, dst: *mut f32, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        with_events("read_floats", handle, (num_events, wait_list, event), |call, wait_list, with_event| {
            let src = call.operand("src", F16, (src, src_offset), HostRead)?.vector(size("n", n)?, 1)?;
            transfer::read_floats(call, src, array_mut("dst", dst, n)?, wait_list, with_event)
        })
    }
}
