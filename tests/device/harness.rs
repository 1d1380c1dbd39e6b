//! A handle for each profile, buffers, and a short way to call an export.

use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use bytemuck::Pod;
use cl3::{command_queue, device, memory};
use halfcl::ffi::*;
use halfcl::{Profile, Settings};

pub const F16: halfcl_type = HALFCL_F16;
pub const BF16: halfcl_type = HALFCL_BF16;
pub const F32: halfcl_type = HALFCL_F32;
pub const ROWS: halfcl_layout = HALFCL_ROW_MAJOR;
pub const PLAIN: halfcl_transpose = HALFCL_NO_TRANS;

/// Calls an export with no events and gives its status. `[x]` stands for an operand's buffer, offset and increment
/// or leading dimension, and `{x}` for its buffer and offset.
macro_rules! status {
    (@ $f:ident ($($done:expr,)*)) => { unsafe { $f($($done,)* 0, std::ptr::null(), std::ptr::null_mut()) } };
    (@ $f:ident ($($done:expr,)*) [$x:expr] $(, $($rest:tt)*)?) => {
        status!(@ $f ($($done,)* $x.buffer.0, $x.offset, $x.step as _,) $($($rest)*)?)
    };
    (@ $f:ident ($($done:expr,)*) {$x:expr} $(, $($rest:tt)*)?) => {
        status!(@ $f ($($done,)* $x.buffer.0, $x.offset,) $($($rest)*)?)
    };
    (@ $f:ident ($($done:expr,)*) $x:expr $(, $($rest:tt)*)?) => { status!(@ $f ($($done,)* $x,) $($($rest)*)?) };
    ($d:expr, $f:ident($($arguments:tt)*)) => { status!(@ $f ($d.handle_for_call(),) $($arguments)*) };
}

/// The same, for a call that has to succeed.
macro_rules! run {
    ($($call:tt)*) => { assert_eq!(status!($($call)*), HALFCL_SUCCESS, "{}", $crate::harness::last_error()) };
}

pub fn last_error() -> String {
    unsafe { CStr::from_ptr(halfcl_last_error()) }.to_string_lossy().into()
}

pub struct Buffer(pub cl_mem);

impl Drop for Buffer {
    fn drop(&mut self) {
        unsafe { memory::release_mem_object(self.0) }.unwrap();
    }
}

pub struct Device {
    pub handle: halfcl_handle,
    pub queue: cl_command_queue,
    pub context: cl_context,
    pub id: cl3::types::cl_device_id,
    random: RefCell<fastrand::Rng>,
    is_simulator: bool,
    /// As `halfcl_describe` names it, if products use one.
    pub matrix_unit: Option<String>,
    /// Set while operands are small integers: the largest of them.
    largest_integer: Cell<Option<usize>>,
    was_used: Cell<bool>,
}

/// The profile that `HALFCL_PROFILE` names, read as the library reads it, or both.
fn profiles() -> Vec<Profile> {
    match std::env::var("HALFCL_PROFILE").unwrap_or_default().trim().to_lowercase().as_str() {
        "" => vec![Profile::Cpu, Profile::Gpu],
        "cpu" => vec![Profile::Cpu],
        "gpu" => vec![Profile::Gpu],
        other => panic!("HALFCL_PROFILE is {other:?}"),
    }
}

fn matrix_unit_of(handle: halfcl_handle) -> Option<String> {
    let line = unsafe { CStr::from_ptr(halfcl_describe(handle)) }.to_string_lossy();
    // A model that fails its check would otherwise leave the tests passing on the float core.
    assert!(!line.contains("replaced by float") || line.contains(" 0 replaced"), "{line}");
    let name = line.split_once("matrix unit: ").expect(&line).1.split(' ').next()?;
    (name != "none" && name != "off").then(|| name.into())
}

