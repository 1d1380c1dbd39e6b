//! The map engine: element i of the output depends only on element i of the inputs.

pub mod blas;
pub mod maths;

use bytemuck::{Pod, Zeroable};

use super::STREAMING_BYTES;
use super::batch::{BATCH_CL, Batch};
use crate::device::{Call, Profile, Source};
use crate::error::Result;
use crate::view::{Memory, Vector, div_ceil, round_up};

const SOURCE: Source = Source {
    kernel: "map",
    files: &[
        BATCH_CL,
        include_str!("operands.cl"),
        include_str!("blas.cl"),
        include_str!("cast.cl"),
        include_str!("power.cl"),
        include_str!("random.cl"),
        include_str!("maths.cl"),
        include_str!("map.cl"),
    ],
};

/// `Args` in `operands.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Args {
    first: [i64; 3],
    inc: [i64; 3],
    n: i64,
    chunk: i64,
    chunks: i64,
    scalars: Scalars,
    streaming: i64,
}

/// What an operation may take besides its vectors.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Scalars {
    seed: u64,
    counter: u64,
    mode: i64,
    alpha: f32,
    beta: f32,
}

/// z = operation(x, y).
#[derive(Clone, Copy)]
struct Map {
    /// The macro that selects the operation in the kernel.
    operation: &'static str,
    x: Vector,
    y: Vector,
    z: Vector,
    scalars: Scalars,
    /// Whether the operation itself reads z.
    reads_z: bool,
    table: Memory,
    batch: Batch,
}

impl Map {
    fn new(operation: &'static str, [x, y, z]: [Vector; 3]) -> Self {
        Self { operation, x, y, z, scalars: Scalars::default(), reads_z: false, table: Memory::None, batch: Batch::ONE }
    }

    fn scaled(self, alpha: f32, beta: f32) -> Self {
        Self { scalars: Scalars { alpha, beta, ..self.scalars }, ..self }
    }

    fn run(self, call: &mut Call) -> Result<()> {
        // Walked from its other end, an output with a negative increment is stored in whole vectors.
        let backwards = self.z.inc < 0 && self.operation != "OP_RANDOM";
        let [x, y, z] = [self.x, self.y, self.z].map(|v| if backwards && v.len > 0 { v.reversed() } else { v });
        if z.len == 0 || self.batch.count == 0 {
            return Ok(());
        }
        let size = Vector::element_bytes;
        let defines = [(self.operation, 1), ("X_SIZE", size(x)), ("Y_SIZE", size(y)), ("Z_SIZE", size(z))];
        let kernel = call.kernel(&SOURCE.with(&defines))?;

        let chunk = match call.profile() {
            Profile::Cpu => cpu_chunk(z.len * self.batch.count, call.compute_units()),
            Profile::Gpu => kernel.group * 32,
        };
        let chunks = div_ceil(z.len, chunk);
        let in_place = self.reads_z || [x, y].iter().any(|v| (v.memory, v.first) == (z.memory, z.first));
        let streaming = (!in_place && z.len * z.ty.bytes() >= STREAMING_BYTES).into();
        let (first, inc) = ([x.first, y.first, z.first], [x.inc, y.inc, z.inc]);
        let args = Args { first, inc, n: z.len, chunk, chunks, scalars: self.scalars, streaming };
        let memory = [x.memory, y.memory, z.memory, self.table, self.batch.members];
        call.launch(&kernel, chunks * self.batch.count, &memory, &args);
        Ok(())
    }
}

/// Many chunks per core, because PoCL deals few of them out unevenly, but few enough in all that it need not
/// compile again for a large grid.
fn cpu_chunk(elements: i64, compute_units: i64) -> i64 {
    let wanted = (elements / (32 * compute_units)).clamp(8 << 10, 256 << 10).max(elements >> 15);
    // The four streams of a chunk collapse if they are a power of two apart.
    round_up(wanted, 8 << 10) + 4 * 320
}
