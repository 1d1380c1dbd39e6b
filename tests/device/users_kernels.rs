//! `halfcl_device.h`, compiled as OpenCL C 1.2 into a user's program.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use bytemuck::Pod;
use cl3::{command_queue, kernel, program};
use halfcl::ffi::*;

use crate::elementwise::{fraction, uniform};
use crate::harness::{Device, on_each_profile};
use crate::oracle::*;

/// Runs a kernel with an item for each float, and gives both buffers back.
fn launch<T: Pod>(d: &Device, name: &CStr, first: &[T], floats: &[f32]) -> (Vec<T>, Vec<f32>) {
    let header = unsafe { CStr::from_ptr(halfcl_device_source()) }.to_str().unwrap();
    let half_arithmetic = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n";
    let source = [half_arithmetic, header, include_str!("users_kernels.cl")].concat();
    let program = program::create_program_with_source(d.context, &[&source]).unwrap();
    if program::build_program(program, &[d.id], c"-cl-std=CL1.2 -Werror", None, null_mut()).is_err() {
        panic!("{}", program::get_program_build_info(program, d.id, program::CL_PROGRAM_BUILD_LOG).unwrap());
    }
    let (kernel, buffers) = (kernel::create_kernel(program, name).unwrap(), [d.buffer(first), d.buffer(floats)]);
    let (items, group) = (if name == c"round_literals" { 1 } else { floats.len() }, 1);
    unsafe {
        for (index, buffer) in (0..).zip(&buffers) {
            kernel::set_kernel_arg(kernel, index, size_of::<cl_mem>(), (&raw const buffer.0).cast()).unwrap();
        }
        command_queue::enqueue_nd_range_kernel(d.queue, kernel, 1, null(), &items, &group, 0, null()).unwrap();
    }
    (d.read(&buffers[0], 0, first.len()), d.read(&buffers[1], 0, floats.len()))
}

#[test]
fn rounding_is_right_on_literals_and_on_loaded_values() {
    on_each_profile(|d| {
        let one = 1.0 + 1.0 / 1024.0;
        let folded = launch(d, c"round_literals", &[0u16], &[0.0; 5]).1;
        assert_eq!(folded, [one, one, 2048.0, f32::NEG_INFINITY, two_to(-23) as f32]);

        let every = d.or_simulated(1, 997);
        let floats: Vec<f32> = hard_floats().into_iter().step_by(every).collect();
        let (bits, rounded) = launch(d, c"round_loaded", &vec![0u16; floats.len()], &floats);
        for (i, wanted) in floats.iter().map(|&x| value(nearest(x.into()))).enumerate() {
            assert!(same(value(bits[i]), wanted) && same(rounded[i].into(), wanted), "{:e}", floats[i]);
        }
        let doubles: Vec<f64> = hard_doubles().into_iter().step_by(every).collect();
        let rounded = launch(d, c"round_doubles", &doubles, &vec![0.0; doubles.len()]).1;
        assert!(doubles.iter().zip(rounded).all(|(&x, got)| same(got.into(), value(nearest(x)))));
        let (halves, widened) = launch(d, c"widen", &(0..=u16::MAX).collect::<Vec<_>>(), &vec![0.0; (1 << 16) / every]);
        assert!(halves.into_iter().zip(widened).all(|(h, got)| same(got.into(), value(h))));
    });
}

#[test]
fn a_kernel_draws_the_librarys_random_numbers() {
    on_each_profile(|d| {
        let drawn = launch(d, c"uniform", &[0u16], &[0.0; 64]).1;
        assert!((0x3_ffff_fff0..).zip(drawn).all(|(j, x)| f64::from(x) == uniform(0x123_4567_89ab, j)));
        // Words that are too rare to wait for: those on and beside each power of two.
        let words: Vec<u32> = (0..32).flat_map(|bit| [(1 << bit) - 1, 1 << bit]).chain([u32::MAX]).collect();
        let fractions = launch(d, c"fractions", &words, &vec![0.0; words.len()]).1;
        assert!(words.into_iter().zip(fractions).all(|(word, x)| f64::from(x) == fraction(word)));
    });
}

#[test]
fn contended_atomics_give_the_serial_result_for_both_neighbours() {
    on_each_profile(|d| {
        let offered: Vec<f32> = (0..2000).map(|_| value(nearest(d.fraction() * 99.0)) as f32).collect();
        let (halves, seen) = launch(d, c"contend", &[0u16; 6], &offered);
        let add = |sum: &f32| Some(value(nearest((sum + 1.12).into())) as f32);
        let serial: Vec<f32> = std::iter::successors(Some(0.0), add).take(1001).collect();
        for side in 0..2 {
            let mine = |all: &[f32]| {
                let mut sorted: Vec<f32> = all.iter().copied().skip(side).step_by(2).collect();
                sorted.sort_by(f32::total_cmp);
                sorted
            };
            assert_eq!(mine(&seen), serial[..1000]);
            let wanted = [serial[1000], mine(&offered)[999], mine(&offered)[0]];
            assert_eq!([0, 2, 4].map(|at| value(halves[at + side]) as f32), wanted);
        }
        let table = launch(d, c"add_gradients", &[0u16; 14], &[0.0; 7 * 300]).0;
        assert_eq!(table, [[nearest(300.0), nearest(-75.0)]; 7].concat());
    });
}

#[test]
fn atomic_extremes_pass_a_nan_on_and_order_the_zeros() {
    on_each_profile(|d| {
        let (halves, old) = launch(d, c"extremes", &[0x8000u16, 0, 0x3c00, 0x7e00], &[0.0, -0.0, f32::NAN, -5.0]);
        assert!(halves[..2] == [0, 0x8000] && value(halves[2]).is_nan() && value(halves[3]).is_nan());
        assert_eq!(old[..3], [-0.0, 0.0, 1.0]);
    });
}
