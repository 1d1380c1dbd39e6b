//! Finds out whether a tensor repeats an element, and whether two tensors are sure to share no byte.

use crate::error::*;
use crate::view::{MAX_RANK, Tensor, Tuple};

/// The question is a knapsack problem, so the search has to stop somewhere. Slices and permutations of a dense tensor
/// take one step for each axis.
const MAX_STEPS: i64 = 1 << 22;

/// Whether steps along `axes`, fewer than each one's size in either direction, can add up to `distance`. The axes are
/// sizes with positive strides, in ascending order of those. `None` if the steps ran out.
fn can_reach(axes: &[(i64, i64)], distance: i64, steps_left: &mut i64) -> Option<bool> {
    let Some((&(size, stride), inner)) = axes.split_last() else { return Some(distance == 0) };
    let reach = reach_of(inner);
    let (least, most) = (-(reach - distance).div_euclid(stride), (distance + reach).div_euclid(stride));
    for steps in least.max(1 - size)..=most.min(size - 1) {
        *steps_left -= 1;
        if *steps_left < 0 || can_reach(inner, distance - steps * stride, steps_left)? {
            return (*steps_left >= 0).then_some(true);
        }
    }
    Some(false)
}

fn reach_of(axes: &[(i64, i64)]) -> i64 {
    axes.iter().map(|(size, stride)| (size - 1) * stride).sum()
}

impl Tensor {
    /// Refuses an output in which two indices give one element.
    pub(in crate::view) fn refuse_repeats(&self) -> Result<()> {
        let mut order: [usize; MAX_RANK] = std::array::from_fn(|axis| axis);
        let order = &mut order[..self.rank()];
        order.sort_unstable_by_key(|&axis| self.strides()[axis].abs());
        let (mut inner, mut count, mut steps_left) = ([(0, 0); MAX_RANK], 0, MAX_STEPS);
        for &axis in order.iter().filter(|&&axis| self.shape()[axis] > 1) {
            let (size, stride, axes) = (self.shape()[axis], self.strides()[axis].abs(), &inner[..count]);
            let near = (1..size).map(|steps| steps * stride).take_while(|&distance| distance <= reach_of(axes));
            let mut answers = near.map(|distance| can_reach(axes, distance, &mut steps_left));
            if let Some(answer) = answers.find(|&answer| answer != Some(false)) {
                let (shape, strides) = (Tuple(self.shape()), Tuple(self.strides()));
                let verb = if answer.is_some() { "repeats" } else { "is too entangled to rule out repeating" };
                let cause = format_args!(
                    " is written, but with shape {shape} and strides {strides} its axis {axis} {verb} an element"
                );
                return Err(Error::about(self.name(), HALFCL_OVERLAP, cause));
            }
            inner[count] = (size, stride);
            count += 1;
        }
        Ok(())
    }

    /// Where the lowest element is, in bytes of an allocation in which the buffer starts at `base`.
    fn lowest_byte(&self, base: i64) -> i64 {
        base + self.span().start * self.ty().bytes()
    }

    /// How many bytes from the lowest one the tensor covers, if addresses are taken modulo `period`.
    fn width_modulo(&self, period: i64) -> i64 {
        let bytes = self.ty().bytes();
        bytes + self.axes().map(|(size, stride)| (size - 1) * (stride.abs() * bytes % period)).sum::<i64>()
    }

    /// A quick test that two tensors in one allocation share no byte: one lies after the other, either altogether or
    /// within each step of some axis, as do slices of one tensor. `bases` are where their buffers start, in bytes.
    pub fn is_surely_apart(&self, other: &Self, bases: [i64; 2]) -> bool {
        let distance = other.lowest_byte(bases[1]) - self.lowest_byte(bases[0]);
        let is_apart_modulo = |period: i64| {
            let distance = distance.rem_euclid(period);
            self.width_modulo(period) <= distance && other.width_modulo(period) <= period - distance
        };
        let steps =
            [self, other].into_iter().flat_map(|each| each.strides().iter().map(|s| s.abs() * each.ty().bytes()));
        self.is_empty() || other.is_empty() || steps.chain([i64::MAX]).filter(|&step| step > 0).any(is_apart_modulo)
    }

    /// Whether each index gives the same bytes in both.
    pub fn is_same_as(&self, other: &Self, bases: [i64; 2]) -> bool {
        let start = |each: &Self, base: i64| (base + each.first() * each.ty().bytes(), each.ty().bytes());
        start(self, bases[0]) == start(other, bases[1]) && self.axes().eq(other.axes())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use crate::view::{Memory, Region, Type};

    fn region(ty: Type, offset: usize, written: bool) -> Region {
        Region {
            name: "y",
            memory: Memory::Buffer(std::ptr::dangling_mut()),
            ty,
            offset,
            buffer_bytes: 1 << 20,
            written,
        }
    }

    /// A shape, strides, and every element's distance from the first.
    fn layout(random: &mut fastrand::Rng) -> (Vec<usize>, Vec<isize>, Vec<isize>) {
        let shape: Vec<usize> = (0..random.usize(..4)).map(|_| random.usize(1..5)).collect();
        let strides: Vec<isize> = shape.iter().map(|_| random.isize(-12..13)).collect();
        let places = shape.iter().zip(&strides).fold(vec![0], |places, (&size, &stride)| {
            places.iter().flat_map(|at| (0..size as isize).map(move |i| at + i * stride)).collect()
        });
        (shape, strides, places)
    }

    #[test]
    fn an_output_is_refused_exactly_when_it_repeats_an_element() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..20_000 {
            let (shape, strides, places) = layout(&mut random);
            let is_distinct = places.iter().collect::<HashSet<_>>().len() == places.len();
            let outcome = region(Type::F16, 200, true).strided(&shape, &strides);
            assert_eq!(outcome.is_ok(), is_distinct, "{shape:?} {strides:?}");
        }
    }

    #[test]
    fn tensors_that_share_a_byte_are_never_called_apart() {
        let (mut random, mut apart) = (fastrand::Rng::with_seed(17), 0);
        for _ in 0..20_000 {
            let [(one, ours), (other, theirs)] = [0, 2].map(|base| {
                let (shape, strides, places) = layout(&mut random);
                let (ty, offset) = ([Type::F16, Type::F32][random.usize(..2)], random.usize(200..230));
                let starts = places.iter().map(|at| base + (offset as isize + at) as i64 * ty.bytes());
                let bytes: HashSet<i64> = starts.flat_map(|start| start..start + ty.bytes()).collect();
                (region(ty, offset, false).strided(&shape, &strides).unwrap(), bytes)
            });
            let is_apart = one.is_surely_apart(&other, [0, 2]);
            assert!(!is_apart || ours.is_disjoint(&theirs), "{one:?} and {other:?}");
            apart += i32::from(is_apart);
        }
        assert!(apart > 10_000, "only {apart} pairs were apart");
    }

    #[test]
    fn column_slices_of_one_matrix_are_apart() {
        let columns = |offset| region(Type::F16, offset, false).strided(&[9, 4, 16], &[192, 16, 1]).unwrap();
        assert!(columns(0).is_surely_apart(&columns(64), [0, 0]) && columns(128).is_surely_apart(&columns(0), [0, 0]));
    }
}
