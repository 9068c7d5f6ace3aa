//! Chooses the cheapest method that gives a pool's answers exactly.
//!
//! | What is asked | Example | What is kept of the pool |
//! |---|---|---|
//! | one sum over all the dice | `8d6>=5` | that sum |
//! | one sum over some ranks, of dice that are alike | `8d6kh3` | see [`ranked`] |
//! | several answers, with no keep or drop | a total and a highest die | each of them |
//! | sums, after a drop at one end | `{d4, d6, d8}dl1` | the sums, and the dice that go |
//! | anything, after a keep at one end | `{d4, d6, d8}kh2` | the dice that stay |
//! | anything else | `4d6u` | the whole list |

use dicevm_compiler::ir::{Binary, End, Fault, Modifier, Query, Select, Window, Word};

use super::bag::Bag;
use super::fold::{Feed, Listing, Summarising, Summary, Summing, Unique};
use super::inquiry::{Answer, AnswerOdds, Inquiry};
use super::phase::Phases;
use super::query::{Form, Valuation, counted_ranks};
use super::selection::Shape;
use super::{Entry, ranked};
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::tree::Wanted;

/// What is left to do to a pool once each of its dice has been through its own modifiers.
pub(super) struct Ending<'a, W> {
    valuation: Valuation,
    /// Whether some dice may come already dropped.
    starts_with_drops: bool,
    unique: Option<Unique<W>>,
    /// These come after the `unique`, and draw nothing. The last of them are the inquiry's.
    modifiers: Vec<Modifier<Word>>,
    inquiry: &'a Inquiry,
    /// Whether the order of the list can change the answer.
    pub keeps_order: bool,
}

impl<'a, W: Weight> Ending<'a, W> {
    /// For entries that are all kept, and then go through some keeps and drops.
    pub fn new(valuation: Valuation, selects: &[Select<Word>], inquiry: &'a Inquiry) -> Self {
        let selects = selects.iter().copied().map(Modifier::Select);
        let modifiers: Vec<_> = selects.chain(inquiry.modifiers.iter().copied()).collect();
        let keeps_order = order_shows(&modifiers, &inquiry.wanted, false);
        Self { valuation, starts_with_drops: false, unique: None, modifiers, inquiry, keeps_order }
    }

    /// The end of a term's last phase.
    pub fn of_term(phases: &Phases, faces: &Dist<Word, W>, inquiry: &'a Inquiry) -> Self {
        let mut ending = Self::new(phases.valuation, &phases.last.selects, inquiry);
        ending.unique = Unique::of(&phases.last, faces);
        if phases.last.starts_with_drops {
            ending.starts_with_drops = true;
            ending.keeps_order = order_shows(&ending.modifiers, &inquiry.wanted, true);
        }
        ending
    }

    pub fn solve(
        &self,
        cx: &mut Context<'_>,
        dice: &(impl Feed<W> + ?Sized),
    ) -> Result<AnswerOdds<W>> {
        let (Wanted::Queries(queries), Some((selects, valuation))) =
            (&self.inquiry.wanted, self.only_selects())
        else {
            return self.by_listing(cx, dice);
        };
        let shape = Shape::of(&selects);
        let has_slice = queries.iter().any(|&query| match Form::of(query) {
            Form::SumOfKept => false,
            Form::SumOfSlice(_) => true,
        });
        if let [query] = queries[..] {
            if shape == Shape::Everything && !has_slice {
                return dice.feed(cx, &Summing { query, valuation }).map(AnswerOdds::Number);
            }
            if shape != Shape::DependsOnTies
                && let Some(sums) = by_ranks(cx, dice, &selects, query, valuation)?
            {
                return Ok(AnswerOdds::Number(sums));
            }
        }
        match shape {
            Shape::Everything => by_summary(cx, dice, queries, valuation),
            // Subtracting a real would not undo adding it.
            Shape::AllBut(end, count) if !has_slice && !valuation.real => {
                by_subtracting(cx, dice, queries, valuation, end, count)
            }
            Shape::Near(end, depth) if !self.keeps_order => self.by_best(cx, dice, end, depth),
            Shape::AllBut(..) | Shape::Near(..) | Shape::Window | Shape::DependsOnTies => {
                self.by_listing(cx, dice)
            }
        }
    }

    /// The keeps and drops and the final valuation, if nothing else happens to the dice and no
    /// dropped die is ranked. Every method but listing needs that.
    fn only_selects(&self) -> Option<(Vec<Select<Word>>, Valuation)> {
        let (mut selects, mut valuation) = (Vec::new(), self.valuation);
        for &modifier in &self.modifiers {
            match modifier {
                Modifier::Select(select) => selects.push(select),
                Modifier::Target(target) => valuation.scoring = Some(target.scoring()),
                Modifier::Critical(..) | Modifier::Sort(_) => {}
                Modifier::Widen
                | Modifier::Min(_)
                | Modifier::Max(_)
                | Modifier::Adjust(..)
                | Modifier::Explode(_)
                | Modifier::Implode(_)
                | Modifier::Reroll(_)
                | Modifier::Unique(_) => return None,
            }
        }
        let ranks_dropped_dice = self.starts_with_drops && !selects.is_empty();
        (self.unique.is_none() && !ranks_dropped_dice).then_some((selects, valuation))
    }

