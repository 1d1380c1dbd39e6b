//! Triangular matrices, and the product that overwrites its other factor.

use super::epilogue::Addend;
use super::product::{MAX_VECTORS, Product};
use super::update;
use crate::device::Call;
use crate::error::Result;
use crate::view::{Matrix, Type, div_ceil, pieces};

/// The most scratch for a panel of an in-place routine, unless a single column needs more.
const PANEL_BYTES: i64 = 32 << 20;

/// A triangular matrix, as BLAS describes one.
#[derive(Clone, Copy)]
pub struct Triangular {
    pub matrix: Matrix,
    /// The diagonal is all ones, and is not stored.
    pub unit: bool,
}

/// Calls `work` on b's columns, as many at a time as make a panel of type `ty`.
pub(super) fn in_panels(
    call: &mut Call, b: Matrix, ty: Type, work: impl Fn(&mut Call, Matrix) -> Result<()>,
) -> Result<()> {
    if b.is_empty() {
        return Ok(());
    }
    // Room is left for the padding of either side.
    let most = (PANEL_BYTES / ty.bytes() / (b.rows() + 64) - 64).max(1);
    let panels = div_ceil(b.cols(), most);
    let width = div_ceil(b.cols(), panels);
    pieces(b.cols(), width).try_for_each(|cols| call.scope(|call| work(call, b.col_range(cols))))
}

/// b = alpha a b, in place.
pub fn multiply_triangular(call: &mut Call, alpha: f32, a: Triangular, b: Matrix) -> Result<()> {
    if alpha == 0.0 {
        return update::copy(call, 0.0, b, b);
    }
    // A unit diagonal contributes b itself, which is already in place.
    let (matrix, addend) =
        if a.unit { (a.matrix.off_diagonal(), Addend::AsTerm) } else { (a.matrix, Addend::Scaled(0.0)) };
    in_panels(call, b, b.ty(), |call, panel| {
        let flip = panel.by_columns() || panel.cols() <= MAX_VECTORS;
        let stored = panel.transposed_if(flip);
        let copy = call.scratch_matrices(b.ty(), [stored.rows(), stored.cols()], 1)?.transposed_if(flip);
        update::copy(call, 1.0, panel, copy)?;
        Product { addend, ..Product::new(alpha, matrix, copy, 0.0, panel) }.run(call)
    })
}
