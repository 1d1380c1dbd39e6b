//! Copies between tensors of 16-bit elements that are contiguous along different axes. A work-group turns a square.

use super::tensor::{X, Z};
use crate::device::{Call, ELEMENT_WORK, Grid, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::teams::*;
use crate::ops::{MATRIX_CL, MATRIX_CPU_CL};
use crate::view::{Nest, PerOperand, Shape, Tensor, div_ceil};

static SOURCE: Source = Source {
    kernel: "permute",
    declarations: &[Shape::declare, PermuteArgs::declare],
    files: &[
        MATRIX_CL,
        MATRIX_CPU_CL,
        TEAMS_CPU_CL,
        TEAMS_GPU_CL,
        TEAMS_CL,
        cl_file!("ops/map/permute_cpu.cl" for Cpu),
        cl_file!("ops/map/permute_gpu.cl" for Gpu),
    ],
};

/// With a side shorter than this, a gather does as well.
const LEAST_SIDE: i64 = 16;

kernel_struct! {
    struct PermuteArgs {
        first_group: i64,
        first: PerOperand,
        planes: Loops,
        /// A plane of z has `rows` that are `z_ld` apart. Its `columns` are x's lines, and are `x_ld` apart.
        rows: i64,
        columns: i64,
        x_ld: i64,
        z_ld: i64,
        /// The squares along a row, and along a column.
        across: i64,
        down: i64,
        streams: i64,
    }
}

/// Copies x to z, and says so, if they are of that kind. `nest` is ordered by z.
pub(super) fn permute(call: &mut Call, nest: &Nest, x: Tensor, z: Tensor) -> Result<bool> {
    let mut planes = nest.clone();
    let columns = planes.take_innermost();
    let Some(rows) = planes.axes.iter().position(|axis| axis.strides[X] == 1) else { return Ok(false) };
    let rows = planes.axes.remove(rows);
    let is_turned = columns.strides[Z] == 1 && columns.strides[X].abs() > 1;
    if !is_turned || x.ty() != z.ty() || x.ty().bytes() != 2 || rows.size.min(columns.size) < LEAST_SIDE {
        return Ok(false);
    }
    // A processor keeps a square on its stack, and a GPU in local memory.
    let side = call.profile().pick(256, 64);
    let kernel = call.kernel(|_| SOURCE.with(&[("SIDE", side.into())]))?;
    let args = PermuteArgs {
        first_group: 0,
        first: planes.first,
        planes: Loops::from(&planes),
        rows: rows.size,
        columns: columns.size,
        x_ld: columns.strides[X],
        z_ld: rows.strides[Z],
        across: div_ceil(columns.size, side),
        down: div_ceil(rows.size, side),
        streams: should_stream(&z, Z, columns, &[]).into(),
    };
    let grid = Grid { groups: planes.count() * args.across * args.down, work: 4 * side * side * ELEMENT_WORK };
    call.launch_grid(&kernel, grid, &[x.memory(), z.memory()], |first_group| PermuteArgs { first_group, ..args });
    Ok(true)
}
