//! Batches: evenly strided, nested in two levels, or listed with each member's own offsets and scalars.

use crate::device::{Call, File, cl_file};
use crate::error::{Result, reserve};
use crate::kernel_struct::kernel_struct;
use crate::view::Memory;

pub const BATCH_CL: File = cl_file!("ops/batch.cl");

kernel_struct! {
    pub struct Member {
        /// For the two inputs and the output.
        offsets: [i64; 3],
        alpha: f32,
        beta: f32,
    }
}

impl Member {
    pub fn new(offsets: [usize; 3], alpha: f32, beta: f32) -> Self {
        Self { offsets: offsets.map(|offset| offset as i64), alpha, beta }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Batch {
    pub count: i64,
    /// The members on the device, or nothing if they share their scalars and are evenly spaced.
    pub members: Memory,
    /// In a nested batch, the members between jumps; otherwise 0. Kernels divide by it in 32 bits.
    pub period: i32,
    /// Whether the inputs have changed places since the members were listed.
    pub swapped: bool,
}

impl Batch {
    pub const ONE: Self = Self::strided(1);

    pub const fn strided(count: i64) -> Self {
        Self { count, members: Memory::None, period: 0, swapped: false }
    }

    /// `outer` runs of `inner` members, or `None` if that is too many for one launch.
    pub fn nested(outer: i64, inner: i64) -> Option<Self> {
        if outer == 1 {
            return Some(Self::strided(inner));
        }
        i32::try_from(outer * inner).ok().map(|count| Self { period: inner as i32, ..Self::strided(count.into()) })
    }

    /// Copies the description of each member to the device.
    pub fn listed(call: &mut Call, count: usize, member: impl Fn(usize) -> Member) -> Result<Self> {
        if count == 0 {
            return Ok(Self::strided(0));
        }
        let mut members = reserve(count)?;
        members.extend((0..count).map(member));
        Ok(Self { members: call.upload(&members)?, ..Self::strided(count as i64) })
    }

    pub fn is_lone(&self) -> bool {
        self.count == 1 && !self.is_listed()
    }

    pub fn list(&self) -> Option<Memory> {
        self.is_listed().then_some(self.members)
    }

    pub fn is_listed(&self) -> bool {
        self.members != Memory::None
    }
}
