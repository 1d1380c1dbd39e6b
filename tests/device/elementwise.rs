//! Element-wise maths against the C library's doubles, which the library itself does not use, and random numbers.

use halfcl::ffi::*;

use crate::harness::{Device, on_each_profile};
use crate::operand::Operand;
use crate::oracle::*;

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
}

fn logistic(x: f64) -> f64 {
    if x < 0.0 { x.exp() / (1.0 + x.exp()) } else { 1.0 - logistic(-x - f64::MIN_POSITIVE) }
}

fn unary(op: halfcl_unary_op, x: f64) -> f64 {
    match op {
        _ if x.is_nan() => x,
        HALFCL_UNARY_NEG => -x,
        HALFCL_UNARY_ABS => x.abs(),
        HALFCL_UNARY_FLOOR => x.floor(),
        HALFCL_UNARY_CEIL => x.ceil(),
        HALFCL_UNARY_TRUNC => x.trunc(),
        HALFCL_UNARY_RINT => x.round_ties_even(),
        HALFCL_UNARY_SQRT => x.sqrt(),
        HALFCL_UNARY_RSQRT => x.sqrt().recip(),
        HALFCL_UNARY_RECIP => x.recip(),
        HALFCL_UNARY_EXP => x.exp(),
        HALFCL_UNARY_EXP2 => x.exp2(),
        HALFCL_UNARY_EXPM1 => x.exp_m1(),
        HALFCL_UNARY_LOG => x.ln(),
        HALFCL_UNARY_LOG2 => x.log2(),
        HALFCL_UNARY_LOG1P => x.ln_1p(),
        HALFCL_UNARY_SIN => x.sin(),
        HALFCL_UNARY_COS => x.cos(),
        HALFCL_UNARY_TAN => x.tan(),
        HALFCL_UNARY_ATAN => x.atan(),
        HALFCL_UNARY_ERF => erf(x),
        HALFCL_UNARY_TANH => x.tanh(),
        HALFCL_UNARY_SIGMOID => logistic(x),
        HALFCL_UNARY_RELU if x > 0.0 => x,
        HALFCL_UNARY_RELU => 0.0,
        HALFCL_UNARY_GELU | HALFCL_UNARY_SILU if x == f64::NEG_INFINITY => -0.0,
        HALFCL_UNARY_GELU => 0.5 * x * erfc(-x / 2f64.sqrt()),
        HALFCL_UNARY_SILU => x * logistic(x),
        HALFCL_UNARY_SOFTPLUS if x > 700.0 => x,
        HALFCL_UNARY_SOFTPLUS => x.exp().ln_1p(),
        _ => unreachable!(),
    }
}

const UNARY: std::ops::RangeInclusive<i32> = HALFCL_UNARY_NEG..=HALFCL_UNARY_SOFTPLUS;

/// So a double that is a few hundred units off, in the oracle or in the library, still gives the right half.
#[test]
fn no_unary_result_is_too_near_a_midpoint_for_doubles_to_decide() {
    for (op, h) in UNARY.flat_map(|op| (0..=u16::MAX).map(move |h| (op, h))) {
        let (y, is_exact_tie) = (unary(op, value(h)), op == HALFCL_UNARY_EXP2 && value(h) == -25.0);
        let [below, above] = [-1.0, 1.0].map(|side| nearest(y * (1.0 + side * two_to(-44))));
        assert!(below == above || is_exact_tie, "operation {op} of {h:#x}");
    }
}

#[test]
fn unary_operations_are_correctly_rounded_for_every_half() {
    on_each_profile(|d| {
        let every = d.or_simulated(1, 509);
        let all = d.vector(HALFCL_F16, (1 << 16) / every, 1, |i| (i * every) as u64);
        for op in UNARY {
            for x in [&all, &d.noise(HALFCL_F16, 1 + d.below(d.or_simulated(3000, 99)))] {
                let xs = x.before();
                let y = d.vector(HALFCL_F16, xs.len(), x.step.abs(), |_| 1);
                run!(d, halfcl_unary(op, xs.len(), [x], [y]));
                y.expect_rounded(&format!("operation {op}"), |i| unary(op, xs[i]));
            }
        }
        let x = d.noise(HALFCL_F16, 999);
        run!(d, halfcl_unary(HALFCL_UNARY_TANH, 999, [x], [x]));
        let xs = x.before();
        x.expect_rounded("in place", |i| xs[i].tanh());
    });
}

fn binary(op: halfcl_binary_op, x: f64, y: f64) -> f64 {
    match op {
        HALFCL_BINARY_ADD => x + y,
        HALFCL_BINARY_SUB => x - y,
        HALFCL_BINARY_MUL => x * y,
        HALFCL_BINARY_DIV => x / y,
        HALFCL_BINARY_POW => x.powf(y),
        HALFCL_BINARY_ATAN2 => x.atan2(y),
        _ if x.is_nan() || y.is_nan() => f64::NAN,
        HALFCL_BINARY_MIN => std::cmp::min_by(x, y, f64::total_cmp),
        _ => std::cmp::max_by(x, y, f64::total_cmp),
    }
}

