//! Level 3: products of matrices.
//!
//! Storage is full, as in level 2. `layout` holds for all the matrices of a call.

use super::arguments::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api;
use crate::error::*;

/// C = alpha op(A) op(B) + beta C, where op(A) is `m` by `k` and op(B) is `k` by `n`. The least leading dimensions
/// are:
///
/// - row-major: `a_ld` k, or m if transposed; `b_ld` n, or k if transposed; `c_ld` n
/// - column-major: `a_ld` m, or k if transposed; `b_ld` k, or n if transposed; `c_ld` m
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gemm(
    handle: halfcl_handle, layout: halfcl_layout, trans_a: halfcl_transpose, trans_b: halfcl_transpose, m: usize,
    n: usize, k: usize, alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize,
    beta: f32, c: cl_mem, c_offset: usize, c_ld: usize, num_events: cl_uint, wait_list: *const cl_event,
    event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("gemm", handle, (num_events, wait_list, event), |call| {
            let form = gemm_form(layout, [trans_a, trans_b], [m, n, k])?;
            let operands = [matrix(a, a_offset, a_ld), matrix(b, b_offset, b_ld), matrix(c, c_offset, c_ld)];
            api::gemm(call, form, [alpha, beta], operands.map(|each| (F16, each)))
        })
    }
}

/// `halfcl_gemm` on operands that are each `HALFCL_F16` or `HALFCL_F32`. Floats are never narrowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gemm_ex(
    handle: halfcl_handle, layout: halfcl_layout, trans_a: halfcl_transpose, trans_b: halfcl_transpose, m: usize,
    n: usize, k: usize, alpha: f32, a_type: halfcl_type, a: cl_mem, a_offset: usize, a_ld: usize, b_type: halfcl_type,
    b: cl_mem, b_offset: usize, b_ld: usize, beta: f32, c_type: halfcl_type, c: cl_mem, c_offset: usize, c_ld: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("gemm_ex", handle, (num_events, wait_list, event), |call| {
            let form = gemm_form(layout, [trans_a, trans_b], [m, n, k])?;
            let a = (type_of("a_type", a_type)?, matrix(a, a_offset, a_ld));
            let b = (type_of("b_type", b_type)?, matrix(b, b_offset, b_ld));
            let c = (type_of("c_type", c_type)?, matrix(c, c_offset, c_ld));
            api::gemm(call, form, [alpha, beta], [a, b, c])
        })
    }
}

/// `halfcl_gemm_ex` for `batch_count` products whose operands are a stride apart. A stride of 0 shares an input.
/// Outputs may interleave, but two that share an element are refused with `HALFCL_OVERLAP`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gemm_strided_batched(
    handle: halfcl_handle, layout: halfcl_layout, trans_a: halfcl_transpose, trans_b: halfcl_transpose, m: usize,
    n: usize, k: usize, alpha: f32, a_type: halfcl_type, a: cl_mem, a_offset: usize, a_ld: usize, a_stride: usize,
    b_type: halfcl_type, b: cl_mem, b_offset: usize, b_ld: usize, b_stride: usize, beta: f32, c_type: halfcl_type,
    c: cl_mem, c_offset: usize, c_ld: usize, c_stride: usize, batch_count: usize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("gemm_strided_batched", handle, (num_events, wait_list, event), |call| {
            let form = gemm_form(layout, [trans_a, trans_b], [m, n, k])?;
            let a = strided(type_of("a_type", a_type)?, matrix(a, a_offset, a_ld), a_stride);
            let b = strided(type_of("b_type", b_type)?, matrix(b, b_offset, b_ld), b_stride);
            let c = strided(type_of("c_type", c_type)?, matrix(c, c_offset, c_ld), c_stride);
            api::gemm_strided_batched(call, form, [alpha, beta], [a, b, c], batch_count)
        })
    }
}

