//! How every matrix routine ends: a float sum is scaled, joined by the output's old value, and rounded once.

use super::fusion::{Fused, Fusion};
use crate::device::{File, cl_file};
use crate::kernel_struct::kernel_struct;
use crate::view::{Matrix, Memory, Shape};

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
    /// Only products heed it.
    pub fusion: Fusion<Matrix>,
}

kernel_struct! {
    pub struct Output {
        pub shape: Shape,
        /// The step from one slice's partial sums to the next's.
        pub slice_stride: i64,
        /// For a nested batch.
        pub jump: i64,
        pub period: i32,
        pub is_fused: i32,
        pub fused: Fused,
        /// Whether each member of the batch brings its own offset and scalars.
        pub is_listed: i32,
        pub old_is_term: i32,
        pub alpha: f32,
        pub beta: f32,
    }
}

impl Epilogue {
    pub fn new(alpha: f32, beta: f32, c: Matrix) -> Self {
        Self { alpha, addend: Addend::Scaled(beta), c, fusion: Fusion::NONE }
    }

    pub fn output(&self) -> Output {
        let (old_is_term, beta) = match self.addend {
            Addend::Scaled(beta) => (0, beta),
            Addend::AsTerm => (1, 0.0),
        };
        let (shape, jump, alpha) = (self.c.shape(), self.c.jump(), self.alpha);
        let (is_fused, fused) = (self.fusion.is_any().into(), self.fusion.for_kernel());
        Output { shape, slice_stride: 0, jump, period: 0, is_fused, fused, is_listed: 0, old_is_term, alpha, beta }
    }

    pub fn fused_buffers(&self) -> [Memory; 3] {
        self.fusion.buffers(Matrix::memory)
    }
}
