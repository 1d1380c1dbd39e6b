//! Copies, element-wise maths and gathers.

use super::*;
use crate::error::*;
use crate::ops::map::maths::{Binary, Unary};
use crate::view::Tuple;

pub fn copy(call: &mut Call, x: &TensorArg, y: &TensorArg, mode: Rounding) -> Result<()> {
    let (x, y) = (tensor(call, ("x", Read), &Type::ALL, x)?, tensor(call, ("y", Write), &Type::ALL, y)?);
    require_conversion(x.view, y.view)?;
    let x = x.mapped_to(call, &y)?;
    map::copy(call, x, y.view, mode)
}

fn require_conversion(x: Tensor, y: Tensor) -> Result<()> {
    let (name, from, to) = (x.name(), x.ty(), y.ty());
    if blas::can_cast(from, to) || (VALUES.contains(&from) && VALUES.contains(&to)) {
        return Ok(());
    }
    let rule = "a conversion is between HALFCL_F16 and any type, or between HALFCL_BF16 and HALFCL_F32";
    let cause = format_args!(" has type {from} and y has {to}, but {rule}");
    Err(Error::about(name, HALFCL_INVALID_TYPE, cause))
}

pub fn unary(call: &mut Call, operation: Unary, x: &TensorArg, y: &TensorArg) -> Result<()> {
    let (x, y) = (tensor(call, ("x", Read), &[F16], x)?, tensor(call, ("y", Write), &[F16], y)?);
    let x = x.mapped_to(call, &y)?;
    map::unary(call, operation, x, y.view)
}

pub fn binary(call: &mut Call, operation: Binary, [x, y]: [&TensorArg; 2], z: &TensorArg) -> Result<()> {
    let types = if operation.takes_only_halves() { &[F16] } else { VALUES };
    let (x, y) = (tensor(call, ("x", Read), types, x)?, tensor(call, ("y", Read), types, y)?);
    let z = tensor(call, ("z", Write), types, z)?;
    let inputs = [x.mapped_to(call, &z)?, y.mapped_to(call, &z)?];
    map::binary(call, operation, inputs, z.view)
}

pub fn axpby(call: &mut Call, [alpha, x, beta]: [&TensorArg; 3], y: &TensorArg) -> Result<()> {
    let y = tensor(call, ("y", ReadWrite), VALUES, y)?;
    let inputs = [input(call, "alpha", alpha, &y)?, input(call, "x", x, &y)?, input(call, "beta", beta, &y)?];
    map::axpby(call, inputs, y.view)
}

pub fn gather(call: &mut Call, axis: u32, table: &TensorArg, indices: &TensorArg, y: &TensorArg) -> Result<()> {
    let floating = &[F16, Type::BF16, Type::F32, Type::F64];
    let (table, indices) =
        (tensor(call, ("table", Read), floating, table)?, tensor(call, ("indices", Read), INDICES, indices)?);
    let (y, axis) = (tensor(call, ("y", Write), floating, y)?, table.view.require_axis(axis)?);
    require_conversion(table.view, y.view)?;
    let shape = [&table.view.shape()[..axis], indices.view.shape(), &table.view.shape()[axis + 1..]].concat();
    if shape.len() > MAX_RANK {
        return Err(indices.view.misshapen(format_args!("so y would have {}, over rank {MAX_RANK}", Tuple(&shape))));
    }
    y.view.require_shape(&shape)?;
    let (table, indices) = (table.read_before(call, &y)?, indices.read_before(call, &y)?);
    map::gather(call, axis, table, indices, y.view)
}
