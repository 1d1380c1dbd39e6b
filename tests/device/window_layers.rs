//! Convolution and pooling of tensors against their definitions, in double.

use halfcl::ffi::*;

use crate::array::*;
use crate::harness::{Device, last_error, on_each_profile};
use crate::operand::{decode, encode};
use crate::oracle::{same, ulp};

/// A window with its taps, over an image of `size`.
#[derive(Debug)]
pub struct Sliding {
    pub window: halfcl_window,
    taps: [usize; 2],
    size: [usize; 2],
}

impl Sliding {
    pub fn plain(taps: usize, pad: usize, stride: usize, size: [usize; 2]) -> Self {
        let window = halfcl_window { pad_before: [pad; 2], pad_after: [pad; 2], stride: [stride; 2], dilation: [1; 2] };
        Self { window, taps: [taps; 2], size }
    }

    /// One that fits its padded image. Half of them are those that networks use.
    pub fn random(d: &Device) -> Self {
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
    pub fn inside(&self, output: &[usize]) -> Vec<([usize; 2], [usize; 2])> {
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

fn check_conv2d(d: &Device, types: [halfcl_type; 3], sliding: &Sliding, counts: [usize; 4]) {
    check_conv2d_in(d, layouts(d), types, sliding, counts);
}

/// Each of the groups has `depth` channels and `filters` filters.
fn check_conv2d_in(
    d: &Device, forms: [Strides; 3], types: [halfcl_type; 3], sliding: &Sliding,
    [images, groups, depth, filters]: [usize; 4],
) {
    let kernels = groups * filters;
    let x = Array::whole(d, types[1], &[[images, groups * depth], sliding.size].concat(), forms[0]);
    let weights = Array::whole(d, types[0], &[[kernels, depth], sliding.taps].concat(), forms[1]);
    let end = Ending::random(d, types[2], &[[images, kernels], sliding.outputs()].concat(), &[kernels, 1, 1], forms[2]);
    let ([bias, addend], window, y) = (end.pointers(), &sliding.window, &end.y.tensor);
    println!("{sliding:?} in {groups} groups: {:?} by {:?}", x.tensor, weights.tensor);
    run!(d, halfcl_tensor_conv2d(window, groups, &x.tensor, &weights.tensor, bias, addend, end.activation, y));
    end.expect(d, depth * sliding.taps[0] * sliding.taps[1], 1.0, |index| {
        let (n, kernel, first) = (index[0], index[1], index[1] / filters * depth);
        let tap = |([i, j], [row, column]): ([usize; 2], [usize; 2])| {
            (0..depth).map(|c| weights.at(&[kernel, c, i, j]) * x.at(&[n, first + c, row, column])).sum::<f64>()
        };
        sliding.inside(&index[2..]).into_iter().map(tap).sum()
    });
}

pub fn random_conv2d(d: &Device, types: [halfcl_type; 3]) {
    let counts =
        d.or_simulated([&[1, 2][..], &[1, 1, 2, 3], &[1, 2, 3, 16, 21], &[2, 7, 18]], [&[1], &[1, 2], &[1, 3], &[2]]);
    check_conv2d(d, types, &Sliding::random(d), counts.map(|choices| d.among(choices)));
}

pub fn random_channels(d: &Device) -> usize {
    d.among(d.or_simulated(&[1, 2, 5, 16, 19, 40][..], &[1, 3, 17]))
}

pub fn random_depthwise(d: &Device, types: [halfcl_type; 3]) {
    check_conv2d(d, types, &Sliding::random(d), [1 + d.below(2), random_channels(d), 1, 1]);
}

#[test]
fn convolutions_take_groups_uneven_padding_and_any_strides() {
    on_each_profile(|d| (0..d.or_simulated(120, 2)).for_each(|_| random_conv2d(d, HALVES)));
}

/// A matrix unit reads such images a word at a time, wherever their offset allows.
#[test]
fn convolutions_take_channels_that_fill_words() {
    on_each_profile(|d| {
        for _ in 0..d.or_simulated(40, 1) {
            let counts = [1 + d.below(2), 1 + d.below(2), d.or_simulated(d.among(&[8, 16, 40]), 8), 7];
            check_conv2d_in(d, [NHWC; 3], HALVES, &Sliding::random(d), counts);
        }
    });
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
pub fn larger(a: f64, b: f64) -> f64 {
    if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_gt()) { a } else { b }
}

pub fn check_pool2d(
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
