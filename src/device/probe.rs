//! Finds out which of a driver's operations the kernels can use. For the others they have exact sequences of their
//! own, in `arithmetic.cl`.

use bytemuck::Zeroable;

use super::sys::{Buffer, Context, Device, DeviceInfo, Queue};
use super::{Kernel, Source, cl_file, lock};
use crate::convert::{Rounding, scalar};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};

pub static SOURCE: Source =
    Source { kernel: "probe", declarations: &[Trial::declare], files: &[cl_file!("device/probe.cl")] };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Some drivers truncate in `vstore_half_rte`, and some flush subnormals.
    converts: bool,
    /// Whether a product of -0 is still negative once narrowed.
    keeps_zero: bool,
    /// Whether `fma` is right, and is an instruction. An emulated one takes hundreds.
    fuses: bool,
}

impl Verdict {
    /// What the probe itself is built with.
    pub const SOUND: Self = Self { converts: true, keeps_zero: true, fuses: true };
    /// For a driver that cannot build the probe.
    pub const UNTRUSTED: Self = Self { converts: false, keeps_zero: true, fuses: false };

    pub fn options(self) -> String {
        let [converts, keeps_zero, fuses] = self.to_bytes();
        format!(" -DDRIVER_CONVERTS={converts} -DDRIVER_KEEPS_ZERO={keeps_zero} -DDRIVER_FMA={fuses}")
    }

    pub fn work_arounds(self) -> Vec<&'static str> {
        let names = ["conversion in integers", "sign of zero", "fma in software"];
        names.into_iter().zip(self.to_bytes()).filter(|&(_, is_sound)| is_sound == 0).map(|(name, _)| name).collect()
    }

    pub fn to_bytes(self) -> [u8; 3] {
        [self.converts, self.keeps_zero, self.fuses].map(u8::from)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let [converts, keeps_zero, fuses] = <[u8; 3]>::try_from(bytes).ok()?.map(|byte| byte == 1);
        Some(Self { converts, keeps_zero, fuses })
    }
}

const COUNT: usize = 16;

kernel_struct! {
    /// The probe's inputs, and room for its results. Halves are bit patterns.
    struct Trial {
        /// These two become each other's conversions.
        wide: [f32; COUNT],
        narrowed: [i32; COUNT],
        /// a b + c, by `fma` and by an expression that the compiler may contract. The copy of a keeps them apart.
        a: [f32; COUNT],
        a_again: [f32; COUNT],
        b: [f32; COUNT],
        c: [f32; COUNT],
        fused: [f32; COUNT],
        contracted: [f32; COUNT],
        /// Halves, which are multiplied by `scalar`.
        product: [i32; COUNT],
        scalar: [f32; COUNT],
        has_fast_fma: i32,
    }
}

fn narrowed(x: f32) -> i32 {
    scalar::from_f32(x, Rounding::Nearest).into()
}

fn widened(h: i32) -> f32 {
    scalar::to_f32(h as u16)
}

/// Equal bits, or both NaN.
fn are_same(got: [f32; COUNT], wanted: impl Fn(usize) -> f32) -> bool {
    (0..COUNT).all(|i| got[i].to_bits() == wanted(i).to_bits() || (got[i].is_nan() && wanted(i).is_nan()))
}

impl Trial {
    fn new(may_trap: bool) -> Self {
        const TINY: f32 = 1.0 / (1 << 25) as f32;
        // A CPU runtime's threads may have inherited the caller's overflow trap.
        let huge = if may_trap { 65504.0 } else { 65520.0 };
        let wide: [f32; COUNT] = bytemuck::cast([
            [0.3, -1.0007, 2049.0, 2051.0],                       // truncation and ties
            [TINY, 1.000_001 * TINY, -3.0 * TINY, 2047.0 * TINY], // subnormal results
            [101.0 * TINY, -0.0, -0.5 * TINY, 2047.9],            // signs of zero, a carry into the exponent
            [65519.0, -huge, f32::INFINITY, f32::NAN],
        ]);
        let terms: [[f32; 3]; 8] = [
            // Signs of zero.
            [0.0, -1.0, 0.0],
            [0.0, -1.0, -0.0],
            [-0.0, -1.0, -0.0],
            [2.0, -1.0, 2.0],
            // What only an unrounded product gives, and ties that its last bit or a far smaller addend breaks.
            [0.1, 10.0, -1.0],
            [1.000_000_1, 0.999_999_9, -1.0],
            [4097.0, 4097.0, 1e-10],
            [4097.0, 4099.0, -1e-10],
        ];
        let [a, b, c] = [0, 1, 2].map(|term| std::array::from_fn(|i| terms[i % terms.len()][term]));
        Self {
            wide,
            narrowed: wide.map(narrowed),
            a,
            a_again: a,
            b,
            c,
            product: std::array::from_fn(|i| narrowed([0.0, -0.0, 3.0, -3.0][i % 4])),
            scalar: std::array::from_fn(|i| [0.0, -0.0, 0.5, -0.5][i / 4]),
            ..Self::zeroed()
        }
    }

    fn judge(&self, after: &Self, info: &DeviceInfo) -> Verdict {
        let converted = |i: usize| widened(self.narrowed[i]);
        let product = |i: usize| self.scalar[i] * widened(self.product[i]);
        let fused = |i: usize| libm::fmaf(self.a[i], self.b[i], self.c[i]);
        let converts = are_same(after.wide, converted) && are_same(after.narrowed.map(widened), converted);
        // No compiler contracts an expression into an emulation.
        let is_instruction = info.has_fma || after.has_fast_fma != 0 || are_same(after.contracted, fused);
        Verdict {
            converts,
            keeps_zero: !converts || are_same(after.product.map(widened), product),
            fuses: is_instruction && are_same(after.fused, fused),
        }
    }
}

/// Runs on a queue of its own, so that it never waits for the caller's work.
pub fn run(kernel: &Kernel, context: &Context, device: Device, info: &DeviceInfo) -> Result<Verdict> {
    let trial = Trial::new(info.is_cpu);
    let buffer = Buffer::holding(context, &[trial])?;
    let queue = Queue::new(context, device)?;
    let arguments = (&[buffer.raw()][..], &(COUNT as i64).to_ne_bytes()[..]);
    queue.launch(&mut lock(&kernel.raw), [1, kernel.group as usize], arguments, &[], false)?;
    Ok(trial.judge(&queue.read(&buffer)?, info))
}
