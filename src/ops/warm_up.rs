//! Compiles programs ahead of their first use, by running small jobs. Building alone would not do: some drivers
//! finish compiling at the first launch.

use super::batch::{Batch, Member};
use super::conv::{self, Conv};
use super::fusion::Fusion;
use super::map::{blas, maths, tensor};
use super::product::{MAX_VECTORS, Product};
use super::reduce::tensor::Statistic;
use super::reduce::{self, Reduction};
use super::rows::{self, Norm};
use super::solve::solve;
use super::triangular::Triangular;
use super::update;
use super::window::{Kind, Windows};
use crate::convert::Rounding;
use crate::device::{Call, Handle};
use crate::error::Result;
use crate::view::{Layout, Matrix, Memory, Region, Storage, Triangle, Type, Vector};

const SIDE: i64 = 16;
const HALF_ONE: u16 = 0x3c00;
const REAL: [Type; 2] = [Type::F16, Type::F32];

/// One buffer, whose first half is read and whose second is written. All jobs keep its values small and positive.
#[derive(Clone, Copy)]
pub struct Operands(Memory);

impl Operands {
    const BYTES: usize = 4 * (SIDE * SIDE) as usize;

    fn region(self, ty: Type, written: bool) -> Region {
        let offset = usize::from(written) * Self::BYTES / ty.bytes() as usize;
        Region { name: "warm-up", memory: self.0, ty, offset, buffer_bytes: 2 * Self::BYTES, written }
    }

    fn vectors(self, from: Type, to: Type) -> Result<[Vector; 2]> {
        Ok([self.region(from, false).scalar()?, self.region(to, true).scalar()?])
    }

    fn squares(self, from: Type, to: Type) -> Result<[Matrix; 2]> {
        Ok([self.region(from, false).tensor(1, [SIDE; 2])?, self.region(to, true).tensor(1, [SIDE; 2])?])
    }

    fn triangle(self) -> Result<Matrix> {
        let storage = Storage::Full { ld: SIDE as usize };
        self.region(Type::F16, false).triangle(Layout::RowMajor, Triangle::Lower, SIDE, storage)
    }
}

pub type Family = fn(&mut Call, Operands) -> Result<()>;

/// In the order of the `HALFCL_FAMILY_` bits.
pub const FAMILIES: [Family; 6] = [casts, level1, level2, level3, elementwise, tensors];

pub fn warm_up(handle: &Handle, families: impl Iterator<Item = Family>) -> Result<()> {
    let private = handle.sibling()?;
    // What a call with nothing to do launches.
    Call::new(&private).submit(&[], true)?;
    for family in families.chain([copies as Family]) {
        let mut call = Call::new(&private);
        let operands = Operands(call.upload(&[HALF_ONE; Operands::BYTES])?);
        family(&mut call, operands)?;
        call.submit(&[], false)?;
    }
    private.queue().finish()
}

fn real_pairs() -> impl Iterator<Item = (Type, Type)> {
    REAL.into_iter().flat_map(|from| REAL.map(|to| (from, to)))
}

fn casts_among(call: &mut Call, operands: Operands, types: &[Type]) -> Result<()> {
    let pairs = types.iter().flat_map(|&from| types.iter().map(move |&to| (from, to)));
    pairs.filter(|&(from, to)| blas::can_cast(from, to)).try_for_each(|(from, to)| {
        let [src, dst] = operands.vectors(from, to)?;
        blas::cast(call, src, dst, Rounding::Nearest)
    })
}

/// The plain copies with which any routine saves an input that its output would overwrite.
fn copies(call: &mut Call, operands: Operands) -> Result<()> {
    Type::ALL.into_iter().try_for_each(|ty| casts_among(call, operands, &[ty]))
}

fn casts(call: &mut Call, operands: Operands) -> Result<()> {
    casts_among(call, operands, &Type::ALL)
}

fn level1(call: &mut Call, operands: Operands) -> Result<()> {
    for (from, to) in real_pairs() {
        let [x, y] = operands.vectors(from, to)?;
        for (alpha, beta) in [(1.0, 1.0), (1.0, 0.0), (0.0, 0.0)] {
            blas::axpby(call, alpha, x, beta, y)?;
        }
        reduce::dot(call, x, operands.region(to, false).scalar()?, y)?;
    }
    let [x, y] = operands.vectors(Type::F16, Type::F16)?;
    [0.0, 1.0].into_iter().try_for_each(|beta| blas::had(call, 1.0, [x, x], beta, y))?;
    blas::rot(call, x, y, 1.0, 0.0)?;
    blas::swap(call, x, y)?;
    let batch = Batch::listed(call, 1, |_| Member::new([0; 3], 1.0, 1.0))?;
    blas::axpy_batched(call, x, y, batch)?;
    let result = operands.region(Type::F32, true).scalar()?;
    Reduction::ALL.iter().try_for_each(|&reduction| reduce::reduce(call, reduction, x, result))
}

/// A general matrix times `columns` others, and the copies that this makes.
fn general_products(call: &mut Call, operands: Operands, columns: i64, (from, to): (Type, Type)) -> Result<()> {
    let narrowed = |matrix: Matrix| matrix.col_range((0, columns));
    let ([a, _], [b, c]) = (operands.squares(from, to)?, operands.squares(to, to)?.map(narrowed));
    [a, a.transposed()].into_iter().try_for_each(|a| {
        update::copy(call, 1.0, narrowed(a), c)?;
        Product::new(1.0, a, b, 0.0, c).warm_up(call)
    })
}

