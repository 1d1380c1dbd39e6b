//! CLBlast's routines beyond BLAS.

use crate::arguments::*;

routine! {
    CLBlastHhad(n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem, y_offset: usize,
        y_inc: usize, beta: u16, z: cl_mem, z_offset: usize, z_inc: usize)
    = "_ZN7clblast3HadItEENS_10StatusCodeEmT_P7_cl_memmmS4_mmS2_S4_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_had(size(n)?, scalar(alpha), x, x_offset, x_step(x_inc)?, y, y_offset, y_step(y_inc)?, scalar(beta), z,
        z_offset, y_step(z_inc)?)
}

routine! {
    CLBlastHomatcopy(layout: i32, trans_a: i32, m: usize, n: usize, alpha: u16, a: cl_mem, a_offset: usize, a_ld: usize,
        b: cl_mem, b_offset: usize, b_ld: usize)
    = "_ZN7clblast8OmatcopyItEENS_10StatusCodeENS_6LayoutENS_9TransposeEmmT_P7_cl_memmmS6_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_omatcopy(layout, trans_a, size(m)?, size(n)?, scalar(alpha), a, a_offset, a_ld, b, b_offset, b_ld)
}

routine! {
    CLBlastHim2col(mode: i32, channels: usize, height: usize, width: usize, kernel_h: usize, kernel_w: usize,
        pad_h: usize, pad_w: usize, stride_h: usize, stride_w: usize, dilation_h: usize, dilation_w: usize, im: cl_mem,
        im_offset: usize, col: cl_mem, col_offset: usize)
    = "_ZN7clblast6Im2colItEENS_10StatusCodeENS_10KernelModeEmmmmmmmmmmmP7_cl_memmS4_mPP17_cl_command_queuePP9_cl_event"
    => halfcl_im2col(&halfcl_conv { mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w, stride_h, stride_w,
        dilation_h, dilation_w }, im, im_offset, col, col_offset)
}

routine! {
    CLBlastHcol2im(mode: i32, channels: usize, height: usize, width: usize, kernel_h: usize, kernel_w: usize,
        pad_h: usize, pad_w: usize, stride_h: usize, stride_w: usize, dilation_h: usize, dilation_w: usize, col: cl_mem,
        col_offset: usize, im: cl_mem, im_offset: usize)
    = "_ZN7clblast6Col2imItEENS_10StatusCodeENS_10KernelModeEmmmmmmmmmmmP7_cl_memmS4_mPP17_cl_command_queuePP9_cl_event"
    => halfcl_col2im(&halfcl_conv { mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w, stride_h, stride_w,
        dilation_h, dilation_w }, col, col_offset, im, im_offset)
}

routine! {
    CLBlastHconvgemm(mode: i32, channels: usize, height: usize, width: usize, kernel_h: usize, kernel_w: usize,
        pad_h: usize, pad_w: usize, stride_h: usize, stride_w: usize, dilation_h: usize, dilation_w: usize,
        num_kernels: usize, batch_count: usize, im: cl_mem, im_offset: usize, kernel: cl_mem, kernel_offset: usize,
        result: cl_mem, result_offset: usize)
    = "_ZN7clblast8ConvgemmItEENS_10StatusCodeENS_10KernelModeEmmmmmmmmmmmmmP7_cl_memmS4_mS4_mPP17_cl_command_queuePP9_cl_event"
    => halfcl_convgemm(&halfcl_conv { mode, channels, height, width, kernel_h, kernel_w, pad_h, pad_w, stride_h,
        stride_w, dilation_h, dilation_w }, size(num_kernels)?, count(batch_count)?, im, im_offset, kernel,
        kernel_offset, result, result_offset)
}

routine! {
    CLBlastHaxpyBatched(n: usize, alphas: *const u16, x: cl_mem, x_offsets: *const usize, x_inc: usize, y: cl_mem,
        y_offsets: *const usize, y_inc: usize, batch_count: usize)
    = "_ZN7clblast11AxpyBatchedItEENS_10StatusCodeEmPKT_P7_cl_memPKmmS6_S8_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_axpy_batched(size(n)?, scalars(alphas, batch_count)?.as_ptr(), x, x_offsets, x_step(x_inc)?, y, y_offsets,
        y_step(y_inc)?, count(batch_count)?)
}

routine! {
    CLBlastHgemmBatched(layout: i32, trans_a: i32, trans_b: i32, m: usize, n: usize, k: usize, alphas: *const u16,
        a: cl_mem, a_offsets: *const usize, a_ld: usize, b: cl_mem, b_offsets: *const usize, b_ld: usize,
        betas: *const u16, c: cl_mem, c_offsets: *const usize, c_ld: usize, batch_count: usize)
    = "_ZN7clblast11GemmBatchedItEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmPKT_P7_cl_memPKmmS8_SA_mS6_S8_SA_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_gemm_batched(layout, trans_a, trans_b, size(m)?, size(n)?, size(k)?,
        scalars(alphas, batch_count)?.as_ptr(), a, a_offsets, a_ld, b, b_offsets, b_ld,
        scalars(betas, batch_count)?.as_ptr(), c, c_offsets, c_ld, count(batch_count)?)
}

routine! {
    CLBlastHgemmStridedBatched(layout: i32, trans_a: i32, trans_b: i32, m: usize, n: usize, k: usize, alpha: u16,
        a: cl_mem, a_offset: usize, a_ld: usize, a_stride: usize, b: cl_mem, b_offset: usize, b_ld: usize,
        b_stride: usize, beta: u16, c: cl_mem, c_offset: usize, c_ld: usize, c_stride: usize, batch_count: usize)
    = "_ZN7clblast18GemmStridedBatchedItEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmT_P7_cl_memmmmS6_mmmS4_S6_mmmmPP17_cl_command_queuePP9_cl_event"
    => halfcl_gemm_strided_batched(layout, trans_a, trans_b, size(m)?, size(n)?, size(k)?, scalar(alpha), HALFCL_F16, a,
        a_offset, a_ld, a_stride, HALFCL_F16, b, b_offset, b_ld, b_stride, scalar(beta), HALFCL_F16, c, c_offset, c_ld,
        c_stride, count(batch_count)?)
}
