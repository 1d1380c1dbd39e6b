//! The error that carries a status with its message.

pub mod status;

use std::ffi::CStr;
use std::fmt::Display;

pub use status::*;

/// Describes one of halfcl's own statuses.
pub fn describe(status: halfcl_status) -> Option<&'static CStr> {
    Some(match status {
        HALFCL_SUCCESS => c"success",
        HALFCL_NULL_ARGUMENT => c"an argument is NULL",
        HALFCL_INVALID_ENUM => c"unknown enumerator",
        HALFCL_INVALID_TYPE => c"the routine does not take this type",
        HALFCL_BUFFER_TOO_SMALL => c"buffer too small",
        HALFCL_SIZE_OVERFLOW => c"a size or extent overflows",
        HALFCL_WRONG_CONTEXT => c"buffer of another context",
        HALFCL_BUFFER_ACCESS => c"the buffer does not allow this access",
        HALFCL_INVALID_INCREMENT => c"invalid increment",
        HALFCL_INVALID_LEADING_DIMENSION => c"leading dimension too short",
        HALFCL_OVERLAP => c"arrays overlap",
        HALFCL_INVALID_SIZE => c"invalid size",
        HALFCL_MISALIGNED => c"misaligned array",
        HALFCL_NO_OPENCL => c"no OpenCL library",
        HALFCL_NO_DEVICE => c"no OpenCL device",
        HALFCL_INVALID_SETTING => c"invalid environment variable",
        HALFCL_OUT_OF_MEMORY => c"out of host memory",
        HALFCL_INTERNAL_ERROR => c"internal error",
        HALFCL_INVALID_SHAPE => c"a tensor's shape does not fit",
        _ => return None,
    })
}

#[derive(Clone, Debug)]
pub struct Error {
    pub status: halfcl_status,
    /// The argument at fault, by its name in the header; empty if there is none.
    pub argument: &'static str,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(status: halfcl_status, message: impl Into<String>) -> Self {
        Self { status, argument: "", message: message.into() }
    }

    /// An error whose message is the argument's name followed by `cause`.
    #[cold]
    pub fn about(argument: &'static str, status: halfcl_status, cause: impl Display) -> Self {
        Self { status, argument, message: format!("{argument}{cause}") }
    }

    /// Names the argument that a driver's error is about.
    pub fn concerning(self, argument: &'static str) -> Self {
        Self::about(argument, self.status, format_args!(": {}", self.message))
    }

    pub fn null(argument: &'static str) -> Self {
        Self::about(argument, HALFCL_NULL_ARGUMENT, " is NULL")
    }
}

/// An empty vector with room for `len` items, where `len` is the caller's and so must not abort the process.
pub fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|cause| Error::new(HALFCL_OUT_OF_MEMORY, cause.to_string()))?;
    Ok(items)
}

/// Reads an environment variable that names one of `choices`, in any letter case. Empty counts as unset.
pub fn setting<T: Copy>(variable: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let value = std::env::var_os(variable).unwrap_or_default();
    let value = value.to_string_lossy();
    let word = value.trim().replace(['-', '_'], "");
    if word.is_empty() {
        return Ok(None);
    }
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word));
    found.map(|&(_, choice)| Some(choice)).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        let cause = format!(" is \"{value}\", but must be one of: {}", names.join(", "));
        Error::about(variable, HALFCL_INVALID_SETTING, cause)
    })
}
