//! The reduce engine: a vector, or two, to one number, in an order that depends on the length alone.

use bytemuck::{Pod, Zeroable};

use crate::device::{Call, Source};
use crate::error::*;
use crate::view::{Memory, Type, Vector, div_ceil, power_of_two};

const SUMS: Source = Source { kernel: "sum", files: &[include_str!("sums.cl"), include_str!("reduce.cl")] };
const EXTREMES: Source = Source { kernel: "extreme", files: &[include_str!("extremes.cl"), include_str!("reduce.cl")] };

/// Bounds the scratch, at 8 bytes a group.
const MAX_GROUPS: i64 = 2048;
/// A CPU reads this many of the smallest units in the time that a second launch takes, unless it gathers.
const MIN_SHARE: i64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    Asum,
    Nrm2,
    NormInf,
    Amax,
    Amin,
    Argmax,
    Argmin,
}

impl Reduction {
    pub const ALL: [Self; 8] =
        [Self::Sum, Self::Asum, Self::Nrm2, Self::NormInf, Self::Amax, Self::Amin, Self::Argmax, Self::Argmin];
}

/// `Args` in `reduce.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Args {
    first: [i64; 2],
    inc: [i64; 2],
    n: i64,
    depth: i64,
    units: i64,
    span: i64,
    merging: i64,
    partials_first: i64,
    result_first: i64,
    result_bytes: i64,
}

pub fn reduce(call: &mut Call, reduction: Reduction, x: Vector, result: Vector) -> Result<()> {
    if result.ty == Type::U32 && x.len - 1 > u32::MAX.into() {
        let cause = format_args!(" is HALFCL_U32, which cannot hold an index up to {}", x.len - 1);
        return Err(Error::about("index_type", HALFCL_INVALID_TYPE, cause));
    }
    let operation = match reduction {
        Reduction::Sum => (SUMS, "OP_SUM"),
        Reduction::Asum => (SUMS, "OP_ASUM"),
        Reduction::Nrm2 => (SUMS, "OP_NRM2"),
        Reduction::NormInf => (EXTREMES, "OP_NORM_INF"),
        Reduction::Amax => (EXTREMES, "OP_AMAX"),
        Reduction::Amin => (EXTREMES, "OP_AMIN"),
        Reduction::Argmax => (EXTREMES, "OP_ARGMAX"),
        Reduction::Argmin => (EXTREMES, "OP_ARGMIN"),
    };
    // The extreme of one repeated element is its first.
    let n = if x.inc == 0 && operation.0.kernel == EXTREMES.kernel { 1 } else { x.len };
    run(call, operation, n, [x, Vector::NONE], result)
}

pub fn dot(call: &mut Call, x: Vector, y: Vector, result: Vector) -> Result<()> {
    // Products commute, so the two mixed cases are one program.
    let vectors = if x.ty.bytes() <= y.ty.bytes() { [x, y] } else { [y, x] };
    run(call, (SUMS, "OP_DOT"), x.len, vectors, result)
}

fn run(call: &mut Call, operation: (Source, &'static str), n: i64, [x, y]: [Vector; 2], result: Vector) -> Result<()> {
    let kernel = call.kernel(&operation.0.with(&[
        (operation.1, 1),
        ("X_SIZE", x.element_bytes()),
        ("Y_SIZE", y.element_bytes()),
    ]))?;
    let wanted_groups = (call.profile().pick(32, 16) * call.compute_units()).min(MAX_GROUPS);
    // `STREAMS` times `TILE`, and `MAX_DEPTH`, in the kernel.
    let (smallest_unit, max_depth) = call.profile().pick((4 * 2048, 32), (256 * kernel.group, 1));
    let least = if x.inc.abs().max(y.inc.abs()) > 2 { 1 } else { call.profile().pick(MIN_SHARE, 1) };
    // A power of two, so that each group's share is a whole subtree.
    let share = power_of_two(div_ceil(n, smallest_unit * wanted_groups)).max(least);
    let depth = share.min(max_depth).min(power_of_two(div_ceil(n, smallest_unit)));
    let (units, span) = (div_ceil(n, smallest_unit * depth).max(1), share / depth);
    let groups = div_ceil(units, span);

    let partials = if groups > 1 { call.scratch(Type::U64, groups).vector(groups, 1)? } else { Vector::NONE };
    let memory: [Memory; 4] = [x.memory, y.memory, partials.memory, result.memory];
    let args = Args {
        first: [x.first, y.first],
        inc: [x.inc, y.inc],
        n,
        depth,
        units,
        span,
        merging: 0,
        partials_first: partials.first,
        result_first: result.first,
        result_bytes: result.ty.bytes(),
    };
    call.launch(&kernel, groups, &memory, &args);
    if groups > 1 {
        // A launch of its own, because OpenCL promises no order between work-groups.
        let units = div_ceil(groups, kernel.group);
        call.launch(&kernel, 1, &memory, &Args { units, span: units, merging: groups, ..args });
    }
    Ok(())
}
