//! The form of each query: which of the kept entries count, and what each of them adds.

use std::ops::Range;

use dicevm_compiler::ir::{Binary, Numbers, Query, Scoring, Slice, Window, Word, encode};

/// How the answer to a query is made from a pool's entries. Each method chooses by this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The sum of the [worths](Valuation::worth) of all the kept entries.
    SumOfKept,
    /// The same, for a slice of their ranking.
    SumOfSlice(Slice),
    /// Something about equal or consecutive entries.
    Pattern,
}

impl Form {
    pub fn of(query: Query<Word>) -> Self {
        match query {
            Query::Total | Query::Sum | Query::Count | Query::CountWhere(_) => Self::SumOfKept,
            Query::Best(end, count) => Self::SumOfSlice(Slice::best(&mut Numbers, end, count)),
            Query::Nth(rank) => Self::SumOfSlice(Slice::nth(&mut Numbers, rank)),
            Query::SetSize | Query::SetValue | Query::Sets(_) | Query::Straight => Self::Pattern,
        }
    }
}

/// The ranks that are summed, out of those in a window.
pub(super) fn counted_ranks(query: Query<Word>, mut window: Window) -> Range<usize> {
    match Form::of(query) {
        Form::SumOfKept | Form::Pattern => {}
        Form::SumOfSlice(slice) => window.slice(&mut Numbers, slice),
    }
    window.ranks()
}

/// How a pool's values are to be read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Valuation {
    pub real: bool,
    /// That of the latest target.
    pub scoring: Option<Scoring>,
}

impl Valuation {
    /// The same, once integers have become reals.
    pub fn widened(self) -> Self {
        if self.real {
            return self;
        }
        Self { real: true, scoring: self.scoring.map(Scoring::widened) }
    }

    /// What an entry that counts adds to the answer.
    pub fn worth(self, query: Query<Word>, value: Word) -> Word {
        match query {
            Query::Total => match self.scoring {
                Some(scoring) => encode(scoring.score(value), self.real),
                None => value,
            },
            Query::Count => 1,
            Query::CountWhere(test) => test.band().contains(value).into(),
            Query::Sum
            | Query::Best(..)
            | Query::Nth(_)
            | Query::SetSize
            | Query::SetValue
            | Query::Sets(_)
            | Query::Straight => value,
        }
    }

    /// The operator that adds up the worths.
    pub fn addition(self, query: Query<Word>) -> Binary {
        if self.real && !query.counts() { Binary::AddReal } else { Binary::Add }
    }
}
