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
        HALFCL_UNARY_GELU_TANH if x < -8.0 => -0.0,
        HALFCL_UNARY_GELU_TANH => {
            x * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh()) / 2.0
        }
        HALFCL_UNARY_SOFTPLUS if x > 700.0 => x,
        HALFCL_UNARY_SOFTPLUS => x.exp().ln_1p(),
        _ => unreachable!(),
    }
}

pub const UNARY: std::ops::RangeInclusive<i32> = HALFCL_UNARY_NEG..=HALFCL_UNARY_GELU_TANH;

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

/// Whether |x|^y is exactly `midpoint`. With y = p / 2^k, that is |x|^p = midpoint^(2^k). A midpoint has at most 12
/// bits, so unless it is a power of two p is below 8 and k below 4, and the powers have few enough bits to be exact.
fn is_exact_power(x: f64, y: f64, midpoint: f64) -> bool {
    if midpoint == two_to(-25) {
        return x.abs() == two_to(x.abs().log2() as i32) && x.abs().log2() * y == -25.0;
    }
    let odd_part = |v: f64| {
        let whole = (v.abs() * two_to(25)) as u128;
        (whole >> whole.trailing_zeros(), whole.trailing_zeros() as i32 - 25)
    };
    let ((base, base_twos), (result, result_twos)) = (odd_part(x), odd_part(midpoint));
    let Some(root) = [1, 2, 4].into_iter().find(|&root| y > 0.0 && (y * f64::from(root)).fract() == 0.0) else {
        return false;
    };
    base.checked_pow((y * f64::from(root)) as u32) == Some(result.pow(root))
        && f64::from(base_twos) * y == result_twos.into()
}

/// The correctly rounded result. The C library's `pow` and `atan2` are trusted to 2^-48, and a result that is nearer
/// than that to a midpoint has to be one of the two kinds that are settled here exactly.
fn rounded_binary(op: halfcl_binary_op, x: f64, y: f64) -> u16 {
    let near = binary(op, x, y);
    let [inner, outer] = [-1.0, 1.0].map(|side| nearest(near * (1.0 + side * two_to(-48))));
    if op < HALFCL_BINARY_POW || inner == outer {
        return if inner == outer { inner } else { nearest(near) };
    }
    let midpoint = value(inner).abs() + ulp(value(inner)) / 2.0;
    if op == HALFCL_BINARY_POW {
        assert!(is_exact_power(x, y, midpoint), "doubles cannot round {x:e} to the {y:e}");
        return if inner % 2 == 0 { inner } else { outer };
    }
    // The angle is a little less than its tangent.
    assert!(midpoint * y == x.abs(), "doubles cannot round the angle of {x:e} over {y:e}");
    inner
}

#[track_caller]
fn require_right(op: halfcl_binary_op, x: f64, y: f64, got: u16) {
    // Billions of pairs are checked, and nearly all are plainly inside the interval that rounds to `got`.
    let (near, rounded) = (binary(op, x, y), value(got));
    let is_plain = (near - rounded).abs() < 0.499 * ulp(near) && near.is_sign_negative() == rounded.is_sign_negative();
    if is_plain || same(near, rounded) {
        return;
    }
    let wanted = rounded_binary(op, x, y);
    assert!(
        got == wanted || same(value(got), value(wanted)),
        "operation {op} of {x:e} and {y:e} is {got:#x}, not {wanted:#x}"
    );
}

