//! The OpenCL calls that halfcl makes, under small owning types.
//!
//! opencl3's own wrappers release what they never retained and panic when that fails, so only its raw calls are
//! used. Each type here holds exactly one reference; the constructors that take a caller's object are `unsafe`.

#[cfg(any(target_os = "android", all(test, target_os = "linux")))]
mod android;
mod caller;
mod devices;
mod host;

use std::ffi::CString;
use std::ptr::{null, null_mut};

use opencl3::context::context;
use opencl3::error_codes::error_text;
pub use opencl3::types::{cl_command_queue, cl_context, cl_event, cl_mem, cl_uint, cl_ulong};
use opencl3::types::{cl_device_id, cl_int, cl_kernel, cl_program};
use opencl3::{command_queue as queue, device, event, kernel, memory, program};

use crate::error::*;
pub use caller::{Access, BufferInfo, CallerBuffer, Place};
pub use devices::{Device, DeviceInfo};
pub use host::{HostFloats, Staging};

#[cfg(all(windows, target_arch = "x86"))]
compile_error!("32-bit Windows is not supported: OpenCL's functions are stdcall there, and cl3 calls them as cdecl");

/// The name of one of OpenCL's error codes.
pub fn status_name(status: cl_int) -> &'static str {
    error_text(status)
}

trait Named<T> {
    /// Says which call an error code came from.
    fn named(self, call: &str) -> Result<T>;
}

impl<T> Named<T> for std::result::Result<T, cl_int> {
    fn named(self, call: &str) -> Result<T> {
        self.map_err(|status| Error::new(status, format!("{call} failed with {} ({status})", error_text(status))))
    }
}

fn library() -> Result<&'static cl3::OpenClRuntime> {
    #[cfg(target_os = "android")]
    android::name_the_vendors_library();
    cl3::load_library().as_ref().map_err(|cause| {
        let advice = match std::env::consts::OS {
            "linux" => "install an OpenCL loader, such as Debian's ocl-icd-libopencl1",
            "android" => "the app's manifest needs <uses-native-library android:name=\"libOpenCL.so\" />",
            _ => "install a driver that has OpenCL",
        };
        Error::new(HALFCL_NO_OPENCL, format!("no OpenCL library ({cause}); {advice}"))
    })
}

macro_rules! owned {
    ($name:ident, $raw:ty, $release:path) => {
        #[derive(Debug)]
        pub struct $name($raw);

        // SAFETY: OpenCL objects may be used and released on any thread.
        unsafe impl Send for $name {}

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: the value holds one reference. If the release fails there is nobody to tell.
                let _ = unsafe { $release(self.0) };
            }
        }
    };
}

owned!(Context, cl_context, context::release_context);
owned!(Queue, cl_command_queue, queue::release_command_queue);
owned!(Buffer, cl_mem, memory::release_mem_object);
owned!(Program, cl_program, program::release_program);
owned!(Kernel, cl_kernel, kernel::release_kernel);
owned!(Event, cl_event, event::release_event);

// SAFETY: every OpenCL call but `clSetKernelArg` is thread-safe.
unsafe impl Sync for Context {}
// SAFETY: as for `Context`.
unsafe impl Sync for Queue {}
// SAFETY: as for `Context`.
unsafe impl Sync for Buffer {}

impl Context {
    pub fn new(device: Device) -> Result<Self> {
        let platform = device::get_device_info(device.0, device::CL_DEVICE_PLATFORM).named("clGetDeviceInfo")?;
        let properties = [context::CL_CONTEXT_PLATFORM, platform.to_ptr(), 0];
        context::create_context(&[device.0], properties.as_ptr(), None, null_mut()).named("clCreateContext").map(Self)
    }

    pub fn raw(&self) -> cl_context {
        self.0
    }
}

fn list(events: &[cl_event]) -> (cl_uint, *const cl_event) {
    (events.len() as cl_uint, if events.is_empty() { null() } else { events.as_ptr() })
}

