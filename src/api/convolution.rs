//! Convolution, and images as matrices of their patches.

use super::arguments::*;
use super::operand::*;
use crate::device::Call;
use crate::error::Result;
pub use crate::ops::conv::Conv;
use crate::ops::{conv, product::Product};
use crate::view::Matrix;

/// `count` row-major matrices with no gaps.
fn dense(call: &Call, role: Role, count: i64, size: [i64; 2], at: At) -> Result<Operand<'static, Matrix>> {
    Ok(region(call, role, (F16, at))?.viewed(|region| region.tensor(count, size))?.repeated(count))
}

pub fn im2col(call: &mut Call, conv: Conv, image: At, patches: At) -> Result<()> {
    let image = dense(call, ("image", Read), 1, conv.image_size(), image)?;
    let patches = dense(call, ("patches", Write), 1, conv.patches_size(), patches)?;
    let image = image.read_before(call, &patches)?;
    conv::im2col(call, conv, image, patches.view)
}

pub fn col2im(call: &mut Call, conv: Conv, patches: At, image: At) -> Result<()> {
    let image = dense(call, ("image", ReadWrite), 1, conv.image_size(), image)?;
    let patches = dense(call, ("patches", Read), 1, conv.patches_size(), patches)?.read_before(call, &image)?;
    conv::col2im(call, conv, patches, image.view)
}

pub fn convgemm(
    call: &mut Call, conv: Conv, num_kernels: usize, batch_count: usize, [images, kernels, result]: [At; 3],
) -> Result<()> {
    let (num_kernels, count) = (size("num_kernels", num_kernels)?, size("batch_count", batch_count)?);
    let [taps, positions] = conv.patches_size();
    let images = dense(call, ("images", Read), count, conv.image_size(), images)?;
    let kernels = dense(call, ("kernels", Read), 1, [num_kernels, taps], kernels)?;
    let result = dense(call, ("result", Write), count, [num_kernels, positions], result)?;
    let factors = [kernels.read_before(call, &result)?, images.read_before(call, &result)?];
    Product::convolution(conv, count, factors, result.view).run(call)
}
