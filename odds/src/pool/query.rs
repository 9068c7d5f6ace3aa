//! Every query as a sum: which of the kept entries count, and what each of them adds.

use std::ops::Range;

use dicevm_compiler::ir::{Binary, Numbers, Query, Scoring, Slice, Window, Word, encode};

/// The entries that count, or `None` if all the kept ones do.
pub(super) fn slice_of(query: Query<Word>) -> Option<Slice> {
    match query {
        Query::Total | Query::Sum | Query::Count | Query::CountWhere(_) => None,
        Query::Best(end, count) => Some(Slice::best(&mut Numbers, end, count)),
        Query::Nth(rank) => Some(Slice::nth(&mut Numbers, rank)),
    }
}

/// The ranks that count, out of those in a window.
pub(super) fn counted_ranks(query: Query<Word>, mut window: Window) -> Range<usize> {
    if let Some(slice) = slice_of(query) {
        window.slice(&mut Numbers, slice);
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
            Query::Sum | Query::Best(..) | Query::Nth(_) => value,
        }
    }

    /// The operator that adds up the worths.
    pub fn addition(self, query: Query<Word>) -> Binary {
        if self.real && !query.counts() { Binary::AddReal } else { Binary::Add }
    }
}
