//! The types of elements.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    F16,
    BF16,
    F32,
    F64,
    U32,
    U64,
    I8,
    U8,
    I32,
    I64,
}

impl Type {
    /// In the order of `halfcl_type`.
    pub const ALL: [Self; 10] =
        [Self::F16, Self::BF16, Self::F32, Self::F64, Self::U32, Self::U64, Self::I8, Self::U8, Self::I32, Self::I64];

    /// The type's number in kernels. Its low four bits are its size.
    pub fn code(self) -> i64 {
        (self as i64) << 4 | self.bytes()
    }

    /// The one type that stands for all of this size, where only bits are moved.
    pub(super) fn as_bits(self) -> Self {
        Self::ALL.into_iter().find(|ty| ty.bytes() == self.bytes()).unwrap_or(self)
    }

    pub fn bytes(self) -> i64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::F16 | Self::BF16 => 2,
            Self::F32 | Self::U32 | Self::I32 => 4,
            Self::F64 | Self::U64 | Self::I64 => 8,
        }
    }
}

/// As the header spells it.
impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "HALFCL_{self:?}")
    }
}
