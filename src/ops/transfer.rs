//! Floats to and from a half buffer. Only halves cross to the device, and the host converts one piece while the
//! driver moves others.

use crate::convert::{Isa, Rounding};
use crate::device::Call;
use crate::device::sys::{Access, Event, Staging, cl_event};
use crate::error::Result;
use crate::view::{Memory, Vector};

/// Small enough to be in cache still when it is moved, and large enough to hide the cost of a command.
const PIECE: usize = 1 << 19;
const STAGES: usize = 4;

/// Piece i passes through stage i mod `STAGES`.
struct Pipeline<'a> {
    call: Call<'a>,
    device: Vector,
    wait_list: &'a [cl_event],
    stages: Vec<Staging>,
}

impl<'a> Pipeline<'a> {
    fn new(call: Call<'a>, device: Vector, wait_list: &'a [cl_event]) -> Result<Self> {
        let len = device.len as usize;
        let stages = (0..len.div_ceil(PIECE).min(STAGES)).map(|_| Staging::new(len.min(PIECE)));
        Ok(Self { call, device, wait_list, stages: stages.collect::<Result<_>>()? })
    }

    /// Starts moving a piece, if there is one of that number.
    fn start(&mut self, piece: usize, access: Access) -> Result<()> {
        let first = self.device.first as usize;
        let elements = first + piece * PIECE..first + ((piece + 1) * PIECE).min(self.device.len as usize);
        match self.device.memory {
            Memory::Buffer(buffer) if !elements.is_empty() => self.stages[piece % STAGES].start(
                self.call.handle().queue(),
                (access, buffer),
                elements,
                self.wait_list,
            ),
            _ => Ok(()),
        }
    }

    /// Waits for everything, so that any one of the events stands for the whole.
    fn finish(self, with_event: bool) -> Result<Option<Event>> {
        if self.stages.is_empty() {
            let event = self.call.submit(self.wait_list, with_event || !self.wait_list.is_empty())?;
            return event.map(|event| event.wait().map(|()| event)).transpose();
        }
        self.stages.into_iter().try_fold(None, |_, stage| stage.finish())
    }
}

pub fn write_floats(
    call: Call, (src, mode): (&[f32], Rounding), dst: Vector, wait_list: &[cl_event], with_event: bool,
) -> Result<Option<Event>> {
    let isa = Isa::chosen()?;
    let mut pipeline = Pipeline::new(call, dst, wait_list)?;
    for (piece, floats) in src.chunks(PIECE).enumerate() {
        isa.narrow(floats, &mut pipeline.stages[piece % STAGES].halves()?[..floats.len()], mode);
        pipeline.start(piece, Access::HostWrite)?;
    }
    pipeline.finish(with_event)
}

pub fn read_floats(
    call: Call, src: Vector, dst: &mut [f32], wait_list: &[cl_event], with_event: bool,
) -> Result<Option<Event>> {
    let isa = Isa::chosen()?;
    let mut pipeline = Pipeline::new(call, src, wait_list)?;
    (0..STAGES).try_for_each(|piece| pipeline.start(piece, Access::HostRead))?;
    for (piece, floats) in dst.chunks_mut(PIECE).enumerate() {
        isa.widen(&pipeline.stages[piece % STAGES].halves()?[..floats.len()], floats);
        pipeline.start(piece + STAGES, Access::HostRead)?;
    }
    pipeline.finish(with_event)
}
