//! Conversion on the host: one value in integer arithmetic, and arrays on the widest instructions at hand.

mod array;
pub mod guard;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
pub mod scalar;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::OnceLock;

use crate::error::{Result, setting};
pub use array::Wide;
use array::{Job, Narrow, ToBfloat, Widen};

/// The numbers are those of `halfcl_rounding`, and of the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    ToZero,
    Up,
    Down,
    /// Nearest, but a finite value stays finite.
    Saturate,
}

impl Rounding {
    pub const ALL: [Self; 5] = [Self::Nearest, Self::ToZero, Self::Up, Self::Down, Self::Saturate];
}

/// The instructions that array conversion runs on. Only those that the processor has can be obtained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Portable,
    Neon,
    Avx2,
    Avx512,
}

const LEVELS: [(&str, Level); 4] =
    [("portable", Level::Portable), ("neon", Level::Neon), ("avx2", Level::Avx2), ("avx512", Level::Avx512)];

impl Isa {
    /// Every instruction set that this processor has, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let is_present = |level: &Level| match level {
            Level::Portable => true,
            Level::Neon => cfg!(target_arch = "aarch64"),
            #[cfg(target_arch = "x86_64")]
            _ => *level <= x86::widest(),
            #[cfg(not(target_arch = "x86_64"))]
            _ => false,
        };
        LEVELS.into_iter().map(|(_, level)| level).filter(is_present).map(Self)
    }

    /// The widest that the processor has and `HALFCL_ISA` allows, decided once.
    #[inline]
    pub fn chosen() -> Result<Self> {
        static CHOSEN: OnceLock<Result<Isa>> = OnceLock::new();
        let choose = || {
            let allowed = setting("HALFCL_ISA", &LEVELS)?.unwrap_or(Level::Avx512);
            Ok(Self::available().filter(|isa| isa.0 <= allowed).last().unwrap_or(Self(Level::Portable)))
        };
        CHOSEN.get_or_init(choose).clone()
    }

    /// Rounds each element to half. Like the other array methods, it needs the default floating-point state.
    #[inline]
    pub fn narrow<T: Wide>(self, src: &[T], dst: &mut [u16], mode: Rounding) {
        match mode {
            Rounding::Nearest => self.run::<Narrow<T, 0>>(src, dst),
            Rounding::ToZero => self.run::<Narrow<T, 1>>(src, dst),
            Rounding::Up => self.run::<Narrow<T, 2>>(src, dst),
            Rounding::Down => self.run::<Narrow<T, 3>>(src, dst),
            Rounding::Saturate => self.run::<Narrow<T, 4>>(src, dst),
        }
    }

    /// Widens each half, exactly.
    pub fn widen<T: Wide + From<f32>>(self, src: &[u16], dst: &mut [T]) {
        self.run::<Widen<T>>(src, dst);
    }

    /// Rounds each half to bfloat16.
    pub fn to_bfloat16(self, src: &[u16], dst: &mut [u16], mode: Rounding) {
        match mode {
            // Every finite half is far inside bfloat16's range.
            Rounding::Nearest | Rounding::Saturate => self.run::<ToBfloat<0>>(src, dst),
            Rounding::ToZero => self.run::<ToBfloat<1>>(src, dst),
            Rounding::Up => self.run::<ToBfloat<2>>(src, dst),
            Rounding::Down => self.run::<ToBfloat<3>>(src, dst),
        }
    }

    #[inline]
    fn run<J: Job>(self, src: &[J::From], dst: &mut [J::To]) {
        assert_eq!(src.len(), dst.len());
        #[cfg(target_arch = "x86_64")]
        if self.0 != Level::Portable {
            return x86::run::<J>(self, src, dst);
        }
        #[cfg(target_arch = "aarch64")]
        if self.0 == Level::Neon {
            return array::run::<J, _>(neon::Neon, src, dst);
        }
        array::run::<J, _>(portable::Portable, src, dst);
    }
}
