//! The level-1 routines that give one number.

use super::arguments::*;
use super::operand::*;
use crate::convert::Rounding;
use crate::device::Call;
use crate::error::Result;
use crate::ops::map::blas;
use crate::ops::reduce::{self, Reduction};
use crate::view::{Type, Vector};

pub fn dot(call: &mut Call, n: usize, x: Typed<VectorArg>, y: Typed<VectorArg>, result: Typed<At>) -> Result<()> {
    let n = size("n", n)?;
    let x = vector(call, ("x", Read), n, half_or_float("x_type", x)?)?;
    let y = vector(call, ("y", Read), n, half_or_float("y_type", y)?)?;
    let result = scalar(call, "result", half_or_float("result_type", result)?)?;
    write_last(call, result, &[x, y], |call, result| reduce::dot(call, x.view, y.view, result))
}

pub fn reduce(call: &mut Call, reduction: Reduction, n: usize, x: VectorArg, result: Typed<At>) -> Result<()> {
    let x = vector(call, ("x", Read), size("n", n)?, (F16, x))?;
    let result = match reduction {
        Reduction::Amax | Reduction::Amin | Reduction::Argmax | Reduction::Argmin => {
            scalar(call, "index", among("index_type", result, [Type::U32, Type::U64])?)?
        }
        _ => scalar(call, "result", half_or_float("result_type", result)?)?,
    };
    write_last(call, result, &[x], |call, result| reduce::reduce(call, reduction, x.view, result))
}

fn scalar(call: &Call, name: &'static str, at: Typed<At>) -> Result<Operand<'static, Vector>> {
    region(call, (name, Write), at)?.viewed(|region| region.scalar())
}

/// A result that lies among the inputs goes through scratch, which is cheaper than a copy of those.
fn write_last(
    call: &mut Call, result: Operand<Vector>, inputs: &[Operand<Vector>],
    compute: impl FnOnce(&mut Call, Vector) -> Result<()>,
) -> Result<()> {
    for input in inputs {
        if input.meets(&result)? {
            let aside = call.scratch(result.view.ty(), 1).scalar()?;
            compute(call, aside)?;
            return blas::cast(call, aside, result.view, Rounding::Nearest);
        }
    }
    compute(call, result.view)
}
