//! Reductions, softmax and normalisation along the axes of tensors.

use std::ptr::null;

use halfcl::ffi::*;

use crate::harness::{Device, F16, F32, on_each_profile};
use crate::operand::encode;
use crate::oracle::*;
use crate::tensor::*;

/// Random shapes with random axes, then long rows, which take several chains and slices, and many short ones.
fn cases(d: &Device, random: usize) -> Vec<(Vec<usize>, u32)> {
    let shapes = (0..d.or_simulated(random, random / 12)).map(|_| d.shape(20_000));
    let with_axes = shapes.map(|shape| (d.below(1 << shape.len()) as u32, shape)).map(|(axes, shape)| (shape, axes));
    let long = vec![(vec![2, 140_001], 2), (vec![9001, 24], 1), (vec![300, 2200], 1), (vec![70_000], 1)];
    let long = [long, vec![(vec![70, 5], 2), (vec![3, 41, 38], 4), (vec![35, 3, 250], 6)]].concat();
    let short = d.or_simulated([7, 8, 9, 41, 127, 128, 129].repeat(3), vec![9]).into_iter().map(|n| (vec![37, n], 2));
    with_axes.chain(d.or_simulated(long, vec![(vec![2, 1031], 2), (vec![70, 24], 1)])).chain(short).collect()
}

fn reduced(shape: &[usize], axes: u32) -> Vec<usize> {
    (0..shape.len()).map(|axis| if axes >> axis & 1 != 0 { 1 } else { shape[axis] }).collect()
}

/// The values that share each element of the `reduced` shape, in row-major order.
fn rows_of(values: &[f64], shape: &[usize], reduced: &[usize]) -> Vec<Vec<f64>> {
    let mut rows = vec![vec![]; count(reduced)];
    values.iter().enumerate().for_each(|(i, &x)| rows[source_of(reduced, shape, i)].push(x));
    rows
}

