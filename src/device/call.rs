//! One routine's work. Engines record launches here and nothing is enqueued until [`Call::submit`], so whatever
//! fails before that has changed nothing.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;

use bytemuck::Pod;

use super::scratch::Slot;
use super::sys::{Access, Buffer, BufferInfo, Event, cl_event, cl_mem};
use super::{Handle, Kernel, Profile, Program, Source, cl_file, lock};
use crate::error::*;
use crate::view::{Layout, Matrix, Memory, Region, Type, round_up};

/// Carries the wait list and the event of a call that has nothing to do. A marker would not serve: on PoCL's
/// out-of-order queues it also waits for unrelated commands.
static NOTHING: Source = Source { kernel: "nothing", declarations: &[], files: &[cl_file!("device/nothing.cl")] };

const MAX_BUFFERS: usize = 9;

struct Launch {
    kernel: Arc<Kernel>,
    groups: usize,
    memory: Range<usize>,
    arguments: Range<usize>,
}

pub struct Call<'a> {
    handle: &'a Handle,
    launches: Vec<Launch>,
    memory: Vec<Memory>,
    arguments: Vec<u8>,
    /// Buffers of halfcl's that the launches refer to.
    kept: Vec<Arc<Buffer>>,
    scratch_in_use: usize,
    scratch_needed: usize,
    heeds_access_flags: bool,
    has_aligned_buffers: Cell<bool>,
}

impl<'a> Call<'a> {
    pub fn new(handle: &'a Handle) -> Self {
        let (launches, memory, arguments, kept) = Default::default();
        Self {
            handle,
            launches,
            memory,
            arguments,
            kept,
            scratch_in_use: 0,
            scratch_needed: 0,
            heeds_access_flags: true,
            has_aligned_buffers: Cell::new(true),
        }
    }

    /// Takes buffers whatever their flags say of kernels' access. OpenCL leaves such a use undefined, but drivers
    /// allow it and CLBlast does not look.
    pub fn ignoring_access_flags(self) -> Self {
        Self { heeds_access_flags: false, ..self }
    }

