//! Chooses the cheapest method that gives a pool's answers exactly.
//!
//! | What is asked | Example | Method |
//! |---|---|---|
//! | anything, of dice that are independent or dealt | `{3d6 + 3d8}kh2` | the [`walk`] over faces |
//! | one sum over some ranks, of dice that are alike | `8d6kh3` | that walk in arrays: [`ranked`] |
//! | one sum over all the dice | `8d6>=5` | convolution |
//! | sums and a best die; many kinds of die | a total and a count | a [`summary`], a die at a time |
//! | anything else | `4d6uo` | listing whole pools |

use dicevm_compiler::ir::{Binary, Fault, Modifier, Query, Select, Window, Word};

use super::bag::Bag;
use super::die::Cascade;
use super::fold::{Feed, Listing, Summing, Unique};
use super::inquiry::{Answer, AnswerOdds, Inquiry, answer_each};
use super::part::{Part, Recipe};
use super::phase::Phases;
use super::query::{Form, Valuation, counted_ranks};
use super::selection::Shape;
use super::{Entry, ranked, summary, walk};
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::tree::Wanted;

/// The walk may have a state for each subset of the kinds of die, so with more a summary serves.
const MAX_KINDS_TO_WALK: usize = 10;

/// The same for dice whose extra dice are not like them, as when they penetrate.
const MAX_UNLIKE_DICE: usize = 16;

/// A summary has a state for each set of best dice, so with more the walk serves.
const MAX_BEST_DICE: usize = 4;

/// A summary meets each set of answers once for each face, so with more the walk serves.
const MAX_SUMMED_QUERIES: usize = 3;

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

    /// For dice of which a filter may have dropped some.
    pub fn of_dice(
        valuation: Valuation,
        dice: &[(Cascade<W>, usize)],
        inquiry: &'a Inquiry,
    ) -> Self {
        let starts_with_drops = dice.iter().any(|(die, _)| die.has_drops());
        Self { starts_with_drops, ..Self::new(valuation, &[], inquiry) }
    }

    /// The end of a term's last phase.
    pub fn of_term(phases: &Phases, faces: &Dist<Word, W>, inquiry: &'a Inquiry) -> Self {
        let mut ending = Self::new(phases.valuation, &phases.last.selects, inquiry);
        ending.unique = Unique::of(&phases.last, faces);
        if phases.last.has_dropped_dice() {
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
        let Some((selects, valuation)) = self.only_selects() else {
            return self.by_listing(cx, dice);
        };
        let (wanted, shape) = (&self.inquiry.wanted, Shape::of(&selects));
        let queries = match wanted {
            Wanted::Queries(queries) => &queries[..],
            Wanted::Kept => &[],
            Wanted::First | Wanted::Whole => return self.by_listing(cx, dice),
        };
        let are_sums = *wanted != Wanted::Kept
            && self.unique.is_none()
            && queries.iter().all(|&query| Form::of(query) != Form::Pattern);
        if let ([query], true) = (queries, are_sums) {
            let query = *query;
            if shape == Shape::Everything && Form::of(query) == Form::SumOfKept {
                return dice.feed(cx, &Summing { query, valuation }).map(AnswerOdds::Number);
            }
            if shape != Shape::DependsOnTies
                && !self.starts_with_drops
                && let Some(sums) = by_ranks(cx, dice, &selects, query, valuation)?
            {
                return Ok(AnswerOdds::Number(sums));
            }
        }
        let die_by_die = |cx: &mut Context<'_>| match are_sums {
            true => self.by_summary(cx, dice, queries, valuation, shape),
            false => self.by_listing(cx, dice),
        };
        // The walk would add reals in another order than the VM, which can show in the last bit.
        let adds_reals = queries.iter().any(|&query| valuation.addition(query) == Binary::AddReal);
        let Some(Part(pool)) = self.part(cx, dice).filter(|_| !adds_reals) else {
            return die_by_die(cx);
        };
        let by_walk = |cx: &mut Context<'_>| walk::answers(cx, &pool, valuation, wanted);
        match (are_sums, dice.independent()) {
            (true, Some(dice)) if summary_is_quicker(dice, queries, shape) => die_by_die(cx),
            (true, _) => cx.either(by_walk, die_by_die),
            (false, _) => by_walk(cx),
        }
    }

    /// What the dice leave, in the form that the walk takes, if they have it.
    pub fn part(&self, cx: &mut Context<'_>, dice: &(impl Feed<W> + ?Sized)) -> Option<Part<W>> {
        let (selects, _) = self.only_selects()?;
        if Shape::of(&selects) == Shape::DependsOnTies {
            return None;
        }
        let all = match (&self.unique, dice.independent()?) {
            (None, dice) => Recipe::Dice(dice.to_vec()),
            (Some(unique), [(die, count)]) => Recipe::Hand(unique.as_deck(cx, die, *count)?),
            (Some(_), _) => return None,
        };
        Some(Part(all).selected(selects))
    }

    /// The keeps and drops and the final valuation, if no value changes after the `unique` and no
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
                | Modifier::Pick(_)
                | Modifier::Act(_)
                | Modifier::Quota(_)
                | Modifier::Unique(_) => return None,
            }
        }
        let ranks_dropped_dice = self.starts_with_drops && !selects.is_empty();
        (!ranks_dropped_dice).then_some((selects, valuation))
    }

    fn by_summary(
        &self,
        cx: &mut Context<'_>,
        dice: &(impl Feed<W> + ?Sized),
        queries: &[Query<Word>],
        valuation: Valuation,
        shape: Shape,
    ) -> Result<AnswerOdds<W>> {
        let has_slice = queries.iter().any(|&query| Form::of(query) != Form::SumOfKept);
        match shape {
            Shape::Everything => summary::of_all(cx, dice, queries, valuation),
            // Subtracting a real would not undo adding it.
            Shape::AllBut(end, count) if !has_slice && !valuation.real => {
                summary::of_all_but(cx, dice, queries, valuation, end, count)
            }
            Shape::Near(end, depth) if !self.keeps_order => {
                summary::of_best(cx, dice, self.valuation, (end, depth), |best| self.answer(best))
            }
            Shape::AllBut(..) | Shape::Near(..) | Shape::Window | Shape::DependsOnTies => {
                self.by_listing(cx, dice)
            }
        }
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
        cx.spend(lists.items.iter().map(|(list, _)| Steps(list.len()) * passes / 2).sum())?;
        answer_each(cx, lists.items, |list| self.answer(list))
    }

    fn answer(&self, entries: Vec<Entry>) -> Result<Answer, Fault> {
        let mut bag = Bag { entries, valuation: self.valuation };
        bag.modify(&self.modifiers)?;
        self.inquiry.read(bag)
    }
}

