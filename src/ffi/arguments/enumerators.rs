//! The choices that enumerators stand for.

use crate::api::{Layout, Side, Transpose, Type};
use crate::convert::Rounding;
use crate::error::*;
use crate::ffi::enums::*;
use crate::ffi::rounding::halfcl_rounding;
use crate::ops::map::maths::{BINARY, Binary, UNARY, Unary};

/// The choice that `value` stands for, in an enumeration that counts up from `first`.
pub fn choose<T: Copy>(name: &'static str, enumeration: &str, value: i32, first: i32, choices: &[T]) -> Result<T> {
    let index = usize::try_from(i64::from(value) - i64::from(first)).ok();
    index.and_then(|index| choices.get(index)).copied().ok_or_else(|| {
        let last = first + choices.len() as i32 - 1;
        let cause = format_args!(" is {value}, which is no {enumeration} ({first} to {last})");
        Error::about(name, HALFCL_INVALID_ENUM, cause)
    })
}

#[inline]
pub fn rounding_of(mode: halfcl_rounding) -> Result<Rounding> {
    choose("mode", "halfcl_rounding", mode, 0, &Rounding::ALL)
}

pub fn layout_of(layout: halfcl_layout) -> Result<Layout> {
    choose("layout", "halfcl_layout", layout, HALFCL_ROW_MAJOR, &[Layout::RowMajor, Layout::ColMajor])
}

pub fn transpose_of(name: &'static str, trans: halfcl_transpose) -> Result<Transpose> {
    choose(name, "halfcl_transpose", trans, HALFCL_NO_TRANS, &[Transpose::No, Transpose::Yes, Transpose::Yes])
}

pub fn side_of(side: halfcl_side) -> Result<Side> {
    choose("side", "halfcl_side", side, HALFCL_LEFT, &[Side::Left, Side::Right])
}

pub fn type_of(name: &'static str, ty: halfcl_type) -> Result<Type> {
    choose(name, "halfcl_type", ty, HALFCL_F16, &Type::ALL)
}

pub fn unary_of(name: &'static str, op: halfcl_unary_op) -> Result<Unary> {
    choose(name, "halfcl_unary_op", op, HALFCL_UNARY_NEG, &UNARY)
}

pub fn binary_of(op: halfcl_binary_op) -> Result<Binary> {
    choose("op", "halfcl_binary_op", op, HALFCL_BINARY_ADD, &BINARY)
}
