//! What holds for all layers: mixed types, overlap and refusals.

use std::ptr::null;

use halfcl::ffi::*;

use crate::array::*;
use crate::harness::{last_error, on_each_profile};
use crate::product_layers::check_matmul;
use crate::tensor::dense;
use crate::window_layers::*;

/// For the two inputs and y. Few, since each compiles programs of its own.
const MIXTURES: [[halfcl_type; 3]; 2] = [[HALFCL_BF16, HALFCL_F32, HALFCL_BF16], [HALFCL_F16, HALFCL_BF16, HALFCL_F32]];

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
        x.expect_sums(d, side, |at| square(at[0], at[1]) + x.at(&[0, at[1]]) + x.at(&[at[1], at[0]]));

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
