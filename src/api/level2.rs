//! Level 2: a matrix and vectors. Full, band and packed storage are one routine each time.

use super::arguments::*;
use super::operand::*;
use crate::device::Call;
use crate::error::Result;
use crate::ops::product::Product;
use crate::ops::solve::solve;
use crate::ops::triangular::{Triangular, multiply_triangular};
use crate::ops::update::rank_update;
use crate::view::{Layout, Matrix, View};

/// y = alpha op(a) x + beta y, where a is `m` by `n`.
pub fn gemv(
    call: &mut Call, (layout, transpose): (Layout, Transpose), [m, n]: [usize; 2], [alpha, beta]: [f32; 2],
    a: Typed<MatrixArg>, x: Typed<VectorArg>, y: Typed<VectorArg>,
) -> Result<()> {
    let a = matrix(call, ("a", Read), layout, [size("m", m)?, size("n", n)?], half_or_float("a_type", a)?)?;
    let a = Operand { view: a.view.transposed_if(transpose.is_yes()), ..a };
    multiply(call, [alpha, beta], a, half_or_float("x_type", x)?, half_or_float("y_type", y)?)
}

/// [`gemv`] for a band of `kl` diagonals below the main one and `ku` above.
pub fn gbmv(
    call: &mut Call, (layout, transpose): (Layout, Transpose), [m, n, kl, ku]: [usize; 4], scalars: [f32; 2],
    a: MatrixArg, x: VectorArg, y: VectorArg,
) -> Result<()> {
    let size = [size("m", m)?, size("n", n)?];
    let a = region(call, ("a", Read), (F16, a.at))?
        .viewed(|region| Ok(region.band(layout, size, [kl, ku], a.ld)?.transposed_if(transpose.is_yes())))?;
    multiply(call, scalars, a, (F16, x), (F16, y))
}

/// y = alpha a x + beta y, where a is symmetric.
pub fn symv(call: &mut Call, n: usize, scalars: [f32; 2], a: TriangleArg, x: VectorArg, y: VectorArg) -> Result<()> {
    let a = triangle(call, ("a", Read), size("n", n)?, a)?;
    multiply(call, scalars, Operand { view: a.view.symmetric(), ..a }, (F16, x), (F16, y))
}

fn multiply(
    call: &mut Call, [alpha, beta]: [f32; 2], a: Operand<Matrix>, x: Typed<VectorArg>, y: Typed<VectorArg>,
) -> Result<()> {
    let x = vector(call, ("x", Read), a.view.cols(), x)?;
    let y = vector(call, ("y", scaled_by(beta)), a.view.rows(), y)?;
    let (a, x) = (a.scaled_before(call, alpha, &y)?, x.scaled_before(call, alpha, &y)?);
    Product::new(alpha, a, x.column(), beta, y.view.column()).run(call)
}

/// x = op(a) x.
pub fn trmv(call: &mut Call, n: usize, a: TriangularArg, x: VectorArg) -> Result<()> {
    let (a, x) = triangular_system(call, n, a, x)?;
    multiply_triangular(call, 1.0, a, x)
}

/// x = op(a)⁻¹ x.
pub fn trsv(call: &mut Call, n: usize, a: TriangularArg, x: VectorArg) -> Result<()> {
    let (a, x) = triangular_system(call, n, a, x)?;
    solve(call, 1.0, a, x)
}

fn triangular_system(call: &mut Call, n: usize, a: TriangularArg, x: VectorArg) -> Result<(Triangular, Matrix)> {
    let n = size("n", n)?;
    let (stored, x) = (triangle(call, ("a", Read), n, a.stored)?, vector(call, ("x", ReadWrite), n, (F16, x))?);
    Ok((triangular_before(call, a, stored, &x)?, x.view.column()))
}

/// op(a), where `stored` is its checked triangle, as an input of a routine that writes `output`.
pub(super) fn triangular_before(
    call: &mut Call, a: TriangularArg, stored: Operand<Matrix>, output: &Operand<impl View>,
) -> Result<Triangular> {
    let unit = a.diagonal == Diagonal::Unit;
    let read = Operand { view: if unit { stored.view.off_diagonal() } else { stored.view }, ..stored };
    let matrix = if read.meets(output)? { stored.copied(call)? } else { stored.view };
    Ok(Triangular { matrix: matrix.transposed_if(a.transpose.is_yes()), unit })
}

/// a += alpha x yᵀ, where a is `m` by `n`.
pub fn ger(
    call: &mut Call, layout: Layout, [m, n]: [usize; 2], alpha: f32, [x, y]: [VectorArg; 2], a: MatrixArg,
) -> Result<()> {
    let (m, n) = (size("m", m)?, size("n", n)?);
    let a = matrix(call, ("a", ReadWrite), layout, [m, n], (F16, a))?;
    let (x, y) = (vector(call, ("x", Read), m, (F16, x))?, vector(call, ("y", Read), n, (F16, y))?);
    let factors = [x.scaled_before(call, alpha, &a)?, y.scaled_before(call, alpha, &a)?];
    rank_update(call, alpha, factors, false, a.view)
}

/// a += alpha x xᵀ.
pub fn syr(call: &mut Call, n: usize, alpha: f32, x: VectorArg, a: TriangleArg) -> Result<()> {
    let n = size("n", n)?;
    let a = triangle(call, ("a", ReadWrite), n, a)?;
    let x = vector(call, ("x", Read), n, (F16, x))?.scaled_before(call, alpha, &a)?;
    rank_update(call, alpha, [x, x], false, a.view)
}

/// a += alpha (x yᵀ + y xᵀ).
pub fn syr2(call: &mut Call, n: usize, alpha: f32, [x, y]: [VectorArg; 2], a: TriangleArg) -> Result<()> {
    let n = size("n", n)?;
    let a = triangle(call, ("a", ReadWrite), n, a)?;
    let (x, y) = (vector(call, ("x", Read), n, (F16, x))?, vector(call, ("y", Read), n, (F16, y))?);
    let factors = [x.scaled_before(call, alpha, &a)?, y.scaled_before(call, alpha, &a)?];
    rank_update(call, alpha, factors, true, a.view)
}
