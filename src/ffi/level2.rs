//! Level 2: a matrix and vectors.
//!
//! The order of the arguments and the storage schemes are CBLAS's. A line is a row with `HALFCL_ROW_MAJOR`, and a
//! column with `HALFCL_COL_MAJOR`. Counted from the offset, and from 0, element (i, j) lies at:
//!
//! - full, row-major: i ld + j
//! - full, column-major: j ld + i
//! - band, row-major: i ld + kl + j - i
//! - band, column-major: j ld + ku + i - j
//! - packed, row-major: i n - i (i + 1) / 2 + j if upper, i (i + 1) / 2 + j if lower
//! - packed, column-major: j (j + 1) / 2 + i if upper, j n - j (j + 1) / 2 + i if lower
//!
//! A band has kl diagonals below the main one and ku above. A triangle's band has ku = k and kl = 0 if upper, and
//! the reverse if lower. A line's length is kl + ku + 1 in a band, even at its corners. A shorter ld is refused
//! with `HALFCL_INVALID_LEADING_DIMENSION`, unless the matrix is empty. The buffer holds (lines - 1) ld elements
//! and one more line.
//!
//! The other triangle, a unit diagonal and the gaps between lines take no part and are never written, so they may
//! hold NaN. An empty inner dimension scales the output by beta.

use super::arguments::*;
use super::enums::*;
use super::handle::halfcl_handle;
use super::routine::enqueue;
use crate::api;
use crate::error::*;

/// y = alpha op(A) x + beta y, where A is `m` by `n`. With `HALFCL_NO_TRANS` x has n elements and y has m, and
/// otherwise the reverse. `a_ld` is at least n if row-major, and else m.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gemv(
    handle: halfcl_handle, layout: halfcl_layout, trans: halfcl_transpose, m: usize, n: usize, alpha: f32, a: cl_mem,
    a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("gemv", handle, (num_events, wait_list, event), |call| {
            let form = (layout_of(layout)?, transpose_of("trans", trans)?);
            let (x, y) = (vector(x, x_offset, x_inc), vector(y, y_offset, y_inc));
            api::gemv(call, form, [m, n], [alpha, beta], (F16, matrix(a, a_offset, a_ld)), (F16, x), (F16, y))
        })
    }
}

/// `halfcl_gemv` on operands that are each `HALFCL_F16` or `HALFCL_F32`. Floats are never narrowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gemv_ex(
    handle: halfcl_handle, layout: halfcl_layout, trans: halfcl_transpose, m: usize, n: usize, alpha: f32,
    a_type: halfcl_type, a: cl_mem, a_offset: usize, a_ld: usize, x_type: halfcl_type, x: cl_mem, x_offset: usize,
    x_inc: isize, beta: f32, y_type: halfcl_type, y: cl_mem, y_offset: usize, y_inc: isize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("gemv_ex", handle, (num_events, wait_list, event), |call| {
            let form = (layout_of(layout)?, transpose_of("trans", trans)?);
            let a = (type_of("a_type", a_type)?, matrix(a, a_offset, a_ld));
            let x = (type_of("x_type", x_type)?, vector(x, x_offset, x_inc));
            let y = (type_of("y_type", y_type)?, vector(y, y_offset, y_inc));
            api::gemv(call, form, [m, n], [alpha, beta], a, x, y)
        })
    }
}

/// `halfcl_gemv` for a band of `kl` diagonals below the main one and `ku` above. `a_ld` is at least kl + ku + 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gbmv(
    handle: halfcl_handle, layout: halfcl_layout, trans: halfcl_transpose, m: usize, n: usize, kl: usize, ku: usize,
    alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32,
    y: cl_mem, y_offset: usize, y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("gbmv", handle, (num_events, wait_list, event), |call| {
            let form = (layout_of(layout)?, transpose_of("trans", trans)?);
            let (x, y) = (vector(x, x_offset, x_inc), vector(y, y_offset, y_inc));
            api::gbmv(call, form, [m, n, kl, ku], [alpha, beta], matrix(a, a_offset, a_ld), x, y)
        })
    }
}

/// y = alpha A x + beta y, where A is symmetric and `n` by `n`. Its triangle `uplo` is stored, and `a_ld` is at
/// least n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_symv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, a: cl_mem,
    a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("symv", handle, (num_events, wait_list, event), |call| {
            let a = triangle(layout, uplo, at(a, a_offset), Storage::Full { ld: a_ld })?;
            api::symv(call, n, [alpha, beta], a, vector(x, x_offset, x_inc), vector(y, y_offset, y_inc))
        })
    }
}

/// `halfcl_symv` for a band of `k` diagonals on each side of the main one. `a_ld` is at least k + 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_sbmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, k: usize, alpha: f32, a: cl_mem,
    a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("sbmv", handle, (num_events, wait_list, event), |call| {
            let a = triangle(layout, uplo, at(a, a_offset), Storage::Band { ld: a_ld, k })?;
            api::symv(call, n, [alpha, beta], a, vector(x, x_offset, x_inc), vector(y, y_offset, y_inc))
        })
    }
}

/// `halfcl_symv` for a packed triangle. It has n (n + 1) / 2 elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_spmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, a: cl_mem,
    a_offset: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem, y_offset: usize, y_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("spmv", handle, (num_events, wait_list, event), |call| {
            let a = triangle(layout, uplo, at(a, a_offset), Storage::Packed)?;
            api::symv(call, n, [alpha, beta], a, vector(x, x_offset, x_inc), vector(y, y_offset, y_inc))
        })
    }
}

