//! The update engine: each stored element of a matrix takes one term. Rank updates, copies, the sum of a product's
//! slices, and col2im are its rules.

mod im2col;

use bytemuck::{Pod, Zeroable};

use super::conv::{CONV_CL, Conv};
use super::{MATRIX_CL, STREAMING_BYTES};
use crate::device::{Call, Profile, Source};
use crate::error::Result;
use crate::view::{Matrix, Shape, Type, Vector, div_ceil, power_of_two, round_up};
pub use im2col::im2col;

const UPDATE: Source = Source { kernel: "update", files: &[MATRIX_CL, CONV_CL, include_str!("update.cl")] };
const TRANSPOSE: Source = Source { kernel: "transpose", files: &[MATRIX_CL, include_str!("transpose.cl")] };

const SUM: (&str, i64) = ("RULE_SUM", 1);

/// alpha, beta and the matrix that becomes alpha times a result plus beta times itself.
pub type Output = (f32, f32, Matrix);

/// `Args` in `update.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Args {
    shapes: [Shape; 3],
    lines: i64,
    columns: i64,
    across: i64,
    team: i64,
    slices: i64,
    streaming: i64,
    conv: Conv,
    alpha: f32,
    beta: f32,
}

/// `Args` in `transpose.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct TransposeArgs {
    shapes: [Shape; 2],
    across: i64,
    streaming: i64,
    alpha: f32,
    unused: f32,
}

struct Rule {
    /// The macro that selects the rule in the kernel, and its value.
    name: (&'static str, i64),
    inputs: [Matrix; 2],
    slices: i64,
    conv: Conv,
}

impl Rule {
    fn new(name: (&'static str, i64), inputs: [Matrix; 2]) -> Self {
        Self { name, inputs, slices: 1, conv: Conv::zeroed() }
    }

    fn run(self, call: &mut Call, (alpha, beta, out): Output) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let Self { name, inputs: [a, b], slices, conv } = self;
        let kernel = call.kernel(&UPDATE.with(&[name, ("A_SIZE", a.ty.bytes()), ("OUT_SIZE", out.ty.bytes())]))?;
        let Shape { lines: all_lines, width, .. } = out.shape;
        let (team, elements) = match call.profile() {
            Profile::Cpu => {
                (1, (all_lines * width / (64 * call.compute_units())).max(round_up(div_ceil(16 << 10, slices), 16)))
            }
            Profile::Gpu => (power_of_two(div_ceil(width, 8)).min(kernel.group), 32 * kernel.group),
        };
        let (lines, columns) = (round_up(div_ceil(elements, width), kernel.group / team), round_up(elements, 16));
        let across = div_ceil(width, columns);
        let is_long_copy = beta == 0.0 && alpha != 0.0 && out.ty == Type::F16 && width >= 1024;
        let streaming = (is_long_copy && 2 * all_lines * width >= STREAMING_BYTES).into();
        let shapes = [a.shape, b.shape, out.shape];
        let args = Args { shapes, lines, columns, across, team, slices, streaming, conv, alpha, beta };
        call.launch(&kernel, div_ceil(all_lines, lines) * across, &[a.memory, b.memory, out.memory], &args);
        Ok(())
    }
}

/// a += alpha x yᵀ, and with `both_ways` also alpha y xᵀ.
pub fn rank_update(call: &mut Call, alpha: f32, [x, y]: [Vector; 2], both_ways: bool, a: Matrix) -> Result<()> {
    if alpha == 0.0 {
        return Ok(());
    }
    let [by_line, along] = if a.by_columns { [y, x] } else { [x, y] }.map(|v| v.column().transposed());
    let by_line = contiguous(call, by_line, if both_ways { a.shape.lines } else { 1 }, false)?;
    let along = contiguous(call, along, a.shape.lines, false)?;
    Rule::new(("RULE_RANK", 1 + i64::from(both_ways)), [by_line, along]).run(call, (alpha, 1.0, a))
}

/// to = alpha from, for dense matrices of halves or floats. With alpha = 0, `from` is not read.
pub fn copy(call: &mut Call, alpha: f32, from: Matrix, to: Matrix) -> Result<()> {
    let is_thin = |m: Matrix| m.shape.lines == 1 || m.shape.width == 1;
    // Whole vectors move along the longer side of a thin matrix, and otherwise along the output's lines.
    let flip = if is_thin(to) { to.cols() < to.rows() } else { to.by_columns };
    let (from, to) = (from.transposed_if(flip), to.transposed_if(flip).by_rows());
    if alpha == 0.0 || !from.by_columns || to.rows() < 8 || to.is_empty() {
        return Rule::new(SUM, [from.by_rows(); 2]).run(call, (alpha, 0.0, to));
    }
    let kernel = call.kernel(&TRANSPOSE.with(&[("A_SIZE", from.ty.bytes()), ("OUT_SIZE", to.ty.bytes())]))?;
    // `SIDE` in the kernel.
    let side = if call.profile() == Profile::Cpu && to.ty == Type::F16 { 256 } else { 128 };
    let streaming = (to.rows() * to.cols() * to.ty.bytes() >= STREAMING_BYTES).into();
    let across = div_ceil(to.cols(), side);
    let args = TransposeArgs { shapes: [from.shape, to.shape], across, streaming, alpha, unused: 0.0 };
    call.launch(&kernel, div_ceil(to.rows(), side) * across, &[from.memory, to.memory], &args);
    Ok(())
}

/// The matrix with its rows as lines. If they will be read often, and are strided or wanted as floats (`widen`), it
/// is a contiguous copy in scratch.
pub fn contiguous(call: &mut Call, matrix: Matrix, reads: i64, widen: bool) -> Result<Matrix> {
    let (rows, elements) = (matrix.by_rows(), matrix.rows() * matrix.cols());
    let ty = if widen { Type::F32 } else { matrix.ty };
    if (rows.shape.inc == 1 && ty == matrix.ty)
        || reads < 16
        || reads.saturating_mul(elements) < 1 << 17
        || elements > 4 << 20
    {
        return Ok(rows);
    }
    let packed = call.scratch_matrices(ty, [matrix.rows(), matrix.cols()], 1)?;
    copy(call, 1.0, rows, packed)?;
    Ok(packed)
}

/// Has `produce` write `output`, whose lines are its rows. With several slices it writes a float matrix for each
/// instead, and they are then added, scaled and rounded once.
pub fn through_slices(
    call: &mut Call, slices: i64, output: Output, produce: impl FnOnce(&mut Call, Output),
) -> Result<()> {
    if slices == 1 {
        produce(call, output);
        return Ok(());
    }
    let out = output.2;
    let mut partial = call.scratch_matrices(Type::F32, [out.rows(), out.cols()], slices)?;
    (partial.shape.below, partial.shape.above) = (out.shape.below, out.shape.above);
    produce(call, (1.0, 0.0, partial));
    Rule { slices, ..Rule::new(SUM, [partial; 2]) }.run(call, output)
}

/// Adds each element of `patches` to the pixel that it stands for.
pub fn col2im(call: &mut Call, conv: Conv, patches: Matrix, image: Matrix) -> Result<()> {
    Rule { conv, ..Rule::new(("RULE_COL2IM", 1), [patches; 2]) }.run(call, (1.0, 1.0, image))
}
