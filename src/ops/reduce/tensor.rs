//! Reductions over some axes of a tensor. A row is all the elements that go into one result.
//!
//! Vectors run along a row, or, if neighbouring rows lie closer together than a row's own elements, across rows. Few
//! long rows are cut into slices, whose partials a second launch merges.

use super::Reduction;
use crate::device::{Call, File, Profile, Source, cl_file, enumeration};
use crate::error::*;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::teams::*;
use crate::view::{Axis, Nest, PerOperand, Tensor, Type, div_ceil, round_up};

const fn source(files: &'static [File]) -> Source {
    Source { kernel: "reduce_axes", declarations: &[Statistic::declare, AxesArgs::declare], files }
}

const fn files(arithmetic: File) -> [File; 6] {
    [
        TEAMS_CPU_CL,
        TEAMS_GPU_CL,
        TEAMS_CL,
        cl_file!("ops/reduce/partials.cl"),
        arithmetic,
        cl_file!("ops/reduce/axes.cl"),
    ]
}

static SUMS: Source = source(&files(cl_file!("ops/reduce/axes_sums.cl")));
static EXTREMES: Source = source(&files(cl_file!("ops/reduce/axes_extremes.cl")));
static LOG_SUM_EXP: Source = source(&files(cl_file!("ops/reduce/axes_log_sum_exp.cl")));

/// The places of the operands in a nest.
const X: usize = 0;
const Y: usize = 1;

/// The vectors of rows that a processor takes side by side. Their chains fit in its first-level cache.
const CPU_STRIP: i64 = 256;
/// An item merges a row's partials one after another.
const MAX_SLICES: i64 = 256;

enumeration! {
    /// In the order of `halfcl_reduce_op`.
    pub enum Statistic {
        Sum = "SUM",
        Mean = "MEAN",
        Max = "MAXIMUM",
        Min = "MINIMUM",
        L1 = "L1",
        L2 = "L2",
        SumSquares = "SUM_SQUARES",
        LogSumExp = "LOG_SUM_EXP",
        Argmax = "ARGMAX",
        Argmin = "ARGMIN",
    }
}

impl Statistic {
    pub fn is_index(self) -> bool {
        matches!(self, Self::Argmax | Self::Argmin)
    }

    pub fn is_extreme(self) -> bool {
        self.is_index() || matches!(self, Self::Max | Self::Min)
    }

    fn source(self) -> &'static Source {
        match self {
            Self::LogSumExp => &LOG_SUM_EXP,
            _ if self.is_extreme() => &EXTREMES,
            _ => &SUMS,
        }
    }

    /// The vector routine that does the same for halves.
    fn on_vectors(self) -> Option<Reduction> {
        match self {
            Self::Sum => Some(Reduction::Sum),
            Self::L1 => Some(Reduction::Asum),
            Self::L2 => Some(Reduction::Nrm2),
            Self::Argmax => Some(Reduction::Argmax),
            Self::Argmin => Some(Reduction::Argmin),
            _ => None,
        }
    }
}

kernel_struct! {
    struct AxesArgs {
        first_group: i64,
        teams: Teams,
        first: PerOperand,
        /// The loops around a band of `width` rows, which are `row_inc` apart. Along rows, the width is 1.
        bands: Loops,
        width: i64,
        row_inc: [i64; 2],
        strips: i64,
        /// A row has `len` elements, in lines of `n`.
        lines: Loops,
        len: i64,
        n: i64,
        inc: i64,
        /// A task takes a `slice` of them. The scratch has a partial for each of `slices` and of `results`.
        slice: i64,
        slices: i64,
        results: i64,
        partials_first: i64,
        result_type: i64,
        statistic: i32,
        merging: i32,
    }
}

