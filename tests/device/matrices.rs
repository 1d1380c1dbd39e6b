//! Levels 2 and 3 in every layout, triangle, transposition, diagonal and side. Whatever a routine may not use holds
//! NaN: padding, the other triangle, a unit diagonal, and the operands of a zero scalar.

use halfcl::ffi::*;

use crate::dense::Scheme::{self, Band, Full, Packed};
use crate::dense::{Dense, Form, Matrix};
use crate::harness::{Device, F16, on_each_profile};

#[derive(Clone, Copy, Debug)]
struct Case {
    layout: halfcl_layout,
    uplo: halfcl_triangle,
    trans: halfcl_transpose,
    diag: halfcl_diagonal,
    side: halfcl_side,
    size: [usize; 3],
    alpha: f32,
    beta: f32,
}

impl Case {
    fn transposed(&self) -> bool {
        self.trans != HALFCL_NO_TRANS
    }

    /// An operand whose transpose has `size` if `transposed`, and that op(A).
    fn general<'a>(
        &self, d: &'a Device, ty: halfcl_type, [m, n]: [usize; 2], transposed: bool, scalar: f32,
    ) -> (Matrix<'a>, Dense) {
        let form = Form::general(self.layout, if transposed { [n, m] } else { [m, n] });
        let a = d.matrix(ty, form, |_, _| d.value_for(scalar));
        let dense = a.dense.transposed_if(transposed);
        (a, dense)
    }

    fn triangle(&self, scheme: Scheme, n: usize) -> Form {
        let k = if scheme == Band { self.size[2] } else { n };
        Form {
            scheme,
            band: if self.uplo == HALFCL_UPPER { [0, k] } else { [k, 0] },
            ..Form::general(self.layout, [n; 2])
        }
    }

    fn symmetric<'a>(&self, d: &'a Device, scheme: Scheme, n: usize) -> (Matrix<'a>, Dense) {
        let a = d.matrix(F16, self.triangle(scheme, n), |_, _| d.value_for(self.alpha));
        let dense = Dense::from_fn([n; 2], |i, j| a.dense.at(i, j) + if i == j { 0.0 } else { a.dense.at(j, i) });
        (a, dense)
    }

    /// A triangle, and op(A). Unless it is of integers, it is diagonally dominant.
    fn triangular<'a>(&self, d: &'a Device, scheme: Scheme, n: usize, scalar: f32) -> (Matrix<'a>, Dense) {
        let form = Form { has_diagonal: self.diag == HALFCL_NON_UNIT, ..self.triangle(scheme, n) };
        let reach = (form.band[0] + form.band[1]).min(n) as f64;
        let a = d.matrix(F16, form, |i, j| match d.value_for(scalar) {
            x if d.draws_integers() => x,
            x if i == j => 2.0 + x,
            x => x / reach,
        });
        let dense = Dense::from_fn([n; 2], |i, j| if i == j && !form.has_diagonal { 1.0 } else { a.dense.at(i, j) });
        (a, dense.transposed_if(self.transposed()))
    }

    fn is_lower(&self) -> bool {
        (self.uplo == HALFCL_LOWER) != self.transposed()
    }
}

