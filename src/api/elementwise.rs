//! Casts, element-wise maths and random numbers.

use super::arguments::*;
use super::level1::x_into_y;
use super::operand::*;
use crate::convert::Rounding;
use crate::device::Call;
use crate::error::Result;
use crate::ops::map::blas;
use crate::ops::map::maths::{self, Binary, Unary};

pub fn cast(call: &mut Call, n: usize, src: Typed<VectorArg>, dst: Typed<VectorArg>, mode: Rounding) -> Result<()> {
    let n = size("n", n)?;
    let (src, dst) = (vector(call, ("src", Read), n, src)?, vector(call, ("dst", Write), n, dst)?);
    let src = src.mapped_to(call, 1.0, &dst)?;
    blas::cast(call, src, dst.view, mode)
}

pub fn unary(call: &mut Call, operation: Unary, n: usize, x: VectorArg, y: VectorArg) -> Result<()> {
    let [x, y] = x_into_y(call, n, x, y)?;
    maths::unary(call, operation, x, y)
}

pub fn binary(call: &mut Call, operation: Binary, n: usize, [x, y]: [VectorArg; 2], z: VectorArg) -> Result<()> {
    let n = size("n", n)?;
    let (x, y) = (vector(call, ("x", Read), n, (F16, x))?, vector(call, ("y", Read), n, (F16, y))?);
    let z = vector(call, ("z", Write), n, (F16, z))?;
    let inputs = [x.mapped_to(call, 1.0, &z)?, y.mapped_to(call, 1.0, &z)?];
    maths::binary(call, operation, inputs, z.view)
}

pub fn random_uniform(call: &mut Call, n: usize, seed: u64, counter: u64, x: VectorArg) -> Result<()> {
    let x = vector(call, ("x", Write), size("n", n)?, (F16, x))?;
    maths::random_uniform(call, seed, counter, x.view)
}
