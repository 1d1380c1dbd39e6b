//! Bad input gets a status and a message that names the argument and the cause, and changes nothing.

use std::ptr::{null, null_mut};

use cl3::memory::{CL_MEM_HOST_NO_ACCESS, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, create_buffer};
use halfcl::ffi::*;

use crate::harness::{Buffer, F16, PLAIN, ROWS, last_error, on_each_profile};
use crate::tensor::dense;

/// Runs a table of `call => status, start of the message;` on the buffers `x` and `y` of 512 halves each.
macro_rules! refused {
    (|$d:ident, $x:ident, $y:ident| $({ $($setup:tt)* })? $($f:ident $arguments:tt => $status:ident, $text:literal;)*) => {
        on_each_profile(|$d| {
            let buffers = [0; 2].map(|_| $d.buffer(&[0x3c00u16; 512]));
            let ($x, $y) = (buffers[0].0, buffers[1].0);
            $($($setup)*)?
            $(
                assert_eq!(status!($d, $f $arguments), $status, "{}", $text);
                assert!(last_error().starts_with($text), "\"{}\" is not \"{}\"", last_error(), $text);
            )*
            assert!(buffers.iter().all(|buffer| $d.read::<u16>(buffer, 0, 512) == [0x3c00; 512]));
        })
    };
}

#[test]
fn bad_vectors_are_refused() {
    refused! { |d, x, y|
        halfcl_axpy(4, 1.0, null_mut(), 0, 1, y, 0, 1) => HALFCL_NULL_ARGUMENT, "axpy: x is NULL";
        halfcl_axpy(1024, 1.0, x, 0, 0, y, 0, 1) => HALFCL_BUFFER_TOO_SMALL, "axpy: y needs 2048 bytes, the buffer has 1024";
        halfcl_axpy(512, 0.0, x, 1, -1, y, 0, 1) => HALFCL_BUFFER_TOO_SMALL, "axpy: x needs 1026 bytes";
        halfcl_axpy(3, 1.0, x, 0, isize::MIN, y, 0, 1) => HALFCL_SIZE_OVERFLOW, "axpy: x has an extent that overflows";
        halfcl_scal(1, 2.0, x, usize::MAX, 1) => HALFCL_SIZE_OVERFLOW, "scal: x has an extent";
        halfcl_fill(usize::MAX, 2.0, x, 0, 1) => HALFCL_SIZE_OVERFLOW, "fill: n is 18446744073709551615";
        halfcl_swap(2, x, 0, 1, y, 0, 0) => HALFCL_INVALID_INCREMENT, "swap: y_inc is 0";
        halfcl_dot(4, x, 0, 1, x, 0, 1, HALFCL_F32, y, 256) => HALFCL_BUFFER_TOO_SMALL, "dot: result needs 1028 bytes";
        halfcl_write_floats(4, null(), y, 0, 0) => HALFCL_NULL_ARGUMENT, "write_floats: src is NULL";
    }
}

