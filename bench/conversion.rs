//! Times host conversion through the C ABI, on one thread, in turn with the half crate.

use std::hint::black_box;
use std::time::Instant;

use half::f16;
use half::slice::HalfFloatSliceExt;
use halfcl::ffi::*;

/// Prints the median rates of two ways to convert `n` elements, and their ratio.
fn compare<A: Copy, B: Copy + Default>(
    name: &str, src: &[A], ours: impl Fn(usize, *const A, *mut B) -> halfcl_status, theirs: impl Fn(&[A], &mut [B]),
) {
    let (n, mut dst) = (src.len(), vec![B::default(); src.len()]);
    let calls = (1 << 22) / n + 1;
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..21 {
        for (which, times) in times.iter_mut().enumerate() {
            let start = Instant::now();
            for _ in 0..calls {
                match which {
                    0 => assert_eq!(ours(n, black_box(src.as_ptr()), black_box(dst.as_mut_ptr())), HALFCL_SUCCESS),
                    _ => theirs(black_box(src), black_box(&mut dst)),
                }
            }
            times.push(start.elapsed());
        }
    }
    let [ours, theirs] = times.map(|mut times| {
        times.sort();
        (n * calls) as f64 / times[times.len() / 2].as_secs_f64() * 1e-9
    });
    println!("| {name} | {n} | {ours:.2} | {theirs:.2} | {:.2}x |", ours / theirs);
}

fn main() {
    println!("| Conversion | Elements | halfcl, 10^9 a second | half crate | Ratio |\n|---|--:|--:|--:|--:|");
    for n in [100, 4099, 50_021, 1 << 17, (1 << 26) + 3] {
        let doubles: Vec<f64> = (0..n).map(|_| fastrand::f64() * 200.0 - 100.0).collect();
        let floats: Vec<f32> = doubles.iter().map(|&x| x as f32).collect();
        let halves: Vec<f16> = floats.iter().map(|&x| f16::from_f32(x)).collect();
        // SAFETY: `compare` passes arrays of `n` elements, and an `f16` is its bits.
        unsafe {
            compare(
                "float to half",
                &floats,
                |n, src, dst: *mut f16| halfcl_from_floats(n, src, dst.cast(), HALFCL_ROUND_NEAREST),
                |src, dst| dst.convert_from_f32_slice(src),
            );
            compare(
                "half to float",
                &halves,
                |n, src, dst| halfcl_to_floats(n, src.cast(), dst),
                <[f16]>::convert_to_f32_slice,
            );
            compare(
                "double to half",
                &doubles,
                |n, src, dst: *mut f16| halfcl_from_doubles(n, src, dst.cast(), HALFCL_ROUND_NEAREST),
                |src, dst| dst.convert_from_f64_slice(src),
            );
        }
    }
}
