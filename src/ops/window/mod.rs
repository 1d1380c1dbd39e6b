//! Windows that stay within one channel: depthwise convolution and pooling. They are bound by memory, and as products
//! they would use one row of each tile.

use bytemuck::Zeroable;

use super::MATRIX_CL;
use super::conv::{Axis, Conv};
use super::epilogue::EPILOGUE_CL;
use super::fusion::{Activation, Fusion};
use crate::device::{Call, ELEMENT_WORK, Grid, Profile, Source, cl_file, enumeration};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::view::{Memory, Tensor, div_ceil, round_up};

static SOURCE: Source = Source {
    kernel: "windows",
    declarations: &[WindowArgs::declare],
    files: &[
        MATRIX_CL,
        EPILOGUE_CL,
        cl_file!("ops/window/window.cl"),
        cl_file!("ops/window/cpu.cl" for Cpu),
        cl_file!("ops/window/gpu.cl" for Gpu),
    ],
};

/// A processor keeps a vector for each tap of a window this small.
pub const SMALL_WINDOW: i64 = 64;
/// The pixels in a processor's tile. Those of one plane stay in the first-level cache. With lanes
/// on channels they stay in the second, since each vector of weights has to serve many pixels.
const PLANE_TILE: i64 = 12 << 10;
const CHANNELS_TILE: i64 = 48 << 10;
/// The outputs of a strip whose totals a processor keeps in registers.
const ROWS: i64 = 4;
/// The fewest pixels that are worth a work-group of their own.
const GRAIN: i64 = 32 << 10;

enumeration! {
    pub enum Kind {
        Depthwise = "DEPTHWISE",
        Max = "POOL_MAX",
        Mean = "POOL_MEAN",
    }
}

kernel_struct! {
    /// An NCHW tensor, or one that is `ABSENT`.
    struct Image {
        origin: i64,
        steps: [i64; 4],
        ty: i64,
    }
}

kernel_struct! {
    struct WindowArgs {
        first_group: i64,
        x: Image,
        weights: Image,
        bias: Image,
        addend: Image,
        y: Image,
        down: Axis,
        across: Axis,
        images: i64,
        channels: i64,
        /// What a load may touch of x's buffer.
        readable: [i64; 2],
        /// The channels, rows and columns of outputs in a tile, the tiles along each, and those of a work-group.
        tile: [i64; 3],
        tiles: [i64; 3],
        turns: i64,
        /// For x and y: how far on the next tile starts, and how much of it each step down a strip asks for.
        ahead: [i64; 2],
        share: [i64; 2],
        lanes_on_channels: i32,
        rectifies: i32,
        /// Whether the window is small, and its pixels can be read as whole vectors.
        is_small: i32,
        /// Whether y takes whole vectors, and no more is added than a bias for each channel.
        ends_simply: i32,
    }
}

/// y = fusion(each window of x). All the tensors are NCHW, and the weights have one image.
#[derive(Clone, Copy)]
pub struct Windows {
    pub kind: Kind,
    pub conv: Conv,
    pub x: Tensor,
    pub weights: Option<Tensor>,
    pub fusion: Fusion<Tensor>,
    pub y: Tensor,
}

fn image(x: Option<Tensor>) -> Image {
    let described =
        |x: Tensor| Image { origin: x.first(), steps: [0, 1, 2, 3].map(|i| x.strides()[i]), ty: x.ty().code() };
    x.map_or(Image::zeroed(), described)
}

impl Windows {
    /// The same job with rows and columns exchanged.
    fn turned(self) -> Self {
        let turn = |x: Tensor| x.permuted(&[0, 1, 3, 2]);
        let (x, y, weights, fusion) = (turn(self.x), turn(self.y), self.weights.map(turn), self.fusion.map(turn));
        Self { conv: self.conv.turned(), x, y, weights, fusion, ..self }
    }

    pub fn run(self, call: &mut Call) -> Result<()> {
        if self.y.is_empty() {
            return Ok(());
        }
        let (channels, columns) = (self.y.shape()[1], self.y.shape()[3]);
        // With one output in a row, lanes along it would leave the vector empty.
        let lanes_on_channels = (self.x.strides()[1] == 1 && channels > 2) || (columns == 1 && channels > 1);
        let is_turned = lanes_on_channels && call.profile() == Profile::Cpu;
        // A processor's strips go down, which with channels last is best the way that the pixels lie.
        if is_turned { self.turned() } else { self }.launch(call, lanes_on_channels)
    }

