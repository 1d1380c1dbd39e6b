//! Plans the cores for many small products on a processor. A long matrix times a small one is such a batch too, with a
//! row or a block of rows for each member.

use super::MAX_VECTORS;
use super::description::Product;
use crate::device::{Call, File, Grid, Profile, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::batch::Member;
use crate::ops::epilogue::{Addend, EPILOGUE_CL};
use crate::ops::fusion::Activation;
use crate::view::{Matrix, Memory, Type, div_ceil, round_up};

const fn source(files: &'static [File]) -> Source {
    Source { kernel: "small", declarations: &[Member::declare, SmallArgs::declare], files }
}

static LANES: Source = source(&[EPILOGUE_CL, cl_file!("ops/product/small/lanes.cl")]);
static ROWS: Source = source(&[EPILOGUE_CL, cl_file!("ops/product/small/rows.cl")]);
static TILES: Source = source(&[EPILOGUE_CL, cl_file!("ops/product/small/tiles.cl")]);

/// The most rows or columns in a tiny member, and the most elements from its first to its last.
const TINY_SIDE: i64 = 8;
const TINY_SPAN: i64 = 128;
/// Fewer tiny members would leave the lanes empty.
const FEWEST_TINY: i64 = 32;
/// The most rows or columns in any member, and the most elements in its B. The packed core is quicker for more.
const SIDE: i64 = 64;
const MOST_IN_B: i64 = 48 * 48;
const FEWEST_MEMBERS: i64 = 4;
/// The fewest elements that are worth a work-group of their own.
const GRAIN: i64 = 32 << 10;

kernel_struct! {
    struct Operand {
        origin: i64,
        stride: i64,
        rows: i32,
        columns: i32,
        row_step: i32,
        column_step: i32,
    }
}

kernel_struct! {
    struct SmallArgs {
        first_group: i64,
        a: Operand,
        b: Operand,
        /// Each member's rows are contiguous.
        c: Operand,
        members: i64,
        /// The members that a group takes.
        chunk: i64,
        alpha: f32,
        beta: f32,
        /// The last block of a long matrix may be shorter than the others.
        last_rows: i32,
        /// Whether a list has B's offsets before A's.
        swapped: i32,
    }
}

impl Operand {
    /// The members of a batch, if they are small enough.
    fn of(matrix: Matrix) -> Option<Self> {
        let shape = matrix.by_rows().shape();
        Self::new(shape.origin, shape.stride, [shape.lines, shape.width], [shape.ld, shape.inc])
    }

    /// A member for each block of `rows`.
    fn blocks_of(matrix: Matrix, rows: i64) -> Option<Self> {
        let shape = matrix.by_rows().shape();
        Self::new(shape.origin, rows * shape.ld, [rows, shape.width], [shape.ld, shape.inc])
    }

    fn new(origin: i64, stride: i64, size: [i64; 2], steps: [i64; 2]) -> Option<Self> {
        let steps = [0, 1].map(|axis| i32::try_from(if size[axis] > 1 { steps[axis] } else { 0 }).ok());
        let ([rows, columns], row_step, column_step) = (size.map(|side| side as i32), steps[0]?, steps[1]?);
        let fits = size[0].max(size[1]) <= SIDE && stride >= 0 && row_step.min(column_step) >= 0;
        fits.then_some(Self { origin, stride, rows, columns, row_step, column_step })
    }

    fn len(&self) -> i64 {
        i64::from(self.rows * self.columns)
    }

    fn is_tiny(&self) -> bool {
        let reach = |side: i32, step: i32| i64::from(side - 1) * i64::from(step);
        let span = reach(self.rows, self.row_step) + reach(self.columns, self.column_step) + 1;
        i64::from(self.rows.max(self.columns)) <= TINY_SIDE && span <= TINY_SPAN
    }

    fn has_contiguous_rows(&self) -> bool {
        self.columns == 1 || self.column_step == 1
    }

    fn is_without_gaps(&self) -> bool {
        self.has_contiguous_rows() && (self.rows == 1 || self.row_step == self.columns)
    }

    fn lies_end_to_end(&self) -> bool {
        self.is_without_gaps() && self.stride == self.len()
    }

    fn is_shared(&self) -> bool {
        self.is_without_gaps() && self.stride == 0
    }
}

/// The best first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Core {
    Rows,
    Lanes,
    Tiles,
}

impl Core {
    const ALL: [Self; 3] = [Self::Rows, Self::Lanes, Self::Tiles];

    /// The rows of a long matrix that make a member.
    fn block(self) -> i64 {
        if self == Self::Tiles { SIDE } else { 1 }
    }
}

pub struct Small {
    core: Core,
    memory: [Memory; 3],
    list: Memory,
    args: SmallArgs,
}

