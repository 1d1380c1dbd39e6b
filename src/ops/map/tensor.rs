//! Element-wise work on tensors. What is one vector once its axes are merged takes the vector routine's path.

use super::maths::{Binary, Unary};
use super::permute::permute;
use super::{Constants, GPU_GROUP, Map, Operation};
use crate::convert::Rounding;
use crate::device::{Call, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::teams::*;
use crate::view::{Nest, PerOperand, Tensor, div_ceil, round_up};

static SOURCE: Source = Source {
    kernel: "map_lines",
    declarations: &[LinesArgs::declare],
    files: &[
        cl_file!("ops/map/operands.cl"),
        cl_file!("ops/map/cast.cl"),
        cl_file!("ops/map/power.cl"),
        cl_file!("ops/map/random.cl"),
        cl_file!("ops/map/maths.cl"),
        TEAMS_CPU_CL,
        TEAMS_GPU_CL,
        TEAMS_CL,
        cl_file!("ops/map/lines.cl"),
    ],
};

/// The places of the operands in a nest.
pub(super) const X: usize = 0;
const Y: usize = 1;
pub(super) const Z: usize = 2;

kernel_struct! {
    struct LinesArgs {
        first_group: i64,
        teams: Teams,
        first: PerOperand,
        lines: Loops,
        /// A line has `n` elements, in `chunks` of `chunk`.
        inc: PerOperand,
        n: i64,
        chunk: i64,
        chunks: i64,
        /// For a gather: the table's axis, and the span and type of the indices.
        entries: i64,
        entry_stride: i64,
        indices: [i64; 2],
        index_type: i64,
        mode: i32,
        streams: i32,
    }
}

/// A map of tensors that all have z's shape.
#[derive(Clone, Copy)]
struct TensorMap {
    operation: Operation,
    constants: Constants,
    x: Tensor,
    y: Option<Tensor>,
    z: Tensor,
    /// The beta of an axpby, or the indices of a gather.
    w: Option<Tensor>,
    /// The size and stride of the axis of x that a gather's indices choose along.
    entries: Option<(i64, i64)>,
}

/// y = x, converted, or between equal types bit for bit.
pub fn copy(call: &mut Call, x: Tensor, y: Tensor, mode: Rounding) -> Result<()> {
    TensorMap { constants: Constants { mode, ..Constants::NONE }, ..TensorMap::cast(x, y) }.run(call)
}

pub fn unary(call: &mut Call, operation: Unary, x: Tensor, y: Tensor) -> Result<()> {
    let (operation, constants) = operation.in_kernel(call)?;
    TensorMap { constants, ..TensorMap::new(operation, x, y) }.run(call)
}

pub fn binary(call: &mut Call, operation: Binary, [x, y]: [Tensor; 2], z: Tensor) -> Result<()> {
    TensorMap { y: Some(y), ..TensorMap::new(operation.0, x, z) }.run(call)
}

/// y = alpha x + beta y, where a scalar of 0 drops its term.
pub fn axpby(call: &mut Call, [alpha, x, beta]: [Tensor; 3], y: Tensor) -> Result<()> {
    TensorMap { y: Some(alpha), w: Some(beta), ..TensorMap::new(Operation::Axpby, x, y) }.run(call)
}

/// NumPy's `take`. In y's shape, that of `indices` stands in the place of the table's `axis`.
pub fn gather(call: &mut Call, axis: usize, table: Tensor, indices: Tensor, y: Tensor) -> Result<()> {
    if y.is_empty() {
        return Ok(());
    }
    let entries = Some((table.shape()[axis], table.strides()[axis]));
    // No index is in the range of an empty table, which may have no buffer. Then y stands in, and is not read.
    let x = if table.is_empty() { y } else { table.with_first_entry_as(axis, indices.shape()) };
    let indices = indices.padded(table.rank() - 1 - axis).broadcast_to(y.shape())?;
    TensorMap { w: Some(indices), entries, ..TensorMap::cast(x, y) }.run(call)
}

impl TensorMap {
    fn new(operation: Operation, x: Tensor, z: Tensor) -> Self {
        Self { operation, constants: Constants::NONE, x, y: None, z, w: None, entries: None }
    }

    fn cast(x: Tensor, z: Tensor) -> Self {
        let (x, z) = if x.ty() == z.ty() { (x.as_bits(), z.as_bits()) } else { (x, z) };
        Self::new(Operation::Cast, x, z)
    }

    fn run(self, call: &mut Call) -> Result<()> {
        let Self { operation, constants, x, y, z, w, .. } = self;
        if z.is_empty() {
            return Ok(());
        }
        let nest = Nest::new([Some(&x), y.as_ref(), Some(&z), w.as_ref()]).ordered_by(Z).merged();
        if w.is_none() {
            if let Some(output) = nest.vector(Z, &z) {
                let inputs = Map {
                    x: nest.vector(X, &x),
                    y: y.and_then(|y| nest.vector(Y, &y)),
                    ..Map::new(operation, &[], output)
                };
                return Map { constants, ..inputs }.run(call);
            }
            if operation == Operation::Cast && permute(call, &nest, x, z)? {
                return Ok(());
            }
        }
        self.run_by_lines(call, nest)
    }

    fn run_by_lines(self, call: &mut Call, mut lines: Nest) -> Result<()> {
        let Self { operation, constants, x, y, z, w, entries } = self;
        let kernel = call.kernel(|_| {
            let defines = [
                (operation.name(), true.into()),
                ("X_TYPE", x.ty().into()),
                ("Y_TYPE", y.map(|y| y.ty()).into()),
                ("Z_TYPE", z.ty().into()),
                ("W_TYPE", w.filter(|_| entries.is_none()).map(|w| w.ty()).into()),
                ("READS_Z", (operation == Operation::Axpby).into()),
                ("GATHERS", entries.is_some().into()),
            ];
            SOURCE.with(&defines).in_groups_of(GPU_GROUP)
        })?;

        let (profile, line) = (call.profile(), lines.take_line(call.profile().lanes()));
        let team = team_for(&kernel, line.size);
        let chunk =
            profile.pick(round_up(cpu_share(z.len(), call.compute_units()), 64), team * GPU_HELD * profile.lanes());
        let chunks = div_ceil(line.size, chunk);
        let (teams, grid) = Teams::new(call, &kernel, team, lines.count() * chunks, chunk.min(line.size));
        let ((entries, entry_stride), indices) = (entries.unwrap_or_default(), w.unwrap_or(x));
        let args = LinesArgs {
            first_group: 0,
            teams,
            first: lines.first,
            lines: Loops::from(&lines),
            inc: line.strides,
            n: line.size,
            chunk,
            chunks,
            entries,
            entry_stride,
            indices: [indices.span().start, indices.span().end],
            index_type: indices.ty().code(),
            mode: constants.mode as i32,
            streams: (operation != Operation::Axpby && should_stream(&z, Z, line, &[Some(x), y])).into(),
        };
        // x stands in for what is absent.
        let [y, w] = [y, w].map(|operand| operand.unwrap_or(x).memory());
        let memory = [x.memory(), y, z.memory(), w, constants.table.unwrap_or(x.memory())];
        call.launch_grid(&kernel, grid, &memory, |first_group| LinesArgs { first_group, ..args });
        Ok(())
    }
}
