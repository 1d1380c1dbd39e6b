//! Scaled copies of dense matrices.

use super::transpose::transpose;
use super::walk::{Rule, update};
use crate::device::Call;
use crate::error::Result;
use crate::ops::epilogue::Epilogue;
use crate::view::{Matrix, Type};

/// to = alpha from, for dense matrices of halves or floats. With alpha = 0, `from` is not read.
pub fn copy(call: &mut Call, alpha: f32, from: Matrix, to: Matrix) -> Result<()> {
    // Whole vectors move along the longer side of a thin matrix, and otherwise along the output's lines.
    let flip = if to.rows().min(to.cols()) == 1 { to.cols() < to.rows() } else { to.by_columns() };
    let (from, to) = (from.transposed_if(flip), to.transposed_if(flip).by_rows());
    if alpha == 0.0 || !from.by_columns() || to.rows() < 8 || to.is_empty() {
        update(call, Rule::Copy, [from.by_rows(); 2], Epilogue::new(alpha, 0.0, to))
    } else {
        transpose(call, alpha, from, to)
    }
}

/// The matrix with its rows as lines. If they will be read often, and are strided or wanted as floats (`widen`), it
/// is a contiguous copy in scratch.
pub fn contiguous(call: &mut Call, matrix: Matrix, reads: i64, widen: bool) -> Result<Matrix> {
    let (rows, elements) = (matrix.by_rows(), matrix.rows() * matrix.cols());
    let ty = if widen { Type::F32 } else { matrix.ty() };
    let is_as_wanted = rows.shape().inc == 1 && ty == matrix.ty();
    let is_worth_a_launch = reads >= 16 && reads.saturating_mul(elements) >= 1 << 17;
    if is_as_wanted || !is_worth_a_launch || elements > 4 << 20 {
        return Ok(rows);
    }
    let packed = call.scratch_matrices(ty, [matrix.rows(), matrix.cols()], 1)?;
    copy(call, 1.0, rows, packed)?;
    Ok(packed)
}
