//! The row-wise engine: a team reduces a row once or twice, and then writes it, in one launch. A row is all the
//! elements that differ only along the chosen axes.

use super::teams::*;
use crate::device::{Call, File, Profile, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::view::{Axis, Nest, PerOperand, Tensor, div_ceil};

const fn files(passes: File, walker: File) -> [File; 6] {
    [TEAMS_CPU_CL, TEAMS_GPU_CL, TEAMS_CL, cl_file!("ops/rows/passes.cl"), passes, walker]
}

const fn source(kernel: &'static str, files: &'static [File]) -> Source {
    Source { kernel, declarations: &[RowsArgs::declare], files }
}

const ALONG_CL: File = cl_file!("ops/rows/along.cl");
const ACROSS_CL: File = cl_file!("ops/rows/across_cpu.cl");
const SOFTMAX_CL: File = cl_file!("ops/rows/softmax.cl");
const NORMALIZE_CL: File = cl_file!("ops/rows/normalize.cl");

/// Each operation's vectors run along a row, or across rows.
static SOFTMAX: [Source; 2] =
    [source("softmax", &files(SOFTMAX_CL, ALONG_CL)), source("softmax", &files(SOFTMAX_CL, ACROSS_CL))];
static NORMALIZE: [Source; 2] = [
    source("normalize_rows", &files(NORMALIZE_CL, ALONG_CL)),
    source("normalize_rows", &files(NORMALIZE_CL, ACROSS_CL)),
];

/// A processor gathers shorter rows side by side in less time than it takes to finish each on its own.
const SHORTEST_LINE: i64 = 32;
/// It keeps rows of up to this length on its stack. If it can turn them, that is quicker than either way.
const STAGED: i64 = 128;

/// The places of the input and the output in a nest.
const X: usize = 0;
const Z: usize = 2;

kernel_struct! {
    struct RowsArgs {
        first_group: i64,
        teams: Teams,
        first: PerOperand,
        /// The loops around a band of `width` rows, which are `row_inc` apart. Along rows, the width is 1.
        rows: Loops,
        width: i64,
        row_inc: PerOperand,
        /// A row has `line_count` lines of `n` elements.
        lines: Loops,
        line_count: i64,
        inc: PerOperand,
        n: i64,
        /// Softmax's scale, or a normalisation's epsilon.
        scalar: f32,
        /// 1 over the elements in a row.
        weight: f32,
        first_pass: i32,
        streams: i32,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    Layer,
    Rms,
}

/// The operands all have z's shape.
struct Rows {
    sources: &'static [Source; 2],
    /// A bit for each axis of a row.
    axes: u32,
    scalar: f32,
    first_pass: i32,
    inputs: [Option<Tensor>; 3],
    z: Tensor,
}

/// y = softmax(scale x + mask).
pub fn softmax(call: &mut Call, axis: usize, scale: f32, x: Tensor, mask: Option<Tensor>, y: Tensor) -> Result<()> {
    Rows { sources: &SOFTMAX, axes: 1 << axis, scalar: scale, first_pass: 0, inputs: [Some(x), mask, None], z: y }
        .run(call)
}

/// y = normalised(x) gain + bias.
pub fn normalize(
    call: &mut Call, (kind, axes, epsilon): (Norm, u32, f32), x: Tensor, [gain, bias]: [Option<Tensor>; 2], y: Tensor,
) -> Result<()> {
    let inputs = [Some(x), gain, bias];
    // The first pass finds the mean.
    Rows { sources: &NORMALIZE, axes, scalar: epsilon, first_pass: (kind == Norm::Rms).into(), inputs, z: y }.run(call)
}

impl Rows {
    fn run(self, call: &mut Call) -> Result<()> {
        let Self { sources, axes, scalar, first_pass, inputs: inputs @ [x, y, w], z } = self;
        if z.is_empty() {
            return Ok(());
        }
        let operands = [x.as_ref(), y.as_ref(), Some(&z), w.as_ref()];
        let (rows, lines) = Nest::split(operands, axes);
        let [mut rows, mut lines] = [rows, lines].map(|nest| nest.ordered_by(Z).merged());
        let lanes = call.profile().lanes();
        let (row_len, line) = (lines.count(), lines.take_line(lanes));
        let is_across = call.profile() == Profile::Cpu
            && rows.axes.last().is_some_and(|band| {
                let lies_closer = band.strides[X].abs() == 1 && line.strides[X].abs() > 1;
                let is_quick = |(i, operand): (usize, &Option<&Tensor>)| match (i, operand) {
                    (X | Z, Some(operand)) => operand.ty().bytes() == 2 && line.strides[i] == 1,
                    _ => band.strides[i].abs() <= 1,
                };
                let is_turned = row_len == line.size && row_len <= STAGED && operands.iter().enumerate().all(is_quick);
                band.size >= lanes && (line.size < SHORTEST_LINE || lies_closer || is_turned)
            });
        let band = if is_across { rows.take_innermost() } else { Axis::ONCE };

        let kernel = call.kernel(|_| {
            let types = operands.map(|operand| operand.map(Tensor::ty).into());
            let types = [("X_TYPE", types[0]), ("Y_TYPE", types[1]), ("Z_TYPE", types[2]), ("W_TYPE", types[3])];
            sources[usize::from(is_across)].with(&types).and("ACROSS", is_across).and("STAGED", STAGED)
        })?;
        let (tasks, elements) = (rows.count() * div_ceil(band.size, lanes), row_len * band.size.min(lanes));
        let (teams, grid) = Teams::new(call, &kernel, team_for(&kernel, line.size), tasks, elements);
        let args = RowsArgs {
            first_group: 0,
            teams,
            first: std::array::from_fn(|operand| rows.first[operand] + lines.first[operand]),
            rows: Loops::from(&rows),
            width: band.size,
            row_inc: band.strides,
            lines: Loops::from(&lines),
            line_count: lines.count(),
            inc: line.strides,
            n: line.size,
            scalar,
            weight: 1.0 / row_len as f32,
            first_pass,
            streams: should_stream(&z, Z, line, &inputs).into(),
        };
        // z stands in for what is absent.
        let memory = operands.map(|operand| operand.unwrap_or(&z).memory());
        call.launch_grid(&kernel, grid, &memory, |first_group| RowsArgs { first_group, ..args });
        Ok(())
    }
}
