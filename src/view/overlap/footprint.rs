//! Evenly stepped runs, and whether two sets of them meet. That takes a few divisions, however long they are.

use std::ops::RangeInclusive;

/// `lines` runs of `width`, `step` apart. A vector's runs are single elements.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub lines: i64,
    pub width: i64,
    pub step: i64,
}

impl Footprint {
    pub fn extent(self) -> i64 {
        if self.lines == 0 || self.width == 0 { 0 } else { (self.lines - 1) * self.step + self.width }
    }

    /// Whether `other`, which starts `distance` on, shares an element with this one. Neither is empty.
    pub fn meets(self, other: Self, distance: i64) -> bool {
        // Only the lines that reach into the other's extent count, and for those it may as well repeat for ever.
        let first = ((distance - self.width).div_euclid(self.step) + 1).max(0);
        let last = (distance + other.extent() - 1).div_euclid(self.step).min(self.lines - 1);
        if first > last {
            return false;
        }
        // A line meets one of the other's if its last element is within `window` of where that one starts.
        let window = self.width + other.width - 1;
        let phase = (first * self.step + self.width - 1 - distance).rem_euclid(other.step);
        let wanted = other.step - phase..=other.step - phase + window - 1;
        phase < window || first_multiple_in(wanted, self.step, other.step).is_some_and(|lines| lines <= last - first)
    }
}

/// The least k for which `k * step % modulus` is in `wanted`, which lies within `1..modulus`. As in Euclid's
/// algorithm, the question of how often the product wraps around is the same one with smaller numbers.
fn first_multiple_in(wanted: RangeInclusive<i64>, step: i64, modulus: i64) -> Option<i64> {
    let ((low, high), step) = (wanted.into_inner(), step % modulus);
    if step == 0 {
        return None;
    }
    let wraps = match high / step * step >= low {
        true => 0,
        false => first_multiple_in(step - high % step..=step - low % step, modulus, step)?,
    };
    Some((low as u128 + wraps as u128 * modulus as u128).div_ceil(step as u128) as i64)
}
