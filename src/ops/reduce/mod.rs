//! The reduce engine: a vector, or two, to one number, in an order that depends on the length alone.

pub mod tensor;

use super::access::Access;
use crate::device::{Call, ELEMENT_WORK, File, Grid, Profile, Source, cl_file, enumeration};
use crate::error::*;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::view::{Type, Vector, div_ceil, power_of_two};

const fn files(operations: File) -> [File; 5] {
    [
        cl_file!("ops/reduce/order.cl"),
        operations,
        cl_file!("ops/reduce/cpu.cl" for Cpu),
        cl_file!("ops/reduce/gpu.cl" for Gpu),
        cl_file!("ops/reduce/reduce.cl"),
    ]
}

const DECLARATIONS: &[fn(&mut Vec<String>)] = &[Access::declare, ReduceArgs::declare];
static SUMS: Source =
    Source { kernel: "sum", declarations: DECLARATIONS, files: &files(cl_file!("ops/reduce/sums.cl")) };
static EXTREMES: Source =
    Source { kernel: "extreme", declarations: DECLARATIONS, files: &files(cl_file!("ops/reduce/extremes.cl")) };

/// The sizes in `order.cl`. They decide the bits of a sum, so they are the same on every device.
const COLUMNS: i64 = 64;
const ROWS: i64 = 8;
const CHAINS: i64 = 4;
const BLOCK: i64 = CHAINS * ROWS * COLUMNS;

/// The partials that an item merges at a time.
const MERGED: i64 = 8;
/// Bounds the scratch, at 8 bytes a group.
const MAX_GROUPS: i64 = 8192;
/// More would keep a slow GPU in one launch for too long.
const MAX_GROUP_ELEMENTS: i64 = 1 << 24;

/// How a profile's walker cuts the blocks up. A unit is `streams` times up to `max_depth` tiles.
struct Walk {
    tile: i64,
    streams: i64,
    max_depth: i64,
    groups_per_compute_unit: i64,
}

const CPU_WALK: Walk = Walk { tile: BLOCK, streams: 4, max_depth: 32, groups_per_compute_unit: 32 };
/// A tile has a vector of chains for each of `GPU_GROUP` items, so 2^20 elements are 256 groups.
const GPU_WALK: Walk = Walk { tile: 2 * BLOCK, streams: 1, max_depth: 16, groups_per_compute_unit: 32 };
const GPU_GROUP: i64 = 64;

enumeration! {
    pub enum Reduction {
        Sum = "OP_SUM",
        Asum = "OP_ASUM",
        Nrm2 = "OP_NRM2",
        Dot = "OP_DOT",
        NormInf = "OP_NORM_INF",
        Amax = "OP_AMAX",
        Amin = "OP_AMIN",
        Argmax = "OP_ARGMAX",
        Argmin = "OP_ARGMIN",
    }
}

impl Reduction {
    fn adds(self) -> bool {
        matches!(self, Self::Sum | Self::Asum | Self::Nrm2 | Self::Dot)
    }
}

kernel_struct! {
    struct ReduceArgs {
        first_group: i64,
        /// For x and y: the index of element 0, and the increment.
        first: [i64; 2],
        inc: [i64; 2],
        n: i64,
        /// A group takes `span` of the units.
        units: i64,
        span: i64,
        /// In the second launch, how many partials the first one left, from this byte of the scratch on.
        merging: i64,
        partials_start: i64,
        result_first: i64,
        result_type: i64,
        depth: i32,
        access: i32,
    }
}

/// Reduces one vector. `Dot` takes it with itself.
pub fn reduce(call: &mut Call, reduction: Reduction, x: Vector, result: Vector) -> Result<()> {
    if result.ty() == Type::U32 && x.len() - 1 > u32::MAX.into() {
        let cause = format_args!(" is HALFCL_U32, which cannot hold an index up to {}", x.len() - 1);
        return Err(Error::about("index_type", HALFCL_INVALID_TYPE, cause));
    }
    // The extreme of one repeated element is its first.
    let n = if x.inc() == 0 && !reduction.adds() { 1 } else { x.len() };
    run(call, reduction, n, (x, (reduction == Reduction::Dot).then_some(x)), result)
}

