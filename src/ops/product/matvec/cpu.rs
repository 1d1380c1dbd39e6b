//! Plans a few vectors times a matrix on a processor.

use crate::device::{Call, File, Source, cl_file};
use crate::error::Result;
use crate::ops::batch::BATCH_CL;
use crate::ops::epilogue::EPILOGUE_CL;
use crate::ops::product::description::Product;
use crate::ops::product::tasks::{DECLARATIONS, LONGEST_CHAIN, Plan, Schedule, TASKS_CL};
use crate::ops::product::terms::{Term, Terms};
use crate::ops::{MATRIX_CL, MATRIX_CPU_CL};
use crate::view::{MAX_SIZE, Shape, Type, div_ceil, power_of_two, round_up};

const fn files(core: File) -> [File; 7] {
    [BATCH_CL, MATRIX_CL, MATRIX_CPU_CL, EPILOGUE_CL, TASKS_CL, super::SUMS_CL, core]
}

const fn source(files: &'static [File]) -> Source {
    Source { kernel: "matvec", declarations: DECLARATIONS, files }
}

static DENSE: Source = source(&files(cl_file!("ops/product/matvec/dense.cl")));
static TRIANGULAR: Source = source(&files(cl_file!("ops/product/matvec/triangular.cl")));
static SYMMETRIC: Source = source(&files(cl_file!("ops/product/matvec/symmetric.cl")));
static BAND: Source = source(&files(cl_file!("ops/product/matvec/band.cl")));

/// The fewest multiply-adds that are worth a work-group of their own, and a second launch.
const GRAIN: i64 = 32 << 10;
const SECOND_LAUNCH: i64 = 16 * GRAIN;
/// The sums that stay in the first-level cache.
const NEAR_SUMS: i64 = 4096;

/// The dense core: the floats on its stack for the sums and for the widened vectors.
const DENSE_SUMS: i64 = 16 << 10;
const DENSE_X_FLOATS: i64 = 16 << 10;
/// Four lines of this many halves fill a page.
const FAR_LINE: i64 = 512;
/// The columns that the symmetric core has room for.
const SYMMETRIC_SPAN: i64 = 32 << 10;
/// The band core: the most diagonals, and the outputs for which they are turned at a time.
const BAND_DIAGONALS: i64 = 48;
const BAND_RUN: i64 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Core {
    Band,
    Dense,
    Symmetric,
    /// Any structure, one term at a time.
    Triangular,
}

impl Core {
    /// The best first.
    pub const ALL: [Self; 4] = [Self::Dense, Self::Band, Self::Symmetric, Self::Triangular];

    pub fn takes(self, product: &Product) -> bool {
        let (b, Shape { below, above, skew, .. }) = (product.b, product.b.shape());
        match self {
            Self::Dense => b.is_general(),
            _ if b.ty() != Type::F16 => false,
            Self::Band => skew == 0 && below.min(above) >= -1 && below.max(0) + above.max(0) < BAND_DIAGONALS,
            Self::Symmetric => b.is_symmetric() && (b.cols() <= SYMMETRIC_SPAN || is_narrow(product)),
            Self::Triangular => true,
        }
    }

    /// The band core is slow at a band's two ends, which have to be a small part of it.
    pub fn suits(self, product: &Product) -> bool {
        let Shape { lines, below, above, .. } = product.b.shape();
        self.takes(product) && (self != Self::Band || lines >= 16 * (below + above))
    }

    pub fn plans(self, call: &Call, product: &Product) -> Result<Vec<Plan>> {
        match self {
            Self::Dense => Ok(vec![dense(call, product)?]),
            Self::Band => Ok(vec![band(call, product)?]),
            Self::Symmetric => Ok(vec![symmetric(call, product)?]),
            Self::Triangular => Terms::of(product).iter().map(|term| triangular(call, product, term)).collect(),
        }
    }
}

/// The terms in each output.
fn length(product: &Product, terms: Terms) -> i64 {
    (terms.reach().iter().sum::<i64>() + 1).clamp(0, product.k())
}

/// How many groups to cut `work` multiply-adds into. Each core gets many, because PoCL deals few of them out unevenly.
fn groups_for(call: &Call, product: &Product, work: i64) -> i64 {
    (work / GRAIN).clamp(1, div_ceil(32 * call.compute_units(), product.batch.count))
}

