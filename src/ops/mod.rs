//! The engines, each a kernel beside the code that plans its launches, and the routines that sit on them.

pub mod batch;
pub mod conv;
pub mod map;
mod matmul;
mod matvec;
pub mod product;
pub mod reduce;
pub mod solve;
pub mod transfer;
pub mod update;
pub mod warm_up;

/// Lines, bands and tiles, for the kernels that take matrices.
const MATRIX_CL: &str = include_str!("matrix.cl");

/// An output of this size would not stay in cache. Written around it, a copy runs a third faster.
const STREAMING_BYTES: i64 = 24 << 20;
