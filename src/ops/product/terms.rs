//! A product as the kernels see it: one or two terms A B of general, triangular or band factors.

use super::description::Product;
use crate::kernel_struct::kernel_struct;
use crate::view::{MAX_SIZE, Matrix, Shape};

kernel_struct! {
    /// A factor, read as (outer, k). The outer index is C's row for A, and its column for B.
    pub struct Factor {
        pub shape: Shape,
        /// For a nested batch.
        jump: i64,
        period: i32,
        /// Which of a listed member's offsets is its own.
        listed_as: i32,
        /// Whether its lines run along k.
        pub along_k: i32,
        /// Whether it is in the second of the two buffers.
        in_second: i32,
    }
}

impl Factor {
    /// It stores k from outer - the first to outer + the second.
    pub fn reach(&self) -> [i64; 2] {
        let Shape { below, above, .. } = self.shape;
        if self.along_k == 1 { [below, above] } else { [above, below] }
    }
}

#[derive(Clone, Copy)]
pub struct Term {
    pub a: Factor,
    pub b: Factor,
}

#[derive(Clone, Copy)]
pub struct Terms {
    pub first: Term,
    pub second: Option<Term>,
}

impl Terms {
    pub fn of(product: &Product) -> Self {
        let factor = |matrix: Matrix, in_second: bool| {
            let mut shape = matrix.shape();
            if in_second && product.patches.is_some() {
                (shape.below, shape.above) = (MAX_SIZE, MAX_SIZE);
            }
            let (listed_as, along_k) = ((in_second != product.batch.swapped).into(), (!matrix.by_columns()).into());
            let (jump, period) = (matrix.jump(), product.batch.period);
            Factor { shape, jump, period, listed_as, along_k, in_second: in_second.into() }
        };
        let (a, b) = (product.a, product.b.transposed());
        let first = Term { a: factor(a, false), b: factor(b, true) };
        // A symmetric matrix is its stored triangle plus that triangle's mirror image.
        let mirror = |matrix: Matrix| matrix.off_diagonal().transposed();
        let second = if product.both_ways {
            Some(Term { a: first.b, b: first.a })
        } else if a.is_symmetric() {
            Some(Term { a: factor(mirror(a), false), ..first })
        } else {
            b.is_symmetric().then(|| Term { b: factor(mirror(b), true), ..first })
        };
        Self { first, second }
    }

    pub fn only(term: Term) -> Self {
        Self { first: term, second: None }
    }

    pub fn iter(&self) -> impl Iterator<Item = Term> {
        [Some(self.first), self.second].into_iter().flatten()
    }

    /// How far k reaches before and after a column of C, in any term.
    pub fn reach(&self) -> [i64; 2] {
        let other = self.second.unwrap_or(self.first);
        [0, 1].map(|side| self.first.b.reach()[side].max(other.b.reach()[side]))
    }
}
