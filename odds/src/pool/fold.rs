//! Pools, built up a die at a time.
//!
//! A [`Fold`] holds the odds of a *state*: as much of the dice so far as the answer needs. Pools
//! with the same state merge, so the less it keeps, the less work there is. For `3d2`:
//!
//! ```text
//!                           after one die   after two                after three
//! Summing                   1  2            2  3  4                  3  4  5  6
//! Summarising the highest   1  2            1  2                     1  2
//! Listing, sorted           [1] [2]         [1 1] [1 2] [2 2]        4 lists
//! Listing, in order         [1] [2]         4 lists                  8 lists
//! ```
//!
//! A [`Feed`] is the other side: dice that can be pushed into any fold.

use std::ops::{Index, IndexMut};

use dicevm_compiler::ir::{Binary, End, Fault, Query, Redraw, Word};
use smallvec::SmallVec;

use super::die::{self, Cascade, Faces};
use super::inquiry::Words;
use super::loops::{self, redrawn};
use super::phase::Phase;
use super::query::Valuation;
use super::{Entry, Lists, sums};
use crate::Weight;
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::dist::{Dist, Measured, Mixture};

pub(super) type States<F, W> = Dist<<F as Fold<W>>::State, W>;

pub(super) trait Fold<W: Weight> {
    type State: Measured;

    /// The state of an empty pool.
    fn start(&self) -> States<Self, W>;

    /// Adds one die on the right.
    fn push(
        &self,
        cx: &mut Context<'_>,
        states: &States<Self, W>,
        die: &Dist<Entry, W>,
    ) -> Result<States<Self, W>>;

    /// Adds one die and its extra dice.
    fn push_cascade(
        &self,
        cx: &mut Context<'_>,
        states: &States<Self, W>,
        cascade: &Cascade<W>,
    ) -> Result<States<Self, W>> {
        if !cascade.explodes() {
            return self.push(cx, states, &cascade.first.ends);
        }
        cx.forbid_endless::<W>(cascade.extra.goes_on.mass().to_f64(), cascade.cap)?;
        let first = cascade.first.try_each(|die| self.push(cx, states, die))?;
        loops::run(cx, first, cascade.cap, |cx, open| {
            cascade.extra.try_each(|die| self.push(cx, open, die))
        })
    }

    fn push_cascades(
        &self,
        cx: &mut Context<'_>,
        states: States<Self, W>,
        cascade: &Cascade<W>,
        count: usize,
    ) -> Result<States<Self, W>> {
        (0..count).try_fold(states, |states, _| self.push_cascade(cx, &states, cascade))
    }
}

pub(super) trait Feed<W: Weight> {
    /// Pushes all the dice, from the left.
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>>;

    /// One of the dice and how many there are, if they are independent and all alike.
    fn alike(&self) -> Option<(&Cascade<W>, usize)> {
        None
    }
}

/// So many independent dice of each kind.
impl<W: Weight> Feed<W> for [(Cascade<W>, usize)] {
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>> {
        self.iter().try_fold(fold.start(), |states, (cascade, count)| {
            fold.push_cascades(cx, states, cascade, *count)
        })
    }

    fn alike(&self) -> Option<(&Cascade<W>, usize)> {
        if let [(cascade, count)] = self { Some((cascade, *count)) } else { None }
    }
}

fn worth(valuation: Valuation, query: Query<Word>, die: &Entry) -> Word {
    if die.dropped { 0 } else { valuation.worth(query, die.value) }
}

/// Keeps the running answer to one query that counts every kept die.
pub(super) struct Summing {
    pub query: Query<Word>,
    pub valuation: Valuation,
}

impl<W: Weight> Fold<W> for Summing {
    type State = Word;

    fn start(&self) -> Dist<Word, W> {
        Dist::certain(0)
    }

    fn push(
        &self,
        cx: &mut Context<'_>,
        sums: &Dist<Word, W>,
        die: &Dist<Entry, W>,
    ) -> Result<Dist<Word, W>> {
        cx.spend(die.cost())?;
        let worths = die.map(|die| worth(self.valuation, self.query, die));
        sums::of_two(cx, sums, self.valuation.addition(self.query), &worths)
    }

    fn push_cascades(
        &self,
        cx: &mut Context<'_>,
        sums: Dist<Word, W>,
        cascade: &Cascade<W>,
        count: usize,
    ) -> Result<Dist<Word, W>> {
        let add = self.valuation.addition(self.query);
        // Reals are added in the VM's order, since that can show in the last bit.
        if count == 0 || (add == Binary::AddReal && !cascade.explodes()) {
            return (0..count).try_fold(sums, |sums, _| self.push_cascade(cx, &sums, cascade));
        }
        let one = self.push_cascade(cx, &self.start(), cascade)?;
        let all = sums::of_many(cx, &one, add, count)?;
        sums::of_two(cx, &sums, add, &all)
    }
}

/// One value for each end of a ranking.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ByEnd<T> {
    lowest: T,
    highest: T,
}

impl<T> Index<End> for ByEnd<T> {
    type Output = T;

    fn index(&self, end: End) -> &T {
        match end {
            End::Lowest => &self.lowest,
            End::Highest => &self.highest,
        }
    }
}

impl<T> IndexMut<End> for ByEnd<T> {
    fn index_mut(&mut self, end: End) -> &mut T {
        match end {
            End::Lowest => &mut self.lowest,
            End::Highest => &mut self.highest,
        }
    }
}

