//! The matrix-product engine, bound by arithmetic.

mod plan;

use bytemuck::{Pod, Zeroable};

use super::MATRIX_CL;
use super::batch::BATCH_CL;
use super::conv::{CONV_CL, Conv};
use super::product::Product;
use super::update;
use crate::device::{Call, Profile, Source};
use crate::error::Result;
use crate::view::{Matrix, Memory, Shape, Type, div_ceil, round_up};
use plan::{CPU_BLOCK, CPU_DEPTH, GPU_DEPTH, Problem};

const OPERANDS_CL: &str = include_str!("operands.cl");
const CPU: Source =
    Source { kernel: "matmul", files: &[BATCH_CL, MATRIX_CL, CONV_CL, OPERANDS_CL, include_str!("cpu.cl")] };
const GPU: Source =
    Source { kernel: "matmul", files: &[BATCH_CL, MATRIX_CL, CONV_CL, OPERANDS_CL, include_str!("gpu.cl")] };

/// `Layout` in `operands.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Layout {
    shape: Shape,
    along_k: i64,
    in_second: i64,
}

impl Layout {
    /// `factor` has the outer index for its rows and k for its columns.
    fn of(factor: Matrix, in_second: bool) -> Self {
        Self { shape: factor.shape, along_k: (!factor.by_columns).into(), in_second: in_second.into() }
    }
}

/// `Args` in `operands.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Args {
    a: [Layout; 2],
    b: [Layout; 2],
    c: Shape,
    conv: Conv,
    terms: i64,
    k: i64,
    tile: [i64; 2],
    tiles: [i64; 2],
    slice: i64,
    slices: i64,
    tasks: i64,
    bundle: i64,
    space_first: i64,
    space_size: i64,
    swapped: i64,
    alpha: f32,
    beta: f32,
}

/// The factors of the first term, and of the second if there is one.
fn terms(product: &Product) -> ([Layout; 2], Option<[Layout; 2]>) {
    let (a, b) = (product.a, product.b.transposed());
    let first = [Layout::of(a, false), Layout::of(b, true)];
    // A symmetric matrix is its stored triangle plus that triangle's mirror image.
    let mirror = |m: Matrix| m.off_diagonal().transposed();
    match () {
        () if product.both_ways => (first, Some([first[1], first[0]])),
        () if a.is_symmetric => (first, Some([Layout::of(mirror(a), false), first[1]])),
        () if b.is_symmetric => (first, Some([first[0], Layout::of(mirror(b), true)])),
        () => (first, None),
    }
}

pub fn run(call: &mut Call, product: Product) -> Result<()> {
    let product = if product.c.by_columns { product.transposed() } else { product };
    let Product { a, b, c, batch, patches, .. } = product;
    let (first, second) = terms(&product);
    let structured = second.is_some() || !a.is_general() || !b.is_general();
    let (source, depth) = call.profile().pick((CPU, CPU_DEPTH), (GPU, GPU_DEPTH));
    let kernel = call.kernel(&source.with(&[
        ("STRUCTURED", structured.into()),
        ("PATCHES", patches.is_some().into()),
        ("DEPTH", depth),
        ("BLOCK", CPU_BLOCK),
    ]))?;

    let k = a.cols();
    let problem = Problem {
        size: [c.rows(), c.cols()],
        k,
        members: batch.count,
        divisible: batch.is_lone(),
        uneven: !c.is_general() || (structured && second.is_none()),
        compute_units: call.compute_units(),
    };
    let plan = match call.profile() {
        Profile::Cpu => problem.plan_for_cpu(),
        Profile::Gpu => problem.plan_for_gpu(kernel.group),
    };
    let slice = round_up(div_ceil(k, plan.slices).max(1), depth);
    let slices = div_ceil(k, slice).max(1);
    let tiles = [div_ceil(c.rows(), plan.tile[0]), div_ceil(c.cols(), plan.tile[1])];
    let tasks = tiles[0] * tiles[1] * slices * batch.count;
    let groups = plan.workers.map_or(tasks, |workers| workers.min(2 * tasks - 1));
    let space = call.scratch(Type::F32, groups * plan.space);

    update::through_slices(call, slices, (product.alpha, product.beta, c), |call, (alpha, beta, c)| {
        let other = second.unwrap_or(first);
        let args = Args {
            a: [first[0], other[0]],
            b: [first[1], other[1]],
            c: c.shape,
            conv: patches.unwrap_or(Conv::zeroed()),
            terms: 1 + i64::from(second.is_some()),
            k,
            tile: plan.tile,
            tiles,
            slice,
            slices,
            tasks,
            bundle: div_ceil(tasks, 16 * groups),
            space_first: space.offset as i64,
            space_size: plan.space,
            swapped: batch.swapped.into(),
            alpha,
            beta,
        };
        let memory = [a.memory, b.memory, c.memory, batch.members, space.memory, Memory::Counter];
        call.launch(&kernel, groups, &memory[..call.profile().pick(6, 4)], &args);
    })
}
