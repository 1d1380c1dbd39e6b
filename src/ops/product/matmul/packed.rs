//! Plans the packed core, for processors.

use crate::device::{Call, Source, cl_file};
use crate::error::Result;
use crate::ops::batch::BATCH_CL;
use crate::ops::conv::PATCHES_CPU_CL;
use crate::ops::epilogue::EPILOGUE_CL;
use crate::ops::product::description::Product;
use crate::ops::product::tasks::{DECLARATIONS, LONGEST_CHAIN, Plan, Schedule, TASKS_CL};
use crate::ops::product::terms::Terms;
use crate::ops::{MATRIX_CL, MATRIX_CPU_CL};
use crate::view::{div_ceil, round_up};

static SOURCE: Source = Source {
    kernel: "matmul",
    declarations: DECLARATIONS,
    files: &[
        BATCH_CL,
        MATRIX_CL,
        MATRIX_CPU_CL,
        EPILOGUE_CL,
        PATCHES_CPU_CL,
        TASKS_CL,
        cl_file!("ops/product/matmul/packing.cl"),
        cl_file!("ops/product/matmul/packed.cl"),
    ],
};

/// The rows and columns of sums that stay in registers, and the steps of k in a pass. A panel of B then takes 16 or
/// 24 KiB of the first-level cache.
struct MicroKernel {
    mr: i64,
    nr: i64,
    kc: i64,
}

/// 12 of AVX2's 16 registers, or 24 of NEON's 32.
const NARROW: MicroKernel = MicroKernel { mr: 6, nr: 16, kc: 256 };
/// 16 of AVX-512's 32 registers: twice what two pipes of latency 4 need, for 10 loads.
const WIDE: MicroKernel = MicroKernel { mr: 8, nr: 32, kc: 192 };
/// The rows of A that are packed at a time. With a panel of B they fit any second-level cache.
const MC: i64 = 96;

/// A task's sides are multiples of these, which are whole micro-kernels of either shape.
const GRANULE: [i64; 2] = [24, 32];
const _: () = assert!(GRANULE[0] % NARROW.mr == 0 && GRANULE[0] % WIDE.mr == 0 && MC % GRANULE[0] == 0);
const _: () = assert!(GRANULE[1] % NARROW.nr == 0 && GRANULE[1] % WIDE.nr == 0 && WIDE.kc <= NARROW.kc);

/// Bounds a worker's scratch.
const MAX_SIDE: i64 = 1024;
/// The floats of scratch for all workers together.
const SPACE: i64 = 5 << 20;
/// Packing a row or a column takes as long as multiplying it by this many others.
const PACKING_COST: i64 = 12;
/// The fewest multiply-adds that are worth waking another core for.
const GRAIN: i64 = 1 << 19;
/// The fewest steps of k that are worth a slice of their own.
const SHORTEST_SLICE: i64 = 16 * NARROW.kc;

/// The floats that a worker needs: a block of A and the panels of B, with their padding, and the waiting sums.
fn space_for([rows, columns]: [i64; 2]) -> i64 {
    (MC + columns) * (NARROW.kc + 16) + rows * columns
}

struct Problem {
    size: [i64; 2],
    k: i64,
    members: i64,
    /// Whether a triangle makes tiles differ in cost.
    is_uneven: bool,
    cores: i64,
}

impl Problem {
    fn tiles(&self, tile: [i64; 2]) -> i64 {
        div_ceil(self.size[0], tile[0]) * div_ceil(self.size[1], tile[1]) * self.members
    }

    /// Cuts k only where there are too few tiles for the cores.
    fn slices(&self, tile: [i64; 2]) -> i64 {
        ((2 * self.cores - 2) / self.tiles(tile)).min(self.k / SHORTEST_SLICE).max(1)
    }

    /// How long the busiest core works, in multiply-adds for each step of k.
    fn time(&self, tile: [i64; 2]) -> i64 {
        let slices = self.slices(tile);
        let rounds = div_ceil(self.tiles(tile) * slices, self.cores) + i64::from(self.is_uneven && self.cores > 1);
        rounds * (tile[0] * tile[1] + PACKING_COST * (tile[0] + tile[1])) / slices
    }

    /// Ever smaller tiles: each cuts the longer side of the one before into more parts.
    fn shrinking_tiles(&self) -> impl Iterator<Item = [i64; 2]> {
        let tile_for =
            |parts: [i64; 2]| [0, 1].map(|axis| round_up(div_ceil(self.size[axis], parts[axis]), GRANULE[axis]));
        let finer = move |parts: &[i64; 2]| {
            let (tile, mut parts) = (tile_for(*parts), *parts);
            let longer = usize::from(tile[1] > tile[0].max(GRANULE[1]));
            parts[longer] += 1 + parts[longer] / 8;
            (tile != GRANULE).then_some(parts)
        };
        std::iter::successors(Some(self.size.map(|side| div_ceil(side, MAX_SIDE))), finer).map(tile_for)
    }

    /// Of the tiles that `workers` have room for, the one that finishes first.
    fn best_tile(&self, workers: i64) -> [i64; 2] {
        let mut fitting = self.shrinking_tiles().filter(|&tile| workers * space_for(tile) <= SPACE);
        let largest = fitting.next().expect("the smallest tile fits");
        // Past a few tasks for each core, smaller tiles only add packing.
        let smaller = fitting.take_while(|&tile| self.cores > 1 && self.tiles(tile) <= 16 * self.cores);
        std::iter::once(largest).chain(smaller).min_by_key(|&tile| self.time(tile)).unwrap_or(largest)
    }
}

pub fn plan(call: &Call, product: &Product) -> Result<Plan> {
    let (terms, c) = (Terms::of(product), product.c);
    let is_structured = terms.second.is_some() || !product.a.is_general() || !product.b.is_general();
    let kernel = call.kernel(|_| {
        SOURCE.with(&[
            ("STRUCTURED", is_structured.into()),
            ("PATCHES", product.patches.is_some().into()),
            ("MC", MC.into()),
            ("NARROW_MR", NARROW.mr.into()),
            ("NARROW_NR", NARROW.nr.into()),
            ("NARROW_KC", NARROW.kc.into()),
            ("WIDE_MR", WIDE.mr.into()),
            ("WIDE_NR", WIDE.nr.into()),
            ("WIDE_KC", WIDE.kc.into()),
        ])
    })?;

    let work = (c.rows() * c.cols() * product.batch.count).saturating_mul(product.k().max(16));
    let problem = Problem {
        size: [c.rows(), c.cols()],
        k: product.k(),
        members: product.batch.count,
        is_uneven: !c.is_general() || (is_structured && terms.second.is_none()),
        cores: (work / GRAIN).clamp(1, call.compute_units()),
    };
    // PoCL hands groups to its threads several at a time; with twice as many, each thread gets some.
    let count = if problem.cores == 1 { 1 } else { (2 * problem.cores).min(SPACE / space_for(GRANULE)) };
    let tile = problem.best_tile(count);
    // A term is rounded in its pass, and again for each later pass of both terms.
    let longest_slice = (LONGEST_CHAIN - NARROW.kc) / 2 * WIDE.kc;
    let schedule = Schedule::Workers { count, space: space_for(tile) };
    Ok(Plan { kernel, terms, tile, wanted_slices: problem.slices(tile), longest_slice, schedule })
}
