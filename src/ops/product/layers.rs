//! Matrix products and convolutions of tensors, as products of nested batches.

use super::Product;
use crate::convert::Rounding;
use crate::device::{Call, Profile};
use crate::error::Result;
use crate::ops::batch::Batch;
use crate::ops::conv::Conv;
use crate::ops::fusion::Fusion;
use crate::ops::map::tensor::copy;
use crate::view::{MAX_RANK, Matrix, Tensor, Type, pieces};

/// A batch whose factors have to be copied first is done in parts, so that the copies have about this many elements.
const MOST_STAGED: i64 = 4 << 20;

/// y = fusion(a b). All the tensors have the same rank, and the same sizes along the axes of the batch, which come first.
#[derive(Clone, Copy)]
pub struct Layer {
    pub a: Tensor,
    pub b: Tensor,
    pub fusion: Fusion<Tensor>,
    pub y: Tensor,
}

impl Layer {
    /// y = fusion(0), as a product whose inner dimension is empty.
    pub fn of_no_terms(fusion: Fusion<Tensor>, y: Tensor) -> Self {
        Self { a: y.slice(y.rank() - 1, (0, 0)), b: y.slice(y.rank() - 2, (0, 0)), fusion, y }
    }

    fn map(self, view: impl Fn(Tensor) -> Tensor) -> Self {
        Self { a: view(self.a), b: view(self.b), ..self.map_outputs(view) }
    }

    /// Changes only the tensors that have y's shape.
    fn map_outputs(self, view: impl Fn(Tensor) -> Tensor) -> Self {
        Self { y: view(self.y), fusion: self.fusion.map(view), ..self }
    }

    /// With `axis` and the next as one in the tensors of y's shape, if they all allow it.
    fn outputs_joined(self, axis: usize) -> Option<Self> {
        let allow = self.fusion.views().chain([self.y]).all(|x| x.joined(axis, 2).is_some());
        allow.then(|| self.map_outputs(|x| x.joined(axis, 2).unwrap_or(x)))
    }

    fn joined(self, axis: usize) -> Option<Self> {
        Some(Self { a: self.a.joined(axis, 2)?, b: self.b.joined(axis, 2)?, ..self.outputs_joined(axis)? })
    }

    fn batch_axes(&self) -> usize {
        self.y.rank() - 2
    }

    fn batch_sorted_by(self, key: impl Fn(usize) -> i64) -> Self {
        let mut order: [usize; MAX_RANK] = std::array::from_fn(|axis| axis);
        order[..self.batch_axes()].sort_by_key(|&axis| key(axis));
        self.map(|x| x.permuted(&order[..x.rank()]))
    }

    /// With as few axes in the batch as the strides allow. Members that share b become more rows of one product.
    fn merged(self) -> Self {
        let mut layer = self.batch_sorted_by(|axis| -self.y.strides()[axis].abs());
        for axis in (1..layer.batch_axes()).rev() {
            layer = layer.joined(axis - 1).unwrap_or(layer);
        }
        layer.with_members_as_rows().unwrap_or(layer)
    }

    fn with_members_as_rows(self) -> Option<Self> {
        let last = self.batch_axes().checked_sub(1).filter(|&last| self.b.strides()[last] == 0)?;
        let a = self.a.joined(last, 2).filter(Tensor::has_contiguous_lines)?;
        Some(Self { a, b: self.b.slice(last, (0, 1)).joined(last, 2)?, ..self.outputs_joined(last)? })
    }

    /// Has `run` do the batch in parts that have two axes. Those are the longest, and the host walks the others.
    fn in_nested_batches(self, run: &mut impl FnMut(Self, Batch) -> Result<()>) -> Result<()> {
        let (axes, shape) = (self.batch_axes(), self.y.shape());
        if axes < 2 {
            return self.map(|x| x.split(0, 1)).in_nested_batches(run);
        }
        if let Some(batch) = (axes == 2).then(|| Batch::nested(shape[0], shape[1])).flatten() {
            return run(self, batch);
        }
        let layer = self.batch_sorted_by(|axis| shape[axis]);
        let member = |index| layer.map(|x| x.slice(0, (index, 1)).joined(0, 2).expect("an axis of size 1 joins any"));
        (0..layer.y.shape()[0]).try_for_each(|index| member(index).in_nested_batches(run))
    }