/// Runs `test` on every combination of the first `choices` enumerations of a `Case`, with sizes around the edges of
/// vectors and tiles, and then on `large` sizes, which take the paths that cut the work up. The bound for fractions
/// widens with the inner dimension, so both are run again with small integers.
fn on_cases(choices: u32, large: &[[usize; 3]], test: impl Fn(&Device, Case)) {
    on_each_profile(|d| {
        let run = |size: [usize; 3], combination: usize| {
            let bit = |place| if place < choices { combination >> place & 1 } else { d.below(2) } as i32;
            let [alpha, beta] = d.scalars();
            let (layout, trans, uplo) = (HALFCL_ROW_MAJOR + bit(0), HALFCL_NO_TRANS + bit(1), HALFCL_UPPER + bit(2));
            let (diag, side) = (HALFCL_NON_UNIT + bit(3), HALFCL_LEFT + bit(4));
            let case = Case { layout, uplo, trans, diag, side, size, alpha, beta };
            println!("{case:?}");
            test(d, case);
        };
        let run_exactly = |size: [usize; 3], combination| d.with_integers(size.iter().sum(), || run(size, combination));
        let edges = [0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 100, 127, 128, 129, 161];
        let small = || [0; 3].map(|_| d.among(&edges[..d.or_simulated(edges.len(), 16)]));
        (0..d.or_simulated(192, 8)).for_each(|combination| run(small(), combination));
        (0..d.or_simulated(32, 2)).for_each(|combination| run_exactly(small(), combination));
        for &size in d.or_simulated(large, &[]) {
            (0..4).for_each(|_| run(size, d.below(32)));
            // Each layout with each transposition, twice.
            (0..8).for_each(|turn| run_exactly(size, d.below(8) * 4 + turn % 4));
        }
    });
}

fn some_type(d: &Device) -> halfcl_type {
    d.among(&[F16, F16, HALFCL_F32])
}

#[test]
fn gemv_matches_its_definition() {
    on_cases(2, &[[1100, 700, 0], [3, 200_003, 0], [70_001, 9, 0], [40, 20_000, 0], [9001, 5, 0]], |d, c| {
        let [m, n, _] = c.size;
        let (a, dense) = c.general(d, some_type(d), [m, n], c.transposed(), c.alpha);
        let (x, y) = (d.column(some_type(d), n, c.alpha), d.column(some_type(d), m, c.beta));
        let [rows, cols] = a.dense.size;
        if [a.ty, x.ty, y.ty] == [F16; 3] {
            run!(d, halfcl_gemv(c.layout, c.trans, rows, cols, c.alpha, [a], [x], c.beta, [y]));
        } else {
            run!(d, halfcl_gemv_ex(c.layout, c.trans, rows, cols, c.alpha, a.ty, [a], x.ty, [x], c.beta, y.ty, [y]));
        }
        y.expect_near(&dense.times(&x.dense).plus(c.alpha, c.beta, &y.dense), n);
    });
}

#[test]
fn gbmv_matches_its_definition() {
    on_cases(2, &[[900, 1100, 3], [1200, 1000, 700]], |d, c| {
        let ([m, n, kl], ku) = (c.size, d.among(&[0, 1, 6, 40]));
        let form = Form { scheme: Band, band: [kl, ku], ..Form::general(c.layout, [m, n]) };
        let a = d.matrix(F16, form, |_, _| d.value_for(c.alpha));
        let dense = a.dense.transposed_if(c.transposed());
        let (x, y) = (d.column(F16, dense.size[1], c.alpha), d.column(F16, dense.size[0], c.beta));
        run!(d, halfcl_gbmv(c.layout, c.trans, m, n, kl, ku, c.alpha, [a], [x], c.beta, [y]));
        y.expect_near(&dense.times(&x.dense).plus(c.alpha, c.beta, &y.dense), kl + ku + 1);
    });
}

#[test]
fn symv_sbmv_spmv_match_their_definitions() {
    on_cases(3, &[[1100, 0, 5], [1000, 0, 50]], |d, c| {
        for scheme in [Full, Band, Packed] {
            let [n, _, k] = c.size;
            let ((a, dense), x, y) = (c.symmetric(d, scheme, n), d.column(F16, n, c.alpha), d.column(F16, n, c.beta));
            match scheme {
                Full => run!(d, halfcl_symv(c.layout, c.uplo, n, c.alpha, [a], [x], c.beta, [y])),
                Band => run!(d, halfcl_sbmv(c.layout, c.uplo, n, k, c.alpha, [a], [x], c.beta, [y])),
                Packed => run!(d, halfcl_spmv(c.layout, c.uplo, n, c.alpha, { a }, [x], c.beta, [y])),
            }
            y.expect_near(&dense.times(&x.dense).plus(c.alpha, c.beta, &y.dense), n);
        }
    });
}

