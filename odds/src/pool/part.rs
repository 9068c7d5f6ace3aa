//! A pool as it is put together from dice and decks, before any of them is rolled.

use dicevm_compiler::ir::{Band, End, Modifier, Select, Word, encode};

use super::die::Cascade;
use super::ending::Ending;
use super::inquiry::{AnswerOdds, Inquiry};
use super::query::Valuation;
use super::{Bag, Deck, Entry, View, walk};
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::{Refusal, Weight};

/// So many independent dice of each kind.
pub(super) type Dice<W> = Vec<(Cascade<W>, usize)>;

/// The parts of a pool are independent of each other.
#[derive(Debug, Clone)]
pub(crate) struct Part<W>(pub(super) Recipe<W>);

#[derive(Debug, Clone)]
pub(super) enum Recipe<W> {
    Dice(Dice<W>),
    /// These values, in ascending order.
    Known(Vec<Word>),
    Hand(Deck),
    /// What some keeps and drops leave. The size of the pool must not depend on its faces.
    Selected(Box<Self>, Vec<Select<Word>>),
    Filtered(Box<Self>, Band),
    Without(Box<Self>, Box<Self>),
    Combined(Vec<Self>),
}

impl<W: Weight> Part<W> {
    /// So many independent entries from each distribution. The chance that one fails is left out.
    pub fn of_entries(entries: &[(&Dist<Word, W>, usize)]) -> Self {
        Self(Recipe::Dice(as_dice(entries)))
    }

    pub fn known(bag: &Bag) -> Self {
        Self(Recipe::Known(bag.sorted_values().to_vec()))
    }

    pub fn hand(deck: Deck) -> Self {
        Self(Recipe::Hand(deck))
    }

    pub fn selected(self, selects: Vec<Select<Word>>) -> Self {
        if selects.is_empty() { self } else { Self(Recipe::Selected(Box::new(self.0), selects)) }
    }

    pub fn filtered(self, band: Band) -> Self {
        Self(match self.0 {
            // Dice stay independent, which keeps the quicker methods open to them.
            Recipe::Dice(dice) => Recipe::Dice(map_entries(dice, |die| Entry {
                dropped: die.dropped || !band.contains(die.value),
                ..*die
            })),
            other @ (Recipe::Known(_)
            | Recipe::Hand(_)
            | Recipe::Selected(..)
            | Recipe::Filtered(..)
            | Recipe::Without(..)
            | Recipe::Combined(_)) => Recipe::Filtered(Box::new(other), band),
        })
    }

    pub fn without(self, others: Self) -> Self {
        Self(Recipe::Without(Box::new(self.0), Box::new(others.0)))
    }

    pub fn combined(self, other: Self) -> Self {
        Self(match (self.0, other.0) {
            (Recipe::Dice(mut dice), Recipe::Dice(more)) => {
                dice.extend(more);
                Recipe::Dice(dice)
            }
            (Recipe::Combined(mut parts), part) => {
                parts.push(part);
                Recipe::Combined(parts)
            }
            (first, second) => Recipe::Combined(vec![first, second]),
        })
    }

    /// The same, once its integers have become reals.
    pub fn widened(self) -> Self {
        Self(self.0.widened())
    }

    /// What `map` makes of it, given the odds of the body for an entry. It is `None` if the entries
    /// depend on each other, so that the pool has to be listed first.
    pub fn mapped(
        &self,
        cx: &mut Context<'_>,
        mut body: impl FnMut(&mut Context<'_>, Word) -> Result<Dist<Word, W>>,
    ) -> Result<Option<Self>> {
        match &self.0 {
            Recipe::Dice(dice) => {
                let rolled = dice.iter().filter(|(_, count)| *count > 0);
                let mapped = rolled.map(|(die, count)| Ok((die.mapped(cx, &mut body)?, *count)));
                Ok(Some(Self(Recipe::Dice(mapped.collect::<Result<_>>()?))))
            }
            Recipe::Known(values) => {
                let sets = values.chunk_by(Word::eq).map(|set| Ok((body(cx, set[0])?, set.len())));
                let sets = sets.collect::<Result<Vec<_>>>()?;
                let entries: Vec<_> = sets.iter().map(|(dist, count)| (dist, *count)).collect();
                Ok(Some(Self::of_entries(&entries)))
            }
            Recipe::Hand(deck) => Ok(deck.mapped(|card| body(cx, card))?.map(Self::hand)),
            Recipe::Selected(..)
            | Recipe::Filtered(..)
            | Recipe::Without(..)
            | Recipe::Combined(_) => Ok(None),
        }
    }

    /// Every value that an entry can have, and perhaps more, in ascending order.
    pub fn values(&self) -> Vec<Word> {
        self.0.values()
    }

    /// The answer for each view, which has been shown all the [values](Self::values).
    pub fn solve_views(
        &self,
        cx: &mut Context<'_>,
        real: bool,
        views: Vec<View>,
    ) -> Result<AnswerOdds<W>> {
        walk::through_views(cx, &self.0, real, views)
    }

    pub fn memory(&self) -> Memory {
        self.0.memory()
    }

    /// `real` says what its entries are. The inquiry's modifiers are only keeps and drops.
    pub fn solve(
        &self,
        cx: &mut Context<'_>,
        real: bool,
        inquiry: &Inquiry,
    ) -> Result<AnswerOdds<W>> {
        let valuation = Valuation { real, scoring: None };
        if let Recipe::Dice(dice) = &self.0 {
            return Ending::of_dice(valuation, dice, inquiry).solve(cx, &dice[..]);
        }
        let select = |modifier: &Modifier<Word>| {
            if let Modifier::Select(rule) = *modifier { Ok(rule) } else { Err(Refusal::Invalid) }
        };
        let selects = inquiry.modifiers.iter().map(select).collect::<Result<Vec<_>>>()?;
        if selects.is_empty() {
            return walk::answers(cx, &self.0, valuation, &inquiry.wanted);
        }
        walk::answers(cx, &self.clone().selected(selects).0, valuation, &inquiry.wanted)
    }
}

impl<W: Weight> Recipe<W> {
    pub fn values(&self) -> Vec<Word> {
        let mut values = Vec::new();
        self.add_values(&mut values);
        values.sort();
        values.dedup();
        values
    }

