//! The row-wise engine: a team reduces a row once or twice, and then writes it, in one launch. A row is all the
//! elements that differ only along the chosen axes.

use super::teams::*;
use crate::device::{Call, File, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::view::{Nest, PerOperand, Tensor};

const fn files(passes: File) -> [File; 6] {
    [TEAMS_CPU_CL, TEAMS_GPU_CL, TEAMS_CL, cl_file!("ops/rows/passes.cl"), passes, cl_file!("ops/rows/rows.cl")]
}

static SOFTMAX: Source =
    Source { kernel: "softmax", declarations: &[RowsArgs::declare], files: &files(cl_file!("ops/rows/softmax.cl")) };
static NORMALIZE: Source = Source {
    kernel: "normalize_rows",
    declarations: &[RowsArgs::declare],
    files: &files(cl_file!("ops/rows/normalize.cl")),
};

/// The output's place in a nest.
const Z: usize = 2;

kernel_struct! {
    struct RowsArgs {
        first_group: i64,
        teams: Teams,
        first: PerOperand,
        rows: Loops,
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
    source: &'static Source,
    /// A bit for each axis of a row.
    axes: u32,
    scalar: f32,
    first_pass: i32,
    inputs: [Option<Tensor>; 3],
    z: Tensor,
}

/// y = softmax(scale x + mask).
pub fn softmax(call: &mut Call, axis: usize, scale: f32, x: Tensor, mask: Option<Tensor>, y: Tensor) -> Result<()> {
    Rows { source: &SOFTMAX, axes: 1 << axis, scalar: scale, first_pass: 0, inputs: [Some(x), mask, None], z: y }
        .run(call)
}

/// y = normalised(x) gain + bias.
pub fn normalize(
    call: &mut Call, (kind, axes, epsilon): (Norm, u32, f32), x: Tensor, [gain, bias]: [Option<Tensor>; 2], y: Tensor,
) -> Result<()> {
    let inputs = [Some(x), gain, bias];
    // The first pass finds the mean.
    Rows { source: &NORMALIZE, axes, scalar: epsilon, first_pass: (kind == Norm::Rms).into(), inputs, z: y }.run(call)
}

impl Rows {
    fn run(self, call: &mut Call) -> Result<()> {
        let Self { source, axes, scalar, first_pass, inputs: inputs @ [x, y, w], z } = self;
        if z.is_empty() {
            return Ok(());
        }
        let operands = [x.as_ref(), y.as_ref(), Some(&z), w.as_ref()];
        let kernel = call.kernel(|_| {
            let types = operands.map(|operand| operand.map(Tensor::ty).into());
            source.with(&[("X_TYPE", types[0]), ("Y_TYPE", types[1]), ("Z_TYPE", types[2]), ("W_TYPE", types[3])])
        })?;

        let (rows, lines) = Nest::split(operands, axes);
        let [rows, mut lines] = [rows, lines].map(|nest| nest.ordered_by(Z).merged());
        let (row_len, line) = (lines.count(), lines.take_line(call.profile().lanes()));
        let (teams, grid) = Teams::new(call, &kernel, team_for(&kernel, line.size), rows.count(), row_len);
        let args = RowsArgs {
            first_group: 0,
            teams,
            first: std::array::from_fn(|operand| rows.first[operand] + lines.first[operand]),
            rows: Loops::from(&rows),
            lines: Loops::from(&lines),
            line_count: lines.count(),
            inc: line.strides,
            n: line.size,
            scalar,
            weight: 1.0 / row_len as f32,
            first_pass,
            streams: should_stream(&z, Z, line, &inputs).into(),
        };
        // Some drivers refuse NULL, so z stands in for what is absent.
        let memory = operands.map(|operand| operand.unwrap_or(&z).memory());
        call.launch_grid(&kernel, grid, &memory, |first_group| RowsArgs { first_group, ..args });
        Ok(())
    }
}
