//! Updates of rank one and two.

use super::copy::contiguous;
use super::walk::{Rule, update};
use crate::device::Call;
use crate::error::Result;
use crate::ops::epilogue::Epilogue;
use crate::ops::product::Product;
use crate::view::{Matrix, Shape, Vector};

const NARROW: i64 = 8;
const SHORT: i64 = 64;

/// a += alpha x yᵀ, and with `both_ways` also alpha y xᵀ.
pub fn rank_update(call: &mut Call, alpha: f32, [x, y]: [Vector; 2], both_ways: bool, a: Matrix) -> Result<()> {
    if alpha == 0.0 {
        return Ok(());
    }
    // Lines of a few elements would leave most lanes empty, so such a matrix is walked the other way.
    let Shape { lines, width, .. } = a.shape();
    let (a, x, y) = if a.by_columns() { (a.transposed(), y, x) } else { (a, x, y) };
    // A processor's cores for small products take many short lines as one vector.
    if a.is_general() && !both_ways && (2..SHORT).contains(&width) {
        let product = Product::new(alpha, x.column(), y.column().transposed(), 1.0, a);
        if let Some(outcome) = product.run_if_small(call) {
            return outcome;
        }
    }
    let is_narrow = a.is_general() && width < NARROW && lines > width;
    let (a, x, y) = if is_narrow { (a.transposed().by_rows(), y, x) } else { (a, x, y) };
    let lines = a.rows();
    let [by_line, along] = [x, y].map(|v| v.column().transposed());
    let by_line = contiguous(call, by_line, if both_ways { lines } else { 1 }, false)?;
    let along = contiguous(call, along, lines, false)?;
    update(call, if both_ways { Rule::RankTwo } else { Rule::RankOne }, [by_line, along], Epilogue::new(alpha, 1.0, a))
}
