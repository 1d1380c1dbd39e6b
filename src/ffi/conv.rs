//! Convolution, as in CLBlast.
//!
//! The operands are halves without gaps. `halfcl_tensor_conv2d` also takes strides, groups and a bias.

use super::arguments::*;
use super::enums::halfcl_kernel_mode;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api;
use crate::error::*;

/// The geometry of a two-dimensional convolution.
///
/// An image is `channels` planes of `height` rows of `width` pixels, with zeros in the padding around each plane.
/// The output has (height + 2 pad_h - dilation_h (kernel_h - 1) - 1) / stride_h + 1 rows, at least 1, and columns
/// likewise. A plane with its padding may have at most 2^30 pixels. Only `channels` and the pads may be 0: any
/// other 0 is refused with `HALFCL_INVALID_SIZE`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct halfcl_conv {
    pub mode: halfcl_kernel_mode,
    pub channels: usize,
    pub height: usize,
    pub width: usize,
    pub kernel_h: usize,
    pub kernel_w: usize,
    pub pad_h: usize,
    pub pad_w: usize,
    pub stride_h: usize,
    pub stride_w: usize,
    /// 1 for neighbouring pixels.
    pub dilation_h: usize,
    pub dilation_w: usize,
}

/// Writes an image's patches as a row-major matrix. That has a row for each channel, kernel row and kernel column,
/// and a column for each output position.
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

/// Adds each element of such a matrix to the pixel that it stands for. Each pixel is rounded once. The image's old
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
