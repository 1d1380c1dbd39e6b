//! Cuts a kernel's work-groups into launches that every driver takes.

use std::sync::Arc;

use bytemuck::Pod;

use super::{Call, Kernel};
use crate::view::{Memory, pieces};

/// ROCm refuses a launch of 2^32 items, and other drivers count them in an `int`.
const MAX_ITEMS: i64 = 1 << 30;
/// The multiply-adds that a compute unit of a slow GPU does in well under a second. Windows resets a GPU that spends
/// two seconds in one launch.
const MAX_WORK_PER_UNIT: i64 = 1 << 31;
/// Moving an element to or from such a GPU's memory takes as long as this many multiply-adds.
pub const ELEMENT_WORK: i64 = 16;

#[derive(Clone, Copy)]
pub struct Grid {
    pub groups: i64,
    /// The most that one of them does, in multiply-adds.
    pub work: i64,
}

impl Call<'_> {
    /// Records as many launches as the grid needs. `arguments` gets the number of a launch's first group.
    pub fn launch_grid<A: Pod>(
        &mut self, kernel: &Arc<Kernel>, grid: Grid, memory: &[Memory], arguments: impl Fn(i64) -> A,
    ) {
        let in_time = (MAX_WORK_PER_UNIT / grid.work.max(1)).max(1) * self.compute_units();
        let most = self.profile().pick(MAX_ITEMS, in_time.min(MAX_ITEMS / kernel.group));
        for (first_group, groups) in pieces(grid.groups, most) {
            self.launch(kernel, groups, memory, &arguments(first_group));
        }
    }
}