/// `halfcl_gemm` for `batch_count` products, each with its own scalars and offsets. Those are host arrays of
/// `batch_count` entries. Outputs may interleave, but two that share an element are refused with `HALFCL_OVERLAP`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gemm_batched(
    handle: halfcl_handle, layout: halfcl_layout, trans_a: halfcl_transpose, trans_b: halfcl_transpose, m: usize,
    n: usize, k: usize, alphas: *const f32, a: cl_mem, a_offsets: *const usize, a_ld: usize, b: cl_mem,
    b_offsets: *const usize, b_ld: usize, betas: *const f32, c: cl_mem, c_offsets: *const usize, c_ld: usize,
    batch_count: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("gemm_batched", handle, (num_events, wait_list, event), |call| {
            let form = gemm_form(layout, [trans_a, trans_b], [m, n, k])?;
            let scalars = [list("alphas", alphas, batch_count)?, list("betas", betas, batch_count)?];
            let a = matrices(a, list("a_offsets", a_offsets, batch_count)?, a_ld);
            let b = matrices(b, list("b_offsets", b_offsets, batch_count)?, b_ld);
            let c = matrices(c, list("c_offsets", c_offsets, batch_count)?, c_ld);
            api::gemm_batched(call, form, scalars, [a, b, c])
        })
    }
}

/// C = alpha A B + beta C, or on the right side alpha B A + beta C, where A is symmetric. B and C are `m` by `n`,
/// so `b_ld` and `c_ld` are at least n if row-major, and else m. A is m by m on the left side and n by n on the
/// right, and `a_ld` is at least that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_symm(
    handle: halfcl_handle, layout: halfcl_layout, side: halfcl_side, uplo: halfcl_triangle, m: usize, n: usize,
    alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: f32, c: cl_mem,
    c_offset: usize, c_ld: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("symm", handle, (num_events, wait_list, event), |call| {
            let a = triangle(layout, uplo, at(a, a_offset), Storage::Full { ld: a_ld })?;
            let (b, c) = (matrix(b, b_offset, b_ld), matrix(c, c_offset, c_ld));
            api::symm(call, side_of(side)?, [m, n], [alpha, beta], a, b, c)
        })
    }
}

/// C = alpha op(A) op(A)^T + beta C, in one triangle of C, where op(A) is `n` by `k`. `c_ld` is at least n. `a_ld`
/// is at least k if A is row-major and not transposed, or column-major and transposed, and else n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_syrk(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose, n: usize, k: usize,
    alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, beta: f32, c: cl_mem, c_offset: usize, c_ld: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("syrk", handle, (num_events, wait_list, event), |call| {
            let c = triangle(layout, uplo, at(c, c_offset), Storage::Full { ld: c_ld })?;
            api::syrk(call, transpose_of("trans", trans)?, [n, k], [alpha, beta], matrix(a, a_offset, a_ld), c)
        })
    }
}

/// C = alpha (op(A) op(B)^T + op(B) op(A)^T) + beta C, in one triangle of C. The sizes are as in `halfcl_syrk`, and
/// B's are A's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_syr2k(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose, n: usize, k: usize,
    alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: f32, c: cl_mem,
    c_offset: usize, c_ld: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("syr2k", handle, (num_events, wait_list, event), |call| {
            let factors = [matrix(a, a_offset, a_ld), matrix(b, b_offset, b_ld)];
            let c = triangle(layout, uplo, at(c, c_offset), Storage::Full { ld: c_ld })?;
            api::syr2k(call, transpose_of("trans", trans)?, [n, k], [alpha, beta], factors, c)
        })
    }
}

/// B = alpha op(A) B, or on the right side alpha B op(A), where A is triangular. B is `m` by `n`, so `b_ld` is at
/// least n if row-major, and else m. A is m by m on the left side and n by n on the right, and `a_ld` is at least
/// that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_trmm(
    handle: halfcl_handle, layout: halfcl_layout, side: halfcl_side, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, m: usize, n: usize, alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem,
    b_offset: usize, b_ld: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("trmm", handle, (num_events, wait_list, event), |call| {
            let a = triangular((layout, uplo, trans, diag), at(a, a_offset), Storage::Full { ld: a_ld })?;
            api::trmm(call, side_of(side)?, [m, n], alpha, a, matrix(b, b_offset, b_ld))
        })
    }
}

/// Solves op(A) X = alpha B, or on the right side X op(A) = alpha B, where A is triangular. X replaces B. The sizes
/// are as in `halfcl_trmm`, and the unknowns and a zero on the diagonal as in `halfcl_trsv`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_trsm(
    handle: halfcl_handle, layout: halfcl_layout, side: halfcl_side, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, m: usize, n: usize, alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem,
    b_offset: usize, b_ld: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("trsm", handle, (num_events, wait_list, event), |call| {
            let a = triangular((layout, uplo, trans, diag), at(a, a_offset), Storage::Full { ld: a_ld })?;
            api::trsm(call, side_of(side)?, [m, n], alpha, a, matrix(b, b_offset, b_ld))
        })
    }
}