#[test]
fn trmv_tbmv_tpmv_and_their_solves_match_their_definitions() {
    on_cases(4, &[[1100, 0, 600], [700, 0, 3]], |d, c| {
        for scheme in [Full, Band, Packed] {
            let [n, _, k] = c.size;
            let ((a, dense), x, b) = (c.triangular(d, scheme, n, 1.0), d.column(F16, n, 1.0), d.column(F16, n, 1.0));
            for (which, x) in [&x, &b].into_iter().enumerate() {
                let full = [halfcl_trmv, halfcl_trsv][which];
                let (band, packed) = ([halfcl_tbmv, halfcl_tbsv][which], [halfcl_tpmv, halfcl_tpsv][which]);
                match scheme {
                    Full => run!(d, full(c.layout, c.uplo, c.trans, c.diag, n, [a], [x])),
                    Band => run!(d, band(c.layout, c.uplo, c.trans, c.diag, n, k, [a], [x])),
                    Packed => run!(d, packed(c.layout, c.uplo, c.trans, c.diag, n, { a }, [x])),
                }
            }
            x.expect_near(&dense.times(&x.dense), n);
            // Integers do not make a solution exact.
            if !d.draws_integers() {
                b.expect_near(&dense.solve(c.is_lower(), &b.dense), n);
            }
        }
    });
}

#[test]
fn ger_matches_its_definition() {
    on_cases(1, &[[600, 700, 0], [3, 50_001, 0], [9001, 1, 0]], |d, c| {
        let [m, n, _] = c.size;
        let ((a, _), x, y) =
            (c.general(d, F16, [m, n], false, 1.0), d.column(F16, m, c.alpha), d.column(F16, n, c.alpha));
        run!(d, halfcl_ger(c.layout, m, n, c.alpha, [x], [y], [a]));
        a.expect_near(&x.dense.times(&y.dense.transposed_if(true)).plus(c.alpha, 1.0, &a.dense), 1);
    });
}

#[test]
fn syr_spr_syr2_spr2_match_their_definitions() {
    on_cases(3, &[[600, 0, 0]], |d, c| {
        for (scheme, rank) in [(Full, 1), (Packed, 1), (Full, 2), (Packed, 2)] {
            let n = c.size[0];
            let a = d.matrix(F16, c.triangle(scheme, n), |_, _| d.element());
            let (x, y) = (d.column(F16, n, c.alpha), d.column(F16, n, c.alpha));
            match (scheme, rank) {
                (Full, 1) => run!(d, halfcl_syr(c.layout, c.uplo, n, c.alpha, [x], [a])),
                (_, 1) => run!(d, halfcl_spr(c.layout, c.uplo, n, c.alpha, [x], { a })),
                (Full, _) => run!(d, halfcl_syr2(c.layout, c.uplo, n, c.alpha, [x], [y], [a])),
                _ => run!(d, halfcl_spr2(c.layout, c.uplo, n, c.alpha, [x], [y], { a })),
            }
            let term = x.dense.times(&if rank == 1 { &x } else { &y }.dense.transposed_if(true));
            let terms = term.plus(1.0, (rank - 1) as f32, &term.transposed_if(true));
            a.expect_near(&terms.plus(c.alpha, 1.0, &a.dense), 2);
        }
    });
}

