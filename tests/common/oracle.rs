//! What a half is worth and how a number rounds to one, from the definitions and in exact double arithmetic.

use halfcl::ffi::*;

pub const MODES: [halfcl_rounding; 5] =
    [HALFCL_ROUND_NEAREST, HALFCL_ROUND_TO_ZERO, HALFCL_ROUND_UP, HALFCL_ROUND_DOWN, HALFCL_ROUND_SATURATE];

pub fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

pub fn value(h: u16) -> f64 {
    let fraction = f64::from(h & 0x3ff);
    let magnitude = match i32::from(h >> 10 & 31) {
        0 => fraction * two_to(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * two_to(exponent - 25),
    };
    if h >> 15 == 1 { -magnitude } else { magnitude }
}

fn binade(x: f64) -> i32 {
    (x.abs().to_bits() >> 52) as i32 - 1023
}

/// The gap between the halves around a finite `x`.
pub fn ulp(x: f64) -> f64 {
    two_to(binade(x).clamp(-14, 15) - 10)
}

pub fn to_integer(x: f64, mode: halfcl_rounding) -> f64 {
    match mode {
        HALFCL_ROUND_TO_ZERO => x.trunc(),
        HALFCL_ROUND_UP => x.ceil(),
        HALFCL_ROUND_DOWN => x.floor(),
        _ => x.round_ties_even(),
    }
}

pub fn round(x: f64, mode: halfcl_rounding) -> u16 {
    let sign = u16::from(x.is_sign_negative()) << 15;
    if !x.is_finite() {
        return sign | if x.is_nan() { 0x7e00 } else { 0x7c00 };
    }
    let rounded = (to_integer(x / ulp(x), mode) * ulp(x)).abs();
    if rounded > 65504.0 {
        let outwards = if x > 0.0 { HALFCL_ROUND_UP } else { HALFCL_ROUND_DOWN };
        return sign | if mode == HALFCL_ROUND_NEAREST || mode == outwards { 0x7c00 } else { 0x7bff };
    }
    sign | (((binade(rounded).max(-14) + 14) as u16) * 1024 + (rounded / ulp(rounded)) as u16)
}

pub fn nearest(x: f64) -> u16 {
    round(x, HALFCL_ROUND_NEAREST)
}

pub fn bfloat_value(bits: u16) -> f64 {
    f32::from_bits(u32::from(bits) << 16).into()
}

/// A number rounded to bfloat16's 8 significant bits.
pub fn round_to_bfloat(x: f64, mode: halfcl_rounding) -> f64 {
    let (gap, largest) = (two_to(binade(x).clamp(-126, 127) - 7), bfloat_value(0x7f7f));
    match to_integer(x / gap, mode) * gap {
        rounded if !x.is_finite() || rounded.abs() <= largest => rounded,
        _ => if mode == HALFCL_ROUND_SATURATE { largest } else { f64::INFINITY }.copysign(x),
    }
}

pub fn to_bfloat(h: u16, mode: halfcl_rounding) -> f64 {
    round_to_bfloat(value(h), mode)
}

/// Equal bits, or both NaN.
pub fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

/// Every half and every midpoint between two, with both signs.
fn landmarks() -> impl Iterator<Item = f64> {
    (0..0x7c00).map(value).flat_map(|x| [x, x + ulp(x) / 2.0]).chain([65536.0]).flat_map(|x| [x, -x])
}

/// The floats on and beside each landmark, and telling fractions at every exponent.
pub fn hard_floats() -> Vec<f32> {
    let beside = landmarks().map(|x| x as f32).flat_map(|x| [x.next_down(), x, x.next_up()]);
    let fractions = [0, 1, 0xfff, 0x1000, 0x1001, 0x3000, 0x40_0000, 0x7f_ffff];
    beside.chain((0..512).flat_map(|top| fractions.map(|low| f32::from_bits(top << 23 | low)))).collect()
}

/// The same for doubles.
pub fn hard_doubles() -> Vec<f64> {
    let beside = landmarks().flat_map(|x| [x.next_down(), x, x.next_up(), x * (1.0 + two_to(-24))]);
    let fractions = [0, 1, 1 << 28, 1 << 32, 1 << 41, (1 << 41) + 1, 1 << 51, (1 << 52) - 1];
    beside.chain((0..4096).flat_map(|top| fractions.map(|low| f64::from_bits(top << 52 | low)))).collect()
}
