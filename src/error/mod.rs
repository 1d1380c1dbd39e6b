//! The error that carries a status with its message.

mod setting;
pub mod status;

use std::fmt::Display;

pub use setting::setting;
pub use status::*;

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
