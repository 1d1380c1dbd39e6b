//! Level 3: products of matrices, and their scaled copy.

use super::arguments::*;
use super::level2::triangular_before;
use super::operand::*;
use crate::device::Call;
use crate::error::Result;
use crate::ops::batch::{Batch, Member};
use crate::ops::product::Product;
use crate::ops::solve::solve;
use crate::ops::triangular::{Triangular, multiply_triangular};
use crate::ops::update;
use crate::view::{Layout, Matrix, Members};

/// What all forms of gemm start with: op(a) is `m` by `k`, and op(b) is `k` by `n`.
#[derive(Clone, Copy, Debug)]
pub struct Gemm {
    pub layout: Layout,
    pub transposes: [Transpose; 2],
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

impl Gemm {
    /// For op(a), op(b) and c: the layout in which it is read from its memory, and its size.
    fn operands(self) -> Result<[(Layout, [i64; 2]); 3]> {
        let (m, n, k) = (size("m", self.m)?, size("n", self.n)?, size("k", self.k)?);
        let [a, b] = self.transposes.map(|transpose| self.layout.transposed_if(transpose.is_yes()));
        Ok([(a, [m, k]), (b, [k, n]), (self.layout, [m, n])])
    }
}

/// c = alpha op(a) op(b) + beta c.
pub fn gemm(call: &mut Call, form: Gemm, scalars: [f32; 2], operands: [Typed<MatrixArg>; 3]) -> Result<()> {
    gemm_strided_batched(call, form, scalars, operands.map(|(ty, first)| StridedMatrices { ty, first, stride: 0 }), 1)
}

pub fn gemm_strided_batched(
    call: &mut Call, form: Gemm, [alpha, beta]: [f32; 2], [a, b, c]: [StridedMatrices; 3], batch_count: usize,
) -> Result<()> {
    let (forms, count) = (form.operands()?, size("batch_count", batch_count)?);
    let strided = |role, type_name, (layout, size), each: StridedMatrices| {
        let region = region(call, role, half_or_float(type_name, (each.ty, each.first.at))?)?;
        Ok(region.viewed(|region| region.matrices(layout, size, each.first.ld, each.stride, count))?.repeated(count))
    };
    let (a, b) = (strided(("a", Read), "a_type", forms[0], a)?, strided(("b", Read), "b_type", forms[1], b)?);
    let c = strided(("c", scaled_by(beta)), "c_type", forms[2], c)?;
    let (a, b) = (a.scaled_before(call, alpha, &c)?, b.scaled_before(call, alpha, &c)?);
    Product { batch: Batch::strided(count), ..Product::new(alpha, a, b, beta, c.view) }.run(call)
}

pub fn gemm_batched(call: &mut Call, form: Gemm, [alphas, betas]: [&[f32]; 2], lists: [MatrixList; 3]) -> Result<()> {
    let (forms, offsets) = (form.operands()?, lists.map(|list| list.offsets));
    let count = batch_count([alphas.len(), betas.len(), offsets[0].len(), offsets[1].len(), offsets[2].len()])?;
    let access = if betas.iter().all(|&beta| beta == 0.0) { Write } else { ReadWrite };
    let (a, b) = (listed(call, ("a", Read), forms[0], lists[0])?, listed(call, ("b", Read), forms[1], lists[1])?);
    let c = listed(call, ("c", access), forms[2], lists[2])?;
    let (a, b) = (a.read_before(call, &c)?, b.read_before(call, &c)?);
    let batch = Batch::listed(call, count, |i| Member::new(offsets.map(|list| list[i]), alphas[i], betas[i]))?;
    Product { batch, ..Product::new(1.0, a, b, 1.0, c.view) }.run(call)
}

fn listed<'a>(
    call: &Call, role: Role, (layout, size): (Layout, [i64; 2]), list: MatrixList<'a>,
) -> Result<Operand<'a, Matrix>> {
    let region = region(call, role, (F16, At { buffer: list.buffer, offset: 0 }))?;
    let first = region.viewed(|region| region.matrices_at(layout, size, list.ld, list.offsets))?;
    Ok(first.with_members(Members::Listed(list.offsets)))
}