#[test]
fn bad_enumerators_and_types_are_refused() {
    refused! { |d, x, y|
        halfcl_amax(4, x, 0, 1, F16, y, 0) => HALFCL_INVALID_TYPE, "amax: index_type is HALFCL_F16, but must be";
        halfcl_amax((1 << 32) + 1, x, 0, 0, HALFCL_U32, y, 0) => HALFCL_INVALID_TYPE, "amax: index_type is HALFCL_U32";
        halfcl_sum(4, x, 0, 1, HALFCL_F64, y, 0) => HALFCL_INVALID_TYPE, "sum: result_type is HALFCL_F64";
        halfcl_cast(4, HALFCL_F32, x, 0, 1, HALFCL_F64, y, 0, 1, 0) => HALFCL_INVALID_TYPE, "cast: src_type is HALFCL_F32";
        halfcl_cast(4, 0, x, 0, 1, F16, y, 0, 1, 0) => HALFCL_INVALID_ENUM, "cast: src_type is 0, which is no halfcl_type";
        halfcl_cast(0, F16, x, 0, 1, F16, y, 0, 1, 9) => HALFCL_INVALID_ENUM, "cast: mode is 9";
        halfcl_unary(HALFCL_BINARY_ADD, 4, x, 0, 1, y, 0, 1) => HALFCL_INVALID_ENUM, "unary: op is 401, which is no halfcl_unary_op";
        halfcl_binary(409, 4, x, 0, 1, x, 0, 1, y, 0, 1) => HALFCL_INVALID_ENUM, "binary: op is 409";
        halfcl_gemv(PLAIN, ROWS, 2, 2, 1.0, x, 0, 2, x, 0, 1, 0.0, y, 0, 1) => HALFCL_INVALID_ENUM, "gemv: layout is 111";
        halfcl_trsv(ROWS, HALFCL_UPPER, PLAIN, 0, 2, x, 0, 2, y, 0, 1) => HALFCL_INVALID_ENUM, "trsv: diag is 0";
    }
}

#[test]
fn bad_matrices_and_batches_are_refused() {
    refused! { |d, x, y|
        {
            let strided = |d: &crate::harness::Device, ld, stride, count| status!(d, halfcl_gemm_strided_batched(
                ROWS, PLAIN, PLAIN, 4, 4, 0, 1.0, F16, x, 0, 4, 0, F16, x, 0, 4, 0, 1.0, F16, y, 0, ld, stride, count
            ));
            assert_eq!([(4, 0, 2), (8, 4, 3), (8, 3, 2)].map(|(ld, stride, count)| strided(d, ld, stride, count)), [HALFCL_OVERLAP; 3]);
            assert!(last_error().starts_with("gemm_strided_batched: c_stride is 3"));
            assert_eq!([strided(d, 8, 4, 2), strided(d, 4, 0, 1)], [HALFCL_SUCCESS; 2]);
            let (ones, starts, neighbours, distant) = ([1f32; 3], [0usize; 3], [9usize, 0, 9], [0usize, 1, 6]);
            let (ones, starts, neighbours, distant) = (ones.as_ptr(), starts.as_ptr(), neighbours.as_ptr(), distant.as_ptr());
            let conv = halfcl_conv {
                mode: HALFCL_CONVOLUTION, channels: 2, height: 8, width: 8, kernel_h: 3, kernel_w: 3, pad_h: 0, pad_w: 0,
                stride_h: 1, stride_w: 1, dilation_h: 1, dilation_w: 1,
            };
        }
        halfcl_gemm(ROWS, PLAIN, PLAIN, 4, 5, 6, 1.0, x, 0, 5, x, 0, 5, 0.0, y, 0, 5)
            => HALFCL_INVALID_LEADING_DIMENSION, "gemm: a_ld is 5, but must be at least 6";
        halfcl_gemm(ROWS, PLAIN, PLAIN, 4, 5, 6, 1.0, x, 0, 6, x, 0, usize::MAX, 0.0, y, 0, 5)
            => HALFCL_SIZE_OVERFLOW, "gemm: b has an extent";
        halfcl_gbmv(ROWS, PLAIN, 9, 9, 2, 1, 1.0, x, 0, 3, x, 0, 1, 0.0, y, 0, 1)
            => HALFCL_INVALID_LEADING_DIMENSION, "gbmv: a_ld is 3, but must be at least 4";
        halfcl_spr(ROWS, HALFCL_LOWER, 32, 1.0, x, 0, 1, y, 0) => HALFCL_BUFFER_TOO_SMALL, "spr: a needs 1056 bytes";
        halfcl_axpy_batched(4, ones, x, starts, 1, y, neighbours, 1, 3) => HALFCL_OVERLAP, "axpy_batched: y_offsets 9 and 9";
        halfcl_axpy_batched(4, ones, x, starts, 1, y, distant, 3, 3) => HALFCL_OVERLAP, "axpy_batched: y_offsets 0 and 6";
        halfcl_gemm_batched(ROWS, PLAIN, PLAIN, 2, 1, 1, ones, x, starts, 1, x, starts, 1, ones, y, distant, 6, 3)
            => HALFCL_OVERLAP, "gemm_batched: c_offsets 0 and 6";
        halfcl_axpy_batched(4, null(), x, starts, 1, y, starts, 1, 1) => HALFCL_NULL_ARGUMENT, "axpy_batched: alphas is NULL";
        halfcl_im2col(&conv, x, 0, y, 0) => HALFCL_BUFFER_TOO_SMALL, "im2col: patches needs 1296 bytes";
        halfcl_im2col(&halfcl_conv { stride_w: 0, ..conv }, x, 0, y, 0) => HALFCL_INVALID_SIZE, "im2col: stride_w is 0";
        halfcl_col2im(null(), x, 0, y, 0) => HALFCL_NULL_ARGUMENT, "col2im: conv is NULL";
    }
}