pub fn dot(call: &mut Call, x: Vector, y: Vector, result: Vector) -> Result<()> {
    // Products commute, so the two mixed cases are one program.
    let (x, y) = if x.ty().bytes() <= y.ty().bytes() { (x, y) } else { (y, x) };
    run(call, Reduction::Dot, x.len(), (x, Some(y)), result)
}

/// A group takes `span` units of `depth` tiles in each stream. Both are powers of two, so its share is a whole subtree.
struct Cut {
    depth: i64,
    span: i64,
    units: i64,
}

impl Walk {
    /// Gives each compute unit its groups, each with at least `least_share` of the smallest units.
    fn cut(&self, n: i64, compute_units: i64, least_share: i64) -> Cut {
        let smallest_unit = self.streams * self.tile;
        let groups = (self.groups_per_compute_unit * compute_units).max(n / MAX_GROUP_ELEMENTS).min(MAX_GROUPS);
        let share = power_of_two(div_ceil(n, smallest_unit * groups)).max(least_share);
        let depth = share.min(self.max_depth).min(power_of_two(div_ceil(n, smallest_unit)));
        Cut { depth, span: share / depth, units: div_ceil(n, smallest_unit * depth).max(1) }
    }
}

fn access_to(vectors: [Vector; 2]) -> Access {
    if vectors.iter().any(|v| v.inc() != 1) {
        Access::Strided
    } else if vectors.iter().all(|v| v.first() * v.ty().bytes() % 16 == 0) {
        Access::Aligned
    } else {
        Access::Shifted
    }
}

fn run(call: &mut Call, reduction: Reduction, n: i64, (x, y): (Vector, Option<Vector>), result: Vector) -> Result<()> {
    let walk = call.profile().pick(CPU_WALK, GPU_WALK);
    let kernel = call.kernel(|_| {
        let defines = [
            (reduction.name(), true.into()),
            ("X_TYPE", x.ty().into()),
            ("Y_TYPE", y.map(Vector::ty).into()),
            ("COLUMNS", COLUMNS.into()),
            ("ROWS", ROWS.into()),
            ("CHAINS", CHAINS.into()),
            ("MERGED", MERGED.into()),
            ("TILE", walk.tile.into()),
            ("STREAMS", walk.streams.into()),
            ("MAX_DEPTH", walk.max_depth.into()),
        ];
        if reduction.adds() { &SUMS } else { &EXTREMES }.with(&defines).in_groups_of(GPU_GROUP)
    })?;

    let vectors = [x, y.unwrap_or(x)];
    // A processor reads eight of its smallest units in the time that a second launch takes, unless it gathers.
    let is_quick = call.profile() == Profile::Cpu && vectors.iter().all(|v| v.inc().abs() <= 2);
    let Cut { depth, span, units } = walk.cut(n, call.compute_units(), if is_quick { 8 } else { 1 });
    let groups = div_ceil(units, span);
    // A lone group leaves no partial, and any buffer will do in the scratch's place.
    let partials = if groups > 1 { call.scratch(Type::U64, groups).vector(groups, 1)? } else { result };

    let buffers = [Some(x), y, Some(partials), Some(result)];
    // An empty vector may have no buffer.
    let memory: Vec<_> = buffers.into_iter().flatten().map(|v| if v.len() > 0 { v } else { result }.memory()).collect();
    let args = ReduceArgs {
        first_group: 0,
        first: vectors.map(Vector::first),
        inc: vectors.map(Vector::inc),
        n,
        units,
        span,
        merging: 0,
        partials_start: partials.first() * partials.ty().bytes(),
        result_first: result.first(),
        result_type: result.ty().code(),
        depth: depth as i32,
        access: access_to(vectors) as i32,
    };
    let work = span * depth * walk.streams * walk.tile * 2 * ELEMENT_WORK;
    call.launch_grid(&kernel, Grid { groups, work }, &memory, |first_group| ReduceArgs { first_group, ..args });
    if groups > 1 {
        // A launch of its own, because OpenCL promises no order between work-groups.
        let units = div_ceil(groups, kernel.group * MERGED);
        call.launch(&kernel, 1, &memory, &ReduceArgs { units, span: units, merging: groups, ..args });
    }
    Ok(())
}
