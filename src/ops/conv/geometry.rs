//! The geometry of a two-dimensional convolution, for the engines that read images as patches.

use crate::error::*;
use crate::kernel_struct::kernel_struct;
use crate::view::{MAX_SIZE, Tensor, positive, size};

/// The kernels keep positions within one channel in 32-bit lanes.
const MAX_PLANE: i128 = 1 << 30;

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

/// How a window slides over a tensor's images. Each pair is for the height, and then for the width.
#[derive(Clone, Copy, Debug)]
pub struct Sliding {
    pub pad_before: [usize; 2],
    pub pad_after: [usize; 2],
    pub stride: [usize; 2],
    pub dilation: [usize; 2],
}

impl Axis {
    /// The axis, and how far it reaches with its padding.
    fn new(arguments: AxisArguments) -> Result<(Self, i128)> {
        let mut values = [0; 5];
        for (index, (name, value)) in arguments.into_iter().enumerate() {
            values[index] = if index == 2 { size(name, value) } else { positive(name, value) }?;
        }
        Ok(Self::padded(values, values[2]))
    }

    /// The same from checked numbers, with another padding after the image.
    fn padded(values: [i64; 5], pad_after: i64) -> (Self, i128) {
        let [size, taps, pad, stride, dilation] = values.map(i128::from);
        let window = dilation * (taps - 1) + 1;
        // As in CLBlast, a window larger than the padded image still gives one output.
        let reach = window.max(size + pad + i128::from(pad_after));
        let outputs = (reach - window) / stride + 1;
        let [size, taps, pad, stride, dilation, outputs] =
            [size, taps, pad, stride, dilation, outputs].map(|value| value.min(reach) as i32);
        (Self { size, taps, pad, stride, dilation, outputs }, reach)
    }

    pub fn stride(&self) -> i64 {
        self.stride.into()
    }

    /// An output whose window has no tap inside the image, if there is one.
    pub fn window_in_padding(&self) -> Option<i32> {
        let misses = |&output: &i32| {
            let corner = output * self.stride - self.pad;
            let skipped = ((-corner).max(0) + self.dilation - 1) / self.dilation;
            skipped >= self.taps || corner + skipped * self.dilation >= self.size
        };
        // Only taps that are further apart than the image is long can miss it between the first window and the last.
        let between = if self.dilation > self.size { 0..self.outputs } else { 0..1 };
        between.chain([self.outputs - 1]).find(misses)
    }
}

impl Conv {
    pub fn new(flipped: bool, channels: usize, y: AxisArguments, x: AxisArguments) -> Result<Self> {
        let ((y, height), (x, width)) = (Axis::new(y)?, Axis::new(x)?);
        if height.saturating_mul(width) > MAX_PLANE {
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

    /// For windows of `taps` over NCHW images, each of which spans `channels` of them.
    pub fn sliding(sliding: &Sliding, x: &Tensor, channels: i64, taps: [i64; 2]) -> Result<Self> {
        let axis = |i: usize| {
            let (len, axis) = (x.shape()[2 + i], 2 + i);
            let (before, after) =
                (size("pad_before", sliding.pad_before[i])?, size("pad_after", sliding.pad_after[i])?);
            let (stride, dilation) =
                (positive("stride", sliding.stride[i])?, positive("dilation", sliding.dilation[i])?);
            let (made, reach) = Axis::padded([len, taps[i], before, stride, dilation], after);
            let padded = len + before + after;
            if reach > padded.into() {
                let ([rows, columns], cause) =
                    (taps, format_args!("its axis {axis} has size {padded} with its padding"));
                return Err(x.misshapen(format_args!("and {cause}, but a window of ({rows}, {columns}) spans {reach}")));
            }
            Ok((made, reach))
        };
        let ((y, height), (across, width)) = (axis(0)?, axis(1)?);
        if height * width > MAX_PLANE {
            let cause = format_args!(" has planes of {height} x {width} with their padding, which overflows 2^30");
            return Err(Error::about(x.name(), HALFCL_SIZE_OVERFLOW, cause));
        }
        Ok(Self { y, x: across, channels, steps: [0; 3], flipped: 0, channels_last: 0 })
    }

    /// For an image with these strides along its channels, rows and columns.
    pub fn of_image(self, strides: &[i64], channels_last: bool) -> Self {
        Self { steps: [strides[0], strides[1], strides[2]], channels_last: channels_last.into(), ..self }
    }

    /// For only one row of the output.
    pub fn for_row(self, row: i64) -> Self {
        Self { y: Axis { pad: self.y.pad - row as i32 * self.y.stride, outputs: 1, ..self.y }, ..self }
    }

    /// With rows and columns exchanged.
    pub fn turned(self) -> Self {
        let [channel, row, column] = self.steps;
        Self { y: self.x, x: self.y, steps: [channel, column, row], ..self }
    }

    pub fn has_channels_last(&self) -> bool {
        self.channels_last == 1
    }

    /// Down, and across.
    pub fn axes(&self) -> [Axis; 2] {
        [self.y, self.x]
    }

    pub fn outputs(&self) -> [i64; 2] {
        self.axes().map(|axis| axis.outputs.into())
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
