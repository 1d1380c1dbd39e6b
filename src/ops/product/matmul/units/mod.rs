//! Plans the core that multiplies halves on a GPU's matrix unit.

mod check;

use std::sync::Arc;

use super::simt::{self, Loader};
use crate::device::{Call, Kernel, Program, Source, Unit, cl_file};
use crate::ops::MATRIX_CL;
use crate::ops::batch::BATCH_CL;
use crate::ops::conv::PATCHES_GPU_CL;
use crate::ops::epilogue::EPILOGUE_CL;
use crate::ops::product::description::Product;
use crate::ops::product::tasks::{DECLARATIONS, LOADERS_CL, LONGEST_CHAIN, Plan, Schedule, TASKS_CL};
use crate::ops::product::terms::Terms;
use crate::view::{Type, div_ceil};

static SOURCE: Source = Source {
    kernel: "unit_matmul",
    declarations: DECLARATIONS,
    files: &[
        BATCH_CL,
        MATRIX_CL,
        EPILOGUE_CL,
        PATCHES_GPU_CL,
        TASKS_CL,
        LOADERS_CL,
        cl_file!("ops/product/matmul/units/instructions.cl"),
        cl_file!("ops/product/matmul/units/tiles.cl"),
        cl_file!("ops/product/matmul/units/fragments.cl"),
        cl_file!("ops/product/matmul/units/core.cl"),
    ],
};

/// The steps of k in a stage of local memory. A large tile's stage takes 16 KiB.
const DEPTH: i64 = 32;
/// With asynchronous copies. NVIDIA's OpenCL allows a group 48 KiB.
const STAGES: i64 = 3;
/// A shorter sum would not fill one instruction.
const SHORTEST_SUM: i64 = 16;
/// The fewest steps of k that are worth a slice of their own.
const SHORTEST_SLICE: i64 = 4 * DEPTH;
/// The groups that keep a compute unit busy.
const GROUPS_PER_UNIT: i64 = 2;

/// Rows and columns of C.
type Tile = [i64; 2];

const LARGE: Tile = [128, 128];
/// In place of the large tile, where that would spill.
const WIDE: Tile = [64, 128];
/// For a product of too few large tiles.
const SMALL: Tile = [64, 64];
/// For a few rows times a large matrix.
const THIN: Tile = [32, 128];

fn count(tile: Tile, product: &Product) -> i64 {
    div_ceil(product.c.rows(), tile[0]) * div_ceil(product.c.cols(), tile[1]) * product.batch.count
}

/// Each variant costs a build and a check, so the loaders that serve large products have no other tile.
fn tiles_of(loader: Loader) -> &'static [Tile] {
    match loader {
        Loader::Aligned | Loader::Structured => &[LARGE],
        Loader::General => &[LARGE, SMALL, THIN],
        Loader::Patches => &[LARGE, SMALL],
    }
}

/// The unit that is to multiply these factors, if any.
fn unit_for(call: &Call, product: &Product) -> Option<Unit> {
    let are_halves = product.a.ty() == Type::F16 && product.b.ty() == Type::F16;
    call.handle().matrix_unit().filter(|_| are_halves && call.has_aligned_buffers())
}

#[derive(Clone, Copy)]
pub struct Variant {
    unit: Unit,
    loader: Loader,
    tile: Tile,
    /// Whether the lines of A and of B run along k, where the kernel is built for one case. Such a kernel copies its
    /// factors asynchronously, as they are. The others transpose them on the way if need be.
    along_k: Option<[bool; 2]>,
}

impl Variant {
    fn new(unit: Unit, loader: Loader, tile: Tile, along_k: [bool; 2]) -> Self {
        // The sums share the registers with the epilogue, and in a triangle with the float path too.
        let has_room = match unit {
            Unit::Sm75 | Unit::Sm80 => true,
            Unit::Gfx11 | Unit::Gfx12 | Unit::Gfx942 | Unit::Dot2 => loader != Loader::Structured,
            Unit::Xe8 | Unit::Xe16 => false,
        };
        let tile = if tile == LARGE && !has_room { WIDE } else { tile };
        Self { unit, loader, tile, along_k: (unit == Unit::Sm80 && loader == Loader::Aligned).then_some(along_k) }
    }