#[test]
fn the_least_leading_dimensions_are_those_of_the_header() {
    on_each_profile(|d| {
        let buffers = [0; 3].map(|_| d.buffer(&[0u16; 64]));
        let ([a, b, c], [m, n, k], uplo) = (buffers.each_ref().map(|buffer| buffer.0), [3, 5, 7], HALFCL_UPPER);
        let takes_from = |least: &[usize], call: &dyn Fn(&[usize]) -> halfcl_status| {
            assert_eq!(call(least), HALFCL_SUCCESS, "{}", last_error());
            for operand in 0..least.len() {
                let mut shorter = least.to_vec();
                shorter[operand] -= 1;
                assert_eq!(call(&shorter), HALFCL_INVALID_LEADING_DIMENSION, "operand {operand} of {least:?}");
            }
        };
        for (by_rows, is_turned) in [(true, false), (true, true), (false, false), (false, true)] {
            let layout = if by_rows { ROWS } else { HALFCL_COL_MAJOR };
            let (trans, side) = if is_turned { (HALFCL_TRANS, HALFCL_RIGHT) } else { (PLAIN, HALFCL_LEFT) };
            let line = |rows, cols| if by_rows { cols } else { rows };
            let line_of_op = |rows, cols| if is_turned { line(cols, rows) } else { line(rows, cols) };
            takes_from(&[line(m, n)], &|ld| {
                status!(d, halfcl_gemv(layout, trans, m, n, 0.0, a, 0, ld[0], b, 0, 1, 1.0, c, 0, 1))
            });
            takes_from(&[1 + 2 + 1], &|ld| {
                status!(d, halfcl_gbmv(layout, trans, m, n, 1, 2, 0.0, a, 0, ld[0], b, 0, 1, 1.0, c, 0, 1))
            });
            takes_from(&[2 + 1], &|ld| {
                status!(d, halfcl_sbmv(layout, uplo, n, 2, 0.0, a, 0, ld[0], b, 0, 1, 1.0, c, 0, 1))
            });
            takes_from(&[line_of_op(m, k), line_of_op(k, n), line(m, n)], &|ld| {
                status!(d, halfcl_gemm(layout, trans, trans, m, n, k, 0.0, a, 0, ld[0], b, 0, ld[1], 1.0, c, 0, ld[2]))
            });
            takes_from(&[if is_turned { n } else { m }, line(m, n), line(m, n)], &|ld| {
                status!(d, halfcl_symm(layout, side, uplo, m, n, 0.0, a, 0, ld[0], b, 0, ld[1], 1.0, c, 0, ld[2]))
            });
            takes_from(&[line_of_op(n, k), n], &|ld| {
                status!(d, halfcl_syrk(layout, uplo, trans, n, k, 0.0, a, 0, ld[0], 1.0, c, 0, ld[1]))
            });
            takes_from(&[line(m, n), line_of_op(m, n)], &|ld| {
                status!(d, halfcl_omatcopy(layout, trans, m, n, 0.0, a, 0, ld[0], c, 0, ld[1]))
            });
        }
    });
}

