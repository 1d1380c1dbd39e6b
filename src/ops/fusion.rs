//! What a layer of a network does to its sums before it stores them: a bias, an addend and an activation.

use bytemuck::Zeroable;

use super::map::Operation;
use super::map::maths::Unary;
use crate::device::Call;
use crate::error::Result;
use crate::kernel_struct::kernel_struct;
use crate::view::{Matrix, Memory, Shape};

/// Gives the bits of a unary operation on the rounded result.
#[derive(Clone, Copy, PartialEq)]
pub enum Activation {
    None,
    /// The commonest is cheaper to compute than to look up.
    Relu,
    Table(Memory),
}

impl Activation {
    pub fn new(call: &mut Call, operation: Option<Unary>) -> Result<Self> {
        Ok(match operation {
            None => Self::None,
            Some(Unary::Kernel(Operation::Relu)) => Self::Relu,
            Some(other) => Self::Table(other.table(call)?),
        })
    }

    pub fn table(self) -> Memory {
        if let Self::Table(table) = self { table } else { Memory::None }
    }
}

/// activation(sum + bias + beta addend). `V` is a view with the output's shape.
#[derive(Clone, Copy)]
pub struct Fusion<V> {
    pub bias: Option<V>,
    pub beta: f32,
    pub addend: Option<V>,
    pub activation: Activation,
}

impl<V: Copy> Fusion<V> {
    pub const NONE: Self = Self { bias: None, beta: 0.0, addend: None, activation: Activation::None };

    pub fn map<W>(self, view: impl Fn(V) -> W) -> Fusion<W> {
        let Self { beta, activation, .. } = self;
        Fusion { bias: self.bias.map(&view), beta, addend: self.addend.map(&view), activation }
    }

    pub fn views(&self) -> impl Iterator<Item = V> {
        [self.bias, self.addend].into_iter().flatten()
    }

    /// `FUSED_BUFFERS` in `epilogue.cl`.
    pub fn buffers(&self, memory: impl Fn(&V) -> Memory) -> [Memory; 3] {
        let [bias, addend] = [self.bias, self.addend].map(|view| view.as_ref().map_or(Memory::None, &memory));
        [bias, addend, self.activation.table()]
    }
}

kernel_struct! {
    /// The steps of a general matrix whose lines are its rows.
    struct Steps {
        origin: i64,
        ld: i64,
        inc: i64,
        stride: i64,
        jump: i64,
    }
}

kernel_struct! {
    /// A [`Fusion`] as a product's kernels see it.
    pub struct Fused {
        bias: Steps,
        addend: Steps,
        /// `ABSENT` or a type.
        bias_type: i32,
        addend_type: i32,
        beta: f32,
        rectifies: i32,
    }
}

impl Fusion<Matrix> {
    pub fn is_any(&self) -> bool {
        self.views().next().is_some() || self.activation != Activation::None
    }

    pub fn for_kernel(&self) -> Fused {
        let described = |matrix: Matrix| {
            let Shape { origin, ld, inc, stride, ty, .. } = matrix.by_rows().shape();
            (Steps { origin, ld, inc, stride, jump: matrix.jump() }, ty)
        };
        let [(bias, bias_type), (addend, addend_type)] =
            [self.bias, self.addend].map(|matrix| matrix.map_or((Steps::zeroed(), 0), described));
        let rectifies = (self.activation == Activation::Relu).into();
        Fused { bias, addend, bias_type, addend_type, beta: self.beta, rectifies }
    }
}
