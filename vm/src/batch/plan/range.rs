//! Interval arithmetic on words.

use crate::arithmetic::{Binary, Compare, Unary};
use crate::word::{Word, from_real, to_real};

/// The words from `low` to `high`, both included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub low: Word,
    pub high: Word,
}

impl Range {
    pub const ANY: Self = Self::new(Word::MIN, Word::MAX);
    pub const BOOLEAN: Self = Self::new(0, 1);

    pub const fn new(low: Word, high: Word) -> Self {
        Self { low, high }
    }

    pub const fn only(word: Word) -> Self {
        Self::new(word, word)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn contains(self, word: Word) -> bool {
        (self.low..=self.high).contains(&word)
    }

    pub fn magnitude(self) -> u64 {
        self.low.unsigned_abs().max(self.high.unsigned_abs())
    }

    fn spanning<const N: usize>(words: [Option<Word>; N]) -> Option<Self> {
        words.into_iter().map(|word| word.map(Self::only)).reduce(|a, b| Some(a?.union(b?)))?
    }

    /// The range of the result, or `None` if the operator might fail.
    pub fn unary(self, op: Unary) -> Option<Self> {
        let ends = || Self::spanning([self.low, self.high].map(|word| op.apply(word).ok()));
        match op {
            Unary::ToWhole | Unary::Tan => None,
            // These two are not rounded exactly, so they need not be monotonic in the last bit.
            Unary::Exp | Unary::Log => ends().map(|ends| {
                Self::new(from_real(to_real(ends.low) - 1.0), from_real(to_real(ends.high) + 1.0))
            }),
            Unary::Sin | Unary::Cos => Some(Self::new(from_real(-1.0), from_real(1.0))),
            Unary::Abs | Unary::Not if self.contains(0) => {
                Some(ends()?.union(Self::only(op.apply(0).ok()?)))
            }
            _ => ends(),
        }
    }

    /// The range of the results that do not fail.
    pub fn unary_unless_it_fails(self, op: Unary) -> Self {
        match op {
            Unary::ToWhole => self.unary(Unary::Floor).unwrap_or(Self::ANY),
            _ => Self::ANY,
        }
    }

    /// The range of the result, or `None` if the operator might fail.
    pub fn binary(self, op: Binary, other: Self) -> Option<Self> {
        let corners = |a: Self, b: Self| {
            let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
            Self::spanning(pairs.map(|(a, b)| op.apply(a, b).ok()))
        };
        match op {
            _ if op.divides() && other.contains(0) => None,
            Binary::Remainder => Some(Self::remainder_by(other)),
            Binary::Power if other.low == other.high && self.contains(0) => {
                Some(corners(self, other)?.union(corners(Self::only(0), other)?))
            }
            Binary::Power if other.low != other.high => None,
            Binary::RemainderReal | Binary::PowerReal => None,
            Binary::Compare(Compare::Equal | Compare::NotEqual)
                if self.low <= other.high && other.low <= self.high =>
            {
                Some(Self::BOOLEAN)
            }
            _ => corners(self, other),
        }
    }

    /// The range of the results that do not fail.
    pub fn binary_unless_it_fails(self, op: Binary, other: Self) -> Self {
        match (op, i64::try_from(self.magnitude())) {
            (Binary::Remainder, _) => Self::remainder_by(other),
            (Binary::FloorDivide | Binary::CeilDivide, Ok(most)) => Self::new(-most, most),
            _ => Self::ANY,
        }
    }

    fn remainder_by(divisor: Self) -> Self {
        Self::new(divisor.low.min(-1) + 1, divisor.high.max(1) - 1)
    }

    /// The range of a sum of `count` words from this range.
    pub fn sum_of(self, count: Self) -> Option<Self> {
        self.binary(Binary::Multiply, count)
    }
}
