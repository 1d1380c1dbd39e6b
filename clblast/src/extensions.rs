//! CLBlast's routines beyond BLAS.

use crate::arguments::*;
use crate::status::{INVALID_INCREMENT_X, INVALID_INCREMENT_Y, result_is_c};

routine! {
    CLBlastHhad(n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem, y_offset: usize,
        y_inc: usize, beta: u16, z: cl_mem, z_offset: usize, z_inc: usize)
    = "_ZN7clblast3HadItEENS_10StatusCodeEmT_P7_cl_memmmS4_mmS2_S4_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let (n, factors) = (size(n)?, [x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?]);
        api::had(call, n, scalar(alpha), factors, scalar(beta), y_vector(z, z_offset, z_inc)?)
    }
}

routine! {
    CLBlastHomatcopy(layout: i32, trans_a: i32, m: usize, n: usize, alpha: u16, a: cl_mem, a_offset: usize, a_ld: usize,
        b: cl_mem, b_offset: usize, b_ld: usize)
    = "_ZN7clblast8OmatcopyItEENS_10StatusCodeENS_6LayoutENS_9TransposeEmmT_P7_cl_memmmS6_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let (form, size) = ((layout_of(layout)?, transpose_of("trans", trans_a)?), sizes([m, n])?);
        api::omatcopy(call, form, size, scalar(alpha), matrix(a, a_offset, a_ld), matrix(b, b_offset, b_ld))
    }
}

routine! {
    CLBlastHim2col(mode: i32, channels: usize, height: usize, width: usize, kernel_h: usize, kernel_w: usize,
        pad_h: usize, pad_w: usize, stride_h: usize, stride_w: usize, dilation_h: usize, dilation_w: usize, im: cl_mem,
        im_offset: usize, col: cl_mem, col_offset: usize)
    = "_ZN7clblast6Im2colItEENS_10StatusCodeENS_10KernelModeEmmmmmmmmmmmP7_cl_memmS4_mPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let conv = convolution(halfcl_conv { mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w, stride_h,
            stride_w, dilation_h, dilation_w })?;
        api::im2col(call, conv, at(im, im_offset), at(col, col_offset))
    }
}

routine! {
    CLBlastHcol2im(mode: i32, channels: usize, height: usize, width: usize, kernel_h: usize, kernel_w: usize,
        pad_h: usize, pad_w: usize, stride_h: usize, stride_w: usize, dilation_h: usize, dilation_w: usize, col: cl_mem,
        col_offset: usize, im: cl_mem, im_offset: usize)
    = "_ZN7clblast6Col2imItEENS_10StatusCodeENS_10KernelModeEmmmmmmmmmmmP7_cl_memmS4_mPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let conv = convolution(halfcl_conv { mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w, stride_h,
            stride_w, dilation_h, dilation_w })?;
        api::col2im(call, conv, at(col, col_offset), at(im, im_offset))
    }
}

routine! {
    CLBlastHconvgemm(mode: i32, channels: usize, height: usize, width: usize, kernel_h: usize, kernel_w: usize,
        pad_h: usize, pad_w: usize, stride_h: usize, stride_w: usize, dilation_h: usize, dilation_w: usize,
        num_kernels: usize, batch_count: usize, im: cl_mem, im_offset: usize, kernel: cl_mem, kernel_offset: usize,
        result: cl_mem, result_offset: usize)
    = "_ZN7clblast8ConvgemmItEENS_10StatusCodeENS_10KernelModeEmmmmmmmmmmmmmP7_cl_memmS4_mS4_mPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let count = count(batch_count)?;
        let conv = convolution(halfcl_conv { mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w, stride_h,
            stride_w, dilation_h, dilation_w })?;
        let operands = [at(im, im_offset), at(kernel, kernel_offset), at(result, result_offset)];
        api::convgemm(call, conv, size(num_kernels)?, count, operands).map_err(result_is_c)
    }
}

routine! {
    CLBlastHaxpyBatched(n: usize, alphas: *const u16, x: cl_mem, x_offsets: *const usize, x_inc: usize, y: cl_mem,
        y_offsets: *const usize, y_inc: usize, batch_count: usize)
    = "_ZN7clblast11AxpyBatchedItEENS_10StatusCodeEmPKT_P7_cl_memPKmmS6_S8_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let (count, n) = (count(batch_count)?, size(n)?);
        let x = vectors(x, list("x_offsets", x_offsets, count)?, increment(x_inc, INVALID_INCREMENT_X)?);
        let y = vectors(y, list("y_offsets", y_offsets, count)?, increment(y_inc, INVALID_INCREMENT_Y)?);
        api::axpy_batched(call, n, &scalars(list("alphas", alphas, count)?)?, x, y)
    }
}

routine! {
    CLBlastHgemmBatched(layout: i32, trans_a: i32, trans_b: i32, m: usize, n: usize, k: usize, alphas: *const u16,
        a: cl_mem, a_offsets: *const usize, a_ld: usize, b: cl_mem, b_offsets: *const usize, b_ld: usize,
        betas: *const u16, c: cl_mem, c_offsets: *const usize, c_ld: usize, batch_count: usize)
    = "_ZN7clblast11GemmBatchedItEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmPKT_P7_cl_memPKmmS8_SA_mS6_S8_SA_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let count = count(batch_count)?;
        let form = gemm_form(layout, [trans_a, trans_b], sizes([m, n, k])?)?;
        let (alphas, betas) = (scalars(list("alphas", alphas, count)?)?, scalars(list("betas", betas, count)?)?);
        let a = matrices(a, list("a_offsets", a_offsets, count)?, a_ld);
        let b = matrices(b, list("b_offsets", b_offsets, count)?, b_ld);
        let c = matrices(c, list("c_offsets", c_offsets, count)?, c_ld);
        api::gemm_batched(call, form, [&alphas, &betas], [a, b, c])
    }
}

routine! {
    CLBlastHgemmStridedBatched(layout: i32, trans_a: i32, trans_b: i32, m: usize, n: usize, k: usize, alpha: u16,
        a: cl_mem, a_offset: usize, a_ld: usize, a_stride: usize, b: cl_mem, b_offset: usize, b_ld: usize,
        b_stride: usize, beta: u16, c: cl_mem, c_offset: usize, c_ld: usize, c_stride: usize, batch_count: usize)
    = "_ZN7clblast18GemmStridedBatchedItEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmT_P7_cl_memmmmS6_mmmS4_S6_mmmmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let count = count(batch_count)?;
        let form = gemm_form(layout, [trans_a, trans_b], sizes([m, n, k])?)?;
        let a = strided(F16, matrix(a, a_offset, a_ld), a_stride);
        let b = strided(F16, matrix(b, b_offset, b_ld), b_stride);
        let c = strided(F16, matrix(c, c_offset, c_ld), if count > 1 { size(c_stride)? } else { 0 });
        api::gemm_strided_batched(call, form, [alpha, beta].map(scalar), [a, b, c], count)
    }
}
