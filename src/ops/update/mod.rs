//! The update engine: each stored element of a matrix takes one term.

mod copy;
mod rank;
mod transpose;
mod walk;

pub use copy::{contiguous, copy};
pub use rank::rank_update;
