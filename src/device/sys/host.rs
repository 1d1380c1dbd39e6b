//! The host's two ways to a buffer's halves: through memory of its own, or by lending its floats to a kernel.
//!
//! Neither maps the caller's buffer. No kernel may use any part of a buffer that is mapped for writing, and on PoCL
//! two threads that map one region unmap each other's.

use std::ops::Range;
use std::ptr::{null, null_mut};

use opencl3::{command_queue as queue, memory};

use super::{Access, Buffer, Context, Event, Named, Queue, cl_event, cl_mem, list};
use crate::error::*;

/// Waits, and tells whether the command is known to be over, for better or worse.
fn comes_to_an_end(event: &Event) -> bool {
    event.wait().is_ok() || matches!(event.stages_left(), Ok(..=0))
}

/// Floats on the host that a kernel reads or writes.
pub enum HostFloats<'a> {
    Source(&'a [f32]),
    Destination(&'a mut [f32]),
}

impl HostFloats<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Source(floats) => floats.len(),
            Self::Destination(floats) => floats.len(),
        }
    }

    /// Gives `enqueue` the floats as a buffer for one launch, and waits until they are the host's again.
    pub fn lend(self, context: &Context, on: &Queue, enqueue: impl FnOnce(cl_mem) -> Result<Event>) -> Result<()> {
        let bytes = self.len() * size_of::<f32>();
        let (access, host) = match self {
            Self::Source(floats) => (memory::CL_MEM_READ_ONLY, floats.as_ptr().cast_mut().cast()),
            Self::Destination(floats) => (memory::CL_MEM_READ_WRITE, floats.as_mut_ptr().cast()),
        };
        // SAFETY: the floats are borrowed until the commands on them have ended, and a source is never written.
        let buffer = unsafe { memory::create_buffer(context.0, access | memory::CL_MEM_USE_HOST_PTR, bytes, host) };
        let buffer = Buffer(buffer.named("clCreateBuffer")?);
        let wait = |event: Event| {
            event.wait().inspect_err(|_| {
                if !comes_to_an_end(&event) {
                    let _ = on.finish();
                }
            })
        };
        wait(enqueue(buffer.0)?)?;
        if access == memory::CL_MEM_READ_ONLY {
            return Ok(());
        }
        // A driver may have worked on a copy, which a mapping brings back. Reading the buffer into its own memory
        // would too, but Intel's runtime then copies in any case. A blocking map waits for the whole queue on PoCL.
        let (mut mapped, reading) = (null_mut(), memory::CL_MAP_READ);
        // SAFETY: as above, and nobody else knows the buffer.
        unsafe {
            let map = queue::enqueue_map_buffer(on.0, buffer.0, 0, reading, 0, bytes, &mut mapped, 0, null());
            let outcome = wait(Event(map.named("clEnqueueMapBuffer")?));
            let unmap = queue::enqueue_unmap_mem_object(on.0, buffer.0, mapped, 0, null());
            wait(Event(unmap.named("clEnqueueUnmapMemObject")?)).and(outcome)
        }
    }
}

/// Halves on the host that the driver moves to or from a buffer in the background.
pub struct Staging {
    halves: Vec<u16>,
    /// While this is unfinished, the halves are the driver's.
    last_move: Option<Event>,
}

impl Staging {
    pub fn new(len: usize) -> Result<Self> {
        let mut halves = reserve(len)?;
        halves.resize(len, 0);
        Ok(Self { halves, last_move: None })
    }

    /// Waits until the halves are the host's.
    pub fn halves(&mut self) -> Result<&mut [u16]> {
        self.last_move.as_ref().map_or(Ok(()), Event::wait)?;
        Ok(&mut self.halves)
    }

    /// Starts a `HostWrite` or `HostRead` of `elements` of the buffer, from or to the first halves here.
    pub fn start(
        &mut self, on: &Queue, (access, buffer): (Access, cl_mem), elements: Range<usize>, after: &[cl_event],
    ) -> Result<()> {
        let host = self.halves()?[..elements.len()].as_mut_ptr().cast();
        let ((count, after), offset, size) = (list(after), 2 * elements.start, 2 * elements.len());
        // SAFETY: `halves` and `drop` wait for the event before the memory is touched or freed.
        let event = unsafe {
            if access == Access::HostWrite {
                queue::enqueue_write_buffer(on.0, buffer, 0, offset, size, host, count, after)
                    .named("clEnqueueWriteBuffer")
            } else {
                queue::enqueue_read_buffer(on.0, buffer, 0, offset, size, host, count, after)
                    .named("clEnqueueReadBuffer")
            }
        };
        self.last_move = Some(Event(event?));
        on.flush()
    }

    /// Waits for the last move, and returns its event.
    pub fn finish(mut self) -> Result<Option<Event>> {
        self.halves()?;
        Ok(self.last_move.take())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if !self.last_move.as_ref().is_none_or(comes_to_an_end) {
            // The driver cannot say that it is done with the memory, so it keeps it.
            std::mem::forget(std::mem::take(&mut self.halves));
        }
    }
}
