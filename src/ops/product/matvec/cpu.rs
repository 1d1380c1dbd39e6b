//! Plans a few vectors times a matrix on a processor.

use crate::device::{Call, Source, cl_file};
use crate::error::Result;
use crate::ops::batch::BATCH_CL;
use crate::ops::epilogue::EPILOGUE_CL;
use crate::ops::product::description::Product;
use crate::ops::product::tasks::{DECLARATIONS, LONGEST_CHAIN, Plan, Schedule, TASKS_CL};
use crate::ops::product::terms::Terms;
use crate::ops::{MATRIX_CL, MATRIX_CPU_CL};
use crate::view::{div_ceil, power_of_two, round_up};

static SOURCE: Source = Source {
    kernel: "matvec",
    declarations: DECLARATIONS,
    files: &[BATCH_CL, MATRIX_CL, MATRIX_CPU_CL, EPILOGUE_CL, TASKS_CL, cl_file!("ops/product/matvec/cpu.cl")],
};

/// The sums that a task holds: 16 KiB stay in the first-level cache.
const SUMS: i64 = 4096;
/// The fewest elements that are worth a work-group of their own.
const GRAIN: i64 = 32 << 10;

pub fn plan(call: &Call, product: &Product) -> Result<Plan> {
    let terms = Terms::of(product);
    let [across, along] = [0, 1].map(|along_k| terms.iter().any(|term| term.b.along_k == along_k));
    let vectors = power_of_two(product.c.rows());
    let kernel = call.kernel(|_| {
        SOURCE.with(&[
            ("ALONG", along.into()),
            ("ACROSS", across.into()),
            ("VECTORS", vectors.into()),
            ("A_TYPE", product.a.ty().into()),
            ("B_TYPE", product.b.ty().into()),
            ("SUMS", SUMS.into()),
        ])
    })?;

    let (outputs, units, [before, after]) = (product.c.cols(), call.compute_units(), terms.reach());
    let length = (before + after + 1).clamp(0, product.k());
    let elements = outputs * length;
    let groups = (elements / GRAIN).clamp(1, div_ceil(32 * units, product.batch.count));
    let may_slice = 2 * length > product.k();
    let longest = SUMS / vectors;
    // Across, a run of outputs is also the length of each contiguous read. From memory, short ones are slow.
    let shortest = match across && may_slice {
        true if elements > 64 * GRAIN => longest,
        true => 128,
        false => 16,
    };
    let runs = div_ceil(outputs, (outputs / groups).clamp(shortest, longest));
    // A second launch costs about as much as four grains.
    let is_worth_slicing = may_slice && elements > 16 * GRAIN && runs < 4 * units.max(groups / 8);
    Ok(Plan {
        kernel,
        terms,
        tile: [vectors, round_up(div_ceil(outputs, runs), 16)],
        wanted_slices: if is_worth_slicing { groups / runs } else { 1 },
        // Along a line there are 8 chains or more. Across, the terms of several lines join the sum together.
        longest_slice: LONGEST_CHAIN * if across { 2 } else { 8 },
        schedule: Schedule::Groups,
    })
}
