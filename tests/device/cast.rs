//! Conversion on the device, and the transfers.

use cl3::memory::{CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
use halfcl::ffi::*;

use crate::harness::{Device, on_each_profile};
use crate::operand::Operand;
use crate::oracle::*;

const FLOATING: [halfcl_type; 4] = [HALFCL_F16, HALFCL_BF16, HALFCL_F32, HALFCL_F64];

fn check_cast(d: &Device, src: &Operand, to: halfcl_type, inc: isize, mode: halfcl_rounding) {
    let (values, bits) = (src.before(), src.bits_before());
    let dst = d.vector(to, values.len(), inc, |_| 1);
    run!(d, halfcl_cast(values.len(), src.ty, [src], to, [dst], mode));
    let what = format!("cast from {} to {to} in mode {mode}", src.ty);
    match to {
        _ if to == src.ty => assert!(dst.bits_after() == bits, "{what}"),
        HALFCL_F16 => dst.expect(&what, |i| value(round(values[i], mode))),
        HALFCL_BF16 => dst.expect(&what, |i| to_bfloat(bits[i] as u16, mode)),
        HALFCL_F32 | HALFCL_F64 => dst.expect(&what, |i| values[i]),
        _ => assert!(dst.bits_after().into_iter().eq(values.iter().map(|&x| saturated(to, x, mode))), "{what}"),
    }
}

/// The bits of an integer. Rust's casts saturate too, and give 0 for a NaN.
fn saturated(ty: halfcl_type, x: f64, mode: halfcl_rounding) -> u64 {
    let x = to_integer(x, mode);
    match ty {
        HALFCL_U8 => (x as u8).into(),
        HALFCL_I8 => (x as i8 as u8).into(),
        HALFCL_U32 => (x as u32).into(),
        HALFCL_I32 => (x as i32 as u32).into(),
        HALFCL_U64 => x as u64,
        _ => x as i64 as u64,
    }
}

#[test]
fn integers_round_once_and_saturate_in_every_mode() {
    on_each_profile(|d| {
        let every = d.or_simulated(1, 1024);
        let halves = d.vector(HALFCL_F16, (1 << 16) / every, 1, |i| (i * every) as u64);
        let powers = (0..64).flat_map(|bit| [1u64 << bit, (1 << bit) - 1]).flat_map(|x| [x, x.wrapping_neg()]);
        let hard: Vec<u64> = (-66_000..66_000i64).step_by(every).map(|x| x as u64).chain(powers).collect();
        for ty in HALFCL_U32..=HALFCL_I64 {
            let integers = d.vector(ty, hard.len(), 1, |i| hard[i]);
            for mode in MODES {
                check_cast(d, &integers, HALFCL_F16, 1, mode);
                check_cast(d, &halves, ty, 1, mode);
                check_cast(d, &d.noise(ty, d.below(100)), HALFCL_F16, d.increment(), mode);
                check_cast(d, &d.noise(HALFCL_F16, d.below(100)), ty, d.increment(), mode);
            }
        }
    });
}

#[test]
fn every_half_and_every_hard_value_converts_rightly_in_every_mode() {
    on_each_profile(|d| {
        let all = |ty, bits: Vec<u64>| {
            let every = d.or_simulated(1, 397);
            d.vector(ty, bits.len() / every, 1, |i| bits[i * every])
        };
        let floats = all(HALFCL_F32, hard_floats().iter().map(|x| x.to_bits().into()).collect());
        let doubles = all(HALFCL_F64, hard_doubles().iter().map(|x| x.to_bits()).collect());
        let [halves, bfloats] = [HALFCL_F16, HALFCL_BF16].map(|ty| all(ty, (0..1 << 16).collect()));
        for mode in MODES {
            [&floats, &doubles, &bfloats].iter().for_each(|src| check_cast(d, src, HALFCL_F16, 1, mode));
            FLOATING.into_iter().for_each(|to| check_cast(d, &halves, to, 1, mode));
        }
    });
}

#[test]
fn every_pair_of_types_takes_any_length_offset_and_increment() {
    on_each_profile(|d| {
        let copies = (HALFCL_BF16..=HALFCL_I64).map(|ty| (ty, ty));
        for (from, to) in FLOATING.into_iter().flat_map(|ty| [(HALFCL_F16, ty), (ty, HALFCL_F16)]).chain(copies) {
            for n in d.lengths().into_iter().filter(|&n| n < d.or_simulated(70_000, 300)) {
                check_cast(d, &d.noise(from, n), to, d.increment(), d.among(&MODES));
            }
        }
    });
}

#[test]
fn an_output_larger_than_the_cache_is_right() {
    on_each_profile(|d| {
        let n = d.or_simulated((13 << 20) + 77, 77);
        let halves: Vec<u16> = (0..n).map(|i| (i % 30011) as u16).collect();
        let (src, wide, dst) = (d.buffer(&halves), d.empty_buffer(0, 4 * n + 12), d.buffer(&vec![1u16; n + 2]));
        run!(d, halfcl_cast(n, HALFCL_F16, src.0, 0, 1, HALFCL_F32, wide.0, 3, 1, HALFCL_ROUND_NEAREST));
        run!(d, halfcl_cast(n, HALFCL_F32, wide.0, 3, 1, HALFCL_F16, dst.0, 1, 1, HALFCL_ROUND_NEAREST));
        assert!(d.read::<u16>(&dst, 0, n + 2) == [&[1], &halves[..], &[1]].concat());
    });
}

#[test]
fn floats_go_to_a_half_buffer_and_back() {
    on_each_profile(|d| {
        for n in [0, 1, 1000, 1 << 19, (5 << 19) + 3] {
            let (mode, halves) = (d.among(&MODES), d.vector(HALFCL_F16, n, 1, |_| 0));
            let floats: Vec<f32> = (0..n).map(|_| (d.fraction() * 7e4) as f32).collect();
            run!(d, halfcl_write_floats(n, floats.as_ptr(), { halves }, mode));
            halves.expect("write_floats", |i| value(round(floats[i].into(), mode)));
            let mut back = vec![0.5f32; n + 1];
            run!(d, halfcl_read_floats(n, { halves }, back.as_mut_ptr()));
            halves.expect("read_floats", |i| back[i].into());
            assert_eq!(back[n], 0.5);
        }
    });
}

#[test]
fn long_transfers_take_any_alignment_and_buffers_that_kernels_may_not_touch() {
    on_each_profile(|d| {
        let n = 70_001;
        let floats: Vec<f32> = (0..n + 1024).map(|i| (i % 2039) as f32).collect();
        let to_a_page = floats.as_ptr().align_offset(4096);
        for (flags, first) in [(0, to_a_page), (0, to_a_page + 1), (CL_MEM_READ_ONLY, 0), (CL_MEM_WRITE_ONLY, 0)] {
            let (halves, mut back) = (d.empty_buffer(flags, 2 * (n + 3)), vec![-1f32; n + 2]);
            run!(d, halfcl_write_floats(n, floats[first..].as_ptr(), halves.0, 3, HALFCL_ROUND_NEAREST));
            run!(d, halfcl_read_floats(n, halves.0, 3, back[1..].as_mut_ptr()));
            assert!(back == [&[-1.0], &floats[first..][..n], &[-1.0]].concat(), "flags {flags}, from {first}");
        }
    });
}
