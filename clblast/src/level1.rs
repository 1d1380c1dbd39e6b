//! Level 1. A reduction takes its result before its vectors, and gives a half or a 32-bit index.

use crate::arguments::*;

routine! {
    CLBlastHswap(n: usize, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4SwapItEENS_10StatusCodeEmP7_cl_memmmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| api::swap(call, size(n)?, x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?)
}

routine! {
    CLBlastHscal(n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4ScalItEENS_10StatusCodeEmT_P7_cl_memmmPP17_cl_command_queuePP9_cl_event"
    => |call| api::scal(call, size(n)?, scalar(alpha), x_vector(x, x_offset, x_inc)?)
}

routine! {
    CLBlastHcopy(n: usize, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem, y_offset: usize, y_inc: usize)
    = "_ZN7clblast4CopyItEENS_10StatusCodeEmP7_cl_memmmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| api::copy(call, size(n)?, x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?)
}

routine! {
    CLBlastHaxpy(n: usize, alpha: u16, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem, y_offset: usize,
        y_inc: usize)
    = "_ZN7clblast4AxpyItEENS_10StatusCodeEmT_P7_cl_memmmS4_mmPP17_cl_command_queuePP9_cl_event"
    => |call| api::axpy(call, size(n)?, scalar(alpha), x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?)
}

routine! {
    CLBlastHdot(n: usize, dot: cl_mem, dot_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize, y: cl_mem,
        y_offset: usize, y_inc: usize)
    = "_ZN7clblast3DotItEENS_10StatusCodeEmP7_cl_memmS3_mmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        let (n, x, y) = (size(n)?, x_vector(x, x_offset, x_inc)?, y_vector(y, y_offset, y_inc)?);
        api::dot(call, n, (F16, x), (F16, y), (F16, at(dot, dot_offset)))
    }
}

routine! {
    CLBlastHnrm2(n: usize, nrm2: cl_mem, nrm2_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4Nrm2ItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| api::reduce(call, Reduction::Nrm2, size(n)?, x_vector(x, x_offset, x_inc)?, (F16, at(nrm2, nrm2_offset)))
}

routine! {
    CLBlastHasum(n: usize, asum: cl_mem, asum_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4AsumItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| api::reduce(call, Reduction::Asum, size(n)?, x_vector(x, x_offset, x_inc)?, (F16, at(asum, asum_offset)))
}

routine! {
    CLBlastHsum(n: usize, sum: cl_mem, sum_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast3SumItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| api::reduce(call, Reduction::Sum, size(n)?, x_vector(x, x_offset, x_inc)?, (F16, at(sum, sum_offset)))
}

routine! {
    CLBlastiHamax(n: usize, imax: cl_mem, imax_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4AmaxItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| api::reduce(call, Reduction::Amax, size(n)?, x_vector(x, x_offset, x_inc)?, (U32, at(imax, imax_offset)))
}

routine! {
    CLBlastiHamin(n: usize, imin: cl_mem, imin_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast4AminItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| api::reduce(call, Reduction::Amin, size(n)?, x_vector(x, x_offset, x_inc)?, (U32, at(imin, imin_offset)))
}

routine! {
    CLBlastiHmax(n: usize, imax: cl_mem, imax_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast3MaxItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        api::reduce(call, Reduction::Argmax, size(n)?, x_vector(x, x_offset, x_inc)?, (U32, at(imax, imax_offset)))
    }
}

routine! {
    CLBlastiHmin(n: usize, imin: cl_mem, imin_offset: usize, x: cl_mem, x_offset: usize, x_inc: usize)
    = "_ZN7clblast3MinItEENS_10StatusCodeEmP7_cl_memmS3_mmPP17_cl_command_queuePP9_cl_event"
    => |call| {
        api::reduce(call, Reduction::Argmin, size(n)?, x_vector(x, x_offset, x_inc)?, (U32, at(imin, imin_offset)))
    }
}
