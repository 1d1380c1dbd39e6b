//! Gives every routine the result of reading its inputs first, by copying those that its output would overwrite.

use super::operand::Operand;
use crate::convert::Rounding;
use crate::device::Call;
use crate::error::*;
use crate::ops::map::blas;
use crate::ops::update;
use crate::view::{Layout, Matrix, Members, Memory, Region, Type, Vector, View};

/// A view that can be copied to a buffer of the call's own.
pub(super) trait Input: View {
    fn storage(&self) -> (Memory, Type);

    /// A copy without gaps, or `None` if the storage scheme has no such form.
    fn packed(self, call: &mut Call) -> Result<Option<Self>>;
}

impl Input for Vector {
    fn storage(&self) -> (Memory, Type) {
        (self.memory(), self.ty())
    }

    fn packed(self, call: &mut Call) -> Result<Option<Self>> {
        if self.inc() == 0 {
            return Ok(None);
        }
        let copy = call.temporary(self.ty(), self.len())?.vector(self.len(), 1)?;
        blas::cast(call, self, copy, Rounding::Nearest).and(Ok(Some(copy)))
    }
}

impl Input for Matrix {
    fn storage(&self) -> (Memory, Type) {
        (self.memory(), self.ty())
    }

    fn packed(self, call: &mut Call) -> Result<Option<Self>> {
        if !self.is_general() {
            return Ok(None);
        }
        let (rows, cols) = (self.rows(), self.cols());
        let (layout, ld) = if self.by_columns() { (Layout::ColMajor, rows) } else { (Layout::RowMajor, cols) };
        let copy = call.temporary(self.ty(), rows * cols)?.matrix(layout, rows, cols, ld as usize)?;
        update::copy(call, 1.0, self, copy).and(Ok(Some(copy)))
    }
}

impl<V: Input> Operand<'_, V> {
    pub fn meets(&self, other: &Operand<impl View>) -> Result<bool> {
        Ok(self.place.allocation == other.place.allocation && self.elements().meet(&other.elements())?)
    }

    /// Whether the two have the same elements, in whatever order.
    fn lies_on(&self, other: &Operand<V>) -> bool {
        self.place.allocation == other.place.allocation && self.elements().is_same_as(&other.elements())
    }

    /// A view of the input that writing `output` leaves as it is.
    pub fn read_before(self, call: &mut Call, output: &Operand<impl View>) -> Result<V> {
        if self.meets(output)? { self.copied(call) } else { Ok(self.view) }
    }

    /// The same for an input that is scaled by `alpha`, and so is not read if that is 0.
    pub fn scaled_before(self, call: &mut Call, alpha: f32, output: &Operand<impl View>) -> Result<V> {
        if alpha == 0.0 { Ok(self.view) } else { self.read_before(call, output) }
    }

    pub fn copied(self, call: &mut Call) -> Result<V> {
        if self.members == Members::ONE
            && let Some(copy) = self.view.packed(call)?
        {
            return Ok(copy);
        }
        // Everything from the first element to the last keeps any storage scheme and any batch as it is.
        let ((memory, ty), span) = (self.view.storage(), self.elements().span());
        let (len, buffer_bytes) = (span.end - span.start, (span.end * ty.bytes()) as usize);
        let from = Region { name: "input", memory, ty, offset: span.start as usize, buffer_bytes, written: false };
        let to = call.temporary(ty, len)?;
        blas::cast(call, from.vector(len, 1)?, to.vector(len, 1)?, Rounding::Nearest)?;
        Ok(self.view.moved(to.memory, span.start))
    }
}

impl Operand<'_, Vector> {
    /// Whether element i of one is element i of the other.
    fn is(&self, other: &Operand<Vector>) -> bool {
        self.view.inc() == other.view.inc() && self.lies_on(other)
    }

    /// For a routine that works element by element, and so may also write exactly on its input. `alpha` scales it.
    pub fn mapped_to(self, call: &mut Call, alpha: f32, output: &Operand<Vector>) -> Result<Vector> {
        if self.is(output) { Ok(self.view) } else { self.scaled_before(call, alpha, output) }
    }

    /// Refuses two outputs, x and y, that share an element without being the same vector.
    pub fn require_same_or_apart(&self, y: &Operand<Vector>) -> Result<()> {
        if self.is(y) || !self.meets(y)? {
            return Ok(());
        }
        Err(Error::about("y", HALFCL_OVERLAP, " shares an element with x, and both are written"))
    }
}

impl Operand<'_, Matrix> {
    /// As for vectors.
    pub fn mapped_to(self, call: &mut Call, alpha: f32, output: &Operand<Matrix>) -> Result<Matrix> {
        let is_output = self.view.by_columns() == output.view.by_columns() && self.lies_on(output);
        if is_output { Ok(self.view) } else { self.scaled_before(call, alpha, output) }
    }
}
