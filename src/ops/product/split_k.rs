//! Split-K: each slice of the inner dimension leaves its sums in float, and a second kernel adds them and finishes.
//! That fills a device with a small product, and keeps a long one accurate.

use super::description::Product;
use crate::device::{Call, ELEMENT_WORK, File, Grid, Profile, Source, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::MATRIX_CL;
use crate::ops::batch::{BATCH_CL, Batch, Member};
use crate::ops::epilogue::{EPILOGUE_CL, Epilogue, Output};
use crate::view::{Memory, Shape, Type, div_ceil, pieces, power_of_two, round_up};

pub const TEAM_CL: File = cl_file!("ops/product/team.cl");

static SOURCE: Source = Source {
    kernel: "add_slices",
    declarations: &[Member::declare, SlicesArgs::declare],
    files: &[BATCH_CL, MATRIX_CL, EPILOGUE_CL, TEAM_CL, cl_file!("ops/product/split_k.cl")],
};

/// The floats of scratch for partial sums. What needs more is done a window at a time.
const ROOM: i64 = 9 << 20;
/// Windows are cut at multiples of a large tile, and if they have to be smaller, of a vector.
const TILE: i64 = 128;
const SMALLEST_SIDE: i64 = 16;
/// What the smallest window has room for, in each of two plans.
pub const MAX_SLICES: i64 = ROOM / (2 * SMALLEST_SIDE * SMALLEST_SIDE);

kernel_struct! {
    /// A part of C. Each range is a start and an end.
    pub struct Window {
        members: [i64; 2],
        rows: [i64; 2],
        columns: [i64; 2],
    }
}

kernel_struct! {
    struct SlicesArgs {
        first_group: i64,
        partials: Output,
        out: Output,
        window: Window,
        slices: i64,
        /// The items that share a vector of outputs, and how many vectors they take in turn.
        team: i32,
        turns: i32,
    }
}

impl Window {
    pub fn whole(product: &Product) -> Self {
        Self::of_size([product.batch.count, product.c.rows(), product.c.cols()])
    }

    fn of_size([members, rows, columns]: [i64; 3]) -> Self {
        Self { members: [0, members], rows: [0, rows], columns: [0, columns] }
    }

    pub fn members(&self) -> i64 {
        self.members[1] - self.members[0]
    }

    pub fn rows(&self) -> i64 {
        self.rows[1] - self.rows[0]
    }

    pub fn columns(&self) -> i64 {
        self.columns[1] - self.columns[0]
    }

    /// The step between rows of partial sums. Those of a vector or more start on a word's boundary.
    fn pitch(&self) -> i64 {
        if self.columns() < 8 { self.columns() } else { round_up(self.columns(), 8) }
    }

    /// Cuts the whole into windows that have room for `slices`: between members if that is enough, and else across
    /// the longer side.
    fn cut(self, slices: i64) -> impl Iterator<Item = Self> {
        let halved = |side: i64| round_up(div_ceil(side, 2), if side > TILE { TILE } else { SMALLEST_SIDE });
        let [mut members, mut rows, mut columns] = [self.members(), self.rows(), self.columns()];
        while room_for(Self::of_size([members, rows, columns])) < slices {
            if members > 1 {
                members = div_ceil(members, 2);
            } else if rows >= columns {
                rows = halved(rows);
            } else {
                columns = halved(columns);
            }
        }
        let ranges = |len, step| pieces(len, step).map(|(start, len)| [start, start + len]);
        ranges(self.members(), members).flat_map(move |members| {
            ranges(self.rows(), rows).flat_map(move |rows| {
                ranges(self.columns(), columns).map(move |columns| Self { members, rows, columns })
            })
        })
    }
}

/// How many slices of a window fit in the scratch.
pub fn room_for(window: Window) -> i64 {
    ROOM / (window.members() * window.rows() * window.pitch())
}

/// Has `produce` compute each window of the product into the output that it is given: C itself if there is one slice,
/// and else partial sums.
pub fn in_slices(
    call: &mut Call, product: &Product, slices: i64, produce: impl Fn(&mut Call, Window, (Output, Memory)),
) -> Result<()> {
    let (whole, epilogue) = (Window::whole(product), product.epilogue());
    if slices == 1 {
        produce(call, whole, (output_of(epilogue, product.batch), epilogue.c.memory()));
        return Ok(());
    }
    whole.cut(slices).try_for_each(|window| {
        call.scope(|call| {
            let partials = set_aside(call, epilogue, window, slices);
            produce(call, window, (partials, Memory::Scratch));
            add_slices(call, (partials, Memory::Scratch), slices, window, (epilogue, product.batch))
        })
    })
}

/// Adds no slices into the output's first element.
pub fn warm_up(call: &mut Call, epilogue: Epilogue) -> Result<()> {
    let partials = (epilogue.output(), epilogue.c.memory());
    add_slices(call, partials, 0, Window::of_size([1; 3]), (epilogue, Batch::ONE))
}

fn output_of(epilogue: Epilogue, batch: Batch) -> Output {
    Output { is_listed: batch.is_listed().into(), period: batch.period, ..epilogue.output() }
}

/// Scratch for a window's partial sums. They are addressed by C's own indices, so their origin may lie before it.
fn set_aside(call: &mut Call, epilogue: Epilogue, window: Window, slices: i64) -> Output {
    let (ld, slice_stride) = (window.pitch(), window.rows() * window.pitch());
    let stride = slices * slice_stride;
    let start = call.scratch(Type::F32, window.members() * stride).offset as i64;
    let origin = start - window.members[0] * stride - window.rows[0] * ld - window.columns[0];
    let shape = Shape { origin, ld, inc: 1, stride, ty: Type::F32.code() as i32, ..epilogue.c.shape() };
    Output { shape, slice_stride, ..Epilogue::new(1.0, 0.0, epilogue.c).output() }
}

fn add_slices(
    call: &mut Call, (partials, memory): (Output, Memory), slices: i64, window: Window,
    (epilogue, batch): (Epilogue, Batch),
) -> Result<()> {
    let kernel = call.kernel(|_| SOURCE.with(&[]))?;
    let vectors = window.members() * window.rows() * div_ceil(window.columns(), call.profile().lanes());
    let (team, turns) = match call.profile() {
        Profile::Cpu => (1, div_ceil(4096, slices.max(1)).max(vectors >> 12)),
        // As many to a team as fill the device, while each has four slices to add.
        Profile::Gpu => (power_of_two((1024 * call.compute_units() / vectors).min(slices / 4)).min(kernel.group), 1),
    };
    let per_group = kernel.group / team * turns;
    let grid = Grid { groups: div_ceil(vectors, per_group), work: per_group * slices * 16 * ELEMENT_WORK };
    let (out, team, turns) = (output_of(epilogue, batch), team as i32, turns as i32);
    let args = |first_group| SlicesArgs { first_group, partials, out, window, slices, team, turns };
    let [biases, addends, table] = epilogue.fused_buffers();
    call.launch_grid(&kernel, grid, &[memory, epilogue.c.memory(), batch.members, biases, addends, table], args);
    Ok(())
}
