//! CLBlast has no handles, so one is kept for each of the queues that were used last.

use std::ptr::null_mut;
use std::sync::{Arc, Mutex, PoisonError};

use halfcl::ffi::*;

use crate::status::{self, Checked};

/// A handle retains its queue, and so its context. This bounds what a program that drops them leaves behind.
const KEPT: usize = 16;

struct Handle(halfcl_handle);

// SAFETY: any number of threads may use a handle.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: nobody uses the handle any more.
        unsafe { halfcl_destroy(self.0) };
    }
}

/// # Safety
/// `queue` is NULL or live.
unsafe fn handle_for(queue: cl_command_queue) -> Checked<Arc<Handle>> {
    // Most recently used last. A kept queue is retained, so its address cannot pass to another.
    static RECENT: Mutex<Vec<Arc<Handle>>> = Mutex::new(Vec::new());
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the handles are live.
    let handle = match recent.iter().rposition(|kept| unsafe { halfcl_queue(kept.0) } == queue) {
        Some(index) => recent.remove(index),
        None => {
            let mut raw = null_mut();
            // SAFETY: the caller's promise.
            status::translate(unsafe { halfcl_create(queue, &mut raw) })?;
            Arc::new(Handle(raw))
        }
    };
    recent.push(handle.clone());
    let oldest = (recent.len() > KEPT).then(|| recent.remove(0));
    // Destroying flushes a queue, which is not done under the lock.
    drop((recent, oldest));
    Ok(handle)
}

/// Runs a routine of halfcl's on the queue's handle, and gives CLBlast's status.
///
/// # Safety
/// `queue` is NULL, or points to NULL or to a live queue.
pub unsafe fn on_queue(
    queue: *const cl_command_queue, routine: impl FnOnce(halfcl_handle) -> Checked<halfcl_status>,
) -> i32 {
    // SAFETY: the caller's promise.
    let handle = unsafe { handle_for(queue.as_ref().copied().unwrap_or(null_mut())) };
    handle.and_then(|handle| status::translate(routine(handle.0)?)).err().unwrap_or(0)
}
