//! Plans the walk over a matrix's stored elements.

use crate::device::{Call, ELEMENT_WORK, Grid, Profile, Source, cl_file, enumeration};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::MATRIX_CL;
use crate::ops::access::Access;
use crate::ops::epilogue::{Addend, EPILOGUE_CL, Epilogue, Output};
use crate::view::{Matrix, Shape, Type, div_ceil, power_of_two, round_up};

static SOURCE: Source = Source {
    kernel: "update",
    declarations: &[Access::declare, UpdateArgs::declare],
    files: &[
        MATRIX_CL,
        EPILOGUE_CL,
        cl_file!("ops/update/rules.cl"),
        cl_file!("ops/update/cpu.cl" for Cpu),
        cl_file!("ops/update/gpu.cl" for Gpu),
    ],
};

/// The most lines that a processor walks side by side.
const CPU_LINES: i64 = 4;
/// The vectors that a GPU's item takes.
const GPU_VECTORS: i64 = 2;

enumeration! {
    /// The term for element c of line r, from the inputs a and b.
    pub enum Rule {
        /// a[r][c]
        Copy = "RULE_COPY",
        /// a[r] b[c]
        RankOne = "RULE_RANK_ONE",
        /// a[r] b[c] + b[r] a[c]
        RankTwo = "RULE_RANK_TWO",
    }
}

kernel_struct! {
    struct UpdateArgs {
        first_group: i64,
        a: Shape,
        b: Shape,
        out: Output,
        /// A group takes a tile of so many lines and columns, and there are so many tiles down and across.
        tile: [i64; 2],
        tiles: [i64; 2],
        /// The items that share a line.
        team: i32,
        access: i32,
    }
}

/// Finishes each stored element of the epilogue's matrix, line by line, with the rule's term for its sum.
pub fn update(call: &mut Call, rule: Rule, [a, b]: [Matrix; 2], epilogue: Epilogue) -> Result<()> {
    let out = epilogue.c;
    if out.is_empty() {
        return Ok(());
    }
    let kernel = call.kernel(|_| {
        let program =
            SOURCE.with(&[(rule.name(), true.into()), ("A_TYPE", a.ty().into()), ("OUT_TYPE", out.ty().into())]);
        // A copy already has two streams, and nothing to share.
        let lines = if rule == Rule::Copy { 1 } else { CPU_LINES };
        if call.profile() == Profile::Cpu { program.and("LINES", lines) } else { program }
    })?;
    let (Shape { lines, width, .. }, lanes) = (out.shape(), call.profile().lanes());
    let (team, elements) = match call.profile() {
        Profile::Cpu => (1, round_up((lines * width / (64 * call.compute_units())).max(16 << 10), lanes)),
        Profile::Gpu => (power_of_two(div_ceil(width, lanes)).min(kernel.group), GPU_VECTORS * lanes * kernel.group),
    };
    let lines_at_once = call.profile().pick(CPU_LINES, kernel.group / team);
    let tile = [round_up(div_ceil(elements, width), lines_at_once), elements];
    let tiles = [div_ceil(lines, tile[0]), div_ceil(width, tile[1])];

    let read_along_lines = [a.shape().inc, b.shape().inc];
    let is_contiguous =
        out.shape().inc == 1 && read_along_lines[usize::from(rule == Rule::RankOne)..].iter().all(|&inc| inc == 1);
    let is_long_copy =
        epilogue.addend == Addend::Scaled(0.0) && epilogue.alpha != 0.0 && out.ty() == Type::F16 && width >= 1024;
    let access = match (is_contiguous, is_long_copy) {
        (false, _) => Access::Strided,
        (true, true) => Access::for_output(lines * width * out.ty().bytes()),
        (true, false) => Access::Shifted,
    };
    let grid = Grid { groups: tiles[0] * tiles[1], work: 8 * elements * ELEMENT_WORK };
    call.launch_grid(&kernel, grid, &[a.memory(), b.memory(), out.memory()], |first_group| UpdateArgs {
        first_group,
        a: a.shape(),
        b: b.shape(),
        out: epilogue.output(),
        tile,
        tiles,
        team: team as i32,
        access: access as i32,
    });
    Ok(())
}
