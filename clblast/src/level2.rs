//! Level 2.

use crate::arguments::*;

routine! {
    CLBlastHgemv(layout: i32, trans_a: i32, m: usize, n: usize, alpha: u16, a: cl_mem, a_offset: usize, a_ld: usize,
        x: cl_mem, x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4GemvItEENS_10StatusCodeENS_6LayoutENS_9TransposeEmmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_gemv(layout, trans_a, size(m)?, size(n)?, scalar(alpha), a, a_offset, a_ld, x, x_offset, x_step(x_inc)?,
        scalar(beta), y, y_offset, y_step(y_inc)?)
}

routine! {
    CLBlastHgbmv(layout: i32, trans_a: i32, m: usize, n: usize, kl: usize, ku: usize, alpha: u16, a: cl_mem,
        a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize,
        y_inc: usize)
    = "_ZN7clblast4GbmvItEENS_10StatusCodeENS_6LayoutENS_9TransposeEmmmmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_gbmv(layout, trans_a, size(m)?, size(n)?, kl, ku, scalar(alpha), a, a_offset, a_ld, x, x_offset,
        x_step(x_inc)?, scalar(beta), y, y_offset, y_step(y_inc)?)
}

routine! {
    CLBlastHsymv(layout: i32, triangle: i32, n: usize, alpha: u16, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem,
        x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4SymvItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_symv(layout, triangle, size(n)?, scalar(alpha), a, a_offset, a_ld, x, x_offset, x_step(x_inc)?,
        scalar(beta), y, y_offset, y_step(y_inc)?)
}

routine! {
    CLBlastHsbmv(layout: i32, triangle: i32, n: usize, k: usize, alpha: u16, a: cl_mem, a_offset: usize, a_ld: usize,
        x: cl_mem, x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4SbmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_sbmv(layout, triangle, size(n)?, k, scalar(alpha), a, a_offset, a_ld, x, x_offset, x_step(x_inc)?,
        scalar(beta), y, y_offset, y_step(y_inc)?)
}

routine! {
    CLBlastHspmv(layout: i32, triangle: i32, n: usize, alpha: u16, ap: cl_mem, ap_offset: usize, x: cl_mem,
        x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4SpmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_spmv(layout, triangle, size(n)?, scalar(alpha), ap, ap_offset, x, x_offset, x_step(x_inc)?, scalar(beta),
        y, y_offset, y_step(y_inc)?)
}

routine! {
    CLBlastHtrmv(layout: i32, triangle: i32, trans_a: i32, diagonal: i32, n: usize, a: cl_mem, a_offset: usize,
        a_ld: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4TrmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeENS_8DiagonalEmP7_cl_memmmS7_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_trmv(layout, triangle, trans_a, diagonal, size(n)?, a, a_offset, a_ld, x, x_offset, x_step(x_inc)?)
}

routine! {
    CLBlastHtbmv(layout: i32, triangle: i32, trans_a: i32, diagonal: i32, n: usize, k: usize, a: cl_mem,
        a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4TbmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeENS_8DiagonalEmmP7_cl_memmmS7_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_tbmv(layout, triangle, trans_a, diagonal, size(n)?, k, a, a_offset, a_ld, x, x_offset, x_step(x_inc)?)
}

routine! {
    CLBlastHtpmv(layout: i32, triangle: i32, trans_a: i32, diagonal: i32, n: usize, ap: cl_mem, ap_offset: usize,
        x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4TpmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeENS_8DiagonalEmP7_cl_memmS7_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_tpmv(layout, triangle, trans_a, diagonal, size(n)?, ap, ap_offset, x, x_offset, x_step(x_inc)?)
}

routine! {
    CLBlastHger(layout: i32, m: usize, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem,
        y_offset: usize, y_inc: usize, a: cl_mem, a_offset: usize, a_ld: usize)
    = "_ZN7clblast3GerItEENS_10StatusCodeENS_6LayoutEmmT_P7_cl_memmmS5_mmS5_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_ger(layout, size(m)?, size(n)?, scalar(alpha), x, x_offset, x_step(x_inc)?, y, y_offset, y_step(y_inc)?,
        a, a_offset, a_ld)
}

routine! {
    CLBlastHsyr(layout: i32, triangle: i32, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, a: cl_mem,
        a_offset: usize, a_ld: usize)
    = "_ZN7clblast3SyrItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_syr(layout, triangle, size(n)?, scalar(alpha), x, x_offset, x_step(x_inc)?, a, a_offset, a_ld)
}

routine! {
    CLBlastHspr(layout: i32, triangle: i32, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, ap: cl_mem,
        ap_offset: usize)
    = "_ZN7clblast3SprItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mPP17_cl_command_queuePP9_cl_event"
    => halfcl_spr(layout, triangle, size(n)?, scalar(alpha), x, x_offset, x_step(x_inc)?, ap, ap_offset)
}

routine! {
    CLBlastHsyr2(layout: i32, triangle: i32, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem,
        y_offset: usize, y_inc: usize, a: cl_mem, a_offset: usize, a_ld: usize)
    = "_ZN7clblast4Syr2ItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mmS6_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_syr2(layout, triangle, size(n)?, scalar(alpha), x, x_offset, x_step(x_inc)?, y, y_offset, y_step(y_inc)?,
        a, a_offset, a_ld)
}

routine! {
    CLBlastHspr2(layout: i32, triangle: i32, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem,
        y_offset: usize, y_inc: usize, ap: cl_mem, ap_offset: usize)
    = "_ZN7clblast4Spr2ItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mmS6_mPP17_cl_command_queuePP9_cl_event"
    => halfcl_spr2(layout, triangle, size(n)?, scalar(alpha), x, x_offset, x_step(x_inc)?, y, y_offset, y_step(y_inc)?,
        ap, ap_offset)
}
