//! The solve engine. A triangular system is halved until its blocks are small; those are solved by substitution,
//! and everything off the diagonal is a product. The unknowns stay in float throughout.

use bytemuck::{Pod, Zeroable};

use super::product::{Product, Triangular, in_panels};
use super::{MATRIX_CL, update};
use crate::device::{Call, Source};
use crate::error::Result;
use crate::view::{Matrix, Shape, Type, div_ceil, round_up};

const SOURCE: Source = Source { kernel: "substitute", files: &[MATRIX_CL, include_str!("substitute.cl")] };

/// The most rows in a block with several right-hand sides; its triangle, as floats, takes 16 KiB of local memory.
const BLOCK: i64 = 64;

/// `Args` in `substitute.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Args {
    shapes: [Shape; 2],
    by_columns: i64,
    forward: i64,
    unit: i64,
    columns: i64,
}

/// b = alpha a⁻¹ b, in place.
pub fn solve(call: &mut Call, alpha: f32, a: Triangular, b: Matrix) -> Result<()> {
    if alpha == 0.0 {
        return update::copy(call, 0.0, b, b);
    }
    let system = System { a: a.matrix.off_diagonal(), forward: a.matrix.diagonals()[1] == 0, unit: a.unit };
    in_panels(call, b, 4, |call, panel| {
        let x = call.scratch_matrices(Type::F32, [panel.rows(), panel.cols()], 1)?;
        update::copy(call, alpha, panel, x)?;
        system.solve(call, x, (0, x.rows()))?;
        update::copy(call, 1.0, x, panel)
    })
}

#[derive(Clone, Copy)]
struct System {
    /// Without its diagonal, which the kernel finds all the same.
    a: Matrix,
    forward: bool,
    unit: bool,
}

impl System {
    /// Solves for `len` rows of x from `start` on, from which all other rows' terms have been taken.
    fn solve(&self, call: &mut Call, x: Matrix, (start, len): (i64, i64)) -> Result<()> {
        let reach = self.a.shape.below.max(self.a.shape.above);
        // One work-group takes a whole narrow band: products that small would be all overhead.
        if len <= BLOCK || (x.cols() == 1 && len.min(reach) <= call.profile().pick(512, 256)) {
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
        let kernel = call.kernel(&SOURCE.with(&[("SINGLE", (x.cols() == 1).into()), ("BLOCK", BLOCK)]))?;
        let per_core = div_ceil(x.cols(), 4 * call.compute_units());
        let columns = call.profile().pick(round_up(per_core, 128), kernel.group);
        let args = Args {
            shapes: [self.a.block(rows, rows).shape, x.row_range(rows).shape],
            by_columns: self.a.by_columns.into(),
            forward: self.forward.into(),
            unit: self.unit.into(),
            columns,
        };
        call.launch(&kernel, div_ceil(x.cols(), columns), &[self.a.memory, x.memory], &args);
        Ok(())
    }
}
