//! Batched products and batched axpy.

use halfcl::ffi::*;

use crate::dense::{Dense, cells};
use crate::harness::{Device, on_each_profile};
use crate::operand::{Operand, encode};

/// Matrices in one buffer: shared, one after another, or side by side within each line.
struct Stack<'a> {
    operand: Operand<'a>,
    stride: usize,
    members: Vec<Dense>,
}

/// How the members of a batch lie.
#[derive(Clone, Copy, PartialEq)]
enum Batch {
    Listed,
    Strided,
    /// Strided, with nothing transposed and no gaps. A factor may be shared.
    EndToEnd,
}

fn stack(d: &Device, by_rows: bool, size: [usize; 2], count: usize, batch: Batch, is_output: bool) -> Stack<'_> {
    let [lines, width] = if by_rows { size } else { [size[1], size[0]] };
    let choices = [(width + 3, lines * (width + 3) + 1), (width * count, width), (width, lines * width), (width, 0)];
    let (ld, stride) = d.among(&choices[if batch == Batch::EndToEnd { 2 } else { 0 }..if is_output { 3 } else { 4 }]);
    let place = |member, (i, j)| member * stride + if by_rows { i * ld + j } else { j * ld + i };
    let extent = (count - 1) * stride + lines * ld;
    let memory: Vec<u64> = (0..extent).map(|_| encode(HALFCL_F16, d.element())).collect();
    let places = (0..count).flat_map(|member| cells(size).map(move |cell| place(member, cell)));
    let operand = d.operand(HALFCL_F16, ld as isize, extent, places.map(|at| (at, memory[at])));
    let (all, each) = (operand.before(), size[0] * size[1]);
    Stack { members: (0..count).map(|i| Dense::new(size, all[i * each..][..each].into())).collect(), operand, stride }
}

fn check_batch(d: &Device, [m, n, k]: [usize; 3], count: usize, batch: Batch) {
    let by_rows = d.below(2) == 0;
    let [flip_a, flip_b] = [0; 2].map(|_| batch != Batch::EndToEnd && d.below(2) == 0);
    let layout = if by_rows { HALFCL_ROW_MAJOR } else { HALFCL_COL_MAJOR };
    let [ta, tb] = [flip_a, flip_b].map(|flip| HALFCL_NO_TRANS + i32::from(flip));
    let a = stack(d, by_rows != flip_a, [m, k], count, batch, false);
    let b = stack(d, by_rows != flip_b, [k, n], count, batch, false);
    let c = stack(d, by_rows, [m, n], count, batch, true);
    let (x, y, z, half) = (&a.operand, &b.operand, &c.operand, HALFCL_F16);
    let mut scalars = vec![d.scalars(); count];
    if batch != Batch::Listed {
        let ([alpha, beta], [sa, sb, sc]) = (scalars[0], [a.stride, b.stride, c.stride]);
        run!(
            d,
            halfcl_gemm_strided_batched(
                layout,
                ta,
                tb,
                m,
                n,
                k,
                alpha,
                half,
                [x],
                sa,
                half,
                [y],
                sb,
                beta,
                half,
                [z],
                sc,
                count
            )
        );
    } else {
        scalars.fill_with(|| d.scalars());
        // Listed backwards, so that the offsets are not in order.
        let [alphas, betas] = [0, 1].map(|which| scalars.iter().rev().map(|s| s[which]).collect::<Vec<_>>());
        let offsets = |s: &Stack| (0..count).rev().map(|i| s.operand.offset + i * s.stride).collect::<Vec<_>>();
        let [xs, ys, zs] = [&a, &b, &c].map(offsets);
        run!(
            d,
            halfcl_gemm_batched(
                layout,
                ta,
                tb,
                m,
                n,
                k,
                alphas.as_ptr(),
                x.buffer.0,
                xs.as_ptr(),
                x.step as usize,
                y.buffer.0,
                ys.as_ptr(),
                y.step as usize,
                betas.as_ptr(),
                z.buffer.0,
                zs.as_ptr(),
                z.step as usize,
                count
            )
        );
    }
    for (i, got) in z.after().chunks(m * n).enumerate() {
        let wanted = a.members[i].times(&b.members[i]).plus(scalars[i][0], scalars[i][1], &c.members[i]);
        cells([m, n]).zip(got).for_each(|(cell, &got)| wanted.admits(d, cell, got, half, k));
    }
}

