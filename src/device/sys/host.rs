//! The host's two ways to a buffer's halves: in place, or through memory of its own.

use std::ops::Range;
use std::ptr::null_mut;

use opencl3::{command_queue as queue, memory};

use super::{Access, Event, Named, Queue, cl_event, cl_mem, list};
use crate::error::*;

/// Maps `elements` of the buffer for a `HostWrite` or a `HostRead`, lets `work` at them, and waits until they are the
/// device's again.
pub fn with_mapped(
    on: &Queue, (access, buffer): (Access, cl_mem), elements: Range<usize>, after: &[cl_event],
    work: impl FnOnce(&mut [u16]),
) -> Result<Event> {
    let flags = if access == Access::HostWrite { memory::CL_MAP_WRITE_INVALIDATE_REGION } else { memory::CL_MAP_READ };
    let ((count, after), offset, size, mut host) = (list(after), 2 * elements.start, 2 * elements.len(), null_mut());
    // Not a blocking map: on PoCL that also waits for every unrelated command of an out-of-order queue.
    // SAFETY: the buffer and the events are the caller's, vouched for at the C boundary.
    let mapped = unsafe { queue::enqueue_map_buffer(on.0, buffer, 0, flags, offset, size, &mut host, count, after) };
    let mapped = Event(mapped.named("clEnqueueMapBuffer")?);
    // SAFETY: `host` is the mapping that was just enqueued, and the unmap waits for it.
    let unmap = || unsafe { queue::enqueue_unmap_mem_object(on.0, buffer, host, 1, &mapped.0) }.map(Event);
    if let Err(error) = mapped.wait() {
        // Drivers hang or crash on a command behind a failed one.
        if matches!(mapped.stages_left(), Ok(0..)) {
            let _ = unmap();
        }
        return Err(error);
    }
    let halves = host.cast::<u16>();
    if halves.is_aligned() {
        // SAFETY: the map is complete, so these halves are the host's until the unmap.
        work(unsafe { std::slice::from_raw_parts_mut(halves, elements.len()) });
    }
    let event = unmap().named("clEnqueueUnmapMemObject")?;
    event.wait()?;
    let misaligned = || Error::new(HALFCL_MISALIGNED, "the buffer's host memory is not aligned to 2 bytes");
    halves.is_aligned().then_some(event).ok_or_else(misaligned)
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
        let ended = |event: &Event| event.wait().is_ok() || matches!(event.stages_left(), Ok(..=0));
        if !self.last_move.as_ref().is_none_or(ended) {
            // The driver cannot say that it is done with the memory, so it keeps it.
            std::mem::forget(std::mem::take(&mut self.halves));
        }
    }
}
