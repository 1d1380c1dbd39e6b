//! Plans the core that multiplies in float on a GPU.

use crate::device::{Call, Source, cl_file, enumeration};
use crate::error::Result;
use crate::ops::MATRIX_CL;
use crate::ops::batch::BATCH_CL;
use crate::ops::conv::PATCHES_GPU_CL;
use crate::ops::epilogue::EPILOGUE_CL;
use crate::ops::product::description::Product;
use crate::ops::product::tasks::{DECLARATIONS, LOADERS_CL, LONGEST_CHAIN, Plan, Schedule, TASKS_CL};
use crate::ops::product::terms::Terms;
use crate::view::{Matrix, Type, div_ceil};

static SOURCE: Source = Source {
    kernel: "matmul",
    declarations: DECLARATIONS,
    files: &[
        BATCH_CL,
        MATRIX_CL,
        EPILOGUE_CL,
        PATCHES_GPU_CL,
        TASKS_CL,
        LOADERS_CL,
        cl_file!("ops/product/matmul/simt.cl"),
    ],
};

/// The steps of k that are in local memory at a time. The largest tile then takes 17 KiB.
const DEPTH: i64 = 16;
/// The columns of sums that an item holds: one vector.
const NR: i64 = 8;
/// The fewest steps of k that are worth a slice of their own.
const SHORTEST_SLICE: i64 = 4 * DEPTH;
/// The items that keep a compute unit busy.
const ITEMS_PER_UNIT: i64 = 512;

enumeration! {
    /// How the factors get into local memory.
    pub enum Loader {
        /// General halves whose lines are whole 16-byte words.
        Aligned = "ALIGNED_LOADER",
        /// General halves or floats.
        General = "GENERAL_LOADER",
        /// Triangular factors, or two terms.
        Structured = "STRUCTURED_LOADER",
        /// B is an image.
        Patches = "PATCHES_LOADER",
    }
}

/// A grid of items, each with `mr` rows of sums.
#[derive(Clone, Copy, PartialEq)]
struct Tile {
    down: i64,
    across: i64,
    mr: i64,
}

/// 128 x 128: 16 floats read from local memory feed 64 multiply-adds.
const LARGE: Tile = Tile { down: 16, across: 16, mr: 8 };
/// 64 x 64, for a product of too few large tiles.
const MEDIUM: Tile = Tile { down: 16, across: 8, mr: 4 };
/// 32 x 64, where that would spill.
const HALF_MEDIUM: Tile = Tile { down: 8, across: 8, mr: 4 };
/// 16 x 128, for a few rows times a large matrix.
const THIN: Tile = Tile { down: 4, across: 16, mr: 4 };
/// 32 x 32, for a product that is no larger.
const SMALL: Tile = Tile { down: 8, across: 4, mr: 4 };

impl Tile {
    fn size(self) -> [i64; 2] {
        [self.down * self.mr, self.across * NR]
    }

    fn items(self) -> i64 {
        self.down * self.across
    }

    /// Shrinks it for a device that allows only `group` items.
    fn within(mut self, group: i64) -> Self {
        while self.items() > group {
            *if self.down > self.across { &mut self.down } else { &mut self.across } /= 2;
        }
        self
    }

    fn count(self, product: &Product) -> i64 {
        let [rows, columns] = self.size();
        div_ceil(product.c.rows(), rows) * div_ceil(product.c.cols(), columns) * product.batch.count
    }
}

pub fn is_thin(c: Matrix) -> bool {
    c.rows() <= 2 * THIN.size()[0] && c.cols() > MEDIUM.size()[1]
}

#[derive(Clone, Copy)]
pub struct Variant {
    loader: Loader,
    tile: Tile,
}

impl Loader {
    pub fn suiting(call: &Call, product: &Product) -> Self {
        let Product { a, b, batch, .. } = *product;
        let is_aligned = |m: Matrix| m.ty() == Type::F16 && m.has_whole_words();
        if product.patches.is_some() {
            Self::Patches
        } else if product.both_ways || !a.is_general() || !b.is_general() {
            Self::Structured
        } else if is_aligned(a) && is_aligned(b) && !batch.is_listed() && call.has_aligned_buffers() {
            Self::Aligned
        } else {
            Self::General
        }
    }

    /// The first serves any product. A tile that is missing here is of little use with the loader, or would spill.
    fn tiles(self, call: &Call) -> &'static [Tile] {
        match (self, call.has_few_registers()) {
            (Self::Aligned, false) => &[MEDIUM, LARGE, THIN],
            (Self::General, false) => &[MEDIUM, THIN, SMALL],
            (Self::General, true) => &[HALF_MEDIUM, SMALL],
            (Self::Aligned, true) | (Self::Structured | Self::Patches, _) => &[MEDIUM],
        }
    }
}

impl Variant {
    /// The largest tile that is mostly used and gives each compute unit a group.
    pub fn best(call: &Call, product: &Product) -> Self {
        let c = product.c;
        let wanted = if c.rows().max(c.cols()) <= SMALL.size()[0] {
            SMALL
        } else if is_thin(c) {
            THIN
        } else if c.rows().min(c.cols()) > MEDIUM.size()[0] && LARGE.count(product) >= call.compute_units() {
            LARGE
        } else {
            MEDIUM
        };
        let loader = match Loader::suiting(call, product) {
            Loader::Aligned if wanted == SMALL => Loader::General,
            loader => loader,
        };
        let tiles = loader.tiles(call);
        Self { loader, tile: if tiles.contains(&wanted) { wanted } else { tiles[0] } }
    }

    pub fn all(call: &Call, product: &Product) -> impl Iterator<Item = Self> + use<> {
        let loader = Loader::suiting(call, product);
        loader.tiles(call).iter().map(move |&tile| Self { loader, tile })
    }
}

pub fn plan(call: &Call, product: &Product, Variant { loader, tile }: Variant) -> Result<Plan> {
    let kernel = call.kernel(|group| {
        let tile = tile.within(group);
        let sizes = [("DOWN", tile.down), ("ACROSS", tile.across), ("MR", tile.mr), ("DEPTH", DEPTH)];
        let program = SOURCE.with(&sizes.map(|(name, size)| (name, size.into()))).and(loader.name(), true);
        program.and("IMAGE_TYPE", product.patches.map(|_| product.b.ty())).in_groups_of(tile.items())
    })?;
    let tile = tile.within(kernel.group);
    let items = tile.count(product) * tile.items();
    let wanted_slices = (ITEMS_PER_UNIT * call.compute_units() / items).min(product.k() / SHORTEST_SLICE);
    let longest_slice = if product.both_ways { LONGEST_CHAIN / 2 } else { LONGEST_CHAIN };
    Ok(Plan {
        kernel,
        terms: Terms::of(product),
        tile: tile.size(),
        wanted_slices,
        longest_slice,
        schedule: Schedule::Groups,
    })
}