impl Queue {
    /// A new in-order queue.
    pub fn new(context: &Context, device: Device) -> Result<Self> {
        // SAFETY: the context is live, and the driver checks that the device belongs to it.
        unsafe { queue::create_command_queue(context.0, device.0, 0) }.named("clCreateCommandQueue").map(Self)
    }

    /// # Safety
    /// `raw` is a live queue.
    pub unsafe fn retain(raw: cl_command_queue) -> Result<Self> {
        library()?;
        // SAFETY: the caller's promise.
        unsafe { queue::retain_command_queue(raw) }.named("clRetainCommandQueue")?;
        Ok(Self(raw))
    }

    pub fn raw(&self) -> cl_command_queue {
        self.0
    }

    /// The queue's context, its device, and whether it runs out of order.
    pub fn info(&self) -> Result<(Context, Device, bool)> {
        let ask = |what| queue::get_command_queue_info(self.0, what).named("clGetCommandQueueInfo");
        let device = Device(ask(queue::CL_QUEUE_DEVICE)?.to_ptr() as cl_device_id);
        let properties = ask(queue::CL_QUEUE_PROPERTIES)?.to_ulong();
        let context = ask(queue::CL_QUEUE_CONTEXT)?.to_ptr() as cl_context;
        // SAFETY: the queue keeps its context alive.
        unsafe { context::retain_context(context) }.named("clRetainContext")?;
        Ok((Context(context), device, properties & queue::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0))
    }

    /// How many references there are to the queue, this one included. Some drivers count those of its events too.
    pub fn references(&self) -> Result<u32> {
        Ok(queue::get_command_queue_info(self.0, queue::CL_QUEUE_REFERENCE_COUNT)
            .named("clGetCommandQueueInfo")?
            .to_uint())
    }

    pub fn flush(&self) -> Result<()> {
        queue::flush(self.0).named("clFlush")
    }

    pub fn finish(&self) -> Result<()> {
        queue::finish(self.0).named("clFinish")
    }

    /// Enqueues `kernel`, whose parameters are `buffers` and then one struct, over `groups` work-groups of
    /// `group` items. The buffers and events are the caller's, vouched for at the C boundary, or halfcl's own.
    pub fn launch(
        &self, kernel: &mut Kernel, [groups, group]: [usize; 2], (buffers, arguments): (&[cl_mem], &[u8]),
        after: &[cl_event], with_event: bool,
    ) -> Result<Option<Event>> {
        let values = buffers.iter().map(|buffer| (size_of::<cl_mem>(), (&raw const *buffer).cast()));
        for (index, (size, value)) in (0..).zip(values.chain([(arguments.len(), arguments.as_ptr().cast())])) {
            // SAFETY: `value` has `size` bytes, and `&mut` keeps other threads from this kernel.
            unsafe { kernel::set_kernel_arg(kernel.0, index, size, value) }.named("clSetKernelArg")?;
        }
        let (count, after) = list(after);
        let mut event = null_mut();
        let out = if with_event { &raw mut event } else { null_mut() };
        let items = groups * group;
        match library()?.clEnqueueNDRangeKernel(self.0, kernel.0, 1, null(), &items, &group, count, after, out) {
            Some(HALFCL_SUCCESS) => Ok(with_event.then(|| Event(event))),
            status => Err(status.unwrap_or(HALFCL_NO_OPENCL)).named("clEnqueueNDRangeKernel"),
        }
    }

    /// Waits for the queue's earlier work and returns the start of `buffer`.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &Buffer) -> Result<T> {
        let mut value = T::zeroed();
        self.read_into(buffer, std::slice::from_mut(&mut value))?;
        Ok(value)
    }

    /// The same, for as much as fills `items`.
    pub fn read_into<T: bytemuck::Pod>(&self, buffer: &Buffer, items: &mut [T]) -> Result<()> {
        let (bytes, to) = (size_of_val(items), items.as_mut_ptr().cast());
        // SAFETY: the read blocks, and `items` is plain data of that size.
        unsafe { queue::enqueue_read_buffer(self.0, buffer.0, 1, 0, bytes, to, 0, null()) }
            .named("clEnqueueReadBuffer")
            .map(|event| drop(Event(event)))
    }
}

