//! Picks: one thing done to all the entries that any of several selectors chooses.
//!
//! A keep or a reroll has a single rank or compare point. "Keep the highest and the lowest" has
//! two, and "reroll the two highest" redraws by rank. So a run of [`Selector`]s picks the entries,
//! and the [`Act`] after them does the work. On 2, 5, 3:
//!
//! ```text
//! pick highest 1     the 5
//! pick lowest 1      the 2
//! act keep           drops the 3
//! ```

use super::{Arg, ArgRole, Cap, End, Test};
use crate::word::Word;

/// Chooses among the entries that are still kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Selector<A = Arg> {
    Value(Test<A>),
    /// So many from one end. Of equal entries, either end takes the earliest.
    Rank(End, A),
}

/// What is done to the entries that have been picked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Act {
    /// Drops all the others.
    Keep,
    Drop,
    /// Draws each again, and picks again, for at most so many rounds.
    Reroll(Cap),
    /// Adds a die at the end for each, and picks again, for at most so many rounds. A die that has
    /// exploded can still be picked, and does not explode again.
    Explode(Cap),
    /// Adds one die at the end, if any is picked.
    AddOne,
}

/// A kept entry, as the selectors see it.
#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    pub value: Word,
    /// Its place in the pool.
    pub index: usize,
    is_picked: bool,
}

impl Candidate {
    pub fn new(index: usize, value: Word) -> Self {
        Self { value, index, is_picked: false }
    }
}

impl<A> Selector<A> {
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Selector<B>, E> {
        Ok(match self {
            Self::Value(test) => Selector::Value(test.try_map(convert)?),
            Self::Rank(end, count) => Selector::Rank(end, convert(count, ArgRole::Count)?),
        })
    }

    /// `None` for one that ranks, and so has to see the whole pool.
    pub fn test(self) -> Option<Test<A>> {
        match self {
            Self::Value(test) => Some(test),
            Self::Rank(..) => None,
        }
    }
}

impl Act {
    pub fn draws(self) -> bool {
        match self {
            Self::Keep | Self::Drop => false,
            Self::Reroll(_) | Self::Explode(_) | Self::AddOne => true,
        }
    }

    pub fn adds_dice(self) -> bool {
        match self {
            Self::Keep | Self::Drop | Self::Reroll(_) => false,
            Self::Explode(_) | Self::AddOne => true,
        }
    }

    /// Leaves only the candidates that this acts on, in their order in the pool. Those of a keep
    /// are the ones that go.
    pub fn narrow(self, candidates: &mut Vec<Candidate>, selectors: &[Selector<Word>]) {
        for &selector in selectors {
            match selector {
                Selector::Value(test) => {
                    let band = test.band();
                    candidates.iter_mut().for_each(|one| one.is_picked |= band.contains(one.value));
                }
                Selector::Rank(end, count) => {
                    pick_by_rank(candidates, end, usize::try_from(count).unwrap_or(usize::MAX));
                }
            }
        }
        candidates.retain(|one| one.is_picked != (self == Self::Keep));
        candidates.sort_unstable_by_key(|one| one.index);
        if self == Self::AddOne {
            candidates.truncate(1);
        }
    }
}

fn pick_by_rank(candidates: &mut [Candidate], end: End, count: usize) {
    if count < candidates.len() {
        // Complementing reverses the order, and cannot overflow.
        let depth = |value: Word| if end == End::Highest { !value } else { value };
        candidates.select_nth_unstable_by_key(count, |one| (depth(one.value), one.index));
    }
    candidates.iter_mut().take(count).for_each(|one| one.is_picked = true);
}
