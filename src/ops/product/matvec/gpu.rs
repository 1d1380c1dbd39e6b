//! Plans a few vectors times a matrix on a GPU.

use crate::device::{Call, File, Source, cl_file};
use crate::error::Result;
use crate::ops::MATRIX_CL;
use crate::ops::batch::BATCH_CL;
use crate::ops::epilogue::EPILOGUE_CL;
use crate::ops::product::description::Product;
use crate::ops::product::split_k::TEAM_CL;
use crate::ops::product::tasks::{DECLARATIONS, LOADERS_CL, LONGEST_CHAIN, Plan, Schedule, TASKS_CL};
use crate::ops::product::terms::{Term, Terms};
use crate::view::{div_ceil, power_of_two};

const fn files(walker: File) -> [File; 8] {
    [BATCH_CL, MATRIX_CL, EPILOGUE_CL, TASKS_CL, LOADERS_CL, TEAM_CL, cl_file!("ops/product/matvec/gpu.cl"), walker]
}

static ALONG: Source =
    Source { kernel: "matvec", declarations: DECLARATIONS, files: &files(cl_file!("ops/product/matvec/gpu_along.cl")) };
static ACROSS: Source = Source {
    kernel: "matvec",
    declarations: DECLARATIONS,
    files: &files(cl_file!("ops/product/matvec/gpu_across.cl")),
};

const GROUP: i64 = 128;
/// An item asks for this many 16-byte words before it uses any: one vector from each of several lines.
const WORDS: i64 = 4;
/// The items that keep a compute unit's share of the memory busy.
const ITEMS_PER_UNIT: i64 = 1024;
/// So many neighbouring items should read contiguous words: 256 bytes.
const NEIGHBOURS: i64 = 16;
/// Bounds the time that one group takes.
const LONGEST_SLICE: i64 = 1 << 16;

/// One plan for each term: the two of a symmetric matrix are read in different ways.
pub fn plans(call: &Call, product: &Product) -> Result<Vec<Plan>> {
    Terms::of(product).iter().map(|term| plan(call, product, term)).collect()
}

/// A team of items shares k for one run of outputs. Teams grow until the device is full, and then k is sliced.
fn plan(call: &Call, product: &Product, term: Term) -> Result<Plan> {
    let (is_along, vectors, lanes) = (term.b.along_k == 1, power_of_two(product.c.rows()), call.profile().lanes());
    let lines = WORDS * 16 / (lanes * product.b.ty().bytes());
    let kernel = call.kernel(|_| {
        let defines = [
            ("ALONG", is_along.into()),
            ("VECTORS", vectors.into()),
            ("A_TYPE", product.a.ty().into()),
            ("B_TYPE", product.b.ty().into()),
            ("LINES", lines.into()),
        ];
        if is_along { &ALONG } else { &ACROSS }.with(&defines).in_groups_of(GROUP)
    })?;

    // What an item takes at a time, of the outputs and of k.
    let (run, step) = if is_along { (lines, lanes) } else { (lanes, lines) };
    let runs = div_ceil(product.c.cols(), run);
    let steps = div_ceil((term.b.reach().iter().sum::<i64>() + run).min(product.k()), step).max(1);
    let sharers = div_ceil(ITEMS_PER_UNIT * call.compute_units(), runs * product.batch.count).min(steps);
    // Neighbours are in one team along a line, and in different teams across lines.
    let team = if is_along {
        power_of_two(sharers.max(NEIGHBOURS).min(steps)).min(kernel.group)
    } else {
        power_of_two(sharers).min(kernel.group / power_of_two(runs).min(NEIGHBOURS)).max(1)
    };
    // A second launch pays only if each item of the first has something to read, and along a line, several steps.
    let wanted_slices = (sharers / team).min(steps / (team * if is_along { 4 } else { 1 }));
    Ok(Plan {
        terms: Terms::only(term),
        tile: [vectors, run * kernel.group / team],
        wanted_slices,
        longest_slice: (LONGEST_CHAIN * team).min(LONGEST_SLICE),
        schedule: Schedule::Teams(team),
        kernel,
    })
}