impl Buffer {
    pub fn new(context: &Context, bytes: usize) -> Result<Self> {
        // SAFETY: there is no host pointer.
        unsafe { memory::create_buffer(context.0, memory::CL_MEM_READ_WRITE, bytes, null_mut()) }
            .named("clCreateBuffer")
            .map(Self)
    }

    pub fn holding<T: bytemuck::Pod>(context: &Context, items: &[T]) -> Result<Self> {
        let flags = memory::CL_MEM_READ_WRITE | memory::CL_MEM_COPY_HOST_PTR;
        // SAFETY: the driver only reads `items`, and only during the call.
        unsafe { memory::create_buffer(context.0, flags, size_of_val(items), items.as_ptr().cast_mut().cast()) }
            .named("clCreateBuffer")
            .map(Self)
    }

    pub fn raw(&self) -> cl_mem {
        self.0
    }
}

impl Program {
    pub fn from_source(context: &Context, device: Device, source: &str, options: &str) -> Result<Self> {
        let program = program::create_program_with_source(context.0, &[source]);
        Self(program.named("clCreateProgramWithSource")?).built(device, options)
    }

    /// `binary` must be intact: a damaged one crashes drivers.
    pub fn from_binary(context: &Context, device: Device, binary: &[u8], options: &str) -> Result<Self> {
        // SAFETY: the context is live, and the driver checks that the device belongs to it.
        let program = unsafe { program::create_program_with_binary(context.0, &[device.0], &[binary]) };
        Self(program.named("clCreateProgramWithBinary")?).built(device, options)
    }

    fn built(self, device: Device, options: &str) -> Result<Self> {
        let options = CString::new(options).expect("options are plain text");
        match program::build_program(self.0, &[device.0], &options, None, null_mut()).named("clBuildProgram") {
            Ok(()) => Ok(self),
            Err(mut error) => {
                if let Ok(log) = program::get_program_build_info(self.0, device.0, program::CL_PROGRAM_BUILD_LOG) {
                    error.message += &format!("; its log:\n{}", String::from(log));
                }
                Err(error)
            }
        }
    }

    /// The binary for the one device that the program was built for.
    pub fn binary(&self) -> Result<Option<Vec<u8>>> {
        let all = program::get_program_info(self.0, program::CL_PROGRAM_BINARIES).named("clGetProgramInfo")?;
        let mut built = all.to_vec_vec_uchar().into_iter().filter(|binary| !binary.is_empty());
        Ok(built.next().filter(|_| built.next().is_none()))
    }

    /// The kernel keeps the program alive.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = CString::new(name).expect("kernel names are plain text");
        kernel::create_kernel(self.0, &name).named("clCreateKernel").map(Kernel)
    }
}

impl Kernel {
    /// The largest work-group that this kernel, as compiled, can run.
    pub fn max_group(&self, device: Device) -> Result<usize> {
        let size = kernel::get_kernel_work_group_info(self.0, device.0, kernel::CL_KERNEL_WORK_GROUP_SIZE);
        Ok(size.named("clGetKernelWorkGroupInfo")?.to_size())
    }
}

impl Event {
    pub fn raw(&self) -> cl_event {
        self.0
    }

    /// Hands the reference over.
    pub fn into_raw(self) -> cl_event {
        std::mem::ManuallyDrop::new(self).0
    }

    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: `self` keeps the event alive.
        unsafe { event::retain_event(self.0) }.named("clRetainEvent")?;
        Ok(Self(self.0))
    }

    pub fn stages_left(&self) -> Result<i32> {
        stages_left(self.0)
    }

    pub fn wait(&self) -> Result<()> {
        event::wait_for_events(&[self.0]).named("clWaitForEvents")
    }
}

/// How many stages a command is from done: 0 when complete, negative if it failed. The event is halfcl's own, or the
/// caller's, vouched for at the C boundary.
pub(super) fn stages_left(of: cl_event) -> Result<i32> {
    Ok(event::get_event_info(of, event::CL_EVENT_COMMAND_EXECUTION_STATUS).named("clGetEventInfo")?.to_int())
}
