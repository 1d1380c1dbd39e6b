//! Level 2: a matrix and vectors.

use super::arguments::*;
use super::boundary::{enqueue, renamed};
use super::enums::*;
use super::handle::halfcl_handle;
use crate::device::Call;
use crate::device::sys::Access;
use crate::error::*;
use crate::ops::product::{Product, Triangular, multiply_triangular};
use crate::ops::solve::solve;
use crate::ops::update::rank_update;
use crate::view::{Matrix, Storage, Type};

/// A vector argument: its type, its buffer and offset, and its increment.
type Strided = (Type, At, isize);

/// y = alpha a x + beta y.
unsafe fn multiply(call: &mut Call, alpha: f32, a: Matrix, x: Strided, beta: f32, y: Strided) -> Result<()> {
    // SAFETY: the caller passes live buffers.
    let (xs, ys) = unsafe { (call.operand("x", x.0, x.1, Read)?, call.operand("y", y.0, y.1, scaled_by(beta))?) };
    let (x, y) = (xs.vector(a.cols(), x.2)?, ys.vector(a.rows(), y.2)?);
    Product::new(alpha, a, x.column(), beta, y.column()).run(call)
}

/// The argument `a` of a symmetric routine.
unsafe fn triangle(
    call: &Call, (layout, uplo): (halfcl_layout, halfcl_triangle), n: usize, a: (At, Storage), access: Access,
) -> Result<Matrix> {
    let (layout, uplo, n) = (layout_of(layout)?, triangle_of(uplo)?, size("n", n)?);
    // SAFETY: the caller passes a live buffer.
    unsafe { call.operand("a", F16, a.0, access) }?.triangle(layout, uplo, n, a.1)
}

/// Multiplies or solves, with x in place.
unsafe fn in_place(
    call: &mut Call, operation: fn(&mut Call, f32, Triangular, Matrix) -> Result<()>, form: Form, n: usize,
    a: (At, Storage), (x, x_inc): (At, isize),
) -> Result<()> {
    let n = size("n", n)?;
    // SAFETY: the caller passes live buffers.
    let (a, x) = unsafe { (call.triangular(form, n, a.0, a.1)?, call.operand("x", F16, x, ReadWrite)?) };
    operation(call, 1.0, a, x.vector(n, x_inc)?.column())
}

/// a += alpha x xᵀ, or with y, a += alpha (x yᵀ + y xᵀ).
unsafe fn update(call: &mut Call, alpha: f32, x: (At, isize), y: Option<(At, isize)>, a: Matrix) -> Result<()> {
    // SAFETY: the caller passes live buffers.
    let vector = |name, (at, inc)| unsafe { call.operand(name, F16, at, Read) }?.vector(a.rows(), inc);
    let x = vector("x", x)?;
    let other = y.map_or(Ok(x), |y| vector("y", y))?;
    rank_update(call, alpha, [x, other], y.is_some(), a)
}

/// y = alpha op(A) x + beta y, where A is `m` by `n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gemv(
    handle: halfcl_handle, layout: halfcl_layout, trans: halfcl_transpose, m: usize, n: usize, alpha: f32, a: cl_mem,
    a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        renamed(
            "gemv",
            halfcl_gemv_ex(
                handle, layout, trans, m, n, alpha, HALFCL_F16, a, a_offset, a_ld, HALFCL_F16, x, x_offset, x_inc,
                beta, HALFCL_F16, y, y_offset, y_inc, num_events, wait_list, event,
            ),
        )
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
            let (layout, m, n) = (layout_of(layout)?, size("m", m)?, size("n", n)?);
            let a =
                call.operand("a", half_or_float("a_type", a_type)?, (a, a_offset), Read)?.matrix(layout, m, n, a_ld)?;
            let x = (half_or_float("x_type", x_type)?, (x, x_offset), x_inc);
            let y = (half_or_float("y_type", y_type)?, (y, y_offset), y_inc);
            multiply(call, alpha, a.transposed_if(is_transposed("trans", trans)?), x, beta, y)
        })
    }
}

