//! Tensors: a first element, and a size and a signed step along each of up to eight axes.

use std::fmt::{self, Display};
use std::ops::Range;

use super::{MAX_SIZE, Memory, Region, Type, Vector};
use crate::error::*;

pub const MAX_RANK: usize = 8;

/// Every element lies inside its buffer. An axis of size 1 has stride 0, and so has every axis of an empty tensor.
#[derive(Clone, Copy, Debug)]
pub struct Tensor {
    name: &'static str,
    memory: Memory,
    ty: Type,
    first: i64,
    rank: usize,
    shape: [i64; MAX_RANK],
    strides: [i64; MAX_RANK],
}

/// Prints a shape or strides as `(2, 3)`.
pub struct Tuple<'a, T>(pub &'a [T]);

impl<T: Display> Display for Tuple<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "({})", self.0.iter().map(T::to_string).collect::<Vec<_>>().join(", "))
    }
}

/// Refuses a rank that a descriptor has no room for.
pub fn checked_rank(name: &'static str, rank: u32) -> Result<usize> {
    if rank as usize <= MAX_RANK {
        return Ok(rank as usize);
    }
    Err(Error::about(name, HALFCL_INVALID_SHAPE, format_args!(" has rank {rank}, but the limit is {MAX_RANK}")))
}

/// The strides that leave no gaps, and 0 past the last axis. One that overflows is left for `strided` to refuse.
pub fn row_major_strides(shape: &[usize]) -> [isize; MAX_RANK] {
    let (mut strides, mut step) = ([0; MAX_RANK], 1isize);
    for (axis, &size) in shape.iter().enumerate().rev() {
        strides[axis] = step;
        step = step.saturating_mul(size.try_into().unwrap_or(isize::MAX));
    }
    strides
}

impl Region {
    /// The tensor whose element (0, ..., 0) is at the region's offset.
    pub fn strided(&self, shape: &[usize], strides: &[isize]) -> Result<Tensor> {
        let (name, rank) = (self.name, shape.len());
        let count = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size.max(1)));
        if count as u64 > MAX_SIZE as u64 {
            let cause = format_args!(" has shape {}, which overflows the limit of 2^40 elements", Tuple(shape));
            return Err(Error::about(name, HALFCL_SIZE_OVERFLOW, cause));
        }
        let (memory, ty) = (self.memory, self.ty);
        let mut tensor = Tensor { name, memory, ty, first: 0, rank, shape: [1; MAX_RANK], strides: [0; MAX_RANK] };
        tensor.shape.iter_mut().zip(shape).for_each(|(to, &size)| *to = size as i64);
        if tensor.is_empty() {
            return Ok(tensor);
        }

        let described = || format!("shape {} and strides {}", Tuple(shape), Tuple(strides));
        let (mut before, mut after) = (0, 0);
        for axis in (0..rank).filter(|&axis| shape[axis] > 1) {
            tensor.strides[axis] = strides[axis] as i64;
            let reach = (shape[axis] - 1) as u128 * strides[axis].unsigned_abs() as u128;
            *(if strides[axis] < 0 { &mut before } else { &mut after }) += reach;
            if before > self.offset as u128 {
                let (tensor, offset) = (described(), self.offset);
                let cause = format_args!(" has {tensor} at offset {offset}: axis {axis} runs out before its buffer");
                return Err(Error::about(name, HALFCL_BUFFER_TOO_SMALL, cause));
            }
        }
        let explained = |error: Error| Error { message: format!("{}, with {}", error.message, described()), ..error };
        tensor.first = self.hold(after + 1).map_err(explained)?;
        if self.written {
            tensor.refuse_repeats()?;
        }
        Ok(tensor)
    }

    /// A row-major tensor without gaps.
    pub fn dense(&self, shape: &[i64]) -> Result<Tensor> {
        let shape: Vec<usize> = shape.iter().map(|&size| size as usize).collect();
        self.strided(&shape, &row_major_strides(&shape)[..shape.len()])
    }
}

impl Tensor {
    /// What the header calls it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn memory(&self) -> Memory {
        self.memory
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Where element (0, ..., 0) is in the buffer.
    pub fn first(&self) -> i64 {
        self.first
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    pub fn shape(&self) -> &[i64] {
        &self.shape[..self.rank]
    }

    pub fn strides(&self) -> &[i64] {
        &self.strides[..self.rank]
    }

    /// The size and stride of each axis.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (i64, i64)> + ExactSizeIterator {
        self.shape().iter().copied().zip(self.strides().iter().copied())
    }

    pub fn len(&self) -> i64 {
        self.shape().iter().product()
    }

    pub fn is_empty(&self) -> bool {
        self.shape().contains(&0)
    }

    /// From the lowest element to the highest, in elements of the buffer.
    pub fn span(&self) -> Range<i64> {
        let reaches = || self.axes().map(|(size, stride)| (size - 1) * stride);
        let (before, after): (i64, i64) = (reaches().map(|r| r.min(0)).sum(), reaches().map(|r| r.max(0)).sum());
        self.first + before..self.first + after + i64::from(!self.is_empty())
    }

