//! Writes out an image's patches.

use super::{Conv, PATCHES_CPU_CL, PATCHES_GPU_CL};
use crate::device::{Call, ELEMENT_WORK, Grid, Profile, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::{MATRIX_CL, MATRIX_CPU_CL};
use crate::view::{Matrix, Shape, div_ceil};

static SOURCE: Source = Source {
    kernel: "im2col",
    declarations: &[Im2colArgs::declare],
    files: &[
        MATRIX_CL,
        MATRIX_CPU_CL,
        PATCHES_CPU_CL,
        PATCHES_GPU_CL,
        cl_file!("ops/conv/im2col_cpu.cl" for Cpu),
        cl_file!("ops/conv/im2col_gpu.cl" for Gpu),
    ],
};

/// On a processor, finding where a tap falls costs as much as copying it in 16 channels.
const CPU_CHANNELS: i64 = 64;
/// Where it falls for so many columns stays in the first-level cache.
const CPU_COLUMNS: i64 = 1024;

kernel_struct! {
    struct Im2colArgs {
        first_group: i64,
        image: Shape,
        patches: Shape,
        conv: Conv,
        /// An item takes one tap of so many channels, and one of `across` parts of a line.
        channels: i64,
        across: i64,
    }
}

pub fn im2col(call: &mut Call, conv: Conv, image: Matrix, patches: Matrix) -> Result<()> {
    if patches.is_empty() {
        return Ok(());
    }
    let (channels, columns) = call.profile().pick((CPU_CHANNELS, CPU_COLUMNS), (1, Profile::Gpu.lanes()));
    let kernel = call.kernel(|_| SOURCE.with(&[("COLUMNS", columns.into())]))?;
    let across = div_ceil(patches.cols(), columns);
    let items = div_ceil(conv.channels, channels) * conv.taps() * across;
    let grid =
        Grid { groups: div_ceil(items, kernel.group), work: kernel.group * channels * columns * 4 * ELEMENT_WORK };
    let args = |first_group| Im2colArgs {
        first_group,
        image: image.shape(),
        patches: patches.shape(),
        conv,
        channels,
        across,
    };
    call.launch_grid(&kernel, grid, &[image.memory(), patches.memory()], args);
    Ok(())
}
