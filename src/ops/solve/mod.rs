//! The solve engine. A triangular system is halved until its blocks are small; those are solved by substitution,
//! and everything off the diagonal is a product. The unknowns stay in float throughout.

use super::product::{Product, SUMS_CL};
use super::triangular::{Triangular, in_panels};
use super::{MATRIX_CL, MATRIX_CPU_CL, update};
use crate::device::{Call, File, Grid, Profile, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::view::{MAX_SIZE, Matrix, Shape, Type, div_ceil, round_up};

const fn files(on_processor: File) -> [File; 6] {
    let (system, on_gpu) = (cl_file!("ops/solve/system.cl"), cl_file!("ops/solve/gpu.cl" for Gpu));
    [MATRIX_CL, MATRIX_CPU_CL, SUMS_CL, system, on_processor, on_gpu]
}

const fn source(files: &'static [File]) -> Source {
    Source { kernel: "substitute", declarations: &[SubstituteArgs::declare], files }
}

static SINGLE: Source = source(&files(cl_file!("ops/solve/single_cpu.cl" for Cpu)));
static SEVERAL: Source = source(&files(cl_file!("ops/solve/several_cpu.cl" for Cpu)));

/// The rows whose triangle is held at a time. A block with several right-hand sides has no more.
const BLOCK: i64 = 64;
/// A processor solves so many rows with one right-hand side on one core sooner than it would with more launches.
const CPU_WIDEST: i64 = 1024;
/// The unknowns that a GPU's work-group keeps in local memory. With the triangle, they take 16 KiB.
const GPU_UNKNOWNS: i64 = 2048;

kernel_struct! {
    struct SubstituteArgs {
        first_group: i64,
        /// Without its diagonal, which the kernel finds all the same.
        a: Shape,
        x: Shape,
        /// The right-hand side in halves, which a processor converts by itself if this `is_whole` system.
        b: Shape,
        is_whole: i64,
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
        // That saves two of three launches.
        if call.profile() == Profile::Cpu && x.cols() == 1 && alpha == 1.0 && system.is_one_block(call, x, x.rows()) {
            return system.substitute(call, x, (0, x.rows()), Some(panel));
        }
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
    fn reach(&self) -> i64 {
        self.a.shape().below.max(self.a.shape().above)
    }

    /// One work-group also takes a whole narrow band: products that small would be all overhead.
    fn is_one_block(&self, call: &Call, x: Matrix, len: i64) -> bool {
        let (widest, longest) = call.profile().pick((CPU_WIDEST, MAX_SIZE), (256, GPU_UNKNOWNS));
        len <= BLOCK || (x.cols() == 1 && len.min(self.reach()) <= widest && len <= longest)
    }

    /// Solves for `len` rows of x from `start` on, from which all other rows' terms have been taken.
    fn solve(&self, call: &mut Call, x: Matrix, (start, len): (i64, i64)) -> Result<()> {
        if self.is_one_block(call, x, len) {
            return self.substitute(call, x, (start, len), None);
        }
        let reach = self.reach();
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

    fn substitute(&self, call: &mut Call, x: Matrix, rows: (i64, i64), whole: Option<Matrix>) -> Result<()> {
        let is_single = x.cols() == 1;
        let kernel = call.kernel(|_| {
            let defines = [("SINGLE", is_single.into()), ("BLOCK", BLOCK.into()), ("UNKNOWNS", GPU_UNKNOWNS.into())];
            if is_single { &SINGLE } else { &SEVERAL }.with(&defines)
        })?;
        let columns = match call.profile() {
            Profile::Cpu => round_up(div_ceil(x.cols(), 4 * call.compute_units()), 128),
            Profile::Gpu if is_single => 1,
            Profile::Gpu => GPU_UNKNOWNS / BLOCK,
        };
        let grid = Grid { groups: div_ceil(x.cols(), columns), work: 16 * rows.1 * BLOCK * columns };
        let b = whole.unwrap_or(x);
        let memory = [self.a.memory(), x.memory(), b.memory()];
        let buffers = if is_single && call.profile() == Profile::Cpu { 3 } else { 2 };
        call.launch_grid(&kernel, grid, &memory[..buffers], |first_group| SubstituteArgs {
            first_group,
            a: self.a.block(rows, rows).shape(),
            x: x.row_range(rows).shape(),
            b: b.by_rows().shape(),
            is_whole: whole.is_some().into(),
            columns,
            by_columns: self.a.by_columns().into(),
            forward: self.forward.into(),
            unit: self.unit.into(),
        });
        Ok(())
    }
}