/// Reduces x over the axes on which y, of the same rank, has size 1.
pub fn reduce(call: &mut Call, statistic: Statistic, x: Tensor, y: Tensor) -> Result<()> {
    if y.is_empty() {
        return Ok(());
    }
    // The rows of an empty x have no elements, and it may have no buffer. Then y stands in, and is not read.
    let (len, source) = (x.len() / y.len(), if x.is_empty() { y } else { x });
    let reduced = (0..y.rank()).map(|axis| u32::from(y.shape()[axis] == 1) << axis).sum();
    let (rows, lines) = Nest::split([Some(&source), Some(&y.broadcast_to(source.shape())?), None, None], reduced);
    // An index counts in row-major order.
    let mut lines = if statistic.is_index() { lines } else { lines.ordered_by(X) }.merged();
    let mut bands = rows.ordered_by(X).merged();
    lines.first[X] += bands.first[X];

    if let (Some(reduction), Some(whole)) =
        (statistic.on_vectors(), bands.axes.is_empty().then(|| lines.vector(X, &source)).flatten())
        && (x.ty() == Type::F16 && len > 0 && y.ty() != Type::BF16)
    {
        return super::reduce(call, reduction, whole, y.whole_span());
    }

    let (profile, line) = (call.profile(), lines.take_innermost());
    let is_across = bands.axes.last().is_some_and(|&band| lies_across(band, line, x.ty(), profile));
    let band = if is_across { bands.take_innermost() } else { Axis::ONCE };
    let strip = if is_across { profile.pick(CPU_STRIP, 1) } else { 1 };
    let kernel = call.kernel(|_| {
        statistic.source().with(&[("X_TYPE", x.ty().into()), ("ACROSS", is_across.into()), ("STRIP", strip.into())])
    })?;

    let strips = div_ceil(band.size, strip * profile.lanes());
    let (tasks, width) = (bands.count() * strips, band.size.min(strip * profile.lanes()));
    let team = if is_across { 1 } else { team_for(&kernel, line.size) };
    let slice = slice_for(call, tasks * team, len, width, team);
    let slices = div_ceil(len, slice).max(1);
    let partials = if slices > 1 { call.scratch(Type::U64, slices * y.len()).dense(&[slices * y.len()])? } else { y };
    let (teams, grid) = Teams::new(call, &kernel, team, tasks * slices, slice.min(len) * width);
    let args = AxesArgs {
        first_group: 0,
        teams,
        first: [lines.first[X], bands.first[Y], 0, 0],
        bands: Loops::from(&bands),
        width: band.size,
        row_inc: [band.strides[X], band.strides[Y]],
        strips,
        lines: Loops::from(&lines),
        len,
        n: line.size,
        inc: line.strides[X],
        slice,
        slices,
        results: y.len(),
        partials_first: partials.first(),
        result_type: y.ty().code(),
        statistic: statistic as i32,
        merging: 0,
    };
    let memory = [source.memory(), partials.memory(), y.memory()];
    call.launch_grid(&kernel, grid, &memory, |first_group| AxesArgs { first_group, ..args });
    if slices > 1 {
        let (teams, grid) = Teams::new(call, &kernel, 1, tasks, 8 * slices * width);
        call.launch_grid(&kernel, grid, &memory, |first_group| AxesArgs { first_group, teams, merging: 1, ..args });
    }
    Ok(())
}

/// Whether vectors had better run across the rows of `band` than along a `line` of one.
fn lies_across(band: Axis, line: Axis, ty: Type, profile: Profile) -> bool {
    // A processor takes about 100 cycles to finish a row on its own. It turns 16-bit rows, and gathers from floats.
    let shortest_line = if ty == Type::F32 { 64 } else { 256 };
    if profile == Profile::Cpu && line.strides[X] == 1 && line.size < shortest_line && band.size >= profile.lanes() {
        return true;
    }
    let merit = |axis: Axis| (axis.size.min(profile.lanes() / 2), -axis.strides[X].abs());
    merit(band) > merit(line)
}

/// The elements of a row that a task takes: all `len`, unless the `items` that have work would leave the device idle.
/// A task has `width` rows, and a `team` of items.
fn slice_for(call: &Call, items: i64, len: i64, width: i64, team: i64) -> i64 {
    let (items_per_unit, least_per_item) = call.profile().pick((16, 64 << 10), (1024, 256));
    let slices = (items_per_unit * call.compute_units() / items).clamp(1, MAX_SLICES);
    let least = (least_per_item * team / width).max(call.profile().pick(256, 32));
    round_up(div_ceil(len, slices).max(least), 32)
}
