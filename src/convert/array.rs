//! Array conversion, written once over blocks of lanes.
//!
//! An instruction set supplies only float to half and back. The rest is plain code on fixed arrays, which the
//! compiler vectorises once it is inlined into that instruction set's entry point.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::Rounding;

/// One cache line of halves.
pub const LANES: usize = 32;
pub type Block<T> = [T; LANES];

/// An output of this size would not stay in cache, so it is written around it, which saves reading it first.
const STREAMING_BYTES: usize = 16 << 20;

/// Aligning costs one more block, which a shorter array does not win back.
const ALIGNING_LEN: usize = 16 * LANES;

pub trait Instructions: Copy {
    /// Rounds in one of IEEE's four modes.
    fn narrow(self, x: Block<f32>, mode: Rounding) -> Block<u16>;
    fn widen(self, h: Block<u16>) -> Block<f32>;

    /// Fills `dst`, which starts on a cache line and is larger than the cache, block by block.
    #[inline(always)]
    fn stream<J: Job>(self, src: &[Block<J::From>], dst: &mut [Block<J::To>]) {
        cached::<J, _>(self, src, dst);
    }
}

/// A type that narrows to half: float, double, or bfloat16 as `u16`.
pub trait Wide: Pod {
    /// A float that rounds to the same half as `self` does in `mode`.
    fn as_float(self, mode: Rounding) -> f32;
}

impl Wide for f32 {
    #[inline(always)]
    fn as_float(self, _: Rounding) -> f32 {
        self
    }
}

impl Wide for u16 {
    #[inline(always)]
    fn as_float(self, _: Rounding) -> f32 {
        f32::from_bits(u32::from(self) << 16)
    }
}

impl Wide for f64 {
    /// Rounds to odd: the float's last bit records that bits were lost, so the second rounding is not misled.
    #[inline(always)]
    fn as_float(self, mode: Rounding) -> f32 {
        const LOST: u64 = (1 << 29) - 1;
        let bits = self.to_bits();
        let odd = f64::from_bits((bits | ((bits & LOST) + LOST)) & !LOST);
        if mode == Rounding::Nearest {
            return odd as f32;
        }
        // The other modes tell huge from infinite and tiny from zero, which float's range would not.
        let inside = odd.abs().clamp(1e-30, 1e30).copysign(odd);
        (if odd == 0.0 || odd.is_infinite() { odd } else { inside }) as f32
    }
}

/// One kind of conversion, as a type, so that each gets a loop of its own.
pub trait Job {
    type From: Pod;
    type To: Pod;
    fn block(isa: impl Instructions, src: &Block<Self::From>) -> Block<Self::To>;
}

/// `array::map` is not reliably inlined, and would then run without the wide instructions.
#[inline(always)]
pub fn each<A: Copy, B: Pod>(src: &Block<A>, f: impl Fn(A) -> B) -> Block<B> {
    let mut dst = Block::<B>::zeroed();
    for lane in 0..LANES {
        dst[lane] = f(src[lane]);
    }
    dst
}

pub struct Narrow<T, const MODE: usize>(PhantomData<T>);

impl<T: Wide, const MODE: usize> Job for Narrow<T, MODE> {
    type From = T;
    type To = u16;

    #[inline(always)]
    fn block(isa: impl Instructions, src: &Block<T>) -> Block<u16> {
        let floats = each(src, |x| x.as_float(Rounding::ALL[MODE]));
        if Rounding::ALL[MODE] == Rounding::Saturate {
            let limited = each(&floats, |x| if x.is_infinite() { x } else { x.clamp(-65504.0, 65504.0) });
            isa.narrow(limited, Rounding::Nearest)
        } else {
            isa.narrow(floats, Rounding::ALL[MODE])
        }
    }
}

pub struct Widen<T>(PhantomData<T>);

impl<T: Wide + From<f32>> Job for Widen<T> {
    type From = u16;
    type To = T;

    #[inline(always)]
    fn block(isa: impl Instructions, src: &Block<u16>) -> Block<T> {
        each(&isa.widen(*src), T::from)
    }
}

pub struct ToBfloat<const MODE: usize>;

impl<const MODE: usize> Job for ToBfloat<MODE> {
    type From = u16;
    type To = u16;

    #[inline(always)]
    fn block(isa: impl Instructions, src: &Block<u16>) -> Block<u16> {
        each(&isa.widen(*src), |x| {
            let bits = x.to_bits();
            let carry_in = match (Rounding::ALL[MODE], x.is_sign_negative()) {
                _ if x.is_nan() => 0,
                (Rounding::Nearest, _) => 0x7fff + (bits >> 16 & 1),
                (Rounding::Up, false) | (Rounding::Down, true) => 0xffff,
                _ => 0,
            };
            (bits.wrapping_add(carry_in) >> 16) as u16
        })
    }
}

#[inline(always)]
fn cached<J: Job, I: Instructions>(isa: I, src: &[Block<J::From>], dst: &mut [Block<J::To>]) {
    for (from, to) in src.iter().zip(dst) {
        *to = J::block(isa, from);
    }
}

#[inline(always)]
pub fn run<J: Job, I: Instructions>(isa: I, src: &[J::From], dst: &mut [J::To]) {
    let len = src.len();
    let (Some(src_first), Some(src_last)) = (src.first_chunk(), src.last_chunk()) else {
        // Padded into one block, a short array gets the same arithmetic.
        let mut padded = Block::zeroed();
        padded[..len].copy_from_slice(src);
        return dst.copy_from_slice(&J::block(isa, &padded)[..len]);
    };
    // A long array's body starts where the wider side meets a cache line; overlapping blocks cover the ends.
    let streaming = size_of_val(dst) >= STREAMING_BYTES;
    let follow_src = !streaming && size_of::<J::From>() > size_of::<J::To>();
    let mut head = 0;
    if len >= ALIGNING_LEN {
        head = if follow_src { src.as_ptr().align_offset(64) } else { dst.as_ptr().align_offset(64) };
        dst[..LANES].copy_from_slice(&J::block(isa, src_first));
    }
    let (body_src, body_dst) = (src[head..].as_chunks().0, dst[head..].as_chunks_mut().0);
    if streaming {
        isa.stream::<J>(body_src, body_dst);
    } else {
        cached::<J, I>(isa, body_src, body_dst);
    }
    dst[len - LANES..].copy_from_slice(&J::block(isa, src_last));
}
