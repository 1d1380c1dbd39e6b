//! Android's vendors ship `libOpenCL.so`. cl3 opens `libOpenCL.so.1`, unless `OPENCL_DYLIB_PATH` names another.

use std::ffi::{CStr, c_char};
use std::ptr::null;
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, Ordering};

unsafe extern "C" {
    static mut environ: *const *const c_char;
}

pub fn name_the_vendors_library() {
    static NAMED: Once = Once::new();
    NAMED.call_once(|| {
        if std::env::var_os("OPENCL_DYLIB_PATH").is_none() {
            add_to_environment(c"OPENCL_DYLIB_PATH=libOpenCL.so");
        }
    });
}

/// `setenv` may free the list of variables while another thread reads it. This leaves the old list as it is.
fn add_to_environment(entry: &'static CStr) {
    let mut entries = Vec::new();
    // SAFETY: the list is NULL or ends with NULL. As for `getenv`, no other thread may be changing it.
    unsafe {
        let old = environ;
        while !old.is_null() && !(*old.add(entries.len())).is_null() {
            entries.push(*old.add(entries.len()));
        }
        entries.extend([entry.as_ptr(), null()]);
        let new = entries.leak().as_mut_ptr();
        // The entries are written before the pointer to them is.
        AtomicPtr::from_ptr((&raw mut environ).cast()).store(new, Ordering::Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_is_named_and_the_other_variables_stay() {
        let mut wanted: Vec<_> = std::env::vars_os().collect();
        if std::env::var_os("OPENCL_DYLIB_PATH").is_none() {
            wanted.push(("OPENCL_DYLIB_PATH".into(), "libOpenCL.so".into()));
        }
        name_the_vendors_library();
        assert_eq!(std::env::vars_os().collect::<Vec<_>>(), wanted);
    }
}
