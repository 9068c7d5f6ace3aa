//! Several answers about a pool, a die at a time.
//!
//! A summary has a running sum for each query, and the few lowest and highest values. Its work does
//! not grow with the number of kinds of die, and it needs no dice to be independent.

use std::ops::{Index, IndexMut};

use dicevm_compiler::ir::{Binary, End, Fault, Query, Word};
use smallvec::SmallVec;

use super::Entry;
use super::bag::Bag;
use super::fold::{Feed, Fold, worth};
use super::inquiry::{Answer, AnswerOdds, Words, answer_each};
use super::query::{Form, Valuation};
use crate::Weight;
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::dist::{Dist, Measured, Mixture};

/// A running sum for each query over all the dice, and enough of the best dice for the others.
/// No query is of a pattern.
pub(super) fn of_all<W: Weight>(
    cx: &mut Context<'_>,
    dice: &(impl Feed<W> + ?Sized),
    queries: &[Query<Word>],
    valuation: Valuation,
) -> Result<AnswerOdds<W>> {
    let mut fold = Summarising::new(valuation);
    for &query in queries {
        match Form::of(query) {
            Form::SumOfSlice(slice) => {
                let depth = slice.skip.saturating_add(slice.take).try_into().unwrap_or(usize::MAX);
                fold.depths[slice.end] = fold.depths[slice.end].max(depth);
            }
            Form::SumOfKept | Form::Pattern => fold.queries.push(query),
        }
    }
    let summaries = dice.feed(cx, &fold)?;
    answer_each(cx, summaries.items, |Summary { sums, best }| {
        let mut sums = sums.into_iter();
        let number = |&query: &Query<Word>| match Form::of(query) {
            Form::SumOfSlice(slice) => {
                Bag { entries: entries(&best[slice.end]), valuation }.query(query)
            }
            Form::SumOfKept | Form::Pattern => {
                Ok(sums.next().expect("each of these queries has a sum"))
            }
        };
        queries.iter().map(number).collect::<Result<_, _>>().map(Answer::Numbers)
    })
}

/// Sums over the whole pool, less the `count` dice that go from one end.
pub(super) fn of_all_but<W: Weight>(
    cx: &mut Context<'_>,
    dice: &(impl Feed<W> + ?Sized),
    queries: &[Query<Word>],
    valuation: Valuation,
    end: End,
    count: usize,
) -> Result<AnswerOdds<W>> {
    let mut fold = Summarising { queries: queries.into(), ..Summarising::new(valuation) };
    fold.depths[end] = count;
    let summaries = dice.feed(cx, &fold)?;
    answer_each(cx, summaries.items, |Summary { mut sums, best }| {
        for (sum, &query) in sums.iter_mut().zip(queries) {
            for &dropped in &best[end] {
                *sum = Binary::Subtract.apply(*sum, valuation.worth(query, dropped))?;
            }
        }
        Ok(Answer::Numbers(sums))
    })
}

/// Where only the `depth` dice at one end can be kept, they stand for the whole pool.
pub(super) fn of_best<W: Weight>(
    cx: &mut Context<'_>,
    dice: &(impl Feed<W> + ?Sized),
    valuation: Valuation,
    (end, depth): (End, usize),
    answer: impl Fn(Vec<Entry>) -> Result<Answer, Fault>,
) -> Result<AnswerOdds<W>> {
    let mut fold = Summarising::new(valuation);
    fold.depths[end] = depth;
    let summaries = dice.feed(cx, &fold)?;
    answer_each(cx, summaries.items, |summary| answer(entries(&summary.best[end])))
}

fn entries(values: &[Word]) -> Vec<Entry> {
    values.iter().copied().map(Entry::new).collect()
}

/// One value for each end of a ranking.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct ByEnd<T> {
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
struct Summarising {
    /// Queries that count every kept die.
    queries: Vec<Query<Word>>,
    /// How many values to keep.
    depths: ByEnd<usize>,
    valuation: Valuation,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Summary {
    /// One for each query.
    sums: Words,
    /// From that end inwards.
    best: ByEnd<SmallVec<[Word; 4]>>,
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
    fn new(valuation: Valuation) -> Self {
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
