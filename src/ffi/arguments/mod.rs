//! Turns C arguments into safe ones. The CLBlast stand-in, whose arguments have the same form and numbers, uses these
//! too.

mod arrays;
mod enumerators;
mod operands;

pub use crate::api::Type::F16;
pub use crate::api::{Reduction, Storage};
pub use crate::device::sys::{cl_event, cl_mem, cl_uint};
pub use arrays::*;
pub use enumerators::*;
pub use operands::*;
