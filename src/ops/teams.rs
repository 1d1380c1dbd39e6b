//! How the tensor kernels share out their work. A task, such as a row, goes to a team: on a GPU some neighbouring items
//! of a work-group, and on a processor the group's one item, which takes many tasks in turn.

use super::access::Access;
use crate::device::{Call, ELEMENT_WORK, File, Grid, Kernel, Profile, cl_file};
use crate::kernel_struct::kernel_struct;
use crate::view::{Axis, MAX_RANK, Nest, PerOperand, Tensor, div_ceil};

pub const TEAMS_CL: File = cl_file!("ops/teams.cl");
pub const TEAMS_CPU_CL: File = cl_file!("ops/teams_cpu.cl" for Cpu);
pub const TEAMS_GPU_CL: File = cl_file!("ops/teams_gpu.cl" for Gpu);

/// The most vectors that a GPU's item asks for at a time; `HELD` in the kernels.
pub const GPU_HELD: i64 = 4;

kernel_struct! {
    /// A nest of loops, the innermost first.
    pub struct Loops {
        rank: i64,
        sizes: [i64; MAX_RANK],
        strides: [PerOperand; MAX_RANK],
    }
}

impl From<&Nest> for Loops {
    fn from(nest: &Nest) -> Self {
        let mut loops = Self { rank: nest.axes.len() as i64, ..bytemuck::Zeroable::zeroed() };
        for (depth, axis) in nest.axes.iter().rev().enumerate() {
            (loops.sizes[depth], loops.strides[depth]) = (axis.size, axis.strides);
        }
        loops
    }
}

kernel_struct! {
    pub struct Teams {
        tasks: i64,
        /// The tasks of a work-group.
        share: i32,
        /// The items in a team, a power of two.
        size: i32,
    }
}

/// The largest team whose items all have their vectors in a line of `len` elements.
pub fn team_for(kernel: &Kernel, len: i64) -> i64 {
    1 << (len / (GPU_HELD * Profile::Gpu.lanes())).clamp(1, kernel.group).ilog2()
}

impl Teams {
    /// Shares out `tasks`, of up to `elements` each, among teams of `size`.
    pub fn new(call: &Call, kernel: &Kernel, size: i64, tasks: i64, elements: i64) -> (Self, Grid) {
        let share = match call.profile() {
            Profile::Cpu => div_ceil(cpu_share(tasks * elements, call.compute_units()), elements.max(64)),
            Profile::Gpu => kernel.group / size,
        };
        let grid = Grid { groups: div_ceil(tasks, share), work: share * elements * 8 * ELEMENT_WORK };
        (Self { tasks, share: share as i32, size: size as i32 }, grid)
    }
}

/// The elements that a processor's work-group takes. There are many groups per core, because PoCL deals few of them
/// out unevenly, but few enough in all that it need not compile again for a large grid.
pub fn cpu_share(elements: i64, compute_units: i64) -> i64 {
    (elements / (32 * compute_units)).clamp(8 << 10, 256 << 10).max(elements >> 15)
}

/// Whether a processor should write the lines of `output`, which is that `operand`, around its cache. They have to be
/// whole cache lines that it has not just read.
pub fn should_stream(output: &Tensor, operand: usize, line: Axis, inputs: &[Option<Tensor>]) -> bool {
    let is_in_place = inputs.iter().flatten().any(|x| (x.memory(), x.first()) == (output.memory(), output.first()));
    let bytes = output.ty().bytes();
    let has_whole_lines = line.strides[operand] == 1 && line.size * bytes % 64 == 0;
    has_whole_lines && !is_in_place && Access::for_output(output.len() * bytes) == Access::Streaming
}
