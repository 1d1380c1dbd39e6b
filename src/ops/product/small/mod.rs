//! Plans the cores for many tiny products on a processor. A long matrix times a tiny one is such a batch too, with a
//! row for each member.

use super::description::Product;
use crate::device::{Call, File, Grid, Profile, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::epilogue::{Addend, EPILOGUE_CL};
use crate::ops::fusion::Activation;
use crate::ops::{MATRIX_CL, MATRIX_CPU_CL};
use crate::view::{Matrix, Memory, Shape, Type, div_ceil, round_up};

const fn source(files: &'static [File]) -> Source {
    Source { kernel: "small", declarations: &[Shape::declare, SmallArgs::declare], files }
}

static LANES: Source = source(&[MATRIX_CL, MATRIX_CPU_CL, EPILOGUE_CL, cl_file!("ops/product/small/lanes.cl")]);
static ROWS: Source = source(&[MATRIX_CL, MATRIX_CPU_CL, EPILOGUE_CL, cl_file!("ops/product/small/rows.cl")]);

/// The most rows or columns in a member, and the most elements from its first to its last.
const SIDE: i64 = 8;
const SPAN: i64 = 128;
/// Fewer members would leave the lanes empty.
const FEWEST_MEMBERS: i64 = 32;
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
        /// Each member is row-major, without gaps.
        c: Operand,
        members: i64,
        /// The members that a group takes.
        chunk: i64,
        alpha: f32,
        beta: f32,
    }
}

impl Operand {
    /// The members of a strided batch, if they are small enough.
    fn of(matrix: Matrix) -> Option<Self> {
        let shape = matrix.by_rows().shape();
        Self::new(shape.origin, shape.stride, [shape.lines, shape.width], [shape.ld, shape.inc])
    }

    /// A member for each row.
    fn rows_of(matrix: Matrix) -> Option<Self> {
        let shape = matrix.by_rows().shape();
        Self::new(shape.origin, shape.ld, [1, shape.width], [0, shape.inc])
    }

    fn new(origin: i64, stride: i64, size: [i64; 2], steps: [i64; 2]) -> Option<Self> {
        let steps = [0, 1].map(|axis| if size[axis] > 1 { steps[axis] } else { 0 });
        let span = (size[0] - 1) * steps[0] + (size[1] - 1) * steps[1] + 1;
        let is_small = size[0].max(size[1]) <= SIDE && span <= SPAN && stride.min(steps[0]).min(steps[1]) >= 0;
        let ([rows, columns], [row_step, column_step]) = (size.map(|side| side as i32), steps.map(|step| step as i32));
        is_small.then_some(Self { origin, stride, rows, columns, row_step, column_step })
    }

    fn is_without_gaps(&self) -> bool {
        (self.rows == 1 || self.row_step == self.columns) && (self.columns == 1 || self.column_step == 1)
    }

    fn lies_end_to_end(&self) -> bool {
        self.is_without_gaps() && self.stride == i64::from(self.rows * self.columns)
    }

    fn is_shared(&self) -> bool {
        self.is_without_gaps() && self.stride == 0
    }
}

pub struct Small {
    memory: [Memory; 3],
    args: SmallArgs,
}

impl Small {
    /// The product as such a batch, if it is one either way round.
    pub fn of(product: Product, profile: Profile) -> Option<Self> {
        let is_worth_it = |small: &Self| profile == Profile::Cpu && small.args.members >= FEWEST_MEMBERS;
        [product, product.transposed()].into_iter().filter_map(Self::new).find(is_worth_it)
    }

    /// The product's first element alone.
    pub fn sample(product: Product, profile: Profile) -> Option<Self> {
        let [a, b, c] = [product.a, product.b, product.c].map(|matrix| matrix.block((0, 1), (0, 1)));
        let mut sample = Self::new(Product { a, b, c, ..product }).filter(|_| profile == Profile::Cpu)?;
        let args = &mut sample.args;
        (args.members, args.a.stride, args.b.stride) = (1, 0, 0);
        Some(sample)
    }

    fn new(product: Product) -> Option<Self> {
        let Product { a, b, c, alpha, addend: Addend::Scaled(beta), batch, fusion, .. } = product else { return None };
        let is_simple = |matrix: &Matrix| matrix.ty() == Type::F16 && matrix.is_general();
        let is_fused = fusion.views().count() > 0 || fusion.activation != Activation::None;
        let is_strided = !batch.is_listed() && batch.period == 0;
        if !(1..=SIDE).contains(&product.k())
            || !product.is_plain()
            || is_fused
            || !is_strided
            || ![a, b, c].iter().all(is_simple)
        {
            return None;
        }
        let memory = [a.memory(), b.memory(), c.memory()];
        let (a, b, c, members) = match batch.count {
            1 => (Operand::rows_of(a)?, Operand { stride: 0, ..Operand::of(b)? }, Operand::rows_of(c)?, c.rows()),
            count => (Operand::of(a)?, Operand::of(b)?, Operand::of(c)?, count),
        };
        let args = SmallArgs { first_group: 0, a, b, c, members, chunk: members, alpha, beta };
        c.is_without_gaps().then_some(Self { memory, args })
    }

    pub fn run(self, call: &mut Call) -> Result<()> {
        let SmallArgs { a, b, c, .. } = self.args;
        let is_flat = c.lies_end_to_end() && [a, b].iter().all(|factor| factor.lies_end_to_end() || factor.is_shared());
        // Rows of one fill the lanes only as a long matrix times one column.
        let fills_rows = c.columns > 1 || (c.rows == 1 && b.is_shared());
        self.run_on(call, if is_flat && fills_rows { &ROWS } else { &LANES })
    }

    /// For a sample, which suits both.
    pub fn run_every_core(self, call: &mut Call) -> Result<()> {
        [&LANES, &ROWS].into_iter().try_for_each(|core| self.run_on(call, core))
    }

    fn run_on(&self, call: &mut Call, core: &'static Source) -> Result<()> {
        let kernel = call.kernel(|_| core.with(&[("SIDE", SIDE.into()), ("SPAN", SPAN.into())]))?;
        let SmallArgs { a, c, members, .. } = self.args;
        let least = GRAIN / i64::from(a.rows * a.columns + c.rows * c.columns + 8);
        let chunk = round_up(div_ceil(members, 32 * call.compute_units()).max(least), call.profile().lanes());
        let grid = Grid { groups: div_ceil(members, chunk), work: chunk * SIDE.pow(3) };
        call.launch_grid(&kernel, grid, &self.memory, |first_group| SmallArgs { first_group, chunk, ..self.args });
        Ok(())
    }
}
