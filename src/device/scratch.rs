//! A handle's scratch memory, in slots that are each lent to one call at a time.
//!
//! A call may take a busy slot by waiting for its last user. That is harmless unless the user is held back by an event
//! that the call does not wait for itself: the program may be about to set that event only after the call is done.

use std::collections::VecDeque;

use super::sys::{Buffer, Context, Event, cl_event, stages_left};
use crate::error::Result;

const MIN_BYTES: usize = 64 << 10;
/// Only the unknowns of a huge solve or in-place product need more. Such a slot goes once it is found idle.
const KEPT_BYTES: usize = 64 << 20;
/// With this much in slots, a call waits for one that is held back rather than add another.
const LIMIT_BYTES: usize = 256 << 20;
/// How many calls on an out-of-order queue run side by side, and so how many idle slots are kept.
const SIDE_BY_SIDE: usize = 4;

pub struct Slot {
    pub buffer: Buffer,
    pub counter: Buffer,
    bytes: usize,
    /// The last launch that uses the slot. An in-order queue's order keeps the users apart, so there only an oversized
    /// slot has one.
    pub last_use: Option<Event>,
    /// Whether that launch had to wait for an event of the caller's.
    is_held_back: bool,
}

impl Slot {
    pub fn is_oversized(&self) -> bool {
        self.bytes > KEPT_BYTES
    }

    fn is_idle(&self) -> bool {
        self.last_use.is_none()
    }
}

pub struct Pool {
    /// Most recently used last.
    slots: VecDeque<Slot>,
    out_of_order: bool,
    max_buffer_bytes: usize,
}

impl Pool {
    pub fn new(out_of_order: bool, max_buffer_bytes: usize) -> Self {
        Self { slots: VecDeque::new(), out_of_order, max_buffer_bytes }
    }

    /// Lends a slot of at least `bytes` to a call that waits for `wait_list`. On an out-of-order queue, the call has
    /// to wait for the slot's `last_use` too.
    pub fn lend(&mut self, context: &Context, bytes: usize, wait_list: &[cl_event]) -> Result<&mut Slot> {
        let mut is_held_back = false;
        for &event in wait_list.iter().filter(|_| self.out_of_order) {
            is_held_back = is_held_back || stages_left(event)? != 0;
        }
        let size = self.size_for(bytes);
        let has_room = |pool: &Self| pool.slots.iter().map(|slot| slot.bytes).sum::<usize>() + size <= LIMIT_BYTES;
        // Of thousands of queued calls, the oldest end first and the newest are the likeliest to have gone ahead.
        self.poll(if has_room(self) { SIDE_BY_SIDE } else { usize::MAX })?;
        self.trim(bytes);

        let fitting = || self.slots.iter().enumerate().filter(|(_, slot)| slot.bytes >= bytes);
        let is_awaited = |slot: &Slot| slot.last_use.as_ref().is_none_or(|event| wait_list.contains(&event.raw()));
        let has_room = has_room(self);
        let may_add = has_room && self.out_of_order && self.slots.len() < SIDE_BY_SIDE;
        let chosen = fitting()
            .rfind(|(_, slot)| is_awaited(slot))
            .or_else(|| fitting().find(|(_, slot)| !may_add && !slot.is_held_back))
            .or_else(|| fitting().find(|_| !has_room));
        let mut slot = match chosen.map(|(index, _)| index) {
            Some(index) => self.slots.remove(index).expect("the slot was just found"),
            None => {
                let (buffer, counter) = (Buffer::new(context, size)?, Buffer::holding(context, &[0u32])?);
                Slot { buffer, counter, bytes: size, last_use: None, is_held_back: false }
            }
        };
        slot.is_held_back |= is_held_back;
        self.slots.push_back(slot);
        Ok(self.slots.back_mut().expect("the slot was just added"))
    }

    /// The size of a new slot. A slot that is outgrown lives on until its launches are done, and doubling bounds how
    /// many of those there can be.
    fn size_for(&self, bytes: usize) -> usize {
        let rounded = if bytes < KEPT_BYTES / 4 { bytes.next_power_of_two() } else { bytes.next_multiple_of(4 << 20) };
        let doubled = match self.slots.iter().map(|slot| slot.bytes).max() {
            Some(largest) if largest < bytes => 2 * largest,
            _ => MIN_BYTES,
        };
        let ceiling = if bytes <= KEPT_BYTES { KEPT_BYTES } else { usize::MAX };
        rounded.max(doubled).min(ceiling).min(self.max_buffer_bytes).max(bytes)
    }

    pub fn release_idle(&mut self) -> Result<()> {
        self.poll(usize::MAX)?;
        self.slots.retain(|slot| !slot.is_idle());
        Ok(())
    }

    /// Finds out which of the `depth` oldest and the `depth` newest slots have become idle.
    fn poll(&mut self, depth: usize) -> Result<()> {
        let newest = self.slots.len().saturating_sub(depth);
        for index in (0..self.slots.len()).rev().filter(|&index| index < depth || index >= newest) {
            let slot = &mut self.slots[index];
            match slot.last_use.as_ref().map_or(Ok(0), Event::stages_left)? {
                0 => (slot.last_use, slot.is_held_back) = (None, false),
                // Its counter may be left dirty, and drivers hang or crash on a launch behind a failed event.
                ..0 => drop(self.slots.remove(index)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Lets go of the idle slots that are too small for `bytes`, needlessly oversized, or too many.
    fn trim(&mut self, bytes: usize) {
        let mut idle = 0;
        self.slots.retain(|slot| {
            let suits = slot.bytes >= bytes && slot.is_oversized() == (bytes > KEPT_BYTES);
            idle += usize::from(slot.is_idle() && suits);
            !slot.is_idle() || (suits && idle <= SIDE_BY_SIDE)
        });
    }
}
