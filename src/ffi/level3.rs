//! Level 3: products of matrices.

use super::arguments::*;
use super::boundary::{enqueue, renamed};
use super::enums::*;
use super::handle::halfcl_handle;
use crate::device::Call;
use crate::error::*;
use crate::ops::batch::{Batch, Member};
use crate::ops::product::{Product, Triangular, multiply_triangular};
use crate::ops::solve::solve;
use crate::view::{Layout, Matrix, Storage};

/// The layout in which op(A) can be read from the memory of A.
fn layout_after(layout: halfcl_layout, name: &'static str, trans: halfcl_transpose) -> Result<Layout> {
    Ok(layout_of(layout)?.transposed_if(is_transposed(name, trans)?))
}

/// Multiplies or solves, with b in place. On the right side, that is the transposed problem on the left.
unsafe fn in_place(
    call: &mut Call, operation: fn(&mut Call, f32, Triangular, Matrix) -> Result<()>,
    (side, form): (halfcl_side, Form), [m, n]: [usize; 2], alpha: f32, (a, a_ld): (At, usize), (b, b_ld): (At, usize),
) -> Result<()> {
    let (right, m, n) = (is_right(side)?, size("m", m)?, size("n", n)?);
    // SAFETY: the caller passes live buffers.
    let (a, b) = unsafe {
        let a = call.triangular(form, if right { n } else { m }, a, Storage::Full { ld: a_ld })?;
        (a, call.operand("b", F16, b, scaled_by(alpha))?.matrix(layout_of(form.0)?, m, n, b_ld)?)
    };
    operation(call, alpha, Triangular { matrix: a.matrix.transposed_if(right), ..a }, b.transposed_if(right))
}

/// c = alpha a aᵀ + beta c, or with b, alpha (a bᵀ + b aᵀ) + beta c.
unsafe fn rank_k(
    call: &mut Call, (layout, uplo, trans): (halfcl_layout, halfcl_triangle, halfcl_transpose), [n, k]: [usize; 2],
    [alpha, beta]: [f32; 2], (a, b): ((At, usize), Option<(At, usize)>), (c, ld): (At, usize),
) -> Result<()> {
    let (read_as, n, k) = (layout_after(layout, "trans", trans)?, size("n", n)?, size("k", k)?);
    // SAFETY: the caller passes live buffers.
    let operand = |name, at, access| unsafe { call.operand(name, F16, at, access) };
    let a = operand("a", a.0, Read)?.matrix(read_as, n, k, a.1)?;
    let other = b.map_or(Ok(a), |(b, ld)| operand("b", b, Read)?.matrix(read_as, n, k, ld))?;
    let c = operand("c", c, scaled_by(beta))?;
    let c = c.triangle(layout_of(layout)?, triangle_of(uplo)?, n, Storage::Full { ld })?;
    Product { both_ways: b.is_some(), ..Product::new(alpha, a, other.transposed(), beta, c) }.run(call)
}

/// C = alpha op(A) op(B) + beta C, where op(A) is `m` by `k` and op(B) is `k` by `n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gemm(
    handle: halfcl_handle, layout: halfcl_layout, trans_a: halfcl_transpose, trans_b: halfcl_transpose, m: usize,
    n: usize, k: usize, alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize,
    beta: f32, c: cl_mem, c_offset: usize, c_ld: usize, num_events: cl_uint, wait_list: *const cl_event,
    event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        renamed(
            "gemm",
            halfcl_gemm_ex(
                handle, layout, trans_a, trans_b, m, n, k, alpha, HALFCL_F16, a, a_offset, a_ld, HALFCL_F16, b,
                b_offset, b_ld, beta, HALFCL_F16, c, c_offset, c_ld, num_events, wait_list, event,
            ),
        )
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
        renamed(
            "gemm_ex",
            halfcl_gemm_strided_batched(
                handle, layout, trans_a, trans_b, m, n, k, alpha, a_type, a, a_offset, a_ld, 0, b_type, b, b_offset,
                b_ld, 0, beta, c_type, c, c_offset, c_ld, 0, 1, num_events, wait_list, event,
            ),
        )
    }
}

/// `halfcl_gemm_ex` for `batch_count` products whose operands are a stride apart. A stride of 0 shares an input.
/// Outputs may interleave, but not share an element.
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
            let (m, n, k, count) = (size("m", m)?, size("n", n)?, size("k", k)?, size("batch_count", batch_count)?);
            let a = call.operand("a", half_or_float("a_type", a_type)?, (a, a_offset), Read)?;
            let a = a.matrices(layout_after(layout, "trans_a", trans_a)?, [m, k], a_ld, a_stride, count)?;
            let b = call.operand("b", half_or_float("b_type", b_type)?, (b, b_offset), Read)?;
            let b = b.matrices(layout_after(layout, "trans_b", trans_b)?, [k, n], b_ld, b_stride, count)?;
            let c = call.operand("c", half_or_float("c_type", c_type)?, (c, c_offset), scaled_by(beta))?;
            let c = c.matrices(layout_of(layout)?, [m, n], c_ld, c_stride, count)?;
            Product { batch: Batch::strided(count), ..Product::new(alpha, a, b, beta, c) }.run(call)
        })
    }
}

