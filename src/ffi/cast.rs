//! Conversion on the device.

use super::arguments::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::rounding::halfcl_rounding;
use super::routine::{block, enqueue};
use crate::api;
use crate::error::*;

/// Converts between `HALFCL_F16` and any type, rounding once in `mode`, or copies between equal types. Floating-point
/// results have the bits of host conversion. Integers saturate, a NaN gives 0, and `HALFCL_ROUND_TO_ZERO` is C's cast.
/// It needs no double support on the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_cast(
    handle: halfcl_handle, n: usize, src_type: halfcl_type, src: cl_mem, src_offset: usize, src_inc: isize,
    dst_type: halfcl_type, dst: cl_mem, dst_offset: usize, dst_inc: isize, mode: halfcl_rounding, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("cast", handle, (num_events, wait_list, event), |call| {
            let src = (type_of("src_type", src_type)?, vector(src, src_offset, src_inc));
            let dst = (type_of("dst_type", dst_type)?, vector(dst, dst_offset, dst_inc));
            api::cast(call, n, src, dst, rounding_of(mode)?)
        })
    }
}

/// Rounds `n` floats of the host to half, and waits until they are in the buffer. Other threads and kernels may use
/// the rest of the buffer meanwhile. The buffer's flags have to let the host write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_write_floats(
    handle: halfcl_handle, n: usize, src: *const f32, dst: cl_mem, dst_offset: usize, mode: halfcl_rounding,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        block("write_floats", handle, (num_events, wait_list, event), |blocking| {
            blocking.write_floats(array("src", src, n)?, at(dst, dst_offset), rounding_of(mode)?)
        })
    }
}

/// Widens `n` halves to floats on the host, and waits for them. Any number of threads may read the same ones. The
/// buffer's flags have to let the host read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_read_floats(
    handle: halfcl_handle, n: usize, src: cl_mem, src_offset: usize, dst: *mut f32, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        block("read_floats", handle, (num_events, wait_list, event), |blocking| {
            blocking.read_floats(at(src, src_offset), array_mut("dst", dst, n)?)
        })
    }
}
