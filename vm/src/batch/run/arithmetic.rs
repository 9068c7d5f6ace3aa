//! Arithmetic on single lanes, in forms that vectorise.

use crate::arithmetic::Compare;
use crate::batch::lanes::Lane;
use crate::rules::Test;
use crate::word::{WHOLE_IN_LOW_BITS, Word};

/// What a lane holds after its scalar operator has failed. It may be a true result too.
pub(super) const FAILED: Word = Word::MIN;

/// A whole number as an integer.
#[inline(always)]
pub(super) fn low_bits(whole: f64) -> i32 {
    (whole + WHOLE_IN_LOW_BITS).to_bits() as i32
}

/// A comparison of bytes with a constant, in one form for all six relations.
///
/// The bytes that pass are a run, which for `<>` wraps round from the highest to the lowest. Moving
/// its start to the lowest byte leaves one signed comparison, which every SIMD unit has.
#[derive(Clone, Copy)]
pub(super) struct LaneTest {
    shift: i8,
    /// The first byte after the run, once it is moved.
    end: i8,
}

impl LaneTest {
    /// Some byte has to fail the test.
    pub fn new(Test { compare, against }: Test<Word>) -> Self {
        let (min, max) = (Word::from(i8::MIN), Word::from(i8::MAX));
        let (start, len) = match compare {
            Compare::Equal => (against, 1),
            Compare::NotEqual => (against + 1, max - min),
            Compare::Less => (min, against - min),
            Compare::AtMost => (min, against - min + 1),
            Compare::Greater => (against + 1, max - against),
            Compare::AtLeast => (against, max - against + 1),
        };
        Self { shift: (min - start) as i8, end: (min + len) as i8 }
    }

    #[inline(always)]
    pub fn passes(self, value: i8) -> bool {
        value.wrapping_add(self.shift) < self.end
    }
}

/// An integer lane that a float holds with bits to spare.
///
/// No SIMD unit divides integers, so these divide as floats. Rounding then never carries a quotient
/// across a whole number.
pub(super) trait Divisible: Lane {
    /// The quotient, rounded down. A divisor of 0 gives a meaningless result, and no panic.
    fn floor_div(self, divisor: Self) -> Self;
}

impl Divisible for i16 {
    #[inline(always)]
    fn floor_div(self, divisor: Self) -> Self {
        // This is `low_bits` for an `f32`, with 1.5 * 2^23.
        ((f32::from(self) / f32::from(divisor)).floor() + 12_582_912.0).to_bits() as i16
    }
}

impl Divisible for i32 {
    #[inline(always)]
    fn floor_div(self, divisor: Self) -> Self {
        low_bits((f64::from(self) / f64::from(divisor)).floor())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lane_test_agrees_with_its_relation() {
        use Compare::*;
        for compare in [Equal, NotEqual, Less, AtMost, Greater, AtLeast] {
            for against in (-127..=127).filter(|&against| (compare, against) != (AtMost, 127)) {
                let test = LaneTest::new(Test { compare, against: against.into() });
                for value in i8::MIN..=i8::MAX {
                    assert_eq!(test.passes(value), compare.holds(value, against), "{compare:?}");
                }
            }
        }
    }
}
