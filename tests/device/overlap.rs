//! An output may lie on its inputs, in one buffer or through sub-buffers, and gets what it would in a buffer apart.

use cl3::types::cl_mem;
use cl3::{device, memory};
use halfcl::ffi::*;

use crate::harness::{Buffer, Device, F16, F32, PLAIN, ROWS, last_error, on_each_profile};
use crate::oracle::{nearest, same, value};

/// An operand, for the `[x]` and `{x}` of `run!`.
#[derive(Clone, Copy)]
struct Spot {
    buffer: (cl_mem,),
    offset: usize,
    step: isize,
}

impl Spot {
    fn by(self, step: isize) -> Self {
        Self { step, ..self }
    }

    /// The same place in a buffer of floats, or the one just before it.
    fn wide(self) -> Self {
        Self { offset: self.offset / 2, ..self }
    }
}

/// Everything about a call but where its operands are.
#[derive(Clone, Copy, Debug)]
struct Case {
    len: usize,
    m: usize,
    n: usize,
    k: usize,
    layout: halfcl_layout,
    trans: [halfcl_transpose; 2],
    uplo: halfcl_triangle,
    diag: halfcl_diagonal,
    side: halfcl_side,
    beta: f32,
    /// Of the two inputs and the output, as are the next three.
    inc: [isize; 3],
    ld: [isize; 3],
    stride: [usize; 3],
    start: [usize; 3],
}

impl Case {
    /// Often the output is exactly an input, or has its steps, and so lies among its elements.
    fn random(d: &Device, side: usize, alignment: usize) -> Self {
        let [m, n, k] = [0; 3].map(|_| 1 + d.below(d.among(&[4, side, side])));
        let (inc, ld) = (d.among(&[1, 1, -1, 2, 3, -2]), (side + d.below(2 * side)) as isize);
        let (stride, start) = (side * ld as usize + d.below(9), 2 * alignment + d.below(4 * side));
        let near = || d.among(&[start, start + 1, start + side, start + d.below(side * side), d.below(start)]);
        Self {
            len: 1 + d.below(d.among(&[20, side * side])),
            m,
            n: d.among(&[m, n]),
            k,
            layout: HALFCL_ROW_MAJOR + d.below(2) as i32,
            trans: [0; 2].map(|_| HALFCL_NO_TRANS + d.below(2) as i32),
            uplo: HALFCL_UPPER + d.below(2) as i32,
            diag: HALFCL_NON_UNIT + d.below(2) as i32,
            side: HALFCL_LEFT + d.below(2) as i32,
            beta: d.among(&[0.0, 1.0, -2.0]),
            inc: [d.among(&[inc, inc, -inc, 0, 4]), d.among(&[inc, 1, 0]), inc],
            ld: [d.among(&[ld, ld, side as isize]), d.among(&[ld, ld + 1]), ld],
            stride: [d.among(&[stride, 0, side]), d.among(&[stride, 7]), stride],
            start: [near(), near(), start],
        }
    }

    fn conv(&self) -> halfcl_conv {
        halfcl_conv {
            mode: HALFCL_CONVOLUTION,
            channels: 2,
            height: self.m.min(12),
            width: self.n,
            kernel_h: 2,
            kernel_w: 3,
            pad_h: 0,
            pad_w: 1,
            stride_h: 1,
            stride_w: 1,
            dilation_h: 1,
            dilation_w: 1,
        }
    }
}

type Routine = (&'static str, fn(&Device, &Case, [Spot; 3]));

/// A table of calls. x, y and z are vectors, and a, b and c are matrices in the same three places. z or c is written.
macro_rules! routines {
    (|$t:ident, $x:ident, $y:ident, $z:ident, $a:ident, $b:ident, $c:ident, $at:ident| $($f:ident $arguments:tt;)*) => {
        [$((stringify!($f), #[allow(unused_variables)] |d, $t, spots| {
            let [$x, $y, $z] = [0, 1, 2].map(|i| spots[i].by($t.inc[i]));
            let [$a, $b, $c] = [0, 1, 2].map(|i| spots[i].by($t.ld[i]));
            let $at = [0, 1, 2].map(|i| [1, 0, 2].map(|member| spots[i].offset + member * $t.stride[i]));
            run!(d, $f $arguments);
        })),*]
    };
}

const SCALARS: [f32; 3] = [2.0, 0.0, -1.0];

