//! The map engine: element i of the output depends only on element i of the inputs.

pub mod blas;
pub mod maths;
mod operation;
mod permute;
pub mod tensor;

use super::access::Access;
use super::batch::{Batch, Member};
use super::teams::cpu_share;
use crate::convert::Rounding;
use crate::device::{Call, ELEMENT_WORK, Grid, Profile, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::view::{Memory, Vector, div_ceil, power_of_two, round_up};
pub use operation::Operation;

static SOURCE: Source = Source {
    kernel: "map",
    declarations: &[Access::declare, Member::declare, MapArgs::declare],
    files: &[
        cl_file!("ops/map/operands.cl"),
        cl_file!("ops/map/blas.cl"),
        cl_file!("ops/map/cast.cl"),
        cl_file!("ops/map/power.cl"),
        cl_file!("ops/map/random.cl"),
        cl_file!("ops/map/maths.cl"),
        cl_file!("ops/map/step.cl"),
        cl_file!("ops/map/cpu.cl" for Cpu),
        cl_file!("ops/map/gpu.cl" for Gpu),
        cl_file!("ops/map/map.cl"),
    ],
};

/// With it, 2^20 elements are 256 tiles or more, which is a group for each unit of the largest GPUs.
const GPU_GROUP: i64 = 128;
/// The 16-byte loads that an item needs in flight to cover the latency of a GPU's memory.
const GPU_LOADS: i64 = 4;
/// One stream leaves a core a third short of its memory bandwidth.
const CPU_STREAMS: i64 = 4;

kernel_struct! {
    struct MapArgs {
        first_group: i64,
        /// For x, y and z: the index of element 0, and the increment.
        first: [i64; 3],
        inc: [i64; 3],
        n: i64,
        /// The elements that a group takes, and the groups to a member of the batch.
        chunk: i64,
        chunks: i64,
        seed: u64,
        counter: u64,
        alpha: f32,
        beta: f32,
        mode: i32,
        access: i32,
    }
}

/// What an operation may take besides its vectors.
#[derive(Clone, Copy)]
struct Constants {
    alpha: f32,
    beta: f32,
    mode: Rounding,
    table: Option<Memory>,
    seed: u64,
    counter: u64,
}

impl Constants {
    const NONE: Self = Self { alpha: 0.0, beta: 0.0, mode: Rounding::Nearest, table: None, seed: 0, counter: 0 };
}

/// z = operation(x, y, z).
#[derive(Clone, Copy)]
struct Map {
    operation: Operation,
    x: Option<Vector>,
    y: Option<Vector>,
    z: Vector,
    reads_z: bool,
    constants: Constants,
    batch: Batch,
}

impl Map {
    fn new(operation: Operation, inputs: &[Vector], z: Vector) -> Self {
        let (x, y) = (inputs.first().copied(), inputs.get(1).copied());
        Self { operation, x, y, z, reads_z: false, constants: Constants::NONE, batch: Batch::ONE }
    }

    /// An operation that also reads z.
    fn updating(operation: Operation, inputs: &[Vector], z: Vector) -> Self {
        Self { reads_z: true, ..Self::new(operation, inputs, z) }
    }

    fn scaled(self, alpha: f32, beta: f32) -> Self {
        Self { constants: Constants { alpha, beta, ..self.constants }, ..self }
    }

    /// Walked from its other end, an output with a negative increment is stored in whole vectors.
    fn forwards(self) -> Self {
        if self.z.inc() >= 0 || self.operation.counts_elements() {
            return self;
        }
        Self { x: self.x.map(Vector::reversed), y: self.y.map(Vector::reversed), z: self.z.reversed(), ..self }
    }

    fn inputs(&self) -> impl Iterator<Item = Vector> + Clone {
        [self.x, self.y, self.reads_z.then_some(self.z)].into_iter().flatten()
    }

    fn access(&self, profile: Profile) -> Access {
        let z = self.z;
        let is_in_place = self.inputs().any(|v| (v.memory(), v.first()) == (z.memory(), z.first()));
        // A GPU's walk starts its vectors on the output's words. A list's offsets are not known here.
        let is_aligned = |v: Vector| !self.batch.is_listed() && (v.first() - z.first()) * v.ty().bytes() % 16 == 0;
        match profile {
            _ if z.inc() != 1 || self.inputs().any(|v| v.inc() != 1) => Access::Strided,
            Profile::Cpu if !is_in_place => Access::for_output(z.len() * z.ty().bytes()),
            Profile::Gpu if self.inputs().all(is_aligned) => Access::Aligned,
            _ => Access::Shifted,
        }
    }

    /// How many vectors a GPU's item takes.
    fn vectors_per_item(&self) -> i64 {
        match self.inputs().map(|v| v.ty().bytes() / 2).sum() {
            0 => 2,
            loads_per_vector => power_of_two(div_ceil(GPU_LOADS, loads_per_vector)),
        }
    }

    fn run(self, call: &mut Call) -> Result<()> {
        if self.z.len() == 0 || self.batch.count == 0 {
            return Ok(());
        }
        let map = self.forwards();
        let Self { operation, x, y, z, constants, batch, .. } = map;
        let profile = call.profile();
        let (vectors, streams) = (map.vectors_per_item(), if operation.waits_for_memory() { CPU_STREAMS } else { 1 });
        let kernel = call.kernel(|_| {
            let defines = [
                (operation.name(), true.into()),
                ("X_TYPE", x.map(Vector::ty).into()),
                ("Y_TYPE", y.map(Vector::ty).into()),
                ("Z_TYPE", z.ty().into()),
                ("READS_Z", map.reads_z.into()),
                ("WRITES_X", operation.writes_x().into()),
                ("LISTED", batch.is_listed().into()),
                profile.pick(("STREAMS", streams.into()), ("VECTORS", vectors.into())),
            ];
            SOURCE.with(&defines).in_groups_of(GPU_GROUP)
        })?;

        let (chunk, reach) = match profile {
            Profile::Cpu => (cpu_chunk(z.len() * batch.count, call.compute_units()), z.len()),
            // The first tile starts up to a vector before element 0.
            Profile::Gpu => (kernel.group * vectors * profile.lanes(), z.len() + profile.lanes() - 1),
        };
        let chunks = div_ceil(reach, chunk);
        let work = chunk * ELEMENT_WORK * if operation.is_heavy() { 16 } else { 4 };
        let buffers = [x.map(Vector::memory), y.map(Vector::memory), constants.table, batch.list(), Some(z.memory())];
        let memory: Vec<Memory> = buffers.into_iter().flatten().collect();
        let operands = [x.unwrap_or(z), y.unwrap_or(z), z];
        call.launch_grid(&kernel, Grid { groups: chunks * batch.count, work }, &memory, |first_group| MapArgs {
            first_group,
            first: operands.map(Vector::first),
            inc: operands.map(Vector::inc),
            n: z.len(),
            chunk,
            chunks,
            seed: constants.seed,
            counter: constants.counter,
            alpha: constants.alpha,
            beta: constants.beta,
            mode: constants.mode as i32,
            access: map.access(profile) as i32,
        });
        Ok(())
    }
}

/// The streams of a chunk collapse if they are a power of two apart.
fn cpu_chunk(elements: i64, compute_units: i64) -> i64 {
    round_up(cpu_share(elements, compute_units), 8 << 10) + CPU_STREAMS * 320
}
