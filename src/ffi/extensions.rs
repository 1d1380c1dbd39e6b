//! Beyond BLAS, as in CLBlast.

use super::arguments::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api;
use crate::error::*;

/// B = half(alpha * op(A)), where A is `m` by `n`. `a_ld` is at least n if row-major, and else m. So is `b_ld`, but
/// the other way round with a transposition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_omatcopy(
    handle: halfcl_handle, layout: halfcl_layout, trans: halfcl_transpose, m: usize, n: usize, alpha: f32, a: cl_mem,
    a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("omatcopy", handle, (num_events, wait_list, event), |call| {
            let form = (layout_of(layout)?, transpose_of("trans", trans)?);
            api::omatcopy(call, form, [m, n], alpha, matrix(a, a_offset, a_ld), matrix(b, b_offset, b_ld))
        })
    }
}

/// z = half(fmaf(alpha, x * y, beta * z)), element by element. A scalar of 0 drops its term.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_had(
    handle: halfcl_handle, n: usize, alpha: f32, x: cl_mem, x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize,
    y_inc: isize, beta: f32, z: cl_mem, z_offset: usize, z_inc: isize, num_events: cl_uint, wait_list: *const cl_event,
    event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("had", handle, (num_events, wait_list, event), |call| {
            let factors = [vector(x, x_offset, x_inc), vector(y, y_offset, y_inc)];
            api::had(call, n, alpha, factors, beta, vector(z, z_offset, z_inc))
        })
    }
}

/// `halfcl_axpy` for `batch_count` pairs of vectors, each with its own alpha and offsets. Those are host arrays of
/// `batch_count` entries. Outputs may interleave, but two that share an element are refused with `HALFCL_OVERLAP`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_axpy_batched(
    handle: halfcl_handle, n: usize, alphas: *const f32, x: cl_mem, x_offsets: *const usize, x_inc: isize, y: cl_mem,
    y_offsets: *const usize, y_inc: isize, batch_count: usize, num_events: cl_uint, wait_list: *const cl_event,
    event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("axpy_batched", handle, (num_events, wait_list, event), |call| {
            let alphas = list("alphas", alphas, batch_count)?;
            let x = vectors(x, list("x_offsets", x_offsets, batch_count)?, x_inc);
            let y = vectors(y, list("y_offsets", y_offsets, batch_count)?, y_inc);
            api::axpy_batched(call, n, alphas, x, y)
        })
    }
}
