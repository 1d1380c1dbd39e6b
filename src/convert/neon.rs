//! Float to half and back with NEON, which every aarch64 processor has.

use std::arch::aarch64::*;
use std::mem::transmute;

use bytemuck::cast;

use super::Rounding;
use super::array::{Block, Instructions, LANES};

const QUADS: usize = LANES / 4;

#[derive(Clone, Copy)]
pub struct Neon;

#[inline]
#[target_feature(enable = "neon")]
fn widen(h: uint16x4_t) -> float32x4_t {
    // SAFETY: both types are plain bits. `vreinterpret` would ask for half arithmetic, which older processors lack.
    vcvt_f32_f16(unsafe { transmute::<uint16x4_t, float16x4_t>(h) })
}

/// The instruction takes its rounding mode from the control register, which Rust needs left at nearest. So the other
/// modes start from the nearest half, and step to its neighbour where it is on the wrong side of `x`.
#[inline]
#[target_feature(enable = "neon")]
fn narrow(x: float32x4_t, mode: Rounding) -> uint16x4_t {
    // SAFETY: as in `widen`.
    let nearest = unsafe { transmute::<float16x4_t, uint16x4_t>(vcvt_f16_f32(x)) };
    let back = widen(nearest);
    // Neighbouring magnitudes have neighbouring bits, from zero to infinity. A comparison gives -1 or 0, and 0 for NaN.
    let to_zero = vadd_u16(nearest, vmovn_u32(vcagtq_f32(back, x)));
    let from_zero = vsub_u16(nearest, vmovn_u32(vcaltq_f32(back, x)));
    let is_negative = vtst_u16(nearest, vdup_n_u16(0x8000));
    match mode {
        Rounding::ToZero => to_zero,
        Rounding::Up => vbsl_u16(is_negative, to_zero, from_zero),
        Rounding::Down => vbsl_u16(is_negative, from_zero, to_zero),
        _ => nearest,
    }
}

impl Instructions for Neon {
    #[inline(always)]
    fn narrow(self, x: Block<f32>, mode: Rounding) -> Block<u16> {
        let floats: [float32x4_t; QUADS] = cast(x);
        // SAFETY: NEON is part of the target's baseline.
        cast(floats.map(|x| unsafe { narrow(x, mode) }))
    }

    #[inline(always)]
    fn widen(self, h: Block<u16>) -> Block<f32> {
        let halves: [uint16x4_t; QUADS] = cast(h);
        // SAFETY: NEON is part of the target's baseline.
        cast(halves.map(|h| unsafe { widen(h) }))
    }
}