#[test]
fn gemm_matches_its_definition() {
    let large = [[257, 391, 300], [1100, 70, 130], [40, 33, 9000], [3, 900, 700], [700, 2, 900], [7, 1300, 260]];
    let few_rows = [[8, 520, 1030], [33, 260, 2100], [520, 16, 1030], [5, 6, 70_001]];
    on_cases(2, &[&large[..], &few_rows, &[[9001, 3, 3], [8, 2001, 7]]].concat(), |d, c| {
        let ([m, n, k], trans_b) = (c.size, d.among(&[HALFCL_NO_TRANS, HALFCL_TRANS, HALFCL_NO_TRANS, 113]));
        let (a, left) = c.general(d, some_type(d), [m, k], c.transposed(), c.alpha);
        let (b, right) = c.general(d, some_type(d), [k, n], trans_b != HALFCL_NO_TRANS, c.alpha);
        let (out, _) = c.general(d, some_type(d), [m, n], false, c.beta);
        if [a.ty, b.ty, out.ty] == [F16; 3] {
            run!(d, halfcl_gemm(c.layout, c.trans, trans_b, m, n, k, c.alpha, [a], [b], c.beta, [out]));
        } else {
            let Case { layout, trans, alpha, beta, .. } = c;
            run!(d, halfcl_gemm_ex(layout, trans, trans_b, m, n, k, alpha, a.ty, [a], b.ty, [b], beta, out.ty, [out]));
        }
        out.expect_near(&left.times(&right).plus(c.alpha, c.beta, &out.dense), k);
    });
}

#[test]
fn symm_matches_its_definition() {
    on_cases(5, &[[300, 270, 0], [600, 3, 0]], |d, c| {
        let ([m, n, _], is_left) = (c.size, c.side == HALFCL_LEFT);
        let (a, dense) = c.symmetric(d, Full, if is_left { m } else { n });
        let [(b, _), (out, _)] = [c.alpha, c.beta].map(|scalar| c.general(d, F16, [m, n], false, scalar));
        run!(d, halfcl_symm(c.layout, c.side, c.uplo, m, n, c.alpha, [a], [b], c.beta, [out]));
        let product = if is_left { dense.times(&b.dense) } else { b.dense.times(&dense) };
        out.expect_near(&product.plus(c.alpha, c.beta, &out.dense), dense.size[0]);
    });
}

#[test]
fn syrk_syr2k_match_their_definitions() {
    on_cases(3, &[[330, 0, 270], [20, 0, 9000]], |d, c| {
        let [n, _, k] = c.size;
        let [(a, left), (b, right)] = [0; 2].map(|_| c.general(d, F16, [n, k], c.transposed(), c.alpha));
        let [one, two] = [0; 2].map(|_| d.matrix(F16, c.triangle(Full, n), |_, _| d.value_for(c.beta)));
        run!(d, halfcl_syrk(c.layout, c.uplo, c.trans, n, k, c.alpha, [a], c.beta, [one]));
        one.expect_near(&left.times(&left.transposed_if(true)).plus(c.alpha, c.beta, &one.dense), k);
        run!(d, halfcl_syr2k(c.layout, c.uplo, c.trans, n, k, c.alpha, [a], [b], c.beta, [two]));
        let term = left.times(&right.transposed_if(true));
        two.expect_near(&term.plus(1.0, 1.0, &term.transposed_if(true)).plus(c.alpha, c.beta, &two.dense), 2 * k);
    });
}

#[test]
fn trmm_trsm_match_their_definitions() {
    on_cases(5, &[[300, 270, 0], [600, 3, 0]], |d, c| {
        let ([m, n, _], right) = (c.size, c.side == HALFCL_RIGHT);
        let (a, dense) = c.triangular(d, Full, if right { n } else { m }, c.alpha);
        let [(b, _), (x, _)] = [0; 2].map(|_| c.general(d, F16, [m, n], false, c.alpha));
        run!(d, halfcl_trmm(c.layout, c.side, c.uplo, c.trans, c.diag, m, n, c.alpha, [a], [b]));
        run!(d, halfcl_trsm(c.layout, c.side, c.uplo, c.trans, c.diag, m, n, c.alpha, [a], [x]));
        let dense = dense.transposed_if(right);
        let expect = |got: &Matrix, wanted: Dense| {
            got.expect_near(&wanted.plus(c.alpha, 0.0, &wanted).transposed_if(right), dense.size[0]);
        };
        expect(&b, dense.times(&b.dense.transposed_if(right)));
        if !d.draws_integers() {
            expect(&x, dense.solve(c.is_lower() != right, &x.dense.transposed_if(right)));
        }
    });
}

