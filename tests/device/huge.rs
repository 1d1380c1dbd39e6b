//! Sizes past 2^31 elements. The device has to allow a buffer of 4 GiB and a little more.

use halfcl::ffi::*;

use crate::harness::on_each_profile;
use crate::oracle::{nearest, two_to};

#[test]
#[ignore = "slow: make test-slow"]
fn axpy_amax_dot_and_gemv_are_right_past_two_to_the_31() {
    on_each_profile(|d| {
        let (cols, peak) = (1 << 16, 1 << 31);
        let (rows, n) = (peak / cols + 3, peak + 3 * cols);
        let (x, y, out) = (d.empty_buffer(0, 2 * n), d.empty_buffer(0, 2 * n), d.empty_buffer(0, 4 * cols));
        run!(d, halfcl_fill(n, 0.5, x.0, 0, 1));
        run!(d, halfcl_fill(1, 1024.0, x.0, peak, 1));
        run!(d, halfcl_fill(n, 1.0, y.0, 0, 1));
        run!(d, halfcl_axpy(n, 2.0, x.0, 0, 1, y.0, 0, 1));
        assert_eq!(d.read::<u16>(&y, peak - 1, 3), [2.0, 2048.0, 2.0].map(nearest));
        assert_eq!(d.read::<u16>(&y, n - 1, 1), [nearest(2.0)]);

        run!(d, halfcl_amax(n, y.0, 0, 1, HALFCL_U64, out.0, 0));
        assert_eq!(d.read::<u64>(&out, 0, 1), [peak as u64]);

        run!(d, halfcl_dot(n, x.0, 0, 1, y.0, 0, 1, HALFCL_F32, out.0, 0));
        let exact = (n - 1) as f64 + 1024.0 * 2048.0;
        assert!((f64::from(d.read::<f32>(&out, 0, 1)[0]) - exact).abs() <= exact * two_to(-16));

        for (trans, outputs, inner, special) in
            [(HALFCL_NO_TRANS, rows, cols, peak / cols), (HALFCL_TRANS, cols, rows, 0)]
        {
            let (half, float) = (HALFCL_F16, HALFCL_F32);
            run!(
                d,
                halfcl_gemv_ex(
                    HALFCL_ROW_MAJOR,
                    trans,
                    rows,
                    cols,
                    1.0,
                    half,
                    y.0,
                    0,
                    cols,
                    half,
                    x.0,
                    0,
                    1,
                    0.0,
                    float,
                    out.0,
                    0,
                    1
                )
            );
            let wanted: Vec<f32> = (0..outputs).map(|i| (inner + if i == special { 1023 } else { 0 }) as f32).collect();
            assert!(d.read::<f32>(&out, 0, outputs) == wanted);
        }
    });
}
