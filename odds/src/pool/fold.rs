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

use dicevm_compiler::ir::{Binary, Query, Redraw, Word};

use super::die::{self, Cascade, Faces};
use super::loops::{self, Turn, redrawn};
use super::phase::Phase;
use super::query::Valuation;
use super::{Deck, Entry, Lists, series, sums};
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

    /// So many dice of each kind, if they are independent.
    fn independent(&self) -> Option<&[(Cascade<W>, usize)]> {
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

    fn independent(&self) -> Option<&[(Cascade<W>, usize)]> {
        Some(self)
    }
}

pub(super) fn worth(valuation: Valuation, query: Query<Word>, die: &Entry) -> Word {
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
        let worths = |turn: &Turn<Entry, W>| turn.map(|die| worth(self.valuation, self.query, die));
        cx.spend(cascade.parts().iter().map(|part| part.cost()).sum())?;
        let (first, extra) = (worths(&cascade.first), worths(&cascade.extra));
        let one = series::sum(cx, first, add, &extra, cascade.cap)?;
        let all = sums::of_many(cx, &one, add, count)?;
        let is_first = matches!(&sums.items[..], [(0, chance)] if *chance == W::one());
        if is_first { Ok(all) } else { sums::of_two(cx, &sums, add, &all) }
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

    /// The hand that so many such dice make, if each face is as likely as any other and no repeat
    /// can stay.
    pub fn as_deck(&self, cx: &mut Context<'_>, die: &Cascade<W>, count: usize) -> Option<Deck> {
        let ((band, cap), faces) = (self.rule.band_and_cap(), &self.values.items);
        let is_card = |(face, chance): &(Word, W)| band.contains(*face) && *chance == faces[0].1;
        let reaches_cap = (count.saturating_sub(1) as f64 / faces.len() as f64).powi(cap as i32);
        let is_deck = !die.explodes()
            && !die.has_drops()
            && die.first.ends.map(|die| die.value).items == *faces
            && faces.iter().all(is_card)
            && cap >= cx.ir.limits.iterations
            && cx.cut_if_negligible::<W>(reaches_cap);
        is_deck.then(|| Deck::new(faces.iter().map(|&(face, _)| (face, 1)), count))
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
