//! Which operands share memory. `api` decides what follows from that.

mod batch;
mod footprint;
mod operands;
mod tensors;

pub(super) use footprint::Footprint;
pub use operands::{Elements, Members, View};
