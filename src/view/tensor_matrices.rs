//! Tensors as batches of matrices, and the reshaping that leads there.

use super::{Matrix, Shape, Tensor};

impl Tensor {
    /// With `count` axes from `first` on as one, in row-major order, if their elements are evenly stepped.
    pub fn joined(self, first: usize, count: usize) -> Option<Self> {
        let mut parts = self.axes().skip(first).take(count).rev().filter(|&(size, _)| size != 1);
        let innermost = parts.next().unwrap_or((1, 0));
        let whole = parts.try_fold(innermost, |(size, stride), (outer, step)| {
            (size.checked_mul(stride) == Some(step)).then_some((size * outer, stride))
        })?;
        Some(self.with_axes(self.axes().take(first).chain([whole]).chain(self.axes().skip(first + count))))
    }

    /// With `axis` as two, of which the first has `parts` indices.
    pub fn split(self, axis: usize, parts: i64) -> Self {
        let (size, stride) = (self.shape()[axis] / parts, self.strides()[axis]);
        assert_eq!(size * parts, self.shape()[axis]);
        let both = [(parts, size * stride), (size, stride)];
        self.with_axes(self.axes().take(axis).chain(both).chain(self.axes().skip(axis + 1)))
    }

    /// Whether the last two axes are a matrix with contiguous rows or columns, as the product's cores need.
    pub fn has_contiguous_lines(&self) -> bool {
        self.axes().rev().take(2).any(|(size, stride)| size <= 1 || stride == 1)
    }

    /// A tensor of rank 4 as a nested batch of matrices. Their lines are contiguous if they can be.
    pub fn matrices(self) -> Matrix {
        let (rows, cols, down, across) = (self.shape()[2], self.shape()[3], self.strides()[2], self.strides()[3]);
        let by_columns = across != 1 && (down == 1 || (rows == 1 && cols > 1));
        if by_columns { self.permuted(&[0, 1, 3, 2]).matrices_by_rows().transposed() } else { self.matrices_by_rows() }
    }

    /// The same with their rows as lines.
    pub fn matrices_by_rows(self) -> Matrix {
        let (lines, width) = (self.shape()[2], self.shape()[3]);
        let mut matrix = self.members_as([lines, width]);
        matrix.shape.ld = if lines > 1 { self.strides()[2] } else { width };
        matrix.shape.inc = if width > 1 { self.strides()[3] } else { 1 };
        matrix
    }

    /// A nested batch over the first two axes, whose members stand for matrices of `size` but have a loader of their
    /// own, as images do for their patches.
    pub fn members_as(self, size: [i64; 2]) -> Matrix {
        let member = self.with_axes(self.axes().skip(2)).starting_at(0).span();
        let (stride, outer) = (self.strides()[1], self.strides()[0]);
        let jump = if self.shape()[0] > 1 { outer - self.shape()[1] * stride } else { 0 };
        let dense = Shape::dense(self.ty(), self.first(), size, 0);
        let shape = Shape { stride, begin: member.start, end: member.end, ..dense };
        Matrix { memory: self.memory(), ty: self.ty(), shape, jump, by_columns: false, is_symmetric: false }
    }
}
