//! Writes out an image's patches. They are taken column by column, since finding a patch costs more than a tap.

use bytemuck::{Pod, Zeroable};

use crate::device::{Call, Source};
use crate::error::Result;
use crate::ops::MATRIX_CL;
use crate::ops::conv::{CONV_CL, Conv};
use crate::view::{Matrix, Shape, div_ceil};

const SOURCE: Source = Source { kernel: "im2col", files: &[MATRIX_CL, CONV_CL, include_str!("im2col.cl")] };

/// About how many rows of patches are written side by side, each a stream of its own.
const ROWS: i64 = 9;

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
    let (channels, columns) = (div_ceil(ROWS, conv.taps()), call.profile().pick(4096, 8 * kernel.group));
    let across = div_ceil(patches.cols(), columns);
    let args = Args { shapes: [image.shape, patches.shape], conv, channels, columns, across };
    call.launch(
        &kernel,
        div_ceil(patches.rows(), channels * conv.taps()) * across,
        &[image.memory, patches.memory],
        &args,
    );
    Ok(())
}
