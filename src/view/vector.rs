//! Vectors: a first element and a signed step.

use super::overlap::Footprint;
use super::{Memory, Region, Type};
use crate::error::*;

#[derive(Clone, Copy, Debug)]
pub struct Vector {
    pub(super) memory: Memory,
    pub(super) ty: Type,
    /// Where element 0 is: with a negative increment, at the far end.
    pub(super) first: i64,
    pub(super) inc: i64,
    pub(super) len: i64,
}

impl Region {
    pub fn vector(&self, len: i64, inc: isize) -> Result<Vector> {
        // One element has no step, and a huge one must not reach the kernels' arithmetic.
        let inc = if len > 1 { inc as i64 } else { 1 };
        if inc == 0 && self.written {
            let cause = format_args!("_inc is 0, but the output has {len} elements");
            return Err(Error::about(self.name, HALFCL_INVALID_INCREMENT, cause));
        }
        let extent = if len == 0 { 0 } else { (len - 1) as u128 * u128::from(inc.unsigned_abs()) + 1 };
        let offset = self.hold(extent)?;
        let first = if inc < 0 { offset + extent as i64 - 1 } else { offset };
        Ok(Vector { memory: self.memory, ty: self.ty, first, inc, len })
    }

    /// The place of one result.
    pub fn scalar(&self) -> Result<Vector> {
        self.vector(1, 1)
    }

    /// A vector for each of `offsets`. The view that is returned starts at offset 0.
    pub fn vectors_at(&self, offsets: &[usize], len: i64, inc: isize) -> Result<Vector> {
        let vector = self.furthest(offsets).vector(if offsets.is_empty() { 0 } else { len }, inc)?;
        self.refuse_shared_offsets(Footprint { lines: vector.len, width: 1, step: vector.inc.abs() }, offsets)?;
        Ok(Vector { first: (len - 1).max(0) * (-vector.inc).max(0), ..vector })
    }

    pub(super) fn furthest(&self, offsets: &[usize]) -> Self {
        Self { offset: offsets.iter().copied().max().unwrap_or(0), ..*self }
    }
}

impl Vector {
    pub fn memory(self) -> Memory {
        self.memory
    }

    pub fn ty(self) -> Type {
        self.ty
    }

    pub fn first(self) -> i64 {
        self.first
    }

    pub fn inc(self) -> i64 {
        self.inc
    }

    pub fn len(self) -> i64 {
        self.len
    }

    /// The same elements as the one type that stands for all of their size.
    pub fn as_bits(self) -> Self {
        Self { ty: self.ty.as_bits(), ..self }
    }

    /// The vector without its first `count` elements.
    pub fn after(self, count: i64) -> Self {
        assert!((0..=self.len).contains(&count));
        Self { first: self.first + count * self.inc, len: self.len - count, ..self }
    }

    pub fn reversed(self) -> Self {
        Self { first: self.first + (self.len - 1) * self.inc, inc: -self.inc, ..self }
    }
}
