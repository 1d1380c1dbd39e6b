//! The routines on tensors, and what they share: checking a caller's descriptor, and the rule for overlap.

mod elementwise;
mod layers;
mod rows;

use super::arguments::*;
use super::operand::*;
use crate::convert::Rounding;
use crate::device::Call;
use crate::error::Result;
use crate::ops::map::{blas, tensor as map};
use crate::view::{MAX_RANK, Tensor, Type, checked_rank};
pub use elementwise::*;
pub use layers::*;
pub use rows::*;

/// A tensor as a caller describes it, before any check.
#[derive(Clone, Copy, Debug)]
pub struct TensorArg {
    pub at: At,
    pub ty: Type,
    pub rank: u32,
    pub shape: [usize; MAX_RANK],
    pub strides: [isize; MAX_RANK],
}

/// A checked tensor, as `view`, with where its buffer lies.
type Checked = Operand<'static, Tensor>;

/// The types that are computed on.
const VALUES: &[Type] = &[F16, Type::BF16, Type::F32];
const INDICES: &[Type] = &[Type::U32, Type::U64, Type::I32, Type::I64];

/// Checks a descriptor, which must have one of `types`.
fn tensor(call: &Call, role: Role, types: &[Type], x: &TensorArg) -> Result<Checked> {
    let rank = checked_rank(role.0, x.rank)?;
    let x = region(call, role, (x.ty, x.at))?.viewed(|region| region.strided(&x.shape[..rank], &x.strides[..rank]))?;
    x.view.require_type(types).and(Ok(x))
}

/// An input of values, broadcast to `y`.
fn input(call: &mut Call, name: &'static str, x: &TensorArg, y: &Checked) -> Result<Tensor> {
    tensor(call, (name, Read), VALUES, x)?.mapped_to(call, y)
}

impl Checked {
    fn broadcast_to(self, shape: &[i64]) -> Result<Self> {
        self.viewed(|view| view.broadcast_to(shape))
    }

    /// Whether the two may share a byte, as far as a quick test can tell.
    fn may_meet(&self, other: &Self) -> bool {
        self.place.allocation == other.place.allocation
            && !self.view.is_surely_apart(&other.view, [self.place.base, other.place.base])
    }

    /// Whether each index gives the same bytes in both.
    fn is(&self, other: &Self) -> bool {
        self.place.allocation == other.place.allocation
            && self.view.is_same_as(&other.view, [self.place.base, other.place.base])
    }

    /// A view of the input that writing `output` leaves as it is: the input itself, or a copy.
    pub(super) fn read_before(self, call: &mut Call, output: &Self) -> Result<Tensor> {
        if self.may_meet(output) { copied(call, self.view) } else { Ok(self.view) }
    }

    /// The input broadcast to `output`'s shape, for a routine that reads each element before it writes the one of the
    /// same index, and so may also write exactly on its input.
    pub(super) fn mapped_to(self, call: &mut Call, output: &Self) -> Result<Tensor> {
        let input = self.broadcast_to(output.view.shape())?;
        if input.is(output) { Ok(input.view) } else { input.read_before(call, output) }
    }
}

/// The same values in a buffer of the call's own: the whole span, or without its gaps if that is less.
fn copied(call: &mut Call, x: Tensor) -> Result<Tensor> {
    let (span, distinct) = (x.whole_span(), x.without_repeats());
    if distinct.len() < span.len() {
        let copy = call.temporary(x.ty(), distinct.len())?.dense(distinct.shape())?;
        map::copy(call, distinct, copy, Rounding::Nearest)?;
        return copy.broadcast_to(x.shape());
    }
    let copy = call.temporary(x.ty(), span.len())?.vector(span.len(), 1)?;
    blas::cast(call, span, copy, Rounding::Nearest)?;
    Ok(x.moved(copy.memory(), span.first()))
}