#[test]
fn buffers_of_another_context_or_with_the_wrong_access_are_refused() {
    refused! { |d, x, y|
        {
            let context = cl3::context::create_context(&[d.id], null(), None, null_mut()).unwrap();
            let foreign = Buffer(unsafe { create_buffer(context, 0, 64, null_mut()) }.unwrap());
            let flags = [CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS];
            let [input, output, hidden] = flags.map(|flags| d.empty_buffer(flags, 64));
            run!(d, halfcl_axpby(4, 1.0, x, 0, 1, 0.0, output.0, 0, 1));
        }
        halfcl_copy(4, foreign.0, 0, 1, y, 0, 1) => HALFCL_WRONG_CONTEXT, "copy: x belongs to another context";
        halfcl_copy(4, x, 0, 1, input.0, 0, 1) => HALFCL_BUFFER_ACCESS, "copy: y is CL_MEM_READ_ONLY";
        halfcl_axpy(4, 1.0, x, 0, 1, output.0, 0, 1) => HALFCL_BUFFER_ACCESS, "axpy: y is CL_MEM_WRITE_ONLY";
        halfcl_read_floats(1, hidden.0, 0, &mut 0.0) => HALFCL_BUFFER_ACCESS, "read_floats: src is CL_MEM_HOST_NO_ACCESS";
    }
}

#[test]
fn bad_handles_and_wait_lists_leave_a_null_event() {
    on_each_profile(|d| {
        let (x, no_event) = (d.buffer(&[0u16; 4]), null_mut());
        let cases = [(null_mut(), 0, null(), "handle is NULL"), (d.handle, 1, null(), "wait_list is NULL")];
        for (handle, count, list, text) in
            cases.into_iter().chain([(d.handle, 1, &raw const no_event, "wait_list holds")])
        {
            let mut event = std::ptr::dangling_mut();
            assert_eq!(
                unsafe { halfcl_fill(handle, 4, 1.0, x.0, 0, 1, count, list, &mut event) },
                HALFCL_NULL_ARGUMENT
            );
            assert!(event.is_null() && last_error().contains(text), "{}", last_error());
        }
        run!(d, halfcl_axpy(0, 1.0, null_mut(), 9, 0, null_mut(), 9, 0));
        assert_eq!(unsafe { halfcl_warm_up(d.handle, 64) }, HALFCL_INVALID_ENUM);
    });
}

