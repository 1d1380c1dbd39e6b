//! Casts, transfers, element-wise maths and random numbers.

use super::arguments::*;
use super::operand::*;
use crate::convert::Rounding;
use crate::device::Call;
use crate::device::sys::{Event, cl_event};
use crate::error::Result;
use crate::ops::map::blas;
use crate::ops::map::maths::{self, Binary, Unary};
use crate::ops::transfer;

pub fn cast(call: &mut Call, n: usize, src: Typed<VectorArg>, dst: Typed<VectorArg>, mode: Rounding) -> Result<()> {
    let n = size("n", n)?;
    let (src, dst) = (vector(call, ("src", Read), n, src)?, vector(call, ("dst", Write), n, dst)?);
    let src = src.mapped_to(call, 1.0, &dst)?;
    blas::cast(call, src, dst.view, mode)
}

/// Submits by itself and waits, like [`read_floats`].
pub(crate) fn write_floats(
    call: Call, src: &[f32], dst: At, mode: Rounding, wait_list: &[cl_event], with_event: bool,
) -> Result<Option<Event>> {
    let dst = region(&call, ("dst", Access::HostWrite), (F16, dst))?.view.vector(size("n", src.len())?, 1)?;
    transfer::write_floats(call, (src, mode), dst, wait_list, with_event)
}

pub(crate) fn read_floats(
    call: Call, src: At, dst: &mut [f32], wait_list: &[cl_event], with_event: bool,
) -> Result<Option<Event>> {
    let src = region(&call, ("src", Access::HostRead), (F16, src))?.view.vector(size("n", dst.len())?, 1)?;
    transfer::read_floats(call, src, dst, wait_list, with_event)
}

pub fn unary(call: &mut Call, operation: Unary, n: usize, x: VectorArg, y: VectorArg) -> Result<()> {
    let n = size("n", n)?;
    let (x, y) = (vector(call, ("x", Read), n, (F16, x))?, vector(call, ("y", Write), n, (F16, y))?);
    let x = x.mapped_to(call, 1.0, &y)?;
    maths::unary(call, operation, x, y.view)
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
