//! The operands of layers: tensors of small integers in a chosen layout, and a layer's bias, addend and output.

use std::ptr::null;

use halfcl::ffi::*;

use crate::harness::Device;
use crate::operand::{Operand, decode, encode};
use crate::oracle::two_to;
use crate::tensor::{Tensor, index_of};

/// The largest element of a `whole` array.
const LARGEST: usize = 7;
pub const HALVES: [halfcl_type; 3] = [HALFCL_F16; 3];
#[derive(Clone, Copy, Debug)]
pub enum Strides {
    Dense,
    /// Without gaps, with the axes in this order from the outermost.
    Ordered(&'static [usize]),
    /// Permuted, reversed and gapped at random.
    Any,
}

pub const NHWC: Strides = Strides::Ordered(&[0, 2, 3, 1]);

pub struct Array<'a> {
    pub operand: Operand<'a>,
    pub tensor: halfcl_tensor,
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

impl<'a> Array<'a> {
    pub fn new(d: &'a Device, ty: halfcl_type, shape: &[usize], form: Strides, value: impl Fn() -> f64) -> Self {
        let (rank, is_any) = (shape.len(), matches!(form, Strides::Any));
        let mut order: Vec<usize> = if let Strides::Ordered(order) = form { order.into() } else { (0..rank).collect() };
        (0..rank).filter(|_| is_any).for_each(|axis| order.swap(axis, d.among(&[axis, d.below(rank)])));
        let (mut strides, mut extent) = (vec![0; rank], 1);
        for &axis in order.iter().rev() {
            let (gap, sign) = if is_any { (d.among(&[0, 0, 0, 1, 8]), d.among(&[1, 1, 1, -1])) } else { (0, 1) };
            strides[axis] = sign * (extent + gap) as isize;
            extent += shape[axis].saturating_sub(1) * (extent + gap);
        }
        let Tensor { elements, shape, descriptor } = d.strided(ty, shape, &strides, |_| encode(ty, value()));
        Self { tensor: descriptor, shape, values: elements.before(), operand: elements }
    }

    /// Small integers, so that every sum is exact in float.
    pub fn whole(d: &'a Device, ty: halfcl_type, shape: &[usize], form: Strides) -> Self {
        Self::new(d, ty, shape, form, || (1 + d.below(LARGEST)) as f64 * d.among(&[-1.0, 1.0]))
    }

    /// An element, as NumPy broadcasts.
    pub fn at(&self, index: &[usize]) -> f64 {
        let own = &index[index.len() - self.shape.len()..];
        self.values[own.iter().zip(&self.shape).fold(0, |number, (i, size)| number * size + i % size)]
    }

    #[track_caller]
    pub fn expect(&self, admits: impl Fn(&[usize], f64) -> Result<(), f64>) {
        for (number, got) in self.operand.after().into_iter().enumerate() {
            let index = index_of(&self.shape, number).collect::<Vec<_>>();
            admits(&index, got)
                .unwrap_or_else(|wanted| panic!("{index:?} of {:?} is {got}, not {wanted}", self.tensor));
        }
    }

    /// Requires each element to be `wanted`, rounded once. A zero may have either sign.
    #[track_caller]
    pub fn expect_exactly(&self, wanted: impl Fn(&[usize]) -> f64) {
        self.expect_within(0.0, wanted);
    }

    /// The same for sums of `terms` products of `whole` elements. AMD's gfx11 gives those only within the units' bound.
    #[track_caller]
    pub fn expect_sums(&self, d: &Device, terms: usize, wanted: impl Fn(&[usize]) -> f64) {
        let bound = (terms + 8) as f64 * two_to(-23) * (terms * LARGEST * LARGEST) as f64;
        self.expect_within(if d.adds_integers_exactly() { 0.0 } else { bound }, wanted);
    }

    #[track_caller]
    fn expect_within(&self, error: f64, wanted: impl Fn(&[usize]) -> f64) {
        let rounded = |x: f64| decode(self.operand.ty, encode(self.operand.ty, x));
        self.expect(|index, got| {
            let wanted = wanted(index);
            if (rounded(wanted - error)..=rounded(wanted + error)).contains(&got) { Ok(()) } else { Err(wanted) }
        });
    }
}

/// A shape that broadcasts to this one.
pub fn broadcasting(d: &Device, shape: &[usize]) -> Vec<usize> {
    shape[d.among(&[0, d.below(shape.len() + 1)])..].iter().map(|&size| d.among(&[size, size, 1])).collect()
}

/// A layer's output, with what it adds and applies.
pub struct Ending<'a> {
    bias: Option<Array<'a>>,
    addend: Option<Array<'a>>,
    adds_y: bool,
    pub activation: halfcl_unary_op,
    pub y: Array<'a>,
}

impl<'a> Ending<'a> {
    pub fn random(d: &'a Device, ty: halfcl_type, shape: &[usize], usual_bias: &[usize], form: Strides) -> Self {
        let any_type = || d.among(&[HALFCL_F16, HALFCL_F16, HALFCL_BF16, HALFCL_F32]);
        let bias = match d.below(4) {
            0 => None,
            1 => Some(Array::whole(d, any_type(), &broadcasting(d, shape), Strides::Any)),
            _ => Some(Array::whole(d, any_type(), usual_bias, Strides::Dense)),
        };
        let addend = (d.below(3) == 0).then(|| Array::whole(d, any_type(), shape, form));
        let adds_y = addend.is_none() && d.below(3) == 0;
        let activations = [0, HALFCL_UNARY_RELU, HALFCL_UNARY_NEG];
        let activation = if ty == HALFCL_F16 { d.among(&activations) } else { 0 };
        let y = if adds_y { Array::whole(d, ty, shape, form) } else { Array::new(d, ty, shape, form, || f64::NAN) };
        Self { bias, addend, adds_y, activation, y }
    }

    pub fn terms(&self) -> [Option<&Array<'a>>; 2] {
        [self.bias.as_ref(), if self.adds_y { Some(&self.y) } else { self.addend.as_ref() }]
    }

    pub fn pointers(&self) -> [*const halfcl_tensor; 2] {
        self.terms().map(|x| x.map_or(null(), |x| &raw const x.tensor))
    }

    #[track_caller]
    pub fn expect(&self, d: &Device, terms: usize, beta: f64, sum: impl Fn(&[usize]) -> f64) {
        self.y.expect_sums(d, terms, |index| {
            let [bias, addend] = self.terms().map(|x| x.map_or(0.0, |x| x.at(index)));
            let x = sum(index) + bias + beta * addend;
            match self.activation {
                HALFCL_UNARY_RELU => x.max(0.0),
                HALFCL_UNARY_NEG => -x,
                _ => x,
            }
        });
    }
}
