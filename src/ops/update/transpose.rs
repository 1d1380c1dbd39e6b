//! Copies between matrices whose lines run different ways. A work-group takes a square.

use crate::device::{Call, ELEMENT_WORK, Grid, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::access::Access;
use crate::ops::{MATRIX_CL, MATRIX_CPU_CL};
use crate::view::{Matrix, Shape, div_ceil};

static SOURCE: Source = Source {
    kernel: "transpose",
    declarations: &[Access::declare, TransposeArgs::declare],
    files: &[
        MATRIX_CL,
        MATRIX_CPU_CL,
        cl_file!("ops/update/transpose_cpu.cl" for Cpu),
        cl_file!("ops/update/transpose_gpu.cl" for Gpu),
    ],
};

/// A processor keeps a square of the input on its stack, in 176 KiB at most. Its lines have this many bytes.
const CPU_LINE_BYTES: i64 = 512;
/// A square of floats takes 16 KiB of a GPU's local memory.
const GPU_SIDE: i64 = 64;

kernel_struct! {
    struct TransposeArgs {
        first_group: i64,
        a: Shape,
        out: Shape,
        /// The squares along a line of the output.
        across: i64,
        alpha: f32,
        access: i32,
    }
}

/// to = alpha from, where the lines of `to` are its rows and those of `from` its columns.
pub fn transpose(call: &mut Call, alpha: f32, from: Matrix, to: Matrix) -> Result<()> {
    let side = call.profile().pick(CPU_LINE_BYTES / from.ty().bytes(), GPU_SIDE);
    let kernel = call.kernel(|_| {
        SOURCE.with(&[("A_TYPE", from.ty().into()), ("OUT_TYPE", to.ty().into()), ("SIDE", side.into())])
    })?;
    let (across, access) =
        (div_ceil(to.cols(), side), Access::for_output(to.rows() * to.cols() * to.ty().bytes()) as i32);
    let grid = Grid { groups: div_ceil(to.rows(), side) * across, work: 4 * side * side * ELEMENT_WORK };
    let args = |first_group| TransposeArgs { first_group, a: from.shape(), out: to.shape(), across, alpha, access };
    call.launch_grid(&kernel, grid, &[from.memory(), to.memory()], args);
    Ok(())
}
