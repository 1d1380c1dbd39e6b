//! Level 2.

use crate::arguments::*;

routine! {
    CLBlastHgemv(layout: i32, trans_a: i32, m: usize, n: usize, alpha: u16, a: cl_mem, a_offset: usize, a_ld: usize,
        x: cl_mem, x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4GemvItEENS_10StatusCodeENS_6LayoutENS_9TransposeEmmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let (form, size) = ((layout_of(layout)?, transpose_of("trans", trans_a)?), sizes([m, n])?);
        let (x, y) = (x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?);
        api::gemv(call, form, size, [alpha, beta].map(scalar), (F16, matrix(a, a_offset, a_ld)), (F16, x), (F16, y))
    }
}

routine! {
    CLBlastHgbmv(layout: i32, trans_a: i32, m: usize, n: usize, kl: usize, ku: usize, alpha: u16, a: cl_mem,
        a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize,
        y_inc: usize)
    = "_ZN7clblast4GbmvItEENS_10StatusCodeENS_6LayoutENS_9TransposeEmmmmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let (form, [m, n]) = ((layout_of(layout)?, transpose_of("trans", trans_a)?), sizes([m, n])?);
        let (x, y) = (x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?);
        api::gbmv(call, form, [m, n, kl, ku], [alpha, beta].map(scalar), matrix(a, a_offset, a_ld), x, y)
    }
}

routine! {
    CLBlastHsymv(layout: i32, uplo: i32, n: usize, alpha: u16, a: cl_mem, a_offset: usize, a_ld: usize, x: cl_mem,
        x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4SymvItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangle(layout, uplo, at(a, a_offset), Storage::Full { ld: a_ld })?;
        let (n, x, y) = (size(n)?, x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?);
        api::symv(call, n, [alpha, beta].map(scalar), a, x, y)
    }
}

routine! {
    CLBlastHsbmv(layout: i32, uplo: i32, n: usize, k: usize, alpha: u16, a: cl_mem, a_offset: usize, a_ld: usize,
        x: cl_mem, x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4SbmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmmT_P7_cl_memmmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangle(layout, uplo, at(a, a_offset), Storage::Band { ld: a_ld, k })?;
        let (n, x, y) = (size(n)?, x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?);
        api::symv(call, n, [alpha, beta].map(scalar), a, x, y)
    }
}

routine! {
    CLBlastHspmv(layout: i32, uplo: i32, n: usize, alpha: u16, ap: cl_mem, ap_offset: usize, x: cl_mem,
        x_offset: usize, x_inc: usize, beta: u16, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4SpmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmS6_mmS4_S6_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangle(layout, uplo, at(ap, ap_offset), Storage::Packed)?;
        let (n, x, y) = (size(n)?, x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?);
        api::symv(call, n, [alpha, beta].map(scalar), a, x, y)
    }
}

routine! {
    CLBlastHtrmv(layout: i32, uplo: i32, trans_a: i32, diagonal: i32, n: usize, a: cl_mem, a_offset: usize,
        a_ld: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4TrmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeENS_8DiagonalEmP7_cl_memmmS7_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangular((layout, uplo, trans_a, diagonal), at(a, a_offset), Storage::Full { ld: a_ld })?;
        api::trmv(call, size(n)?, a, x_vector(x, x_offset, x_inc)?)
    }
}

routine! {
    CLBlastHtbmv(layout: i32, uplo: i32, trans_a: i32, diagonal: i32, n: usize, k: usize, a: cl_mem,
        a_offset: usize, a_ld: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4TbmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeENS_8DiagonalEmmP7_cl_memmmS7_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangular((layout, uplo, trans_a, diagonal), at(a, a_offset), Storage::Band { ld: a_ld, k })?;
        api::trmv(call, size(n)?, a, x_vector(x, x_offset, x_inc)?)
    }
}

routine! {
    CLBlastHtpmv(layout: i32, uplo: i32, trans_a: i32, diagonal: i32, n: usize, ap: cl_mem, ap_offset: usize,
        x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4TpmvItEENS_10StatusCodeENS_6LayoutENS_8TriangleENS_9TransposeENS_8DiagonalEmP7_cl_memmS7_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangular((layout, uplo, trans_a, diagonal), at(ap, ap_offset), Storage::Packed)?;
        api::trmv(call, size(n)?, a, x_vector(x, x_offset, x_inc)?)
    }
}

routine! {
    CLBlastHger(layout: i32, m: usize, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem,
        y_offset: usize, y_inc: usize, a: cl_mem, a_offset: usize, a_ld: usize)
    = "_ZN7clblast3GerItEENS_10StatusCodeENS_6LayoutEmmT_P7_cl_memmmS5_mmS5_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let (size, factors) = (sizes([m, n])?, [x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?]);
        api::ger(call, layout_of(layout)?, size, scalar(alpha), factors, matrix(a, a_offset, a_ld))
    }
}

routine! {
    CLBlastHsyr(layout: i32, uplo: i32, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, a: cl_mem,
        a_offset: usize, a_ld: usize)
    = "_ZN7clblast3SyrItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangle(layout, uplo, at(a, a_offset), Storage::Full { ld: a_ld })?;
        api::syr(call, size(n)?, scalar(alpha), x_vector(x, x_offset, x_inc)?, a)
    }
}

routine! {
    CLBlastHspr(layout: i32, uplo: i32, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, ap: cl_mem,
        ap_offset: usize)
    = "_ZN7clblast3SprItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangle(layout, uplo, at(ap, ap_offset), Storage::Packed)?;
        api::syr(call, size(n)?, scalar(alpha), x_vector(x, x_offset, x_inc)?, a)
    }
}

routine! {
    CLBlastHsyr2(layout: i32, uplo: i32, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem,
        y_offset: usize, y_inc: usize, a: cl_mem, a_offset: usize, a_ld: usize)
    = "_ZN7clblast4Syr2ItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mmS6_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangle(layout, uplo, at(a, a_offset), Storage::Full { ld: a_ld })?;
        api::syr2(call, size(n)?, scalar(alpha), [x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?], a)
    }
}

routine! {
    CLBlastHspr2(layout: i32, uplo: i32, n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem,
        y_offset: usize, y_inc: usize, ap: cl_mem, ap_offset: usize)
    = "_ZN7clblast4Spr2ItEENS_10StatusCodeENS_6LayoutENS_8TriangleEmT_P7_cl_memmmS6_mmS6_mPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let a = triangle(layout, uplo, at(ap, ap_offset), Storage::Packed)?;
        api::syr2(call, size(n)?, scalar(alpha), [x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?], a)
    }
}