/// `POW` and `ATAN2` may give either half beside the true value, and so nothing else where that is itself a half.
fn is_right(op: halfcl_binary_op, exact: f64, got: u16) -> bool {
    let gives = |mode| got == round(exact, mode) || (exact.is_nan() && value(got).is_nan());
    gives(HALFCL_ROUND_NEAREST) || (op >= HALFCL_BINARY_POW && (gives(HALFCL_ROUND_UP) || gives(HALFCL_ROUND_DOWN)))
}

fn check_binary(d: &Device, x: &Operand, y: &Operand) {
    let (xs, ys) = (x.before(), y.before());
    let z = d.vector(HALFCL_F16, xs.len(), x.step, |_| 1);
    for op in HALFCL_BINARY_ADD..=HALFCL_BINARY_ATAN2 {
        run!(d, halfcl_binary(op, xs.len(), [x], [y], [z]));
        for ((&x, &y), got) in xs.iter().zip(&ys).zip(z.bits_after()) {
            let exact = binary(op, x, y);
            assert!(is_right(op, exact, got as u16), "operation {op} of {x:e} and {y:e}: {got:#x} for {exact:e}");
        }
    }
}

#[test]
fn binary_operations_are_right_on_special_values_and_samples() {
    let special = [0, 1, 0x3ff, 0x400, 0x3800, 0x3bff, 0x3c00, 0x3c01, 0x4000, 0x4200, 0x67ff, 0x7bff, 0x7c00, 0x7e00];
    let special: Vec<u64> = special.into_iter().flat_map(|h| [h, h | 0x8000]).collect();
    on_each_profile(|d| {
        let (count, n) = (special.len(), d.or_simulated(400_003, 99));
        let x = d.vector(HALFCL_F16, count * count, 1, |i| special[i / count]);
        check_binary(d, &x, &d.vector(HALFCL_F16, count * count, 1, |i| special[i % count]));
        check_binary(d, &d.vector(HALFCL_F16, n, 1, |_| d.bits()), &d.vector(HALFCL_F16, n, 1, |_| d.bits()));
        let near_one = d.vector(HALFCL_F16, n / 4, -3, |_| 0x3b00 + d.bits() % 0x200);
        check_binary(d, &near_one, &d.noise(HALFCL_F16, n / 4));
        check_binary(d, &d.noise(HALFCL_F16, 77), &d.vector(HALFCL_F16, 77, 0, |_| 0x4200));

        let [x, y] = [0x8560, 0x399a].map(|bits| d.vector(HALFCL_F16, 1, 1, |_| bits));
        run!(d, halfcl_binary(HALFCL_BINARY_MUL, 1, [x], [y], [y]));
        assert_eq!(y.bits_after(), [0x83c3]);
    });
}

#[test]
#[ignore = "slow: make test-slow"]
fn binary_operations_are_right_on_all_pairs() {
    on_each_profile(|d| {
        let all: Vec<u16> = (0..=u16::MAX).collect();
        let values: Vec<f64> = all.iter().map(|&h| value(h)).collect();
        let (x, z) = (d.buffer(&all), d.buffer(&all));
        for (op, j) in (HALFCL_BINARY_ADD..=HALFCL_BINARY_ATAN2).flat_map(|op| (0..1 << 16).map(move |j| (op, j))) {
            run!(d, halfcl_binary(op, 1 << 16, x.0, 0, 1, x.0, j, 0, z.0, 0, 1));
            for (&x, got) in values.iter().zip(d.read::<u16>(&z, 0, 1 << 16)) {
                assert!(is_right(op, binary(op, x, values[j]), got), "operation {op} of {x:e} and {:e}", values[j]);
            }
        }
    });
}

fn philox(mut c: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let (p, q) = (u64::from(c[0]) * 0xd251_1f53, u64::from(c[2]) * 0xcd9e_8d57);
        c = [(q >> 32) as u32 ^ c[1] ^ key[0], q as u32, (p >> 32) as u32 ^ c[3] ^ key[1], p as u32];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    c
}

pub fn uniform(seed: u64, j: u64) -> f64 {
    let words = philox([(j >> 2) as u32, (j >> 34) as u32, 0, 0], [seed as u32, (seed >> 32) as u32]);
    f64::from(words[j as usize % 4] >> 21) / 2048.0
}

#[test]
fn random_numbers_are_those_of_philox() {
    // The known answers published with Random123.
    assert_eq!(philox([0; 4], [0; 2]), [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
    assert_eq!(philox([!0; 4], [!0; 2]), [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
    let (counter, key) = ([0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0]);
    assert_eq!(philox(counter, key), [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1]);
    on_each_profile(|d| {
        for n in d.lengths() {
            let (seed, counter) = (d.among(&[0, d.bits()]), d.among(&[0, 1, d.bits(), (1 << 34) - 70, u64::MAX - 70]));
            let x = d.noise(HALFCL_F16, n);
            run!(d, halfcl_random_uniform(n, seed, counter, [x]));
            x.expect("random_uniform", |i| uniform(seed, counter.wrapping_add(i as u64)));
        }
    });
}
