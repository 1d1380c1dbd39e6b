//! The one boundary between C and Rust: no panic and no floating-point state crosses it, and errors become statuses.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::convert::guard::{with_default_state, with_default_state_for_rust};
use crate::error::*;

thread_local! {
    static LAST_MESSAGE: RefCell<Option<CString>> = const { RefCell::new(None) };
    static TEXTS: RefCell<Vec<CString>> = const { RefCell::new(Vec::new()) };
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// What a thread that is already ending gets for any text.
const NO_TEXT: *const c_char = c"".as_ptr();

fn for_c(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

#[cold]
fn record(routine: &str, error: Error) -> halfcl_status {
    let _ = LAST_MESSAGE.try_with(|last| last.replace(Some(for_c(&format!("{routine}: {}", error.message)))));
    error.status
}

pub(super) fn last_message() -> *const c_char {
    LAST_MESSAGE.try_with(|last| last.borrow().as_deref().map_or(NO_TEXT, CStr::as_ptr)).unwrap_or(NO_TEXT)
}

/// A copy of `text` that lives as long as this thread. Equal texts share one.
pub(super) fn kept_by_thread(text: &str) -> *const c_char {
    let text = for_c(text);
    let keep = |texts: &RefCell<Vec<CString>>| {
        let mut texts = texts.borrow_mut();
        let index = texts.iter().position(|kept| *kept == text).unwrap_or(texts.len());
        if index == texts.len() {
            texts.push(text);
        }
        texts[index].as_ptr()
    };
    TEXTS.try_with(keep).unwrap_or(NO_TEXT)
}

/// Keeps halfcl's own panics off stderr. Those of other Rust code in the program are reported as before.
#[inline]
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

/// Turns a panic into an error.
#[inline]
fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // A hook cannot be set from a destructor that runs during another panic.
    if !std::thread::panicking() {
        silence_panics();
    }
    let was_inside = IS_INSIDE.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_INSIDE.set(was_inside);
    outcome.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::new(HALFCL_INTERNAL_ERROR, text.unwrap_or("internal error")))
    })
}

/// Runs `work` in the default floating-point state, and turns a panic into an error.
#[inline]
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    with_default_state(|| caught(work))
}

#[inline]
fn status_of(routine: &str, outcome: Result<()>) -> halfcl_status {
    outcome.map_or_else(|error| record(routine, error), |()| HALFCL_SUCCESS)
}

/// Runs the body of the export called `routine`.
#[inline]
pub(super) fn export(routine: &str, work: impl FnOnce() -> Result<()>) -> halfcl_status {
    status_of(routine, guarded(work))
}

/// The same, a little quicker, for a body that calls no driver.
#[inline]
pub(super) fn export_on_host(routine: &str, work: impl FnOnce() -> Result<()>) -> halfcl_status {
    with_default_state_for_rust(|| status_of(routine, caught(work)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_text() {
        assert_eq!(export("demo", || panic!("index {} is wrong", 3)), HALFCL_INTERNAL_ERROR);
        assert_eq!(LAST_MESSAGE.take().unwrap(), c"demo: index 3 is wrong");
    }
}
