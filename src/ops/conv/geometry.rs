//! The geometry of a two-dimensional convolution, for the engines that read images as patches.

use crate::error::*;
use crate::kernel_struct::kernel_struct;
use crate::view::{MAX_SIZE, size};

kernel_struct! {
    /// One direction of an image.
    pub struct Axis {
        pub(super) size: i32,
        pub(super) taps: i32,
        pad: i32,
        pub(super) stride: i32,
        pub(super) dilation: i32,
        outputs: i32,
    }
}

kernel_struct! {
    pub struct Conv {
        pub(super) y: Axis,
        pub(super) x: Axis,
        pub(super) channels: i64,
        /// From one channel, row and column of the image to the next.
        steps: [i64; 3],
        flipped: i32,
        /// Whether the lines of the patches run through the channels within each tap, and not the other way round.
        channels_last: i32,
    }
}

/// An axis as the caller gives it, each number with its argument's name: size, kernel, pad, stride, dilation.
pub type AxisArguments = [(&'static str, usize); 5];

impl Axis {
    /// The axis, and how far it reaches with its padding.
    fn new(arguments: AxisArguments) -> Result<(Self, i128)> {
        let mut values = [0; 5];
        for (index, (name, value)) in arguments.into_iter().enumerate() {
            values[index] = i128::from(size(name, value)?);
            if value == 0 && index != 2 {
                return Err(Error::about(name, HALFCL_INVALID_SIZE, " is 0, but must be at least 1"));
            }
        }
        let [size, taps, pad, stride, dilation] = values;
        let window = dilation * (taps - 1) + 1;
        // As in CLBlast, a window larger than the padded image still gives one output.
        let reach = window.max(size + 2 * pad);
        let outputs = (reach - window) / stride + 1;
        let [size, taps, pad, stride, dilation, outputs] =
            [size, taps, pad, stride, dilation, outputs].map(|value| value.min(reach) as i32);
        Ok((Self { size, taps, pad, stride, dilation, outputs }, reach))
    }
}

impl Conv {
    pub fn new(flipped: bool, channels: usize, y: AxisArguments, x: AxisArguments) -> Result<Self> {
        let ((y, height), (x, width)) = (Axis::new(y)?, Axis::new(x)?);
        // The kernels keep positions within one channel in 32-bit lanes.
        if height.saturating_mul(width) > 1 << 30 {
            let cause =
                format_args!(" and width, with padding and kernel, span {height} x {width}, which overflows 2^30");
            return Err(Error::about("height", HALFCL_SIZE_OVERFLOW, cause));
        }
        let channels = size("channels", channels)?;
        if channels > MAX_SIZE / i64::from((y.taps * x.taps).max(y.size * x.size)) {
            return Err(Error::about("channels", HALFCL_SIZE_OVERFLOW, " makes an image or a kernel overflow 2^40"));
        }
        let steps = [y.size * x.size, x.size, 1].map(i64::from);
        Ok(Self { y, x, channels, steps, flipped: flipped.into(), channels_last: 0 })
    }

    /// The elements of a kernel in one channel.
    pub fn taps(&self) -> i64 {
        (self.y.taps * self.x.taps).into()
    }

    /// An image as a matrix: the rows of all its channels, by its width.
    pub fn image_size(&self) -> [i64; 2] {
        [self.channels * i64::from(self.y.size), self.x.size.into()]
    }

    /// An image's patches as a matrix: the taps of all channels, by the output positions.
    pub fn patches_size(&self) -> [i64; 2] {
        [self.channels * self.taps(), (self.y.outputs * self.x.outputs).into()]
    }
}
