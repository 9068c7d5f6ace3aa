//! Dice of one kind, or a deck, as the walk uses them up.

use dicevm_compiler::ir::{End, Word};

use super::Register;
use crate::Weight;
use crate::budget::{Memory, Steps};
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::pool::deck::{Deck, hypergeometric};

pub(super) struct Stock<W> {
    /// How many of its dice, or of the hand's cards, have not been given a face.
    remaining: Register,
    /// Where it adds those that show the current face.
    shown: Register,
    /// The faces still to come, with the next one last.
    faces: Vec<(Word, Share<W>)>,
    current: Option<Share<W>>,
    /// For each number that remains, how many can show the current face and the factor for that.
    outcomes: Vec<Vec<(Word, W)>>,
    outcomes_memory: Memory,
}

/// How much of a stock one face has, and how much is left for those after it.
enum Share<W> {
    Die { chance: W, later: W },
    Card { copies: usize, later: usize },
}

impl<W: Weight> Stock<W> {
    pub fn of_dice(die: &Dist<Word, W>, start: End, remaining: Register, shown: Register) -> Self {
        let mut later = W::zero();
        let faces = from_far_end(&die.items, start).map(|(value, chance)| {
            let share = Share::Die { chance: chance.clone(), later: later.clone() };
            later.add(chance);
            (*value, share)
        });
        Self::new(faces.collect(), remaining, shown)
    }

    pub fn of_deck(deck: &Deck, start: End, remaining: Register, shown: Register) -> Self {
        let mut later = 0;
        let faces = from_far_end(&deck.cards, start).map(|&(value, copies)| {
            later += copies;
            (value, Share::Card { copies, later: later - copies })
        });
        Self::new(faces.collect(), remaining, shown)
    }

    fn new(faces: Vec<(Word, Share<W>)>, remaining: Register, shown: Register) -> Self {
        let (outcomes, outcomes_memory) = Default::default();
        Self { remaining, shown, faces, current: None, outcomes, outcomes_memory }
    }

    pub fn is_next(&self, face: Word) -> bool {
        self.faces.last().is_some_and(|(value, _)| *value == face)
    }

    /// Makes the next face the current one.
    pub fn advance(&mut self) {
        self.current = self.faces.pop().map(|(_, share)| share);
        self.outcomes.iter_mut().for_each(Vec::clear);
        self.outcomes_memory = Memory::default();
    }

    /// Works out the [outcomes](Self::outcomes) for a state, unless another state had the same.
    #[inline]
    pub fn prepare(&mut self, cx: &mut Context<'_>, state: &[Word]) -> Result<()> {
        let remaining = state[self.remaining] as usize;
        if self.outcomes.get(remaining).is_some_and(|known| !known.is_empty()) {
            return Ok(());
        }
        self.work_out(cx, remaining)
    }

    fn work_out(&mut self, cx: &mut Context<'_>, remaining: usize) -> Result<()> {
        if self.outcomes.len() <= remaining {
            self.outcomes.resize(remaining + 1, Vec::new());
        }
        let outcomes = &mut self.outcomes[remaining];
        match self.current.as_ref().expect("the stock has been advanced to a face") {
            Share::Die { chance, .. } if remaining == 0 || self.faces.is_empty() => {
                outcomes.push((remaining as Word, W::walk_end(chance, remaining)));
            }
            Share::Die { chance, later } => {
                let weight = chance.memory() * if W::EXACT { remaining } else { 1 };
                self.outcomes_memory = self.outcomes_memory + (Memory::WORD + weight) * remaining;
                cx.check_memory(self.outcomes_memory)?;
                cx.spend(Steps(4 + remaining / 4) + W::loop_cost(remaining, weight))?;
                let (few, all) = W::walk_step(remaining, chance, later, remaining);
                outcomes.extend((0..).zip(few.into_iter().chain([all])));
            }
            &Share::Card { copies, later } => {
                let most = remaining.min(copies);
                let weight = W::ratio(1, (copies + later) as u64).memory() * (1 + most / 4);
                let products = most.saturating_mul(most);
                cx.spend(Steps(products) / 16 + W::loop_cost(products, weight))?;
                let chances = hypergeometric(copies + later, copies, remaining);
                // The later cards have to be enough for the rest of the hand.
                outcomes.extend((0..).zip(chances).skip(remaining.saturating_sub(later)));
            }
        }
        Ok(())
    }

    /// Each number that can show the current face, with its factor. There is at least one.
    #[inline]
    pub fn outcomes(&self, state: &[Word]) -> &[(Word, W)] {
        &self.outcomes[state[self.remaining] as usize]
    }

    #[inline]
    pub fn show(&self, state: &mut [Word], count: Word) {
        state[self.remaining] -= count;
        state[self.shown] += count;
    }

    /// Lets all that remain show any later face.
    #[inline]
    pub fn discard(&self, state: &mut [Word], factor: &mut W) {
        let remaining = std::mem::take(&mut state[self.remaining]) as usize;
        if W::EXACT
            && let Some((_, Share::Die { chance, later })) = self.faces.last()
        {
            *factor = factor.times(&W::walk_end(&W::sum([chance, later]), remaining));
        }
    }
}

/// Goes through an ascending list towards the end where the walk starts.
fn from_far_end<T>(ascending: &[T], start: End) -> impl Iterator<Item = &T> {
    (0..ascending.len()).map(move |at| match start {
        End::Highest => &ascending[at],
        End::Lowest => &ascending[ascending.len() - 1 - at],
    })
}
