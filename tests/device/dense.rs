//! The oracle for matrix routines: dense doubles, BLAS's storage schemes, and derived error bounds.

use halfcl::ffi::*;

use crate::harness::Device;
use crate::operand::{Operand, decode, encode};
use crate::oracle::{two_to, ulp};

/// Keeps sums of small integers inside half's range, and exact.
const EXACT_ALPHA: f32 = 0.125;

/// Row-major values, each with the sum of the magnitudes of the terms that made it.
#[derive(Clone)]
pub struct Dense {
    pub size: [usize; 2],
    pub values: Vec<f64>,
    magnitudes: Vec<f64>,
}

pub fn cells([rows, cols]: [usize; 2]) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |i| (0..cols).map(move |j| (i, j)))
}

impl Dense {
    pub fn new(size: [usize; 2], values: Vec<f64>) -> Self {
        assert_eq!(values.len(), size[0] * size[1]);
        Self { size, magnitudes: values.iter().map(|x| x.abs()).collect(), values }
    }

    pub fn from_fn(size: [usize; 2], f: impl Fn(usize, usize) -> f64) -> Self {
        Self::new(size, cells(size).map(|(i, j)| f(i, j)).collect())
    }

    pub fn at(&self, i: usize, j: usize) -> f64 {
        self.values[i * self.size[1] + j]
    }

    pub fn transposed_if(&self, transpose: bool) -> Self {
        let [rows, cols] = self.size;
        let flip = |v: &[f64]| cells([cols, rows]).map(|(j, i)| v[i * cols + j]).collect();
        match transpose {
            true => Self { size: [cols, rows], values: flip(&self.values), magnitudes: flip(&self.magnitudes) },
            false => self.clone(),
        }
    }

    pub fn times(&self, other: &Self) -> Self {
        let ([m, k], n) = (self.size, other.size[1]);
        assert_eq!(k, other.size[0]);
        let product = |a: &[f64], b: &[f64]| {
            let mut c = vec![0.0; m * n];
            for (i, l) in cells([m, k]) {
                c[i * n..][..n].iter_mut().zip(&b[l * n..][..n]).for_each(|(c, b)| *c += a[i * k + l] * b);
            }
            c
        };
        let (values, magnitudes) = (product(&self.values, &other.values), product(&self.magnitudes, &other.magnitudes));
        Self { size: [m, n], values, magnitudes }
    }

    /// alpha self + beta other, where a scalar of 0 drops its term.
    pub fn plus(&self, alpha: f32, beta: f32, other: &Self) -> Self {
        let term = |scalar: f32, x: f64| if scalar == 0.0 { 0.0 } else { f64::from(scalar) * x };
        let sum = |s, a: &[f64], t, b: &[f64]| a.iter().zip(b).map(|(&a, &b)| term(s, a) + term(t, b)).collect();
        let magnitudes = sum(alpha.abs(), &self.magnitudes, beta.abs(), &other.magnitudes);
        Self { size: self.size, values: sum(alpha, &self.values, beta, &other.values), magnitudes }
    }

    /// Solves self x = b. Substitution in any order errs by at most n u M⁻¹ |self| |x|, where M has self's
    /// magnitudes, negated off the diagonal; the result's magnitudes are M⁻¹ |self| |x|.
    pub fn solve(&self, is_lower: bool, b: &Self) -> Self {
        let [n, cols] = b.size;
        let substitute = |mut x: Vec<f64>, a: &dyn Fn(usize, usize) -> f64| {
            let order: Vec<usize> = if is_lower { (0..n).collect() } else { (0..n).rev().collect() };
            for (step, &i) in order.iter().enumerate() {
                for &l in order[..step].iter().filter(|&&l| a(i, l) != 0.0) {
                    (0..cols).for_each(|j| x[i * cols + j] -= a(i, l) * x[l * cols + j]);
                }
                (0..cols).for_each(|j| x[i * cols + j] /= a(i, i));
            }
            x
        };
        let x = Self::new(b.size, substitute(b.values.clone(), &|i, j| self.at(i, j)));
        let comparison = |i, j| self.at(i, j).abs() * if i == j { 1.0 } else { -1.0 };
        Self { magnitudes: substitute(self.times(&x).magnitudes, &comparison), ..x }
    }