#[rustfmt::skip]
const ROUTINES: &[Routine] = &routines! { |t, x, y, z, a, b, c, at|
    halfcl_axpy(t.len, 2.0, [x], [z]);
    halfcl_axpby(t.len, 2.0, [x], t.beta, [z]);
    halfcl_axpby_ex(t.len, 2.0, F16, [x], 0.0, F32, [z.wide()]);
    halfcl_copy(t.len, [x], [z]);
    halfcl_cast(t.len, F16, [x], F32, [z.wide()], HALFCL_ROUND_NEAREST);
    halfcl_cast(t.len, F32, [x.wide()], F16, [z], HALFCL_ROUND_NEAREST);
    halfcl_cast(t.len, F16, [x], HALFCL_BF16, [z], HALFCL_ROUND_NEAREST);
    halfcl_had(t.len, 2.0, [x], [y], t.beta, [z]);
    halfcl_unary(HALFCL_UNARY_EXP, t.len, [x], [z]);
    halfcl_binary(HALFCL_BINARY_DIV, t.len, [x], [y], [z]);
    halfcl_axpy_batched(t.n, SCALARS.as_ptr(), x.buffer.0, at[0].as_ptr(), x.step, z.buffer.0, at[2].as_ptr(),
        z.step, 3);
    halfcl_dot(t.len, [x], [y], F16, {z});
    halfcl_dot_ex(t.len, F16, [x], F16, [y], F32, {z.wide()});
    halfcl_sum(t.len, [x], F16, {z});
    halfcl_asum(t.len, [x], F16, {z});
    halfcl_nrm2(t.len, [x], F16, {z});
    halfcl_norm_inf(t.len, [x], F16, {z});
    halfcl_amax(t.len, [x], HALFCL_U32, {z.wide()});
    halfcl_amin(t.len, [x], HALFCL_U32, {z.wide()});
    halfcl_argmax(t.len, [x], HALFCL_U32, {z.wide()});
    halfcl_argmin(t.len, [x], HALFCL_U32, {z.wide()});
    halfcl_gemv(t.layout, t.trans[0], t.m, t.n, 2.0, [a], [y], t.beta, [z]);
    halfcl_gemv_ex(t.layout, t.trans[0], t.m, t.n, 2.0, F16, [a], F16, [y], 0.0, F32, [z.wide()]);
    halfcl_gbmv(t.layout, t.trans[0], t.m, t.n, t.k / 2, t.k / 3, 2.0, [a], [y], t.beta, [z]);
    halfcl_symv(t.layout, t.uplo, t.n, 2.0, [a], [y], t.beta, [z]);
    halfcl_sbmv(t.layout, t.uplo, t.n, t.k - 1, 2.0, [a], [y], t.beta, [z]);
    halfcl_spmv(t.layout, t.uplo, t.n, 2.0, {a}, [y], t.beta, [z]);
    halfcl_trmv(t.layout, t.uplo, t.trans[0], t.diag, t.n, [a], [z]);
    halfcl_tbmv(t.layout, t.uplo, t.trans[0], t.diag, t.n, t.k - 1, [a], [z]);
    halfcl_tpmv(t.layout, t.uplo, t.trans[0], t.diag, t.n, {a}, [z]);
    halfcl_trsv(t.layout, t.uplo, t.trans[0], t.diag, t.n, [a], [z]);
    halfcl_tbsv(t.layout, t.uplo, t.trans[0], t.diag, t.n, t.k - 1, [a], [z]);
    halfcl_tpsv(t.layout, t.uplo, t.trans[0], t.diag, t.n, {a}, [z]);
    halfcl_ger(t.layout, t.m, t.n, 2.0, [x], [y], [c]);
    halfcl_syr(t.layout, t.uplo, t.n, 2.0, [x], [c]);
    halfcl_spr(t.layout, t.uplo, t.n, 2.0, [x], {c});
    halfcl_syr2(t.layout, t.uplo, t.n, 2.0, [x], [y], [c]);
    halfcl_spr2(t.layout, t.uplo, t.n, 2.0, [x], [y], {c});
    halfcl_gemm(t.layout, t.trans[0], t.trans[1], t.m, t.n, t.k, 2.0, [a], [b], t.beta, [c]);
    halfcl_gemm_ex(t.layout, t.trans[0], t.trans[1], t.m, t.n, t.k, 2.0, F16, [a], F16, [b], 0.0, F32, [c.wide()]);
    halfcl_gemm_strided_batched(t.layout, t.trans[0], t.trans[1], t.m, t.n, t.k, 2.0, F16, [a], t.stride[0], F16, [b],
        t.stride[1], t.beta, F16, [c], t.stride[2], 3);
    halfcl_gemm_batched(t.layout, t.trans[0], t.trans[1], t.m, t.n, t.k, SCALARS.as_ptr(), a.buffer.0, at[0].as_ptr(),
        a.step as _, b.buffer.0, at[1].as_ptr(), b.step as _, SCALARS.as_ptr(), c.buffer.0, at[2].as_ptr(),
        c.step as _, 3);
    halfcl_symm(t.layout, t.side, t.uplo, t.m, t.n, 2.0, [a], [b], t.beta, [c]);
    halfcl_syrk(t.layout, t.uplo, t.trans[0], t.n, t.k, 2.0, [a], t.beta, [c]);
    halfcl_syr2k(t.layout, t.uplo, t.trans[0], t.n, t.k, 2.0, [a], [b], t.beta, [c]);
    halfcl_trmm(t.layout, t.side, t.uplo, t.trans[0], t.diag, t.m, t.n, 2.0, [a], [c]);
    halfcl_trsm(t.layout, t.side, t.uplo, t.trans[0], t.diag, t.m, t.n, 2.0, [a], [c]);
    halfcl_omatcopy(t.layout, t.trans[0], t.m, t.n, 2.0, [a], [c]);
    halfcl_im2col(&t.conv(), {a}, {c});
    halfcl_col2im(&t.conv(), {a}, {c});
    halfcl_convgemm(&t.conv(), 3, 2, {a}, {b}, {c});
};

