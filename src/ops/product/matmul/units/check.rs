//! The first-use check of a variant. Nobody has seen this driver on this unit, so a product that is hard to get right
//! by accident is compared with double.

use std::sync::Arc;

use super::{DEPTH, Loader, STAGES, Variant};
use crate::convert::{Rounding, scalar};
use crate::device::sys::Buffer;
use crate::device::{Call, Handle, Kernel};
use crate::error::Result;
use crate::ops::conv::Conv;
use crate::ops::product::description::Product;
use crate::ops::product::tasks;
use crate::view::{Layout, Matrix, Memory, Region, Storage, Triangle, Type, round_up};

const SMALLEST_NORMAL: f64 = 1.0 / (1 << 14) as f64;
const FLOAT_ROUNDING: f64 = 1.0 / (1 << 24) as f64;

/// A half from -2 to 2 that looks unrelated to its neighbours.
fn noise(i: i64, j: i64) -> f32 {
    let mixed = ((i * 1009 + j) as u32).wrapping_mul(0x9e37_79b9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 20) as f32 / 1024.0 - 2.0
}

/// A subnormal half so large that the bound does not hide its loss.
fn subnormal(i: i64, j: i64) -> f32 {
    (768.0 + (noise(i, j) * 64.0).round()) * FLOAT_ROUNDING as f32
}

/// Sizes, and elements that are all exact in half.
struct Trial {
    loader: Loader,
    size: [i64; 3],
}

impl Trial {
    /// Two ragged tiles, and more steps than the stages hold.
    fn new(Variant { loader, tile, .. }: Variant) -> Self {
        let odd = if loader == Loader::Aligned { 8 } else { 5 };
        let m = tile[0] + odd;
        Self { loader, size: [m, tile[1] - odd, if loader == Loader::Structured { m } else { STAGES * DEPTH + odd }] }
    }

    fn a(&self, i: i64, l: i64) -> f32 {
        let (i, l) = if self.loader == Loader::Structured { (i.max(l), i.min(l)) } else { (i, l) };
        let [m, _, k] = self.size;
        match (i, l) {
            _ if i == m - 1 => subnormal(i, l),
            (9, 9) => f32::INFINITY,
            (20, 4) => f32::NAN,
            // These cancel, and leave what a sum in half would have lost, or overflowed on.
            (_, 0) if i % 4 == 2 => [2048.0, 49152.0][i as usize / 4 % 2],
            _ if i % 4 == 2 && l == k - 2 => -self.a(i, 0),
            _ => noise(i, l),
        }
    }

    fn b(&self, l: i64, j: i64) -> f32 {
        match (l, j) {
            (_, 3) => subnormal(l, j),
            (40, 11) => f32::NEG_INFINITY,
            (9, 17) => 0.0,
            _ if l == self.size[2] - 2 => self.b(0, j),
            _ => noise(l + 500, j),
        }
    }

    /// A matrix with NaN before it and between its lines.
    fn store(&self, size: [i64; 2], layout: Layout, is_dense: bool, element: impl Fn(i64, i64) -> f32) -> Stored {
        let [lines, width] = if layout == Layout::RowMajor { size } else { [size[1], size[0]] };
        let gap = if self.loader == Loader::Aligned { 8 } else { 3 };
        let ld = if is_dense { width } else { round_up(width, 8) + gap };
        let mut values = vec![f32::NAN; (gap + lines * ld) as usize];
        for (line, at) in (0..lines).flat_map(|line| (0..width).map(move |at| (line, at))) {
            let value = if layout == Layout::RowMajor { element(line, at) } else { element(at, line) };
            values[(gap + line * ld + at) as usize] = value;
        }
        Stored { values, offset: gap as usize, ld: ld as usize }
    }

