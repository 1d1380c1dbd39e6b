//! The handle.

use std::ffi::c_char;
use std::ptr::null_mut;

use super::arguments::array_mut;
use super::boundary::{export, kept_by_thread, last_message};
use crate::device::sys::{Queue, cl_command_queue, cl_context};
use crate::device::{Handle, Settings};
use crate::error::*;
use crate::ops::warm_up::{FAMILIES, warm_up};

pub struct halfcl_handle_s(Handle);

/// A queue with its compiled programs and scratch. Any number of threads may use one handle. Handles on one context
/// and device share their programs.
pub type halfcl_handle = *mut halfcl_handle_s;

/// The bits of `halfcl_warm_up`'s mask. This one is for `halfcl_cast` and long transfers.
pub const HALFCL_FAMILY_CAST: u32 = 1;
/// Level 1, with `halfcl_had` and `halfcl_axpy_batched`.
pub const HALFCL_FAMILY_LEVEL1: u32 = 2;
/// Level 2.
pub const HALFCL_FAMILY_LEVEL2: u32 = 4;
/// Level 3, with `halfcl_omatcopy` and the convolution routines.
pub const HALFCL_FAMILY_LEVEL3: u32 = 8;
/// `halfcl_unary`, `halfcl_binary` and `halfcl_random_uniform`.
pub const HALFCL_FAMILY_ELEMENTWISE: u32 = 16;
/// The `halfcl_tensor_` routines, on halves. A mixture of types compiles at its first use.
pub const HALFCL_FAMILY_TENSOR: u32 = 32;

pub(super) unsafe fn borrow<'a>(handle: halfcl_handle) -> Result<&'a Handle> {
    // SAFETY: the caller passes NULL or a live handle.
    unsafe { handle.as_ref() }.map(|handle| &handle.0).ok_or_else(|| Error::null("handle"))
}

unsafe fn create(routine: &str, out: *mut halfcl_handle, make: impl FnOnce() -> Result<Handle>) -> halfcl_status {
    export(routine, || {
        // SAFETY: the caller has room for a handle there.
        let out = &mut unsafe { array_mut("out", out, 1) }?[0];
        *out = null_mut();
        *out = Box::into_raw(Box::new(halfcl_handle_s(make()?)));
        Ok(())
    })
}

unsafe fn on_queue(queue: cl_command_queue, settings: &Settings) -> Result<Handle> {
    if queue.is_null() {
        return Err(Error::null("queue"));
    }
    // SAFETY: the caller passes a live queue.
    Handle::new(unsafe { Queue::retain(queue) }?, settings)
}

/// `halfcl_create` for Rust programs, with settings that do not come from the environment.
pub unsafe fn create_with(queue: cl_command_queue, settings: &Settings, out: *mut halfcl_handle) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { create("create", out, || on_queue(queue, settings)) }
}

/// Makes a handle on the caller's queue, in order or not, and retains the queue. A device that lacks something that
/// halfcl needs is refused with `HALFCL_NO_DEVICE`. On failure `*out` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_create(queue: cl_command_queue, out: *mut halfcl_handle) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { create("create", out, || on_queue(queue, &Settings::from_environment()?)) }
}

/// Makes a handle with a context and an in-order queue of its own. `HALFCL_DEVICE` picks the device, by part of its
/// or its platform's name, or as PLATFORM:DEVICE numbers from 0. Unset, it is a discrete GPU, else any GPU, else any
/// device, among those that halfcl can run on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_create_default(out: *mut halfcl_handle) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe { create("create_default", out, || Handle::on_default_device(&Settings::from_environment()?)) }
}

/// Compiles now what would otherwise be compiled at its first use. `families` is a mask of `HALFCL_FAMILY_` bits,
/// or 0 for all. It waits, on a queue of its own, so it may run on another thread while the handle is at work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_warm_up(handle: halfcl_handle, families: u32) -> halfcl_status {
    export("warm_up", || {
        // SAFETY: the caller passes a live handle.
        let handle = unsafe { borrow(handle) }?;
        if families >> FAMILIES.len() != 0 {
            let cause = format_args!(" is {families:#x}, which has bits that are no HALFCL_FAMILY_");
            return Err(Error::about("families", HALFCL_INVALID_ENUM, cause));
        }
        let wanted = (0..).zip(FAMILIES).filter(|(bit, _)| families == 0 || families >> bit & 1 != 0);
        warm_up(handle, wanted.map(|(_, family)| family))
    })
}

/// Flushes the queue and releases the handle, without waiting: queued work still completes. As before any release in
/// OpenCL, set the user events that it waits for first. NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_destroy(handle: halfcl_handle) {
    if !handle.is_null() {
        export("destroy", || {
            // SAFETY: `create` made the box, and the caller is done with it.
            drop(unsafe { Box::from_raw(handle) });
            Ok(())
        });
    }
}

/// One line for a bug report: the device, its driver, the profile, the work-arounds and the matrix unit. It may
/// compile. The text is valid until this thread ends. On failure, as for a NULL handle, it is `halfcl_last_error`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_describe(handle: halfcl_handle) -> *const c_char {
    let mut line = None;
    export("describe", || {
        // SAFETY: the caller passes NULL or a live handle.
        line = Some(kept_by_thread(&unsafe { borrow(handle) }?.describe()?));
        Ok(())
    });
    line.unwrap_or_else(last_message)
}

/// The handle's queue, borrowed; NULL for a NULL handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_queue(handle: halfcl_handle) -> cl_command_queue {
    // SAFETY: the caller passes NULL or a live handle.
    unsafe { borrow(handle) }.map_or(null_mut(), |handle| handle.queue().raw())
}

/// The handle's context, borrowed; NULL for a NULL handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halfcl_context(handle: halfcl_handle) -> cl_context {
    // SAFETY: the caller passes NULL or a live handle.
    unsafe { borrow(handle) }.map_or(null_mut(), |handle| handle.context().raw())
}
