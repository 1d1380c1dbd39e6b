//! Adds patches to the pixels that they stand for, in time linear in the data.

use super::Conv;
use super::geometry::Axis;
use crate::device::{Call, ELEMENT_WORK, Grid, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::MATRIX_CL;
use crate::ops::epilogue::EPILOGUE_CL;
use crate::view::{Matrix, Shape, div_ceil};

static SOURCE: Source = Source {
    kernel: "col2im",
    declarations: &[Col2imArgs::declare],
    files: &[MATRIX_CL, EPILOGUE_CL, cl_file!("ops/conv/col2im.cl")],
};

/// The vectors of sums that a processor keeps in its first-level cache, and the most of them in a row.
const CPU_SUMS: i64 = 256;
const CPU_ROW_VECTORS: i64 = 16;
/// Finding a tile's taps takes divisions, which a processor spreads over this many pixels.
const CPU_PIXELS: i64 = 8192;

kernel_struct! {
    /// How the image is cut into tiles along one axis.
    struct Tiling {
        /// The pixels are in `phases` sets, each a stride apart and cut into `runs` of `run`.
        phases: i32,
        runs: i32,
        run: i32,
        /// These solve output * stride + tap * dilation = p. If `divisor` divides p, the taps that do are those
        /// congruent to `inverse` * p / `divisor` modulo stride / `divisor`.
        divisor: i32,
        inverse: i32,
    }
}

impl Tiling {
    fn new(axis: Axis, longest_run: i64) -> Self {
        // The extended Euclidean algorithm.
        let (mut remainders, mut factors) = ((axis.stride, axis.dilation), (0, 1));
        while remainders.1 != 0 {
            let quotient = remainders.0 / remainders.1;
            remainders = (remainders.1, remainders.0 % remainders.1);
            factors = (factors.1, factors.0 - quotient * factors.1);
        }
        let (divisor, inverse) = (remainders.0, i32::rem_euclid(factors.0, axis.stride / remainders.0));
        let in_phase = div_ceil(axis.size.into(), axis.stride.into());
        let run = in_phase.min(longest_run);
        let (runs, run) = (div_ceil(in_phase, run) as i32, run as i32);
        Self { phases: axis.stride.min(axis.size), runs, run, divisor, inverse }
    }

    fn count(self) -> i64 {
        i64::from(self.phases) * i64::from(self.runs)
    }
}

kernel_struct! {
    struct Col2imArgs {
        first_group: i64,
        patches: Shape,
        image: Shape,
        conv: Conv,
        y: Tiling,
        x: Tiling,
        /// An item takes one tile in so many channels.
        channels: i64,
    }
}

/// Adds each element of `patches` to the pixel that it stands for.
pub fn col2im(call: &mut Call, conv: Conv, patches: Matrix, image: Matrix) -> Result<()> {
    if image.is_empty() {
        return Ok(());
    }
    let (profile, lanes) = (call.profile(), call.profile().lanes());
    let sums = profile.pick(CPU_SUMS, 1);
    let kernel = call.kernel(|_| SOURCE.with(&[("SUMS", sums.into())]))?;
    let x = Tiling::new(conv.x, lanes * profile.pick(CPU_ROW_VECTORS, 1));
    let y = Tiling::new(conv.y, sums / div_ceil(x.run.into(), lanes));
    let pixels = i64::from(x.run * y.run);
    let channels = profile.pick(div_ceil(CPU_PIXELS, pixels), 1);
    let items = div_ceil(conv.channels, channels) * y.count() * x.count();
    let work = (kernel.group * pixels * ELEMENT_WORK).saturating_mul(conv.taps().min(patches.cols()) + 2);
    let grid = Grid { groups: div_ceil(items, kernel.group), work };
    call.launch_grid(&kernel, grid, &[patches.memory(), image.memory()], |first_group| Col2imArgs {
        first_group,
        patches: patches.shape(),
        image: image.shape(),
        conv,
        y,
        x,
        channels,
    });
    Ok(())
}
