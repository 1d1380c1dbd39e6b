//! The host's way to a buffer's halves, through memory of its own.
//!
//! A mapping would save a copy on a processor, but no kernel may use any part of a buffer that is mapped for writing,
//! and on PoCL two threads that map one region unmap each other's.

use std::ops::Range;

use opencl3::command_queue as queue;

use super::{Access, Event, Named, Queue, cl_event, cl_mem, list};
use crate::error::*;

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
        let ended = |event: &Event| event.wait().is_ok() || matches!(event.stages_left(), Ok(..=0));
        if !self.last_move.as_ref().is_none_or(ended) {
            // The driver cannot say that it is done with the memory, so it keeps it.
            std::mem::forget(std::mem::take(&mut self.halves));
        }
    }
}
