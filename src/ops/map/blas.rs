//! Level 1 and casts on the map engine.

use super::{Map, Scalars};
use crate::convert::Rounding;
use crate::device::Call;
use crate::error::*;
use crate::ops::batch::Batch;
use crate::view::{Type, Vector};

const NONE: Vector = Vector::NONE;

/// y = alpha x + beta y, where a scalar of 0 drops its term.
pub fn axpby(call: &mut Call, alpha: f32, x: Vector, beta: f32, y: Vector) -> Result<()> {
    match (alpha == 0.0, beta == 0.0) {
        (true, true) => fill(call, 0.0, y),
        (true, false) if beta == 1.0 => Ok(()),
        (true, false) => scale(call, beta, y, y),
        (false, true) => scale(call, alpha, x, y),
        (false, false) => Map::new("OP_AXPBY", [x, y, y]).scaled(alpha, beta).run(call),
    }
}

/// axpy for each member of a listed batch, whose betas are 1.
pub fn axpy_batched(call: &mut Call, x: Vector, y: Vector, batch: Batch) -> Result<()> {
    Map { batch, ..Map::new("OP_AXPBY", [x, y, y]) }.run(call)
}

/// y = alpha x.
pub fn scale(call: &mut Call, alpha: f32, x: Vector, y: Vector) -> Result<()> {
    Map::new("OP_SCAL", [x, NONE, y]).scaled(alpha, 0.0).run(call)
}

pub fn fill(call: &mut Call, value: f32, x: Vector) -> Result<()> {
    Map::new("OP_FILL", [NONE, NONE, x]).scaled(value, 0.0).run(call)
}

pub fn swap(call: &mut Call, x: Vector, y: Vector) -> Result<()> {
    Map::new("OP_SWAP", [x, y, y]).run(call)
}

pub fn rot(call: &mut Call, x: Vector, y: Vector, cosine: f32, sine: f32) -> Result<()> {
    Map::new("OP_ROT", [x, y, y]).scaled(cosine, sine).run(call)
}

/// z = alpha x y + beta z, element by element.
pub fn had(call: &mut Call, alpha: f32, [x, y]: [Vector; 2], beta: f32, z: Vector) -> Result<()> {
    if alpha == 0.0 {
        return axpby(call, 0.0, NONE, beta, z);
    }
    Map { reads_z: beta != 0.0, ..Map::new("OP_HAD", [x, y, z]).scaled(alpha, beta) }.run(call)
}

/// Converts, or between equal types copies bit for bit.
pub fn cast(call: &mut Call, src: Vector, dst: Vector, mode: Rounding) -> Result<()> {
    let operation = match (src.ty, dst.ty) {
        (from, to) if from == to => "OP_COPY",
        (Type::BF16, Type::F16) => "OP_FROM_BFLOAT",
        (Type::F32, Type::F16) => "OP_FROM_FLOAT",
        (Type::F64, Type::F16) => "OP_FROM_DOUBLE",
        (Type::F16, Type::BF16) => "OP_TO_BFLOAT",
        (Type::F16, Type::F32) => "OP_TO_FLOAT",
        (Type::F16, Type::F64) => "OP_TO_DOUBLE",
        (from, to) => {
            let rule = "a cast is between HALFCL_F16 and a floating-point type, or between equal types";
            let cause = format_args!(" is HALFCL_{from:?} and dst_type is HALFCL_{to:?}, but {rule}");
            return Err(Error::about("src_type", HALFCL_INVALID_TYPE, cause));
        }
    };
    let scalars = Scalars { mode: mode as i64, ..Scalars::default() };
    Map { scalars, ..Map::new(operation, [src, NONE, dst]) }.run(call)
}
