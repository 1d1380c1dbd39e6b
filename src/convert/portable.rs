//! Float to half and back for any processor.

use super::array::{Block, Instructions, each};
use super::{Rounding, scalar};

#[derive(Clone, Copy)]
pub struct Portable;

impl Instructions for Portable {
    #[inline(always)]
    fn narrow(self, x: Block<f32>, mode: Rounding) -> Block<u16> {
        each(&x, |x| scalar::from_f32(x, mode))
    }

    #[inline(always)]
    fn widen(self, h: Block<u16>) -> Block<f32> {
        each(&h, scalar::to_f32)
    }
}
