//! The level-1 routines that give one number. It depends on every input, so it is written after they are all read,
//! and may lie among them.

use super::arguments::*;
use super::operand::*;
use crate::device::Call;
use crate::error::Result;
use crate::ops::reduce::{self, Reduction};
use crate::view::{Type, Vector};

pub fn dot(call: &mut Call, n: usize, x: Typed<VectorArg>, y: Typed<VectorArg>, result: Typed<At>) -> Result<()> {
    let n = size("n", n)?;
    let x = vector(call, ("x", Read), n, half_or_float("x_type", x)?)?;
    let y = vector(call, ("y", Read), n, half_or_float("y_type", y)?)?;
    reduce::dot(call, x.view, y.view, number(call, result)?)
}

pub fn reduce(call: &mut Call, reduction: Reduction, n: usize, x: VectorArg, result: Typed<At>) -> Result<()> {
    let x = vector(call, ("x", Read), size("n", n)?, (F16, x))?;
    let result = match reduction {
        Reduction::Amax | Reduction::Amin | Reduction::Argmax | Reduction::Argmin => index(call, result)?,
        _ => number(call, result)?,
    };
    reduce::reduce(call, reduction, x.view, result)
}

fn number(call: &Call, result: Typed<At>) -> Result<Vector> {
    region(call, ("result", Write), half_or_float("result_type", result)?)?.view.scalar()
}

fn index(call: &Call, index: Typed<At>) -> Result<Vector> {
    region(call, ("index", Write), among("index_type", index, [Type::U32, Type::U64])?)?.view.scalar()
}
