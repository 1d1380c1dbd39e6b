//! Everything between an engine and the driver: the handle, compiled programs, scratch and launches.

mod attempts;
mod cache;
mod call;
mod checked;
mod grid;
mod handle;
mod lazy;
mod probe;
mod profile;
mod program;
mod programs;
mod scratch;
mod select;
mod source;
pub mod sys;
mod unit;

pub use call::Call;
pub use grid::{ELEMENT_WORK, Grid};
pub use handle::{Handle, Settings};
pub use profile::Profile;
pub use program::Program;
pub use programs::Kernel;
pub use source::{File, Source};
pub(crate) use source::{cl_file, enumeration};
pub use unit::Unit;

/// Locks, also after a panic: everything kept under a lock here is valid at every step.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
