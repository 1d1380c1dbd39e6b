//! What every device routine's export does with its handle and its three event arguments.

use std::ptr::null_mut;

use super::arguments::array;
use super::boundary::export;
use super::handle::{borrow, halfcl_handle};
use crate::api::Blocking;
use crate::convert::guard::has_traps;
use crate::device::Call;
use crate::device::sys::{Event, cl_event, cl_uint};
use crate::error::*;

/// The last three arguments of a device routine.
pub(super) type Events = (cl_uint, *const cl_event, *mut cl_event);

/// `work` gets the wait list, and whether an event is wanted.
unsafe fn with_events(
    routine: &str, handle: halfcl_handle, (num_events, wait_list, event): Events,
    work: impl for<'a> FnOnce(Call<'a>, &'a [cl_event], bool) -> Result<Option<Event>>,
) -> halfcl_status {
    let mut made = None;
    let status = export(routine, || {
        // SAFETY: the caller passes a live handle and `num_events` events, as the header requires.
        let (handle, wait_list) = unsafe { (borrow(handle)?, array("wait_list", wait_list, num_events as usize)?) };
        if wait_list.contains(&null_mut()) {
            return Err(Error::about("wait_list", HALFCL_NULL_ARGUMENT, " holds a NULL event"));
        }
        made = work(Call::new(handle), wait_list, !event.is_null())?;
        Ok(())
    });
    if !event.is_null() {
        // SAFETY: the caller has room for an event there. It may be in the wait list, which is no longer borrowed.
        unsafe { event.write(made.map_or(null_mut(), Event::into_raw)) };
    }
    status
}

/// Runs a device routine: `plan` checks the arguments and records launches, which are enqueued if it succeeds.
pub(super) unsafe fn enqueue(
    routine: &str, handle: halfcl_handle, events: Events, plan: impl FnOnce(&mut Call) -> Result<()>,
) -> halfcl_status {
    // SAFETY: the caller's promises are passed on.
    unsafe {
        with_events(routine, handle, events, |mut call, wait_list, with_event| {
            plan(&mut call)?;
            call.submit(wait_list, with_event)
        })
    }
}

/// Runs a device routine that waits.
pub(super) unsafe fn block(
    routine: &str, handle: halfcl_handle, events: Events, work: impl FnOnce(Blocking) -> Result<Option<Event>>,
) -> halfcl_status {
    let has_traps = has_traps();
    // SAFETY: the caller's promises are passed on.
    unsafe {
        with_events(routine, handle, events, |call, wait_list, with_event| {
            work(Blocking { call, wait_list, with_event, has_traps })
        })
    }
}
