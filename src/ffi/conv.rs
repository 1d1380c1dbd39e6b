//! The description of a convolution.

use super::enums::halfcl_kernel_mode;

/// The geometry of a two-dimensional convolution.
///
/// An image is `channels` planes of `height` rows of `width` pixels, with zeros in the padding around each plane.
/// The output has (height + 2 pad_h - dilation_h (kernel_h - 1) - 1) / stride_h + 1 rows, at least 1, and columns
/// likewise. A plane with its padding may have at most 2^30 pixels.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct halfcl_conv {
    pub mode: halfcl_kernel_mode,
    pub channels: usize,
    pub height: usize,
    pub width: usize,
    pub kernel_h: usize,
    pub kernel_w: usize,
    pub pad_h: usize,
    pub pad_w: usize,
    pub stride_h: usize,
    pub stride_w: usize,
    /// 1 for neighbouring pixels.
    pub dilation_h: usize,
    pub dilation_w: usize,
}
