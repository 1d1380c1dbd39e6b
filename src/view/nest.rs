//! The loops that visit several tensors of one shape together. Ordering and merging them on the host turns a dense
//! tensor of any rank into one loop.

use std::cmp::Reverse;

use super::{Tensor, Vector};

/// The most tensors that are visited together.
const OPERANDS: usize = 4;
/// A number for each. With a named length, rustc crashes on a closure that captures such a field.
pub type PerOperand = [i64; 4];

/// One loop, with each operand's step along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub size: i64,
    pub strides: PerOperand,
}

#[derive(Clone, Debug)]
pub struct Nest {
    /// Where each operand is when all loops start.
    pub first: PerOperand,
    /// The outermost first. None has size 1.
    pub axes: Vec<Axis>,
}

impl Nest {
    /// The loops over all axes of operands that have one shape. One that is absent stays at element 0.
    pub fn new(operands: [Option<&Tensor>; OPERANDS]) -> Self {
        let shape = operands.iter().flatten().next().expect("there is an operand").shape();
        assert!(operands.iter().flatten().all(|operand| operand.shape() == shape));
        let strides = |axis: usize| operands.map(|operand| operand.map_or(0, |operand| operand.strides()[axis]));
        let axes = (0..shape.len()).map(|axis| Axis { size: shape[axis], strides: strides(axis) });
        let first = operands.map(|operand| operand.map_or(0, Tensor::first));
        Self { first, axes: axes.filter(|axis| axis.size != 1).collect() }
    }

    /// The loops over the axes whose bits are clear in `inner`, and over the others, which start from 0.
    pub fn split(operands: [Option<&Tensor>; OPERANDS], inner: u32) -> (Self, Self) {
        let shape = operands.iter().flatten().next().expect("there is an operand").shape();
        let mut outer = Self::new(operands);
        let mut is_inner = (0..shape.len()).filter(|&axis| shape[axis] != 1).map(|axis| inner >> axis & 1 != 0);
        let axes = outer.axes.extract_if(.., |_| is_inner.next() == Some(true)).collect();
        (outer, Self { first: [0; OPERANDS], axes })
    }

    /// How often the innermost body runs.
    pub fn count(&self) -> i64 {
        self.axes.iter().map(|axis| axis.size).product()
    }

    /// The same visits in the order in which `operand` lies in memory. Loops that repeat its elements go outside.
    pub fn ordered_by(mut self, operand: usize) -> Self {
        for axis in self.axes.iter_mut().filter(|axis| axis.strides[operand] < 0) {
            for (first, stride) in self.first.iter_mut().zip(&mut axis.strides) {
                (*first, *stride) = (*first + (axis.size - 1) * *stride, -*stride);
            }
        }
        self.axes.sort_by_key(|axis| (axis.strides[operand] != 0, Reverse(axis.strides[operand])));
        self
    }

    /// The same visits in the same order, with one loop for neighbours that all operands step through evenly.
    pub fn merged(mut self) -> Self {
        self.axes.dedup_by(|inner, outer| {
            let is_even = inner.strides.map(|stride| stride * inner.size) == outer.strides;
            if is_even {
                *outer = Axis { size: outer.size * inner.size, strides: inner.strides };
            }
            is_even
        });
        self
    }

    /// Takes out the innermost loop that fills a vector of `lanes` at least half, or else the longest.
    pub fn take_line(&mut self, lanes: i64) -> Axis {
        let best = (0..self.axes.len()).max_by_key(|&axis| self.axes[axis].size.min(lanes / 2));
        best.map_or(Axis::ONCE, |axis| self.axes.remove(axis))
    }

    /// Takes out the innermost loop.
    pub fn take_innermost(&mut self) -> Axis {
        self.axes.pop().unwrap_or(Axis::ONCE)
    }

    /// `tensor`, which is that `operand`, as a vector, if there is one loop at most.
    pub fn vector(&self, operand: usize, tensor: &Tensor) -> Option<Vector> {
        let (len, inc) = match self.axes[..] {
            [] => (1, 1),
            [axis] => (axis.size, axis.strides[operand]),
            _ => return None,
        };
        let (first, span) = (self.first[operand], tensor.span());
        assert!(len == 0 || (span.contains(&first) && span.contains(&(first + (len - 1) * inc))));
        Some(Vector { memory: tensor.memory(), ty: tensor.ty(), first, inc, len })
    }
}

impl Axis {
    pub const ONCE: Self = Self { size: 1, strides: [0; OPERANDS] };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{Memory, Region, Type};

    fn tensor(offset: usize, strides: [isize; 4]) -> Tensor {
        let memory = Memory::Buffer(std::ptr::dangling_mut());
        let region = Region { name: "x", memory, ty: Type::F16, offset, buffer_bytes: 1000, written: false };
        region.strided(&[2, 1, 3, 4], &strides).unwrap()
    }

    #[test]
    fn a_dense_tensor_is_one_vector_however_it_is_permuted_or_reversed() {
        let x = tensor(4, [1, 77, -2, 6]);
        let vector = Nest::new([Some(&x), None, None, None]).ordered_by(0).merged().vector(0, &x).unwrap();
        assert_eq!((vector.first(), vector.inc(), vector.len()), (0, 1, 24));
    }

    #[test]
    fn a_broadcast_row_leaves_two_loops() {
        let (x, row) = (tensor(0, [12, 0, 4, 1]), tensor(0, [0, 0, 0, 1]));
        let nest = Nest::new([Some(&x), Some(&row), None, None]).ordered_by(0).merged();
        assert_eq!(nest.axes, [Axis { size: 6, strides: [4, 0, 0, 0] }, Axis { size: 4, strides: [1, 1, 0, 0] }]);
    }
}
