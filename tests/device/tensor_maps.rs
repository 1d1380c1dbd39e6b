//! Copies, element-wise maths and gathers on tensors.

use halfcl::ffi::*;

use crate::harness::{BF16, Device, F16, F32, on_each_profile};
use crate::operand::{decode, encode};
use crate::oracle::*;
use crate::tensor::*;

fn rounds(d: &Device, full: usize) -> std::ops::Range<usize> {
    0..d.or_simulated(full, full / 10)
}

/// Arbitrary halves, or floats that are far from the ends of their range, where devices may flush.
fn input<'a>(d: &'a Device, ty: halfcl_type, output: &[usize]) -> Tensor<'a> {
    let float = || encode(ty, value(d.bits() as u16) * (1.0 + d.fraction() / 64.0));
    d.tensor(ty, &d.shape_within(output), |_| if ty == F16 { d.bits() } else { float() })
}

#[test]
fn a_copy_keeps_every_bit_between_any_strides() {
    on_each_profile(|d| {
        for _ in rounds(d, 300) {
            let (ty, shape) = (d.among(&[F16, F16, BF16, HALFCL_U8, HALFCL_I64]), d.shape(20_000));
            let (x, y) = (d.tensor(ty, &d.shape_within(&shape), |_| d.bits()), d.tensor(ty, &shape, |_| 1));
            run!(d, halfcl_tensor_copy(&x.descriptor, &y.descriptor, HALFCL_ROUND_NEAREST));
            let bits = x.elements.bits_before();
            let wanted = (0..count(&shape)).map(|i| bits[source_of(&x.shape, &shape, i)]);
            assert!(y.elements.bits_after().into_iter().eq(wanted), "{:?} to {:?}", x.descriptor, y.descriptor);
        }
    });
}

#[test]
fn a_permuting_copy_is_right_at_the_edges_of_its_squares() {
    on_each_profile(|d| {
        let sizes = d.or_simulated(vec![[16, 16], [17, 259], [257, 23], [64, 512], [531, 300]], vec![[17, 67]]);
        for [rows, columns] in sizes {
            let (shape, plane) = ([2, rows, columns], (rows * columns) as isize);
            let x = d.strided(F16, &shape, &[-plane, 1, rows as isize], |_| d.bits());
            let y = d.strided(F16, &shape, &[2 * plane, columns as isize + 3, 1], |_| 1);
            run!(d, halfcl_tensor_copy(&x.descriptor, &y.descriptor, HALFCL_ROUND_NEAREST));
            assert!(y.elements.bits_after() == x.elements.bits_before(), "{shape:?}");
        }
    });
}

#[test]
fn floats_round_to_bfloat16_in_every_mode_and_widen_exactly() {
    on_each_profile(|d| {
        let lows = [0, 1, 0x7fff, 0x8000, 0x8001, 0xffff];
        let tops = (0..1u64 << 16).step_by(d.or_simulated(3, 4099)).chain([0x7f7f, 0xff7f, 0x7f80]);
        let bits: Vec<u64> = tops.flat_map(|top| lows.map(|low| top << 16 | low)).collect();
        let shape = [bits.len() / 6, 6];
        let (x, back) = (d.tensor(F32, &shape, |i| bits[i]), d.tensor(F32, &shape, |_| 1));
        for mode in MODES {
            let y = d.tensor(BF16, &shape, |_| 1);
            run!(d, halfcl_tensor_copy(&x.descriptor, &y.descriptor, mode));
            run!(d, halfcl_tensor_copy(&y.descriptor, &back.descriptor, mode));
            for got in [&y, &back] {
                got.elements.expect("bfloat16", |i| round_to_bfloat(decode(F32, bits[i]), mode));
            }
        }
    });
}