fn check_binary(d: &Device, x: &Operand, y: &Operand) {
    let (xs, ys) = (x.before(), y.before());
    let z = d.vector(HALFCL_F16, xs.len(), x.step, |_| 1);
    for op in HALFCL_BINARY_ADD..=HALFCL_BINARY_ATAN2 {
        run!(d, halfcl_binary(op, xs.len(), [x], [y], [z]));
        for ((&x, &y), got) in xs.iter().zip(&ys).zip(z.bits_after()) {
            require_right(op, x, y, got as u16);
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
fn an_exact_power_between_two_halves_goes_to_the_even_one() {
    let tiny = two_to(-24);
    let cases = [
        [53.0, 2.0, 2808.0],
        [13.0, 3.0, 2196.0],
        [-15.0, 3.0, -3376.0],
        [169.0, 1.5, 2196.0],
        [625.0, 1.25, 3124.0],
        [2.0, -25.0, 0.0],
        [3.0 / 32.0, 5.0, 122.0 * tiny],
    ];
    on_each_profile(|d| {
        let [x, y, z] = [0, 1, 0].map(|column| d.halves(&cases.map(|case| case[column])));
        run!(d, halfcl_binary(HALFCL_BINARY_POW, cases.len(), [x], [y], [z]));
        z.expect("pow", |i| cases[i][2]);
    });
}

/// Runs `op` on every half as x with each of `ys`, which are bit patterns.
fn check_all_with(d: &Device, op: halfcl_binary_op, ys: impl Iterator<Item = u16>) {
    let all: Vec<u16> = (0..=u16::MAX).collect();
    let values: Vec<f64> = all.iter().map(|&h| value(h)).collect();
    let (n, x, z) = (d.or_simulated(all.len(), 99), d.buffer(&all), d.buffer(&all));
    for y in ys.map(usize::from) {
        run!(d, halfcl_binary(op, n, x.0, 0, 1, x.0, y, 0, z.0, 0, 1));
        values.iter().zip(d.read::<u16>(&z, 0, n)).for_each(|(&x, got)| require_right(op, x, values[y], got));
    }
}

/// These have the ties and the near ties.
#[test]
fn powers_and_angles_are_right_for_every_half_with_simple_partners() {
    on_each_profile(|d| {
        let simple = [2.0, 3.0, 4.0, 5.0, 7.0, 0.5, 1.5, 1.25, -1.0, -0.5, -2.0, 1.0 / 3.0, 1024.0, -30000.0];
        for op in [HALFCL_BINARY_POW, HALFCL_BINARY_ATAN2] {
            check_all_with(d, op, simple.into_iter().map(nearest));
        }
    });
}

#[test]
#[ignore = "slow: make test-slow"]
fn arithmetic_is_right_on_all_pairs() {
    on_each_profile(|d| (HALFCL_BINARY_ADD..HALFCL_BINARY_POW).for_each(|op| check_all_with(d, op, 0..=u16::MAX)));
}

#[test]
#[ignore = "slow: make test-slow"]
fn powers_are_right_on_all_pairs() {
    on_each_profile(|d| check_all_with(d, HALFCL_BINARY_POW, 0..=u16::MAX));
}

#[test]
#[ignore = "slow: make test-slow"]
fn angles_are_right_on_all_pairs() {
    on_each_profile(|d| check_all_with(d, HALFCL_BINARY_ATAN2, 0..=u16::MAX));
}

fn philox(mut c: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let (p, q) = (u64::from(c[0]) * 0xd251_1f53, u64::from(c[2]) * 0xcd9e_8d57);
        c = [(q >> 32) as u32 ^ c[1] ^ key[0], q as u32, (p >> 32) as u32 ^ c[3] ^ key[1], p as u32];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    c
}

pub fn fraction(word: u32) -> f64 {
    value(round(f64::from(word) * two_to(-32), HALFCL_ROUND_TO_ZERO).max(1))
}

pub fn uniform(seed: u64, j: u64) -> f64 {
    let words = philox([(j >> 2) as u32, (j >> 34) as u32, 0, 0], [seed as u32, (seed >> 32) as u32]);
    fraction(words[j as usize % 4])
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

#[test]
fn small_probabilities_are_met_and_no_number_is_0_or_1() {
    on_each_profile(|d| {
        let n = d.or_simulated(1 << 22, 1 << 10);
        let x = d.buffer(&vec![0u16; n]);
        run!(d, halfcl_random_uniform(n, 2027, 0, x.0, 0, 1));
        let drawn: Vec<f64> = d.read(&x, 0, n).into_iter().map(value).collect();
        assert!(drawn.iter().all(|&u| 0.0 < u && u < 1.0));
        for p in [0.00001, 0.001, 0.1, 0.9].map(|p| value(nearest(p))) {
            let (count, mean) = (drawn.iter().filter(|&&u| u < p).count() as f64, p * n as f64);
            assert!((count - mean).abs() <= 4.0 * (mean * (1.0 - p)).sqrt(), "{count} of {n} are under {p}");
        }
    });
}