    /// What the kernel leaves in C's buffer, given whether each factor's lines run along k.
    fn run(&self, handle: &Handle, plan: impl Fn(&Product) -> tasks::Plan, along_k: [bool; 2]) -> Result<Stored> {
        let ([m, n, k], mut call) = (self.size, Call::new(handle));
        let (is_symmetric, is_image) = (self.loader == Loader::Structured, self.loader == Loader::Patches);
        let a_layout = Layout::ColMajor.transposed_if(along_k[0]);
        let b_layout = Layout::RowMajor.transposed_if(along_k[1] && !is_image);

        let stored =
            self.store([m, k], a_layout, false, |i, l| if is_symmetric && l > i { f32::NAN } else { self.a(i, l) });
        let region = stored.upload(&mut call)?;
        let a = match is_symmetric {
            true => region.triangle(a_layout, Triangle::Lower, m, Storage::Full { ld: stored.ld })?.symmetric(),
            false => region.matrix(a_layout, m, k, stored.ld)?,
        };
        let stored = self.store([k, n], b_layout, is_image, |l, j| self.b(l, j));
        let b = stored.upload(&mut call)?.matrix(b_layout, k, n, stored.ld)?;
        let mut out = self.store([m, n], Layout::RowMajor, false, |_, _| f32::NAN);
        let buffer = Buffer::holding(handle.context(), &out.values)?;
        let c: Matrix = out.region(Memory::Buffer(buffer.raw()), Type::F32).matrix(Layout::RowMajor, m, n, out.ld)?;

        let mut product = Product::new(1.0, a, b, 0.0, c);
        if is_image {
            // An image of one row and k channels is its own matrix of 1 x 1 patches.
            let axis = |size: i64| [size as usize, 1, 0, 1, 1].map(|value| ("", value));
            product.patches = Some(Conv::new(false, k as usize, axis(1), axis(n))?);
        }
        tasks::run(&mut call, &product, &[plan(&product)])?;
        call.submit(&[], false)?;
        handle.queue().read_into(&buffer, &mut out.values)?;
        Ok(out)
    }

    /// Whether each element is within the units' bound, and nothing else was written.
    fn is_right(&self, out: &Stored) -> bool {
        let [m, n, k] = self.size;
        let rows: Vec<Vec<f64>> = (0..m).map(|i| (0..k).map(|l| self.a(i, l).into()).collect()).collect();
        let columns: Vec<Vec<f64>> = (0..n).map(|j| (0..k).map(|l| self.b(l, j).into()).collect()).collect();
        let is_near = |got: f64, row: &[f64], column: &[f64]| {
            let exact: f64 = row.iter().zip(column).map(|(a, b)| a * b).sum();
            let size = |x: &f64| x.abs().max(SMALLEST_NORMAL);
            let magnitude: f64 = row.iter().zip(column).map(|(a, b)| size(a) * size(b)).sum();
            match exact.is_finite() {
                true => (got - exact).abs() <= 2.0 * (k + 8) as f64 * FLOAT_ROUNDING * magnitude,
                false => got == exact || (got.is_nan() && exact.is_nan()),
            }
        };
        let (before, lines) = out.values.split_at(out.offset);
        before.iter().all(|x| x.is_nan())
            && lines.chunks(out.ld).zip(&rows).all(|(line, row)| {
                let (results, gap) = line.split_at(n as usize);
                gap.iter().all(|x| x.is_nan())
                    && results.iter().zip(&columns).all(|(&got, column)| is_near(got.into(), row, column))
            })
    }
}

/// The contents of a matrix's buffer.
struct Stored {
    values: Vec<f32>,
    offset: usize,
    ld: usize,
}

impl Stored {
    fn region(&self, memory: Memory, ty: Type) -> Region {
        let buffer_bytes = self.values.len() * ty.bytes() as usize;
        Region { name: "check", memory, ty, offset: self.offset, buffer_bytes, written: ty == Type::F32 }
    }

    fn upload(&self, call: &mut Call) -> Result<Region> {
        let halves: Vec<u16> = self.values.iter().map(|&x| scalar::from_f32(x, Rounding::Nearest)).collect();
        Ok(self.region(call.upload(&halves)?, Type::F16))
    }

    fn bits(&self) -> &[u32] {
        bytemuck::cast_slice(&self.values)
    }
}

/// Runs on a queue of its own, so that it never waits for the caller's work. The order in which the factors are stored
/// does not change that of the sums, so the two runs may differ in it and still have to give the same bits.
pub fn passes(handle: &Handle, variant: Variant, kernel: &Arc<Kernel>) -> Result<bool> {
    let (handle, trial) = (handle.sibling()?, Trial::new(variant));
    let run = |along_k| {
        trial.run(
            &handle,
            |product| variant.plan_on(kernel.clone(), product, 1),
            variant.along_k.unwrap_or([along_k; 2]),
        )
    };
    let first = run(true)?;
    Ok(trial.is_right(&first) && first.bits() == run(false)?.bits())
}