/// The sub-buffer of `parent`, which has `len` halves, from element `first` on.
fn tail(parent: &Buffer, first: usize, len: usize) -> Buffer {
    let region = [2 * first, 2 * (len - first)];
    let kind = memory::CL_BUFFER_CREATE_TYPE_REGION;
    Buffer(unsafe { memory::create_sub_buffer(parent.0, 0, kind, region.as_ptr().cast()) }.unwrap())
}

/// In halves, of a sub-buffer's start.
fn alignment(d: &Device) -> usize {
    device::get_device_info(d.id, device::CL_DEVICE_MEM_BASE_ADDR_ALIGN).unwrap().to_uint() as usize / 16
}

/// Small whole numbers, so that every product is exact in any order.
fn numbers(d: &Device, len: usize) -> Vec<u16> {
    let choices = [-2.0, -1.0, 1.0, 2.0].map(nearest);
    (0..len).map(|_| d.among(&choices)).collect()
}

/// Runs `routine` with all operands in one allocation, and again with a copy of that for each. A spot is where the
/// operand's sub-buffer starts, or 0 for none, and where the operand does.
fn require_same_as_apart(
    d: &Device, before: &[u16], spots: [(usize, usize); 3], about: &str, routine: impl Fn([Spot; 3]),
) {
    let (shared, apart) = (d.buffer(before), [0; 3].map(|_| d.buffer(before)));
    let parts = spots.map(|(first, _)| (first > 0).then(|| tail(&shared, first, before.len())));
    let through = |i: usize| parts[i].as_ref().unwrap_or(&shared).0;
    routine([0, 1, 2].map(|i| Spot { buffer: (through(i),), offset: spots[i].1 - spots[i].0, step: 1 }));
    routine([0, 1, 2].map(|i| Spot { buffer: (apart[i].0,), offset: spots[i].1, step: 1 }));
    let [got, wanted] = [&shared, &apart[2]].map(|buffer| d.read::<u16>(buffer, 0, before.len()));
    let wrong = (0..got.len()).find(|&i| got[i] != wanted[i] && !same(value(got[i]), value(wanted[i])));
    assert_eq!(wrong, None, "{about} with {spots:?}");
}

#[test]
fn every_routine_reads_its_inputs_first() {
    on_each_profile(|d| {
        let (side, alignment) = (d.or_simulated(40, 6), alignment(d));
        let before = numbers(d, 2 * alignment + 12 * side * side + 600);
        for (name, routine) in ROUTINES {
            for _ in 0..d.or_simulated(30, 1) {
                let case = Case::random(d, side, alignment);
                let spots = case.start.map(|start| (d.below(start / alignment + 1) * alignment, start));
                require_same_as_apart(d, &before, spots, &format!("{name} of {case:?}"), |at| routine(d, &case, at));
            }
        }
    });
}

