//! Sums against exact ones and against the documented order, and the index routines against a plain loop.

use halfcl::ffi::*;

use crate::harness::{Device, on_each_profile};
use crate::operand::{Operand, encode};
use crate::oracle::*;

type Reduction = unsafe extern "C" fn(
    halfcl_handle,
    usize,
    cl_mem,
    usize,
    isize,
    halfcl_type,
    cl_mem,
    usize,
    cl_uint,
    *const cl_event,
    *mut cl_event,
) -> halfcl_status;

fn reduce(d: &Device, routine: Reduction, n: usize, x: &Operand, ty: halfcl_type) -> f64 {
    let result = d.vector(ty, 1, 1, |_| 12345);
    run!(d, routine(n, [x], ty, { result }));
    result.after()[0]
}

fn dot(d: &Device, n: usize, x: &Operand, y: &Operand) -> f64 {
    let result = d.vector(HALFCL_F32, 1, 1, |_| 12345);
    run!(d, halfcl_dot_ex(n, x.ty, [x], y.ty, [y], HALFCL_F32, { result }));
    result.after()[0]
}

/// The order in docs/numerics.md: chains of 8 terms, columns of four chains in blocks of 2048, then a tree of neighbours.
fn in_documented_order(n: usize, factors: impl Fn(usize) -> (f64, f64)) -> f32 {
    let mut chains = vec![[0f32; 4]; n.div_ceil(2048).next_power_of_two() * 64];
    for i in 0..n {
        let (chain, (a, b)) = (&mut chains[i / 2048 * 64 + i % 64][i / 512 % 4], factors(i));
        *chain = (a as f32).mul_add(b as f32, *chain);
    }
    let mut sums: Vec<f32> = chains.iter().map(|[a, b, c, d]| a + b + c + d).collect();
    while sums.len() > 1 {
        sums = sums.chunks(2).map(|pair| pair[0] + pair[1]).collect();
    }
    sums[0]
}

/// Finite values of every size, since narrow data hides a change of order.
fn wide_range(d: &Device, ty: halfcl_type, n: usize) -> Operand<'_> {
    d.vector(ty, n, d.increment(), |_| encode(ty, d.fraction() * two_to(d.below(36) as i32 - 20)))
}

#[test]
fn sums_follow_the_documented_order_at_any_offset_and_increment() {
    on_each_profile(|d| {
        for n in d.lengths().into_iter().chain(d.or_simulated([1_200_007], [66_000])) {
            let x = wide_range(d, HALFCL_F16, n);
            let xs = x.before();
            let sum = in_documented_order(n, |i| (xs[i], 1.0));
            assert_eq!(reduce(d, halfcl_sum, n, &x, HALFCL_F32), sum.into(), "sum of {n}");
            if n == 66_000 {
                continue;
            }
            assert_eq!(reduce(d, halfcl_sum, n, &x, HALFCL_F16), value(nearest(sum.into())), "half sum of {n}");
            let asum = in_documented_order(n, |i| (xs[i].abs(), 1.0));
            assert_eq!(reduce(d, halfcl_asum, n, &x, HALFCL_F32), asum.into(), "asum of {n}");
            let nrm2 = in_documented_order(n, |i| (xs[i], xs[i])).sqrt();
            assert_eq!(reduce(d, halfcl_nrm2, n, &x, HALFCL_F32), nrm2.into(), "nrm2 of {n}");
            let [x, y] = [0; 2].map(|_| wide_range(d, d.among(&[HALFCL_F16, HALFCL_F16, HALFCL_F32]), n));
            let (xs, ys) = (x.before(), y.before());
            assert_eq!(dot(d, n, &x, &y), in_documented_order(n, |i| (xs[i], ys[i])).into(), "dot of {n}");
        }
    });
}

#[test]
fn heavy_cancellation_stays_within_the_bound() {
    on_each_profile(|d| {
        let n = d.or_simulated(400_000, 1000);
        let mut values = wide_range(d, HALFCL_F16, n / 2).before();
        values.extend(values.clone().iter().rev().map(|x| -x));
        values[n / 3] = 0.25;
        // Halves are multiples of 2^-24, so integers add them exactly.
        let exact = values.iter().map(|x| (x * two_to(24)) as i64).sum::<i64>() as f64 * two_to(-24);
        let bound = values.iter().map(|x| x.abs()).sum::<f64>() * two_to(-16);
        assert!((reduce(d, halfcl_sum, n, &d.halves(&values), HALFCL_F32) - exact).abs() <= bound);
    });
}

