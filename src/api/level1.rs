//! The level-1 routines that write vectors.

use super::arguments::*;
use super::operand::*;
use crate::convert::Rounding;
use crate::device::Call;
use crate::error::Result;
use crate::ops::batch::{Batch, Member};
use crate::ops::map::blas;
use crate::view::{Members, Vector};

pub fn axpy(call: &mut Call, n: usize, alpha: f32, x: VectorArg, y: VectorArg) -> Result<()> {
    axpby(call, n, alpha, (F16, x), 1.0, (F16, y))
}

/// y = alpha x + beta y.
pub fn axpby(call: &mut Call, n: usize, alpha: f32, x: Typed<VectorArg>, beta: f32, y: Typed<VectorArg>) -> Result<()> {
    let n = size("n", n)?;
    let x = vector(call, ("x", Read), n, half_or_float("x_type", x)?)?;
    let y = vector(call, ("y", scaled_by(beta)), n, half_or_float("y_type", y)?)?;
    let x = x.mapped_to(call, alpha, &y)?;
    blas::axpby(call, alpha, x, beta, y.view)
}

pub fn axpy_batched(call: &mut Call, n: usize, alphas: &[f32], x: VectorList, y: VectorList) -> Result<()> {
    let (n, count) = (size("n", n)?, batch_count([alphas.len(), x.offsets.len(), y.offsets.len()])?);
    let (xs, ys) = (listed(call, ("x", Read), n, x)?, listed(call, ("y", ReadWrite), n, y)?);
    let xs = xs.mapped_to(call, 1.0, &ys)?;
    let batch =
        Batch::listed(call, count, |i| Member::new([x.offsets[i], y.offsets[i], y.offsets[i]], alphas[i], 1.0))?;
    blas::axpy_batched(call, xs, ys.view, batch)
}

fn listed<'a>(call: &Call, role: Role, n: i64, x: VectorList<'a>) -> Result<Operand<'a, Vector>> {
    let region = region(call, role, (F16, At { buffer: x.buffer, offset: 0 }))?;
    Ok(region.viewed(|region| region.vectors_at(x.offsets, n, x.inc))?.with_members(Members::Listed(x.offsets)))
}

/// z = alpha x y + beta z, element by element.
pub fn had(call: &mut Call, n: usize, alpha: f32, [x, y]: [VectorArg; 2], beta: f32, z: VectorArg) -> Result<()> {
    let n = size("n", n)?;
    let (x, y) = (vector(call, ("x", Read), n, (F16, x))?, vector(call, ("y", Read), n, (F16, y))?);
    let z = vector(call, ("z", scaled_by(beta)), n, (F16, z))?;
    let factors = [x.mapped_to(call, alpha, &z)?, y.mapped_to(call, alpha, &z)?];
    blas::had(call, alpha, factors, beta, z.view)
}

pub fn scal(call: &mut Call, n: usize, alpha: f32, x: VectorArg) -> Result<()> {
    let x = vector(call, ("x", ReadWrite), size("n", n)?, (F16, x))?.view;
    blas::scale(call, alpha, x, x)
}

pub fn fill(call: &mut Call, n: usize, value: f32, x: VectorArg) -> Result<()> {
    let x = vector(call, ("x", Write), size("n", n)?, (F16, x))?.view;
    blas::fill(call, value, x)
}

pub fn copy(call: &mut Call, n: usize, x: VectorArg, y: VectorArg) -> Result<()> {
    let [x, y] = x_into_y(call, n, x, y)?;
    blas::cast(call, x, y, Rounding::Nearest)
}

pub fn swap(call: &mut Call, n: usize, x: VectorArg, y: VectorArg) -> Result<()> {
    let [x, y] = two_outputs(call, n, x, y)?;
    blas::swap(call, x, y)
}

pub fn rot(call: &mut Call, n: usize, x: VectorArg, y: VectorArg, cosine: f32, sine: f32) -> Result<()> {
    let [x, y] = two_outputs(call, n, x, y)?;
    blas::rot(call, x, y, cosine, sine)
}

/// The halves of a routine that makes each y from its x alone.
pub(super) fn x_into_y(call: &mut Call, n: usize, x: VectorArg, y: VectorArg) -> Result<[Vector; 2]> {
    let n = size("n", n)?;
    let (x, y) = (vector(call, ("x", Read), n, (F16, x))?, vector(call, ("y", Write), n, (F16, y))?);
    Ok([x.mapped_to(call, 1.0, &y)?, y.view])
}

fn two_outputs(call: &Call, n: usize, x: VectorArg, y: VectorArg) -> Result<[Vector; 2]> {
    let n = size("n", n)?;
    let (x, y) = (vector(call, ("x", ReadWrite), n, (F16, x))?, vector(call, ("y", ReadWrite), n, (F16, y))?);
    x.require_same_or_apart(&y)?;
    Ok([x.view, y.view])
}
