//! Launches any core. A task is one tile of C, for one slice of k and one member of the batch.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::description::Product;
use super::split_k::{self, Window};
use super::terms::{Factor, Terms};
use crate::device::{Call, ELEMENT_WORK, File, Grid, Kernel, cl_file};
use crate::error::Result;
use crate::kernel_struct::{Shared, kernel_struct};
use crate::ops::batch::Member;
use crate::ops::conv::Conv;
use crate::ops::epilogue::Output;
use crate::view::{Memory, Type, div_ceil, round_up};

pub const TASKS_CL: File = cl_file!("ops/product/tasks.cl");
pub const LOADERS_CL: File = cl_file!("ops/product/loaders_gpu.cl" for Gpu);
pub const DECLARATIONS: &[fn(&mut Vec<String>)] = &[Member::declare, ProductArgs::declare];

/// The most roundings that a term may pass through in a core. Terms of one sign then lose at most 2^-12 of their sum,
/// which is half a unit in the last place of half.
pub const LONGEST_CHAIN: i64 = 4096;
/// Slices start at multiples of this, which keeps whole vectors and steps together.
const K_GRANULE: i64 = 16;

kernel_struct! {
    struct ProductArgs {
        first_group: i64,
        a: [Factor; 2],
        b: [Factor; 2],
        terms: i32,
        granule: i32,
        conv: Conv,
        out: Output,
        window: Window,
        /// The rows and columns in a tile, and the tiles down and across the window.
        tile: [i64; 2],
        tiles: [i64; 2],
        k: i64,
        /// Whether the batch comes with a list of its members.
        is_listed: i64,
        /// Slices cover only the k that is this near to a tile's columns.
        reach: [i64; 2],
        slice: i64,
        slices: i64,
        tasks: i64,
        /// For `Schedule::Teams`.
        team: i64,
        /// For `Schedule::Workers`: the tasks to a ticket, and where the groups' floats are in the scratch.
        bundle: i64,
        space_first: i64,
        space: i64,
    }
}

// OpenCL promises room for only 1024 bytes of arguments, and a core takes up to nine pointers.
const _: () = assert!(size_of::<ProductArgs>() + 9 * 8 <= 1024);

#[derive(Clone, Copy)]
pub enum Schedule {
    /// A group for each task.
    Groups,
    /// The same, with so many of its items to each run of outputs.
    Teams(i64),
    /// At most `count` groups draw tasks from a counter. Each has `space` floats of scratch.
    Workers { count: i64, space: i64 },
}

/// A core's kernel, the terms that it adds, and how it wants them cut up.
pub struct Plan {
    pub kernel: Arc<Kernel>,
    pub terms: Terms,
    pub tile: [i64; 2],
    /// The slices that would fill the device. There are fewer if their sums take too much room.
    pub wanted_slices: i64,
    /// What it can add within `LONGEST_CHAIN`.
    pub longest_slice: i64,
    pub schedule: Schedule,
}

impl Plan {
    /// The length and the number of its slices.
    fn slices(&self, product: &Product) -> (i64, i64) {
        let [before, after] = self.terms.reach();
        let span = (self.tile[1] + before + after + K_GRANULE).min(product.k()).max(1);
        let needed = div_ceil(span, self.longest_slice).min(split_k::MAX_SLICES);
        let slices = self.wanted_slices.min(split_k::room_for(Window::whole(product))).max(needed);
        let slice = round_up(div_ceil(span, slices), K_GRANULE);
        (slice, div_ceil(span, slice))
    }

    fn launch(&self, call: &mut Call, product: &Product, window: Window, (out, memory): (Output, Memory)) {
        let Self { terms, tile, .. } = *self;
        let (slice, slices) = self.slices(product);
        let tiles = [div_ceil(window.rows(), tile[0]), div_ceil(window.columns(), tile[1])];
        let tasks = tiles[0] * tiles[1] * slices * window.members();
        let other = terms.second.unwrap_or(terms.first);
        let mut args = ProductArgs {
            a: [terms.first.a, other.a],
            b: [terms.first.b, other.b],
            terms: terms.iter().count() as i32,
            conv: product.patches.unwrap_or(Conv::zeroed()),
            out,
            window,
            tile,
            tiles,
            k: product.k(),
            is_listed: product.batch.is_listed().into(),
            reach: terms.reach(),
            slice,
            slices,
            tasks,
            granule: K_GRANULE as i32,
            team: 1,
            ..ProductArgs::zeroed()
        };
        let [biases, addends, table] = product.epilogue().fused_buffers();
        let operands = [product.a.memory(), product.b.memory(), memory, product.batch.members, biases, addends, table];
        match self.schedule {
            Schedule::Workers { count, space } => call.scope(|call| {
                let groups = count.min(2 * tasks - 1);
                let scratch = call.scratch(Type::F32, groups * space);
                (args.bundle, args.space_first, args.space) =
                    (div_ceil(tasks, 16 * groups), scratch.offset as i64, space);
                call.launch(&self.kernel, groups, &[&operands[..], &[scratch.memory, Memory::Counter]].concat(), &args);
            }),
            schedule => {
                if let Schedule::Teams(team) = schedule {
                    args.team = team;
                }
                let per_step = tile[0] * tile[1] + ELEMENT_WORK * (tile[0] + tile[1]);
                let grid = Grid { groups: tasks, work: per_step * (slice + K_GRANULE) * i64::from(args.terms) };
                call.launch_grid(&self.kernel, grid, &operands, |first_group| ProductArgs { first_group, ..args });
            }
        }
    }
}

/// Computes the product as the sum of what `plans` compute.
pub fn run(call: &mut Call, product: &Product, plans: &[Plan]) -> Result<()> {
    let slices_of = |plan: &Plan| plan.slices(product).1;
    split_k::in_slices(call, product, plans.iter().map(slices_of).sum(), |call, window, (mut out, memory)| {
        for plan in plans {
            plan.launch(call, product, window, (out, memory));
            out.shape.origin += slices_of(plan) * out.slice_stride;
        }
    })
}
