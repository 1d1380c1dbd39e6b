//! The caller's buffers, which halfcl uses without holding a reference.

use opencl3::memory;

use super::{Named, cl_context, cl_mem};
use crate::error::Result;

/// A memory object that the caller has vouched for, or NULL.
#[derive(Clone, Copy, Debug)]
pub struct CallerBuffer(cl_mem);

/// Where a buffer's bytes lie. Two buffers can share bytes only if they have the same `allocation`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// The buffer, or the parent of a sub-buffer. All buffers on the host's own memory have 0.
    pub allocation: usize,
    /// The buffer's start in there, in bytes.
    pub base: i64,
}

pub struct BufferInfo {
    pub raw: cl_mem,
    pub context: cl_context,
    pub bytes: usize,
    pub is_buffer: bool,
    pub place: Place,
    flags: u64,
}

/// Who touches a buffer, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    HostRead,
    HostWrite,
}

impl CallerBuffer {
    /// # Safety
    /// `raw` is NULL, or a memory object that lives until every call that is given it has been submitted.
    pub unsafe fn new(raw: cl_mem) -> Self {
        Self(raw)
    }

    /// `None` for NULL.
    pub fn info(self) -> Result<Option<BufferInfo>> {
        if self.0.is_null() {
            return Ok(None);
        }
        let ask = |what| memory::get_mem_object_info(self.0, what).named("clGetMemObjectInfo");
        let flags = ask(memory::CL_MEM_FLAGS)?.to_ulong();
        let (parent, base) = match ask(memory::CL_MEM_ASSOCIATED_MEMOBJECT)?.to_ptr() as cl_mem {
            none if none.is_null() => (self.0, 0),
            parent => (parent, ask(memory::CL_MEM_OFFSET)?.to_size() as i64),
        };
        let place = if flags & memory::CL_MEM_USE_HOST_PTR == 0 {
            Place { allocation: parent.addr(), base }
        } else {
            let host = memory::get_mem_object_info(parent, memory::CL_MEM_HOST_PTR).named("clGetMemObjectInfo")?;
            // Without the tag that some processors keep in an address's top byte.
            Place { allocation: 0, base: (host.to_ptr() as usize as i64 & (i64::MAX >> 7)) + base }
        };
        Ok(Some(BufferInfo {
            raw: self.0,
            context: ask(memory::CL_MEM_CONTEXT)?.to_ptr() as cl_context,
            bytes: ask(memory::CL_MEM_SIZE)?.to_size(),
            is_buffer: ask(memory::CL_MEM_TYPE)?.to_uint() == memory::CL_MEM_OBJECT_BUFFER,
            place,
            flags,
        }))
    }
}

impl BufferInfo {
    /// The flag, if any, that rules out `access`.
    pub fn forbids(&self, access: Access) -> Option<&'static str> {
        use Access::*;
        let rules: [(u64, &str, &[Access]); 5] = [
            (memory::CL_MEM_READ_ONLY, "CL_MEM_READ_ONLY", &[Write, ReadWrite]),
            (memory::CL_MEM_WRITE_ONLY, "CL_MEM_WRITE_ONLY", &[Read, ReadWrite]),
            (memory::CL_MEM_HOST_READ_ONLY, "CL_MEM_HOST_READ_ONLY", &[HostWrite]),
            (memory::CL_MEM_HOST_WRITE_ONLY, "CL_MEM_HOST_WRITE_ONLY", &[HostRead]),
            (memory::CL_MEM_HOST_NO_ACCESS, "CL_MEM_HOST_NO_ACCESS", &[HostRead, HostWrite]),
        ];
        rules.iter().find(|(flag, _, barred)| self.flags & flag != 0 && barred.contains(&access)).map(|rule| rule.1)
    }
}