    /// The largest tile that is mostly used and, in slices if need be, gives each compute unit a group.
    pub fn best(call: &Call, product: &Product) -> Option<Self> {
        let unit = unit_for(call, product).filter(|_| product.k() >= SHORTEST_SUM)?;
        let (loader, c) = (Loader::suiting(call, product), product.c);
        let is_large = c.rows().min(c.cols()) > SMALL[0];
        let fills_device = count(LARGE, product) * (product.k() / (4 * SHORTEST_SLICE)).max(1) >= call.compute_units();
        let (loader, tile) = match loader {
            // A small triangle is all diagonal.
            Loader::Structured => is_large.then_some((loader, LARGE))?,
            _ if is_large && fills_device => (loader, LARGE),
            Loader::Patches => (loader, SMALL),
            _ => (Loader::General, if simt::is_thin(c) { THIN } else { SMALL }),
        };
        Some(Self::new(unit, loader, tile, [!product.a.by_columns(), product.b.by_columns()]))
    }

    /// Those for factors of these types, at any size, alignment and structure.
    pub fn all(call: &Call, product: &Product) -> Vec<Self> {
        let Some(unit) = unit_for(call, product) else { return Vec::new() };
        let mut all = Vec::new();
        for &loader in Loader::ALL.iter().filter(|&&loader| (loader == Loader::Patches) == product.patches.is_some()) {
            for &tile in tiles_of(loader) {
                let orders = [[true, true], [true, false], [false, true], [false, false]];
                let variants = orders.map(|along_k| Self::new(unit, loader, tile, along_k));
                all.extend(&variants[..if variants[0].along_k.is_some() { orders.len() } else { 1 }]);
            }
        }
        all
    }

    /// With no words waiting in registers, an item has room for twice the sums.
    fn items(self) -> i64 {
        if [LARGE, WIDE].contains(&self.tile) && self.along_k.is_none() { 256 } else { 128 }
    }

    /// A warp's part of the tile is as square as can be, since it reads a fragment for each block along its sides.
    fn warp_tile(self) -> Tile {
        let sums = self.tile[0] * self.tile[1] * self.unit.warp() / self.items();
        let rows = (sums >> (sums.ilog2() / 2)).min(self.tile[0]);
        [rows, sums / rows]
    }

    fn program(self) -> Program {
        let ([rows, columns], [warp_rows, warp_columns]) = (self.tile, self.warp_tile());
        let sizes = [
            ("TILE_ROWS", rows),
            ("TILE_COLUMNS", columns),
            ("WARP_ROWS", warp_rows),
            ("WARP_COLUMNS", warp_columns),
            ("DEPTH", DEPTH),
            ("ALIGNED_BUFFERS", 1),
        ];
        let program = SOURCE.with(&sizes.map(|(name, size)| (name, size.into()))).and(self.loader.name(), true);
        let program = if self.loader == Loader::Patches { program.and("IMAGE_TYPE", Type::F16) } else { program };
        match self.along_k {
            Some([a, b]) => program.and("STAGES", STAGES).and("A_ALONG_K", a).and("B_ALONG_K", b),
            None => program.and("STAGES", 1_i64),
        }
        .in_groups_of(self.items())
    }

    fn plan_on(self, kernel: Arc<Kernel>, product: &Product, wanted_slices: i64) -> Plan {
        // A unit truncates, which costs a sum of one sign about as much as the worst case of as many roundings.
        let longest_slice = if product.both_ways { LONGEST_CHAIN / 2 } else { LONGEST_CHAIN };
        let (terms, schedule) = (Terms::of(product), Schedule::Groups);
        Plan { kernel, terms, tile: self.tile, wanted_slices, longest_slice, schedule }
    }
}

/// `None` if the variant does not work on this device.
pub fn plan(call: &Call, product: &Product, variant: Variant) -> Option<Plan> {
    let handle = call.handle();
    let kernel = handle.unit_kernel(&variant.program(), |kernel| check::passes(handle, variant, kernel))?;
    let wanted_slices = GROUPS_PER_UNIT * call.compute_units() / count(variant.tile, product);
    Some(variant.plan_on(kernel, product, wanted_slices.min(product.k() / SHORTEST_SLICE)))
}