    fn add_values(&self, values: &mut Vec<Word>) {
        match self {
            Self::Dice(dice) => {
                let entries =
                    dice.iter().flat_map(|(die, _)| die.parts()).flat_map(|part| &part.items);
                values.extend(entries.filter(|(die, _)| !die.dropped).map(|(die, _)| die.value));
            }
            Self::Known(own) => values.extend_from_slice(own),
            Self::Hand(deck) => values.extend(deck.cards.iter().map(|(value, _)| value)),
            Self::Selected(pool, _) | Self::Filtered(pool, _) => pool.add_values(values),
            Self::Without(pool, others) => {
                [pool, others].iter().for_each(|part| part.add_values(values))
            }
            Self::Combined(parts) => parts.iter().for_each(|part| part.add_values(values)),
        }
    }

    fn memory(&self) -> Memory {
        let of_die = |(die, _): &(Cascade<W>, usize)| {
            let faces =
                die.parts().map(|part| (Memory::of::<Entry>() + part.weight_memory()) * part.len());
            Memory::of::<Cascade<W>>() + faces.into_iter().sum()
        };
        Memory::of::<Self>()
            + match self {
                Self::Dice(dice) => dice.iter().map(of_die).sum(),
                Self::Known(values) => Memory::WORD * values.len(),
                Self::Hand(deck) => Memory::words(2) * deck.cards.len(),
                Self::Selected(pool, _) | Self::Filtered(pool, _) => pool.memory(),
                Self::Without(pool, others) => pool.memory() + others.memory(),
                Self::Combined(parts) => parts.iter().map(Self::memory).sum(),
            }
    }

    fn widened(self) -> Self {
        let widen = |value| encode(value, true);
        let boxed = |recipe: Box<Self>| Box::new(recipe.widened());
        match self {
            Self::Dice(dice) => {
                Self::Dice(map_entries(dice, |die| Entry { value: widen(die.value), ..*die }))
            }
            Self::Known(values) => Self::Known(values.into_iter().map(widen).collect()),
            Self::Hand(deck) => Self::Hand(deck.widened()),
            Self::Selected(pool, selects) => Self::Selected(boxed(pool), selects),
            Self::Filtered(pool, band) => Self::Filtered(
                boxed(pool),
                Band { low: widen(band.low), high: widen(band.high), ..band },
            ),
            Self::Without(pool, others) => Self::Without(boxed(pool), boxed(others)),
            Self::Combined(parts) => Self::Combined(parts.into_iter().map(Self::widened).collect()),
        }
    }

    /// Whether its size is settled before any face is.
    pub fn is_sized(&self) -> bool {
        match self {
            Self::Dice(_) | Self::Known(_) | Self::Hand(_) | Self::Selected(..) => true,
            Self::Filtered(..) | Self::Without(..) => false,
            Self::Combined(parts) => parts.iter().all(Self::is_sized),
        }
    }

    /// The end of the ranking at which its first keep lies.
    pub fn kept_end(&self) -> Option<End> {
        match self {
            Self::Dice(_) | Self::Known(_) | Self::Hand(_) => None,
            Self::Selected(_, selects) => selects.first().map(|rule| rule.dropped_end().opposite()),
            Self::Filtered(pool, _) | Self::Without(pool, _) => pool.kept_end(),
            Self::Combined(parts) => parts.iter().find_map(Self::kept_end),
        }
    }
}

fn map_entries<W: Weight>(dice: Dice<W>, change: impl Fn(&Entry) -> Entry) -> Dice<W> {
    let changed = |die: Cascade<W>| Cascade {
        first: die.first.map(&change),
        extra: die.extra.map(&change),
        cap: die.cap,
    };
    dice.into_iter().map(|(die, count)| (changed(die), count)).collect()
}

pub(super) fn as_dice<W: Weight>(entries: &[(&Dist<Word, W>, usize)]) -> Dice<W> {
    let as_die = |dist: &Dist<Word, W>| {
        Cascade::single(Dist { failed: 0.0, ..dist.map(|&value| Entry::new(value)) })
    };
    entries.iter().map(|&(dist, count)| (as_die(dist), count)).collect()
}
