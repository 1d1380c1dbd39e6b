//! The C ABI. Each export translates its arguments and calls one safe function, most of them in `api`.
//!
//! Doc comments here speak to the C reader and become the headers: a file is a section, and a routine's first
//! sentence is also its line in `docs/routines.md`. What every caller has to promise stands once, in `preamble.h`.

#![allow(clippy::missing_safety_doc)]

pub mod arguments;
mod boundary;
mod cast;
mod conv;
mod convert;
mod descriptors;
mod elementwise;
mod enums;
mod extensions;
mod handle;
mod layers;
mod level1;
mod level2;
mod level3;
mod reductions;
mod rounding;
mod routine;
mod status;
mod tensors;

pub use crate::device::sys::{cl_command_queue, cl_context, cl_event, cl_mem, cl_uint, cl_ulong};
pub use crate::error::status::*;
pub use boundary::guarded;
pub use cast::*;
pub use conv::*;
pub use convert::*;
pub use descriptors::*;
pub use elementwise::*;
pub use enums::*;
pub use extensions::*;
pub use handle::*;
pub use layers::*;
pub use level1::*;
pub use level2::*;
pub use level3::*;
pub use reductions::*;
pub use rounding::*;
pub use status::*;
pub use tensors::*;
