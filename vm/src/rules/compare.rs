//! Compare points, such as the `>=8` of `5d10>=8`, and the targets that score dice by them.

use super::{Arg, ArgRole};
use crate::arithmetic::Compare;
use crate::word::{Word, from_real};

/// A compare point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Test<A = Arg> {
    pub compare: Compare,
    pub against: A,
}

impl<A> Test<A> {
    #[inline(always)]
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Test<B>, E> {
        Ok(Test { compare: self.compare, against: convert(self.against, ArgRole::Threshold)? })
    }
}

impl Test<Word> {
    #[inline(always)]
    pub fn band(self) -> Band {
        Band::new(self.compare, self.against)
    }
}

/// The words that pass a [`Test`]: those from `low` to `high`, or all the others. In this form,
/// all six comparisons take the same few instructions and no branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Band {
    pub low: Word,
    pub high: Word,
    pub outside: bool,
}

impl Band {
    pub const ALL: Self = Self { low: Word::MIN, high: Word::MAX, outside: false };
    pub const EMPTY: Self = Self { outside: true, ..Self::ALL };

    #[inline]
    pub fn new(compare: Compare, against: Word) -> Self {
        use Compare::*;
        Self {
            low: if matches!(compare, AtMost | Greater) { Word::MIN } else { against },
            high: if matches!(compare, AtLeast | Less) { Word::MAX } else { against },
            outside: matches!(compare, NotEqual | Less | Greater),
        }
    }

    #[inline(always)]
    pub fn contains(self, word: Word) -> bool {
        // A word below `low` wraps round to a huge distance, so one comparison tests both ends.
        let inside = word.wrapping_sub(self.low) as u64 <= self.high.wrapping_sub(self.low) as u64;
        inside != self.outside
    }

    /// How many of the integers from `low` to `high` are in the band.
    pub fn count_within(self, low: i64, high: i64) -> u64 {
        let span = |low: i64, high: i64| if low > high { 0 } else { high.abs_diff(low) + 1 };
        let inside = span(low.max(self.low), high.min(self.high));
        if self.outside { span(low, high) - inside } else { inside }
    }
}

/// Makes each entry score 1 on a success, otherwise -1 on a failure, otherwise 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target<A = Arg> {
    pub success: Test<A>,
    pub failure: Option<Test<A>>,
}

impl<A> Target<A> {
    #[inline(always)]
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Target<B>, E> {
        let success = self.success.try_map(&mut convert)?;
        let failure = self.failure.map(|failure| failure.try_map(convert)).transpose()?;
        Ok(Target { success, failure })
    }
}

impl Target<Word> {
    #[inline(always)]
    pub fn scoring(self) -> Scoring {
        Scoring {
            success: self.success.band(),
            failure: self.failure.map_or(Band::EMPTY, Test::band),
        }
    }
}

/// A [`Target`] as bands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Scoring {
    pub success: Band,
    pub failure: Band,
}

impl Scoring {
    /// The same scoring, for integers that have become reals.
    pub fn widened(self) -> Self {
        let widen = |band: Band| Band {
            low: from_real(band.low as f64),
            high: from_real(band.high as f64),
            ..band
        };
        Self { success: widen(self.success), failure: widen(self.failure) }
    }

    #[inline(always)]
    pub fn score(self, value: Word) -> i64 {
        let success = self.success.contains(value);
        i64::from(success) - i64::from(!success & self.failure.contains(value))
    }
}
