//! A pool as the walk sees it: for each face in turn, how many of its entries show that face.

use std::ops::Range;

use dicevm_compiler::ir::{Band, End, Select, Window, Word};
use dicevm_compiler::recurse;

use super::census::{Census, Kinds};
use super::stock::Stock;
use super::{Layout, Register};
use crate::Weight;
use crate::budget::Steps;
use crate::context::{Context, Result};
use crate::pool::part::Recipe;
use crate::table::Table;

pub(super) enum Stream<'a> {
    /// What some stocks show.
    Drawn {
        remaining: Vec<Register>,
        shown: Register,
    },
    Known(&'a [Word]),
    Selected(Box<Self>, &'a [Select<Word>], Ranks),
    Filtered(Box<Self>, Band),
    Without(Box<Self>, Box<Self>),
    Combined(Vec<Self>),
}

impl<'a> Stream<'a> {
    /// Adds the stocks that it draws from, and the odds of their sizes.
    pub fn new<W: Weight>(
        cx: &mut Context<'_>,
        pool: &'a Recipe<W>,
        start: End,
        layout: &mut Layout,
        stocks: &mut Vec<Stock<W>>,
        censuses: &mut Vec<Census<W>>,
    ) -> Result<Self> {
        let mut of = |pool| recurse(|| Self::new(cx, pool, start, layout, stocks, censuses));
        Ok(match pool {
            Recipe::Known(values) => Self::Known(values),
            Recipe::Selected(pool, selects) => {
                Self::Selected(Box::new(of(pool)?), selects, Ranks::new(start, layout))
            }
            Recipe::Filtered(pool, band) => Self::Filtered(Box::new(of(pool)?), *band),
            Recipe::Without(pool, others) => {
                Self::Without(Box::new(of(pool)?), Box::new(of(others)?))
            }
            Recipe::Combined(parts) => Self::Combined(parts.iter().map(of).collect::<Result<_>>()?),
            Recipe::Dice(dice) => {
                cx.spend(Steps(dice.len()) * dice.len())?;
                let (kinds, shown) = (Kinds::of(dice), layout.register());
                let registers: Vec<_> = kinds.0.iter().map(|_| layout.register()).collect();
                let stock = |(die, &remaining)| Stock::of_dice(die, start, remaining, shown);
                stocks.extend(kinds.0.iter().zip(&registers).map(stock));
                let counts = kinds.count(cx, dice)?;
                censuses.push(Census { registers: registers.clone(), counts });
                Self::Drawn { remaining: registers, shown }
            }
            Recipe::Hand(deck) => {
                let (remaining, shown) = (layout.register(), layout.register());
                stocks.push(Stock::of_deck(deck, start, remaining, shown));
                let counts = Table::certain(&[deck.hand as Word]);
                censuses.push(Census { registers: vec![remaining], counts });
                Self::Drawn { remaining: vec![remaining], shown }
            }
        })
    }

    /// Sets up its registers in a state that has its census. Returns its size, or the most that
    /// this can be if it is not [settled](Recipe::is_sized).
    pub fn start(&self, state: &mut [Word]) -> usize {
        match self {
            Self::Drawn { remaining, .. } => remaining.iter().map(|&at| state[at] as usize).sum(),
            Self::Known(values) => values.len(),
            Self::Selected(pool, selects, ranks) => {
                let size = pool.start(state);
                let kept = Window::after(size, selects.iter().copied()).ranks();
                ranks.start(state, kept.clone(), size);
                kept.len()
            }
            Self::Filtered(pool, _) => pool.start(state),
            Self::Without(pool, others) => {
                others.start(state);
                pool.start(state)
            }
            Self::Combined(parts) => parts.iter().map(|part| part.start(state)).sum(),
        }
    }

    /// How many of its entries show a face, once every stock has been drawn for it.
    pub fn count(&self, state: &mut [Word], face: Word) -> Word {
        match self {
            Self::Drawn { shown, .. } => std::mem::take(&mut state[*shown]),
            Self::Known(values) => {
                let below = values.partition_point(|&value| value < face);
                values[below..].partition_point(|&value| value == face) as Word
            }
            Self::Selected(pool, _, ranks) => {
                let count = pool.count(state, face);
                ranks.take(state, count)
            }
            Self::Filtered(pool, band) => pool.count(state, face) * Word::from(band.contains(face)),
            Self::Without(pool, others) => {
                (pool.count(state, face) - others.count(state, face)).max(0)
            }
            Self::Combined(parts) => parts.iter().map(|part| part.count(state, face)).sum(),
        }
    }

    /// Whether it is certain to have no entry at a later face.
    pub fn is_spent(&self, state: &[Word]) -> bool {
        match self {
            Self::Drawn { remaining, .. } => remaining.iter().all(|&at| state[at] == 0),
            Self::Known(values) => values.is_empty(),
            Self::Selected(_, _, ranks) => ranks.are_passed(state),
            Self::Filtered(pool, _) | Self::Without(pool, _) => pool.is_spent(state),
            Self::Combined(parts) => parts.iter().all(|part| part.is_spent(state)),
        }
    }
}

/// A range of ranks, as how many more entries to skip and how many to take after those.
#[derive(Clone, Copy)]
pub(super) struct Ranks {
    skip: Register,
    take: Register,
    start: End,
}

impl Ranks {
    pub fn new(start: End, layout: &mut Layout) -> Self {
        Self { skip: layout.register(), take: layout.register(), start }
    }

    /// `ranks` are from 0 at the lowest entry of a pool of this size.
    pub fn start(self, state: &mut [Word], ranks: Range<usize>, size: usize) {
        state[self.take] = ranks.len() as Word;
        state[self.skip] = match self.start {
            End::Lowest => ranks.start,
            End::Highest => size - ranks.end,
        } as Word;
    }

    /// How many of the next `count` entries are in the range.
    #[inline]
    pub fn take(self, state: &mut [Word], count: Word) -> Word {
        let skipped = count.min(state[self.skip]);
        let taken = (count - skipped).min(state[self.take]);
        state[self.skip] -= skipped;
        state[self.take] -= taken;
        taken
    }

    #[inline]
    pub fn are_passed(self, state: &[Word]) -> bool {
        state[self.take] == 0
    }
}
