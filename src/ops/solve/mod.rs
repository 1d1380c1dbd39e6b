//! The solve engine. A triangular system is halved until its blocks are small; those are solved by substitution,
//! and everything off the diagonal is a product. The unknowns stay in float throughout.

use super::product::Product;
use super::triangular::{Triangular, in_panels};
use super::{MATRIX_CL, MATRIX_CPU_CL, update};
use crate::device::{Call, Grid, Profile, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::view::{MAX_SIZE, Matrix, Shape, Type, div_ceil, round_up};

static SOURCE: Source = Source {
    kernel: "substitute",
    declarations: &[SubstituteArgs::declare],
    files: &[
        MATRIX_CL,
        MATRIX_CPU_CL,
        cl_file!("ops/solve/system.cl"),
        cl_file!("ops/solve/cpu.cl" for Cpu),
        cl_file!("ops/solve/gpu.cl" for Gpu),
    ],
};

/// The rows whose triangle is held at a time. A block with several right-hand sides has no more.
const BLOCK: i64 = 64;
/// The unknowns that a GPU's work-group keeps in local memory. With the triangle, they take 16 KiB.
const GPU_UNKNOWNS: i64 = 2048;

kernel_struct! {
    struct SubstituteArgs {
        first_group: i64,
        /// Without its diagonal, which the kernel finds all the same.
        a: Shape,
        x: Shape,
        /// The columns of x that a work-group takes.
        columns: i64,
        by_columns: i64,
        forward: i32,
        unit: i32,
    }
}

/// b = alpha a⁻¹ b, in place.
pub fn solve(call: &mut Call, alpha: f32, a: Triangular, b: Matrix) -> Result<()> {
    if alpha == 0.0 {
        return update::copy(call, 0.0, b, b);
    }
    let system = System { a: a.matrix.off_diagonal(), forward: a.matrix.diagonals()[1] == 0, unit: a.unit };
    in_panels(call, b, Type::F32, |call, panel| {
        let x = call.scratch_matrices(Type::F32, [panel.rows(), panel.cols()], 1)?;
        update::copy(call, alpha, panel, x)?;
        system.solve(call, x, (0, x.rows()))?;
        update::copy(call, 1.0, x, panel)
    })
}

#[derive(Clone, Copy)]
struct System {
    /// Without its diagonal.
    a: Matrix,
    forward: bool,
    unit: bool,
}

impl System {
    /// Solves for `len` rows of x from `start` on, from which all other rows' terms have been taken.
    fn solve(&self, call: &mut Call, x: Matrix, (start, len): (i64, i64)) -> Result<()> {
        let reach = self.a.shape().below.max(self.a.shape().above);
        let (widest, longest) = call.profile().pick((512, MAX_SIZE), (256, GPU_UNKNOWNS));
        // One work-group takes a whole narrow band: products that small would be all overhead.
        if len <= BLOCK || (x.cols() == 1 && len.min(reach) <= widest && len <= longest) {
            return self.substitute(call, x, (start, len));
        }
        let middle = start + round_up(len / 2, BLOCK);
        let (top, bottom) = ((start, middle - start), (middle, start + len - middle));
        // Only the rows within the band's reach of the cut are coupled.
        let (above, below) = ((middle - top.1.min(reach), top.1.min(reach)), (middle, bottom.1.min(reach)));
        let (first, known, coupled, second) =
            if self.forward { (top, above, below, bottom) } else { (bottom, below, above, top) };
        self.solve(call, x, first)?;
        Product::new(-1.0, self.a.block(coupled, known), x.row_range(known), 1.0, x.row_range(coupled)).run(call)?;
        self.solve(call, x, second)
    }

    fn substitute(&self, call: &mut Call, x: Matrix, rows: (i64, i64)) -> Result<()> {
        let is_single = x.cols() == 1;
        let kernel = call.kernel(|_| {
            SOURCE.with(&[("SINGLE", is_single.into()), ("BLOCK", BLOCK.into()), ("UNKNOWNS", GPU_UNKNOWNS.into())])
        })?;
        let columns = match call.profile() {
            Profile::Cpu => round_up(div_ceil(x.cols(), 4 * call.compute_units()), 128),
            Profile::Gpu if is_single => 1,
            Profile::Gpu => GPU_UNKNOWNS / BLOCK,
        };
        let grid = Grid { groups: div_ceil(x.cols(), columns), work: 16 * rows.1 * BLOCK * columns };
        call.launch_grid(&kernel, grid, &[self.a.memory(), x.memory()], |first_group| SubstituteArgs {
            first_group,
            a: self.a.block(rows, rows).shape(),
            x: x.row_range(rows).shape(),
            columns,
            by_columns: self.a.by_columns().into(),
            forward: self.forward.into(),
            unit: self.unit.into(),
        });
        Ok(())
    }
}
