//! How every matrix routine ends: a float sum is scaled, joined by the output's old value, and rounded once.

use crate::device::{File, cl_file};
use crate::kernel_struct::kernel_struct;
use crate::view::{Matrix, Shape};

pub const EPILOGUE_CL: File = cl_file!("ops/epilogue.cl");

/// What the output's old value adds.
#[derive(Clone, Copy, PartialEq)]
pub enum Addend {
    /// alpha sum + beta old. With a beta of 0 the old value is not read.
    Scaled(f32),
    /// alpha (sum + old), as for the unit diagonal of a product in place.
    AsTerm,
}

/// Stores into `c`, whose lines are its rows. With an alpha of 0 the sum is dropped.
#[derive(Clone, Copy)]
pub struct Epilogue {
    pub alpha: f32,
    pub addend: Addend,
    pub c: Matrix,
}

kernel_struct! {
    pub struct Output {
        pub shape: Shape,
        /// The step from one slice's partial sums to the next's.
        pub slice_stride: i64,
        /// Whether each member of the batch brings its own offset and scalars.
        pub is_listed: i32,
        pub old_is_term: i32,
        pub alpha: f32,
        pub beta: f32,
    }
}

impl Epilogue {
    pub fn new(alpha: f32, beta: f32, c: Matrix) -> Self {
        Self { alpha, addend: Addend::Scaled(beta), c }
    }

    pub fn output(&self) -> Output {
        let (old_is_term, beta) = match self.addend {
            Addend::Scaled(beta) => (0, beta),
            Addend::AsTerm => (1, 0.0),
        };
        Output { shape: self.c.shape(), slice_stride: 0, is_listed: 0, old_is_term, alpha: self.alpha, beta }
    }
}