    /// Runs a nested batch, after copying the factors that the cores cannot read in place.
    fn multiply_nested(self, call: &mut Call, alpha: f32, batch: Batch) -> Result<()> {
        let is_staged = |x: &Tensor| alpha != 0.0 && !x.has_contiguous_lines();
        let staged = || [self.a, self.b].into_iter().filter(is_staged).map(Tensor::without_repeats);
        let elements: i64 = staged().map(|x| x.len()).sum();
        if let Some(axis) = (0..2).find(|&axis| elements > MOST_STAGED && staged().any(|x| x.shape()[axis] > 1)) {
            let size = self.y.shape()[axis];
            return pieces(size, (MOST_STAGED / (elements / size).max(1)).clamp(1, size - 1)).try_for_each(|part| {
                let part = self.map(|x| x.slice(axis, part));
                part.in_nested_batches(&mut |part, batch| part.multiply_nested(call, alpha, batch))
            });
        }
        call.scope(|call| {
            let [a, b] = [self.a, self.b].map(|x| if is_staged(&x) { in_scratch(call, x, 2) } else { Ok(x) });
            let product = Product::new(alpha, a?.matrices(), b?.matrices(), 0.0, self.y.matrices());
            Product { batch, fusion: self.fusion.map(Tensor::matrices), ..product }.run(call)
        })
    }

    /// y = fusion(alpha a b), over the last two axes.
    pub fn multiply(self, call: &mut Call, alpha: f32) -> Result<()> {
        if self.y.is_empty() {
            return Ok(());
        }
        self.merged().in_nested_batches(&mut |part, batch| part.multiply_nested(call, alpha, batch))
    }

    /// A convolution. a is the weights, (K, C / groups, rows, columns), and b the images; they and y are NCHW.
    pub fn convolve(self, call: &mut Call, conv: Conv, groups: i64) -> Result<()> {
        let (images, channels_last) = (self.y.shape()[0], self.wants_channels_last(call.profile()));
        let taps = if channels_last { self.a.permuted(&[0, 2, 3, 1]) } else { self.a };
        call.scope(|call| {
            let weights = match taps.joined(1, 3).filter(Tensor::has_contiguous_lines) {
                Some(weights) => weights,
                None => in_scratch(call, taps, 0)?.joined(1, 3).expect("a copy has no gaps"),
            };
            let weights = weights.split(0, groups);
            let a = weights.broadcast_to(&[&[images], weights.shape()].concat())?;
            let layer = Self { a, b: self.b.split(1, groups), ..self.map_outputs(|y| y.split(1, groups)) };
            let conv = conv.of_image(&layer.b.strides()[2..], channels_last);
            if let Some(whole) = layer.outputs_joined(3) {
                return whole.convolve_positions(call, conv);
            }
            // The positions are evenly stepped only within a row.
            (0..self.y.shape()[2]).try_for_each(|row| {
                let part = layer.map_outputs(|y| y.slice(3, (row, 1))).outputs_joined(3).expect("a row is even");
                part.convolve_positions(call, conv.for_row(row))
            })
        })
    }

    /// Whether a convolution's sums run through the channels within each tap. That suits NHWC, and on a processor it
    /// is also the way that takes any type and any strides.
    fn wants_channels_last(&self, profile: Profile) -> bool {
        let (x, y) = (self.b, self.y);
        let has_dense_planes = x.joined(2, 2).is_some_and(|x| x.shape()[2] == 1 || x.strides()[2] == 1);
        let suits_planes = x.ty() == Type::F16 && has_dense_planes && x.strides()[1] >= 0 && y.strides()[1] != 1;
        x.strides()[1] == 1 || (profile == Profile::Cpu && !suits_planes)
    }

    /// After the images and the groups, y has a row for each filter and a column for each position.
    fn convolve_positions(self, call: &mut Call, conv: Conv) -> Result<()> {
        // Vectors run along y's filters where a processor's windows are the first factor, and else along its positions.
        let is_turned = call.profile() == Profile::Cpu && conv.has_channels_last();
        let matrices = |y: Tensor| -> Matrix {
            if is_turned { y.permuted(&[0, 1, 3, 2]).matrices_by_rows().transposed() } else { y.matrices_by_rows() }
        };
        self.in_nested_batches(&mut |part, batch| {
            let factors = [part.a.matrices(), part.b.members_as(conv.patches_size())];
            let product = Product::convolution(conv, batch.count, factors, matrices(part.y));
            Product { batch, fusion: part.fusion.map(matrices), ..product }.run(call)
        })
    }
}

/// A row-major copy in scratch. What its first `batch_axes` repeat is copied once.
fn in_scratch(call: &mut Call, x: Tensor, batch_axes: usize) -> Result<Tensor> {
    let repeating = (0..batch_axes).filter(|&axis| x.strides()[axis] == 0);
    let distinct = repeating.fold(x, |x, axis| x.slice(axis, (0, 1)));
    let staged = call.scratch(x.ty(), distinct.len()).dense(distinct.shape())?;
    copy(call, distinct, staged, Rounding::Nearest)?;
    staged.broadcast_to(x.shape())
}
