//! Operands as a caller describes them, before any check.

use crate::device::sys::CallerBuffer;
use crate::view::{Layout, Storage, Triangle, Type};

/// A buffer, and an offset into it in elements.
#[derive(Clone, Copy, Debug)]
pub struct At {
    pub buffer: CallerBuffer,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct VectorArg {
    pub at: At,
    pub inc: isize,
}

#[derive(Clone, Copy, Debug)]
pub struct MatrixArg {
    pub at: At,
    pub ld: usize,
}

/// An operand that need not hold halves.
pub type Typed<A> = (Type, A);

/// The vectors of a batch, each at an offset of its own.
#[derive(Clone, Copy, Debug)]
pub struct VectorList<'a> {
    pub buffer: CallerBuffer,
    pub offsets: &'a [usize],
    pub inc: isize,
}

/// The matrices of a batch, each at an offset of its own.
#[derive(Clone, Copy, Debug)]
pub struct MatrixList<'a> {
    pub buffer: CallerBuffer,
    pub offsets: &'a [usize],
    pub ld: usize,
}

/// The matrices of a batch, `stride` elements apart.
#[derive(Clone, Copy, Debug)]
pub struct StridedMatrices {
    pub ty: Type,
    pub first: MatrixArg,
    pub stride: usize,
}

/// A square matrix of which one triangle is stored.
#[derive(Clone, Copy, Debug)]
pub struct TriangleArg {
    pub layout: Layout,
    pub triangle: Triangle,
    pub at: At,
    pub storage: Storage,
}

/// A triangular matrix, and what is meant by it.
#[derive(Clone, Copy, Debug)]
pub struct TriangularArg {
    pub stored: TriangleArg,
    pub transpose: Transpose,
    pub diagonal: Diagonal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transpose {
    No,
    Yes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    Stored,
    Unit,
}

/// Where the symmetric or triangular matrix stands in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Transpose {
    pub(super) fn is_yes(self) -> bool {
        self == Self::Yes
    }
}
