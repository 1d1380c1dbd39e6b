//! The host's choice of how a kernel moves its operands.

use crate::device::enumeration;

enumeration! {
    pub enum Access {
        /// Contiguous operands whose vectors all start on the boundary of a 16-byte word.
        Aligned = "ALIGNED",
        /// Contiguous operands at any alignment.
        Shifted = "SHIFTED",
        /// The same, and a processor writes the output around its cache.
        Streaming = "STREAMING",
        /// Any increments.
        Strided = "STRIDED",
    }
}

impl Access {
    /// For a contiguous output of `bytes` that is not read. A large one would not stay in cache, and written around it,
    /// a copy runs a third faster.
    pub fn for_output(bytes: i64) -> Self {
        if bytes >= 24 << 20 { Self::Streaming } else { Self::Shifted }
    }
}
