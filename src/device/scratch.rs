//! A handle's scratch memory, lent to one call at a time.

use super::sys::{Buffer, Context, Event};
use crate::error::Result;

/// How many calls on an out-of-order queue can hold scratch at once.
const SLOTS: usize = 4;
const MIN_BYTES: usize = 64 << 10;
/// Only the unknowns of a huge solve or in-place product need more, and that memory is not kept.
const KEPT_BYTES: usize = 64 << 20;

pub struct Slot {
    pub buffer: Buffer,
    pub counter: Buffer,
    bytes: usize,
    /// The last launch that uses the slot. An in-order queue needs none: its order keeps the users apart.
    pub last_use: Option<Event>,
}

/// The slots, most recently used last.
#[derive(Default)]
pub struct Pool(Vec<Slot>);

impl Pool {
    /// Lends a slot of at least `bytes`. The borrower's first launch has to wait for its `last_use`.
    pub fn lend(&mut self, context: &Context, bytes: usize) -> Result<&mut Slot> {
        let index = self.choose(context)?;
        self.0[index..].rotate_left(1);
        let slot = self.0.last_mut().expect("a slot was chosen");
        if slot.bytes < bytes {
            // Doubling bounds how often a growing job allocates.
            let size = if bytes < KEPT_BYTES / 4 { bytes.next_power_of_two() } else { bytes.next_multiple_of(4 << 20) };
            (slot.buffer, slot.bytes) = (Buffer::new(context, size)?, size);
        }
        Ok(slot)
    }

    /// An idle slot, else a new one, else the one that is nearest to idle.
    fn choose(&mut self, context: &Context) -> Result<usize> {
        let mut nearest: Option<(i32, usize)> = None;
        for index in (0..self.0.len()).rev() {
            let stages = self.0[index].last_use.as_ref().map_or(Ok(0), Event::stages_left)?;
            if stages == 0 {
                self.0[index].last_use = None;
                return Ok(index);
            }
            if stages < 0 {
                // Its counter may be left dirty, and drivers hang or crash on a launch behind a failed event.
                self.0.remove(index);
                return self.choose(context);
            }
            if nearest.is_none_or(|(fewest, _)| stages < fewest) {
                nearest = Some((stages, index));
            }
        }
        if let Some((_, index)) = nearest.filter(|_| self.0.len() == SLOTS) {
            return Ok(index);
        }
        let (buffer, counter) = (Buffer::new(context, MIN_BYTES)?, Buffer::holding(context, &[0u32])?);
        self.0.push(Slot { buffer, counter, bytes: MIN_BYTES, last_use: None });
        Ok(self.0.len() - 1)
    }

    /// Lets go of oversized slots. OpenCL frees them when their launches are done.
    pub fn trim(&mut self) {
        self.0.retain(|slot| slot.bytes <= KEPT_BYTES);
    }
}
