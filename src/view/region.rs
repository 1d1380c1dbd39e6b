//! Where an operand lies, and whether it fits there.

use std::ffi::c_void;

use super::Type;
use crate::error::*;

/// What a kernel's pointer argument refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    None,
    /// A `cl_mem` that lives until the call is enqueued.
    Buffer(*mut c_void),
    /// The scratch that the call is lent when it is enqueued.
    Scratch,
    /// A counter lent with the scratch. It is 0 when a kernel starts, and the kernel leaves it so.
    Counter,
}

/// The part of a buffer from an operand's offset on.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub name: &'static str,
    pub memory: Memory,
    pub ty: Type,
    pub offset: usize,
    pub buffer_bytes: usize,
    pub written: bool,
}

impl Region {
    /// Checks that `extent` elements fit, and returns the offset. An empty operand fits anywhere.
    pub(super) fn hold(&self, extent: u128) -> Result<i64> {
        if extent == 0 {
            return Ok(0);
        }
        if self.memory == Memory::None {
            return Err(Error::null(self.name));
        }
        let needed = extent.saturating_add(self.offset as u128).saturating_mul(self.ty.bytes() as u128);
        if needed > i64::MAX as u128 {
            return Err(Error::about(self.name, HALFCL_SIZE_OVERFLOW, " has an extent that overflows 63 bits"));
        }
        if needed > self.buffer_bytes as u128 {
            let cause = format_args!(" needs {needed} bytes, the buffer has {}", self.buffer_bytes);
            return Err(Error::about(self.name, HALFCL_BUFFER_TOO_SMALL, cause));
        }
        Ok(self.offset as i64)
    }
}
