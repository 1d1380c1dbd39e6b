//! The product engine. A product is loaders, a core and one epilogue: `tasks` cuts it up for any core, `matvec` has
//! the cores that are bound by reading one factor, `matmul` those that are bound by arithmetic, and `small` those for
//! many small products.

mod description;
mod layers;
mod matmul;
mod matvec;
mod small;
mod split_k;
mod tasks;
mod terms;

use super::epilogue::Addend;
use crate::device::Call;
use crate::error::Result;
pub use description::Product;
pub use layers::Layer;
pub use matvec::{MAX_VECTORS, SUMS_CL};
use small::Small;

impl Product {
    pub fn run(self, call: &mut Call) -> Result<()> {
        let changes_nothing = self.k() == 0 && self.addend == Addend::Scaled(1.0) && !self.batch.is_listed();
        if self.c.is_empty() || self.batch.count == 0 || changes_nothing {
            return Ok(());
        }
        if let Some(outcome) = self.run_if_small(call) {
            return outcome;
        }
        call.scope(|call| match matvec::as_thin(self, call.profile()) {
            Some(thin) => matvec::run(call, thin),
            None => matmul::run(call, self),
        })
    }

    /// Runs it on a core for small products, if one suits it.
    pub fn run_if_small(self, call: &mut Call) -> Option<Result<()>> {
        Small::of(self, call.profile()).map(|small| small.run(call))
    }

    /// Runs each program that a product with these operands may need, whatever its size.
    pub fn warm_up(self, call: &mut Call) -> Result<()> {
        Small::warm_up(call, self)?;
        match matvec::as_thin(self, call.profile()) {
            Some(thin) => matvec::run_every_core(call, thin),
            None => matmul::run_every_core(call, self),
        }?;
        split_k::warm_up(call, self.epilogue())
    }
}
