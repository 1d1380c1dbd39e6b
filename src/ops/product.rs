//! Every product of levels 2 and 3 as one operation, sent to the engine that suits its shape.

use super::batch::Batch;
use super::conv::Conv;
use super::{matmul, matvec, update};
use crate::device::Call;
use crate::error::Result;
use crate::view::{Matrix, div_ceil, pieces};

/// The most scratch for a panel of an in-place routine, unless a single column needs more.
const PANEL_BYTES: i64 = 32 << 20;

/// c = alpha a b + beta c, over the elements that c stores.
#[derive(Clone, Copy)]
pub struct Product {
    pub alpha: f32,
    pub a: Matrix,
    pub b: Matrix,
    pub beta: f32,
    pub c: Matrix,
    pub batch: Batch,
    /// Adds alpha (a b)ᵀ too.
    pub both_ways: bool,
    /// b is an image, to be read as the matrix of its patches.
    pub patches: Option<Conv>,
}

/// A triangular matrix, as BLAS describes one.
#[derive(Clone, Copy)]
pub struct Triangular {
    pub matrix: Matrix,
    /// The diagonal is all ones, and is not stored.
    pub unit: bool,
}

impl Product {
    pub fn new(alpha: f32, a: Matrix, b: Matrix, beta: f32, c: Matrix) -> Self {
        Self { alpha, a, b, beta, c, batch: Batch::ONE, both_ways: false, patches: None }
    }

    /// The same product, as cᵀ = bᵀ aᵀ.
    pub(super) fn transposed(self) -> Self {
        let batch = Batch { swapped: !self.batch.swapped, ..self.batch };
        Self { a: self.b.transposed(), b: self.a.transposed(), c: self.c.transposed(), batch, ..self }
    }

    pub fn run(self, call: &mut Call) -> Result<()> {
        let Self { a, b, c, .. } = self;
        let adds_nothing = (self.alpha == 0.0 || a.cols() == 0) && self.beta == 1.0 && !self.batch.is_listed();
        if c.is_empty() || self.batch.count == 0 || adds_nothing {
            return Ok(());
        }
        let is_plain = c.is_general() && b.is_general() && !self.both_ways && self.patches.is_none();
        call.scope(|call| {
            if is_plain && c.cols() <= matvec::MAX_VECTORS && (c.cols() <= c.rows() || !a.is_general()) {
                matvec::run(call, self)
            } else if is_plain && c.rows() <= matvec::MAX_VECTORS && a.is_general() {
                matvec::run(call, self.transposed())
            } else {
                matmul::run(call, self)
            }
        })
    }
}

/// result = kernels times the patches of an image, for each of `count` images.
pub fn convolve(call: &mut Call, conv: Conv, count: i64, [kernels, images]: [Matrix; 2], result: Matrix) -> Result<()> {
    let product = Product::new(1.0, kernels, images, 0.0, result);
    Product { batch: Batch::strided(count), patches: Some(conv), ..product }.run(call)
}

/// Calls `work` on b's columns, as many at a time as make a panel of elements of `bytes` each.
pub(super) fn in_panels(
    call: &mut Call, b: Matrix, bytes: i64, work: impl Fn(&mut Call, Matrix) -> Result<()>,
) -> Result<()> {
    if b.is_empty() {
        return Ok(());
    }
    // Room is left for the padding of either side.
    let most = (PANEL_BYTES / bytes / (b.rows() + 64) - 64).max(1);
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
    let (matrix, beta) = if a.unit { (a.matrix.off_diagonal(), alpha) } else { (a.matrix, 0.0) };
    in_panels(call, b, 2, |call, panel| {
        let flip = panel.by_columns || panel.cols() <= matvec::MAX_VECTORS;
        let stored = panel.transposed_if(flip);
        let copy = call.scratch_matrices(b.ty, [stored.rows(), stored.cols()], 1)?.transposed_if(flip);
        update::copy(call, 1.0, panel, copy)?;
        Product::new(alpha, matrix, copy, beta, panel).run(call)
    })
}