/// Keeps several running answers, and the few lowest and highest values.
pub(super) struct Summarising {
    /// Queries that count every kept die.
    pub queries: Vec<Query<Word>>,
    /// How many values to keep.
    pub depths: ByEnd<usize>,
    pub valuation: Valuation,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Summary {
    /// One for each query.
    pub sums: Words,
    /// From that end inwards.
    pub best: ByEnd<SmallVec<[Word; 4]>>,
}

impl Measured for Summary {
    fn memory(&self) -> Memory {
        Memory::of::<Self>() + Memory::WORD * (self.best.lowest.len() + self.best.highest.len())
    }
}

/// What a die does to a [`Summary`]. Dice that do the same are one case.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Contribution {
    worths: Words,
    ranked_value: Option<Word>,
}

impl Summarising {
    /// One that keeps nothing yet.
    pub fn new(valuation: Valuation) -> Self {
        Self { queries: Vec::new(), depths: ByEnd::default(), valuation }
    }

    fn contribution(&self, die: &Entry) -> Contribution {
        let is_ranked = !die.dropped && self.depths != ByEnd::default();
        Contribution {
            worths: self.queries.iter().map(|&query| worth(self.valuation, query, die)).collect(),
            ranked_value: is_ranked.then_some(die.value),
        }
    }

    fn add(&self, summary: &Summary, die: &Contribution) -> Result<Summary, Fault> {
        let mut summary = summary.clone();
        for ((sum, &worth), &query) in summary.sums.iter_mut().zip(&die.worths).zip(&self.queries) {
            *sum = self.valuation.addition(query).apply(*sum, worth)?;
        }
        let Some(value) = die.ranked_value else { return Ok(summary) };
        for end in [End::Lowest, End::Highest] {
            let (best, depth) = (&mut summary.best[end], self.depths[end]);
            let place = best.partition_point(|&held| match end {
                End::Lowest => held < value,
                End::Highest => held > value,
            });
            if place < depth {
                best.truncate(depth - 1);
                best.insert(place, value);
            }
        }
        Ok(summary)
    }
}

impl<W: Weight> Fold<W> for Summarising {
    type State = Summary;

    fn start(&self) -> Dist<Summary, W> {
        let sums = Words::from_elem(0, self.queries.len());
        Dist::certain(Summary { sums, best: ByEnd::default() })
    }

    fn push(
        &self,
        cx: &mut Context<'_>,
        summaries: &Dist<Summary, W>,
        die: &Dist<Entry, W>,
    ) -> Result<Dist<Summary, W>> {
        let contributions = die.map(|die| self.contribution(die));
        let mut mixture = Mixture::sized_for(summaries);
        for (summary, chance) in &summaries.items {
            mixture.add_mapped(cx, &contributions, chance, |die| self.add(summary, die))?;
        }
        Ok(mixture.finish())
    }
}

/// Keeps the whole list. It also runs `unique`, which needs only the dice to the left of each.
pub(super) struct Listing<'a, W> {
    /// Otherwise the list is sorted, so that all its orders merge.
    pub keeps_order: bool,
    pub unique: Option<&'a Unique<W>>,
}

impl Measured for Vec<Entry> {
    fn memory(&self) -> Memory {
        Memory::words(8) + Memory::of::<Entry>() * self.len()
    }
}

impl<W: Weight> Fold<W> for Listing<'_, W> {
    type State = Vec<Entry>;

    fn start(&self) -> Lists<W> {
        Dist::certain(Vec::new())
    }

    fn push(
        &self,
        cx: &mut Context<'_>,
        lists: &Lists<W>,
        die: &Dist<Entry, W>,
    ) -> Result<Lists<W>> {
        let mut mixture = Mixture::sized_for(lists);
        for (list, chance) in &lists.items {
            let die = match self.unique {
                Some(unique) => &unique.apply(cx, list, die)?,
                None => die,
            };
            mixture.add_mapped(cx, die, chance, |die| {
                let sorted_place = || list.partition_point(|held| held < die);
                let place = if self.keeps_order { list.len() } else { sorted_place() };
                Ok([&list[..place], &[*die], &list[place..]].concat())
            })?;
        }
        Ok(mixture.finish())
    }
}

/// A `unique`, and the values that it draws.
pub(super) struct Unique<W> {
    rule: Redraw<Word>,
    values: Dist<Word, W>,
}

impl<W: Weight> Unique<W> {
    pub fn of(phase: &Phase, faces: &Dist<Word, W>) -> Option<Self> {
        let faces = Faces { integers: faces, real: phase.ends_real() };
        phase.unique.map(|rule| Self { rule, values: faces.values() })
    }

    /// What a die becomes, with these to its left.
    fn apply(
        &self,
        cx: &mut Context<'_>,
        left: &[Entry],
        die: &Dist<Entry, W>,
    ) -> Result<Dist<Entry, W>> {
        let (band, cap) = self.rule.band_and_cap();
        let repeats = |value| left.iter().any(|other| other.value == value);
        let is_rejected = |value| band.contains(value) && repeats(value);
        let chosen = |die: &Entry| die::draws_again(self.rule, die) && repeats(die.value);
        die::replace(cx, die, chosen, |cx| redrawn(cx, &self.values, is_rejected, cap))
    }
}