/// c = alpha a b + beta c, or on the right side alpha b a + beta c, where a is symmetric and c is `m` by `n`.
pub fn symm(
    call: &mut Call, side: Side, [m, n]: [usize; 2], [alpha, beta]: [f32; 2], a: TriangleArg, b: MatrixArg,
    c: MatrixArg,
) -> Result<()> {
    let (layout, right, m, n) = (a.layout, side == Side::Right, size("m", m)?, size("n", n)?);
    let a = triangle(call, ("a", Read), if right { n } else { m }, a)?;
    let b = matrix(call, ("b", Read), layout, [m, n], (F16, b))?;
    let c = matrix(call, ("c", scaled_by(beta)), layout, [m, n], (F16, c))?;
    let (a, b) = (a.scaled_before(call, alpha, &c)?, b.scaled_before(call, alpha, &c)?);
    Product::new(alpha, a.symmetric(), b.transposed_if(right), beta, c.view.transposed_if(right)).run(call)
}

/// c = alpha op(a) op(a)ᵀ + beta c, where op(a) is `n` by `k`.
pub fn syrk(
    call: &mut Call, transpose: Transpose, [n, k]: [usize; 2], [alpha, beta]: [f32; 2], a: MatrixArg, c: TriangleArg,
) -> Result<()> {
    let (read_as, n, k) = (c.layout.transposed_if(transpose.is_yes()), size("n", n)?, size("k", k)?);
    let a = matrix(call, ("a", Read), read_as, [n, k], (F16, a))?;
    let c = triangle(call, ("c", scaled_by(beta)), n, c)?;
    let a = a.scaled_before(call, alpha, &c)?;
    Product::new(alpha, a, a.transposed(), beta, c.view).run(call)
}

/// c = alpha (op(a) op(b)ᵀ + op(b) op(a)ᵀ) + beta c, where op(a) and op(b) are `n` by `k`.
pub fn syr2k(
    call: &mut Call, transpose: Transpose, [n, k]: [usize; 2], [alpha, beta]: [f32; 2], [a, b]: [MatrixArg; 2],
    c: TriangleArg,
) -> Result<()> {
    let (read_as, n, k) = (c.layout.transposed_if(transpose.is_yes()), size("n", n)?, size("k", k)?);
    let a = matrix(call, ("a", Read), read_as, [n, k], (F16, a))?;
    let b = matrix(call, ("b", Read), read_as, [n, k], (F16, b))?;
    let c = triangle(call, ("c", scaled_by(beta)), n, c)?;
    let (a, b) = (a.scaled_before(call, alpha, &c)?, b.scaled_before(call, alpha, &c)?);
    Product { both_ways: true, ..Product::new(alpha, a, b.transposed(), beta, c.view) }.run(call)
}

/// b = alpha op(a) b, or on the right side alpha b op(a), where b is `m` by `n`.
pub fn trmm(call: &mut Call, side: Side, size: [usize; 2], alpha: f32, a: TriangularArg, b: MatrixArg) -> Result<()> {
    let (a, b) = from_the_left(call, side, size, alpha, a, b)?;
    multiply_triangular(call, alpha, a, b)
}

/// [`trmm`] with the inverse of op(a).
pub fn trsm(call: &mut Call, side: Side, size: [usize; 2], alpha: f32, a: TriangularArg, b: MatrixArg) -> Result<()> {
    let (a, b) = from_the_left(call, side, size, alpha, a, b)?;
    solve(call, alpha, a, b)
}

/// A problem on the right side is the transposed problem on the left.
fn from_the_left(
    call: &mut Call, side: Side, [m, n]: [usize; 2], alpha: f32, a: TriangularArg, b: MatrixArg,
) -> Result<(Triangular, Matrix)> {
    let (right, m, n) = (side == Side::Right, size("m", m)?, size("n", n)?);
    let stored = triangle(call, ("a", Read), if right { n } else { m }, a.stored)?;
    let b = matrix(call, ("b", scaled_by(alpha)), a.stored.layout, [m, n], (F16, b))?;
    let a = triangular_before(call, a, stored, &b)?;
    Ok((Triangular { matrix: a.matrix.transposed_if(right), ..a }, b.view.transposed_if(right)))
}

/// b = alpha op(a), where a is `m` by `n`.
pub fn omatcopy(
    call: &mut Call, (layout, transpose): (Layout, Transpose), [m, n]: [usize; 2], alpha: f32, a: MatrixArg,
    b: MatrixArg,
) -> Result<()> {
    let a = matrix(call, ("a", Read), layout, [size("m", m)?, size("n", n)?], (F16, a))?;
    let a = Operand { view: a.view.transposed_if(transpose.is_yes()), ..a };
    let b = matrix(call, ("b", Write), layout, [a.view.rows(), a.view.cols()], (F16, b))?;
    let a = a.mapped_to(call, alpha, &b)?;
    update::copy(call, alpha, a, b.view)
}
