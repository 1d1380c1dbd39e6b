//! The matrix-vector engine: a product with up to four columns, bound by reading the matrix.

use bytemuck::{Pod, Zeroable};

use super::MATRIX_CL;
use super::batch::BATCH_CL;
use super::product::Product;
use super::update;
use crate::device::{Call, Profile, Source};
use crate::error::Result;
use crate::view::{Shape, div_ceil, power_of_two, round_up};

const SOURCE: Source = Source { kernel: "matvec", files: &[BATCH_CL, MATRIX_CL, include_str!("matvec.cl")] };

pub const MAX_VECTORS: i64 = 4;

/// The fewest elements that are worth a work-group of their own.
const GRAIN: i64 = 32 << 10;

/// `Args` in `matvec.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Args {
    shapes: [Shape; 3],
    run: i64,
    blocks: i64,
    slice: i64,
    slices: i64,
    team: i64,
    swapped: i64,
    read: i64,
    mirror: [i64; 2],
    alpha: f32,
    beta: f32,
}

/// What the cut into work-groups depends on.
#[derive(Clone, Copy)]
struct Work {
    outputs: i64,
    /// The terms in an output.
    terms: i64,
    across: bool,
    members: i64,
    /// Whether the inner dimension may be cut too.
    divisible: bool,
}

/// A team of `team` items takes `run` outputs and one of `slices` parts of the inner dimension.
struct Cut {
    run: i64,
    team: i64,
    slices: i64,
}

impl Work {
    fn cut_for_cpu(self, compute_units: i64, vectors: i64) -> Cut {
        let elements = self.outputs * self.terms;
        let groups = (elements / GRAIN).clamp(1, div_ceil(32 * compute_units, self.members));
        let longest = 4096 / vectors;
        // Across, a run is also the length of each contiguous read. From memory, short ones are slow.
        let shortest = match self.across && self.divisible {
            true if elements > 64 * GRAIN => longest,
            true => 128,
            false => 16,
        };
        let blocks = div_ceil(self.outputs, (self.outputs / groups).clamp(shortest, longest));
        let slices = if self.divisible && blocks < 4 * compute_units.max(groups / 8) { groups / blocks } else { 1 };
        // A second launch costs about as much as four grains.
        let slices = if elements > 16 * GRAIN { slices.max(1) } else { 1 };
        Cut { run: round_up(div_ceil(self.outputs, blocks), 16), team: 1, slices }
    }

    fn cut_for_gpu(self, compute_units: i64, group: i64) -> Cut {
        let (runs, steps) = (div_ceil(self.outputs, 8), div_ceil(self.terms, 8).max(1));
        let sharers = div_ceil(1024 * compute_units, runs * self.members);
        // Either way, 16 neighbouring items should read 256 contiguous bytes.
        let (fewest, most) = if self.across { (1, group / power_of_two(runs).min(16)) } else { (16, group) };
        let team = power_of_two(sharers.max(fewest).min(steps)).min(most).max(1);
        let slices = if self.divisible { (sharers / team).min(steps / (8 * team)).max(1) } else { 1 };
        Cut { run: 8, team, slices }
    }
}

pub fn run(call: &mut Call, product: Product) -> Result<()> {
    let Product { a, b, c, batch, .. } = product;
    let (along, across) = (a.is_symmetric || !a.by_columns, a.is_symmetric || a.by_columns);
    let vectors = power_of_two(c.cols());
    // Four vectors would cost more to convert again for each pair of lines than the matrix itself.
    let x = update::contiguous(
        call,
        b.transposed(),
        c.rows() * i64::from(batch.is_lone()),
        vectors == MAX_VECTORS && along,
    )?;
    let kernel = call.kernel(&SOURCE.with(&[
        ("ALONG", along.into()),
        ("ACROSS", across.into()),
        ("VECTORS", vectors),
        ("A_SIZE", a.ty.bytes()),
        ("X_SIZE", x.ty.bytes()),
    ]))?;

    let inner = a.cols();
    let terms = ((a.shape.below + a.shape.above + 1) * if a.is_symmetric { 2 } else { 1 }).clamp(0, inner);
    let work = Work {
        outputs: c.rows(),
        terms,
        across,
        members: batch.count,
        divisible: batch.is_lone() && 2 * terms > inner,
    };
    let Cut { run, team, slices } = match call.profile() {
        Profile::Cpu => work.cut_for_cpu(call.compute_units(), vectors),
        Profile::Gpu => work.cut_for_gpu(call.compute_units(), kernel.group),
    };
    let slice = round_up(div_ceil(inner, slices).max(1), 16);
    let slices = div_ceil(inner, slice).max(1);
    let blocks = div_ceil(c.rows(), run * (kernel.group / team));

    let read = if along { terms.min(slice) } else { run };
    let mirror = a.off_diagonal().shape;

    let y = c.transposed().by_rows();
    update::through_slices(call, slices, (product.alpha, product.beta, y), |call, (alpha, beta, y)| {
        let (shapes, swapped, mirror) =
            ([a.shape, x.shape, y.shape], batch.swapped.into(), [mirror.below, mirror.above]);
        let args = Args { shapes, run, blocks, slice, slices, team, swapped, read, mirror, alpha, beta };
        call.launch(&kernel, blocks * slices * batch.count, &[a.memory, x.memory, y.memory, batch.members], &args);
    })
}
