//! Statuses.

use std::ffi::CStr;

/// The outcome of a call: `HALFCL_SUCCESS`, one of OpenCL's error codes, or one of halfcl's own, which run from
/// -3001 down. `halfcl_last_error` gives the argument and the cause.
pub type halfcl_status = i32;

/// The call succeeded.
pub const HALFCL_SUCCESS: halfcl_status = 0;
/// A pointer, handle or buffer that is needed is NULL.
pub const HALFCL_NULL_ARGUMENT: halfcl_status = -3001;
/// An enumerator is unknown, or belongs to another enumeration.
pub const HALFCL_INVALID_ENUM: halfcl_status = -3002;
/// The routine does not take this `halfcl_type` here.
pub const HALFCL_INVALID_TYPE: halfcl_status = -3003;
/// An operand reaches past the end of its buffer.
pub const HALFCL_BUFFER_TOO_SMALL: halfcl_status = -3004;
/// A size exceeds 2^40, or an operand's extent does not fit in 63 bits.
pub const HALFCL_SIZE_OVERFLOW: halfcl_status = -3005;
/// A buffer belongs to another context than the handle's queue.
pub const HALFCL_WRONG_CONTEXT: halfcl_status = -3006;
/// A buffer's flags forbid the access that the routine needs, or it is an image.
pub const HALFCL_BUFFER_ACCESS: halfcl_status = -3007;
/// An output longer than 1 has increment 0.
pub const HALFCL_INVALID_INCREMENT: halfcl_status = -3008;
/// A leading dimension is shorter than a row, a column or a band.
pub const HALFCL_INVALID_LEADING_DIMENSION: halfcl_status = -3009;
/// Host arrays overlap, or two outputs share an element.
pub const HALFCL_OVERLAP: halfcl_status = -3010;
/// A size that has to be positive is 0.
pub const HALFCL_INVALID_SIZE: halfcl_status = -3011;
/// A host array is not aligned for its element type.
pub const HALFCL_MISALIGNED: halfcl_status = -3012;
/// The OpenCL library could not be loaded.
pub const HALFCL_NO_OPENCL: halfcl_status = -3013;
/// The device lacks something that halfcl needs, or there is none, or none that matches `HALFCL_DEVICE`.
pub const HALFCL_NO_DEVICE: halfcl_status = -3014;
/// An environment variable of halfcl's has an unknown value.
pub const HALFCL_INVALID_SETTING: halfcl_status = -3015;
/// The host is out of memory.
pub const HALFCL_OUT_OF_MEMORY: halfcl_status = -3016;
/// A fault in halfcl itself. Please report it with the text of `halfcl_last_error`.
pub const HALFCL_INTERNAL_ERROR: halfcl_status = -3017;
/// A tensor's rank, shape or axis does not suit the routine or the other tensors.
pub const HALFCL_INVALID_SHAPE: halfcl_status = -3018;

/// Describes one of halfcl's own statuses.
pub(crate) fn describe(status: halfcl_status) -> Option<&'static CStr> {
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
