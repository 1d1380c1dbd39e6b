//! The cores that are bound by arithmetic.

mod packed;
mod simt;
mod units;

use super::description::Product;
use super::tasks::{self, Plan};
use crate::device::{Call, Profile};
use crate::error::Result;

#[derive(Clone, Copy)]
enum Core {
    Packed,
    Simt(simt::Variant),
    Unit(units::Variant),
}

impl Core {
    fn in_float(call: &Call, product: &Product) -> Self {
        match call.profile() {
            Profile::Cpu => Self::Packed,
            Profile::Gpu => Self::Simt(simt::Variant::best(call, product)),
        }
    }

    fn plan(self, call: &Call, product: &Product) -> Result<Plan> {
        match self {
            Self::Packed => packed::plan(call, product),
            Self::Simt(variant) => simt::plan(call, product, variant),
            Self::Unit(variant) => match units::plan(call, product, variant) {
                Some(plan) => Ok(plan),
                None => Self::in_float(call, product).plan(call, product),
            },
        }
    }
}

/// Whole vectors are stored along C's lines, so those are its rows. A GPU's thin tile lies flat, though.
fn oriented(product: Product, profile: Profile) -> Product {
    let product = if product.c.by_columns() { product.transposed() } else { product };
    let stands_thin = product.is_plain() && simt::is_thin(product.c.transposed());
    if profile == Profile::Gpu && stands_thin { product.transposed() } else { product }
}

pub fn run(call: &mut Call, product: Product) -> Result<()> {
    let product = oriented(product, call.profile());
    let core = units::Variant::best(call, &product).map_or_else(|| Core::in_float(call, &product), Core::Unit);
    tasks::run(call, &product, &[core.plan(call, &product)?])
}

/// Runs the product on each core that can take it.
pub fn run_every_core(call: &mut Call, product: Product) -> Result<()> {
    let product = oriented(product, call.profile());
    // With no terms the factors are not read, so one product serves the unit's variants for every alignment and order.
    let empty = Product { alpha: 0.0, ..product };
    for variant in units::Variant::all(call, &product) {
        tasks::run(call, &empty, &[Core::Unit(variant).plan(call, &empty)?])?;
    }
    let cores: Vec<Core> = match call.profile() {
        Profile::Cpu => vec![Core::Packed],
        Profile::Gpu => simt::Variant::all(call, &product).map(Core::Simt).collect(),
    };
    cores.into_iter().try_for_each(|core| tasks::run(call, &product, &[core.plan(call, &product)?]))
}
