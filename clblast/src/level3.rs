//! Level 3.

use std::mem::MaybeUninit;

use crate::arguments::*;
use crate::status::INVALID_VALUE;

routine! {
    CLBlastHgemm(layout: i32, trans_a: i32, trans_b: i32, m: usize, n: usize, k: usize, alpha: u16, a: cl_mem,
        a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: u16, c: cl_mem, c_offset: usize,
        c_ld: usize)
    => halfcl_gemm(layout, trans_a, trans_b, size(m)?, size(n)?, size(k)?, scalar(alpha), a, a_offset, a_ld, b,
        b_offset, b_ld, scalar(beta), c, c_offset, c_ld)
}

routine! {
    CLBlastHsymm(layout: i32, side: i32, triangle: i32, m: usize, n: usize, alpha: u16, a: cl_mem, a_offset: usize,
        a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: u16, c: cl_mem, c_offset: usize, c_ld: usize)
    = "_ZN7clblast4SymmItEENS_10StatusCodeENS_6LayoutENS_4SideENS_8TriangleEmmT_P7_cl_memmmS7_mmS5_S7_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_symm(layout, side, triangle, size(m)?, size(n)?, scalar(alpha), a, a_offset, a_ld, b, b_offset, b_ld,
        scalar(beta), c, c_offset, c_ld)
}

routine! {
    CLBlastHsyrk(layout: i32, triangle: i32, trans_a: i32, n: usize, k: usize, alpha: u16, a: cl_mem, a_offset: usize,
        a_ld: usize, beta: u16, c: cl_mem, c_offset: usize, c_ld: usize)
    = "_ZN7clblast4SyrkItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeEmmT_P7_cl_memmmS5_S7_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_syrk(layout, triangle, trans_a, size(n)?, size(k)?, scalar(alpha), a, a_offset, a_ld, scalar(beta), c,
        c_offset, c_ld)
}

routine! {
    CLBlastHsyr2k(layout: i32, triangle: i32, trans: i32, n: usize, k: usize, alpha: u16, a: cl_mem, a_offset: usize,
        a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: u16, c: cl_mem, c_offset: usize, c_ld: usize)
    = "_ZN7clblast5Syr2kItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeEmmT_P7_cl_memmmS7_mmS5_S7_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_syr2k(layout, triangle, trans, size(n)?, size(k)?, scalar(alpha), a, a_offset, a_ld, b, b_offset, b_ld,
        scalar(beta), c, c_offset, c_ld)
}

routine! {
    CLBlastHtrmm(layout: i32, side: i32, triangle: i32, trans_a: i32, diagonal: i32, m: usize, n: usize, alpha: u16,
        a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize)
    = "_ZN7clblast4TrmmItEENS_10StatusCodeENS_6LayoutENS_4SideENS_8TriangleENS_9TransposeENS_8DiagonalEmmT_P7_cl_memmmS9_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_trmm(layout, side, triangle, trans_a, diagonal, size(m)?, size(n)?, scalar(alpha), a, a_offset, a_ld, b,
        b_offset, b_ld)
}

/// halfcl keeps its own scratch, so the temporary buffer is ignored.
macro_rules! gemm_with_temp_buffer {
    ([$($naming:tt)*] $name:ident) => {
        #[unsafe($($naming)*)]
        pub unsafe extern "C" fn $name(
            layout: i32, trans_a: i32, trans_b: i32, m: usize, n: usize, k: usize, alpha: u16, a: cl_mem,
            a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: u16, c: cl_mem,
            c_offset: usize, c_ld: usize, queue: *const cl_command_queue, event: *mut cl_event, _temp: cl_mem,
        ) -> i32 {
            // SAFETY: the caller's promises are passed on.
            unsafe {
                CLBlastHgemm(
                    layout, trans_a, trans_b, m, n, k, alpha, a, a_offset, a_ld, b, b_offset, b_ld, beta, c, c_offset,
                    c_ld, queue, event,
                )
            }
        }
    };
}

gemm_with_temp_buffer!([no_mangle] CLBlastHgemmWithTempBuffer);
gemm_with_temp_buffer!(
    [export_name = "_ZN7clblast4GemmItEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_eventS6_"]
    cpp_gemm
);

/// For the same reason the size is 0, which is also CLBlast's answer when it needs no buffer.
macro_rules! gemm_temp_buffer_size {
    ([$($naming:tt)*] $name:ident) => {
        #[unsafe($($naming)*)]
        pub extern "C" fn $name(
            _layout: i32, _trans_a: i32, _trans_b: i32, _m: usize, _n: usize, _k: usize, _a_offset: usize,
            _a_ld: usize, _b_offset: usize, _b_ld: usize, _c_offset: usize, _c_ld: usize,
            _queue: *const cl_command_queue, bytes: Option<&mut MaybeUninit<usize>>,
        ) -> i32 {
            bytes.map_or(INVALID_VALUE, |bytes| {
                bytes.write(0);
                0
            })
        }
    };
}

gemm_temp_buffer_size!([no_mangle] CLBlastHGemmTempBufferSize);
gemm_temp_buffer_size!(
    [export_name = "_ZN7clblast18GemmTempBufferSizeItEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmmmmmmmPP17_cl_command_queueRm"]
    cpp_gemm_temp_buffer_size
);
