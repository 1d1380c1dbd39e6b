//! Batches whose members each have their own offsets and scalars.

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
    /// Whether the inputs have changed places since the members were listed.
    pub swapped: bool,
}

impl Batch {
    pub const ONE: Self = Self::strided(1);

    pub const fn strided(count: i64) -> Self {
        Self { count, members: Memory::None, swapped: false }
    }

    /// Copies the description of each member to the device.
    pub fn listed(call: &mut Call, count: usize, member: impl Fn(usize) -> Member) -> Result<Self> {
        if count == 0 {
            return Ok(Self::strided(0));
        }
        let mut members = reserve(count)?;
        members.extend((0..count).map(member));
        Ok(Self { count: count as i64, members: call.upload(&members)?, swapped: false })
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