#[test]
fn omatcopy_matches_its_definition() {
    on_cases(2, &[[600, 700, 0], [3, 50_001, 0]], |d, c| {
        let [m, n, _] = c.size;
        let ((a, dense), (b, _)) =
            (c.general(d, F16, [m, n], c.transposed(), c.alpha), c.general(d, F16, [m, n], false, 0.0));
        run!(d, halfcl_omatcopy(c.layout, c.trans, a.dense.size[0], a.dense.size[1], c.alpha, [a], [b]));
        b.expect_rounded("omatcopy", |i| if c.alpha == 0.0 { 0.0 } else { (c.alpha * dense.values[i] as f32).into() });
    });
}

#[test]
fn a_long_row_of_ones_by_a_column_of_ones_is_exact() {
    on_each_profile(|d| {
        for side in d.or_simulated(vec![1, 9], vec![1]) {
            let (ones, c) = (d.halves(&vec![1.0; 4096 * side]), d.halves(&vec![f64::NAN; side * side]));
            let (rows, plain) = (HALFCL_ROW_MAJOR, HALFCL_NO_TRANS);
            run!(
                d,
                halfcl_gemm(
                    rows,
                    plain,
                    plain,
                    side,
                    side,
                    4096,
                    1.0,
                    { ones },
                    4096,
                    { ones },
                    side,
                    0.0,
                    { c },
                    side
                )
            );
            c.expect("gemm", |_| 4096.0);
        }
    });
}

/// An element that is not stored is absent, and not a 0 that would turn an infinity into NaN.
#[test]
fn an_infinity_reaches_only_the_outputs_that_depend_on_it() {
    on_cases(5, &[], |d, c| {
        let ([m, n, k], right) = (c.size.map(|side| side + 1), c.side == HALFCL_RIGHT);
        let (order, c) = (if right { n } else { m }, Case { size: [m, n, k], ..c });
        let (wild, has_diagonal) = (d.below(order), c.diag == HALFCL_NON_UNIT);
        let element = |at: usize| if at == wild { f64::INFINITY } else { 1.0 };
        let is_reached =
            |at: usize, lower: bool, reach: usize| (at == wild || (at > wild) == lower) && at.abs_diff(wild) <= reach;

        let a = d.matrix(F16, Form { has_diagonal, ..c.triangle(Full, order) }, |_, _| 1.0);
        let b = d.matrix(F16, Form::general(c.layout, [m, n]), |i, j| element(if right { j } else { i }));
        run!(d, halfcl_trmm(c.layout, c.side, c.uplo, c.trans, c.diag, m, n, 1.0, [a], [b]));
        for (cell, got) in b.after().into_iter().enumerate() {
            let reached = is_reached(if right { cell % n } else { cell / n }, c.is_lower() != right, order);
            assert!(!got.is_nan() && got.is_infinite() == reached, "trmm [{cell}] is {got}");
        }

        let a = d.matrix(F16, Form { has_diagonal, ..c.triangle(Band, order) }, |_, _| 1.0);
        let x = d.halves(&(0..order).map(element).collect::<Vec<_>>());
        run!(d, halfcl_tbmv(c.layout, c.uplo, c.trans, c.diag, order, k, [a], [x]));
        for (i, got) in x.after().into_iter().enumerate() {
            assert!(!got.is_nan() && got.is_infinite() == is_reached(i, c.is_lower(), k), "tbmv [{i}] is {got}");
        }
    });
}