/// Runs `test` in each profile, or in the one that `HALFCL_PROFILE` names. Having no device is a failure, and so is a
/// test that never uses it.
pub fn on_each_profile(test: impl Fn(&Device)) {
    static DEFAULT: LazyLock<usize> = LazyLock::new(|| {
        let mut handle = null_mut();
        assert_eq!(unsafe { halfcl_create_default(&mut handle) }, HALFCL_SUCCESS, "{}", last_error());
        handle as usize
    });
    let (context, queue) = unsafe { (halfcl_context(*DEFAULT as _), halfcl_queue(*DEFAULT as _)) };
    let id = command_queue::get_command_queue_info(queue, command_queue::CL_QUEUE_DEVICE).unwrap().to_ptr() as _;
    let is_simulator = String::from(device::get_device_info(id, device::CL_DEVICE_NAME).unwrap()).contains("Oclgrind");
    for profile in profiles() {
        println!("profile {profile:?}");
        let queue = unsafe { command_queue::create_command_queue(context, id, 0) }.unwrap();
        // Never destroyed, so that all tests share the compiled programs.
        let mut handle = null_mut();
        let settings = Settings { profile: Some(profile), cache_dir: None, ..Settings::from_environment().unwrap() };
        assert_eq!(unsafe { create_with(queue, &settings, &mut handle) }, HALFCL_SUCCESS, "{}", last_error());
        let (random, largest_integer, was_used) = (fastrand::Rng::with_seed(2027).into(), None.into(), false.into());
        let matrix_unit = matrix_unit_of(handle);
        let device =
            Device { handle, queue, context, id, random, is_simulator, matrix_unit, largest_integer, was_used };
        test(&device);
        assert!(device.was_used.get(), "the test ran no case");
        assert_eq!(matrix_unit_of(handle), device.matrix_unit);
    }
}

impl Device {
    pub fn handle_for_call(&self) -> halfcl_handle {
        self.was_used.set(true);
        self.handle
    }

    /// Runs `case` with operands so small and whole that a float holds any sum of `terms` products exactly, so that
    /// there is one right answer. None is 0, so a lost term shows, and their sums soon pass 2048, from where a half
    /// would round them.
    pub fn with_integers(&self, terms: usize, case: impl FnOnce()) {
        self.largest_integer.set(Some(((1 << 24) / terms.max(1)).isqrt().min(31)));
        case();
        self.largest_integer.set(None);
    }

    pub fn adds_integers_exactly(&self) -> bool {
        self.matrix_unit.as_deref() != Some("gfx11")
    }

    pub fn draws_integers(&self) -> bool {
        self.largest_integer.get().is_some()
    }

    /// An element of an operand of a product.
    pub fn element(&self) -> f64 {
        match self.largest_integer.get() {
            Some(largest) => (1 + self.below(largest)) as f64 * self.among(&[-1.0, 1.0]),
            None => self.fraction(),
        }
    }

    /// `full`, or `small` on Oclgrind, which interprets kernels.
    pub fn or_simulated<T>(&self, full: T, small: T) -> T {
        if self.is_simulator { small } else { full }
    }

    pub fn below(&self, end: usize) -> usize {
        self.random.borrow_mut().usize(..end)
    }

    pub fn bits(&self) -> u64 {
        self.random.borrow_mut().u64(..)
    }

    /// Uniform in -1 to 1.
    pub fn fraction(&self) -> f64 {
        self.random.borrow_mut().f64() * 2.0 - 1.0
    }

    pub fn among<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Lengths around the edges of vectors, blocks and chunks, and random ones.
    pub fn lengths(&self) -> Vec<usize> {
        let edges = [0, 1, 2, 7, 8, 15, 16, 17, 63, 64, 65, 129, 2047, 2048, 2049, 8192, 8193, 65536, 65537, 300_007];
        let all = edges.into_iter().chain((0..12).map(|i| self.below(40 << i))).collect();
        self.or_simulated(all, vec![0, 1, 17, 203, 9601])
    }

    pub fn increment(&self) -> isize {
        self.among(&[1, 1, 1, 1, -1, -1, 2, 3, 4, -2, 7, -33])
    }

    pub fn empty_buffer(&self, flags: u64, bytes: usize) -> Buffer {
        Buffer(unsafe { memory::create_buffer(self.context, flags, bytes, null_mut()) }.unwrap())
    }

    pub fn buffer<T: Pod>(&self, items: &[T]) -> Buffer {
        let (flags, host) = (memory::CL_MEM_COPY_HOST_PTR, items.as_ptr() as *mut _);
        Buffer(unsafe { memory::create_buffer(self.context, flags, size_of_val(items), host) }.unwrap())
    }

    pub fn read<T: Pod>(&self, buffer: &Buffer, first: usize, len: usize) -> Vec<T> {
        self.was_used.set(true);
        let mut items = vec![T::zeroed(); len];
        let (at, bytes, host) = (first * size_of::<T>(), len * size_of::<T>(), items.as_mut_ptr().cast());
        unsafe {
            let event = command_queue::enqueue_read_buffer(self.queue, buffer.0, 1, at, bytes, host, 0, null());
            cl3::event::release_event(event.unwrap()).unwrap();
        }
        items
    }
}
