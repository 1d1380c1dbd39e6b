//! Every product of levels 2 and 3 as one operation.

use crate::ops::batch::Batch;
use crate::ops::conv::Conv;
use crate::ops::epilogue::{Addend, Epilogue};
use crate::ops::fusion::Fusion;
use crate::view::Matrix;

/// c = alpha a b + the addend, over the elements that c stores.
#[derive(Clone, Copy)]
pub struct Product {
    pub alpha: f32,
    pub a: Matrix,
    pub b: Matrix,
    pub addend: Addend,
    pub c: Matrix,
    pub fusion: Fusion<Matrix>,
    pub batch: Batch,
    /// Adds alpha (a b)ᵀ too.
    pub both_ways: bool,
    /// b is an image, to be read as the matrix of its patches. On a processor, with channels last, a is.
    pub patches: Option<Conv>,
}

impl Product {
    pub fn new(alpha: f32, a: Matrix, b: Matrix, beta: f32, c: Matrix) -> Self {
        let (addend, fusion) = (Addend::Scaled(beta), Fusion::NONE);
        Self { alpha, a, b, addend, c, fusion, batch: Batch::ONE, both_ways: false, patches: None }
    }

    /// result = kernels times the patches of an image, for each of `count` images.
    pub fn convolution(conv: Conv, count: i64, [kernels, images]: [Matrix; 2], result: Matrix) -> Self {
        Self { batch: Batch::strided(count), patches: Some(conv), ..Self::new(1.0, kernels, images, 0.0, result) }
    }

    /// The same product, as cᵀ = bᵀ aᵀ.
    pub(super) fn transposed(self) -> Self {
        let batch = Batch { swapped: !self.batch.swapped, ..self.batch };
        let fusion = self.fusion.map(Matrix::transposed);
        Self { a: self.b.transposed(), b: self.a.transposed(), c: self.c.transposed(), fusion, batch, ..self }
    }

    /// The inner dimension, or 0 if the factors are not to be read.
    pub(super) fn k(&self) -> i64 {
        if self.alpha == 0.0 { 0 } else { self.a.cols() }
    }

    /// Whether it is one term, of which all is stored.
    pub(super) fn is_plain(&self) -> bool {
        self.c.is_general() && !self.both_ways && self.patches.is_none()
    }

    pub(super) fn epilogue(&self) -> Epilogue {
        let alpha = if self.k() == 0 { 0.0 } else { self.alpha };
        Epilogue { alpha, addend: self.addend, c: self.c.by_rows(), fusion: self.fusion }
    }
}
