//! Host conversion. These tests need no OpenCL, and also run on aarch64 under emulation.

#![allow(clippy::undocumented_unsafe_blocks)]

#[path = "common/oracle.rs"]
mod oracle;

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use halfcl::convert::{Isa, Rounding, Wide};
use halfcl::ffi::*;
use oracle::*;

fn all_halves() -> Vec<u16> {
    (0..=u16::MAX).collect()
}

fn check_narrowing<T: Wide>(inputs: &[T], exact: impl Fn(T) -> f64) {
    let mut halves = vec![0; inputs.len()];
    for (mode, rounding) in MODES.into_iter().zip(Rounding::ALL) {
        let expected: Vec<u16> = inputs.iter().map(|&x| round(exact(x), mode)).collect();
        for isa in Isa::available() {
            isa.narrow(inputs, &mut halves, rounding);
            for (i, (&got, &wanted)) in halves.iter().zip(&expected).enumerate() {
                let right = got == wanted || same(value(got), value(wanted));
                assert!(right, "{isa:?} {rounding:?} of {:e}: {got:#x}, not {wanted:#x}", exact(inputs[i]));
            }
        }
    }
}

/// Or the tests below would pass on the portable code alone.
#[test]
#[cfg(target_arch = "aarch64")]
fn aarch64_converts_with_neon() {
    assert_eq!(format!("{:?}", Isa::available().collect::<Vec<_>>()), "[Isa(Portable), Isa(Neon)]");
    assert_eq!(Isa::chosen().ok(), Isa::available().last());
}

#[test]
fn every_half_widens_exactly() {
    let (halves, mut floats, mut doubles) = (all_halves(), vec![0f32; 1 << 16], vec![0f64; 1 << 16]);
    for isa in Isa::available() {
        isa.widen(&halves, &mut floats);
        isa.widen(&halves, &mut doubles);
        for (i, &h) in halves.iter().enumerate() {
            let ways = [floats[i].into(), doubles[i], halfcl_to_float(h).into(), halfcl_to_double(h)];
            assert!(ways.iter().all(|&x| same(x, value(h))), "{isa:?} {h:#x}: {ways:?}");
        }
    }
}

#[test]
fn floats_round_rightly_in_every_mode() {
    check_narrowing(&hard_floats(), f64::from);
    assert!(hard_floats().into_iter().all(|x| same(value(halfcl_from_float(x)), value(nearest(x.into())))));
}

#[test]
fn doubles_round_once_in_every_mode() {
    check_narrowing(&hard_doubles(), |x| x);
    assert!(hard_doubles().into_iter().all(|x| same(value(halfcl_from_double(x)), value(nearest(x)))));
}

#[test]
fn bfloat16_rounds_rightly_both_ways() {
    check_narrowing(&all_halves(), bfloat_value);
    let mut bfloats = vec![0; 1 << 16];
    for (isa, mode) in Isa::available().flat_map(|isa| MODES.map(|mode| (isa, mode))) {
        isa.to_bfloat16(&all_halves(), &mut bfloats, Rounding::ALL[mode as usize]);
        for (h, &got) in (0..=u16::MAX).zip(&bfloats) {
            assert!(same(bfloat_value(got), to_bfloat(h, mode)), "{isa:?} mode {mode} {h:#x}: {got:#x}");
        }
    }
}

#[test]
#[ignore = "slow: make test-slow"]
fn all_floats_round_rightly_in_every_mode() {
    for top in 0..1u32 << 16 {
        check_narrowing(&(0..1 << 16).map(|low| f32::from_bits(top << 16 | low)).collect::<Vec<_>>(), f64::from);
    }
}