#[test]
fn each_member_of_a_batch_is_its_own_product() {
    on_each_profile(|d| {
        for round in 0..d.or_simulated(120, 6) {
            let sides = [1, 2, 4, 5, 16, 17, 32, 33, 64, 70];
            let size = [0; 3].map(|_| d.among(&sides[..d.or_simulated(10, 6)]));
            check_batch(
                d,
                size,
                d.among(&[1, 2, 3, d.or_simulated(40, 2)]),
                [Batch::Strided, Batch::Listed][round % 2],
            );
        }
    });
}

#[test]
fn batches_of_tiny_products_are_right_at_every_size() {
    on_each_profile(|d| {
        for _ in 0..d.or_simulated(200, 4) {
            let (size, count) = ([0; 3].map(|_| 1 + d.below(8)), 32 + d.below(d.or_simulated(100, 20)));
            d.with_integers(size[2], || check_batch(d, size, count, Batch::Strided));
        }
    });
}

#[test]
fn tiny_members_that_lie_end_to_end_are_right_at_every_size() {
    on_each_profile(|d| {
        for _ in 0..d.or_simulated(240, 4) {
            let ([m, n, k], side) = ([0; 3].map(|_| 1 + d.below(8)), 2 + d.below(3));
            let size = d.among(&[[m, n, k], [m, n, k], [2; 3], [3; 3], [4; 3], [1, side, side], [1, 1, k]]);
            let count = 32 + d.below(d.or_simulated(300, 20));
            d.with_integers(size[2], || check_batch(d, size, count, Batch::EndToEnd));
        }
        // Several work-groups.
        for size in d.or_simulated(&[[1, 1, 5], [2; 3], [3; 3], [1, 3, 3]][..], &[]) {
            d.with_integers(size[2], || check_batch(d, *size, 9001, Batch::EndToEnd));
        }
    });
}

#[test]
fn large_batches_of_small_integers_are_exact() {
    on_each_profile(|d| {
        let large =
            [([130, 150, 300], 3), ([20, 17, 9000], 2), ([2, 300, 1100], 3), ([300, 1, 1100], 2), ([3, 5, 7], 700)];
        for &(size, count) in d.or_simulated(&large[..], &[([5, 9, 33], 2)]) {
            for batch in [Batch::Strided, Batch::Listed].repeat(2) {
                d.with_integers(size[2], || check_batch(d, size, count, batch));
            }
        }
    });
}

#[test]
fn each_member_of_a_batched_axpy_has_its_own_alpha_and_offsets() {
    on_each_profile(|d| {
        for n in d.lengths().into_iter().filter(|&n| n < d.or_simulated(70_000, 300)) {
            let (count, interleaved) = (1 + d.below(5), d.below(2) == 0);
            let [x, y] = [0; 2].map(|_| d.vector(HALFCL_F16, n * count, 1, |_| d.bits()));
            let alphas: Vec<f32> = (0..count).map(|_| d.scalars()[0]).collect();
            let x_offsets: Vec<usize> = (0..count).map(|i| x.offset + (count - 1 - i) * n).collect();
            let y_offsets: Vec<usize> = (0..count).map(|i| y.offset + if interleaved { i } else { i * n }).collect();
            let (x_inc, y_inc) = if interleaved { (-1, count as isize) } else { (1, 1) };
            run!(
                d,
                halfcl_axpy_batched(
                    n,
                    alphas.as_ptr(),
                    x.buffer.0,
                    x_offsets.as_ptr(),
                    x_inc,
                    y.buffer.0,
                    y_offsets.as_ptr(),
                    y_inc,
                    count
                )
            );
            let (xs, ys) = (x.before(), y.before());
            y.expect_rounded("axpy_batched", |at| {
                let (member, i) = if interleaved { (at % count, n - 1 - at / count) } else { (at / n, at % n) };
                let (alpha, x) = (alphas[member], xs[(count - 1 - member) * n + i]);
                if alpha == 0.0 { ys[at] } else { alpha.mul_add(x as f32, ys[at] as f32).into() }
            });
        }
    });
}