#[test]
fn maths_on_halves_has_the_bits_of_the_vector_routines() {
    on_each_profile(|d| {
        for _ in rounds(d, 200) {
            let shape = d.shape(20_000);
            let (x, y, z) = (input(d, F16, &shape), input(d, F16, &shape), d.tensor(F16, &shape, |_| 1));
            let [xs, ys] = [&x, &y].map(|tensor| d.halves(&tensor.values_in(&shape)));
            let (n, zs) = (count(&shape), d.vector(F16, count(&shape), 1, |_| 1));
            let op = d.among(&[HALFCL_UNARY_RELU, HALFCL_UNARY_GELU_TANH, HALFCL_BINARY_SUB, HALFCL_BINARY_ATAN2]);
            if op < HALFCL_BINARY_ADD {
                run!(d, halfcl_tensor_unary(op, &x.descriptor, &z.descriptor));
                run!(d, halfcl_unary(op, n, [xs], [zs]));
            } else {
                run!(d, halfcl_tensor_binary(op, &x.descriptor, &y.descriptor, &z.descriptor));
                run!(d, halfcl_binary(op, n, [xs], [ys], [zs]));
            }
            let wanted = zs.after();
            z.elements.expect(&format!("operation {op} on {shape:?}"), |i| wanted[i]);
        }
    });
}

#[test]
fn mixed_types_are_computed_on_in_float_and_rounded_once() {
    on_each_profile(|d| {
        let cases = [
            (HALFCL_BINARY_ADD, [F16, F32, BF16]),
            (HALFCL_BINARY_MAX, [BF16, F16, F32]),
            (HALFCL_BINARY_DIV, [F32; 3]),
        ];
        for ((op, types), _) in cases.into_iter().flat_map(|case| rounds(d, 30).map(move |round| (case, round))) {
            let shape = d.shape(5000);
            let (x, y, z) = (input(d, types[0], &shape), input(d, types[1], &shape), d.tensor(types[2], &shape, |_| 1));
            run!(d, halfcl_tensor_binary(op, &x.descriptor, &y.descriptor, &z.descriptor));
            let (xs, ys) = (x.values_in(&shape), y.values_in(&shape));
            z.expect_near(&format!("operation {op}"), |i| match op {
                HALFCL_BINARY_ADD => ((xs[i] as f32 + ys[i] as f32).into(), 0.0),
                HALFCL_BINARY_DIV => (xs[i] / ys[i], (xs[i] / ys[i]).abs() * two_to(-24)),
                _ => (if xs[i].is_nan() || xs[i] > ys[i] { xs[i] } else { ys[i] }, 0.0),
            });
        }
    });
}

#[test]
fn axpby_takes_its_scalars_from_the_device_and_a_zero_drops_its_term() {
    on_each_profile(|d| {
        for _ in rounds(d, 150) {
            let (shape, scalars) = (d.shape(20_000), d.among(&[F16, F32]));
            let scalar = |_| d.among(&[0.0, -0.0, 1.0, d.fraction(), 9.0 * d.fraction()]);
            let [alpha, beta] =
                [0; 2].map(|_| d.tensor_of(scalars, &d.shape_within(d.among(&[&shape, &[][..]])), scalar));
            let (x, y) = (input(d, F16, &shape), d.tensor(F16, &shape, |_| d.among(&[0x8000, d.bits(), d.bits()])));
            run!(d, halfcl_tensor_axpby(&alpha.descriptor, &x.descriptor, &beta.descriptor, &y.descriptor));
            let all = [&alpha, &x, &beta, &y].map(|tensor| tensor.values_in(&shape));
            y.elements.expect_rounded("axpby", |i| {
                f64::from(match all.each_ref().map(|values| values[i] as f32) {
                    [0.0, _, 0.0, _] => 0.0,
                    [0.0, _, beta, y] => beta * y,
                    [alpha, x, 0.0, _] => alpha * x,
                    [alpha, x, beta, y] => alpha.mul_add(x, beta * y),
                })
            });
        }
    });
}