fn peak(row: &[f64]) -> f64 {
    row.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

/// The mean and the variance, as a normalisation takes them.
fn moments(kind: halfcl_norm, row: &[f64]) -> (f64, f64) {
    let mean = if kind == HALFCL_NORM_LAYER { row.iter().sum::<f64>() / row.len() as f64 } else { 0.0 };
    (mean, row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / row.len() as f64)
}

/// The exact result, and how far a float's may be from it.
fn summed(op: halfcl_reduce_op, row: &[f64]) -> (f64, f64) {
    let sum = |term: &dyn Fn(f64) -> f64| row.iter().map(|&x| term(x)).sum::<f64>();
    let (exact, size) = match op {
        HALFCL_REDUCE_SUM => (sum(&|x| x), sum(&f64::abs)),
        HALFCL_REDUCE_MEAN => (sum(&|x| x) / row.len() as f64, sum(&f64::abs) / row.len() as f64),
        HALFCL_REDUCE_L1 => (sum(&f64::abs), sum(&f64::abs)),
        HALFCL_REDUCE_L2 => (sum(&|x| x * x).sqrt(), sum(&|x| x * x).sqrt()),
        HALFCL_REDUCE_SUM_SQUARES => (sum(&|x| x * x), sum(&|x| x * x)),
        _ => {
            let top = peak(row);
            (top + sum(&|x| (x - top).exp()).ln(), 1.0 + top.abs() / 64.0)
        }
    };
    (exact, size * two_to(-16))
}

#[test]
fn sums_over_any_axes_are_within_their_bound() {
    on_each_profile(|d| {
        for (shape, axes) in cases(d, 120) {
            let (centre, spread) = d.among(&[(0.0, 1.0), (0.7, 0.0), (-300.0, 200.0)]);
            let x = d.tensor_of(d.among(&[F16, F16, F32]), &shape, |_| centre + spread * d.fraction());
            let rows = rows_of(&x.elements.before(), &shape, &reduced(&shape, axes));
            for op in (HALFCL_REDUCE_SUM..=HALFCL_REDUCE_MEAN).chain(HALFCL_REDUCE_L1..=HALFCL_REDUCE_LOG_SUM_EXP) {
                let y = d.tensor(d.among(&[F16, F32, F32, HALFCL_BF16]), &reduced(&shape, axes), |_| 1);
                run!(d, halfcl_tensor_reduce(op, &x.descriptor, &y.descriptor));
                y.expect_near(&format!("reduction {op} of {:?}", x.descriptor), |i| summed(op, &rows[i]));
            }
        }
    });
}

#[test]
fn infinities_and_nans_reach_a_sum_and_a_log_sum_exp() {
    on_each_profile(|d| {
        let (infinity, nan) = (f64::INFINITY, f64::NAN);
        let rows = [[-infinity; 3], [-infinity, 2.0, -infinity], [infinity, 1.0, infinity], [1.0, nan, infinity]];
        let cases = [
            (HALFCL_REDUCE_SUM, [-infinity, -infinity, infinity, nan]),
            (HALFCL_REDUCE_LOG_SUM_EXP, [-infinity, 2.0, infinity, nan]),
        ];
        for ((op, wanted), strides) in cases.into_iter().flat_map(|case| [(case, [3, 1]), (case, [1, 4])]) {
            let x = d.strided(F16, &[4, 3], &strides, |i| encode(F16, rows[i / 3][i % 3]));
            let y = d.tensor(F16, &[4, 1], |_| 1);
            run!(d, halfcl_tensor_reduce(op, &x.descriptor, &y.descriptor));
            y.elements.expect("special values", |i| wanted[i]);
        }
    });
}

#[test]
fn extremes_over_any_axes_are_the_first_of_the_best() {
    on_each_profile(|d| {
        for (shape, axes) in cases(d, 120).into_iter().filter(|(shape, _)| count(shape) > 0) {
            let (ty, kind) = (d.among(&[F16, F16, F32]), d.below(3));
            let x = d.tensor(ty, &shape, |_| match kind {
                0 => d.bits(),
                1 => encode(ty, d.among(&[0.0, -0.0, -0.0, -1.0])),
                _ => encode(ty, d.fraction()),
            });
            let rows = rows_of(&x.elements.before(), &shape, &reduced(&shape, axes));
            let ops = [HALFCL_REDUCE_MAX, HALFCL_REDUCE_MIN, HALFCL_REDUCE_ARGMAX, HALFCL_REDUCE_ARGMIN];
            for (op, sign) in ops.into_iter().zip([1.0, -1.0, 1.0, -1.0]) {
                let is_index = op >= HALFCL_REDUCE_ARGMAX;
                let to = if is_index { d.among(&[HALFCL_U32, HALFCL_U64, HALFCL_I32, HALFCL_I64]) } else { ty };
                let y = d.tensor(to, &reduced(&shape, axes), |_| 1);
                run!(d, halfcl_tensor_reduce(op, &x.descriptor, &y.descriptor));
                y.elements.expect(&format!("reduction {op} of {:?}", x.descriptor), |i| {
                    let best = rows[i].iter().map(|x| sign * x).max_by(f64::total_cmp).unwrap();
                    let first_nan = rows[i].iter().position(|x| x.is_nan());
                    let first = first_nan.or_else(|| rows[i].iter().position(|x| sign * x == best)).unwrap();
                    if is_index { first as f64 } else { first_nan.map_or(sign * best, |_| f64::NAN) }
                });
            }
        }
    });
}

#[test]
fn softmax_is_near_the_exact_one_and_gives_zero_where_it_is_masked() {
    on_each_profile(|d| {
        for (shape, axes) in cases(d, 200).into_iter().filter(|&(_, axes)| axes != 0) {
            let (axis, scale) = (axes.ilog2(), d.among(&[1.0, 0.3, -2.5]));
            let (centre, spread, odds) =
                (d.among(&[0.0, 0.0, 60_000.0]), d.among(&[1.0, 40.0]), d.among(&[0, 1, 2, 9]));
            let is_masked = odds > 0;
            let within = if is_masked { d.shape_within(&shape) } else { vec![] };
            let bias = || if is_masked { d.fraction() } else { 0.0 };
            let mask =
                d.tensor_of(F16, &within, |_| if is_masked && d.below(odds) == 0 { f64::NEG_INFINITY } else { bias() });
            let (masks, ty) = (mask.values_in(&shape), if is_masked { F16 } else { d.among(&[F16, F32]) });
            let x = d.tensor(ty, &shape, |i| {
                if masks[i].is_finite() { encode(ty, centre + spread * d.fraction()) } else { d.bits() }
            });
            let (y, passed) =
                (d.tensor(ty, &shape, |_| 1), if is_masked { &raw const mask.descriptor } else { null() });
            run!(d, halfcl_tensor_softmax(axis, scale, &x.descriptor, passed, &y.descriptor));

            let logit = |(x, &mask): (f64, &f64)| if mask.is_finite() { f64::from(scale) * x + mask } else { mask };
            let (logits, sums): (Vec<f64>, _) =
                (x.elements.before().into_iter().zip(&masks).map(logit).collect(), reduced(&shape, 1 << axis));
            let totals: Vec<f64> =
                rows_of(&logits, &shape, &sums).iter().map(|row| summed(HALFCL_REDUCE_LOG_SUM_EXP, row).0).collect();
            y.expect_near(&format!("softmax along {axis} of {:?}", x.descriptor), |i| {
                let exact = (logits[i] - totals[source_of(&sums, &shape, i)]).exp();
                if masks[i].is_finite() { (exact, exact * two_to(-15) + two_to(-120)) } else { (0.0, 0.0) }
            });
        }
    });
}

#[test]
fn a_causal_mask_is_a_vector_and_softmax_works_in_place() {
    on_each_profile(|d| {
        let n = d.or_simulated(150, 19);
        let steps: Vec<u16> = (0..2 * n - 1).map(|i| if i < n { 0 } else { 0xfc00 }).collect();
        let steps = d.buffer(&steps);
        let mut mask = dense(steps.0, n - 1, F16, &[n, n]);
        mask.strides[0] = -1;
        let x = d.tensor_of(F16, &[2, n, n], |i| if i % n <= i / n % n { 3.0 } else { f64::NAN });
        run!(d, halfcl_tensor_softmax(2, 0.125, &x.descriptor, &mask, &x.descriptor));
        let share = |i: usize| if i % n <= i / n % n { 1.0 / (i / n % n + 1) as f64 } else { 0.0 };
        x.expect_near("causal softmax", |i| (share(i), share(i) * two_to(-15)));
    });
}

#[test]
fn softmax_bears_huge_and_special_logits() {
    on_each_profile(|d| {
        let (infinity, nan) = (f64::INFINITY, f64::NAN);
        let logits = [1e30, 1e30, -1e30, 3e29, -infinity, 0.0, -infinity, -infinity, nan, 0.0, infinity, 0.0];
        let wanted = [0.5, 0.5, 0.0, 1.0, 0.0, 1.0, nan, nan, nan, nan, nan, nan];
        // A processor takes many rows side by side.
        for shape in [[6, 2], [36, 2]] {
            let (x, y) = (d.tensor_of(F32, &shape, |i| logits[i % 12]), d.tensor(F32, &shape, |_| 1));
            run!(d, halfcl_tensor_softmax(1, 0.3, &x.descriptor, null(), &y.descriptor));
            y.expect_near("special logits", |i| (wanted[i % 12], wanted[i % 12] * two_to(-15)));
        }
    });
}

#[test]
fn softmax_is_right_where_a_finite_mask_cancels_large_logits() {
    on_each_profile(|d| {
        for (n, size) in [(5, 6e4), (64, 6e4), (64, 1e7), (203, 1e7)] {
            let scale = 0.3f32;
            let x = d.tensor_of(F32, &[n], |i| if i % 3 == 0 { 0.0 } else { size * d.fraction() });
            let products: Vec<f64> = x.elements.before().iter().map(|x| f64::from(scale) * x).collect();
            let (mask, y) = (d.tensor_of(F32, &[n], |i| 3.0 * d.fraction() - products[i]), d.tensor(F32, &[n], |_| 1));
            run!(d, halfcl_tensor_softmax(0, scale, &x.descriptor, &mask.descriptor, &y.descriptor));
            let powers: Vec<f64> = products.iter().zip(mask.elements.before()).map(|(p, m)| (p + m).exp()).collect();
            let share = |i: usize| powers[i] / powers.iter().sum::<f64>();
            y.expect_near("cancelled logits", |i| (share(i), share(i) * two_to(-15)));
        }
    });
}

#[test]
fn layer_norm_is_right_when_a_row_starts_with_outliers() {
    on_each_profile(|d| {
        for n in d.or_simulated(vec![768, 4096, 50_001, 1 << 20], vec![1031]) {
            for (ty, outliers, outlier) in [(F16, 1, 60_000.0), (F16, 3, -3000.0), (F32, 1, 1.2345e7)] {
                let value = |i| if i < outliers { outlier } else { 0.3 + d.fraction() / 64.0 };
                let (x, y) = (d.strided(ty, &[n], &[1], |i| encode(ty, value(i))), d.strided(F32, &[n], &[1], |_| 1));
                run!(
                    d,
                    halfcl_tensor_normalize(HALFCL_NORM_LAYER, 1, 0.0, &x.descriptor, null(), null(), &y.descriptor)
                );
                let row = x.elements.before();
                let (mean, variance) = moments(HALFCL_NORM_LAYER, &row);
                y.expect_near(&format!("{n} elements after {outlier}"), |i| {
                    let normal = (row[i] - mean) / variance.sqrt();
                    (normal, (normal.abs() + 1.0) * two_to(-16))
                });
            }
        }
    });
}

#[test]
fn normalisation_over_any_axes_is_right_also_far_from_zero() {
    on_each_profile(|d| {
        for (shape, axes) in cases(d, 200) {
            let (kind, ty) = (d.among(&[HALFCL_NORM_LAYER, HALFCL_NORM_RMS]), d.among(&[F16, F16, F32]));
            let (centre, epsilon) = (d.among(&[0.0, if ty == F16 { 1000.0 } else { 1e6 }]), d.among(&[1e-5, 0.25]));
            let x = d.tensor_of(ty, &shape, |_| centre + 3.0 * d.fraction());
            let affine =
                [0; 2].map(|_| (d.below(3) > 0).then(|| d.tensor_of(F16, &d.shape_within(&shape), |_| d.fraction())));
            let [gain, bias] =
                affine.each_ref().map(|each| each.as_ref().map_or(null(), |each| &raw const each.descriptor));
            let (y, is_in_place) = (d.tensor(ty, &shape, |_| 1), d.below(4) == 0);
            let y = if is_in_place { &x } else { &y };
            run!(d, halfcl_tensor_normalize(kind, axes, epsilon, &x.descriptor, gain, bias, &y.descriptor));

            let (values, statistics) = (x.elements.before(), reduced(&shape, axes));
            let moments: Vec<_> = rows_of(&values, &shape, &statistics).iter().map(|row| moments(kind, row)).collect();
            let [gains, biases] = affine.each_ref().map(|each| each.as_ref().map(|each| each.values_in(&shape)));
            y.expect_near(&format!("norm {kind} over {axes:#b} of {:?}", x.descriptor), |i| {
                let (mean, variance) = moments[source_of(&statistics, &shape, i)];
                let (gain, bias) =
                    (gains.as_ref().map_or(1.0, |all| all[i]), biases.as_ref().map_or(0.0, |all| all[i]));
                let normal = (values[i] - mean) / (variance + f64::from(epsilon)).sqrt();
                let of_mean = f64::from(kind == HALFCL_NORM_LAYER);
                (normal * gain + bias, (normal.abs() + of_mean) * gain.abs() * two_to(-16) + bias.abs() * two_to(-23))
            });
        }
    });
}