/// `halfcl_gemm` for `batch_count` products, each with its own scalars and offsets, which are arrays on the host.
/// Outputs may interleave, but not share an element.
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
            let (m, n, k, _) = (size("m", m)?, size("n", n)?, size("k", k)?, size("batch_count", batch_count)?);
            let (alphas, betas) = (array("alphas", alphas, batch_count)?, array("betas", betas, batch_count)?);
            let offsets = [
                array("a_offsets", a_offsets, batch_count)?,
                array("b_offsets", b_offsets, batch_count)?,
                array("c_offsets", c_offsets, batch_count)?,
            ];
            let a = call.operand("a", F16, (a, 0), Read)?;
            let a = a.matrices_at(layout_after(layout, "trans_a", trans_a)?, [m, k], a_ld, offsets[0])?;
            let b = call.operand("b", F16, (b, 0), Read)?;
            let b = b.matrices_at(layout_after(layout, "trans_b", trans_b)?, [k, n], b_ld, offsets[1])?;
            let access = if betas.iter().all(|&beta| beta == 0.0) { Write } else { ReadWrite };
            let c =
                call.operand("c", F16, (c, 0), access)?.matrices_at(layout_of(layout)?, [m, n], c_ld, offsets[2])?;
            let member = |i| Member::new(offsets.map(|list| list[i]), alphas[i], betas[i]);
            Product { batch: Batch::listed(call, batch_count, member)?, ..Product::new(1.0, a, b, 1.0, c) }.run(call)
        })
    }
}

/// C = alpha A B + beta C, or on the right side alpha B A + beta C, where A is symmetric and C is `m` by `n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_symm(
    handle: halfcl_handle, layout: halfcl_layout, side: halfcl_side, uplo: halfcl_triangle, m: usize, n: usize,
    alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: f32, c: cl_mem,
    c_offset: usize, c_ld: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("symm", handle, (num_events, wait_list, event), |call| {
            let (layout, m, n) = (layout_of(layout)?, size("m", m)?, size("n", n)?);
            let (right, storage) = (is_right(side)?, Storage::Full { ld: a_ld });
            let a = call.operand("a", F16, (a, a_offset), Read)?;
            let a = a.triangle(layout, triangle_of(uplo)?, if right { n } else { m }, storage)?.symmetric();
            let b = call.operand("b", F16, (b, b_offset), Read)?.matrix(layout, m, n, b_ld)?;
            let c = call.operand("c", F16, (c, c_offset), scaled_by(beta))?.matrix(layout, m, n, c_ld)?;
            Product::new(alpha, a, b.transposed_if(right), beta, c.transposed_if(right)).run(call)
        })
    }
}

/// C = alpha op(A) op(A)^T + beta C, in one triangle of C, where op(A) is `n` by `k`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_syrk(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose, n: usize, k: usize,
    alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, beta: f32, c: cl_mem, c_offset: usize, c_ld: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("syrk", handle, (num_events, wait_list, event), |call| {
            let factors = (((a, a_offset), a_ld), None);
            rank_k(call, (layout, uplo, trans), [n, k], [alpha, beta], factors, ((c, c_offset), c_ld))
        })
    }
}

/// C = alpha (op(A) op(B)^T + op(B) op(A)^T) + beta C, in one triangle of C, where op(A) and op(B) are `n` by `k`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_syr2k(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose, n: usize, k: usize,
    alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: f32, c: cl_mem,
    c_offset: usize, c_ld: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("syr2k", handle, (num_events, wait_list, event), |call| {
            let factors = (((a, a_offset), a_ld), Some(((b, b_offset), b_ld)));
            rank_k(call, (layout, uplo, trans), [n, k], [alpha, beta], factors, ((c, c_offset), c_ld))
        })
    }
}

/// B = alpha op(A) B, or on the right side alpha B op(A), where A is triangular and B is `m` by `n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_trmm(
    handle: halfcl_handle, layout: halfcl_layout, side: halfcl_side, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, m: usize, n: usize, alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem,
    b_offset: usize, b_ld: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("trmm", handle, (num_events, wait_list, event), |call| {
            let (a, b) = (((a, a_offset), a_ld), ((b, b_offset), b_ld));
            in_place(call, multiply_triangular, (side, (layout, uplo, trans, diag)), [m, n], alpha, a, b)
        })
    }
}

/// Solves op(A) X = alpha B, or on the right side X op(A) = alpha B, where A is triangular and B is `m` by `n`.
/// X replaces B, as for `halfcl_trsv`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_trsm(
    handle: halfcl_handle, layout: halfcl_layout, side: halfcl_side, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, m: usize, n: usize, alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem,
    b_offset: usize, b_ld: usize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("trsm", handle, (num_events, wait_list, event), |call| {
            let (a, b) = (((a, a_offset), a_ld), ((b, b_offset), b_ld));
            in_place(call, solve, (side, (layout, uplo, trans, diag)), [m, n], alpha, a, b)
        })
    }
}
