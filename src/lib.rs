//! Half precision for OpenCL programs: exact conversion, BLAS and element-wise maths on the caller's queue.
//!
//! The public interface is the C ABI in [`ffi`]. The other public items, [`api`] among them, serve the CLBlast
//! stand-in, the tests and the benchmarks.
//!
//! Imports run one way: `ffi -> api -> ops -> device -> view, convert -> error`.

#![allow(non_camel_case_types)]

pub mod api;
pub mod convert;
mod device;
mod error;
pub mod ffi;
mod kernel_struct;
mod ops;
mod view;

pub use device::{Profile, Settings};
