//! CLBlast has no handles, so one is kept for each queue until the program has released that queue.
//!
//! OpenCL does not tell of a release. It shows in the queue's reference count, which later calls look at.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use halfcl::Settings;
use halfcl::api::{Call, Handle, Queue, Result};
use halfcl::ffi::{cl_command_queue, cl_event, guarded};

use crate::status::*;

/// Looking at a queue costs it its scratch, so one that was used this recently is left alone unless a new one appears.
const GRACE: Duration = Duration::from_secs(1);

struct Entry {
    handle: Arc<Handle>,
    last_use: Instant,
}

impl Entry {
    fn is_released(&self) -> bool {
        let references = self.handle.release_idle_scratch().and_then(|()| self.handle.queue().references());
        references.is_ok_and(|count| count == 1)
    }
}

struct Kept {
    /// By the queue's address. A handle retains its queue, so the address cannot pass to another.
    entries: BTreeMap<usize, Entry>,
    last_look: Option<Instant>,
}

fn kept() -> MutexGuard<'static, Kept> {
    static KEPT: Mutex<Kept> = Mutex::new(Kept { entries: BTreeMap::new(), last_look: None });
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// `queue` is live.
unsafe fn handle_for(queue: cl_command_queue) -> Result<Arc<Handle>> {
    let (mut kept, now) = (kept(), Instant::now());
    let (handle, is_new) = match kept.entries.get(&queue.addr()) {
        Some(entry) => (entry.handle.clone(), false),
        // Made before the others go, so that it takes over the programs of any on its context.
        // SAFETY: the caller's promise.
        None => (Arc::new(Handle::new(unsafe { Queue::retain(queue) }?, &Settings::from_environment()?)?), true),
    };
    kept.entries.insert(queue.addr(), Entry { handle: handle.clone(), last_use: now });
    if is_new || kept.last_look.is_none_or(|last_look| now - last_look > GRACE) {
        kept.last_look = Some(now);
        let is_due =
            |address: usize, entry: &Entry| address != queue.addr() && (is_new || now - entry.last_use > GRACE);
        let released: Vec<_> =
            kept.entries.extract_if(.., |&address, entry| is_due(address, entry) && entry.is_released()).collect();
        // Releasing a context may wait for its work, which is not done under the lock.
        drop((kept, released));
    }
    Ok(handle)
}

pub fn release_all() {
    let all = std::mem::take(&mut kept().entries);
    drop(all);
}

/// Enqueues what `plan` records, and gives CLBlast's status. As in CLBlast, a failure leaves `*event` alone.
///
/// # Safety
/// `queue` is NULL, or points to NULL or to a live queue. `event` is NULL or has room for an event.
pub unsafe fn enqueue(
    queue: *const cl_command_queue, event: *mut cl_event, plan: impl FnOnce(&mut Call) -> Result<()>,
) -> i32 {
    let outcome = guarded(|| {
        // SAFETY: the caller's promise.
        let handle = match unsafe { queue.as_ref() }.filter(|queue| !queue.is_null()) {
            // SAFETY: the caller's promise.
            Some(&queue) => unsafe { handle_for(queue) }?,
            None => return Err(refusal(INVALID_COMMAND_QUEUE)),
        };
        let mut call = Call::new(&handle).ignoring_access_flags();
        plan(&mut call)?;
        if let Some(made) = call.submit(&[], !event.is_null())? {
            // SAFETY: an event is made only if the caller has room for it.
            unsafe { event.write(made.into_raw()) };
        }
        Ok(())
    });
    outcome.map_or_else(translate, |()| SUCCESS)
}
