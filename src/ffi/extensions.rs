//! The routines beyond BLAS that CLBlast's users know.

use super::arguments::*;
use super::boundary::enqueue;
use super::enums::*;
use super::handle::halfcl_handle;
use crate::error::*;
use crate::ops::batch::{Batch, Member};
use crate::ops::conv::Conv;
use crate::ops::map::blas;
use crate::ops::{product, update};

/// The geometry of a two-dimensional convolution.
///
/// An image is `channels` planes of `height` rows of `width` pixels, with zeros in the padding around each plane.
/// The output has (height + 2 pad_h - dilation_h (kernel_h - 1) - 1) / stride_h + 1 rows, at least 1, and columns
/// likewise. A plane with its padding may have at most 2^30 pixels.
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

unsafe fn geometry(conv: *const halfcl_conv) -> Result<Conv> {
    // SAFETY: the caller passes a `halfcl_conv`.
    let c = unsafe { array("conv", conv, 1) }?[0];
    Conv::new(
        choose("mode", "halfcl_kernel_mode", c.mode, HALFCL_CROSS_CORRELATION, &[false, true])?,
        c.channels,
        [
            ("height", c.height),
            ("kernel_h", c.kernel_h),
            ("pad_h", c.pad_h),
            ("stride_h", c.stride_h),
            ("dilation_h", c.dilation_h),
        ],
        [
            ("width", c.width),
            ("kernel_w", c.kernel_w),
            ("pad_w", c.pad_w),
            ("stride_w", c.stride_w),
            ("dilation_w", c.dilation_w),
        ],
    )
}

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
            let (layout, m, n) = (layout_of(layout)?, size("m", m)?, size("n", n)?);
            let a = call.operand("a", F16, (a, a_offset), Read)?.matrix(layout, m, n, a_ld)?;
            let a = a.transposed_if(is_transposed("trans", trans)?);
            let b = call.operand("b", F16, (b, b_offset), Write)?.matrix(layout, a.rows(), a.cols(), b_ld)?;
            update::copy(call, alpha, a, b)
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
            let n = size("n", n)?;
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(n, x_inc)?;
            let y = call.operand("y", F16, (y, y_offset), Read)?.vector(n, y_inc)?;
            let z = call.operand("z", F16, (z, z_offset), scaled_by(beta))?.vector(n, z_inc)?;
            blas::had(call, alpha, [x, y], beta, z)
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
            let (n, _) = (size("n", n)?, size("batch_count", batch_count)?);
            let alphas = array("alphas", alphas, batch_count)?;
            let (xs, ys) = (array("x_offsets", x_offsets, batch_count)?, array("y_offsets", y_offsets, batch_count)?);
            let x = call.operand("x", F16, (x, 0), Read)?.vectors_at(xs, n, x_inc)?;
            let y = call.operand("y", F16, (y, 0), ReadWrite)?.vectors_at(ys, n, y_inc)?;
            let batch = Batch::listed(call, batch_count, |i| Member::new([xs[i], ys[i], ys[i]], alphas[i], 1.0))?;
            blas::axpy_batched(call, x, y, batch)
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
            let conv = geometry(conv)?;
            let image = call.operand("image", F16, (image, image_offset), Read)?.tensor(1, conv.image_size())?;
            let patches =
                call.operand("patches", F16, (patches, patches_offset), Write)?.tensor(1, conv.patches_size())?;
            update::im2col(call, conv, image, patches)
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
            let conv = geometry(conv)?;
            let image = call.operand("image", F16, (image, image_offset), ReadWrite)?.tensor(1, conv.image_size())?;
            let patches =
                call.operand("patches", F16, (patches, patches_offset), Read)?.tensor(1, conv.patches_size())?;
            update::col2im(call, conv, patches, image)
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
            let (conv, count) = (geometry(conv)?, size("batch_count", batch_count)?);
            let ([taps, positions], num_kernels) = (conv.patches_size(), size("num_kernels", num_kernels)?);
            let images =
                call.operand("images", F16, (images, images_offset), Read)?.tensor(count, conv.image_size())?;
            let kernels =
                call.operand("kernels", F16, (kernels, kernels_offset), Read)?.tensor(1, [num_kernels, taps])?;
            let result =
                call.operand("result", F16, (result, result_offset), Write)?.tensor(count, [num_kernels, positions])?;
            product::convolve(call, conv, count, [kernels, images], result)
        })
    }
}