    pub fn handle(&self) -> &'a Handle {
        self.handle
    }

    pub fn profile(&self) -> Profile {
        self.handle.programs.profile
    }

    pub fn is_on_processor(&self) -> bool {
        self.handle.programs.info.is_cpu
    }

    /// Intel's GPUs give an item 128 registers, addresses included. The others give it twice as many.
    pub fn has_few_registers(&self) -> bool {
        let info = &self.handle.programs.info;
        info.is_gpu && info.vendor_id == 0x8086
    }

    pub fn compute_units(&self) -> i64 {
        self.handle.programs.info.compute_units
    }

    /// Checks a caller's buffer, described by `info`, for this call's context and for `access`.
    pub fn admit(&self, name: &'static str, info: &BufferInfo, access: Access) -> Result<()> {
        if info.context != self.handle.context().raw() {
            return Err(Error::about(name, HALFCL_WRONG_CONTEXT, " belongs to another context than the queue"));
        }
        if !info.is_buffer {
            return Err(Error::about(name, HALFCL_BUFFER_ACCESS, " is an image or a pipe, not a buffer"));
        }
        if info.place.base % 16 != 0 {
            self.has_aligned_buffers.set(false);
        }
        info.forbids(access).filter(|_| self.heeds_access_flags).map_or(Ok(()), |flag| {
            Err(Error::about(name, HALFCL_BUFFER_ACCESS, format_args!(" is {flag}, which rules out this use")))
        })
    }

    /// Whether every buffer so far starts on a 16-byte word. Only one on the caller's own memory may not.
    pub fn has_aligned_buffers(&self) -> bool {
        self.has_aligned_buffers.get()
    }

    /// `program` gets the items in a work-group, for a kernel whose other sizes depend on that.
    pub fn kernel(&self, program: impl Fn(i64) -> Program) -> Result<Arc<Kernel>> {
        self.handle.programs.kernel(|group| match self.profile() {
            Profile::Cpu => program(group),
            Profile::Gpu => program(group).and("ALIGNED_BUFFERS", self.has_aligned_buffers()),
        })
    }

    /// A constant table, filled at its first use on this context.
    pub fn table(&mut self, name: &'static str, fill: impl FnOnce() -> Vec<u16>) -> Result<Memory> {
        let table = self.handle.programs.table(name, fill)?;
        Ok(self.keep(table))
    }

    /// A copy of `items` on the device, for this call alone.
    pub fn upload<T: Pod>(&mut self, items: &[T]) -> Result<Memory> {
        let buffer = Buffer::holding(self.handle.context(), items)?;
        Ok(self.keep(Arc::new(buffer)))
    }

    /// Room for `len` elements, for this call alone and beside its scratch.
    pub fn temporary(&mut self, ty: Type, len: i64) -> Result<Region> {
        let buffer_bytes = (len * ty.bytes()) as usize;
        let memory = self.keep(Arc::new(Buffer::new(self.handle.context(), buffer_bytes)?));
        Ok(Region { name: "temporary", memory, ty, offset: 0, buffer_bytes, written: true })
    }

    fn keep(&mut self, buffer: Arc<Buffer>) -> Memory {
        let memory = Memory::Buffer(buffer.raw());
        self.kept.push(buffer);
        memory
    }

    /// Sets aside `len` elements of scratch, starting on a cache line, until the enclosing [`Self::scope`] ends.
    pub fn scratch(&mut self, ty: Type, len: i64) -> Region {
        let start = self.scratch_in_use;
        self.scratch_in_use += round_up(len * ty.bytes(), 128) as usize;
        self.scratch_needed = self.scratch_needed.max(self.scratch_in_use);
        let (offset, buffer_bytes) = (start / ty.bytes() as usize, self.scratch_in_use);
        Region { name: "scratch", memory: Memory::Scratch, ty, offset, buffer_bytes, written: true }
    }

    /// `count` row-major matrices in scratch. Long rows start on a cache line.
    pub fn scratch_matrices(&mut self, ty: Type, [rows, cols]: [i64; 2], count: i64) -> Result<Matrix> {
        // An odd number of cache lines keeps the rows out of each other's cache sets.
        let line = 64 / ty.bytes();
        let ld = if cols > 2 * line { round_up(cols, line) | line } else { cols };
        let region = self.scratch(ty, count * rows * ld);
        region.matrices(Layout::RowMajor, [rows, cols], ld as usize, (rows * ld) as usize, count)
    }

    /// Frees the scratch that `work` set aside. Launches run one after another, so later ones may use it again.
    pub fn scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.scratch_in_use;
        let result = work(self);
        self.scratch_in_use = before;
        result
    }

    /// Records a launch, to run after those recorded so far. A kernel takes pointers and then one struct.
    pub fn launch(&mut self, kernel: &Arc<Kernel>, groups: i64, memory: &[Memory], arguments: &impl Pod) {
        assert!(groups > 0 && memory.len() <= MAX_BUFFERS);
        let starts = (self.memory.len(), self.arguments.len());
        self.memory.extend_from_slice(memory);
        self.arguments.extend_from_slice(bytemuck::bytes_of(arguments));
        let (memory, arguments) = (starts.0..self.memory.len(), starts.1..self.arguments.len());
        self.launches.push(Launch { kernel: kernel.clone(), groups: groups as usize, memory, arguments });
    }

    /// Enqueues the launches after `wait_list`, and returns an event for them all if one is wanted.
    pub fn submit(mut self, wait_list: &[cl_event], with_event: bool) -> Result<Option<Event>> {
        if self.launches.is_empty() && (with_event || !wait_list.is_empty()) {
            self.launch(&self.handle.programs.kernel(|_| NOTHING.with(&[]))?, 1, &[], &0i64);
        }
        if self.scratch_needed == 0 {
            return self.enqueue(wait_list, with_event, None);
        }
        // Held throughout, so that on an in-order queue no other call's launches come between these.
        let mut pool = lock(&self.handle.scratch);
        let slot = pool.lend(self.handle.context(), self.scratch_needed, wait_list)?;
        match slot.last_use.as_ref().map(Event::raw).filter(|_| self.handle.out_of_order) {
            Some(last_use) => self.enqueue(&[wait_list, &[last_use]].concat(), with_event, Some(slot)),
            None => self.enqueue(wait_list, with_event, Some(slot)),
        }
    }

    fn enqueue(&self, wait_list: &[cl_event], with_event: bool, slot: Option<&mut Slot>) -> Result<Option<Event>> {
        let Handle { queue, out_of_order, .. } = self.handle;
        let is_tracked = *out_of_order || slot.as_ref().is_some_and(|slot| slot.is_oversized());
        let lent = slot.as_ref().map_or([null_mut(); 2], |slot| [slot.buffer.raw(), slot.counter.raw()]);
        let resolve = |memory: &Memory| match *memory {
            Memory::None => null_mut(),
            Memory::Buffer(buffer) => buffer,
            Memory::Scratch => lent[0],
            Memory::Counter => lent[1],
        };
        let mut last: Option<Event> = None;
        let outcome = self.launches.iter().enumerate().try_for_each(|(index, launch)| {
            let mut buffers: [cl_mem; MAX_BUFFERS] = [null_mut(); MAX_BUFFERS];
            buffers.iter_mut().zip(&self.memory[launch.memory.clone()]).for_each(|(to, from)| *to = resolve(from));
            let arguments = (&buffers[..launch.memory.len()], &self.arguments[launch.arguments.clone()]);
            let previous = last.as_ref().map(Event::raw);
            let after = if index == 0 { wait_list } else { previous.as_slice() };
            let with_event = *out_of_order || ((with_event || is_tracked) && index + 1 == self.launches.len());
            let range = [launch.groups, launch.kernel.group as usize];
            last = queue.launch(&mut lock(&launch.kernel.raw), range, arguments, after, with_event)?;
            Ok(())
        });
        match (slot, last) {
            // Also after a failure: the launches before it still use the scratch.
            (Some(slot), Some(last)) if is_tracked => {
                let last = slot.last_use.insert(last);
                outcome.and_then(|()| with_event.then(|| last.try_clone()).transpose())
            }
            (_, last) => outcome.map(|()| last.filter(|_| with_event)),
        }
    }
}
