//! The operations of the map kernel.

use crate::device::enumeration;

enumeration! {
    /// Each has an expression in `blas.cl`, `cast.cl` or `maths.cl`.
    pub enum Operation {
        Axpby = "OP_AXPBY",
        Scal = "OP_SCAL",
        Fill = "OP_FILL",
        Swap = "OP_SWAP",
        Rot = "OP_ROT",
        Had = "OP_HAD",
        Cast = "OP_CAST",
        Neg = "OP_NEG",
        Abs = "OP_ABS",
        Relu = "OP_RELU",
        Floor = "OP_FLOOR",
        Ceil = "OP_CEIL",
        Trunc = "OP_TRUNC",
        Rint = "OP_RINT",
        Table = "OP_TABLE",
        Add = "OP_ADD",
        Sub = "OP_SUB",
        Mul = "OP_MUL",
        Div = "OP_DIV",
        Min = "OP_MIN",
        Max = "OP_MAX",
        Pow = "OP_POW",
        Atan2 = "OP_ATAN2",
        Random = "OP_RANDOM",
    }
}

impl Operation {
    pub(super) fn writes_x(self) -> bool {
        matches!(self, Self::Swap | Self::Rot)
    }

    /// Whether a result depends on where it is in the vector.
    pub(super) fn counts_elements(self) -> bool {
        self == Self::Random
    }

    /// Whether a processor would run it faster with more memory bandwidth.
    pub(super) fn waits_for_memory(self) -> bool {
        !self.is_heavy() && self != Self::Table
    }

    /// Whether its arithmetic takes far longer than its memory traffic.
    pub(super) fn is_heavy(self) -> bool {
        matches!(self, Self::Pow | Self::Atan2 | Self::Random)
    }
}