#[test]
fn values_that_other_libraries_get_wrong() {
    let tiny = two_to(-25) as f32;
    let floats = [
        (0.3, 0x34cd),
        (1.0007, 0x3c01),
        (2049.0, 0x6800),
        (2051.0, 0x6802),
        (1.0 + 1.0 / 2048.0, 0x3c00),
        (1.0 + 3.0 / 2048.0, 0x3c02),
        (65519.0, 0x7bff),
        (65520.0, 0x7c00),
        (-65520.0, 0xfc00),
        (tiny, 0),
        (-tiny, 0x8000),
        (f32::from_bits(0x3300_0001), 1),
        (3.0 * tiny, 2),
        (2047.0 * tiny, 0x400),
        (f32::from_bits(0x7f80_0001), 0x7e00),
    ];
    for (x, bits) in floats {
        let mut from_array = 0;
        assert_eq!(unsafe { halfcl_from_floats(1, &x, &mut from_array, HALFCL_ROUND_NEAREST) }, HALFCL_SUCCESS);
        assert_eq!([halfcl_from_float(x), from_array], [bits; 2], "{x}");
    }
    assert_eq!(halfcl_from_double(1.0 + two_to(-11) + two_to(-52)), 0x3c01);
    assert_eq!(halfcl_from_double(f64::from_bits(0x3e60_0000_0000_0001)), 1);
    let once = halfcl_to_float(halfcl_from_float(1.0007));
    assert_eq!([once, halfcl_to_float(halfcl_from_float(once))], [1.0 + 1.0 / 1024.0; 2]);
}

#[test]
fn any_length_and_alignment_converts_and_leaves_its_neighbours_alone() {
    let mut random = fastrand::Rng::with_seed(1);
    // The last length is written around the cache.
    for (isa, len) in Isa::available().flat_map(|isa| (0..140).chain([(8 << 20) + 77]).map(move |len| (isa, len))) {
        let (from, to) = (random.usize(..32), random.usize(1..33));
        let floats: Vec<f32> = (0..from + len).map(|i| (i % 2039) as f32).collect();
        let (mut halves, mut back) = (vec![0xffff; to + len + 40], vec![-1f32; to + len + 40]);
        isa.narrow(&floats[from..], &mut halves[to..to + len], Rounding::Nearest);
        isa.widen(&halves[to..to + len], &mut back[to..to + len]);
        assert!(back[to..to + len] == floats[from..], "{isa:?}, length {len}");
        assert!((0..to).chain(to + len..halves.len()).all(|i| halves[i] == 0xffff && back[i] == -1.0));
    }
}

#[test]
fn each_array_export_converts() {
    let (mut halves, mut float, mut double, mut bfloat) = ([0u16; 3], 0f32, 0f64, 0u16);
    let statuses = unsafe {
        [
            halfcl_from_floats(1, &1e9, &mut halves[0], HALFCL_ROUND_SATURATE),
            halfcl_from_doubles(1, &1e-300, &mut halves[1], HALFCL_ROUND_UP),
            halfcl_from_bfloat16s(1, &0xff00, &mut halves[2], HALFCL_ROUND_TO_ZERO),
            halfcl_to_floats(1, &0x3e00, &mut float),
            halfcl_to_doubles(1, &0xc100, &mut double),
            halfcl_to_bfloat16s(1, &0xbc01, &mut bfloat, HALFCL_ROUND_DOWN),
            halfcl_from_floats(0, null(), null_mut(), HALFCL_ROUND_NEAREST),
        ]
    };
    assert_eq!(statuses, [HALFCL_SUCCESS; 7]);
    assert_eq!((halves, float, double, bfloat), ([0x7bff, 1, 0xfbff], 1.5, -2.5, 0xbf81));
}

#[test]
fn bad_arrays_are_refused_with_the_cause() {
    let (mut floats, mut halves) = ([1f32; 8], [7u16; 8]);
    let (src, dst) = (floats.as_mut_ptr(), halves.as_mut_ptr());
    let cases = [
        (4, null_mut(), dst, 0, HALFCL_NULL_ARGUMENT, "src is NULL"),
        (4, src, null_mut(), 0, HALFCL_NULL_ARGUMENT, "dst is NULL"),
        (4, src, dst, 5, HALFCL_INVALID_ENUM, "mode is 5"),
        (4, src, src.wrapping_add(3).cast(), 0, HALFCL_OVERLAP, "dst overlaps src"),
        (4, src.wrapping_byte_add(1), dst, 0, HALFCL_MISALIGNED, "src is not aligned"),
        (usize::MAX / 2, src, dst, 0, HALFCL_SIZE_OVERFLOW, "src has"),
    ];
    for (n, src, dst, mode, status, cause) in cases {
        assert_eq!(unsafe { halfcl_from_floats(n, src, dst, mode) }, status);
        let message = unsafe { CStr::from_ptr(halfcl_last_error()) }.to_string_lossy();
        assert!(message.starts_with(&format!("from_floats: {cause}")), "{message}");
    }
    assert_eq!((floats, halves), ([1.0; 8], [7; 8]));
}
