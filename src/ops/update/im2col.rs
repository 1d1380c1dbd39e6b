//! Writes out an image's patches.

use bytemuck::{Pod, Zeroable};

use crate::device::{Call, Source};
use crate::error::Result;
use crate::ops::MATRIX_CL;
use crate::ops::conv::{CONV_CL, Conv};
use crate::view::{Matrix, Shape, div_ceil};

const SOURCE: Source = Source { kernel: "im2col", files: &[MATRIX_CL, CONV_CL, include_str!("im2col.cl")] };

/// Finding where a tap falls costs as much as copying it in this many channels.
const CHANNELS: i64 = 16;

/// `Args` in `im2col.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Args {
    shapes: [Shape; 2],
    conv: Conv,
    channels: i64,
    columns: i64,
    across: i64,
}

pub fn im2col(call: &mut Call, conv: Conv, image: Matrix, patches: Matrix) -> Result<()> {
    if patches.is_empty() {
        return Ok(());
    }
    let kernel = call.kernel(&SOURCE.with(&[]))?;
    let (channels, columns) = (CHANNELS, call.profile().pick(4096, 8 * kernel.group));
    let across = div_ceil(patches.cols(), columns);
    let args = Args { shapes: [image.shape, patches.shape], conv, channels, columns, across };
    call.launch(
        &kernel,
        div_ceil(patches.rows(), channels * conv.taps()) * conv.taps() * across,
        &[image.memory, patches.memory],
        &args,
    );
    Ok(())
}
