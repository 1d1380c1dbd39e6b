//! The routines, in safe Rust. Each checks its arguments by BLAS's rules, copies any input that its output would
//! overwrite, and has an engine record the launches in a [`Call`]. The exports and the CLBlast stand-in call these.

mod arguments;
mod convolution;
mod elementwise;
mod level1;
mod level2;
mod level3;
mod operand;
mod overlap;
mod reductions;
pub mod tensor;
mod transfers;

pub use crate::device::sys::{CallerBuffer, Event, Queue};
pub use crate::device::{Call, Handle};
pub use crate::error::{Error, Result, reserve};
pub use crate::ops::reduce::Reduction;
pub use crate::view::{Layout, Storage, Triangle, Type};
pub use arguments::*;
pub use convolution::*;
pub use elementwise::*;
pub use level1::*;
pub use level2::*;
pub use level3::*;
pub use reductions::*;
pub(crate) use transfers::*;
