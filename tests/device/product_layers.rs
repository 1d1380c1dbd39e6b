//! Matrix products of tensors against their definition, in double.

use std::ptr::null;

use halfcl::ffi::*;

use crate::array::*;
use crate::elementwise::UNARY;
use crate::harness::{Device, on_each_profile};
use crate::operand::Operand;
use crate::tensor::dense;

pub fn check_matmul(d: &Device, types: [halfcl_type; 3], batch: &[usize], [m, n, k]: [usize; 3]) {
    let form = || d.among(&[Strides::Dense, Strides::Any, Strides::Any]);
    let a = Array::whole(d, types[0], &[&broadcasting(d, batch)[..], &[m, k]].concat(), form());
    let b = Array::whole(d, types[1], &[&broadcasting(d, batch)[..], &[k, n]].concat(), form());
    let end = Ending::random(d, types[2], &[batch, &[m, n]].concat(), &[n], form());
    let ([bias, addend], alpha, beta) = (end.pointers(), d.among(&[1.0, 1.0, -0.5]), d.among(&[1.0, 0.25]));
    println!("{:?} times {:?}", a.tensor, b.tensor);
    run!(d, halfcl_tensor_matmul(alpha, &a.tensor, &b.tensor, bias, beta, addend, end.activation, &end.y.tensor));
    end.expect(d, k, beta.into(), |index| {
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
        let every = UNARY.collect();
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
