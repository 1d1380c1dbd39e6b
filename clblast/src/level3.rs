//! Level 3.

use std::mem::MaybeUninit;

use crate::arguments::*;
use crate::status::INVALID_VALUE;

// halfcl keeps its own scratch, so the temporary buffer is ignored.
routine! {
    CLBlastHgemm(layout: i32, trans_a: i32, trans_b: i32, m: usize, n: usize, k: usize, alpha: u16, a: cl_mem,
        a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: u16, c: cl_mem, c_offset: usize,
        c_ld: usize)
    also CLBlastHgemmWithTempBuffer(_temp: cl_mem)
    = "_ZN7clblast4GemmItEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_eventS6_"
    => |call| {
        let form = gemm_form(layout, [trans_a, trans_b], sizes([m, n, k])?)?;
        let operands = [matrix(a, a_offset, a_ld), matrix(b, b_offset, b_ld), matrix(c, c_offset, c_ld)];
        api::gemm(call, form, [alpha, beta].map(scalar), operands.map(|each| (F16, each)))
    }
}

routine! {
    CLBlastHsymm(layout: i32, side: i32, uplo: i32, m: usize, n: usize, alpha: u16, a: cl_mem, a_offset: usize,
        a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: u16, c: cl_mem, c_offset: usize, c_ld: usize)
    = "_ZN7clblast4SymmItEENS_10StatusCodeENS_6LayoutENS_4SideENS_8TriangleEmmT_P7_cl_memmmS7_mmS5_S7_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangle(layout, uplo, at(a, a_offset), Storage::Full { ld: a_ld })?;
        let (b, c) = (matrix(b, b_offset, b_ld), matrix(c, c_offset, c_ld));
        api::symm(call, side_of(side)?, sizes([m, n])?, [alpha, beta].map(scalar), a, b, c)
    }
}

routine! {
    CLBlastHsyrk(layout: i32, uplo: i32, trans_a: i32, n: usize, k: usize, alpha: u16, a: cl_mem, a_offset: usize,
        a_ld: usize, beta: u16, c: cl_mem, c_offset: usize, c_ld: usize)
    = "_ZN7clblast4SyrkItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeEmmT_P7_cl_memmmS5_S7_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = matrix(a, a_offset, a_ld);
        let c = triangle(layout, uplo, at(c, c_offset), Storage::Full { ld: c_ld })?;
        api::syrk(call, transpose_of("trans", trans_a)?, sizes([n, k])?, [alpha, beta].map(scalar), a, c)
    }
}

routine! {
    CLBlastHsyr2k(layout: i32, uplo: i32, trans: i32, n: usize, k: usize, alpha: u16, a: cl_mem, a_offset: usize,
        a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize, beta: u16, c: cl_mem, c_offset: usize, c_ld: usize)
    = "_ZN7clblast5Syr2kItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeEmmT_P7_cl_memmmS7_mmS5_S7_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let factors = [matrix(a, a_offset, a_ld), matrix(b, b_offset, b_ld)];
        let c = triangle(layout, uplo, at(c, c_offset), Storage::Full { ld: c_ld })?;
        api::syr2k(call, transpose_of("trans", trans)?, sizes([n, k])?, [alpha, beta].map(scalar), factors, c)
    }
}

routine! {
    CLBlastHtrmm(layout: i32, side: i32, uplo: i32, trans_a: i32, diagonal: i32, m: usize, n: usize, alpha: u16,
        a: cl_mem, a_offset: usize, a_ld: usize, b: cl_mem, b_offset: usize, b_ld: usize)
    = "_ZN7clblast4TrmmItEENS_10StatusCodeENS_6LayoutENS_4SideENS_8TriangleENS_9TransposeENS_8DiagonalEmmT_P7_cl_memmmS9_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangular((layout, uplo, trans_a, diagonal), at(a, a_offset), Storage::Full { ld: a_ld })?;
        api::trmm(call, side_of(side)?, sizes([m, n])?, scalar(alpha), a, matrix(b, b_offset, b_ld))
    }
}

/// The size of GEMM's temporary buffer is 0, which is also CLBlast's answer when it needs no buffer.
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
with_cpp_names!(gemm_temp_buffer_size!(
    [export_name = "_ZN7clblast18GemmTempBufferSizeItEENS_10StatusCodeENS_6LayoutENS_9TransposeES3_mmmmmmmmmPP17_cl_command_queueRm"]
    cpp_gemm_temp_buffer_size
););
