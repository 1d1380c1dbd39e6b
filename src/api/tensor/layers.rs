//! The layers of a network: matrix products, convolution and pooling.

use super::*;
use crate::error::*;
use crate::ops::conv::{Conv, Sliding};
use crate::ops::fusion::{Activation, Fusion};
use crate::ops::map::maths::Unary;
use crate::ops::product::Layer;
pub use crate::ops::window::Kind as WindowKind;
use crate::ops::window::{SMALL_WINDOW, Windows};
use crate::view::{Tuple, positive};

/// How a layer ends: y = activation(its sums + bias + beta addend).
#[derive(Clone, Copy)]
pub struct Ending {
    pub bias: Option<TensorArg>,
    pub beta: f32,
    pub addend: Option<TensorArg>,
    pub activation: Option<Unary>,
}

impl Ending {
    fn checked(&self, call: &mut Call, y: &Checked) -> Result<Fusion<Tensor>> {
        if self.activation.is_some() && y.view.ty() != F16 {
            let cause = format_args!(" has type {}, but with an activation must have HALFCL_F16", y.view.ty());
            return Err(Error::about("y", HALFCL_INVALID_TYPE, cause));
        }
        let [bias, addend] = [("bias", self.bias), ("addend", self.addend)].map(|(name, x)| {
            x.map(|x| tensor(call, (name, Read), VALUES, &x)?.broadcast_to(y.view.shape())).transpose()
        });
        let [bias, addend] =
            [bias?, addend?.filter(|_| self.beta != 0.0)].map(|x| x.map(|x| x.mapped_to(call, y)).transpose());
        let activation = Activation::new(call, self.activation)?;
        Ok(Fusion { bias: bias?, beta: self.beta, addend: addend?, activation })
    }
}

/// The rows and columns of the matrices in the last two axes.
fn matrix_size(x: &Tensor) -> Result<[i64; 2]> {
    x.shape().last_chunk().copied().ok_or_else(|| x.misshapen("but must have at least 2 axes"))
}

fn image_size(x: &Tensor) -> Result<[i64; 4]> {
    x.shape().try_into().map_err(|_| x.misshapen("but must have 4 axes"))
}

/// Refuses `x` unless its `axis` has the size of `other`'s `its_axis`.
fn require_match(x: &Tensor, axis: usize, other: &Tensor, its_axis: usize) -> Result<()> {
    if x.shape()[axis] == other.shape()[its_axis] {
        return Ok(());
    }
    let (name, shape) = (other.name(), Tuple(other.shape()));
    Err(x.misshapen(format_args!("but its axis {axis} must match axis {its_axis} of {name}, which has shape {shape}")))
}

/// y = ending(alpha a b), over the last two axes.
pub fn matmul(call: &mut Call, alpha: f32, [a, b]: [TensorArg; 2], ending: &Ending, y: &TensorArg) -> Result<()> {
    let (a, b) = (tensor(call, ("a", Read), VALUES, &a)?, tensor(call, ("b", Read), VALUES, &b)?);
    let y = tensor(call, ("y", Write), VALUES, y)?;
    let (a_size, b_size, _) = (matrix_size(&a.view)?, matrix_size(&b.view)?, matrix_size(&y.view)?);
    let [a_rows, b_rows, y_rows] = [a, b, y].map(|x| x.view.rank() - 2);
    require_match(&b.view, b_rows, &a.view, a_rows + 1)?;
    require_match(&y.view, y_rows, &a.view, a_rows)?;
    require_match(&y.view, y_rows + 1, &b.view, b_rows + 1)?;

    let batch = &y.view.shape()[..y_rows];
    let (a, b) = (a.broadcast_to(&[batch, &a_size].concat())?, b.broadcast_to(&[batch, &b_size].concat())?);
    let fusion = ending.checked(call, &y)?;
    let [a, b] = [a, b].map(|x| if alpha == 0.0 { Ok(x.view) } else { x.read_before(call, &y) });
    Layer { a: a?, b: b?, fusion, y: y.view }.multiply(call, alpha)
}

/// The cross-correlation of NCHW images with weights of shape (K, C / groups, rows, columns).
pub fn conv2d(
    call: &mut Call, sliding: &Sliding, groups: usize, [x, weights]: [TensorArg; 2], ending: &Ending, y: &TensorArg,
) -> Result<()> {
    let (x, weights) = (tensor(call, ("x", Read), VALUES, &x)?, tensor(call, ("weights", Read), VALUES, &weights)?);
    let (y, groups) = (tensor(call, ("y", Write), VALUES, y)?, size("groups", groups)?);
    let ([images, channels, ..], [filters, depth, rows, columns]) = (image_size(&x.view)?, image_size(&weights.view)?);
    for (tensor, axis) in [(x.view, 1), (weights.view, 0)] {
        if groups == 0 || tensor.shape()[axis] % groups != 0 {
            return Err(
                tensor.misshapen(format_args!("but {groups} groups do not divide the channels of its axis {axis}"))
            );
        }
    }
    if depth != channels / groups {
        let (shape, each) = (Tuple(x.view.shape()), channels / groups);
        let cause = format_args!("but its axis 1 must have size {each}: x has shape {shape}, and groups is {groups}");
        return Err(weights.view.misshapen(cause));
    }
    if rows == 0 || columns == 0 {
        return Err(weights.view.misshapen("but its axes 2 and 3, the window, may not be empty"));
    }
    let conv = Conv::sliding(sliding, &x.view, depth, [rows, columns])?;
    let [high, wide] = conv.outputs();
    y.view.require_shape(&[images, filters, high, wide])?;
    let fusion = ending.checked(call, &y)?;
    let (x, weights, y) = (x.read_before(call, &y)?, weights.read_before(call, &y)?, y.view);

    if y.is_empty() {
        Ok(())
    } else if x.is_empty() {
        Layer::of_no_terms(fusion, y).multiply(call, 0.0)
    } else if depth == 1 && filters == groups && conv.taps() <= SMALL_WINDOW {
        Windows { kind: WindowKind::Depthwise, conv, x, weights: Some(weights.permuted(&[1, 0, 2, 3])), fusion, y }
            .run(call)
    } else {
        Layer { a: weights, b: x, fusion, y }.convolve(call, conv, groups)
    }
}

/// The largest or the mean of the pixels in each window of `taps` rows and columns.
pub fn pool2d(
    call: &mut Call, kind: WindowKind, sliding: &Sliding, taps: [usize; 2], x: &TensorArg, y: &TensorArg,
) -> Result<()> {
    let (x, y) = (tensor(call, ("x", Read), VALUES, x)?, tensor(call, ("y", Write), VALUES, y)?);
    let [images, channels, ..] = image_size(&x.view)?;
    let [rows, columns] = [("height", taps[0]), ("width", taps[1])].map(|(name, taps)| positive(name, taps));
    let conv = Conv::sliding(sliding, &x.view, 1, [rows?, columns?])?;
    let [high, wide] = conv.outputs();
    y.view.require_shape(&[images, channels, high, wide])?;
    for (axis, along) in (2..).zip(conv.axes()) {
        if let Some(output) = along.window_in_padding() {
            return Err(x
                .view
                .misshapen(format_args!("and along its axis {axis} window {output} is wholly in the padding")));
        }
    }
    Windows { kind, conv, x: x.read_before(call, &y)?, weights: None, fusion: Fusion::NONE, y: y.view }.run(call)
}
