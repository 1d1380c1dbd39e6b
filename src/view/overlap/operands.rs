//! Finds out, exactly, whether two operands in one allocation share a byte.

use std::ops::Range;

use super::Footprint;
use crate::error::{Result, reserve};
use crate::view::{Matrix, Memory, Shape, Vector};

/// Where each member of a batch starts, in elements from the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Members<'a> {
    Strided { count: i64, stride: i64 },
    Listed(&'a [usize]),
}

impl Members<'_> {
    pub const ONE: Self = Self::Strided { count: 1, stride: 0 };

    /// Members that lie on each other count once.
    fn count(self) -> i64 {
        match self {
            Self::Strided { count, stride: 0 } => count.min(1),
            Self::Strided { count, .. } => count,
            Self::Listed(offsets) => offsets.len() as i64,
        }
    }

    fn start(self, member: i64) -> i64 {
        match self {
            Self::Strided { stride, .. } => member * stride,
            Self::Listed(offsets) => offsets[member as usize] as i64,
        }
    }

    /// The lowest start and the highest.
    fn bounds(self) -> (i64, i64) {
        match self {
            Self::Strided { count, stride } => (0, (count - 1).max(0) * stride),
            Self::Listed(offsets) => {
                let bound = |offset: Option<&usize>| offset.map_or(0, |&offset| offset as i64);
                (bound(offsets.iter().min()), bound(offsets.iter().max()))
            }
        }
    }
}

/// The elements of an operand, in a buffer that starts `base` bytes into its allocation.
#[derive(Clone, Copy, Debug)]
pub struct Elements<'a> {
    /// Each line is contiguous, and lies after the one before.
    shape: Shape,
    members: Members<'a>,
    base: i64,
}

/// What vectors and matrices have in common as operands.
pub trait View: Copy {
    fn elements<'a>(&self, members: Members<'a>, base: i64) -> Elements<'a>;

    /// The same view of `memory`, which holds a copy of the buffer from element `start` on.
    fn moved(self, memory: Memory, start: i64) -> Self;
}

impl View for Vector {
    fn elements<'a>(&self, members: Members<'a>, base: i64) -> Elements<'a> {
        let lines = if self.inc == 0 { self.len.min(1) } else { self.len };
        let (origin, ld) = (if self.inc < 0 { self.reversed().first } else { self.first }, self.inc.abs().max(1));
        Elements { shape: Shape::dense(self.ty, origin, [lines, 1], ld), members, base }
    }

    fn moved(self, memory: Memory, start: i64) -> Self {
        Self { memory, first: self.first - start, ..self }
    }
}

impl View for Matrix {
    fn elements<'a>(&self, members: Members<'a>, base: i64) -> Elements<'a> {
        debug_assert_eq!(self.shape.inc, 1);
        Elements { shape: self.shape, members, base }
    }

    fn moved(self, memory: Memory, start: i64) -> Self {
        Self { memory, shape: Shape { origin: self.shape.origin - start, ..self.shape }, ..self }
    }
}

impl Matrix {
    /// The members of the strided batch that this matrix is the first of.
    pub fn members(&self, count: i64) -> Members<'static> {
        Members::Strided { count, stride: self.shape.stride }
    }
}

