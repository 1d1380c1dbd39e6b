//! Finds out whether a driver's `vload_half` and `vstore_half_rte` are right. Some truncate, and some flush
//! subnormals; on those the kernels convert in integer arithmetic.

use bytemuck::{Pod, Zeroable};

use super::sys::{Buffer, Context, Device, Queue};
use super::{Kernel, Source, lock};
use crate::convert::{Rounding, scalar};
use crate::error::Result;

pub const SOURCE: Source = Source { kernel: "probe", files: &[include_str!("probe.cl")] };

const COUNT: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Values {
    floats: [f32; COUNT],
    halves: [u16; COUNT],
}

impl Values {
    /// The bits, with every NaN made the same.
    fn canonical(self) -> ([u32; COUNT], [u16; COUNT]) {
        let floats = self.floats.map(|x| if x.is_nan() { u32::MAX } else { x.to_bits() });
        (floats, self.halves.map(|h| if h & 0x7fff > 0x7c00 { u16::MAX } else { h }))
    }
}

/// Runs on a queue of its own, so that it never waits for the caller's work.
pub fn passes(kernel: &Kernel, context: &Context, device: Device, may_trap: bool) -> Result<bool> {
    const TINY: f32 = 1.0 / (1 << 25) as f32;
    // A CPU runtime's threads may have inherited the caller's overflow trap.
    let huge = if may_trap { 65504.0 } else { 65520.0 };
    let floats = [
        [0.3, -1.0007, 2049.0, 2051.0],                       // truncation and ties
        [TINY, 1.000_001 * TINY, -3.0 * TINY, 2047.0 * TINY], // subnormal results
        [101.0 * TINY, -0.0, -0.5 * TINY, 2047.9],            // signs of zero, a carry into the exponent
        [65519.0, -huge, f32::INFINITY, f32::NAN],
    ];
    let floats: [f32; COUNT] = bytemuck::cast(floats);
    let halves = floats.map(|x| scalar::from_f32(x, Rounding::Nearest));
    let expected = Values { floats: halves.map(scalar::to_f32), halves };

    let buffer = Buffer::holding(context, &[Values { floats, halves }])?;
    let queue = Queue::new(context, device)?;
    let arguments = (&[buffer.raw()][..], &(COUNT as i64).to_ne_bytes()[..]);
    queue.launch(&mut lock(&kernel.raw), [1, kernel.group as usize], arguments, &[], false)?;
    Ok(queue.read::<Values>(&buffer)?.canonical() == expected.canonical())
}