impl Small {
    /// The product as such a batch, if it is one either way round.
    pub fn of(product: Product, profile: Profile) -> Option<Self> {
        if profile != Profile::Cpu || product.k() > SIDE {
            return None;
        }
        let on_core = |core| [product, product.transposed()].map(|product| Self::new(product, core));
        Core::ALL.into_iter().flat_map(on_core).flatten().find(Self::suits_its_core)
    }

    /// Runs the product's first element alone on each core.
    pub fn warm_up(call: &mut Call, product: Product) -> Result<()> {
        let [a, b, c] = [product.a, product.b, product.c].map(|matrix| matrix.block((0, 1), (0, 1)));
        let cores = Core::ALL.into_iter().filter(|_| call.profile() == Profile::Cpu);
        let samples: Vec<Self> = cores.filter_map(|core| Self::new(Product { a, b, c, ..product }, core)).collect();
        samples.into_iter().try_for_each(|mut sample| {
            let args = &mut sample.args;
            (args.members, args.a.stride, args.b.stride) = (1, 0, 0);
            sample.run(call)
        })
    }

    fn new(product: Product, core: Core) -> Option<Self> {
        let Product { a, b, c, alpha, addend: Addend::Scaled(beta), batch, fusion, .. } = product else { return None };
        let is_simple = [a, b, c].iter().all(|matrix| matrix.ty() == Type::F16 && matrix.is_general());
        let is_fused = fusion.views().count() > 0 || fusion.activation != Activation::None;
        if product.k() == 0 || c.is_empty() || !product.is_plain() || !is_simple || is_fused || batch.period != 0 {
            return None;
        }
        let memory = [a.memory(), b.memory(), c.memory()];
        let (a, b, members, last_rows, c) = if batch.is_lone() {
            let (block, shared) = (core.block().min(c.rows()), Operand { stride: 0, ..Operand::of(b)? });
            let (members, last_rows) = (div_ceil(c.rows(), block), (c.rows() - 1) % block + 1);
            (Operand::blocks_of(a, block)?, shared, members, last_rows, Operand::blocks_of(c, block)?)
        } else {
            (Operand::of(a)?, Operand::of(b)?, batch.count, c.rows(), Operand::of(c)?)
        };
        let (last_rows, swapped) = (last_rows as i32, batch.swapped.into());
        let args = SmallArgs { first_group: 0, a, b, c, members, chunk: members, alpha, beta, last_rows, swapped };
        Some(Self { core, memory, list: batch.members, args })
    }

    fn suits_its_core(&self) -> bool {
        let SmallArgs { a, b, c, members, .. } = self.args;
        let are_tiny = [a, b, c].iter().all(Operand::is_tiny) && members >= FEWEST_TINY && self.list == Memory::None;
        match self.core {
            Core::Rows => {
                let is_flat = c.lies_end_to_end() && [a, b].iter().all(|m| m.lies_end_to_end() || m.is_shared());
                // Rows of one fill the lanes only as a long matrix times one column.
                are_tiny && is_flat && (c.columns > 1 || (c.rows == 1 && b.is_shared()))
            }
            Core::Lanes => are_tiny && c.is_without_gaps(),
            // A few vectors times a matrix have cores of their own.
            Core::Tiles => {
                let is_wide_enough = i64::from(c.columns) > MAX_VECTORS || a.len() <= TINY_SPAN;
                c.has_contiguous_rows() && b.len() <= MOST_IN_B && members >= FEWEST_MEMBERS && is_wide_enough
            }
        }
    }

    pub fn run(self, call: &mut Call) -> Result<()> {
        let SmallArgs { a, b, c, members, .. } = self.args;
        let (source, side, granule) = match self.core {
            Core::Rows => (&ROWS, TINY_SIDE, call.profile().lanes()),
            Core::Lanes => (&LANES, TINY_SIDE, call.profile().lanes()),
            Core::Tiles => (&TILES, SIDE, 1),
        };
        let kernel = call.kernel(|_| source.with(&[("SIDE", side.into()), ("SPAN", TINY_SPAN.into())]))?;
        let least = GRAIN / (a.len() + c.len() + 8 + c.len() * i64::from(b.rows) / 16);
        let chunk = round_up(div_ceil(members, 32 * call.compute_units()).max(least), granule);
        let grid = Grid { groups: div_ceil(members, chunk), work: chunk * side.pow(3) };
        let list = (self.core == Core::Tiles).then_some(self.list);
        let memory: Vec<Memory> = self.memory.into_iter().chain(list).collect();
        call.launch_grid(&kernel, grid, &memory, |first_group| SmallArgs { first_group, chunk, ..self.args });
        Ok(())
    }
}
