//! im2col, col2im and convgemm against the definition of a patch.

use halfcl::ffi::*;

use crate::dense::{Dense, cells};
use crate::harness::{Device, on_each_profile};
use crate::operand::Operand;

fn geometry(d: &Device) -> halfcl_conv {
    let side = || d.among(d.or_simulated(&[1, 3, 7, 8, 14, 16, 17, 28, 33, 50][..], &[3, 9, 18]));
    let [kernel_h, kernel_w] = [0; 2].map(|_| d.among(&[1, 2, 3, 3, 5]));
    let [pad_h, pad_w] = [0; 2].map(|_| d.among(&[0, 1, 1, 2, 4]));
    let [stride_h, stride_w, dilation_h, dilation_w] = [0; 4].map(|_| d.among(&[1, 1, 1, 2, 3]));
    let (mode, channels) = (HALFCL_CROSS_CORRELATION + d.below(2) as i32, 1 + d.below(d.or_simulated(20, 2)));
    let (height, width) = (side(), side());
    halfcl_conv {
        mode,
        channels,
        height,
        width,
        kernel_h,
        kernel_w,
        pad_h,
        pad_w,
        stride_h,
        stride_w,
        dilation_h,
        dilation_w,
    }
}

/// The size of the matrix of patches, and for each of its elements the pixel, unless that is in the padding.
fn sources(c: &halfcl_conv) -> ([usize; 2], Vec<Option<usize>>) {
    let outputs = |size: usize, taps: usize, pad: usize, stride, dilation| {
        (size + 2 * pad).saturating_sub(dilation * (taps - 1) + 1) / stride + 1
    };
    let down: usize = outputs(c.height, c.kernel_h, c.pad_h, c.stride_h, c.dilation_h);
    let across: usize = outputs(c.width, c.kernel_w, c.pad_w, c.stride_w, c.dilation_w);
    let (taps, size) = (c.kernel_h * c.kernel_w, [c.channels * c.kernel_h * c.kernel_w, down * across]);
    let source = |(row, position): (usize, usize)| {
        let tap = if c.mode == HALFCL_CONVOLUTION { taps - 1 - row % taps } else { row % taps };
        let y = (position / across * c.stride_h + tap / c.kernel_w * c.dilation_h).checked_sub(c.pad_h)?;
        let x = (position % across * c.stride_w + tap % c.kernel_w * c.dilation_w).checked_sub(c.pad_w)?;
        (y < c.height && x < c.width).then_some((row / taps * c.height + y) * c.width + x)
    };
    (size, cells(size).map(source).collect())
}

fn patches_of(image: &[f64], sources: &[Option<usize>]) -> Vec<f64> {
    sources.iter().map(|at| at.map_or(0.0, |at| image[at])).collect()
}

fn random(d: &Device, n: usize) -> Operand<'_> {
    d.halves(&(0..n).map(|_| d.element()).collect::<Vec<_>>())
}

fn check_convgemm(d: &Device, conv: &halfcl_conv, filters: usize, count: usize) {
    let (([taps, positions], sources), pixels) = (sources(conv), conv.channels * conv.height * conv.width);
    let (images, kernels) = (random(d, count * pixels), random(d, filters * taps));
    let result = d.halves(&vec![f64::NAN; count * filters * positions]);
    run!(d, halfcl_convgemm(conv, filters, count, { images }, { kernels }, { result }));
    let weights = Dense::new([filters, taps], kernels.before());
    for (image, got) in images.before().chunks(pixels).zip(result.after().chunks(filters * positions)) {
        let wanted = weights.times(&Dense::new([taps, positions], patches_of(image, &sources)));
        cells(wanted.size).zip(got).for_each(|(cell, &got)| wanted.admits(d, cell, got, HALFCL_F16, taps));
    }
}

#[test]
fn patches_are_taken_added_back_and_multiplied_as_defined() {
    on_each_profile(|d| {
        for case in 0..d.or_simulated(120, 5) {
            let mut conv = geometry(d);
            // The usual padding, which keeps the width.
            if case % 4 == 3 {
                conv = halfcl_conv { kernel_w: 3, pad_w: 1, stride_h: 1, stride_w: 1, dilation_w: 1, ..conv };
            }
            println!("{conv:?}");
            let (sources, pixels) = (sources(&conv).1, conv.channels * conv.height * conv.width);
            let (image, patches) = (random(d, pixels), random(d, sources.len()));
            run!(d, halfcl_im2col(&conv, { image }, { patches }));
            assert!(patches.after() == patches_of(&image.before(), &sources));

            // Multiples of 2^-10 below 1 add exactly in float, so one rounding gives one answer.
            let coarse = |n| d.halves(&(0..n).map(|_| d.below(1024) as f64 / 1024.0).collect::<Vec<_>>());
            let (image, patches) = (coarse(pixels), coarse(sources.len()));
            run!(d, halfcl_col2im(&conv, { patches }, { image }));
            let mut sums = image.before();
            sources.iter().zip(patches.before()).for_each(|(at, x)| at.iter().for_each(|&at| sums[at] += x));
            image.expect_rounded("col2im", |i| sums[i]);

            check_convgemm(d, &conv, d.among(&[1, 3, 8, d.or_simulated(37, 2)]), 1 + d.below(3));
        }
    });
}

#[test]
fn deep_convolutions_of_small_integers_are_exact() {
    on_each_profile(|d| {
        for (channels, side, filters) in d.or_simulated(vec![(30, 20, 140), (300, 7, 3), (700, 5, 20)], vec![(2, 3, 5)])
        {
            for count in [1, 2] {
                let conv = halfcl_conv { channels, height: side, width: side, kernel_h: 3, kernel_w: 3, ..geometry(d) };
                println!("{conv:?}");
                d.with_integers(9 * channels, || check_convgemm(d, &conv, filters, count));
            }
        }
    });
}