/// The copies that products and solves make, and the products and solves with `columns` right-hand sides.
fn products(call: &mut Call, operands: Operands, columns: i64) -> Result<()> {
    let (narrowed, triangle) = (|matrix: Matrix| matrix.col_range((0, columns)), operands.triangle()?);
    real_pairs().try_for_each(|types| general_products(call, operands, columns, types))?;
    for ty in REAL {
        let [b, c] = operands.squares(ty, ty)?.map(narrowed);
        Product::new(1.0, triangle.symmetric(), b, 0.0, c).warm_up(call)?;
    }
    let [_, b] = operands.squares(Type::F16, Type::F16)?;
    solve(call, 1.0, Triangular { matrix: triangle, unit: false }, narrowed(b))
}

fn level2(call: &mut Call, operands: Operands) -> Result<()> {
    products(call, operands, 1)?;
    let (x, [_, a]) = (operands.region(Type::F16, false).vector(SIDE, 1)?, operands.squares(Type::F16, Type::F16)?);
    [false, true].into_iter().try_for_each(|both_ways| update::rank_update(call, 1.0, [x, x], both_ways, a))
}

/// A square as an image of one row, with windows of one pixel.
fn pointwise() -> Result<Conv> {
    let axis = |size| [size, 1, 0, 1, 1].map(|value| ("", value));
    Conv::new(false, SIDE as usize, axis(1), axis(SIDE as usize))
}

fn level3(call: &mut Call, operands: Operands) -> Result<()> {
    (1..=MAX_VECTORS).chain([SIDE]).try_for_each(|columns| products(call, operands, columns))?;
    let (conv, [from, to]) = (pointwise()?, operands.squares(Type::F16, Type::F16)?);
    conv::im2col(call, conv, from, to)?;
    conv::col2im(call, conv, from, to)?;
    Product::convolution(conv, 1, [from, from], to).warm_up(call)
}

fn elementwise(call: &mut Call, operands: Operands) -> Result<()> {
    let [x, y] = operands.vectors(Type::F16, Type::F16)?;
    maths::UNARY.into_iter().try_for_each(|operation| maths::unary(call, operation, x, y))?;
    maths::BINARY.into_iter().try_for_each(|operation| maths::binary(call, operation, [x, x], y))?;
    maths::random_uniform(call, 0, 0, y)
}

fn tensors(call: &mut Call, operands: Operands) -> Result<()> {
    let (input, output) = (operands.region(Type::F16, false), operands.region(Type::F16, true));
    let (x, y) = (input.dense(&[SIDE; 2])?, output.dense(&[SIDE; 2])?);
    let (row, turned) = (input.dense(&[SIDE])?.broadcast_to(y.shape())?, x.permuted(&[1, 0]));
    // A dense tensor takes a vector's path, and one with a repeated row does not.
    for x in [x, row] {
        maths::UNARY.into_iter().try_for_each(|operation| tensor::unary(call, operation, x, y))?;
        maths::BINARY.into_iter().try_for_each(|operation| tensor::binary(call, operation, [x, x], y))?;
    }
    [row, turned].into_iter().try_for_each(|x| tensor::copy(call, x, y, Rounding::Nearest))?;
    tensor::axpby(call, [x; 3], y)?;
    tensor::gather(call, 0, x, operands.region(Type::U32, false).dense(&[SIDE])?, y)?;
    // A processor takes many short rows side by side, and a lone one by itself.
    for (x, y) in [(x, y), (input.dense(&[1, SIDE])?, output.dense(&[1, SIDE])?)] {
        [None, Some(x)].into_iter().try_for_each(|mask| rows::softmax(call, 1, 1.0, x, mask, y))?;
        for affine in [[None, None], [Some(x), None], [None, Some(x)], [Some(x); 2]] {
            rows::normalize(call, (Norm::Layer, 2, 1.0), x, affine, y)?;
        }
    }
    for shape in [[1, 1], [1, SIDE], [SIDE, 1]] {
        let results = operands.region(Type::F32, true).dense(&shape)?;
        Statistic::ALL.iter().try_for_each(|&statistic| reduce::tensor::reduce(call, statistic, x, results))?;
    }
    layers(call, operands)
}

fn layers(call: &mut Call, operands: Operands) -> Result<()> {
    for columns in (1..=MAX_VECTORS).chain([SIDE]) {
        // A processor may widen the thin factor first.
        REAL.into_iter().try_for_each(|thin| general_products(call, operands, columns, (Type::F16, thin)))?;
    }
    let (conv, [from, to]) = (pointwise()?, operands.squares(Type::F16, Type::F16)?);
    Product::convolution(conv, 1, [from, from], to).warm_up(call)?;
    let [x, y] = [false, true].map(|written| operands.region(Type::F16, written).dense(&[1, SIDE, 1, SIDE]));
    let (x, y, fusion) = (x?, y?, Fusion::NONE);
    Kind::ALL.iter().try_for_each(|&kind| Windows { kind, conv, x, weights: Some(x), fusion, y }.run(call))
}