    fn launch(self, call: &mut Call, lanes_on_channels: bool) -> Result<()> {
        let Self { kind, conv, x, weights, fusion, y } = self;
        let kernel = call.kernel(|_| {
            let types = [("X_TYPE", x.ty().into()), ("Y_TYPE", y.ty().into()), ("SMALL_WINDOW", SMALL_WINDOW.into())];
            Kind::ALL
                .iter()
                .fold(SOURCE.with(&types).and("ROWS", ROWS), |program, &each| program.and(each.name(), each == kind))
        })?;
        let ([down, across], lane_axis) = (conv.axes(), if lanes_on_channels { 1 } else { 3 });
        let lane_pixels = x.strides()[lane_axis] * if lanes_on_channels { 1 } else { across.stride() };
        let is_per_channel = |bias: Tensor| bias.strides()[2..] == [0, 0];
        let mut args = WindowArgs {
            x: image(Some(x)),
            weights: image(weights),
            bias: image(fusion.bias),
            addend: image(fusion.addend),
            y: image(Some(y)),
            down,
            across,
            images: y.shape()[0],
            channels: y.shape()[1],
            readable: [x.span().start, x.span().end],
            turns: 1,
            lanes_on_channels: lanes_on_channels.into(),
            rectifies: (fusion.activation == Activation::Relu).into(),
            is_small: (conv.taps() <= SMALL_WINDOW && (1..=2).contains(&lane_pixels)).into(),
            ends_simply: (y.strides()[lane_axis] == 1
                && fusion.addend.is_none()
                && fusion.bias.is_none_or(is_per_channel))
            .into(),
            ..WindowArgs::zeroed()
        };
        let lanes = call.profile().lanes();
        match call.profile() {
            Profile::Cpu => self.tile_for_processor(&mut args, call.compute_units()),
            Profile::Gpu => args.tile = if lanes_on_channels { [lanes, 1, 1] } else { [1, 1, lanes] },
        }
        args.tiles = [0, 1, 2].map(|axis| div_ceil(y.shape()[axis + 1], args.tile[axis]));

        let (tiles, per_group) = (args.images * args.tiles.iter().product::<i64>(), args.turns * kernel.group);
        let grid = Grid { groups: div_ceil(tiles, per_group), work: per_group * lanes * conv.taps() * ELEMENT_WORK };
        let [biases, addends, table] = fusion.buffers(Tensor::memory);
        let buffers = [x.memory(), weights.map_or(Memory::None, |w| w.memory()), y.memory(), biases, addends, table];
        call.launch_grid(&kernel, grid, &buffers, |first_group| WindowArgs { first_group, ..args });
        Ok(())
    }

    /// Cuts the images into tiles that are contiguous in the usual layouts, and fit a cache.
    fn tile_for_processor(&self, args: &mut WindowArgs, cores: i64) {
        let ([channels, rows, columns], lanes) = ([1, 2, 3].map(|axis| self.y.shape()[axis]), Profile::Cpu.lanes());
        let per_output = div_ceil(self.x.len(), self.y.len());
        // Each core should get a tile even of one small image.
        let fair_share = (self.y.len() / cores).max(GRAIN / per_output);
        let evenly =
            |size: i64, most: i64, step: i64| round_up(div_ceil(size, div_ceil(size, most.max(step))), step).min(size);
        // The axis along which the next tile follows, and the strips in a tile.
        let (axis, strips);
        if args.lanes_on_channels == 1 {
            let outputs = (CHANNELS_TILE / per_output).min(fair_share);
            let deep = evenly(channels, 64 * lanes, lanes);
            let high = evenly(rows, outputs / deep, ROWS);
            args.tile = [deep, high, evenly(columns, outputs / (deep * high), 1)];
            (axis, strips) = (3, div_ceil(deep, lanes) * args.tile[2]);
        } else {
            let outputs = PLANE_TILE / per_output;
            let wide = evenly(columns, 32 * lanes, lanes);
            let high = evenly(rows, outputs / wide, ROWS);
            args.tile = [if high == rows { evenly(channels, outputs / (high * wide), 1) } else { 1 }, high, wide];
            (axis, strips) = (if high == rows { 1 } else { 2 }, args.tile[0] * div_ceil(wide, lanes));
        }
        let outputs: i64 = args.tile.iter().product();
        let stride = [1, args.down.stride(), args.across.stride()][axis - 1];
        args.ahead = [self.x.strides()[axis] * stride, self.y.strides()[axis]].map(|step| step * args.tile[axis - 1]);
        let most = [outputs * per_output.min(4), outputs];
        args.share = [0, 1]
            .map(|each| div_ceil(args.ahead[each].clamp(0, 2 * most[each]), strips * div_ceil(args.tile[1], ROWS)));
        args.turns = (GRAIN / (outputs * per_output)).max(self.y.len() / outputs / (32 * cores)).max(1);
    }
}