#[test]
fn gather_takes_entries_and_gives_nan_for_an_index_out_of_range() {
    on_each_profile(|d| {
        for _ in rounds(d, 250) {
            let (from, picks) = (d.shape(3000), d.shape(20));
            let from = if from.is_empty() { vec![0] } else { from };
            let (axis, index_type) = (d.below(from.len()), d.among(&[HALFCL_U32, HALFCL_U64, HALFCL_I32, HALFCL_I64]));
            let picks = &picks[..picks.len().min(9 - from.len())];
            let (entries, inner) = (from[axis], count(&from[axis + 1..]));
            let near = |_| (d.below(2 * entries + 2) as u64).wrapping_sub(entries as u64 + 1);
            let indices = d.tensor(index_type, picks, |i| d.among(&[near(i), near(i), near(i), 1 << 63, d.bits()]));
            let shape = [&from[..axis], picks, &from[axis + 1..]].concat();
            let (table, y) = (d.tensor(F16, &from, |_| d.bits()), d.tensor(d.among(&[F16, F32]), &shape, |_| 1));
            run!(d, halfcl_tensor_gather(axis as u32, &table.descriptor, &indices.descriptor, &y.descriptor));
            let (values, indices) = (table.elements.before(), indices.elements.before());
            y.elements.expect(&format!("gather of {picks:?} along {axis} of {from:?}"), |i| {
                let (outer, index) = (i / inner / indices.len(), indices[i / inner % indices.len()]);
                let index = if index < 0.0 { index + entries as f64 } else { index };
                let is_inside = (0.0..entries as f64).contains(&index);
                if is_inside { values[(outer * entries + index as usize) * inner + i % inner] } else { f64::NAN }
            });
        }
    });
}

#[test]
fn inputs_are_read_before_an_overlapping_output_is_written() {
    on_each_profile(|d| {
        let n = d.or_simulated(200, 20);
        let before: Vec<u16> = (0..2 * n * n).map(|i| nearest((i * 7 % 1001) as f64)).collect();
        // The offset and strides of an input: in place, transposed, shifted, the first row, gapped and apart.
        for (offset, strides) in [(0, [n, 1]), (0, [1, n]), (1, [n, 1]), (0, [0, 1]), (0, [2 * n, 2]), (n * n, [n, 1])]
        {
            let buffer = d.buffer(&before);
            let z = dense(buffer.0, 0, F16, &[n, n]);
            let mut x = halfcl_tensor { offset, ..z };
            x.strides[..2].copy_from_slice(&strides.map(|stride| stride as isize));
            run!(d, halfcl_tensor_binary(HALFCL_BINARY_SUB, &z, &x, &z));
            let wanted = |i: usize| value(before[i]) - value(before[offset + i / n * strides[0] + i % n * strides[1]]);
            assert!(
                d.read::<u16>(&buffer, 0, n * n).into_iter().eq((0..n * n).map(wanted).map(nearest)),
                "{strides:?}"
            );
        }
    });
}

#[test]
fn outputs_larger_than_the_cache_are_right() {
    on_each_profile(|d| {
        let (rows, columns) = d.or_simulated((3200, 4096), (32, 64));
        let halves: Vec<u16> = (0..rows * columns).map(|i| (i % 30011) as u16).collect();
        let (from, to) = (d.buffer(&halves), d.empty_buffer(0, 2 * halves.len()));
        let y = dense(to.0, 0, F16, &[rows, columns]);
        for strides in [[1, rows], [columns - 1, 1]] {
            let mut x = halfcl_tensor { buffer: from.0, ..y };
            x.strides[..2].copy_from_slice(&strides.map(|stride| stride as isize));
            run!(d, halfcl_tensor_copy(&x, &y, HALFCL_ROUND_NEAREST));
            let wanted = (0..rows).flat_map(|r| (0..columns).map(move |c| r * strides[0] + c * strides[1]));
            assert!(d.read::<u16>(&to, 0, halves.len()).into_iter().eq(wanted.map(|at| halves[at])), "{strides:?}");
        }
    });
}
