//! Cuts a matrix product into tasks.

use crate::view::{div_ceil, round_up};

/// The most steps of k in a pass. A panel of B then takes half of a 32 KiB first-level cache.
pub const CPU_DEPTH: i64 = 256;
pub const GPU_DEPTH: i64 = 16;
/// The rows of A that are packed at a time. With a panel of B they fit any second-level cache.
pub const CPU_BLOCK: i64 = 96;

/// Rows and columns that are whole register tiles of either shape in `cpu.cl`.
const SMALLEST: [i64; 2] = [24, 32];
/// Bounds a worker's scratch.
const MAX_SIDE: i64 = 1024;
/// Packing a row or a column takes as long as multiplying it by this many others.
const PACKING_COST: i64 = 12;
/// The floats of scratch for all workers together, and again for the slices of k.
const SPACE: i64 = 5 << 20;
const SLICE_SPACE: i64 = 1 << 20;
/// The fewest multiply-adds that are worth waking another core for.
const GRAIN: i64 = 1 << 19;

#[derive(Clone, Copy)]
pub struct Problem {
    pub size: [i64; 2],
    pub k: i64,
    pub members: i64,
    /// Whether k may be cut into slices.
    pub divisible: bool,
    /// Whether a triangle makes tiles differ in cost.
    pub uneven: bool,
    pub compute_units: i64,
}

pub struct Plan {
    pub tile: [i64; 2],
    pub slices: i64,
    /// The work-groups that draw tasks from a counter, or `None` for one group per task.
    pub workers: Option<i64>,
    /// The floats of scratch for each.
    pub space: i64,
}

fn space_for([rows, columns]: [i64; 2]) -> i64 {
    (CPU_BLOCK + columns) * (CPU_DEPTH + 16) + rows * columns
}

impl Problem {
    fn tasks(&self, tile: [i64; 2]) -> i64 {
        div_ceil(self.size[0], tile[0]) * div_ceil(self.size[1], tile[1]) * self.members
    }

    /// Into how many slices to cut k so as to have `wanted` tasks, each at least `shortest` steps long.
    fn slices(&self, tile: [i64; 2], wanted: i64, shortest: i64) -> i64 {
        let room = SLICE_SPACE / (self.size[0] * (self.size[1] + 32));
        if self.divisible { (wanted / self.tasks(tile)).min(self.k / shortest).min(room).max(1) } else { 1 }
    }

    pub fn plan_for_cpu(&self) -> Plan {
        let work = (self.size[0] * self.size[1] * self.members).saturating_mul(self.k.max(16));
        let cores = (work / GRAIN).clamp(1, self.compute_units);
        // PoCL hands groups to its threads several at a time; with twice as many, each thread gets some.
        let workers = (2 * cores).min(SPACE / space_for(SMALLEST));

        // Halve and halve again, in effect, and keep the cut that would finish first.
        let mut parts = self.size.map(|side| div_ceil(side, MAX_SIDE));
        let mut best: Option<(i64, [i64; 2], i64)> = None;
        loop {
            let tile = [0, 1].map(|axis| round_up(div_ceil(self.size[axis], parts[axis]), SMALLEST[axis]));
            if workers * space_for(tile) <= SPACE {
                let slices = self.slices(tile, 2 * cores - 2, 16 * CPU_DEPTH);
                let tasks = self.tasks(tile) * slices;
                let rounds = div_ceil(tasks, cores) + i64::from(self.uneven && cores > 1);
                let time = rounds * (tile[0] * tile[1] + PACKING_COST * (tile[0] + tile[1])) / slices;
                if best.is_none_or(|(least, ..)| time < least) {
                    best = Some((time, tile, slices));
                }
                if tasks >= 16 * cores || cores == 1 || tile == SMALLEST {
                    break;
                }
            }
            parts[usize::from(tile[1] > tile[0].max(SMALLEST[1]))] += 1 + parts[0].min(parts[1]) / 8;
        }
        let (_, tile, slices) = best.expect("the smallest tile fits");
        Plan { tile, slices, workers: Some(if cores == 1 { 1 } else { workers }), space: space_for(tile) }
    }

    pub fn plan_for_gpu(&self, group: i64) -> Plan {
        // `DOWN` in `gpu.cl`.
        let down = 1 << (group.ilog2() / 2);
        let tile = [8 * down, 8 * group / down];
        Plan { tile, slices: self.slices(tile, 2 * self.compute_units, 16 * GPU_DEPTH), workers: None, space: 0 }
    }
}
