//! The level-1 routines that write vectors, bit for bit against the contract's formulas.

use halfcl::ffi::*;

use crate::harness::{Device, on_each_profile};
use crate::operand::Operand;

const NAN: f64 = f64::NAN;

fn floats(x: &Operand) -> Vec<f32> {
    x.before().into_iter().map(|x| x as f32).collect()
}

fn scalar(d: &Device) -> f32 {
    d.among(&[0.0, 1.0, -1.0, d.fraction() as f32, (d.fraction() * 300.0) as f32, (d.fraction() * 1e-4) as f32])
}

/// alpha x + beta y, where a scalar of 0 drops its term.
fn combination(alpha: f32, x: f32, beta: f32, y: f32) -> f64 {
    f64::from(match (alpha == 0.0, beta == 0.0) {
        (true, true) => 0.0,
        (true, false) => beta * y,
        (false, true) => alpha * x,
        (false, false) => alpha.mul_add(x, beta * y),
    })
}

fn on_noise(test: impl Fn(&Device, usize, &Operand, &Operand)) {
    on_each_profile(|d| {
        for n in d.lengths() {
            test(d, n, &d.noise(HALFCL_F16, n), &d.noise(HALFCL_F16, n));
        }
    });
}

#[test]
fn axpy_rounds_a_fused_multiply_add() {
    on_noise(|d, n, x, y| {
        let (alpha, xs, ys) = (scalar(d), floats(x), floats(y));
        run!(d, halfcl_axpy(n, alpha, [x], [y]));
        y.expect_rounded("axpy", |i| combination(alpha, xs[i], 1.0, ys[i]));
        assert!(x.bits_after() == x.bits_before());
    });
}

#[test]
fn axpby_drops_the_term_of_a_zero_scalar() {
    on_noise(|d, n, x, y| {
        let (alpha, beta, xs, ys) = (scalar(d), scalar(d), floats(x), floats(y));
        run!(d, halfcl_axpby(n, alpha, [x], beta, [y]));
        y.expect_rounded("axpby", |i| combination(alpha, xs[i], beta, ys[i]));
    });
}

#[test]
fn axpby_mixes_halves_and_floats() {
    on_each_profile(|d| {
        for (from, to) in [(HALFCL_F16, HALFCL_F32), (HALFCL_F32, HALFCL_F16), (HALFCL_F32, HALFCL_F32)] {
            for n in d.lengths().into_iter().step_by(2) {
                let vector = |ty| d.vector(ty, n, d.increment(), |_| crate::operand::encode(ty, d.fraction() * 9.0));
                let (x, y, alpha, beta) = (vector(from), vector(to), scalar(d), scalar(d));
                let (xs, ys) = (floats(&x), floats(&y));
                run!(d, halfcl_axpby_ex(n, alpha, from, [x], beta, to, [y]));
                y.expect_rounded("axpby_ex", |i| combination(alpha, xs[i], beta, ys[i]));
            }
        }
    });
}

#[test]
fn scal_multiplies_even_by_zero_and_fill_rounds() {
    on_noise(|d, n, x, y| {
        let (alpha, xs) = (scalar(d), floats(x));
        run!(d, halfcl_scal(n, alpha, [x]));
        x.expect_rounded("scal", |i| (alpha * xs[i]).into());
        run!(d, halfcl_fill(n, alpha, [y]));
        y.expect_rounded("fill", |_| alpha.into());
    });
}

#[test]
fn swap_and_copy_keep_every_bit() {
    on_noise(|d, n, x, y| {
        run!(d, halfcl_swap(n, [x], [y]));
        assert!(x.bits_after() == y.bits_before() && y.bits_after() == x.bits_before());
        run!(d, halfcl_copy(n, [y], [x]));
        assert!(x.bits_after() == x.bits_before());
    });
}

#[test]
fn rot_uses_the_old_values_of_both() {
    on_noise(|d, n, x, y| {
        let (c, s, xs, ys) = (scalar(d), scalar(d), floats(x), floats(y));
        run!(d, halfcl_rot(n, [x], [y], c, s));
        x.expect_rounded("rot x", |i| c.mul_add(xs[i], s * ys[i]).into());
        y.expect_rounded("rot y", |i| c.mul_add(ys[i], -(s * xs[i])).into());
    });
}

#[test]
fn had_rounds_once() {
    on_noise(|d, n, x, y| {
        let (z, alpha, beta) = (d.noise(HALFCL_F16, n), scalar(d), scalar(d));
        let (xs, ys, zs) = (floats(x), floats(y), floats(&z));
        run!(d, halfcl_had(n, alpha, [x], [y], beta, [z]));
        z.expect_rounded("had", |i| combination(alpha, xs[i] * ys[i], beta, zs[i]));
    });
}

#[test]
fn an_output_may_be_an_input_or_interleave_with_one() {
    on_each_profile(|d| {
        for (n, step) in [(1003, 2), (d.or_simulated(100_003, 50), 2), (1003, 3), (1003, 4)] {
            let both = d.vector(HALFCL_F16, step * n, 1, |_| d.bits());
            let (old, mem, at, inc) = (floats(&both), both.buffer.0, both.offset, step as isize);
            run!(d, halfcl_axpy(n, 0.5, mem, at, inc, mem, at + 1, inc));
            run!(d, halfcl_axpy(n, 3.0, mem, at, inc, mem, at, inc));
            both.expect_rounded("interleaved", |i| match i % step {
                0 => combination(3.0, old[i], 1.0, old[i]),
                1 => combination(0.5, old[i - 1], 1.0, old[i]),
                _ => old[i].into(),
            });
        }
    });
}

#[test]
fn axpy_on_inputs_that_other_libraries_get_wrong() {
    on_each_profile(|d| {
        let check = |alpha, x: &[f64], inc, y: &[f64], wanted: &[f64]| {
            let (x, y) = (d.halves(x), d.halves(y));
            run!(d, halfcl_axpy(wanted.len(), alpha, { x }, inc, [y]));
            assert_eq!(y.after(), wanted);
        };
        check(2.0, &[1.0], 1, &[0.0], &[2.0]);
        check(-0.5, &[1.0], 1, &[0.0], &[-0.5]);
        check(0.0, &[NAN], 1, &[1.0], &[1.0]);
        check(1.0, &[1.0, 2.0, 3.0], -1, &[0.0; 3], &[3.0, 2.0, 1.0]);
        check(1.0, &[2.0], 0, &[1.0; 2], &[3.0; 2]);
        check(1.0, &[2.0], 0, &[1.0; 300], &[3.0; 300]);
    });
}
