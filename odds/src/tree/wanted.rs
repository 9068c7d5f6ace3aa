//! How much of a pool its readers need.

use dicevm_compiler::ir::{Arg, Query};

/// What is wanted of a pool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Wanted<A = Arg> {
    Queries(Vec<Query<A>>),
    /// The first entry of a list.
    First,
    /// The entries that have not been dropped.
    Kept,
    /// The dropped ones too, which a keep across pools may rank again.
    Whole,
}

impl Wanted {
    pub(super) const NOTHING: Self = Self::Queries(Vec::new());

    /// The answers to more queries than this tell about as much as the whole pool does.
    const MAX_QUERIES: usize = 8;

    pub(super) fn query(query: Query) -> Self {
        Self::Queries(vec![query])
    }

    /// Widens it, so that it tells `more` as well.
    pub(super) fn include(&mut self, more: Self) {
        match (&mut *self, more) {
            (Self::Queries(queries), Self::Queries(more)) => {
                for query in more {
                    if !queries.contains(&query) {
                        queries.push(query);
                    }
                }
                if queries.len() > Self::MAX_QUERIES {
                    *self = Self::Whole;
                }
            }
            (own, more) if *own == more || more == Self::NOTHING => {}
            (own, more) if *own == Self::NOTHING => *own = more,
            (own, _) => *own = Self::Whole,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_is_kept_whole_once_queries_cannot_tell_all_that_is_wanted() {
        let union = |parts: Vec<Wanted>| {
            let mut all = Wanted::NOTHING;
            parts.into_iter().for_each(|part| all.include(part));
            all
        };
        let nth = |rank| Wanted::query(Query::Nth(Arg::Integer(rank)));
        assert_eq!(union(vec![nth(1), nth(1), Wanted::NOTHING]), nth(1));
        assert_eq!(union(vec![Wanted::First, Wanted::NOTHING, Wanted::First]), Wanted::First);
        assert_eq!(union(vec![Wanted::First, nth(1)]), Wanted::Whole);
        assert_ne!(union((1..=8).map(nth).collect()), Wanted::Whole);
        assert_eq!(union((1..=9).map(nth).collect()), Wanted::Whole);
    }
}