    /// Where only the `depth` dice at one end can be kept, they stand for the whole pool.
    fn by_best(
        &self,
        cx: &mut Context<'_>,
        dice: &(impl Feed<W> + ?Sized),
        end: End,
        depth: usize,
    ) -> Result<AnswerOdds<W>> {
        let mut fold = Summarising::new(self.valuation);
        fold.depths[end] = depth;
        let summaries = dice.feed(cx, &fold)?;
        answer_each(cx, summaries, |summary| self.answer(entries(&summary.best[end])))
    }

    fn by_listing(
        &self,
        cx: &mut Context<'_>,
        dice: &(impl Feed<W> + ?Sized),
    ) -> Result<AnswerOdds<W>> {
        let fold = Listing { keeps_order: self.keeps_order, unique: self.unique.as_ref() };
        let lists = dice.feed(cx, &fold)?;
        let is_one_run = |earlier: &Modifier<Word>, later: &Modifier<Word>| {
            matches!((earlier, later), (Modifier::Select(earlier), Modifier::Select(later))
                if later.ranking.continues_run(earlier.ranking))
        };
        let passes = 1 + self.modifiers.chunk_by(is_one_run).count();
        cx.spend(lists.items.iter().map(|(list, _)| Steps(list.len() * passes / 2)).sum())?;
        answer_each(cx, lists, |list| self.answer(list))
    }

    fn answer(&self, entries: Vec<Entry>) -> Result<Answer, Fault> {
        let mut bag = Bag { entries, valuation: self.valuation };
        bag.modify(&self.modifiers)?;
        self.inquiry.read(bag)
    }
}

/// Whether anything can tell a list from the same entries in another order. Only ties are decided
/// by place, so it takes two equal entries of which just one has been dropped before.
fn order_shows(modifiers: &[Modifier<Word>], wanted: &Wanted<Word>, has_drops: bool) -> bool {
    let (mut equals_differ, mut has_drops) = (has_drops, has_drops);
    for modifier in modifiers {
        match modifier {
            Modifier::Select(_) if equals_differ => return true,
            Modifier::Select(_) => has_drops = true,
            Modifier::Widen | Modifier::Target(_) | Modifier::Critical(..) | Modifier::Sort(_) => {}
            // These can make a dropped entry equal to one that is kept.
            Modifier::Min(_)
            | Modifier::Max(_)
            | Modifier::Adjust(..)
            | Modifier::Explode(_)
            | Modifier::Implode(_)
            | Modifier::Reroll(_)
            | Modifier::Unique(_) => equals_differ |= has_drops,
        }
    }
    match wanted {
        Wanted::Queries(_) => false,
        Wanted::First => true,
        // A keep across shelves may rank it again.
        Wanted::Whole => equals_differ,
    }
}

/// `None` if the method does not apply.
fn by_ranks<W: Weight>(
    cx: &mut Context<'_>,
    dice: &(impl Feed<W> + ?Sized),
    selects: &[Select<Word>],
    query: Query<Word>,
    valuation: Valuation,
) -> Result<Option<Dist<Word, W>>> {
    let (Some((cascade, count)), Binary::Add) = (dice.alike(), valuation.addition(query)) else {
        return Ok(None);
    };
    let ranks = |len| counted_ranks(query, Window::after(len, selects.iter().copied()));
    ranked::sum(cx, cascade, count, &ranks, &|value| valuation.worth(query, value))
}

/// A running sum for each query over all the dice, and enough of the best dice for the others.
fn by_summary<W: Weight>(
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
            Form::SumOfKept => fold.queries.push(query),
        }
    }
    let summaries = dice.feed(cx, &fold)?;
    answer_each(cx, summaries, |Summary { sums, best }| {
        let mut sums = sums.into_iter();
        let number = |&query: &Query<Word>| match Form::of(query) {
            Form::SumOfSlice(slice) => {
                Bag { entries: entries(&best[slice.end]), valuation }.query(query)
            }
            Form::SumOfKept => Ok(sums.next().expect("each of these queries has a sum")),
        };
        queries.iter().map(number).collect::<Result<_, _>>().map(Answer::Numbers)
    })
}

/// Sums over the whole pool, less the `count` dice that go from one end.
fn by_subtracting<W: Weight>(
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
    answer_each(cx, summaries, |Summary { mut sums, best }| {
        for (sum, &query) in sums.iter_mut().zip(queries) {
            for &dropped in &best[end] {
                *sum = Binary::Subtract.apply(*sum, valuation.worth(query, dropped))?;
            }
        }
        Ok(Answer::Numbers(sums))
    })
}

fn entries(values: &[Word]) -> Vec<Entry> {
    values.iter().copied().map(Entry::new).collect()
}

fn answer_each<S, W: Weight>(
    cx: &mut Context<'_>,
    states: Dist<S, W>,
    answer: impl Fn(S) -> Result<Answer, Fault>,
) -> Result<AnswerOdds<W>> {
    cx.spend(Steps(8) * states.items.len())?;
    let answers = states.items.into_iter().map(|(state, weight)| Ok((answer(state)?, weight)));
    let answers = answers.collect::<Result<_, Fault>>().map_err(|fault| cx.refuse(fault))?;
    Ok(AnswerOdds::General(Dist::new(answers)))
}