#[test]
fn a_unit_diagonal_gives_what_stored_ones_give() {
    on_each_profile(|d| {
        for (n, columns) in [(2, 1), (2, 9), (d.or_simulated(70, 5), 1), (d.or_simulated(70, 5), 33)] {
            for diag in [HALFCL_NON_UNIT, HALFCL_UNIT] {
                let (layout, lower, plain) = (HALFCL_ROW_MAJOR, HALFCL_LOWER, HALFCL_NO_TRANS);
                let form = Form { band: [n, 0], has_diagonal: diag != HALFCL_UNIT, ..Form::general(layout, [n; 2]) };
                let [a, b] = [form, Form::general(layout, [n, columns])].map(|form| d.matrix(F16, form, |_, _| 1.0));
                run!(d, halfcl_trmm(layout, HALFCL_LEFT, lower, plain, diag, n, columns, f32::INFINITY, [a], [b]));
                b.expect("trmm with an infinite alpha", |_| f64::INFINITY);
            }
        }
    });
}

#[test]
fn a_zero_pivot_spoils_only_the_unknowns_from_there_on() {
    on_each_profile(|d| {
        for (layout, columns) in [(HALFCL_ROW_MAJOR, 1), (HALFCL_COL_MAJOR, 1), (HALFCL_ROW_MAJOR, 5)] {
            let (n, zero) = d.or_simulated((150, 70), (70, 66));
            let form = Form { band: [n, 0], ..Form::general(layout, [n; 2]) };
            let a = d.matrix(F16, form, |i, j| if i != j { 0.001 } else { f64::from(i != zero) });
            let b = d.matrix(F16, Form::general(layout, [n, columns]), |_, _| 1.0);
            let (lower, plain) = (HALFCL_LOWER, HALFCL_NO_TRANS);
            run!(d, halfcl_trsm(layout, HALFCL_LEFT, lower, plain, HALFCL_NON_UNIT, n, columns, 1.0, [a], [b]));
            assert!(b.after().iter().enumerate().all(|(cell, x)| x.is_finite() == (cell / columns < zero)));
        }
    });
}

/// These sizes are written around the cache, and solved in several panels.
#[test]
fn matrices_larger_than_the_cache_are_copied_multiplied_and_solved() {
    on_each_profile(|d| {
        let (layout, [m, n]) = (HALFCL_ROW_MAJOR, d.or_simulated([3616, 3701], [32, 37]));
        // Normal halves, which doubling moves up by one exponent.
        let bits: Vec<u16> = (0..m * n).map(|i| 0x400 + (i % 20011) as u16).collect();
        let (a, b) = (d.buffer(&bits), d.buffer(&bits));
        let is_doubled = |place: &dyn Fn(usize) -> usize| {
            let got = d.read::<u16>(&b, 0, m * n);
            (0..m * n).all(|i| got[place(i)] == bits[i] + 0x400)
        };
        run!(d, halfcl_omatcopy(layout, HALFCL_TRANS, m, n, 2.0, a.0, 0, n, b.0, 0, m));
        assert!(is_doubled(&|i| i % n * m + i / n));
        // Now each of the output's rows starts somewhere else in a cache line.
        run!(d, halfcl_omatcopy(layout, HALFCL_TRANS, n, m, 2.0, a.0, 0, m, b.0, 0, n));
        assert!(is_doubled(&|i| i % m * n + i / m));
        run!(d, halfcl_omatcopy(layout, HALFCL_NO_TRANS, m, n, 2.0, a.0, 0, n, b.0, 0, n));
        assert!(is_doubled(&|i| i));

        let (rows, cols, two) = (4, m * n / 4, d.halves(&[2.0, 0.0, 0.0, 0.0, 0.0].repeat(4)));
        let (left, lower, plain, diag) = (HALFCL_LEFT, HALFCL_LOWER, HALFCL_NO_TRANS, HALFCL_NON_UNIT);
        run!(d, halfcl_trsm(layout, left, lower, plain, diag, rows, cols, 1.0, { two }, rows, b.0, 0, cols));
        assert!(d.read::<u16>(&b, 0, m * n) == bits);
        run!(d, halfcl_trmm(layout, left, lower, plain, diag, rows, cols, 1.0, { two }, rows, b.0, 0, cols));
        assert!(is_doubled(&|i| i));
    });
}