#[test]
fn many_equal_terms_stay_within_the_bound() {
    on_each_profile(|d| {
        let (n, mut x) = (d.or_simulated(1 << 26, 1 << 11), d.halves(&[0.1]));
        x.step = 0;
        let term = x.before()[0];
        let sums = [(reduce(d, halfcl_asum, n, &x, HALFCL_F32), term), (dot(d, n, &x, &x), term * term)];
        for (sum, term) in sums {
            assert!((sum / (n as f64 * term) - 1.0).abs() <= two_to(-16), "{sum} for {n} of {term}");
        }
    });
}

#[test]
fn sums_that_overflow_or_vanish_in_half_are_right() {
    on_each_profile(|d| {
        let nrm2 = |x: &[f64]| reduce(d, halfcl_nrm2, x.len(), &d.halves(x), HALFCL_F16);
        assert_eq!([nrm2(&[300.0, 400.0]), nrm2(&[300.0; 4]), nrm2(&[two_to(-13)])], [500.0, 600.0, two_to(-13)]);
        assert_eq!(nrm2(&[1e-4; 10_000]), value(nearest(100.0 * value(nearest(1e-4)))));
        assert!(nrm2(&[1.0, f64::NAN]).is_nan() && nrm2(&[1.0, f64::NEG_INFINITY]) == f64::INFINITY);
        let (x, y, result) = (d.halves(&[300.0; 2]), d.halves(&[300.0, -300.0]), d.halves(&[1.0]));
        run!(d, halfcl_dot(2, [x], [y], HALFCL_F16, { result }));
        assert_eq!([result.after()[0], dot(d, 1, &x, &y)], [0.0, 90000.0]);
    });
}

/// The first NaN, or else the first element with the highest score.
fn first_best(values: &[f64], score: fn(f64) -> f64) -> usize {
    let best = values.iter().map(|&x| score(x)).fold(f64::NEG_INFINITY, f64::max);
    values.iter().position(|x| x.is_nan()).or(values.iter().position(|&x| score(x) == best)).unwrap_or(0)
}

#[test]
fn an_index_is_the_first_nan_or_the_first_extreme() {
    type Score = fn(f64) -> f64;
    let routines: [(Reduction, Score); 4] =
        [(halfcl_amax, f64::abs), (halfcl_amin, |x| -x.abs()), (halfcl_argmax, |x| x), (halfcl_argmin, |x| -x)];
    on_each_profile(|d| {
        for n in d.lengths() {
            let kinds: [&dyn Fn(usize) -> u64; 6] = [
                &|_| d.bits(),
                &|_| d.bits() & 0xbfff,
                &|_| d.bits() & 0x8000,
                &|i| (i * 0x7c01 / n) as u64,
                &|i| 0xfc00 - (i * 0x7000 / n) as u64,
                &|_| if d.below(n) < 2 { d.among(&[0x7c00, 0xfc00, 0x7c01, 0xffff, 0]) } else { 0x3c00 },
            ];
            for kind in kinds.iter().skip(d.or_simulated(0, n % 5)).take(d.or_simulated(6, 1)) {
                let x = d.vector(HALFCL_F16, n, d.increment(), kind);
                let (xs, ty) = (x.before(), d.among(&[HALFCL_U32, HALFCL_U64]));
                for (which, (routine, score)) in routines.into_iter().enumerate() {
                    assert_eq!(reduce(d, routine, n, &x, ty), first_best(&xs, score) as f64, "routine {which} of {n}");
                }
                let largest = xs.get(first_best(&xs, f64::abs)).map_or(0.0, |x| x.abs());
                assert!(same(reduce(d, halfcl_norm_inf, n, &x, d.among(&[HALFCL_F16, HALFCL_F32])), largest));
            }
        }
    });
}

#[test]
fn amax_on_inputs_that_other_libraries_get_wrong() {
    on_each_profile(|d| {
        let amax = |values: &[f64], n, step| {
            let mut x = d.halves(values);
            x.step = step;
            reduce(d, halfcl_amax, n, &x, HALFCL_U32)
        };
        assert_eq!([amax(&[0.0, 5.0, 5.0], 3, 1), amax(&[0.0; 3], 3, 1), amax(&[4.0], 99, 0)], [1.0, 0.0, 0.0]);
        assert_eq!(amax(&[1.0, 0.0, 2.0, 0.0, 9.0], 3, 2), 2.0);
        assert_eq!([amax(&[0.0, f64::NAN, 2.0], 3, 1), amax(&[1.0, f64::INFINITY, f64::NAN], 3, 1)], [1.0, 2.0]);
        assert_eq!(amax(&[&[1.0; 2049][..], &[2.0, 1.0]].concat(), 2051, 1), 2049.0);
    });
}
