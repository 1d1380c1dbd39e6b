//! Element-wise maths and random numbers on the map engine.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use super::{Constants, Map, Operation};
use crate::convert::{Rounding, scalar};
use crate::device::Call;
use crate::error::Result;
use crate::view::{Memory, Vector};

#[derive(Clone, Copy)]
pub enum Unary {
    /// An expression in `maths.cl`.
    Kernel(Operation),
    /// A table of all 65,536 results, rounded from double. Float would round a few of them wrongly, and a
    /// table is the same on every device, cannot trap, and is faster.
    Table(&'static str, fn(f64) -> f64),
}

/// In the order of `halfcl_unary_op`. The libm crate gives the same doubles on every host.
pub const UNARY: [Unary; 27] = [
    Unary::Kernel(Operation::Neg),
    Unary::Kernel(Operation::Abs),
    Unary::Kernel(Operation::Floor),
    Unary::Kernel(Operation::Ceil),
    Unary::Kernel(Operation::Trunc),
    Unary::Kernel(Operation::Rint),
    Unary::Table("sqrt", libm::sqrt),
    Unary::Table("rsqrt", |x| 1.0 / libm::sqrt(x)),
    Unary::Table("recip", |x| 1.0 / x),
    Unary::Table("exp", libm::exp),
    Unary::Table("exp2", libm::exp2),
    Unary::Table("expm1", libm::expm1),
    Unary::Table("log", libm::log),
    Unary::Table("log2", libm::log2),
    Unary::Table("log1p", libm::log1p),
    Unary::Table("sin", libm::sin),
    Unary::Table("cos", libm::cos),
    Unary::Table("tan", libm::tan),
    Unary::Table("atan", libm::atan),
    Unary::Table("erf", libm::erf),
    Unary::Table("tanh", libm::tanh),
    Unary::Table("sigmoid", sigmoid),
    Unary::Kernel(Operation::Relu),
    Unary::Table("gelu", |x| gated(x, libm::erfc(-x * FRAC_1_SQRT_2) / 2.0)),
    Unary::Table("silu", |x| gated(x, sigmoid(x))),
    Unary::Table("softplus", |x| x.max(0.0) + libm::log1p(libm::exp(-x.abs()))),
    // (1 + tanh u) / 2 is sigmoid(2 u), which does not cancel.
    Unary::Table("gelu_tanh", |x| gated(x, sigmoid(libm::sqrt(8.0 / PI) * (x + 0.044715 * x * x * x)))),
];

/// An expression in `maths.cl`.
#[derive(Clone, Copy)]
pub struct Binary(pub(super) Operation);

impl Binary {
    pub fn takes_only_halves(self) -> bool {
        matches!(self.0, Operation::Pow | Operation::Atan2)
    }
}

/// In the order of `halfcl_binary_op`.
pub const BINARY: [Binary; 8] = [
    Binary(Operation::Add),
    Binary(Operation::Sub),
    Binary(Operation::Mul),
    Binary(Operation::Div),
    Binary(Operation::Min),
    Binary(Operation::Max),
    Binary(Operation::Pow),
    Binary(Operation::Atan2),
];

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

/// x times a gate that vanishes at minus infinity faster than x grows.
fn gated(x: f64, gate: f64) -> f64 {
    if gate == 0.0 { -0.0 } else { x * gate }
}

impl Unary {
    /// All its results, on the device. An epilogue looks up even those that the map engine computes.
    pub fn table(self, call: &mut Call) -> Result<Memory> {
        let (name, function): (_, fn(f64) -> f64) = match self {
            Self::Table(name, function) => (name, function),
            Self::Kernel(Operation::Neg) => ("neg", |x| -x),
            Self::Kernel(Operation::Abs) => ("abs", f64::abs),
            Self::Kernel(Operation::Floor) => ("floor", libm::floor),
            Self::Kernel(Operation::Ceil) => ("ceil", libm::ceil),
            Self::Kernel(Operation::Trunc) => ("trunc", libm::trunc),
            Self::Kernel(Operation::Rint) => ("rint", libm::rint),
            Self::Kernel(other) => unreachable!("{other:?} has no table"),
        };
        let entry = |h| scalar::from_f64(function(scalar::to_f64(h)), Rounding::Nearest);
        call.table(name, || (0..=u16::MAX).map(entry).collect())
    }

    /// The map's operation, with its table if it has one.
    pub(super) fn in_kernel(self, call: &mut Call) -> Result<(Operation, Constants)> {
        match self {
            Self::Kernel(operation) => Ok((operation, Constants::NONE)),
            Self::Table(..) => Ok((Operation::Table, Constants { table: Some(self.table(call)?), ..Constants::NONE })),
        }
    }
}

pub fn unary(call: &mut Call, operation: Unary, x: Vector, y: Vector) -> Result<()> {
    let (operation, constants) = operation.in_kernel(call)?;
    Map { constants, ..Map::new(operation, &[x], y) }.run(call)
}

pub fn binary(call: &mut Call, operation: Binary, [x, y]: [Vector; 2], z: Vector) -> Result<()> {
    Map::new(operation.0, &[x, y], z).run(call)
}

pub fn random_uniform(call: &mut Call, seed: u64, counter: u64, x: Vector) -> Result<()> {
    Map { constants: Constants { seed, counter, ..Constants::NONE }, ..Map::new(Operation::Random, &[], x) }.run(call)
}
