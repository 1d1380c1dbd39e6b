//! Checked views of device memory. A [`Vector`], [`Matrix`] or [`Tensor`] comes only from a [`Region`] that holds
//! it, so an engine cannot be handed an unchecked one. Nothing here calls OpenCL.

mod matrix;
mod nest;
mod overlap;
mod region;
mod size;
mod tensor;
mod tensor_matrices;
mod types;
mod vector;

pub use matrix::{Layout, Matrix, Shape, Storage, Triangle};
pub use nest::{Axis, Nest, PerOperand};
pub use overlap::{Elements, Members, View};
pub use region::{Memory, Region};
pub use size::*;
pub use tensor::{MAX_RANK, Tensor, Tuple, checked_rank, row_major_strides};
pub use types::Type;
pub use vector::Vector;