/// `halfcl_gemv` for a band matrix with `kl` diagonals below the main one and `ku` above, in CBLAS's band storage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_gbmv(
    handle: halfcl_handle, layout: halfcl_layout, trans: halfcl_transpose, m: usize, n: usize, kl: usize, ku: usize,
    alpha: f32, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32,
    y: cl_mem, y_offset: usize, y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("gbmv", handle, (num_events, wait_list, event), |call| {
            let (layout, m, n) = (layout_of(layout)?, size("m", m)?, size("n", n)?);
            let a = call.operand("a", F16, (a, a_offset), Read)?.band(layout, [m, n], [kl, ku], a_ld)?;
            let a = a.transposed_if(is_transposed("trans", trans)?);
            multiply(call, alpha, a, (F16, (x, x_offset), x_inc), beta, (F16, (y, y_offset), y_inc))
        })
    }
}

/// y = alpha A x + beta y, where A is symmetric and one triangle of it is stored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_symv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, a: cl_mem,
    a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("symv", handle, (num_events, wait_list, event), |call| {
            let a = triangle(call, (layout, uplo), n, ((a, a_offset), Storage::Full { ld: a_ld }), Read)?.symmetric();
            multiply(call, alpha, a, (F16, (x, x_offset), x_inc), beta, (F16, (y, y_offset), y_inc))
        })
    }
}

/// `halfcl_symv` for a band of `k` diagonals on each side of the main one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_sbmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, k: usize, alpha: f32, a: cl_mem,
    a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem, y_offset: usize,
    y_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("sbmv", handle, (num_events, wait_list, event), |call| {
            let a =
                triangle(call, (layout, uplo), n, ((a, a_offset), Storage::Band { ld: a_ld, k }), Read)?.symmetric();
            multiply(call, alpha, a, (F16, (x, x_offset), x_inc), beta, (F16, (y, y_offset), y_inc))
        })
    }
}

/// `halfcl_symv` for a packed triangle of n (n + 1) / 2 elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_spmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, a: cl_mem,
    a_offset: usize, x: cl_mem, x_offset: usize, x_inc: isize, beta: f32, y: cl_mem, y_offset: usize, y_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("spmv", handle, (num_events, wait_list, event), |call| {
            let a = triangle(call, (layout, uplo), n, ((a, a_offset), Storage::Packed), Read)?.symmetric();
            multiply(call, alpha, a, (F16, (x, x_offset), x_inc), beta, (F16, (y, y_offset), y_inc))
        })
    }
}

/// x = op(A) x, where A is triangular.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_trmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("trmv", handle, (num_events, wait_list, event), |call| {
            let a = ((a, a_offset), Storage::Full { ld: a_ld });
            in_place(call, multiply_triangular, (layout, uplo, trans, diag), n, a, ((x, x_offset), x_inc))
        })
    }
}

/// `halfcl_trmv` for a band of `k` diagonals beside the main one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tbmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, k: usize, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize,
    x_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tbmv", handle, (num_events, wait_list, event), |call| {
            let a = ((a, a_offset), Storage::Band { ld: a_ld, k });
            in_place(call, multiply_triangular, (layout, uplo, trans, diag), n, a, ((x, x_offset), x_inc))
        })
    }
}

/// `halfcl_trmv` for a packed triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tpmv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, a: cl_mem, a_offset: usize, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tpmv", handle, (num_events, wait_list, event), |call| {
            let a = ((a, a_offset), Storage::Packed);
            in_place(call, multiply_triangular, (layout, uplo, trans, diag), n, a, ((x, x_offset), x_inc))
        })
    }
}

/// Solves op(A) x = b, where A is triangular and x holds b on entry. The unknowns are kept in float until the end.
/// A zero on the diagonal gives infinities or NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_trsv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("trsv", handle, (num_events, wait_list, event), |call| {
            let a = ((a, a_offset), Storage::Full { ld: a_ld });
            in_place(call, solve, (layout, uplo, trans, diag), n, a, ((x, x_offset), x_inc))
        })
    }
}