    /// Refuses any other type than those `allowed`.
    pub fn require_type(&self, allowed: &[Type]) -> Result<()> {
        if allowed.contains(&self.ty) {
            return Ok(());
        }
        let names: Vec<String> = allowed.iter().map(Type::to_string).collect();
        let cause = format_args!(" has type {}, but must have {}", self.ty, names.join(" or "));
        Err(Error::about(self.name, HALFCL_INVALID_TYPE, cause))
    }

    /// Refuses an `axis` that the tensor does not have.
    pub fn require_axis(&self, axis: u32) -> Result<usize> {
        if (axis as usize) < self.rank {
            return Ok(axis as usize);
        }
        Err(self.misshapen(format_args!("and so no axis {axis}")))
    }

    /// Refuses any other shape than `wanted`.
    pub fn require_shape(&self, wanted: &[i64]) -> Result<()> {
        if self.rank != wanted.len() {
            return Err(self.misshapen(format_args!("but must have {}: the ranks differ", Tuple(wanted))));
        }
        match (0..self.rank).find(|&axis| self.shape[axis] != wanted[axis]) {
            Some(axis) => Err(self.misshapen(format_args!("but must have {}: axis {axis} differs", Tuple(wanted)))),
            None => Ok(()),
        }
    }

    /// The refusal "x has shape (2, 3), `cause`".
    pub fn misshapen(&self, cause: impl Display) -> Error {
        Error::about(self.name, HALFCL_INVALID_SHAPE, format_args!(" has shape {}, {cause}", Tuple(self.shape())))
    }

    /// The input repeated to `shape` as in NumPy, aligned at the last axis.
    pub fn broadcast_to(self, shape: &[i64]) -> Result<Self> {
        let refusal = |why| self.misshapen(format_args!("which does not broadcast to {}: {why}", Tuple(shape)));
        let added = shape.len().checked_sub(self.rank).ok_or_else(|| refusal("it has more axes".to_owned()))?;
        if let Some(axis) = (0..self.rank).find(|&axis| ![1, shape[added + axis]].contains(&self.shape[axis])) {
            let (size, wanted) = (self.shape[axis], shape[added + axis]);
            return Err(refusal(format!("its axis {axis} has size {size}, not {wanted} or 1")));
        }
        let stride = |axis: usize| axis.checked_sub(added).map_or(0, |own| self.strides[own]);
        Ok(self.with_axes((0..shape.len()).map(|axis| (shape[axis], stride(axis)))))
    }

    /// Each axis that repeats one element is cut to size 1, which undoes broadcasting.
    pub fn without_repeats(self) -> Self {
        self.with_axes(self.axes().map(|(size, stride)| (if stride == 0 { size.min(1) } else { size }, stride)))
    }

    /// Axis i of the result is axis `order[i]`. An axis that is left out stays at index 0.
    pub fn permuted(self, order: &[usize]) -> Self {
        assert!((0..order.len()).all(|i| order[i] < self.rank && !order[..i].contains(&order[i])));
        assert!(!self.is_empty() || order.iter().any(|&axis| self.shape[axis] == 0));
        self.with_axes(order.iter().map(|&axis| (self.shape[axis], self.strides[axis])))
    }

    /// The tensor with axes of size 1 after its own.
    pub fn padded(self, count: usize) -> Self {
        self.with_axes(self.axes().chain(std::iter::repeat_n((1, 0), count)))
    }

    /// Index 0 along `axis`, repeated over axes of the sizes in `shape`, which take that one's place.
    pub fn with_first_entry_as(self, axis: usize, shape: &[i64]) -> Self {
        assert!(self.shape()[axis] > 0);
        let repeats = shape.iter().map(|&size| (size, 0));
        self.with_axes(self.axes().take(axis).chain(repeats).chain(self.axes().skip(axis + 1)))
    }

    /// The same elements as the one type that stands for all of their size.
    pub fn as_bits(self) -> Self {
        Self { ty: self.ty.as_bits(), ..self }
    }

    /// The `len` indices from `start` along `axis`.
    pub fn slice(self, axis: usize, (start, len): (i64, i64)) -> Self {
        assert!(start >= 0 && len >= 0 && start + len <= self.shape()[axis]);
        let mut part = Self { first: self.first + start * self.strides[axis], ..self };
        part.shape[axis] = len;
        self.with_axes(part.axes()).starting_at(part.first)
    }

    /// The same view of `memory`, which holds a copy of the buffer from element `start` on.
    pub fn moved(self, memory: Memory, start: i64) -> Self {
        Self { memory, ..self.starting_at(self.first - start) }
    }

    /// The span as a vector, gaps included.
    pub fn whole_span(&self) -> Vector {
        let span = self.span();
        Vector { memory: self.memory, ty: self.ty, first: span.start, inc: 1, len: span.end - span.start }
    }

    pub(super) fn starting_at(self, first: i64) -> Self {
        Self { first, ..self }
    }

    /// The caller answers for the elements being among the tensor's own.
    pub(super) fn with_axes(&self, axes: impl Iterator<Item = (i64, i64)>) -> Self {
        let mut tensor = Self { rank: 0, shape: [1; MAX_RANK], strides: [0; MAX_RANK], ..*self };
        for (size, stride) in axes {
            (tensor.shape[tensor.rank], tensor.strides[tensor.rank]) = (size, if size > 1 { stride } else { 0 });
            tensor.rank += 1;
        }
        if tensor.is_empty() {
            tensor.strides = [0; MAX_RANK];
        }
        tensor
    }
}