    /// Requires `got` to be what float arithmetic in any order, with `terms` terms and a few operations more, can
    /// give for the cell, rounded once to `ty`. For small integers that is one number, except on gfx11.
    /// A matrix unit truncates, which doubles the bound.
    #[track_caller]
    pub fn admits(&self, d: &Device, (i, j): (usize, usize), got: f64, ty: halfcl_type, terms: usize) {
        if d.draws_integers() && d.adds_integers_exactly() {
            let wanted = decode(ty, encode(ty, self.at(i, j)));
            assert!(
                self.magnitudes[i * self.size[1] + j] < two_to(24) * f64::from(EXACT_ALPHA),
                "too large to be exact"
            );
            return assert!(got == wanted, "[{i}, {j}] of {:?} is {got}, not exactly {wanted}", self.size);
        }
        let (exact, roundings) =
            (self.at(i, j), (terms + 8) as f64 * two_to(if d.matrix_unit.is_some() { -23 } else { -24 }));
        let in_float = roundings / (1.0 - roundings) * self.magnitudes[i * self.size[1] + j];
        let bound = in_float + if ty == HALFCL_F16 { ulp(exact.abs() + in_float) / 2.0 } else { 0.0 };
        let overflows = got.is_infinite() && got == decode(ty, encode(ty, exact + in_float.copysign(exact)));
        assert!(
            overflows || (got - exact).abs() <= bound,
            "[{i}, {j}] of {:?} is {got}, not {exact} within {bound:e}",
            self.size
        );
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    Full,
    Band,
    Packed,
}

/// Which elements of a matrix are stored, and where.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub layout: halfcl_layout,
    pub size: [usize; 2],
    pub scheme: Scheme,
    /// The diagonals below and above the main one.
    pub band: [usize; 2],
    pub has_diagonal: bool,
}

impl Form {
    pub fn general(layout: halfcl_layout, size: [usize; 2]) -> Self {
        Self { layout, size, scheme: Scheme::Full, band: size, has_diagonal: true }
    }

    fn in_band(&self, (i, j): (usize, usize)) -> bool {
        i <= j + self.band[0] && j <= i + self.band[1]
    }

    fn stored(self) -> impl Iterator<Item = (usize, usize)> {
        cells(self.size).filter(move |&(i, j)| self.in_band((i, j)) && (self.has_diagonal || i != j))
    }
}

pub struct Matrix<'a> {
    pub operand: Operand<'a>,
    form: Form,
    /// With 0 for what is not stored.
    pub dense: Dense,
}

impl<'a> std::ops::Deref for Matrix<'a> {
    type Target = Operand<'a>;

    fn deref(&self) -> &Operand<'a> {
        &self.operand
    }
}

impl Device {
    pub fn matrix(&self, ty: halfcl_type, form: Form, element: impl Fn(usize, usize) -> f64) -> Matrix<'_> {
        let order = |[a, b]: [usize; 2]| if form.layout == HALFCL_ROW_MAJOR { [a, b] } else { [b, a] };
        let ([lines, width], [before, after]) = (order(form.size), order(form.band));
        let length = if form.scheme == Scheme::Band { before + after + 1 } else { width };
        let ld = length + self.among(&[0, 0, 1, 5, 16]);
        let place = |[line, at]: [usize; 2]| match form.scheme {
            Scheme::Full => line * ld + at,
            Scheme::Band => line * ld + before + at - line,
            Scheme::Packed if after == 0 => line * (line + 1) / 2 + at,
            Scheme::Packed => line * (2 * width - line + 1) / 2 + at - line,
        };
        let (mut values, mut elements) = (vec![0.0; lines * width], vec![]);
        for (i, j) in form.stored() {
            let bits = encode(ty, element(i, j));
            values[i * form.size[1] + j] = decode(ty, bits);
            elements.push((place(order([i, j])), bits));
        }
        let extent = match form.scheme {
            Scheme::Packed => lines * (lines + 1) / 2,
            _ => lines.saturating_sub(1) * ld + length,
        };
        Matrix { operand: self.operand(ty, ld as isize, extent, elements), form, dense: Dense::new(form.size, values) }
    }

    /// Random values, or NaN if the operand's scalar says that it is not to be read.
    pub fn value_for(&self, scalar: f32) -> f64 {
        if scalar == 0.0 { f64::NAN } else { self.element() }
    }

    pub fn column(&self, ty: halfcl_type, n: usize, scalar: f32) -> Matrix<'_> {
        let operand = self.vector(ty, n, self.increment(), |_| encode(ty, self.value_for(scalar)));
        Matrix { dense: Dense::new([n, 1], operand.before()), operand, form: Form::general(HALFCL_COL_MAJOR, [n, 1]) }
    }

    /// alpha and beta.
    pub fn scalars(&self) -> [f32; 2] {
        if self.draws_integers() {
            return [self.among(&[EXACT_ALPHA, -EXACT_ALPHA]), self.among(&[0.0, 1.0, -2.0])];
        }
        [self.among(&[1.0, -1.0, 0.7, 2.5, 0.3, 1.0, -0.1, 0.0]), self.among(&[0.0, 0.0, 1.0, -0.6])]
    }
}

impl Matrix<'_> {
    #[track_caller]
    pub fn expect_near(&self, wanted: &Dense, terms: usize) {
        for (cell, got) in self.form.stored().zip(self.after()) {
            wanted.admits(self.device, cell, got, self.ty, terms);
        }
    }
}
