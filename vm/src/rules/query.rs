//! The numbers that can be read from a pool.

use std::convert::Infallible;

use super::{Arg, ArgRole, End, Test};
use crate::word::Word;
use crate::{Fault, Limits};

/// A question about the kept entries of a pool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Query<A = Arg> {
    /// The sum of the scores under a target, otherwise of the values.
    Total,
    Sum,
    Count,
    CountWhere(Test<A>),
    /// The sum of this many entries from one end: [`Slice::best`](super::Slice::best).
    Best(End, A),
    /// The entry with this rank from the top: [`Slice::nth`](super::Slice::nth).
    Nth(A),
    /// The size of the largest set of equal entries.
    SetSize,
    /// The value of that set: the highest, if several are as large.
    SetValue,
    /// How many different values appear at least this often.
    Sets(A),
    /// The length of the longest run of consecutive whole values.
    Straight,
}

impl<A> Query<A> {
    /// Whether the answer is a number of entries. Any other has the kind of the entries.
    pub fn counts(&self) -> bool {
        match self {
            Self::Count | Self::CountWhere(_) | Self::SetSize | Self::Sets(_) | Self::Straight => {
                true
            }
            Self::Total | Self::Sum | Self::Best(..) | Self::Nth(_) | Self::SetValue => false,
        }
    }

    /// The same query with other arguments; see [`Modifier::try_map`](super::Modifier::try_map).
    #[inline(always)]
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Query<B>, E> {
        Ok(match self {
            Self::Total => Query::Total,
            Self::Sum => Query::Sum,
            Self::Count => Query::Count,
            Self::CountWhere(test) => Query::CountWhere(test.try_map(convert)?),
            Self::Best(end, count) => Query::Best(end, convert(count, ArgRole::Count)?),
            Self::Nth(rank) => Query::Nth(convert(rank, ArgRole::Rank)?),
            Self::SetSize => Query::SetSize,
            Self::SetValue => Query::SetValue,
            Self::Sets(size) => Query::Sets(convert(size, ArgRole::SetSize)?),
            Self::Straight => Query::Straight,
        })
    }

    pub fn map<B>(self, mut convert: impl FnMut(A, ArgRole) -> B) -> Query<B> {
        let Ok(mapped) = self.try_map(|arg, role| Ok::<_, Infallible>(convert(arg, role)));
        mapped
    }

    pub fn for_each_arg(self, visit: impl FnMut(A, ArgRole)) {
        self.map(visit);
    }

    /// The query with numbers for its arguments, each checked for its [role](ArgRole).
    #[inline(always)]
    pub fn resolve(
        self,
        limits: &Limits,
        mut word: impl FnMut(A) -> Word,
    ) -> Result<Query<Word>, Fault> {
        self.try_map(|arg, role| role.check(word(arg), limits))
    }
}
