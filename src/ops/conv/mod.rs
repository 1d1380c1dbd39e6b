//! Images as matrices of patches: a line for each channel and tap, and a column for each output position.

mod col2im;
mod geometry;
mod im2col;

use crate::device::{File, cl_file};
pub use col2im::col2im;
pub use geometry::{Axis, Conv, Sliding};
pub use im2col::im2col;

pub const PATCHES_CPU_CL: File = cl_file!("ops/conv/patches_cpu.cl" for Cpu);
pub const PATCHES_GPU_CL: File = cl_file!("ops/conv/patches_gpu.cl" for Gpu);
