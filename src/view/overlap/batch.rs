//! Finds out whether the outputs of a batch share an element, however they interleave.

use std::collections::BTreeMap;

use super::Footprint;
use crate::error::*;
use crate::view::Region;

impl Region {
    /// Refuses `count` outputs, `stride` apart, if two of them overlap.
    pub(in crate::view) fn refuse_shared_stride(&self, each: Footprint, stride: i64, count: i64) -> Result<()> {
        let mut near = (1..count).map(|apart| apart * stride).take_while(|&distance| distance < each.extent());
        if self.written && near.any(|distance| each.meets(each, distance)) {
            let cause = format_args!("_stride is {stride}, which makes two of the {count} outputs overlap");
            return Err(Error::about(self.name, HALFCL_OVERLAP, cause));
        }
        Ok(())
    }

    /// Refuses outputs at `offsets`, which are all inside the buffer, if two of them overlap.
    pub(in crate::view) fn refuse_shared_offsets(&self, each: Footprint, offsets: &[usize]) -> Result<()> {
        if !self.written || each.extent() == 0 {
            return Ok(());
        }
        let mut sorted = reserve(offsets.len())?;
        sorted.extend(offsets.iter().map(|&offset| offset as i64));
        sorted.sort_unstable();
        if sorted.windows(2).all(|pair| pair[0] + each.extent() <= pair[1]) {
            return Ok(());
        }
        // The earlier outputs that still reach this far, by the column they start in. They are apart from each other,
        // so only the nearest on either side, around the end of a line too, can meet the next.
        let (mut open, mut oldest) = (BTreeMap::<i64, usize>::new(), 0);
        for (index, &start) in sorted.iter().enumerate() {
            while sorted[oldest] + each.extent() <= start {
                open.remove(&(sorted[oldest] % each.step));
                oldest += 1;
            }
            let column = start % each.step;
            let left = open.range(..=column).next_back().or(open.last_key_value());
            let right = open.range(column..).next().or(open.first_key_value());
            let mut neighbours = left.into_iter().chain(right).map(|(_, &earlier)| sorted[earlier]);
            if let Some(earlier) = neighbours.find(|earlier: &i64| each.meets(each, start - earlier)) {
                let cause = format_args!("_offsets {earlier} and {start} make two outputs overlap");
                return Err(Error::about(self.name, HALFCL_OVERLAP, cause));
            }
            open.insert(column, index);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::view::{Memory, Type};

    #[test]
    fn a_batch_is_refused_exactly_when_an_element_is_shared() {
        let mut random = fastrand::Rng::with_seed(3);
        let region =
            Region { name: "c", memory: Memory::None, ty: Type::F16, offset: 0, buffer_bytes: 0, written: true };
        for _ in 0..50_000 {
            let (lines, width) = (random.i64(1..5), random.i64(1..4));
            let each = Footprint { lines, width, step: width + random.i64(0..12) };
            let is_apart = |starts: &[usize]| {
                let line_starts =
                    starts.iter().flat_map(|&at| (0..lines).map(move |line| at as i64 + line * each.step));
                let mut seen = HashSet::new();
                line_starts.flat_map(|at| at..at + width).all(|element| seen.insert(element))
            };
            let listed: Vec<usize> = (0..random.usize(1..6)).map(|_| random.usize(..90)).collect();
            assert_eq!(region.refuse_shared_offsets(each, &listed).is_ok(), is_apart(&listed), "{listed:?}");
            let (stride, count) = (random.usize(..30), listed.len());
            let strided: Vec<usize> = (0..count).map(|member| member * stride).collect();
            assert_eq!(region.refuse_shared_stride(each, stride as i64, count as i64).is_ok(), is_apart(&strided));
        }
    }
}
