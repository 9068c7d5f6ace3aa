//! Interval arithmetic on words.
//!
//! Most operators only rise or only fall with each operand, so their extremes come from the ends of
//! the operands' ranges: `1..=6` less `1..=20` is `-19..=5`. Words order as their reals do, so the
//! same code serves for reals.

#[cfg(test)]
mod tests;

use crate::arithmetic::{Binary, Compare, Unary, checked_real};
use crate::word::{Word, from_real, to_real};

/// The words from `low` to `high`, both included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) struct Range {
    pub low: Word,
    pub high: Word,
}

impl Range {
    pub const ANY: Self = Self::new(Word::MIN, Word::MAX);
    pub const BOOLEAN: Self = Self::new(0, 1);
    /// The reals that a result can be: those within the range of the integers.
    pub const REALS: Self = {
        let limit = (i64::MAX as f64).to_bits() as Word;
        Self::new(-limit, limit)
    };

    pub const fn new(low: Word, high: Word) -> Self {
        Self { low, high }
    }

    pub const fn only(word: Word) -> Self {
        Self::new(word, word)
    }

    /// Its word, if it has only one.
    pub fn single(self) -> Option<Word> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// If they have no word in common, no live lane has a value, and any one word will do.
    pub fn intersection(self, other: Self) -> Self {
        let low = self.low.max(other.low);
        Self::new(low, self.high.min(other.high).max(low))
    }

    /// How many words it has, or one less for [`Range::ANY`].
    pub fn len(self) -> u64 {
        self.high.abs_diff(self.low).saturating_add(1)
    }

    pub fn words(self) -> impl Iterator<Item = Word> {
        self.low..=self.high
    }