impl Elements<'_> {
    fn is_empty(&self) -> bool {
        self.shape.lines == 0 || self.shape.width == 0 || self.members.count() == 0
    }

    /// From the operand's first element to its last, in elements of its buffer.
    pub fn span(&self) -> Range<i64> {
        let (Shape { origin, begin, end, .. }, (lowest, highest)) = (self.shape, self.members.bounds());
        origin + begin + lowest..origin + end + highest
    }

    fn in_bytes(&self, elements: Range<i64>) -> Range<i64> {
        let size = self.shape.element_bytes();
        self.base + elements.start * size..self.base + elements.end * size
    }

    /// Whether the two are the same elements, stored alike.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let form = |each: &Self| {
            let Shape { lines, width, ld, .. } = each.shape;
            (each.in_bytes(each.span()), lines, width, if lines > 1 { ld } else { 0 }, each.shape.element_bytes())
        };
        let count = self.members.count();
        form(self) == form(other)
            && count == other.members.count()
            && (0..count).all(|member| self.start(member) == other.start(member))
    }

    /// Whether the two share a byte. That takes a few divisions, unless the operands are interleaved batches or one
    /// lies in the part of a matrix that a triangle or band leaves out.
    pub fn meet(&self, other: &Self) -> Result<bool> {
        if self.is_empty() || other.is_empty() || !intersect(&self.in_bytes(self.span()), &other.in_bytes(other.span()))
        {
            return Ok(false);
        }
        if self.members.count() > 1 || other.members.count() > 1 {
            return self.members_meet(other);
        }
        let (ours, theirs) = (self.hull(), other.hull());
        let hulls_meet = ours.meets(theirs, other.start(0) - self.start(0));
        Ok(hulls_meet && ((self.shape.is_dense() && other.shape.is_dense()) || self.lines_meet(other)))
    }

    /// Evenly stepped runs of bytes that cover one member from column 0 of its first line on. They cover no more than
    /// that member, if it is dense.
    fn hull(&self) -> Footprint {
        let (Shape { lines, width, ld, skew, .. }, size) = (self.shape, self.shape.element_bytes());
        if lines > 1 && skew == 0 && width < ld {
            return Footprint { lines, width: width * size, step: ld * size };
        }
        let bytes = if self.shape.is_dense() { lines * width } else { self.shape.end } * size;
        Footprint { lines: 1, width: bytes, step: bytes }
    }

    fn start(&self, member: i64) -> i64 {
        self.base + (self.shape.origin + self.members.start(member)) * self.shape.element_bytes()
    }

    /// The stored bytes of each line of the first member, in ascending order.
    fn lines(&self) -> impl Iterator<Item = Range<i64>> {
        let Shape { origin, lines, width, below, above, .. } = self.shape;
        let origin = origin + self.members.start(0);
        let stored = move |r: i64| {
            let column_0 = origin + self.shape.at(r, 0);
            self.in_bytes(column_0 + (r - below).max(0)..column_0 + (r + above + 1).min(width))
        };
        (0..lines).map(stored).filter(|line| !line.is_empty())
    }

    fn lines_meet(&self, other: &Self) -> bool {
        let mut theirs = other.lines().peekable();
        self.lines().any(|line| {
            while theirs.next_if(|passed| passed.end <= line.start).is_some() {}
            theirs.peek().is_some_and(|next| next.start < line.end)
        })
    }

    /// Batches are dense. Modulo a divisor of both steps, all lines of a member start in one column, so only members
    /// that are near in both column and position can meet. Sorting by the two finds those without trying every pair.
    fn members_meet(&self, other: &Self) -> Result<bool> {
        let (ours, theirs) = (self.hull(), other.hull());
        let step = |hull: Footprint| if hull.lines > 1 { hull.step } else { 0 };
        let period = gcd(step(ours), step(theirs)).max(1);
        let mut sorted = reserve(other.members.count() as usize)?;
        sorted.extend((0..other.members.count()).map(|member| other.start(member)).map(|at| (at % period, at)));
        sorted.sort_unstable();

        let meets_in = |mut columns: Range<i64>, start: i64| {
            while !columns.is_empty() {
                let rest = &sorted[sorted.partition_point(|&key| key <= (columns.start, start - theirs.extent()))..];
                let mut near = rest.iter().take_while(|&&key| key < (columns.start, start + ours.extent()));
                if near.any(|&(_, at)| ours.meets(theirs, at - start)) {
                    return true;
                }
                columns.start = rest.first().map_or(columns.end, |&(column, _)| column.max(columns.start + 1));
            }
            false
        };
        Ok((0..self.members.count()).map(|member| self.start(member)).any(|start| {
            let first = (start - theirs.width + 1).rem_euclid(period);
            let end = first + (ours.width + theirs.width - 1).min(period);
            meets_in(first..end.min(period), start) || meets_in(0..end - period, start)
        }))
    }
}