/// A guess, for answers that are all sums.
fn summary_is_quicker<W: Weight>(
    dice: &[(Cascade<W>, usize)],
    queries: &[Query<Word>],
    shape: Shape,
) -> bool {
    let is_shallow = |&query: &Query<Word>| match Form::of(query) {
        Form::SumOfSlice(slice) => slice.skip == 0 && slice.take <= 1,
        Form::SumOfKept | Form::Pattern => true,
    };
    let explodes = dice.iter().any(|(die, _)| die.explodes());
    let kinds = dice.chunk_by(|a, b| a.0.first.ends.items == b.0.first.ends.items).count();
    // The walk starts with a state for each number of first dice and of extra dice that go on.
    let has_many_unlike =
        dice.iter().any(|(die, count)| *count > MAX_UNLIKE_DICE && die.has_unlike_extra());
    match shape {
        Shape::Everything => {
            let are_few = queries.len() <= MAX_SUMMED_QUERIES && queries.iter().all(is_shallow);
            has_many_unlike || kinds > MAX_KINDS_TO_WALK || (are_few && !explodes)
        }
        Shape::AllBut(..) => has_many_unlike || kinds > MAX_KINDS_TO_WALK,
        Shape::Near(_, depth) => has_many_unlike && depth <= MAX_BEST_DICE,
        Shape::Window | Shape::DependsOnTies => false,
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
            Modifier::Pick(_) => {}
            Modifier::Act(_) | Modifier::Quota(_) => (equals_differ, has_drops) = (true, true),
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
        Wanted::Queries(_) | Wanted::Kept => false,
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
    let (Some([(cascade, count)]), Binary::Add) = (dice.independent(), valuation.addition(query))
    else {
        return Ok(None);
    };
    if cascade.explodes() {
        return Ok(None);
    }
    let ranks = counted_ranks(query, Window::after(*count, selects.iter().copied()));
    let die = cascade.first.ends.map(|die| die.value);
    ranked::sum(cx, &die, *count, ranks, &|value| valuation.worth(query, value))
}