#[test]
fn bad_tensors_are_refused() {
    refused! { |d, x, y| {
            let of = |ty, shape: &[usize]| dense(x, 0, ty, shape);
            let (a, out) = (|shape: &[usize]| of(F16, shape), |shape: &[usize]| dense(y, 0, F16, shape));
            let stepped = |mut tensor: halfcl_tensor, strides: [isize; 2]| {
                tensor.strides[..2].copy_from_slice(&strides);
                tensor
            };
        }
        halfcl_tensor_copy(null(), &out(&[]), 0) => HALFCL_NULL_ARGUMENT, "tensor_copy: x is NULL";
        halfcl_tensor_copy(&a(&[1; 9]), &out(&[]), 0) => HALFCL_INVALID_SHAPE, "tensor_copy: x has rank 9, but the limit is 8";
        halfcl_tensor_copy(&halfcl_dense(x, 0, F16, 2, null()), &out(&[]), 0) => HALFCL_INVALID_SHAPE,
            "tensor_copy: x has rank 4294967295, which halfcl_dense gives for a NULL";
        halfcl_tensor_copy(&of(7, &[]), &out(&[]), 0) => HALFCL_INVALID_ENUM, "tensor_copy: x: type is 7";
        halfcl_tensor_copy(&a(&[2, 3]), &out(&[2, 4]), 0) => HALFCL_INVALID_SHAPE,
            "tensor_copy: x has shape (2, 3), which does not broadcast to (2, 4): its axis 1 has size 3";
        halfcl_tensor_copy(&a(&[1, 4]), &out(&[4]), 0) => HALFCL_INVALID_SHAPE, "tensor_copy: x has shape (1, 4), which does not";
        halfcl_tensor_copy(&a(&[3]), &out(&[171, 3]), 0) => HALFCL_BUFFER_TOO_SMALL,
            "tensor_copy: y needs 1026 bytes, the buffer has 1024, with shape (171, 3) and strides (3, 1)";
        halfcl_tensor_copy(&stepped(a(&[2, 3]), [3, -1]), &out(&[2, 3]), 0) => HALFCL_BUFFER_TOO_SMALL,
            "tensor_copy: x has shape (2, 3) and strides (3, -1) at offset 0: axis 1 runs out";
        halfcl_tensor_copy(&stepped(a(&[3, 3]), [isize::MAX, 1]), &out(&[3, 3]), 0) => HALFCL_SIZE_OVERFLOW, "tensor_copy: x has an extent";
        halfcl_tensor_copy(&a(&[1 << 30, 1 << 30]), &out(&[]), 0) => HALFCL_SIZE_OVERFLOW, "tensor_copy: x has shape (1073741824, ";
        halfcl_tensor_copy(&a(&[]), &stepped(out(&[2, 3]), [2, 1]), 0) => HALFCL_OVERLAP,
            "tensor_copy: y is written, but with shape (2, 3) and strides (2, 1) its axis 0 repeats an element";
        halfcl_tensor_copy(&of(HALFCL_I8, &[]), &dense(y, 0, HALFCL_F32, &[]), 0) => HALFCL_INVALID_TYPE,
            "tensor_copy: x has type HALFCL_I8 and y has HALFCL_F32";
        halfcl_tensor_binary(HALFCL_BINARY_POW, &a(&[]), &of(HALFCL_F32, &[]), &out(&[])) => HALFCL_INVALID_TYPE,
            "tensor_binary: y has type HALFCL_F32, but must have HALFCL_F16";
        halfcl_tensor_reduce(HALFCL_REDUCE_SUM, &a(&[4, 3]), &out(&[2, 1])) => HALFCL_INVALID_SHAPE,
            "tensor_reduce: y has shape (2, 1), but must have (4, 1): axis 0 differs";
        halfcl_tensor_reduce(HALFCL_REDUCE_MAX, &a(&[4, 0]), &out(&[4, 1])) => HALFCL_INVALID_SHAPE,
            "tensor_reduce: x has shape (4, 0), so there is no extreme along its empty axis 1";
        halfcl_tensor_reduce(HALFCL_REDUCE_ARGMAX, &a(&[4]), &out(&[1])) => HALFCL_INVALID_TYPE, "tensor_reduce: y has type HALFCL_F16";
        halfcl_tensor_reduce(HALFCL_REDUCE_ARGMAX, &stepped(a(&[1 << 31, 2]), [0, 1]), &dense(y, 0, HALFCL_I32, &[1, 1]))
            => HALFCL_INVALID_TYPE, "tensor_reduce: y has type HALFCL_I32, which cannot hold an index";
        halfcl_tensor_softmax(1, 1.0, &a(&[4]), null(), &out(&[4])) => HALFCL_INVALID_SHAPE, "tensor_softmax: y has shape (4), and so no axis 1";
        halfcl_tensor_normalize(HALFCL_NORM_RMS, 5, 0.0, &a(&[4]), null(), null(), &out(&[4])) => HALFCL_INVALID_SHAPE,
            "tensor_normalize: y has shape (4), and so no axis 2";
        halfcl_tensor_gather(0, &a(&[9, 4]), &of(HALFCL_I32, &[2]), &out(&[4, 2])) => HALFCL_INVALID_SHAPE,
            "tensor_gather: y has shape (4, 2), but must have (2, 4): axis 0 differs";
    }
}