/// The tile and the slices, for tasks of `rows` and at most `longest` outputs. Lines that run along k give one output each, so tasks take
/// few of them. Across, a task's outputs are also the length of each contiguous read. From memory short ones are slow,
/// so there k is sliced instead.
fn cut(call: &Call, product: &Product, term: Term, [rows, longest]: [i64; 2]) -> ([i64; 2], i64) {
    let (outputs, length) = (product.c.cols(), length(product, Terms::only(term)));
    let elements = outputs * length;
    let groups = groups_for(call, product, elements.saturating_mul(div_ceil(rows, 4)));
    let may_slice = 2 * length > product.k();
    let shortest = match term.b.along_k == 0 && may_slice {
        true if elements > 64 * GRAIN => longest,
        true => 128,
        // Each task widens the vectors again.
        false if rows > 1 => 64,
        false => 16,
    };
    let runs = div_ceil(outputs, (outputs / groups).clamp(shortest.min(longest), longest));
    let tasks = runs * product.batch.count;
    let is_worth_slicing = may_slice && elements > SECOND_LAUNCH && tasks < 4 * call.compute_units().max(groups / 8);
    // A slice's sums are written and read again, which should be little beside reading the slice.
    let slices = if is_worth_slicing { (groups / runs).min(length / (64 * rows)) } else { 1 };
    ([rows, round_up(div_ceil(outputs, runs), 16)], slices)
}

fn dense(call: &Call, product: &Product) -> Result<Plan> {
    let terms = Terms::of(product);
    let is_along = terms.first.b.along_k == 1;
    let kernel = call.kernel(|_| {
        DENSE.with(&[
            ("ALONG", is_along.into()),
            ("B_TYPE", product.b.ty().into()),
            ("SUMS", DENSE_SUMS.into()),
            ("X_FLOATS", DENSE_X_FLOATS.into()),
            ("FAR_LINE", FAR_LINE.into()),
        ])
    })?;
    let rows = product.c.rows();
    let longest = ((DENSE_SUMS / rows / 16 - 2) * 16).min(NEAR_SUMS);
    let (tile, wanted_slices) = cut(call, product, terms.first, [rows, longest]);
    // Along a line there are 8 chains or more, and each block of k starts new ones.
    let longest_slice = if is_along { LONGEST_CHAIN * 128 } else { LONGEST_CHAIN };
    Ok(Plan { kernel, terms, tile, wanted_slices, longest_slice, schedule: Schedule::Groups })
}

fn triangular(call: &Call, product: &Product, term: Term) -> Result<Plan> {
    let (is_along, vectors) = (term.b.along_k == 1, power_of_two(product.c.rows()));
    let kernel = call.kernel(|_| {
        TRIANGULAR.with(&[
            ("ALONG", is_along.into()),
            ("VECTORS", vectors.into()),
            ("A_TYPE", product.a.ty().into()),
            ("SUMS", NEAR_SUMS.into()),
        ])
    })?;
    let (tile, wanted_slices) = cut(call, product, term, [vectors, NEAR_SUMS / vectors]);
    // Along a line there are 8 chains or more. Across, the terms of several lines join the sum together.
    let longest_slice = LONGEST_CHAIN * if is_along { 8 } else { 2 };
    Ok(Plan { kernel, terms: Terms::only(term), tile, wanted_slices, longest_slice, schedule: Schedule::Groups })
}

/// Whether a symmetric band is best cut between outputs. A task then also reads the lines within reach of its own.
fn is_narrow(product: &Product) -> bool {
    let reach = Terms::of(product).reach()[0];
    16 * reach <= SYMMETRIC_SPAN && 16 * reach <= product.c.cols()
}

fn symmetric(call: &Call, product: &Product) -> Result<Plan> {
    let kernel = call.kernel(|_| SYMMETRIC.with(&[("SPAN", SYMMETRIC_SPAN.into())]))?;
    let (terms, n) = (Terms::of(product), product.c.cols());
    let work = n * length(product, terms);
    let groups = groups_for(call, product, work).min(8 * call.compute_units());
    let (outputs, wanted_slices) = match is_narrow(product) {
        true => (div_ceil(n, groups).max(4 * terms.reach()[0]).min(SYMMETRIC_SPAN / 2), 1),
        false => (n, if work > SECOND_LAUNCH { groups } else { 1 }),
    };
    // Four lines join a column's sum together.
    let longest_slice = if is_narrow(product) { MAX_SIZE } else { 3 * LONGEST_CHAIN };
    Ok(Plan {
        kernel,
        terms,
        tile: [1, round_up(outputs, 16)],
        wanted_slices,
        longest_slice,
        schedule: Schedule::Groups,
    })
}

fn band(call: &Call, product: &Product) -> Result<Plan> {
    let kernel = call.kernel(|_| BAND.with(&[("DIAGONALS", BAND_DIAGONALS.into()), ("RUN", BAND_RUN.into())]))?;
    let (terms, outputs) = (Terms::of(product), product.c.cols());
    let groups = groups_for(call, product, outputs * (length(product, terms) + 8));
    let tile = [1, round_up(div_ceil(outputs, groups), BAND_RUN)];
    Ok(Plan { kernel, terms, tile, wanted_slices: 1, longest_slice: MAX_SIZE, schedule: Schedule::Groups })
}
