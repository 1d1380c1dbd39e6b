//! The one boundary between C and Rust: no panic and no floating-point state crosses it, and errors become statuses.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::null_mut;
use std::sync::Once;

use super::arguments::array;
use super::handle::{borrow, halfcl_handle};
use crate::convert::guard::with_default_state;
use crate::device::Call;
use crate::device::sys::{Event, cl_event, cl_uint};
use crate::error::*;

struct Failure {
    error: Error,
    text: CString,
}

thread_local! {
    static LAST_FAILURE: RefCell<Option<Failure>> = const { RefCell::new(None) };
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

#[cold]
fn record(routine: &str, error: Error) -> halfcl_status {
    let status = error.status;
    let text = CString::new(format!("{routine}: {}", error.message).replace('\0', "")).unwrap_or_default();
    // A thread that is already ending keeps no message.
    let _ = LAST_FAILURE.try_with(|last| last.replace(Some(Failure { error, text })));
    status
}

fn last_failure<T>(read: impl FnOnce(&Failure) -> T) -> Option<T> {
    LAST_FAILURE.try_with(|last| last.borrow().as_ref().map(read)).ok().flatten()
}

pub(super) fn last_message() -> *const c_char {
    last_failure(|failure| failure.text.as_ptr()).unwrap_or(<&CStr>::default().as_ptr())
}

/// The argument that this thread's last failure was about, by its name in the header; empty if none.
pub fn last_argument() -> &'static str {
    last_failure(|failure| failure.error.argument).unwrap_or_default()
}

/// Keeps halfcl's own panics off stderr. Those of other Rust code in the program are reported as before.
fn silence_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_INSIDE.get() {
                usual(info);
            }
        }));
    });
}

/// Runs the body of the export called `routine`.
#[inline]
pub(super) fn export(routine: &str, work: impl FnOnce() -> Result<()>) -> halfcl_status {
    with_default_state(|| {
        // A hook cannot be set from a destructor that runs during another panic.
        if !std::thread::panicking() {
            silence_panics();
        }
        let was_inside = IS_INSIDE.replace(true);
        let outcome = panic::catch_unwind(AssertUnwindSafe(work));
        IS_INSIDE.set(was_inside);
        match outcome {
            Ok(Ok(())) => HALFCL_SUCCESS,
            Ok(Err(error)) => record(routine, error),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                record(routine, Error::new(HALFCL_INTERNAL_ERROR, text.unwrap_or("internal error")))
            }
        }
    })
}

/// For an export that is a special case of another: reports that one's failure under the name `routine`.
pub(super) fn renamed(routine: &str, status: halfcl_status) -> halfcl_status {
    if status != HALFCL_SUCCESS
        && let Some(error) = last_failure(|failure| failure.error.clone())
    {
        record(routine, error);
    }
    status
}

/// The last three arguments of a device routine.
pub(super) type Events = (cl_uint, *const cl_event, *mut cl_event);

/// Runs a device routine that enqueues by itself. `work` gets the wait list, and whether an event is wanted.
pub(super) unsafe fn with_events(
    routine: &str, handle: halfcl_handle, (num_events, wait_list, event): Events,
    work: impl FnOnce(Call, &[cl_event], bool) -> Result<Option<Event>>,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_text() {
        assert_eq!(export("demo", || panic!("index {} is wrong", 3)), HALFCL_INTERNAL_ERROR);
        assert_eq!(last_failure(|failure| failure.text.clone()).unwrap(), c"demo: index 3 is wrong");
    }
}