#[test]
fn operands_of_many_work_groups_are_read_first_too() {
    on_each_profile(|d| {
        let (n, len) = (d.or_simulated(300, 9), d.or_simulated(90_000, 81));
        let (before, ld) = (numbers(d, len + 1), n as isize);
        let check = |about, output, routine: &dyn Fn([Spot; 3])| {
            require_same_as_apart(d, &before, [(0, 0), (0, 0), (0, output)], about, routine)
        };
        check("C = A = B", 0, &|[a, b, c]| {
            run!(d, halfcl_gemm(ROWS, PLAIN, PLAIN, n, n, n, 1.0, [a.by(ld)], [b.by(ld)], 0.0, [c.by(ld)]))
        });
        check("y = x", 0, &|[a, x, y]| run!(d, halfcl_gemv(ROWS, PLAIN, n, n, 1.0, [a.by(ld)], [x], 0.0, [y])));
        check("a transpose in place", 0, &|[a, _, b]| {
            run!(d, halfcl_omatcopy(ROWS, HALFCL_TRANS, n, n, 1.0, [a.by(ld)], [b.by(ld)]))
        });
        check("a shift", 1, &|[x, _, y]| run!(d, halfcl_copy(len, [x], [y])));
        check("x / x[0]", 0, &|[x, y, z]| run!(d, halfcl_binary(HALFCL_BINARY_DIV, len, [x], [y.by(0)], [z])));
        check("a sum into its last term", len - 1, &|[x, _, sum]| run!(d, halfcl_sum(len, [x], F16, { sum })));
    });
}

#[test]
fn two_buffers_on_the_same_host_memory_overlap_too() {
    on_each_profile(|d| {
        #[repr(align(4096))]
        struct Pages([u16; 4096]);
        let mut host = Box::new(Pages([0; 4096]));
        let over = |first: &mut u16| {
            let first = std::ptr::from_mut(first).cast();
            Buffer(unsafe { memory::create_buffer(d.context, memory::CL_MEM_USE_HOST_PTR, 4096, first) }.unwrap())
        };
        let (x, y) = (over(&mut host.0[0]), over(&mut host.0[1024]));
        assert_eq!(status!(d, halfcl_swap(1025, x.0, 0, 1, y.0, 0, 1)), HALFCL_OVERLAP);
        run!(d, halfcl_swap(1024, x.0, 0, 1, y.0, 0, 1));
        cl3::command_queue::finish(d.queue).unwrap();
    });
}

#[test]
fn two_outputs_are_refused_exactly_when_they_share_some_elements_without_being_the_same() {
    on_each_profile(|d| {
        let (first, mut refusals) = (alignment(d), 0);
        let before = numbers(d, first + 64);
        for round in 0..d.or_simulated(400, 20) {
            let (n, parent) = (1 + d.below(8), d.buffer(&before));
            let part = tail(&parent, first, before.len());
            let [x, y] = [0; 2].map(|_| (d.below(6), d.among(&[1isize, 1, -1, 2, 3, -4])));
            let [xs, ys] = [x, y].map(|(offset, inc)| {
                let place = |i: usize| first + offset + inc.unsigned_abs() * if inc < 0 { n - 1 - i } else { i };
                (0..n).map(place).collect::<Vec<_>>()
            });
            let status = match round % 2 {
                0 => status!(d, halfcl_swap(n, parent.0, first + x.0, x.1, part.0, y.0, y.1)),
                _ => status!(d, halfcl_rot(n, parent.0, first + x.0, x.1, part.0, y.0, y.1, 1.0, 0.0)),
            };
            let mut wanted = before.clone();
            if xs != ys && xs.iter().any(|place| ys.contains(place)) {
                assert_eq!(status, HALFCL_OVERLAP, "{xs:?} and {ys:?}");
                assert!(last_error().contains("y shares an element with x"), "{}", last_error());
                refusals += 1;
            } else {
                assert_eq!(status, HALFCL_SUCCESS, "{xs:?} and {ys:?}");
                xs.iter().zip(&ys).filter(|_| round % 2 == 0).for_each(|(&x, &y)| wanted.swap(x, y));
            }
            assert_eq!(d.read::<u16>(&parent, 0, before.len()), wanted, "{xs:?} and {ys:?}");
        }
        assert!(refusals > 0);
    });
}
