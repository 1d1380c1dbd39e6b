//! Tensors: element by element, and row by row.

use super::arguments::*;
use super::descriptors::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::rounding::halfcl_rounding;
use super::routine::enqueue;
use crate::api::tensor as api;
use crate::error::*;
use crate::ops::reduce::tensor::Statistic;
use crate::ops::rows::Norm;

/// y = x, converted as `halfcl_cast` does, and also between `HALFCL_BF16` and `HALFCL_F32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_copy(
    handle: halfcl_handle, x: *const halfcl_tensor, y: *const halfcl_tensor, mode: halfcl_rounding,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_copy", handle, (num_events, wait_list, event), |call| {
            api::copy(call, &tensor("x", x)?, &tensor("y", y)?, rounding_of(mode)?)
        })
    }
}

/// y = op(x) on `HALFCL_F16`, with the bits of `halfcl_unary`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_unary(
    handle: halfcl_handle, op: halfcl_unary_op, x: *const halfcl_tensor, y: *const halfcl_tensor, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_unary", handle, (num_events, wait_list, event), |call| {
            api::unary(call, unary_of("op", op)?, &tensor("x", x)?, &tensor("y", y)?)
        })
    }
}

/// z = op(x, y). `POW` and `ATAN2` take only `HALFCL_F16`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_binary(
    handle: halfcl_handle, op: halfcl_binary_op, x: *const halfcl_tensor, y: *const halfcl_tensor,
    z: *const halfcl_tensor, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_binary", handle, (num_events, wait_list, event), |call| {
            api::binary(call, binary_of(op)?, [&tensor("x", x)?, &tensor("y", y)?], &tensor("z", z)?)
        })
    }
}

/// y = fmaf(alpha, x, beta * y), with scalars that stay on the device. A 0 in alpha or beta drops its term, as in
/// `halfcl_axpby`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_axpby(
    handle: halfcl_handle, alpha: *const halfcl_tensor, x: *const halfcl_tensor, beta: *const halfcl_tensor,
    y: *const halfcl_tensor, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_axpby", handle, (num_events, wait_list, event), |call| {
            api::axpby(call, [&tensor("alpha", alpha)?, &tensor("x", x)?, &tensor("beta", beta)?], &tensor("y", y)?)
        })
    }
}

/// Reduces x over the axes on which y, of the same rank, has size 1. On the others y has x's size. An index is
/// `HALFCL_U32`, `HALFCL_U64`, `HALFCL_I32` or `HALFCL_I64`, and has to hold the last position. A search of
/// `HALFCL_F32` values takes at most 2^32 for each result. An extreme of nothing is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_reduce(
    handle: halfcl_handle, op: halfcl_reduce_op, x: *const halfcl_tensor, y: *const halfcl_tensor, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_reduce", handle, (num_events, wait_list, event), |call| {
            let op = choose("op", "halfcl_reduce_op", op, HALFCL_REDUCE_SUM, Statistic::ALL)?;
            api::reduce(call, op, &tensor("x", x)?, &tensor("y", y)?)
        })
    }
}

/// y = softmax(scale * x + mask) along `axis` of y. `mask` may be NULL. Where it is minus infinity the result is 0
/// whatever x holds, also in a whole row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_softmax(
    handle: halfcl_handle, axis: u32, scale: f32, x: *const halfcl_tensor, mask: *const halfcl_tensor,
    y: *const halfcl_tensor, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_softmax", handle, (num_events, wait_list, event), |call| {
            let mask = optional_tensor("mask", mask)?;
            api::softmax(call, axis, scale, &tensor("x", x)?, mask.as_ref(), &tensor("y", y)?)
        })
    }
}

/// y = (x - mean) / sqrt(variance + epsilon) * gain + bias, over the axes of y whose bits are set in `axes`. So the
/// last axis alone is 1u << (rank - 1). `HALFCL_NORM_RMS` takes the mean as 0. `gain` and `bias` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_normalize(
    handle: halfcl_handle, kind: halfcl_norm, axes: u32, epsilon: f32, x: *const halfcl_tensor,
    gain: *const halfcl_tensor, bias: *const halfcl_tensor, y: *const halfcl_tensor, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_normalize", handle, (num_events, wait_list, event), |call| {
            let kind = choose("kind", "halfcl_norm", kind, HALFCL_NORM_LAYER, &[Norm::Layer, Norm::Rms])?;
            let (gain, bias) = (optional_tensor("gain", gain)?, optional_tensor("bias", bias)?);
            let affine = [gain.as_ref(), bias.as_ref()];
            api::normalize(call, (kind, axes, epsilon), &tensor("x", x)?, affine, &tensor("y", y)?)
        })
    }
}

/// NumPy's `take` from a floating-point table. y has the table's shape, with that of `indices` in the place of
/// `axis`, and is converted as by `halfcl_tensor_copy`, to nearest. Indices are `HALFCL_U32`, `HALFCL_U64`,
/// `HALFCL_I32` or `HALFCL_I64`. A negative one counts from the end, and one out of range gives NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tensor_gather(
    handle: halfcl_handle, axis: u32, table: *const halfcl_tensor, indices: *const halfcl_tensor,
    y: *const halfcl_tensor, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tensor_gather", handle, (num_events, wait_list, event), |call| {
            api::gather(call, axis, &tensor("table", table)?, &tensor("indices", indices)?, &tensor("y", y)?)
        })
    }
}
