//! The two routines that move floats between the host and a half buffer. They submit by themselves, and wait.

use super::arguments::*;
use super::operand::*;
use crate::convert::Rounding;
use crate::device::Call;
use crate::device::sys::{Event, cl_event};
use crate::error::Result;
use crate::ops::transfer::Transfer;

/// What a transfer takes from its caller besides the data.
pub struct Blocking<'a> {
    pub call: Call<'a>,
    pub wait_list: &'a [cl_event],
    pub with_event: bool,
    /// Whether the caller traps floating-point exceptions, and so a CPU runtime's threads may too.
    pub has_traps: bool,
}

impl<'a> Blocking<'a> {
    pub fn write_floats(self, src: &[f32], dst: At, mode: Rounding) -> Result<Option<Event>> {
        self.transfer("dst", [Access::HostWrite, Write], src.len(), dst)?.write(src, mode)
    }

    pub fn read_floats(self, src: At, dst: &mut [f32]) -> Result<Option<Event>> {
        self.transfer("src", [Access::HostRead, Read], dst.len(), src)?.read(dst)
    }

    fn transfer(self, name: &'static str, [by_host, by_kernel]: [Access; 2], n: usize, at: At) -> Result<Transfer<'a>> {
        let Self { call, wait_list, with_event, has_traps } = self;
        let halves = region(&call, (name, by_host), (F16, at))?.view.vector(size("n", n)?, 1)?;
        // A float too large for a half raises an exception, which is masked only on the calling thread.
        let may_cast = !has_traps && at.buffer.info()?.is_some_and(|info| info.forbids(by_kernel).is_none());
        Ok(Transfer { call, halves, may_cast, wait_list, with_event })
    }
}
