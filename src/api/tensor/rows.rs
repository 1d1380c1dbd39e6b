//! The routines that work along axes: reductions, softmax and normalisation.

use super::*;
use crate::error::*;
use crate::ops::reduce::tensor::{self as reduction, Statistic};
use crate::ops::rows::{self, Norm};

pub fn reduce(call: &mut Call, statistic: Statistic, x: &TensorArg, y: &TensorArg) -> Result<()> {
    let x = tensor(call, ("x", Read), VALUES, x)?;
    let y = tensor(call, ("y", Write), if statistic.is_index() { INDICES } else { VALUES }, y)?;
    let is_reduced = |axis: usize| y.view.shape().get(axis) == Some(&1);
    let sizes = || x.view.shape().iter().copied().enumerate();
    y.view.require_shape(&sizes().map(|(axis, size)| if is_reduced(axis) { 1 } else { size }).collect::<Vec<_>>())?;

    let len: i64 = sizes().filter(|&(axis, _)| is_reduced(axis)).map(|(_, size)| size).product();
    if let Some((axis, _)) = sizes().find(|&(axis, size)| statistic.is_extreme() && is_reduced(axis) && size == 0) {
        return Err(x.view.misshapen(format_args!("so there is no extreme along its empty axis {axis}")));
    }
    let last_index = match (x.view.ty(), y.view.ty()) {
        (_, Type::I32) => i32::MAX.into(),
        // A partial has 32 bits for the index beside a float's key.
        (_, Type::U32) | (Type::F32, Type::I64 | Type::U64) => u32::MAX.into(),
        _ => i64::MAX,
    };
    if len - 1 > last_index {
        let (ty, of) = (y.view.ty(), x.view.ty());
        let cause = format_args!(" has type {ty}, which cannot hold an index of {of} up to {}", len - 1);
        return Err(Error::about("y", HALFCL_INVALID_TYPE, cause));
    }
    let x = x.read_before(call, &y)?;
    reduction::reduce(call, statistic, x, y.view)
}

pub fn softmax(
    call: &mut Call, axis: u32, scale: f32, x: &TensorArg, mask: Option<&TensorArg>, y: &TensorArg,
) -> Result<()> {
    let y = tensor(call, ("y", Write), VALUES, y)?;
    let (axis, x) = (y.view.require_axis(axis)?, input(call, "x", x, &y)?);
    let mask = mask.map(|mask| input(call, "mask", mask, &y)).transpose()?;
    rows::softmax(call, axis, scale, x, mask, y.view)
}

pub fn normalize(
    call: &mut Call, (kind, axes, epsilon): (Norm, u32, f32), x: &TensorArg, [gain, bias]: [Option<&TensorArg>; 2],
    y: &TensorArg,
) -> Result<()> {
    let y = tensor(call, ("y", Write), VALUES, y)?;
    axes.checked_ilog2().map(|last| y.view.require_axis(last)).transpose()?;
    let x = input(call, "x", x, &y)?;
    let gain = gain.map(|gain| input(call, "gain", gain, &y)).transpose()?;
    let bias = bias.map(|bias| input(call, "bias", bias, &y)).transpose()?;
    rows::normalize(call, (kind, axes, epsilon), x, [gain, bias], y.view)
}
