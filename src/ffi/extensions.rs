//! The routines beyond BLAS that CLBlast's users know.

use super::arguments::*;
use super::conv::halfcl_conv;
use super::enums::*;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api;
use crate::error::*;

/// B = half(alpha * op(A)), where A is `m` by `n`.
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

/// `halfcl_axpy` for `batch_count` pairs of vectors, each with its own alpha and offsets, which are arrays on the
/// host. Outputs may interleave, but not share an element.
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

/// Writes an image's patches as a row-major matrix with a row for each channel, kernel row and kernel column, and a
/// column for each output position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_im2col(
    handle: halfcl_handle, conv: *const halfcl_conv, image: cl_mem, image_offset: usize, patches: cl_mem,
    patches_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("im2col", handle, (num_events, wait_list, event), |call| {
            let conv = geometry(array("conv", conv, 1)?[0])?;
            api::im2col(call, conv, at(image, image_offset), at(patches, patches_offset))
        })
    }
}

/// Adds each element of such a matrix to the pixel that it stands for, rounding each pixel once. The image's old
/// values take part, so fill it with 0 first for the plain sum.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_col2im(
    handle: halfcl_handle, conv: *const halfcl_conv, patches: cl_mem, patches_offset: usize, image: cl_mem,
    image_offset: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("col2im", handle, (num_events, wait_list, event), |call| {
            let conv = geometry(array("conv", conv, 1)?[0])?;
            api::col2im(call, conv, at(patches, patches_offset), at(image, image_offset))
        })
    }
}

/// Convolves `batch_count` images (NCHW) with `num_kernels` kernels (KCHW), giving a plane for each image and kernel
/// (NKHW). The patches are never written out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_convgemm(
    handle: halfcl_handle, conv: *const halfcl_conv, num_kernels: usize, batch_count: usize, images: cl_mem,
    images_offset: usize, kernels: cl_mem, kernels_offset: usize, result: cl_mem, result_offset: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("convgemm", handle, (num_events, wait_list, event), |call| {
            let conv = geometry(array("conv", conv, 1)?[0])?;
            let operands = [at(images, images_offset), at(kernels, kernels_offset), at(result, result_offset)];
            api::convgemm(call, conv, num_kernels, batch_count, operands)
        })
    }
}
