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

kernel_struct! {
    /// Solves output * stride + tap * dilation = p along one axis. If `divisor` divides p, the taps that do are those
    /// congruent to `inverse` * p / `divisor` modulo stride / `divisor`.
    struct Congruence {
        divisor: i32,
        inverse: i32,
    }
}

impl Congruence {
    /// The extended Euclidean algorithm.
    fn of(axis: Axis) -> Self {
        let (mut remainders, mut factors) = ((axis.stride, axis.dilation), (0, 1));
        while remainders.1 != 0 {
            let quotient = remainders.0 / remainders.1;
            remainders = (remainders.1, remainders.0 % remainders.1);
            factors = (factors.1, factors.0 - quotient * factors.1);
        }
        Self { divisor: remainders.0, inverse: i32::rem_euclid(factors.0, axis.stride / remainders.0) }
    }
}

kernel_struct! {
    struct Col2imArgs {
        first_group: i64,
        patches: Shape,
        image: Shape,
        conv: Conv,
        y: Congruence,
        x: Congruence,
        /// A row's pixels are in `phases` sets, each a stride apart and cut into `runs` of `run`.
        phases: i64,
        runs: i64,
        run: i64,
        /// An item takes `turns` runs, each in so many channels.
        turns: i64,
        channels: i64,
    }
}

/// Adds each element of `patches` to the pixel that it stands for.
pub fn col2im(call: &mut Call, conv: Conv, patches: Matrix, image: Matrix) -> Result<()> {
    if image.is_empty() {
        return Ok(());
    }
    let kernel = call.kernel(|_| SOURCE.with(&[]))?;
    let (width, stride) = (i64::from(conv.x.size), i64::from(conv.x.stride));
    let (phases, in_phase) = (stride.min(width), div_ceil(width, stride));
    // Finding a run's taps takes divisions, which a processor spreads over many pixels.
    let (run, channels) = call.profile().pick((in_phase.min(256), conv.channels.min(16)), (call.profile().lanes(), 1));
    let turns = call.profile().pick(div_ceil(8192, run * channels), 1);
    let runs = div_ceil(in_phase, run);
    let all_runs = div_ceil(conv.channels, channels) * i64::from(conv.y.size) * phases * runs;
    let work = (kernel.group * run * ELEMENT_WORK).saturating_mul(conv.taps().min(patches.cols()) + 2);
    let grid = Grid { groups: div_ceil(all_runs, kernel.group * turns), work };
    call.launch_grid(&kernel, grid, &[patches.memory(), image.memory()], |first_group| Col2imArgs {
        first_group,
        patches: patches.shape(),
        image: image.shape(),
        conv,
        y: Congruence::of(conv.y),
        x: Congruence::of(conv.x),
        phases,
        runs,
        run,
        turns,
        channels,
    });
    Ok(())
}