fn intersect(one: &Range<i64>, other: &Range<i64>) -> bool {
    one.start < other.end && other.start < one.end
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::view::{Layout, Region, Storage, Triangle, Type};

    /// A random operand, and its bytes as BLAS's storage rules give them.
    fn operand<'a>(random: &mut fastrand::Rng, offsets: &'a [usize], batched: bool) -> (Elements<'a>, HashSet<i64>) {
        let (ty, base, offset) = ([Type::F16, Type::F32][random.usize(..2)], 2 * random.i64(0..20), random.i64(0..40));
        let memory = Memory::Buffer(std::ptr::dangling_mut());
        let region = Region { name: "x", memory, ty, offset: offset as usize, buffer_bytes: 1 << 20, written: false };
        let (m, n, pad, rows) = (random.i64(1..6), random.i64(1..6), random.i64(0..14), Layout::RowMajor);
        let (kl, ku) = (random.i64(0..3), random.i64(0..3));
        let cells = |lines, width| (0..lines).flat_map(move |i| (0..width).map(move |j| (i, j)));
        let (members, starts): (_, Vec<i64>) = match random.u8(..3) {
            0 if batched => (Members::Listed(offsets), offsets.iter().map(|&at| at as i64).collect()),
            1 if batched => {
                (Members::Strided { count: 3, stride: 5 * kl + ku }, vec![0, 5 * kl + ku, 10 * kl + 2 * ku])
            }
            _ => (Members::ONE, vec![0]),
        };
        let (elements, places): (_, Vec<i64>) = match random.u8(..if batched { 2 } else { 5 }) {
            0 => {
                let inc = random.i64(-17..18);
                let vector = region.vector(3 * n, inc as isize).unwrap();
                (vector.elements(members, base), (0..3 * n).map(|i| i * inc.abs()).collect())
            }
            1 => {
                let matrix = region.matrix(rows, m, n, (n + pad) as usize).unwrap();
                (matrix.elements(members, base), cells(m, n).map(|(i, j)| i * (n + pad) + j).collect())
            }
            2 => {
                let ld = kl + ku + 1 + pad;
                let band = region.band(rows, [m, n], [kl as usize, ku as usize], ld as usize).unwrap();
                let stored = cells(m, n).filter(|(i, j)| (-kl..=ku).contains(&(j - i)));
                (band.elements(members, base), stored.map(|(i, j)| i * ld + kl + j - i).collect())
            }
            kind => {
                let (is_upper, is_unit) = (random.bool(), random.bool());
                let storage = if kind == 3 { Storage::Full { ld: (n + pad) as usize } } else { Storage::Packed };
                let side = if is_upper { Triangle::Upper } else { Triangle::Lower };
                let whole = region.triangle(rows, side, n, storage).unwrap();
                let stored = (0..).zip(cells(n, n).filter(|(i, j)| if is_upper { i <= j } else { j <= i }));
                let read = stored.filter(|(_, (i, j))| !is_unit || i != j);
                let places = read.map(|(packed, (i, j))| if kind == 3 { i * (n + pad) + j } else { packed });
                (if is_unit { whole.off_diagonal() } else { whole }.elements(members, base), places.collect())
            }
        };
        let firsts = starts.iter().flat_map(|start| places.iter().map(move |at| (offset + start + at) * ty.bytes()));
        (elements, firsts.flat_map(|first| base + first..base + first + ty.bytes()).collect())
    }

    #[test]
    fn operands_meet_exactly_when_they_share_a_byte() {
        let (mut random, mut interleaved) = (fastrand::Rng::with_seed(5), 0);
        for round in 0..60_000 {
            let offsets = [0; 2].map(|_| [0; 3].map(|_| random.usize(..60)));
            let [(one, ours), (other, theirs)] = [0, 1].map(|i| operand(&mut random, &offsets[i], round % 3 == 0));
            assert_eq!(one.meet(&other).unwrap(), !ours.is_disjoint(&theirs), "{one:?} and {other:?}");
            let spans_meet = intersect(&one.in_bytes(one.span()), &other.in_bytes(other.span()));
            interleaved += i32::from(spans_meet && ours.is_disjoint(&theirs));
        }
        assert!(interleaved > 5_000, "only {interleaved} pairs were interleaved");
    }

    #[test]
    fn long_interleaved_vectors_are_decided_without_walking_them() {
        let memory = Memory::Buffer(std::ptr::dangling_mut());
        let vector = |offset, inc| {
            let region = Region { name: "x", memory, ty: Type::F16, offset, buffer_bytes: 1 << 62, written: false };
            region.vector(1 << 40, inc).unwrap().elements(Members::ONE, 0)
        };
        assert!(!vector(0, 2 * 100_003).meet(&vector(1, 2 * 99_991)).unwrap());
        assert!(vector(0, 100_003).meet(&vector(1, 99_991)).unwrap());
    }
}
