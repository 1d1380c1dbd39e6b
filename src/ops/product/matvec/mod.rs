//! The cores for a few vectors times a matrix, which are bound by reading the matrix. The vectors are A's rows and the
//! matrix is B, which is read once, in the order in which it is stored.

mod cpu;
mod gpu;

use super::description::Product;
use super::tasks;
use crate::device::{Call, File, Profile, cl_file};
use crate::error::Result;
use crate::ops::update;

pub const SUMS_CL: File = cl_file!("ops/product/matvec/sums.cl" for Cpu);

/// Any matrix may be multiplied by so many vectors.
pub const MAX_VECTORS: i64 = 4;
/// On a processor, a general matrix is not worth packing for so many.
const MAX_DENSE_ROWS: i64 = 32;
/// A smaller one is packed in the first-level cache, which is cheap.
const LEAST_DENSE_ELEMENTS: i64 = 16 << 10;

/// The product as a few vectors times a matrix, if it is one either way round.
pub fn as_thin(product: Product, profile: Profile) -> Option<Product> {
    let is_thin = |p: &Product| {
        let is_few = p.c.rows() <= MAX_VECTORS || (profile == Profile::Cpu && suits_dense_core(p));
        p.is_plain() && p.a.is_general() && is_few
    };
    [product.transposed(), product].into_iter().filter(is_thin).min_by_key(|p| p.c.rows())
}

fn suits_dense_core(product: &Product) -> bool {
    let Product { b, c, .. } = product;
    // Adding up a dot product's lanes, and storing outputs that are not neighbours, pay only after many terms.
    let least_k = if c.by_columns() { 256 } else { 8 * c.rows() * i64::from(b.by_columns()) };
    let is_large = c.cols() >= 32 && c.cols().saturating_mul(product.k()) >= LEAST_DENSE_ELEMENTS;
    b.is_general() && c.rows() <= MAX_DENSE_ROWS && is_large && product.k() >= least_k
}

pub fn run(call: &mut Call, product: Product) -> Result<()> {
    let Product { b, c, batch, .. } = product;
    // Four vectors would cost a processor more to convert again for each pair of lines than the triangle itself.
    let widen = call.profile() == Profile::Cpu && c.rows() > 2 && b.by_columns() && !b.is_general();
    let reads = if batch.is_lone() && product.k() > 0 { c.cols() } else { 0 };
    let product = Product { a: update::contiguous(call, product.a, reads, widen)?, ..product };
    let plans = match call.profile() {
        Profile::Cpu => {
            let core = cpu::Core::ALL.into_iter().find(|core| core.suits(&product));
            core.expect("a core suits every matrix").plans(call, &product)?
        }
        Profile::Gpu => gpu::plans(call, &product)?,
    };
    tasks::run(call, &product, &plans)
}

/// Runs the product on each core that can take it.
pub fn run_every_core(call: &mut Call, product: Product) -> Result<()> {
    let product = Product { a: product.a.by_rows(), ..product };
    match call.profile() {
        Profile::Cpu => cpu::Core::ALL
            .into_iter()
            .filter(|core| core.takes(&product))
            .try_for_each(|core| tasks::run(call, &product, &core.plans(call, &product)?)),
        Profile::Gpu => run(call, product),
    }
}
