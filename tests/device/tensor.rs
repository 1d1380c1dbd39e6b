//! A tensor with random strides in a buffer of its own, where every other byte is a guard.

use halfcl::ffi::*;

use crate::harness::Device;
use crate::operand::{Operand, decode, encode};

pub struct Tensor<'a> {
    /// The elements in row-major order.
    pub elements: Operand<'a>,
    pub shape: Vec<usize>,
    pub descriptor: halfcl_tensor,
}

pub fn count(shape: &[usize]) -> usize {
    shape.iter().product()
}

/// The index of element i in row-major order.
pub fn index_of(shape: &[usize], i: usize) -> impl Iterator<Item = usize> {
    (0..shape.len()).map(move |axis| i / count(&shape[axis + 1..]) % shape[axis])
}

/// Which element of an input of shape `from` is broadcast to element i of `to`.
pub fn source_of(from: &[usize], to: &[usize], i: usize) -> usize {
    index_of(to, i).skip(to.len() - from.len()).zip(from).fold(0, |at, (index, size)| at * size + index % size)
}

impl Device {
    /// A shape of any rank with up to about `most` elements, now and then with none.
    pub fn shape(&self, most: usize) -> Vec<usize> {
        let (mut shape, mut room) =
            (vec![1; self.among(&[0, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8])], self.or_simulated(most, 400));
        for _ in 0..shape.len() {
            let (axis, size) = (self.below(shape.len()), self.among(&[2, 2, 3, 5, 8, 17, 32, 64, 77, 300]));
            if size <= room {
                (shape[axis], room) = (shape[axis] * size, room / size);
            }
        }
        if !shape.is_empty() && self.below(16) == 0 {
            *shape.iter_mut().min().unwrap() = 0;
        }
        shape
    }

    /// A shape that broadcasts to `shape`.
    pub fn shape_within(&self, shape: &[usize]) -> Vec<usize> {
        if self.below(2) == 0 {
            return shape.to_vec();
        }
        shape[self.below(shape.len() + 1)..].iter().map(|&size| self.among(&[size, size, 1])).collect()
    }

    /// Row-major, or permuted, reversed and gapped in any combination.
    pub fn tensor(&self, ty: halfcl_type, shape: &[usize], bits: impl Fn(usize) -> u64) -> Tensor<'_> {
        let [is_permuted, is_reversed, is_gapped] = [0; 3].map(|_| self.below(4) == 0);
        let mut order: Vec<usize> = (0..shape.len()).rev().collect();
        (0..order.len()).filter(|_| is_permuted).for_each(|i| order.swap(i, self.below(i + 1)));
        let (mut strides, mut step) = (vec![0; shape.len()], 1);
        for axis in order {
            step += if is_gapped { self.among(&[0, 0, 1, 8]) } else { 0 };
            strides[axis] = step as isize * if is_reversed { self.among(&[1, -1]) } else { 1 };
            step *= shape[axis].max(1);
        }
        self.strided(ty, shape, &strides, bits)
    }

    pub fn strided(
        &self, ty: halfcl_type, shape: &[usize], strides: &[isize], bits: impl Fn(usize) -> u64,
    ) -> Tensor<'_> {
        let reaches = || shape.iter().zip(strides).map(|(&size, stride)| size.saturating_sub(1) as isize * stride);
        let (origin, extent): (isize, isize) = (reaches().map(|r| -r.min(0)).sum(), reaches().map(isize::abs).sum());
        let place = |i| origin + index_of(shape, i).zip(strides).map(|(i, stride)| i as isize * stride).sum::<isize>();
        let elements =
            self.operand(ty, 1, extent as usize + 1, (0..count(shape)).map(|i| (place(i) as usize, bits(i))));
        let offset = elements.offset + origin as usize;
        let mut descriptor = dense(elements.buffer.0, offset, ty, shape);
        descriptor.strides[..strides.len()].copy_from_slice(strides);
        Tensor { elements, shape: shape.to_vec(), descriptor }
    }

    pub fn tensor_of(&self, ty: halfcl_type, shape: &[usize], value: impl Fn(usize) -> f64) -> Tensor<'_> {
        self.tensor(ty, shape, |i| encode(ty, value(i)))
    }
}

pub fn dense(buffer: cl_mem, offset: usize, ty: halfcl_type, shape: &[usize]) -> halfcl_tensor {
    unsafe { halfcl_dense(buffer, offset, ty, shape.len() as u32, shape.as_ptr()) }
}

impl Tensor<'_> {
    /// The values that it was made with, broadcast to `shape`.
    pub fn values_in(&self, shape: &[usize]) -> Vec<f64> {
        let values = self.elements.before();
        (0..count(shape)).map(|i| values[source_of(&self.shape, shape, i)]).collect()
    }

    /// Requires element i to be the first of `wanted(i)`, within the second and then a rounding to the tensor's type.
    #[track_caller]
    pub fn expect_near(&self, what: &str, wanted: impl Fn(usize) -> (f64, f64)) {
        let rounded = |x| decode(self.elements.ty, encode(self.elements.ty, x));
        for (i, got) in self.elements.after().into_iter().enumerate() {
            let (exact, slack) = wanted(i);
            let slack = if exact.is_finite() { slack } else { 0.0 };
            let is_near = (rounded(exact - slack)..=rounded(exact + slack)).contains(&got);
            assert!(
                is_near || (got.is_nan() && exact.is_nan()),
                "{what}: [{i}] is {got:e}, not {exact:e}; {:?}",
                self.descriptor
            );
        }
    }
}