    pub fn contains(self, word: Word) -> bool {
        (self.low..=self.high).contains(&word)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    /// The part that compares so with some word of `other`.
    pub fn passing(self, compare: Compare, other: Self) -> Self {
        let Self { low, high } = self;
        self.intersection(match compare {
            Compare::Equal => other,
            Compare::Less => Self::new(low, other.high.saturating_sub(1)),
            Compare::AtMost => Self::new(low, other.high),
            Compare::Greater => Self::new(other.low.saturating_add(1).min(high), high),
            Compare::AtLeast => Self::new(other.low.min(high), high),
            Compare::NotEqual if low == high => self,
            Compare::NotEqual if other == Self::only(low) => Self::new(low + 1, high),
            Compare::NotEqual if other == Self::only(high) => Self::new(low, high - 1),
            Compare::NotEqual => self,
        })
    }

    /// Words order as their reals do only within [`Range::REALS`]. Beyond it they are not numbers, so
    /// the ends of such a range, as of one that is not known, say nothing about the reals inside it.
    pub fn is_all_reals(self) -> bool {
        self.magnitude() <= Self::REALS.magnitude()
    }

    /// The largest absolute value in it.
    pub fn magnitude(self) -> u64 {
        self.low.unsigned_abs().max(self.high.unsigned_abs())
    }

    /// The range of the result, or `None` if the operator might fail.
    pub fn unary(self, op: Unary) -> Option<Self> {
        if op.reads_real() && !self.is_all_reals() {
            return None;
        }
        let at = |word| op.apply(word).ok().map(Self::only);
        let at_ends = || Some(at(self.low)?.union(at(self.high)?));
        match op {
            Unary::ToWhole | Unary::Tan => None,
            // These are not rounded exactly, so a result may lie just beyond those at the ends.
            Unary::Exp | Unary::Log | Unary::Cbrt | Unary::Log2 | Unary::Log10 => {
                at_ends().map(|ends| {
                    Self::new(
                        from_real(to_real(ends.low) - 1.0),
                        from_real(to_real(ends.high) + 1.0),
                    )
                })
            }
            Unary::Sin | Unary::Cos => Some(Self::new(from_real(-1.0), from_real(1.0))),
            // These two turn round at zero.
            Unary::Abs | Unary::Not if self.contains(0) => Some(at_ends()?.union(at(0)?)),
            Unary::Abs
            | Unary::Not
            | Unary::Negate
            | Unary::Sign
            | Unary::ToReal
            | Unary::Floor
            | Unary::Ceil
            | Unary::Round
            | Unary::Trunc
            | Unary::Sqrt => at_ends(),
        }
    }

    /// The range of the results that do not fail.
    pub fn unary_unless_it_fails(self, op: Unary) -> Self {
        use Unary::*;
        match op {
            ToWhole => self.unary(Floor).unwrap_or(Self::ANY),
            Sqrt if self.high >= 0 => Self::new(0, self.high).unary(Sqrt).unwrap_or(Self::REALS),
            Sqrt | Exp | Log | Sin | Cos | Tan | Cbrt | Log2 | Log10 => Self::REALS,
            Negate | Abs | Sign | Not | ToReal | Floor | Ceil | Round | Trunc => Self::ANY,
        }
    }

    /// The range of the result, or `None` if the operator might fail.
    pub fn binary(self, op: Binary, other: Self) -> Option<Self> {
        if op.divides() && other.contains(0)
            || op.reads_reals() && !self.union(other).is_all_reals()
        {
            return None;
        }
        let at = |a, b| op.apply(a, b).ok().map(Self::only);
        let with_left = |a| Some(at(a, other.low)?.union(at(a, other.high)?));
        let at_corners = || Some(with_left(self.low)?.union(with_left(self.high)?));
        match op {
            Binary::Remainder => Some(Self::remainder_by(other)),
            Binary::Power if other.single().is_none() => None,
            // An even power turns round at zero.
            Binary::Power if self.contains(0) => Some(at_corners()?.union(with_left(0)?)),
            Binary::TruncRemainder => Some(self.towards_zero()),
            Binary::RemainderReal | Binary::PowerReal => None,
            Binary::TruncRemainderReal | Binary::ModuloReal | Binary::FloorDivideReal => None,
            Binary::Compare(Compare::Equal | Compare::NotEqual) if self.overlaps(other) => {
                Some(Self::BOOLEAN)
            }
            Binary::Add
            | Binary::Subtract
            | Binary::Multiply
            | Binary::Divide
            | Binary::FloorDivide
            | Binary::CeilDivide
            | Binary::Power
            | Binary::AddReal
            | Binary::SubtractReal
            | Binary::MultiplyReal
            | Binary::DivideReal
            | Binary::Min
            | Binary::Max
            | Binary::Compare(_) => at_corners(),
        }
    }

    /// The range of the results that do not fail.
    pub fn binary_unless_it_fails(self, op: Binary, other: Self) -> Self {
        use Binary::*;
        // No quotient of integers is further from zero than the dividend.
        let quotients =
            i64::try_from(self.magnitude()).map_or(Self::ANY, |max| Self::new(-max, max));
        let saturating = |apply: fn(Word, Word) -> Word| {
            let with_left =
                |a| Self::only(apply(a, other.low)).union(Self::only(apply(a, other.high)));
            with_left(self.low).union(with_left(self.high))
        };
        match op {
            Add => saturating(Word::saturating_add),
            Subtract => saturating(Word::saturating_sub),
            Multiply => saturating(Word::saturating_mul),
            Remainder => Self::remainder_by(other),
            TruncRemainder => self.towards_zero(),
            TruncRemainderReal | ModuloReal | FloorDivideReal => Self::REALS,
            FloorDivide | CeilDivide => quotients,
            Divide => quotients.unary(Unary::ToReal).unwrap_or(Self::REALS),
            AddReal | SubtractReal | MultiplyReal | DivideReal | RemainderReal | PowerReal => {
                Self::REALS
            }
            Power | Min | Max | Compare(_) => Self::ANY,
        }
    }

    /// With all that lies between it and zero.
    fn towards_zero(self) -> Self {
        self.union(Self::only(0))
    }

    fn remainder_by(divisor: Self) -> Self {
        Self::new(divisor.low.min(-1) + 1, divisor.high.max(1) - 1)
    }

    /// The range of a sum of `count` words from this range, or `None` if it might overflow.
    pub fn sum_of(self, count: Self) -> Option<Self> {
        self.binary(Binary::Multiply, count)
    }

    /// The same for reals.
    pub fn real_sum_of(self, count: Self) -> Option<Self> {
        self.binary(Binary::MultiplyReal, count.unary(Unary::ToReal)?)?.loosened()
    }

    /// A range of reals with room at each end for the rounding errors of a long sum.
    pub fn loosened(self) -> Option<Self> {
        const RELATIVE_ERROR: f64 = 1e-6;
        let (low, high) = (to_real(self.low), to_real(self.high));
        let room = low.abs().max(high.abs()) * RELATIVE_ERROR;
        Some(Self::new(checked_real(low - room).ok()?, checked_real(high + room).ok()?))
    }
}
