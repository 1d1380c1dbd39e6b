//! The cores for a few vectors times a matrix, which are bound by reading the matrix. The vectors are A's rows and the
//! matrix is B, which is read once, in the order in which it is stored.

mod cpu;
mod gpu;

use super::description::Product;
use super::tasks;
use crate::device::{Call, Profile};
use crate::error::Result;
use crate::ops::update;

pub const MAX_VECTORS: i64 = 4;

/// The product as a few vectors times a matrix, if it is one either way round.
pub fn as_thin(product: Product) -> Option<Product> {
    let is_thin = |p: &Product| p.is_plain() && p.a.is_general() && p.c.rows() <= MAX_VECTORS;
    [product.transposed(), product].into_iter().filter(is_thin).min_by_key(|p| p.c.rows())
}

pub fn run(call: &mut Call, product: Product) -> Result<()> {
    let Product { b, c, batch, .. } = product;
    // Four vectors would cost a processor more to convert again for each pair of lines than the matrix itself.
    let widen = call.profile() == Profile::Cpu && c.rows() > 2 && (b.by_columns() || b.is_symmetric());
    let reads = if batch.is_lone() && product.k() > 0 { c.cols() } else { 0 };
    let product = Product { a: update::contiguous(call, product.a, reads, widen)?, ..product };
    let plans = match call.profile() {
        Profile::Cpu => vec![cpu::plan(call, &product)?],
        Profile::Gpu => gpu::plans(call, &product)?,
    };
    tasks::run(call, &product, &plans)
}
