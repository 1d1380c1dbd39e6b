//! One value at a time, in integer arithmetic, so that the floating-point state plays no part.

use half::f16;

use super::Rounding;

const INFINITY: u64 = 0x7c00;

/// Rounds a float with `EXPONENT` and `FRACTION` bits to half. A NaN keeps the top of its payload and turns
/// quiet, as it does in hardware.
#[inline(always)]
fn narrow<const EXPONENT: u32, const FRACTION: u32>(bits: u64, mode: Rounding) -> u16 {
    let negative = bits >> (EXPONENT + FRACTION) != 0;
    let all_ones = (1 << EXPONENT) - 1;
    let exponent = (bits >> FRACTION) as i32 & all_ones;
    let fraction = bits & ((1 << FRACTION) - 1);

    let magnitude = if exponent != all_ones {
        let significand = fraction | u64::from(exponent != 0) << FRACTION;
        // Counted from the smallest normal half. Below that, each step down drops one more bit.
        let binade = exponent - all_ones / 2 + 14;
        let dropped = (FRACTION - 10 + (-binade).max(0) as u32).min(FRACTION + 2);
        let (carry_in, largest) = match (mode, negative) {
            (Rounding::Up, false) | (Rounding::Down, true) => ((1 << dropped) - 1, INFINITY),
            (Rounding::Up | Rounding::Down | Rounding::ToZero, _) => (0, INFINITY - 1),
            (Rounding::Nearest | Rounding::Saturate, _) => (
                (1 << (dropped - 1)) - 1 + (significand >> dropped & 1),
                INFINITY - u64::from(mode == Rounding::Saturate),
            ),
        };
        // The significand's leading bit, and any carry out of it, add to the exponent.
        (((binade.max(0) as u64) << 10) + ((significand + carry_in) >> dropped)).min(largest)
    } else if fraction == 0 {
        INFINITY
    } else {
        INFINITY | 0x200 | fraction >> (FRACTION - 10)
    };
    u16::from(negative) << 15 | magnitude as u16
}

#[inline]
pub fn from_f32(x: f32, mode: Rounding) -> u16 {
    narrow::<8, 23>(x.to_bits().into(), mode)
}

/// Rounds once. The half crate's `from_f64` goes through float and so rounds twice.
#[inline]
pub fn from_f64(x: f64, mode: Rounding) -> u16 {
    narrow::<11, 52>(x.to_bits(), mode)
}

#[inline]
pub fn to_f32(h: u16) -> f32 {
    f16::from_bits(h).to_f32_const()
}

#[inline]
pub fn to_f64(h: u16) -> f64 {
    f16::from_bits(h).to_f64_const()
}
