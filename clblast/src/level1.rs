//! Level 1. A reduction takes its result before its vectors, and gives a half or a 32-bit index.

use crate::arguments::*;

routine! {
    CLBlastHswap(n: usize, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4SwapItEENS_10StatusCodeEmP7_cl_memmmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_swap(size(n)?, x, x_offset, x_step(x_inc)?, y, y_offset, y_step(y_inc)?)
}

routine! {
    CLBlastHscal(n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4ScalItEENS_10StatusCodeEmT_P7_cl_memmmPP17_cl_command_queuePP9_cl_event"
    => halfcl_scal(size(n)?, scalar(alpha), x, x_offset, x_step(x_inc)?)
}

routine! {
    CLBlastHcopy(n: usize, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4CopyItEENS_10StatusCodeEmP7_cl_memmmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_copy(size(n)?, x, x_offset, x_step(x_inc)?, y, y_offset, y_step(y_inc)?)
}

routine! {
    CLBlastHaxpy(n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem, y_offset: usize,
        y_inc: usize)
    = "_ZN7clblast4AxpyItEENS_10StatusCodeEmT_P7_cl_memmmS4_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_axpy(size(n)?, scalar(alpha), x, x_offset, x_step(x_inc)?, y, y_offset, y_step(y_inc)?)
}

routine! {
    CLBlastHdot(n: usize, dot: cl_mem, dot_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem,
        y_offset: usize, y_inc: usize)
    = "_ZN7clblast3DotItEENS_10StatusCodeEmP7_cl_memmS3_mmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_dot(size(n)?, x, x_offset, x_step(x_inc)?, y, y_offset, y_step(y_inc)?, HALFCL_F16, dot, dot_offset)
}

routine! {
    CLBlastHnrm2(n: usize, nrm2: cl_mem, nrm2_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4Nrm2ItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_nrm2(size(n)?, x, x_offset, x_step(x_inc)?, HALFCL_F16, nrm2, nrm2_offset)
}

routine! {
    CLBlastHasum(n: usize, asum: cl_mem, asum_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4AsumItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_asum(size(n)?, x, x_offset, x_step(x_inc)?, HALFCL_F16, asum, asum_offset)
}

routine! {
    CLBlastHsum(n: usize, sum: cl_mem, sum_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast3SumItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_sum(size(n)?, x, x_offset, x_step(x_inc)?, HALFCL_F16, sum, sum_offset)
}

routine! {
    CLBlastiHamax(n: usize, imax: cl_mem, imax_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4AmaxItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_amax(size(n)?, x, x_offset, x_step(x_inc)?, HALFCL_U32, imax, imax_offset)
}

routine! {
    CLBlastiHamin(n: usize, imin: cl_mem, imin_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4AminItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_amin(size(n)?, x, x_offset, x_step(x_inc)?, HALFCL_U32, imin, imin_offset)
}

routine! {
    CLBlastiHmax(n: usize, imax: cl_mem, imax_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast3MaxItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_argmax(size(n)?, x, x_offset, x_step(x_inc)?, HALFCL_U32, imax, imax_offset)
}

routine! {
    CLBlastiHmin(n: usize, imin: cl_mem, imin_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast3MinItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => halfcl_argmin(size(n)?, x, x_offset, x_step(x_inc)?, HALFCL_U32, imin, imin_offset)
}
