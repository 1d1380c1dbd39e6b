//! Float to half and back with AVX2/F16C and AVX-512.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::array::{self, Block, Instructions, Job};
use super::{Isa, Level, Rounding};

pub(super) fn widest() -> Level {
    if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c")) {
        Level::Portable
    } else if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl") {
        Level::Avx512
    } else {
        Level::Avx2
    }
}

#[inline]
pub(super) fn run<J: Job>(isa: Isa, src: &[J::From], dst: &mut [J::To]) {
    // SAFETY: an `Isa` exists only for instructions that the processor has.
    unsafe {
        match isa.0 {
            Level::Avx512 => Avx512::run::<J>(src, dst),
            Level::Avx2 => Avx2::run::<J>(src, dst),
            Level::Portable | Level::Neon => unreachable!("that path is not x86's"),
        }
    }
}

/// One instruction at a time keeps too few cache misses in flight; several pages are read side by side.
const STREAMS: usize = 4;
const PREFETCH_BYTES: usize = 1024;

/// Defines an instruction set. A value of its type is made only in its `run`, so it proves the features.
macro_rules! instruction_set {
    ($name:ident, $features:literal, [$floats:ty, $halves:ty; $count:literal],
     $narrow:ident, $widen:ident, $stream:ident) => {
        #[derive(Clone, Copy)]
        struct $name;

        impl $name {
            #[target_feature(enable = $features)]
            fn run<J: Job>(src: &[J::From], dst: &mut [J::To]) {
                array::run::<J, _>(Self, src, dst);
            }
        }

        impl Instructions for $name {
            #[inline(always)]
            fn narrow(self, x: Block<f32>, mode: Rounding) -> Block<u16> {
                // SAFETY: `self` proves the features, and the transmuted types are plain data.
                unsafe {
                    let floats = transmute::<Block<f32>, [$floats; $count]>(x);
                    let mut halves = std::mem::zeroed::<[$halves; $count]>();
                    for i in 0..$count {
                        halves[i] = match mode {
                            Rounding::ToZero => $narrow::<_MM_FROUND_TO_ZERO>(floats[i]),
                            Rounding::Up => $narrow::<_MM_FROUND_TO_POS_INF>(floats[i]),
                            Rounding::Down => $narrow::<_MM_FROUND_TO_NEG_INF>(floats[i]),
                            _ => $narrow::<_MM_FROUND_TO_NEAREST_INT>(floats[i]),
                        };
                    }
                    transmute::<[$halves; $count], Block<u16>>(halves)
                }
            }

            #[inline(always)]
            fn widen(self, h: Block<u16>) -> Block<f32> {
                // SAFETY: `self` proves the features, and the transmuted types are plain data.
                unsafe {
                    let halves = transmute::<Block<u16>, [$halves; $count]>(h);
                    let mut floats = std::mem::zeroed::<[$floats; $count]>();
                    for i in 0..$count {
                        floats[i] = $widen(halves[i]);
                    }
                    transmute::<[$floats; $count], Block<f32>>(floats)
                }
            }

            #[inline(always)]
            fn stream<J: Job>(self, src: &[Block<J::From>], dst: &mut [Block<J::To>]) {
                assert!(dst.as_ptr().addr().is_multiple_of(64));
                let run = src.len().div_ceil(STREAMS);
                for step in 0..run {
                    for at in (step..src.len()).step_by(run) {
                        let block = J::block(self, &src[at]);
                        let (from, to) = ((&raw const block).cast::<$floats>(), &raw mut dst[at]);
                        let ahead = (&raw const src[at]).cast::<i8>().wrapping_add(PREFETCH_BYTES);
                        // SAFETY: `self` proves the features. A prefetch cannot fault. A block is whole cache
                        // lines, so each store is aligned and inside `dst[at]`.
                        unsafe {
                            for line in (0..size_of::<Block<J::From>>()).step_by(64) {
                                _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_add(line));
                            }
                            for i in 0..size_of_val(&block) / size_of::<$floats>() {
                                $stream(to.cast::<$floats>().add(i).cast(), from.add(i).read_unaligned());
                            }
                        }
                    }
                }
                // SAFETY: every x86-64 processor has it. Streaming stores are not ordered without it.
                unsafe { _mm_sfence() };
            }
        }
    };
}

instruction_set!(Avx2, "avx2,f16c", [__m256, __m128i; 4], _mm256_cvtps_ph, _mm256_cvtph_ps, _mm256_stream_ps);
instruction_set!(Avx512, "avx512bw,avx512vl", [__m512, __m256i; 2], _mm512_cvtps_ph, _mm512_cvtph_ps, _mm512_stream_ps);
