//! `ClearCache`, which releases everything that the stand-in keeps and then has CLBlast do the same.

use std::ffi::{CStr, c_void};

use halfcl::ffi::guarded;

use crate::handles::release_all;
use crate::status::{SUCCESS, translate};

const CPP_NAME: &CStr = c"_ZN7clblast10ClearCacheEv";

#[unsafe(no_mangle)]
pub extern "C" fn CLBlastClearCache() -> i32 {
    clear_cache()
}

#[unsafe(export_name = "_ZN7clblast10ClearCacheEv")]
pub extern "C" fn cpp_clear_cache() -> i32 {
    clear_cache()
}

fn clear_cache() -> i32 {
    let released = guarded(|| {
        release_all();
        Ok(())
    });
    released.map_or_else(translate, |()| pass_on())
}

/// Calls CLBlast's own function, if CLBlast is loaded.
fn pass_on() -> i32 {
    // SAFETY: the names are C strings, and CLBlast's function takes nothing and returns its status.
    unsafe {
        // A library that was opened with RTLD_LOCAL is not among the next ones, but is found by its name.
        let library = libc::dlopen(c"libclblast.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        let theirs = libc::dlsym(if library.is_null() { libc::RTLD_NEXT } else { library }, CPP_NAME.as_ptr());
        let theirs = std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn() -> i32>>(theirs);
        let status = theirs.map_or(SUCCESS, |clear_cache| clear_cache());
        if !library.is_null() {
            libc::dlclose(library);
        }
        status
    }
}
