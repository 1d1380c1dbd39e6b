//! CLBlast's status numbers, and which of them stands for each of halfcl's refusals.

use halfcl::api::Error;
use halfcl::ffi::*;

pub const SUCCESS: i32 = 0;
const OUT_OF_HOST_MEMORY: i32 = -6;
pub const INVALID_VALUE: i32 = -30;
pub const INVALID_DIMENSION: i32 = -1017;
pub const INVALID_INCREMENT_X: i32 = -1013;
pub const INVALID_INCREMENT_Y: i32 = -1012;
pub const INVALID_BATCH_COUNT: i32 = -2049;
pub const INVALID_COMMAND_QUEUE: i32 = -36;
const INVALID_MEM_OBJECT: i32 = -38;
const NO_HALF_PRECISION: i32 = -2045;
const UNKNOWN_ERROR: i32 = -2040;

/// The statuses for an operand that is no usable buffer, is too small, and has too short a leading dimension.
fn of_operand(name: &str) -> Option<[i32; 3]> {
    Some(match name {
        "a" | "image" | "images" => [-1022, -1011, -1016],
        "b" | "patches" | "kernels" => [-1021, -1010, -1015],
        "c" => [-1020, -1009, -1014],
        "x" => [-1019, -1008, INVALID_VALUE],
        "y" | "z" => [-1018, -1007, INVALID_VALUE],
        "result" | "index" => [-2043, -2042, INVALID_VALUE],
        _ => return None,
    })
}

/// A refusal by one of CLBlast's own rules. CLBlast has no messages.
pub fn refusal(status: i32) -> Error {
    Error::new(status, "")
}

/// The result of a convolution is the C of CLBlast's product, not a scalar.
pub fn result_is_c(error: Error) -> Error {
    if error.argument == "result" { Error { argument: "c", ..error } } else { error }
}

pub fn translate(error: Error) -> i32 {
    match (error.status, of_operand(error.argument)) {
        (HALFCL_NULL_ARGUMENT | HALFCL_WRONG_CONTEXT | HALFCL_BUFFER_ACCESS | INVALID_MEM_OBJECT, Some(codes)) => {
            codes[0]
        }
        (HALFCL_BUFFER_TOO_SMALL | HALFCL_SIZE_OVERFLOW, Some(codes)) => codes[1],
        (HALFCL_INVALID_LEADING_DIMENSION, Some(codes)) => codes[2],
        (HALFCL_SIZE_OVERFLOW | HALFCL_INVALID_SIZE | HALFCL_INVALID_TYPE, _) => INVALID_DIMENSION,
        (HALFCL_OUT_OF_MEMORY, _) => OUT_OF_HOST_MEMORY,
        (HALFCL_NO_DEVICE, _) => NO_HALF_PRECISION,
        (HALFCL_NO_OPENCL | HALFCL_INTERNAL_ERROR, _) => UNKNOWN_ERROR,
        (..=HALFCL_NULL_ARGUMENT, _) => INVALID_VALUE,
        // CLBlast's own, and OpenCL's, which are CLBlast's too.
        (status, _) => status,
    }
}
