//! Updates of rank one and two.

use super::copy::contiguous;
use super::walk::{Rule, update};
use crate::device::Call;
use crate::error::Result;
use crate::ops::epilogue::Epilogue;
use crate::view::{Matrix, Vector};

/// a += alpha x yᵀ, and with `both_ways` also alpha y xᵀ.
pub fn rank_update(call: &mut Call, alpha: f32, [x, y]: [Vector; 2], both_ways: bool, a: Matrix) -> Result<()> {
    if alpha == 0.0 {
        return Ok(());
    }
    let lines = a.shape().lines;
    let [by_line, along] = if a.by_columns() { [y, x] } else { [x, y] }.map(|v| v.column().transposed());
    let by_line = contiguous(call, by_line, if both_ways { lines } else { 1 }, false)?;
    let along = contiguous(call, along, lines, false)?;
    update(call, if both_ways { Rule::RankTwo } else { Rule::RankOne }, [by_line, along], Epilogue::new(alpha, 1.0, a))
}
