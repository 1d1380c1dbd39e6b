//! Float to half and back for any processor.

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::array::{Block, Instructions, LANES, each};
use super::{Rounding, scalar};

/// The half crate has NEON code. On x86 it would pick F16C, which `HALFCL_ISA=portable` rules out.
const USE_HALF_CRATE: bool = cfg!(target_arch = "aarch64");

#[derive(Clone, Copy)]
pub struct Portable;

impl Instructions for Portable {
    #[inline(always)]
    fn narrow(self, x: Block<f32>, mode: Rounding) -> Block<u16> {
        if !USE_HALF_CRATE || mode != Rounding::Nearest {
            return each(&x, |x| scalar::from_f32(x, mode));
        }
        let mut halves = [f16::ZERO; LANES];
        halves.convert_from_f32_slice(&x);
        bytemuck::cast(halves)
    }

    #[inline(always)]
    fn widen(self, h: Block<u16>) -> Block<f32> {
        if !USE_HALF_CRATE {
            return each(&h, scalar::to_f32);
        }
        let mut floats = [0.0; LANES];
        bytemuck::cast::<_, Block<f16>>(h).convert_to_f32_slice(&mut floats);
        floats
    }
}
