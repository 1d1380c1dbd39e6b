//! Messages and the version.

use std::ffi::c_char;
use std::sync::LazyLock;

use super::boundary::last_message;
use crate::device::sys::status_name;
use crate::error::*;

/// A short, constant description of any status. For OpenCL's codes it is the name, such as "CL_INVALID_EVENT".
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_status_string(status: halfcl_status) -> *const c_char {
    // opencl3's names lack the final NUL. The core codes run from -1 to -72.
    static NAMES: LazyLock<[[u8; 64]; 73]> = LazyLock::new(|| {
        std::array::from_fn(|code| {
            let name = status_name(-(code as i32)).as_bytes();
            std::array::from_fn(|at| name.get(at).copied().unwrap_or(0))
        })
    });
    match describe(status) {
        Some(text) => text.as_ptr(),
        None if (-72..0).contains(&status) => NAMES[-status as usize].as_ptr().cast(),
        None => c"unknown status".as_ptr(),
    }
}

/// This thread's last failure, with the routine, the argument and the cause. An example is "axpy: y needs 2048
/// bytes, the buffer has 1024". It is empty before the first failure, and valid until the thread's next one or its
/// end.
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_last_error() -> *const c_char {
    last_message()
}

/// The version of the library that is loaded. `HALFCL_VERSION` is that of the header.
#[unsafe(no_mangle)]
pub extern "C" fn halfcl_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