/// `halfcl_trsv` for a band of `k` diagonals beside the main one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tbsv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, k: usize, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize,
    x_inc: isize, num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tbsv", handle, (num_events, wait_list, event), |call| {
            let a = ((a, a_offset), Storage::Band { ld: a_ld, k });
            in_place(call, solve, (layout, uplo, trans, diag), n, a, ((x, x_offset), x_inc))
        })
    }
}

/// `halfcl_trsv` for a packed triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_tpsv(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, trans: halfcl_transpose,
    diag: halfcl_diagonal, n: usize, a: cl_mem, a_offset: usize, x: cl_mem, x_offset: usize, x_inc: isize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("tpsv", handle, (num_events, wait_list, event), |call| {
            let a = ((a, a_offset), Storage::Packed);
            in_place(call, solve, (layout, uplo, trans, diag), n, a, ((x, x_offset), x_inc))
        })
    }
}

/// A += alpha x y^T, where A is `m` by `n`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_ger(
    handle: halfcl_handle, layout: halfcl_layout, m: usize, n: usize, alpha: f32, x: cl_mem, x_offset: usize,
    x_inc: isize, y: cl_mem, y_offset: usize, y_inc: isize, a: cl_mem, a_offset: usize, a_ld: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("ger", handle, (num_events, wait_list, event), |call| {
            let (layout, m, n) = (layout_of(layout)?, size("m", m)?, size("n", n)?);
            let x = call.operand("x", F16, (x, x_offset), Read)?.vector(m, x_inc)?;
            let y = call.operand("y", F16, (y, y_offset), Read)?.vector(n, y_inc)?;
            let a = call.operand("a", F16, (a, a_offset), ReadWrite)?.matrix(layout, m, n, a_ld)?;
            rank_update(call, alpha, [x, y], false, a)
        })
    }
}

/// A += alpha x x^T, in one triangle of A.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_syr(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, x: cl_mem,
    x_offset: usize, x_inc: isize, a: cl_mem, a_offset: usize, a_ld: usize, num_events: cl_uint,
    wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("syr", handle, (num_events, wait_list, event), |call| {
            let a = triangle(call, (layout, uplo), n, ((a, a_offset), Storage::Full { ld: a_ld }), ReadWrite)?;
            update(call, alpha, ((x, x_offset), x_inc), None, a)
        })
    }
}

/// `halfcl_syr` for a packed triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_spr(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, x: cl_mem,
    x_offset: usize, x_inc: isize, a: cl_mem, a_offset: usize, num_events: cl_uint, wait_list: *const cl_event,
    event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("spr", handle, (num_events, wait_list, event), |call| {
            let a = triangle(call, (layout, uplo), n, ((a, a_offset), Storage::Packed), ReadWrite)?;
            update(call, alpha, ((x, x_offset), x_inc), None, a)
        })
    }
}

/// A += alpha (x y^T + y x^T), in one triangle of A.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_syr2(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, x: cl_mem,
    x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize, y_inc: isize, a: cl_mem, a_offset: usize, a_ld: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("syr2", handle, (num_events, wait_list, event), |call| {
            let a = triangle(call, (layout, uplo), n, ((a, a_offset), Storage::Full { ld: a_ld }), ReadWrite)?;
            update(call, alpha, ((x, x_offset), x_inc), Some(((y, y_offset), y_inc)), a)
        })
    }
}

/// `halfcl_syr2` for a packed triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_spr2(
    handle: halfcl_handle, layout: halfcl_layout, uplo: halfcl_triangle, n: usize, alpha: f32, x: cl_mem,
    x_offset: usize, x_inc: isize, y: cl_mem, y_offset: usize, y_inc: isize, a: cl_mem, a_offset: usize,
    num_events: cl_uint, wait_list: *const cl_event, event: *mut cl_event,
) -> halfcl_status {
    // SAFETY: the caller passes live objects, as the header requires.
    unsafe {
        enqueue("spr2", handle, (num_events, wait_list, event), |call| {
            let a = triangle(call, (layout, uplo), n, ((a, a_offset), Storage::Packed), ReadWrite)?;
            update(call, alpha, ((x, x_offset), x_inc), Some(((y, y_offset), y_inc)), a)
        })
    }
}
