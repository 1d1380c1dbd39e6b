//! The engines. Each is a plan in Rust, its arithmetic once, and a walker for each profile.

mod access;
pub mod batch;
pub mod conv;
pub mod epilogue;
pub mod fusion;
pub mod map;
pub mod product;
pub mod reduce;
pub mod rows;
pub mod solve;
mod teams;
pub mod transfer;
pub mod triangular;
pub mod update;
pub mod warm_up;
pub mod window;

use crate::device::{File, cl_file};

/// Lines, bands and tiles, for the kernels that take matrices.
const MATRIX_CL: File = cl_file!("ops/matrix.cl");
const MATRIX_CPU_CL: File = cl_file!("ops/matrix_cpu.cl" for Cpu);
