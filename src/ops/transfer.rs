//! Floats to and from a half buffer.
//!
//! Only halves cross to the device, and the host converts one piece while the driver moves others. A processor can
//! reach the host's floats, so there a long transfer is a cast, which takes all cores and copies nothing.

use super::map::blas;
use crate::convert::{Isa, Rounding};
use crate::device::sys::{Access, Event, HostFloats, Queue, Staging, cl_event, cl_mem};
use crate::device::{Call, Profile};
use crate::error::Result;
use crate::view::{Memory, Region, Type, Vector};

/// Small enough to be in cache still when it is moved, and large enough to hide the cost of a command.
const PIECE: usize = 1 << 19;
const STAGES: usize = 4;
/// From this length on, the copy that a cast saves takes longer than its extra commands.
const LONG: usize = 1 << 16;
/// Intel's runtime copies host memory that is less aligned than its own buffers.
const ALIGNMENT: usize = 4096;

/// The device's side of a transfer.
pub struct Transfer<'a> {
    pub call: Call<'a>,
    /// Contiguous.
    pub halves: Vector,
    /// Whether a kernel may do the converting.
    pub may_cast: bool,
    pub wait_list: &'a [cl_event],
    pub with_event: bool,
}

impl<'a> Transfer<'a> {
    pub fn write(self, src: &[f32], mode: Rounding) -> Result<Option<Event>> {
        let (isa, Some(mut pipeline)) = (Isa::chosen()?, self.pipeline(Access::HostWrite, src)?) else {
            return self.only_wait();
        };
        let (staged, rest) = src.split_at(pipeline.len);
        self.cast(pipeline.len, HostFloats::Source(rest), mode)?;
        for (piece, floats) in staged.chunks(PIECE).enumerate() {
            isa.narrow(floats, pipeline.halves(piece, floats.len())?, mode);
            pipeline.start(piece)?;
        }
        pipeline.finish()
    }

    pub fn read(self, dst: &mut [f32]) -> Result<Option<Event>> {
        let (isa, Some(mut pipeline)) = (Isa::chosen()?, self.pipeline(Access::HostRead, dst)?) else {
            return self.only_wait();
        };
        let (staged, rest) = dst.split_at_mut(pipeline.len);
        self.cast(pipeline.len, HostFloats::Destination(rest), Rounding::Nearest)?;
        (0..STAGES).try_for_each(|piece| pipeline.start(piece))?;
        for (piece, floats) in staged.chunks_mut(PIECE).enumerate() {
            isa.widen(pipeline.halves(piece, floats.len())?, floats);
            pipeline.start(piece + STAGES)?;
        }
        pipeline.finish()
    }

    fn only_wait(self) -> Result<Option<Event>> {
        let event = self.call.submit(self.wait_list, self.with_event || !self.wait_list.is_empty())?;
        event.map(|event| event.wait().map(|()| event)).transpose()
    }

    /// Casts between `floats` and the halves from `start` on, and waits.
    fn cast(mut self, start: usize, floats: HostFloats, mode: Rounding) -> Result<()> {
        let (handle, len, written) = (self.call.handle(), floats.len(), matches!(floats, HostFloats::Destination(_)));
        if len == 0 {
            return Ok(());
        }
        floats.lend(handle.context(), handle.queue(), |buffer| {
            let (memory, buffer_bytes) = (Memory::Buffer(buffer), len * size_of::<f32>());
            let region = Region { name: "floats", memory, ty: Type::F32, offset: 0, buffer_bytes, written };
            let (floats, halves) = (region.vector(len as i64, 1)?, self.halves.after(start as i64));
            let (src, dst) = if written { (halves, floats) } else { (floats, halves) };
            blas::cast(&mut self.call, src, dst, mode)?;
            Ok(self.call.submit(self.wait_list, true)?.expect("an event was asked for"))
        })
    }

    /// For all of `floats`, or for those before the aligned ones that a cast takes. `None` if there are no floats.
    fn pipeline(&self, access: Access, floats: &[f32]) -> Result<Option<Pipeline<'a>>> {
        let (Memory::Buffer(buffer), [_, ..]) = (self.halves.memory(), floats) else { return Ok(None) };
        let is_cast = self.may_cast && self.call.is_on_processor() && self.call.profile() == Profile::Cpu;
        let len = match is_cast && floats.len() >= LONG {
            true => (ALIGNMENT - floats.as_ptr().addr() % ALIGNMENT) / size_of::<f32>(),
            false => floats.len(),
        };
        let stages =
            (0..len.div_ceil(PIECE).min(STAGES)).map(|_| Staging::new(len.min(PIECE))).collect::<Result<_>>()?;
        let (queue, first) = (self.call.handle().queue(), self.halves.first() as usize);
        Ok(Some(Pipeline { queue, target: (access, buffer), first, len, wait_list: self.wait_list, stages }))
    }
}

/// Moves `len` halves from element `first` on. Piece i passes through stage i mod `STAGES`.
struct Pipeline<'a> {
    queue: &'a Queue,
    target: (Access, cl_mem),
    first: usize,
    len: usize,
    wait_list: &'a [cl_event],
    stages: Vec<Staging>,
}

impl Pipeline<'_> {
    /// Waits until the piece's stage is the host's.
    fn halves(&mut self, piece: usize, len: usize) -> Result<&mut [u16]> {
        Ok(&mut self.stages[piece % STAGES].halves()?[..len])
    }

    /// Starts moving a piece, if there is one of that number.
    fn start(&mut self, piece: usize) -> Result<()> {
        let elements = self.first + piece * PIECE..self.first + ((piece + 1) * PIECE).min(self.len);
        if elements.is_empty() {
            return Ok(());
        }
        self.stages[piece % STAGES].start(self.queue, self.target, elements, self.wait_list)
    }

    /// Waits for everything, so that any one of the events stands for the whole.
    fn finish(self) -> Result<Option<Event>> {
        self.stages.into_iter().try_fold(None, |_, stage| stage.finish())
    }
}
