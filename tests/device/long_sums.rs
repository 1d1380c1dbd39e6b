//! A float stops growing once it is 2^24 times its terms, and drifts long before. Products must not.

use halfcl::ffi::*;

use crate::harness::{Device, PLAIN, ROWS, on_each_profile};
use crate::operand::Operand;
use crate::oracle::{nearest, ulp, value};

/// The rows and columns of each result: one too many for the engine of matrices times vectors.
const SIDE: usize = 5;

/// Gives `product` k, a buffer of SIDE * k equal halves to serve as both factors, and room for `outputs` results.
/// Each of those has to be within one unit in the last place of the sum of k terms.
fn check(outputs: usize, product: impl Fn(&Device, usize, cl_mem, &Operand)) {
    on_each_profile(|d| {
        let lengths = d.or_simulated([1 << 23, 1 << 24], [1 << 5, 1 << 6]);
        // Small enough that the whole sum is a finite half.
        let factor = nearest(0.025);
        let buffer = d.buffer(&vec![factor; SIDE * lengths[1]]);
        for k in lengths {
            let out = d.halves(&vec![f64::NAN; outputs]);
            product(d, k, buffer.0, &out);
            let wanted = value(factor).powi(2) * k as f64;
            for got in out.after() {
                assert!((got - wanted).abs() <= ulp(wanted), "{k} terms give {got}, not {wanted}");
            }
        }
    });
}

#[test]
fn gemm_stays_accurate() {
    check(SIDE * SIDE, |d, k, x, c| {
        run!(d, halfcl_gemm(ROWS, PLAIN, PLAIN, SIDE, SIDE, k, 1.0, x, 0, k, x, 0, SIDE, 0.0, { c }, SIDE));
    });
}

#[test]
fn a_batch_of_two_stays_accurate() {
    check(2 * SIDE * SIDE, |d, k, x, c| {
        let (ty, n) = (HALFCL_F16, SIDE);
        run!(
            d,
            halfcl_gemm_strided_batched(
                ROWS,
                PLAIN,
                PLAIN,
                n,
                n,
                k,
                1.0,
                ty,
                x,
                0,
                k,
                0,
                ty,
                x,
                0,
                n,
                0,
                0.0,
                ty,
                { c },
                n,
                n * n,
                2
            )
        );
    });
}

#[test]
fn gemv_along_rows_stays_accurate() {
    check(SIDE, |d, k, x, y| run!(d, halfcl_gemv(ROWS, PLAIN, SIDE, k, 1.0, x, 0, k, x, 0, 1, 0.0, [y])));
}

#[test]
fn gemv_down_columns_stays_accurate() {
    check(SIDE, |d, k, x, y| run!(d, halfcl_gemv(ROWS, HALFCL_TRANS, k, SIDE, 1.0, x, 0, SIDE, x, 0, 1, 0.0, [y])));
}

#[test]
fn syrk_stays_accurate() {
    check(SIDE * SIDE, |d, k, x, c| {
        for uplo in [HALFCL_UPPER, HALFCL_LOWER] {
            run!(d, halfcl_syrk(ROWS, uplo, PLAIN, SIDE, k, 1.0, x, 0, k, 0.0, { c }, SIDE));
        }
    });
}

#[test]
fn convgemm_stays_accurate() {
    check(SIDE * SIDE, |d, k, x, result| {
        let conv = halfcl_conv {
            mode: HALFCL_CROSS_CORRELATION,
            channels: k,
            height: 1,
            width: SIDE,
            kernel_h: 1,
            kernel_w: 1,
            pad_h: 0,
            pad_w: 0,
            stride_h: 1,
            stride_w: 1,
            dilation_h: 1,
            dilation_w: 1,
        };
        run!(d, halfcl_convgemm(&conv, SIDE, 1, x, 0, x, 0, { result }));
    });
}
