//! Tensors: the layers of a network.

use super::arguments::*;
use super::descriptors::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api::tensor::{self as api, Ending, WindowKind};
use crate::error::*;
use crate::ops::conv::Sliding;

/// # Safety
/// As for [`optional_tensor`].
unsafe fn ending(
    bias: *const halfcl_tensor, beta: f32, addend: *const halfcl_tensor, activation: halfcl_unary_op,
) -> Result<Ending> {
    // SAFETY: the caller's promise.
    let (bias, addend) = unsafe { (optional_tensor("bias", bias)?, optional_tensor("addend", addend)?) };
    let activation = (activation != 0).then(|| unary_of("activation", activation)).transpose()?;
    Ok(Ending { bias, beta, addend, activation })
}

/// # Safety
/// `window` is NULL or points to one.
unsafe fn sliding(window: *const halfcl_window) -> Result<Sliding> {
    // SAFETY: the caller's promise.
    let halfcl_window { pad_before, pad_after, stride, dilation } = unsafe { array("window", window, 1) }?[0];
    Ok(Sliding { pad_before, pad_after, stride, dilation })
}

/// y = activation(alpha a b + bias + beta addend), a matrix product over the last two axes.
///
/// a is (..., m, k), b is (..., k, n) and y is (..., m, n). The other axes of a and b broadcast to y's, and so do
/// all of `bias` and `addend`. Those two may be NULL, and `addend` may be y. A scalar of 0 drops its term unread.
/// `activation` is 0 for none; any other needs a y of `HALFCL_F16`, and gives the bits that `halfcl_tensor_unary`
/// would make of the rounded sum.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_matmul(
    handle: halfcl_handle, alpha: f32, a: *const halfcl_tensor, b: *const halfcl_tensor, bias: *const halfcl_tensor,
    beta: f32, addend: *const halfcl_tensor, activation: halfcl_unary_op, y: *const halfcl_tensor, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_matmul", handle, (num_events, wait_list, event), |call| {
            let factors = [tensor("a", a)?, tensor("b", b)?];
            api::matmul(call, alpha, factors, &ending(bias, beta, addend, activation)?, &tensor("y", y)?)
        })
    }
}

/// y = activation(the cross-correlation of x with the weights + bias + addend), with zeros in the padding.
///
/// x has shape (N, C, H, W), the weights (K, C / `groups`, rows, columns), and y (N, K, H', W'), whatever their
/// strides: NHWC is the same shape with the channels' stride 1. `groups` divides C and K. H' is (H + pad_before +
/// pad_after - dilation (rows - 1) - 1) / stride + 1, and W' likewise. A window larger than the padded image is
/// refused, and so is a padded plane of over 2^30 pixels.
///
/// `bias`, `addend` and `activation` are as in `halfcl_tensor_matmul`, so a bias for each channel has shape (K, 1,
/// 1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_conv2d(
    handle: halfcl_handle, window: *const halfcl_window, groups: usize, x: *const halfcl_tensor,
    weights: *const halfcl_tensor, bias: *const halfcl_tensor, addend: *const halfcl_tensor,
    activation: halfcl_unary_op, y: *const halfcl_tensor, num_events: cl_uint, wait_list: *const cl_event,
    event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_conv2d", handle, (num_events, wait_list, event), |call| {
            let (inputs, ending) =
                ([tensor("x", x)?, tensor("weights", weights)?], ending(bias, 1.0, addend, activation)?);
            api::conv2d(call, &sliding(window)?, groups, inputs, &ending, &tensor("y", y)?)
        })
    }
}

/// y = the `HALFCL_REDUCE_MAX` or `HALFCL_REDUCE_MEAN` of each window of `height` by `width` pixels, in each channel
/// of x. The shapes are as in `halfcl_tensor_conv2d`. The padding takes no part, not even in a mean's count, and a
/// window that lies wholly in it is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_pool2d(
    handle: halfcl_handle, op: halfcl_reduce_op, window: *const halfcl_window, height: usize, width: usize,
    x: *const halfcl_tensor, y: *const halfcl_tensor, num_events: cl_uint, wait_list: *const cl_event,
    event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_pool2d", handle, (num_events, wait_list, event), |call| {
            let kind = match op {
                HALFCL_REDUCE_MAX => WindowKind::Max,
                HALFCL_REDUCE_MEAN => WindowKind::Mean,
                _ => {
                    let cause = format_args!(" is {op}, but must be HALFCL_REDUCE_MAX or HALFCL_REDUCE_MEAN");
                    return Err(Error::about("op", HALFCL_INVALID_ENUM, cause));
                }
            };
            api::pool2d(call, kind, &sliding(window)?, [height, width], &tensor("x", x)?, &tensor("y", y)?)
        })
    }
}