/// x = op(A) x, where A is triangular and `n` by `n`. `a_ld` is at least n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_trmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("trmv", handle, (num_events, wait_list, event), |call| {
            let a = triangular((layout, uplo, trans, diag), at(a, a_offset), Storage::Full { ld: a_ld })?;
            api::trmv(call, n, a, vector(x, x_offset, x_inc))
        })
    }
}

/// `halfcl_trmv` for a band of `k` diagonals beside the main one. `a_ld` is at least k + 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tbmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, k: usize, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize,
    x_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tbmv", handle, (num_events, wait_list, event), |call| {
            let a = triangular((layout, uplo, trans, diag), at(a, a_offset), Storage::Band { ld: a_ld, k })?;
            api::trmv(call, n, a, vector(x, x_offset, x_inc))
        })
    }
}

/// `halfcl_trmv` for a packed triangle. It has n (n + 1) / 2 elements, also with a unit diagonal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tpmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, a: cl_mem, a_offset: usize, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tpmv", handle, (num_events, wait_list, event), |call| {
            let a = triangular((layout, uplo, trans, diag), at(a, a_offset), Storage::Packed)?;
            api::trmv(call, n, a, vector(x, x_offset, x_inc))
        })
    }
}

/// Solves op(A) x = b, where A is triangular and `n` by `n`, and x holds b on entry. `a_ld` is at least n. The
/// unknowns are kept in float until the end. A zero on the diagonal is not refused, and gives infinities or NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_trsv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("trsv", handle, (num_events, wait_list, event), |call| {
            let a = triangular((layout, uplo, trans, diag), at(a, a_offset), Storage::Full { ld: a_ld })?;
            api::trsv(call, n, a, vector(x, x_offset, x_inc))
        })
    }
}

/// `halfcl_trsv` for a band of `k` diagonals beside the main one. `a_ld` is at least k + 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tbsv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, k: usize, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize,
    x_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tbsv", handle, (num_events, wait_list, event), |call| {
            let a = triangular((layout, uplo, trans, diag), at(a, a_offset), Storage::Band { ld: a_ld, k })?;
            api::trsv(call, n, a, vector(x, x_offset, x_inc))
        })
    }
}

/// `halfcl_trsv` for a packed triangle. It has n (n + 1) / 2 elements, also with a unit diagonal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tpsv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, a: cl_mem, a_offset: usize, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tpsv", handle, (num_events, wait_list, event), |call| {
            let a = triangular((layout, uplo, trans, diag), at(a, a_offset), Storage::Packed)?;
            api::trsv(call, n, a, vector(x, x_offset, x_inc))
        })
    }
}

/// A += alpha x y^T, where A is `m` by `n`. x has m elements and y has n. `a_ld` is at least n if row-major, and
/// else m.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_ger(
    handle: halfcl_handle, layout: halfcl_layout, m: usize, n: usize, alpha: f32, x: cl_mem, x_offset: usize,
    x_inc: isize, y: cl_mem, y_offset: usize, y_inc: isize, a: cl_mem, a_offset: usize, a_ld: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("ger", handle, (num_events, wait_list, event), |call| {
            let factors = [vector(x, x_offset, x_inc), vector(y, y_offset, y_inc)];
            api::ger(call, layout_of(layout)?, [m, n], alpha, factors, matrix(a, a_offset, a_ld))
        })
    }
}

/// A += alpha x x^T, in one triangle of an `n` by `n` matrix. `a_ld` is at least n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_syr(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, x: cl_mem,
    x_offset: usize, x_inc: isize, a: cl_mem, a_offset: usize, a_ld: usize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("syr", handle, (num_events, wait_list, event), |call| {
            let a = triangle(layout, uplo, at(a, a_offset), Storage::Full { ld: a_ld })?;
            api::syr(call, n, alpha, vector(x, x_offset, x_inc), a)
        })
    }
}

/// `halfcl_syr` for a packed triangle. It has n (n + 1) / 2 elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_spr(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, x: cl_mem,
    x_offset: usize, x_inc: isize, a: cl_mem, a_offset: usize, num_events: cl_uint, wait_list: *const cl_event,
    event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("spr", handle, (num_events, wait_list, event), |call| {
            let a = triangle(layout, uplo, at(a, a_offset), Storage::Packed)?;
            api::syr(call, n, alpha, vector(x, x_offset, x_inc), a)
        })
    }
}

/// A += alpha (x y^T + y x^T), in one triangle of an `n` by `n` matrix. `a_ld` is at least n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_syr2(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, x: cl_mem,
    x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize, y_inc: isize, a: cl_mem, a_offset: usize, a_ld: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("syr2", handle, (num_events, wait_list, event), |call| {
            let a = triangle(layout, uplo, at(a, a_offset), Storage::Full { ld: a_ld })?;
            api::syr2(call, n, alpha, [vector(x, x_offset, x_inc), vector(y, y_offset, y_inc)], a)
        })
    }
}

/// `halfcl_syr2` for a packed triangle. It has n (n + 1) / 2 elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_spr2(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, x: cl_mem,
    x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize, y_inc: isize, a: cl_mem, a_offset: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("spr2", handle, (num_events, wait_list, event), |call| {
            let a = triangle(layout, uplo, at(a, a_offset), Storage::Packed)?;
            api::syr2(call, n, alpha, [vector(x, x_offset, x_inc), vector(y, y_offset, y_inc)], a)
        })
    }
}
