//! Matrix products, convolution and pooling of tensors against their definitions, in double.

use std::ptr::null;

use halfcl::ffi::*;

use crate::harness::{Device, last_error, on_each_profile};
use crate::operand::{Operand, decode, encode};
use crate::oracle::{same, ulp};
use crate::tensor::{Tensor, dense, index_of};

const HALVES: [halfcl_type; 3] = [HALFCL_F16; 3];
/// For the two inputs and y. Few, since each compiles programs of its own.
const MIXTURES: [[halfcl_type; 3]; 2] = [[HALFCL_BF16, HALFCL_F32, HALFCL_BF16], [HALFCL_F16, HALFCL_BF16, HALFCL_F32]];

#[derive(Clone, Copy, Debug)]
enum Strides {
    Dense,
    /// Without gaps, with the axes in this order from the outermost.
    Ordered(&'static [usize]),
    /// Permuted, reversed and gapped at random.
    Any,
}

const NHWC: Strides = Strides::Ordered(&[0, 2, 3, 1]);

struct Array<'a> {
    operand: Operand<'a>,
    tensor: halfcl_tensor,
    shape: Vec<usize>,
    values: Vec<f64>,
}

impl<'a> Array<'a> {
    fn new(d: &'a Device, ty: halfcl_type, shape: &[usize], form: Strides, value: impl Fn() -> f64) -> Self {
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
    fn whole(d: &'a Device, ty: halfcl_type, shape: &[usize], form: Strides) -> Self {
        Self::new(d, ty, shape, form, || (1 + d.below(7)) as f64 * d.among(&[-1.0, 1.0]))
    }

    /// An element, as NumPy broadcasts.
    fn at(&self, index: &[usize]) -> f64 {
        let own = &index[index.len() - self.shape.len()..];
        self.values[own.iter().zip(&self.shape).fold(0, |number, (i, size)| number * size + i % size)]
    }

    #[track_caller]
    fn expect(&self, admits: impl Fn(&[usize], f64) -> Result<(), f64>) {
        for (number, got) in self.operand.after().into_iter().enumerate() {
            let index = index_of(&self.shape, number).collect::<Vec<_>>();
            admits(&index, got)
                .unwrap_or_else(|wanted| panic!("{index:?} of {:?} is {got}, not {wanted}", self.tensor));
        }
    }

    /// Requires each element to be `wanted`, rounded once. A zero may have either sign.
    #[track_caller]
    fn expect_exactly(&self, wanted: impl Fn(&[usize]) -> f64) {
        self.expect(|index, got| {
            let wanted = decode(self.operand.ty, encode(self.operand.ty, wanted(index)));
            if got == wanted { Ok(()) } else { Err(wanted) }
        });
    }
}

/// A shape that broadcasts to this one.
fn broadcasting(d: &Device, shape: &[usize]) -> Vec<usize> {
    shape[d.among(&[0, d.below(shape.len() + 1)])..].iter().map(|&size| d.among(&[size, size, 1])).collect()
}

/// A layer's output, with what it adds and applies.
struct Ending<'a> {
    bias: Option<Array<'a>>,
    addend: Option<Array<'a>>,
    adds_y: bool,
    activation: halfcl_unary_op,
    y: Array<'a>,
}

