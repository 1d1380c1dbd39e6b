//! Compiles programs ahead of their first use, by running small jobs. Building alone would not do: some drivers
//! finish compiling at the first launch.

use super::map::{blas, maths};
use super::product::{self, Product, Triangular};
use super::reduce::{self, Reduction};
use super::{conv::Conv, matvec, solve::solve, update};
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
pub const FAMILIES: [Family; 5] = [casts, level1, level2, level3, elementwise];

pub fn warm_up(handle: &Handle, families: impl Iterator<Item = Family>) -> Result<()> {
    let private = handle.sibling()?;
    // What a call with nothing to do launches.
    Call::new(&private).submit(&[], true)?;
    for family in families {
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

fn casts(call: &mut Call, operands: Operands) -> Result<()> {
    for ty in [Type::F16, Type::BF16, Type::F32, Type::F64] {
        for (from, to) in [(ty, ty), (Type::F16, ty), (ty, Type::F16)] {
            let [src, dst] = operands.vectors(from, to)?;
            blas::cast(call, src, dst, Rounding::Nearest)?;
        }
    }
    Ok(())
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
    blas::cast(call, x, y, Rounding::Nearest)?;
    blas::had(call, 1.0, [x, x], 0.0, y)?;
    blas::rot(call, x, y, 1.0, 0.0)?;
    blas::swap(call, x, y)?;
    let result = operands.region(Type::F32, true).scalar()?;
    Reduction::ALL.into_iter().try_for_each(|reduction| reduce::reduce(call, reduction, x, result))
}

/// The copies that products and solves make, and the products and solves with `columns` right-hand sides.
fn products(call: &mut Call, operands: Operands, columns: i64) -> Result<()> {
    for (from, to) in real_pairs() {
        let ([a, c], [b, _]) = (operands.squares(from, to)?, operands.squares(to, to)?);
        for a in [a, a.transposed()] {
            update::copy(call, 1.0, a.col_range((0, columns)), c.col_range((0, columns)))?;
            Product::new(1.0, a, b.col_range((0, columns)), 0.0, c.col_range((0, columns))).run(call)?;
        }
    }
    let ([b, c], triangle) =
        (operands.squares(Type::F16, Type::F16)?.map(|m| m.col_range((0, columns))), operands.triangle()?);
    Product::new(1.0, triangle.symmetric(), b, 0.0, c).run(call)?;
    solve(call, 1.0, Triangular { matrix: triangle, unit: false }, c)
}

fn level2(call: &mut Call, operands: Operands) -> Result<()> {
    products(call, operands, 1)?;
    let (x, [_, a]) = (operands.region(Type::F16, false).vector(SIDE, 1)?, operands.squares(Type::F16, Type::F16)?);
    [false, true].into_iter().try_for_each(|both_ways| update::rank_update(call, 1.0, [x, x], both_ways, a))
}

fn level3(call: &mut Call, operands: Operands) -> Result<()> {
    [1, 2, matvec::MAX_VECTORS, SIDE].into_iter().try_for_each(|columns| products(call, operands, columns))?;
    let axis = |size| [size, 1, 0, 1, 1].map(|value| ("", value));
    let conv = Conv::new(false, SIDE as usize, axis(1), axis(SIDE as usize))?;
    let [from, to] = operands.squares(Type::F16, Type::F16)?;
    update::im2col(call, conv, from, to)?;
    update::col2im(call, conv, from, to)?;
    product::convolve(call, conv, 1, [from, from], to)
}

fn elementwise(call: &mut Call, operands: Operands) -> Result<()> {
    let [x, y] = operands.vectors(Type::F16, Type::F16)?;
    maths::UNARY.into_iter().try_for_each(|operation| maths::unary(call, operation, x, y))?;
    maths::BINARY.into_iter().try_for_each(|operation| maths::binary(call, operation, [x, x], y))?;
    maths::random_uniform(call, 0, 0, y)
}
