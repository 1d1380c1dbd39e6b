//! An operand in a buffer of its own, where every other byte is a guard: a NaN that has to stay as it is.

use halfcl::ffi::*;

use crate::harness::{Buffer, Device};
use crate::oracle::{bfloat_value, nearest, round_to_bfloat, same, value};

const GUARD: u8 = 0xff;

fn size_of_type(ty: halfcl_type) -> usize {
    [2, 2, 4, 8, 4, 8, 1, 1, 4, 8][(ty - HALFCL_F16) as usize]
}

pub fn decode(ty: halfcl_type, bits: u64) -> f64 {
    match ty {
        HALFCL_F16 => value(bits as u16),
        HALFCL_BF16 => bfloat_value(bits as u16),
        HALFCL_F32 => f32::from_bits(bits as u32).into(),
        HALFCL_F64 => f64::from_bits(bits),
        HALFCL_I8 => (bits as i8).into(),
        HALFCL_I32 => (bits as i32).into(),
        HALFCL_I64 => bits as i64 as f64,
        _ => bits as f64,
    }
}

/// The nearest half, bfloat16 or float.
pub fn encode(ty: halfcl_type, x: f64) -> u64 {
    match ty {
        HALFCL_F16 => nearest(x).into(),
        HALFCL_BF16 => ((round_to_bfloat(x, HALFCL_ROUND_NEAREST) as f32).to_bits() >> 16).into(),
        _ => (x as f32).to_bits().into(),
    }
}

pub struct Operand<'a> {
    pub device: &'a Device,
    pub buffer: Buffer,
    pub ty: halfcl_type,
    pub offset: usize,
    /// The increment or the leading dimension.
    pub step: isize,
    places: Vec<usize>,
    bytes: Vec<u8>,
}

impl Device {
    /// Elements at given places after a random offset. The operand spans `extent` elements, and often ends with
    /// its buffer, where Oclgrind sees a read that goes too far.
    pub fn operand(
        &self, ty: halfcl_type, step: isize, extent: usize, elements: impl IntoIterator<Item = (usize, u64)>,
    ) -> Operand<'_> {
        let (size, offset) = (size_of_type(ty), self.among(&[0, 0, 1, 3, 8, 32, 37]));
        let (mut bytes, mut places) = (vec![GUARD; (offset + extent.max(1) + self.among(&[0, 70])) * size], vec![]);
        for (place, bits) in elements {
            places.push((offset + place) * size);
            bytes[(offset + place) * size..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        Operand { device: self, buffer: self.buffer(&bytes), ty, offset, step, places, bytes }
    }

    pub fn vector(&self, ty: halfcl_type, n: usize, inc: isize, bits: impl Fn(usize) -> u64) -> Operand<'_> {
        let place = |i: usize| inc.unsigned_abs() * if inc < 0 { n - 1 - i } else { i };
        self.operand(ty, inc, n.saturating_sub(1) * inc.unsigned_abs() + 1, (0..n).map(|i| (place(i), bits(i))))
    }

    /// Arbitrary bit patterns, at a random increment.
    pub fn noise(&self, ty: halfcl_type, n: usize) -> Operand<'_> {
        self.vector(ty, n, self.increment(), |_| self.bits())
    }

    pub fn halves(&self, values: &[f64]) -> Operand<'_> {
        self.vector(HALFCL_F16, values.len(), 1, |i| nearest(values[i]).into())
    }
}

impl Operand<'_> {
    fn elements(&self, bytes: &[u8]) -> Vec<u64> {
        let size = size_of_type(self.ty);
        let element = |&at: &usize| bytes[at..at + size].iter().rev().fold(0, |bits, &b| bits << 8 | u64::from(b));
        self.places.iter().map(element).collect()
    }

    pub fn bits_before(&self) -> Vec<u64> {
        self.elements(&self.bytes)
    }

    /// The elements as they are on the device now, once the guards are found intact.
    pub fn bits_after(&self) -> Vec<u64> {
        let mut bytes = self.device.read(&self.buffer, 0, self.bytes.len());
        let elements = self.elements(&bytes);
        self.places.iter().for_each(|&at| bytes[at..at + size_of_type(self.ty)].fill(GUARD));
        assert_eq!(bytes.iter().position(|&byte| byte != GUARD), None, "a byte outside the operand was written");
        elements
    }

    pub fn before(&self) -> Vec<f64> {
        self.bits_before().into_iter().map(|bits| decode(self.ty, bits)).collect()
    }

    pub fn after(&self) -> Vec<f64> {
        self.bits_after().into_iter().map(|bits| decode(self.ty, bits)).collect()
    }

    /// Requires element i to be exactly `wanted(i)`, or both to be NaN.
    #[track_caller]
    pub fn expect(&self, what: &str, wanted: impl Fn(usize) -> f64) {
        for (i, got) in self.after().into_iter().enumerate() {
            let (n, offset, step) = (self.places.len(), self.offset, self.step);
            assert!(same(got, wanted(i)), "{what}: [{i}] of {n} at {offset} by {step} is {got:e}, not {:e}", wanted(i));
        }
    }

    /// The same, for `wanted(i)` rounded to the operand's type.
    #[track_caller]
    pub fn expect_rounded(&self, what: &str, wanted: impl Fn(usize) -> f64) {
        self.expect(what, |i| decode(self.ty, encode(self.ty, wanted(i))));
    }
}
