//! The device routines, called through the C ABI in both profiles, against independent oracles.

#![allow(clippy::undocumented_unsafe_blocks)]

#[macro_use]
mod harness;
mod array;
mod dense;
mod operand;
#[path = "../common/oracle.rs"]
mod oracle;
mod tensor;

mod batches;
mod cast;
mod convolution;
mod elementwise;
mod huge;
mod layers;
mod level1;
mod long_sums;
mod matrices;
mod overlap;
mod product_layers;
mod reductions;
mod refusals;
mod tensor_maps;
mod tensor_rows;
mod users_kernels;
mod window_layers;
