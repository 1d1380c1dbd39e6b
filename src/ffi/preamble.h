/*
 * halfcl: BLAS and element-wise maths on half buffers, on any OpenCL 1.2 device.
 *
 * What holds for every routine that takes a handle and a wait list:
 *
 * - It may compile, then enqueues on the handle's queue and returns. It neither flushes nor waits, and has
 *   copied any host array by then. `event`, unless NULL, receives an event that covers the whole routine; the
 *   caller releases it. `event` may point into `wait_list`.
 * - A refused call has changed nothing. After any failure `*event` is NULL and `halfcl_last_error` has the cause.
 * - Scalars are float. A cl_half is a bit pattern, and passing one does not compile: pass halfcl_to_float of it.
 * - Offsets, increments, strides and leading dimensions count elements of the buffer's type, which is half unless
 *   a `halfcl_type` argument precedes the buffer. A size may be at most 2^40.
 * - With a negative increment, element i is at offset + (n-1-i)*|inc|. Increment 0 repeats one element of an
 *   input. An operand with no elements may be NULL. Bytes outside an output's elements are never written.
 * - An output may overlap any input, also through sub-buffers: the result is as if the inputs were read first.
 *   That costs a copy of the input, unless the two share no element or an element-by-element routine writes
 *   exactly on its input. Two outputs that share an element are refused with HALFCL_OVERLAP.
 * - half(v) is the float v rounded to nearest, ties to even. Matrix routines accumulate in float and round once.
 *   With beta = 0 the output is not read, and with alpha = 0 the inputs are not.
 * - OpenCL objects and handles must be live. halfcl takes over no reference of the caller's.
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
