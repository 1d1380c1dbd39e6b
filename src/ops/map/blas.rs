//! Level 1 and casts on the map engine.

use super::{Constants, Map, Operation};
use crate::convert::Rounding;
use crate::device::Call;
use crate::error::*;
use crate::ops::batch::Batch;
use crate::view::{Type, Vector};

/// y = alpha x + beta y, where a scalar of 0 drops its term.
pub fn axpby(call: &mut Call, alpha: f32, x: Vector, beta: f32, y: Vector) -> Result<()> {
    match (alpha == 0.0, beta == 0.0) {
        (true, true) => fill(call, 0.0, y),
        (true, false) if beta == 1.0 => Ok(()),
        (true, false) => scale(call, beta, y, y),
        (false, true) => scale(call, alpha, x, y),
        (false, false) => Map::updating(Operation::Axpby, &[x], y).scaled(alpha, beta).run(call),
    }
}

/// axpy for each member of a listed batch, whose betas are 1.
pub fn axpy_batched(call: &mut Call, x: Vector, y: Vector, batch: Batch) -> Result<()> {
    Map { batch, ..Map::updating(Operation::Axpby, &[x], y).scaled(1.0, 1.0) }.run(call)
}

/// y = alpha x.
pub fn scale(call: &mut Call, alpha: f32, x: Vector, y: Vector) -> Result<()> {
    Map::new(Operation::Scal, &[x], y).scaled(alpha, 0.0).run(call)
}

pub fn fill(call: &mut Call, value: f32, x: Vector) -> Result<()> {
    Map::new(Operation::Fill, &[], x).scaled(value, 0.0).run(call)
}

pub fn swap(call: &mut Call, x: Vector, y: Vector) -> Result<()> {
    Map::updating(Operation::Swap, &[x], y).run(call)
}

pub fn rot(call: &mut Call, x: Vector, y: Vector, cosine: f32, sine: f32) -> Result<()> {
    Map::updating(Operation::Rot, &[x], y).scaled(cosine, sine).run(call)
}

/// z = alpha x y + beta z, element by element.
pub fn had(call: &mut Call, alpha: f32, [x, y]: [Vector; 2], beta: f32, z: Vector) -> Result<()> {
    if alpha == 0.0 {
        return axpby(call, 0.0, x, beta, z);
    }
    Map { reads_z: beta != 0.0, ..Map::new(Operation::Had, &[x, y], z).scaled(alpha, beta) }.run(call)
}

/// Converts, or between equal types copies bit for bit.
pub fn cast(call: &mut Call, src: Vector, dst: Vector, mode: Rounding) -> Result<()> {
    let (from, to) = (src.ty(), dst.ty());
    if !can_cast(from, to) {
        let rule = "a cast is between HALFCL_F16 and any type, or between equal types";
        let cause = format_args!(" is HALFCL_{from:?} and dst_type is HALFCL_{to:?}, but {rule}");
        return Err(Error::about("src_type", HALFCL_INVALID_TYPE, cause));
    }
    let (src, dst) = if from == to { (src.as_bits(), dst.as_bits()) } else { (src, dst) };
    Map { constants: Constants { mode, ..Constants::NONE }, ..Map::new(Operation::Cast, &[src], dst) }.run(call)
}

pub fn can_cast(from: Type, to: Type) -> bool {
    from == to || from == Type::F16 || to == Type::F16
}