impl<'a> Ending<'a> {
    fn random(d: &'a Device, ty: halfcl_type, shape: &[usize], usual_bias: &[usize], form: Strides) -> Self {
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

    fn terms(&self) -> [Option<&Array<'a>>; 2] {
        [self.bias.as_ref(), if self.adds_y { Some(&self.y) } else { self.addend.as_ref() }]
    }

    fn pointers(&self) -> [*const halfcl_tensor; 2] {
        self.terms().map(|x| x.map_or(null(), |x| &raw const x.tensor))
    }

    #[track_caller]
    fn expect(&self, beta: f64, sum: impl Fn(&[usize]) -> f64) {
        self.y.expect_exactly(|index| {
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

fn check_matmul(d: &Device, types: [halfcl_type; 3], batch: &[usize], [m, n, k]: [usize; 3]) {
    let form = || d.among(&[Strides::Dense, Strides::Any, Strides::Any]);
    let a = Array::whole(d, types[0], &[&broadcasting(d, batch)[..], &[m, k]].concat(), form());
    let b = Array::whole(d, types[1], &[&broadcasting(d, batch)[..], &[k, n]].concat(), form());
    let end = Ending::random(d, types[2], &[batch, &[m, n]].concat(), &[n], form());
    let ([bias, addend], alpha, beta) = (end.pointers(), d.among(&[1.0, 1.0, -0.5]), d.among(&[1.0, 0.25]));
    println!("{:?} times {:?}", a.tensor, b.tensor);
    run!(d, halfcl_tensor_matmul(alpha, &a.tensor, &b.tensor, bias, beta, addend, end.activation, &end.y.tensor));
    end.expect(beta.into(), |index| {
        let (mut left, mut right, last) = (index.to_vec(), index.to_vec(), index.len() - 1);
        let term = |i| {
            (left[last], right[last - 1]) = (i, i);
            a.at(&left) * b.at(&right)
        };
        f64::from(alpha) * (0..k).map(term).sum::<f64>()
    });
}

fn random_matmul(d: &Device, types: [halfcl_type; 3]) {
    let axes = d.among(&[0, 0, 1, 1, 2, 2, 3, d.or_simulated(6, 3)]);
    let batch: Vec<usize> = (0..axes).map(|_| d.among(&[1, 2, 2, if axes < 4 { 3 } else { 2 }])).collect();
    let sides =
        if axes > 2 { &[1, 2, 5, 9][..] } else { d.or_simulated(&[1, 1, 3, 8, 16, 17, 40, 64, 70][..], &[1, 7, 17]) };
    check_matmul(d, types, &batch, [0; 3].map(|_| d.among(sides)));
}

#[test]
fn products_of_halves_broadcast_and_take_any_strides() {
    on_each_profile(|d| (0..d.or_simulated(200, 4)).for_each(|_| random_matmul(d, HALVES)));
}

#[test]
fn long_and_empty_products_end_as_the_others_do() {
    on_each_profile(|d| {
        let empty = [(vec![], [0, 3, 2]), (vec![2], [5, 0, 2]), (vec![0, 2], [5, 6, 2]), (vec![2], [6, 7, 0])];
        let long = vec![(vec![2, 3], [6, 9, 9000]), (vec![], [1, 40, 40_000]), (vec![2], [130, 150, 300])];
        for (batch, size) in empty.into_iter().chain(d.or_simulated(long, vec![(vec![2], [5, 5, 140])])) {
            (0..d.or_simulated(3, 1)).for_each(|_| check_matmul(d, HALVES, &batch, size));
        }
    });
}

#[test]
fn a_batch_whose_factors_are_copied_first_is_done_in_parts() {
    on_each_profile(|d| {
        // Three factors of 2^21 elements and more, each read from a short vector, as a Hankel matrix is.
        let (side, ones) = (d.or_simulated(1500, 6), Array::new(d, HALFCL_F16, &[], Strides::Dense, || 1.0));
        let line = Array::whole(d, HALFCL_F16, &[4 * side + 3], Strides::Dense);
        let a = halfcl_tensor {
            rank: 3,
            shape: [3, side, side, 0, 0, 0, 0, 0],
            strides: [1, 2, 2, 0, 0, 0, 0, 0],
            ..line.tensor
        };
        let b = halfcl_tensor { rank: 2, shape: [side, 1, 0, 0, 0, 0, 0, 0], ..ones.tensor };
        let y = Array::whole(d, HALFCL_F16, &[3, side, 1], Strides::Dense);
        run!(d, halfcl_tensor_matmul(1.0, &a, &b, null(), 0.0, null(), 0, &y.tensor));
        y.expect_exactly(|index| (0..side).map(|k| line.values[index[0] + 2 * index[1] + 2 * k]).sum());
    });
}

#[test]
fn an_activation_gives_the_bits_of_a_separate_unary_operation() {
    on_each_profile(|d| {
        // With an empty product, the bias brings every half to the activation.
        let side = d.or_simulated(256, 4);
        let bias = d.vector(HALFCL_F16, side * side, 1, |i| (i * 65536 / (side * side)) as u64);
        let [fused, plain] = [0; 2].map(|_| d.halves(&vec![0.0; side * side]));
        let dense = |x: &Operand, shape: [usize; 2]| dense(x.buffer.0, x.offset, x.ty, &shape);
        let (a, b, [all, y, separate]) =
            (dense(&bias, [side, 0]), dense(&bias, [0, side]), [&bias, &fused, &plain].map(|x| dense(x, [side; 2])));
        let every = (HALFCL_UNARY_NEG..=HALFCL_UNARY_GELU_TANH).collect();
        for op in d.or_simulated(every, vec![HALFCL_UNARY_RELU, HALFCL_UNARY_TANH]) {
            run!(d, halfcl_tensor_matmul(1.0, &a, &b, &all, 0.0, null(), op, &y));
            run!(d, halfcl_tensor_matmul(1.0, &a, &b, &all, 0.0, null(), 0, &separate));
            run!(d, halfcl_unary(op, side * side, [plain], [plain]));
            let wanted = plain.after();
            fused.expect(&format!("activation {op}"), |i| wanted[i]);
        }
    });
}

#[test]
fn a_scalar_of_zero_drops_its_term_unread() {
    on_each_profile(|d| {
        let (spoilt, good) = (
            Array::new(d, HALFCL_F16, &[9, 9], Strides::Any, || f64::NAN),
            Array::whole(d, HALFCL_F16, &[9, 9], Strides::Dense),
        );
        let (nan, x, y) = (&spoilt.tensor, &good.tensor, Array::whole(d, HALFCL_F16, &[9, 9], Strides::Any));
        run!(d, halfcl_tensor_matmul(0.0, nan, nan, x, 2.0, x, 0, &y.tensor));
        y.expect_exactly(|index| 3.0 * good.at(index));
        run!(d, halfcl_tensor_matmul(1.0, x, x, null(), 0.0, nan, 0, &y.tensor));
        y.expect_exactly(|index| (0..9).map(|k| good.at(&[index[0], k]) * good.at(&[k, index[1]])).sum());
    });
}

/// A window with its taps, over an image of `size`.
#[derive(Debug)]
struct Sliding {
    window: halfcl_window,
    taps: [usize; 2],
    size: [usize; 2],
}

impl Sliding {
    fn plain(taps: usize, pad: usize, stride: usize, size: [usize; 2]) -> Self {
        let window = halfcl_window { pad_before: [pad; 2], pad_after: [pad; 2], stride: [stride; 2], dilation: [1; 2] };
        Self { window, taps: [taps; 2], size }
    }

    /// One that fits its padded image. Half of them are those that networks use.
    fn random(d: &Device) -> Self {
        let pair = |choices: &[usize]| [0; 2].map(|_| d.among(choices));
        let size = pair(d.or_simulated(&[1, 3, 7, 14, 16, 19, 33, 40][..], &[3, 7, 19]));
        let (taps, pad, stride) = d.among(&[(3, 1, 1), (3, 1, 1), (3, 1, 2), (1, 0, 1), (2, 0, 2), (5, 2, 1)]);
        let mut sliding = Self::plain(taps, pad, stride, size);
        if d.below(2) == 0 {
            let [pad_before, pad_after, stride, dilation] =
                [&[0, 1, 2, 5][..], &[0, 1, 3], &[1, 1, 2, 3], &[1, 1, 2, 4]].map(pair);
            sliding = Self {
                window: halfcl_window { pad_before, pad_after, stride, dilation },
                taps: pair(&[1, 2, 3, 3, 4]),
                size,
            };
        }
        if sliding.outputs().contains(&0) { Self::random(d) } else { sliding }
    }

    fn outputs(&self) -> [usize; 2] {
        let w = self.window;
        let room = |i: usize| {
            (self.size[i] + w.pad_before[i] + w.pad_after[i]).checked_sub(w.dilation[i] * (self.taps[i] - 1) + 1)
        };
        [0, 1].map(|i| room(i).map_or(0, |room| room / w.stride[i] + 1))
    }

    /// The taps of an output's window that are inside the image, each with its pixel.
    fn inside(&self, output: &[usize]) -> Vec<([usize; 2], [usize; 2])> {
        let w = self.window;
        let along = |i: usize| {
            let pixel = move |tap: usize| (output[i] * w.stride[i] + tap * w.dilation[i]).checked_sub(w.pad_before[i]);
            (0..self.taps[i]).filter_map(move |tap| Some((tap, pixel(tap).filter(|&at| at < self.size[i])?)))
        };
        along(0).flat_map(|(i, row)| along(1).map(move |(j, column)| ([i, j], [row, column]))).collect()
    }
}

/// For the image, the weights and y.
fn layouts(d: &Device) -> [Strides; 3] {
    let mixed = [0; 3].map(|_| d.among(&[Strides::Dense, NHWC, Strides::Any]));
    d.among(&[[Strides::Dense; 3], [NHWC; 3], mixed])
}

/// Each of the groups has `depth` channels and `filters` filters.
fn check_conv2d(d: &Device, types: [halfcl_type; 3], sliding: &Sliding, [images, groups, depth, filters]: [usize; 4]) {
    let (forms, kernels) = (layouts(d), groups * filters);
    let x = Array::whole(d, types[1], &[[images, groups * depth], sliding.size].concat(), forms[0]);
    let weights = Array::whole(d, types[0], &[[kernels, depth], sliding.taps].concat(), forms[1]);
    let end = Ending::random(d, types[2], &[[images, kernels], sliding.outputs()].concat(), &[kernels, 1, 1], forms[2]);
    let ([bias, addend], window, y) = (end.pointers(), &sliding.window, &end.y.tensor);
    println!("{sliding:?} in {groups} groups: {:?} by {:?}", x.tensor, weights.tensor);
    run!(d, halfcl_tensor_conv2d(window, groups, &x.tensor, &weights.tensor, bias, addend, end.activation, y));
    end.expect(1.0, |index| {
        let (n, kernel, first) = (index[0], index[1], index[1] / filters * depth);
        let tap = |([i, j], [row, column]): ([usize; 2], [usize; 2])| {
            (0..depth).map(|c| weights.at(&[kernel, c, i, j]) * x.at(&[n, first + c, row, column])).sum::<f64>()
        };
        sliding.inside(&index[2..]).into_iter().map(tap).sum()
    });
}

fn random_conv2d(d: &Device, types: [halfcl_type; 3]) {
    let counts =
        d.or_simulated([&[1, 2][..], &[1, 1, 2, 3], &[1, 2, 3, 16, 21], &[2, 7, 18]], [&[1], &[1, 2], &[1, 3], &[2]]);
    check_conv2d(d, types, &Sliding::random(d), counts.map(|choices| d.among(choices)));
}

fn random_channels(d: &Device) -> usize {
    d.among(d.or_simulated(&[1, 2, 5, 16, 19, 40][..], &[1, 3, 17]))
}

fn random_depthwise(d: &Device, types: [halfcl_type; 3]) {
    check_conv2d(d, types, &Sliding::random(d), [1 + d.below(2), random_channels(d), 1, 1]);
}

#[test]
fn convolutions_take_groups_uneven_padding_and_any_strides() {
    on_each_profile(|d| (0..d.or_simulated(120, 2)).for_each(|_| random_conv2d(d, HALVES)));
}

#[test]
fn depthwise_convolutions_take_any_window_and_any_strides() {
    on_each_profile(|d| (0..d.or_simulated(250, 8)).for_each(|_| random_depthwise(d, HALVES)));
}

#[test]
fn deep_wide_and_empty_convolutions_are_exact() {
    on_each_profile(|d| {
        let small = [
            ([0, 1, 2, 2], 3, [4, 4]),
            ([1, 2, 0, 3], 3, [4, 4]),
            ([2, 1, 2, 0], 3, [4, 4]),
            ([1, 1, 2, 2], 2, [0, 3]),
        ];
        let large = vec![
            ([2, 2, 500, 7], 3, [5, 6]),
            ([1, 3, 1, 1], 9, [20, 20]),
            ([1, 5, 1, 1], 3, [70, 600]),
            ([2, 1100, 1, 1], 3, [9, 7]),
        ];
        for (counts, taps, size) in small.into_iter().chain(d.or_simulated(large, vec![])) {
            (0..d.or_simulated(3, 1)).for_each(|_| check_conv2d(d, HALVES, &Sliding::plain(taps, 1, 1, size), counts));
        }
    });
}

/// As `HALFCL_BINARY_MAX` has it: a NaN wins, and +0 is above -0.
fn larger(a: f64, b: f64) -> f64 {
    if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_gt()) { a } else { b }
}

fn check_pool2d(
    d: &Device, op: halfcl_reduce_op, [from, to]: [halfcl_type; 2], sliding: &Sliding, leading: [usize; 2],
) {
    let (forms, [height, width]) = (layouts(d), sliding.taps);
    let special = [-0.0, 0.0, f64::NEG_INFINITY, f64::INFINITY, -1.0, -2.0];
    let value = || match d.below(200) {
        _ if op == HALFCL_REDUCE_MEAN => d.fraction() + 0.5,
        0 if from == HALFCL_F16 => f64::NAN.copysign(d.fraction()),
        ..20 => d.among(&special),
        _ => d.fraction() - 0.8,
    };
    let x = Array::new(d, from, &[leading, sliding.size].concat(), forms[0], value);
    let y = Array::whole(d, to, &[leading, sliding.outputs()].concat(), forms[2]);
    println!("{op} of {sliding:?}: {:?}", x.tensor);
    let status = status!(d, halfcl_tensor_pool2d(op, &sliding.window, height, width, &x.tensor, &y.tensor));
    let positions = sliding.outputs();
    if (0..positions[0] * positions[1]).any(|i| sliding.inside(&[i / positions[1], i % positions[1]]).is_empty()) {
        assert!(
            status == HALFCL_INVALID_SHAPE && last_error().contains("is wholly in the padding"),
            "{}",
            last_error()
        );
        return y.expect_exactly(|index| y.at(index));
    }
    assert_eq!(status, HALFCL_SUCCESS, "{}", last_error());
    y.expect(|index, got| {
        let pixels = sliding.inside(&index[2..]).into_iter().map(|(_, at)| x.at(&[index[0], index[1], at[0], at[1]]));
        let (wanted, is_right);
        if op == HALFCL_REDUCE_MAX {
            wanted = decode(to, encode(to, pixels.fold(f64::NEG_INFINITY, larger)));
            is_right = same(got, wanted);
        } else {
            let mean = |term: fn(f64) -> f64| pixels.clone().map(term).sum::<f64>() / pixels.len() as f64;
            wanted = mean(|x| x);
            let rounding = if to == HALFCL_F16 { ulp(wanted) / 2.0 } else { 0.0 };
            is_right = (got - wanted).abs() <= rounding + mean(f64::abs) / 65536.0;
        }
        if is_right { Ok(()) } else { Err(wanted) }
    });
}

#[test]
fn pooling_leaves_the_padding_out() {
    on_each_profile(|d| {
        for op in [HALFCL_REDUCE_MAX, HALFCL_REDUCE_MEAN] {
            for _ in 0..d.or_simulated(120, 4) {
                check_pool2d(d, op, [HALFCL_F16; 2], &Sliding::random(d), [1 + d.below(2), random_channels(d)]);
            }
            let side = d.or_simulated(300, 9);
            check_pool2d(d, op, [HALFCL_F16; 2], &Sliding::plain(side, 0, 1, [side; 2]), [1, 3]);
            check_pool2d(d, op, [HALFCL_F16; 2], &Sliding::plain(2, 0, 2, [4; 2]), [0, 3]);
        }
    });
}

#[test]
fn a_mean_of_a_million_equal_pixels_is_that_pixel() {
    on_each_profile(|d| {
        let (side, pixel) = (d.or_simulated(1000, 12), Array::new(d, HALFCL_F16, &[], Strides::Dense, || 1.1));
        let x = halfcl_tensor { rank: 4, shape: [1, 1, side, side, 0, 0, 0, 0], ..pixel.tensor };
        let (y, whole) = (Array::whole(d, HALFCL_F16, &[1; 4], Strides::Dense), Sliding::plain(side, 0, 1, [side; 2]));
        run!(d, halfcl_tensor_pool2d(HALFCL_REDUCE_MEAN, &whole.window, side, side, &x, &y.tensor));
        y.expect_exactly(|_| pixel.values[0]);
    });
}

#[test]
fn layers_take_mixtures_of_types() {
    on_each_profile(|d| {
        for types in MIXTURES {
            for _ in 0..d.or_simulated(12, 1) {
                // One vector, and no thin product else: each count of vectors is another program.
                let sizes = [[1, 37, 21], [d.or_simulated(40, 5), 19, 35]];
                sizes.into_iter().for_each(|size| check_matmul(d, types, &[], size));
                random_conv2d(d, types);
                random_depthwise(d, types);
                check_pool2d(d, HALFCL_REDUCE_MAX, [types[1], types[2]], &Sliding::random(d), [2, random_channels(d)]);
            }
        }
    });
}

#[test]
fn layers_read_their_inputs_before_they_overwrite_them() {
    on_each_profile(|d| {
        let side = d.or_simulated(50, 6);
        let x = Array::whole(d, HALFCL_F16, &[side, side], Strides::Dense);
        let first_row = halfcl_tensor { shape: [1, side, 0, 0, 0, 0, 0, 0], ..x.tensor };
        let turned = halfcl_tensor { strides: [1, side as isize, 0, 0, 0, 0, 0, 0], ..x.tensor };
        run!(d, halfcl_tensor_matmul(1.0, &x.tensor, &x.tensor, &first_row, 1.0, &turned, 0, &x.tensor));
        let square = |i, j| (0..side).map(|k| x.at(&[i, k]) * x.at(&[k, j])).sum::<f64>();
        x.expect_exactly(|at| square(at[0], at[1]) + x.at(&[0, at[1]]) + x.at(&[at[1], at[0]]));

        let (sliding, ones) =
            (Sliding::plain(3, 1, 1, [side; 2]), Array::new(d, HALFCL_F16, &[1, 1, 3, 3], Strides::Dense, || 1.0));
        let [summed, pooled] = [0; 2].map(|_| Array::whole(d, HALFCL_F16, &[1, 1, side, side], Strides::Dense));
        let around = |x: &Array, at: &[usize]| -> Vec<f64> {
            sliding.inside(&at[2..]).into_iter().map(|(_, [row, column])| x.at(&[0, 0, row, column])).collect()
        };
        run!(
            d,
            halfcl_tensor_conv2d(&sliding.window, 1, &summed.tensor, &ones.tensor, null(), null(), 0, &summed.tensor)
        );
        summed.expect_exactly(|at| around(&summed, at).into_iter().sum());
        run!(d, halfcl_tensor_pool2d(HALFCL_REDUCE_MAX, &sliding.window, 3, 3, &pooled.tensor, &pooled.tensor));
        pooled.expect_exactly(|at| around(&pooled, at).into_iter().fold(f64::MIN, larger));
    });
}

#[test]
fn layers_refuse_bad_input_by_name_and_change_nothing() {
    on_each_profile(|d| {
        let all = Array::whole(d, HALFCL_F16, &[2000], Strides::Dense);
        let typed = |ty, shape: &[usize]| dense(all.tensor.buffer, all.tensor.offset, ty, shape);
        let halves = |shape: &[usize]| typed(HALFCL_F16, shape);
        let refused = |status, wanted, message: &str| {
            assert!(
                status == wanted && last_error().contains(message),
                "{status}, {:?}, not {message:?}",
                last_error()
            );
        };
        let misshapen = |status, message| refused(status, HALFCL_INVALID_SHAPE, message);

        let ended = |a: &[usize], b: &[usize], bias: &[usize], activation, y: halfcl_tensor| {
            status!(d, halfcl_tensor_matmul(1.0, &halves(a), &halves(b), &halves(bias), 0.0, null(), activation, &y))
        };
        let matmul = |a: &[usize], b: &[usize], y: &[usize]| ended(a, b, &[], 0, halves(y));
        misshapen(matmul(&[3], &[3, 4], &[1, 4]), "a has shape (3), but must have at least 2 axes");
        misshapen(
            matmul(&[2, 3], &[5, 4], &[2, 4]),
            "b has shape (5, 4), but its axis 0 must match axis 1 of a, which has shape (2, 3)",
        );
        misshapen(matmul(&[1, 3], &[3, 4], &[2, 4]), "y has shape (2, 4), but its axis 0 must match axis 0 of a");
        misshapen(matmul(&[2, 3], &[3, 4], &[2, 5]), "y has shape (2, 5), but its axis 1 must match axis 1 of b");
        misshapen(
            matmul(&[3, 2, 3], &[3, 4], &[2, 2, 4]),
            "a has shape (3, 2, 3), which does not broadcast to (2, 2, 3)",
        );
        misshapen(
            ended(&[2, 3], &[3, 4], &[2], 0, halves(&[2, 4])),
            "bias has shape (2), which does not broadcast to (2, 4)",
        );
        refused(matmul(&[2, 3000], &[3000, 1], &[2, 1]), HALFCL_BUFFER_TOO_SMALL, "a needs");
        let with = |activation, y| ended(&[2, 3], &[3, 4], &[], activation, y);
        refused(
            with(HALFCL_UNARY_RELU, typed(HALFCL_F32, &[2, 4])),
            HALFCL_INVALID_TYPE,
            "with an activation must have HALFCL_F16",
        );
        refused(with(0, typed(HALFCL_I32, &[2, 4])), HALFCL_INVALID_TYPE, "y has type HALFCL_I32");
        refused(with(HALFCL_BINARY_ADD, halves(&[2, 4])), HALFCL_INVALID_ENUM, "activation");
        refused(with(0, halfcl_tensor { strides: [0; 8], ..halves(&[2, 4]) }), HALFCL_OVERLAP, "y is written");

        let (plain, x) = (Sliding::plain(3, 0, 1, [5; 2]).window, halves(&[1, 6, 5, 5]));
        let conv2d = |window: *const halfcl_window, groups, weights: &[usize], y: &[usize]| {
            status!(d, halfcl_tensor_conv2d(window, groups, &x, &halves(weights), null(), null(), 0, &halves(y)))
        };
        let (weights, y) = (&[4, 3, 3, 3], &[1, 4, 3, 3]);
        misshapen(conv2d(&plain, 4, weights, y), "x has shape (1, 6, 5, 5), but 4 groups do not divide");
        misshapen(conv2d(&plain, 0, weights, y), "0 groups do not divide");
        misshapen(conv2d(&plain, 3, weights, y), "weights has shape (4, 3, 3, 3), but 3 groups do not divide");
        misshapen(conv2d(&plain, 1, weights, y), "its axis 1 must have size 6: x has shape (1, 6, 5, 5)");
        misshapen(conv2d(&plain, 2, &[4, 3, 3], y), "weights has shape (4, 3, 3), but must have 4 axes");
        misshapen(conv2d(&plain, 2, &[4, 3, 0, 3], y), "the window, may not be empty");
        misshapen(
            conv2d(&plain, 2, &[4, 3, 3, 6], y),
            "its axis 3 has size 5 with its padding, but a window of (3, 6) spans 6",
        );
        misshapen(
            conv2d(&plain, 2, weights, &[1, 4, 3, 4]),
            "y has shape (1, 4, 3, 4), but must have (1, 4, 3, 3): axis 3",
        );
        refused(conv2d(null(), 2, weights, y), HALFCL_NULL_ARGUMENT, "window is NULL");
        refused(conv2d(&halfcl_window { stride: [1, 0], ..plain }, 2, weights, y), HALFCL_INVALID_SIZE, "stride is 0");
        let vast = halfcl_window { pad_after: [1 << 20; 2], ..plain };
        refused(conv2d(&vast, 2, weights, y), HALFCL_SIZE_OVERFLOW, "overflows 2^30");

        let pool2d = |op, height| status!(d, halfcl_tensor_pool2d(op, &plain, height, 3, &x, &halves(&[1, 6, 3, 3])));
        refused(pool2d(HALFCL_REDUCE_SUM, 3), HALFCL_INVALID_ENUM, "must be HALFCL_REDUCE_MAX or HALFCL_REDUCE_MEAN");
        refused(pool2d(HALFCL_REDUCE_MAX, 0), HALFCL_INVALID_SIZE, "height is 0");
        misshapen(pool2d(HALFCL_REDUCE_MAX, 2), "y has shape (1, 6, 3, 3), but must have (1, 6, 4, 3): axis 2");
        all.expect_exactly(|index| all.at(index));
    });
}
