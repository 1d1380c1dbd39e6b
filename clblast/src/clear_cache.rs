//! `ClearCache`, which releases everything that the stand-in keeps and then has CLBlast do the same.

use halfcl::ffi::guarded;

use crate::handles::release_all;
use crate::status::{SUCCESS, translate};

type ClearCache = unsafe extern "C" fn() -> i32;

#[unsafe(no_mangle)]
pub extern "C" fn CLBlastClearCache() -> i32 {
    clear_cache()
}

with_cpp_names! {
    #[unsafe(export_name = "_ZN7clblast10ClearCacheEv")]
    pub extern "C" fn cpp_clear_cache() -> i32 {
        clear_cache()
    }
}

fn clear_cache() -> i32 {
    let released = guarded(|| {
        release_all();
        Ok(())
    });
    released.map_or_else(translate, |()| pass_on())
}

/// Calls CLBlast's own function, if CLBlast is loaded. Its C function would call the C++ name, which leads back here.
#[cfg(unix)]
fn pass_on() -> i32 {
    let name = match std::env::consts::OS {
        "macos" => c"libclblast.1.dylib",
        "android" => c"libclblast.so",
        _ => c"libclblast.so.1",
    };
    // SAFETY: the names are C strings, and CLBlast's function takes nothing and returns its status.
    unsafe {
        // A library that was opened with RTLD_LOCAL is not among the next ones, but is found by its name.
        let library = libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        let among = if library.is_null() { libc::RTLD_NEXT } else { library };
        let theirs = libc::dlsym(among, c"_ZN7clblast10ClearCacheEv".as_ptr());
        let theirs = std::mem::transmute::<*mut libc::c_void, Option<ClearCache>>(theirs);
        let status = theirs.map_or(SUCCESS, |clear_cache| clear_cache());
        if !library.is_null() {
            libc::dlclose(library);
        }
        status
    }
}

/// Calls CLBlast's own function, if CLBlast is loaded under the name that MSVC or MinGW gives it.
#[cfg(windows)]
fn pass_on() -> i32 {
    use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};

    // SAFETY: the names are C strings, and CLBlast's function takes nothing and returns its status.
    unsafe {
        let libraries = [c"clblast.dll", c"libclblast.dll"].map(|name| GetModuleHandleA(name.as_ptr().cast()));
        let library = libraries.into_iter().find(|library| !library.is_null());
        let theirs = library.and_then(|library| GetProcAddress(library, c"CLBlastClearCache".as_ptr().cast()));
        let theirs = std::mem::transmute::<windows_sys::Win32::Foundation::FARPROC, Option<ClearCache>>(theirs);
        theirs.map_or(SUCCESS, |clear_cache| clear_cache())
    }
}
