//! Checked views of device memory. A [`Vector`], [`Matrix`] or [`Tensor`] comes only from a [`Region`] that holds
//! it, so an engine cannot be handed an unchecked one. Nothing here calls OpenCL.

mod elements;
mod matrix;
mod nest;
mod overlap;
mod tensor;
mod tensor_matrices;
mod tensor_overlap;
mod vector;

use std::ffi::c_void;

use crate::error::*;
pub use elements::{Elements, Members, View};
pub use matrix::{Layout, Matrix, Shape, Storage, Triangle};
pub use nest::{Axis, Nest, PerOperand};
pub use tensor::{MAX_RANK, Tensor, Tuple, checked_rank};
pub use vector::Vector;

/// The largest size of any dimension. It keeps index arithmetic far from overflow, on the host and in kernels.
pub const MAX_SIZE: i64 = 1 << 40;

/// Takes a dimension or a count from the caller.
pub fn size(name: &'static str, value: usize) -> Result<i64> {
    i64::try_from(value).ok().filter(|&size| size <= MAX_SIZE).ok_or_else(|| {
        Error::about(name, HALFCL_SIZE_OVERFLOW, format_args!(" is {value}, which overflows the limit of 2^40"))
    })
}

/// The same, for one that may not be 0.
pub fn positive(name: &'static str, value: usize) -> Result<i64> {
    if value == 0 {
        return Err(Error::about(name, HALFCL_INVALID_SIZE, " is 0, but must be at least 1"));
    }
    size(name, value)
}

pub fn div_ceil(value: i64, step: i64) -> i64 {
    (value + step - 1) / step
}

pub fn round_up(value: i64, step: i64) -> i64 {
    div_ceil(value, step) * step
}

/// The smallest power of two that is not below `value`.
pub fn power_of_two(value: i64) -> i64 {
    value.unsigned_abs().next_power_of_two() as i64
}

/// Cuts `0..len` into `(start, length)` pieces of at most `step`.
pub fn pieces(len: i64, step: i64) -> impl Iterator<Item = (i64, i64)> {
    (0..div_ceil(len, step)).map(move |piece| (piece * step, step.min(len - piece * step)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    F16,
    BF16,
    F32,
    F64,
    U32,
    U64,
    I8,
    U8,
    I32,
    I64,
}

impl Type {
    /// In the order of `halfcl_type`.
    pub const ALL: [Self; 10] =
        [Self::F16, Self::BF16, Self::F32, Self::F64, Self::U32, Self::U64, Self::I8, Self::U8, Self::I32, Self::I64];

    /// The type's number in kernels. Its low four bits are its size.
    pub fn code(self) -> i64 {
        (self as i64) << 4 | self.bytes()
    }

    pub fn bytes(self) -> i64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::F16 | Self::BF16 => 2,
            Self::F32 | Self::U32 | Self::I32 => 4,
            Self::F64 | Self::U64 | Self::I64 => 8,
        }
    }
}

/// What a kernel's pointer argument refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    None,
    /// A `cl_mem` that lives until the call is enqueued.
    Buffer(*mut c_void),
    /// The scratch that the call is lent when it is enqueued.
    Scratch,
    /// A counter lent with the scratch. It is 0 when a kernel starts, and the kernel leaves it so.
    Counter,
}

/// The part of a buffer from an operand's offset on.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub name: &'static str,
    pub memory: Memory,
    pub ty: Type,
    pub offset: usize,
    pub buffer_bytes: usize,
    pub written: bool,
}

impl Region {
    /// Checks that `extent` elements fit, and returns the offset. An empty operand fits anywhere.
    fn hold(&self, extent: u128) -> Result<i64> {
        if extent == 0 {
            return Ok(0);
        }
        if self.memory == Memory::None {
            return Err(Error::null(self.name));
        }
        let needed = extent.saturating_add(self.offset as u128).saturating_mul(self.ty.bytes() as u128);
        if needed > i64::MAX as u128 {
            return Err(Error::about(self.name, HALFCL_SIZE_OVERFLOW, " has an extent that overflows 63 bits"));
        }
        if needed > self.buffer_bytes as u128 {
            let cause = format_args!(" needs {needed} bytes, the buffer has {}", self.buffer_bytes);
            return Err(Error::about(self.name, HALFCL_BUFFER_TOO_SMALL, cause));
        }
        Ok(self.offset as i64)
    }
}
