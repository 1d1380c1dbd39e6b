/*
 * halfcl: BLAS and element-wise maths on half buffers, on any OpenCL 1.2 device.
 *
 * What holds for every routine that takes a handle and a wait list:
 *
 * - It may compile, then enqueues on the handle's queue and returns, having copied any host array. Only
 *   `halfcl_write_floats` and `halfcl_read_floats` wait for their work; the others do not even flush the queue.
 * - `event`, unless NULL, receives an event that covers the whole routine, also when there is nothing to do. The
 *   caller releases it. `event` may point into `wait_list`.
 * - A refused call has changed nothing. After any failure `*event` is NULL and `halfcl_last_error` has the cause.
 * - Scalars are float. A cl_half is a bit pattern, and passing one does not compile: pass halfcl_to_float of it.
 * - Offsets, increments, strides and leading dimensions count elements of the buffer's type, which is half unless
 *   a `halfcl_type` argument precedes the buffer. A size may be 0.
 * - With a negative increment, element i is at offset + (n-1-i)*|inc|. Increment 0 repeats one element of an
 *   input. An operand with no elements may be NULL. Bytes outside an output's elements are never written.
 * - An output may overlap any input, also through sub-buffers: the result is as if the inputs were read first.
 *   That costs a copy of the input, unless the two share no element or an element-by-element routine writes
 *   exactly on its input. Two outputs that share an element are refused with HALFCL_OVERLAP.
 * - half(v) is the float v rounded to nearest, ties to even. Matrix routines accumulate in float and round once.
 *   With beta = 0 the output is not read, and with alpha = 0 the inputs are not, except by `halfcl_scal`.
 * - OpenCL objects and handles must be live. halfcl takes over no reference of the caller's.
 *
 * What every one of them refuses:
 *
 *   HALFCL_NULL_ARGUMENT      a NULL handle, event in the wait list, or buffer or array that has elements
 *   HALFCL_INVALID_ENUM       an unknown enumerator
 *   HALFCL_INVALID_TYPE       a type that its comment does not name
 *   HALFCL_BUFFER_TOO_SMALL   an operand that leaves its buffer, even if a scalar of 0 keeps it from being read
 *   HALFCL_SIZE_OVERFLOW      a size over 2^40
 *   HALFCL_INVALID_INCREMENT  increment 0 for an output of several elements
 *   HALFCL_WRONG_CONTEXT      a buffer of another context
 *   HALFCL_BUFFER_ACCESS      an image, or a buffer whose flags forbid what the routine does with it
 */

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include "halfcl_convert.h"
