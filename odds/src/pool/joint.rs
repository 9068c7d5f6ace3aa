//! Modifiers for which it matters what the other dice of the pool show: an act
//! whose picks rank or add dice, and a quota. They work on whole lists.

use dicevm_compiler::ir::{Act, Candidate, Cap, Compare, Quota, Selector, Word};

use super::die::draws_again;
use super::loops::{self, Turn};
use super::{Entry, Lists};
use crate::Weight;
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::dist::{Dist, Measured, Mixture};

#[derive(Debug)]
pub(super) enum Joint {
    Act(Vec<Selector<Word>>, Act),
    Quota(Quota<Word>),
}

impl Joint {
    /// Whether it can tell a list from the same entries in another order. A quota goes to the dice
    /// on the left, which shows only if it replaces dice that differ.
    pub fn needs_order(&self) -> bool {
        matches!(self, Self::Quota(rule) if !rule.adds_dice && rule.redraw.test.compare != Compare::Equal)
    }

    /// `values` are those that a new face can have. The lists come back sorted, unless
    /// `keeps_order` is set. An act always sorts them: no dialect has both acts and a later step
    /// that needs their order.
    pub fn apply<W: Weight>(
        &self,
        cx: &mut Context<'_>,
        lists: &Lists<W>,
        values: &Dist<Word, W>,
        keeps_order: bool,
    ) -> Result<Lists<W>> {
        match *self {
            Self::Act(ref selectors, act) => Acting { selectors, act, values }.run(cx, lists),
            Self::Quota(rule) => Spending { rule, values, keeps_order }.run(cx, lists),
        }
    }
}

/// The places of the entries that an act works on next.
pub(super) fn chosen(entries: &[Entry], selectors: &[Selector<Word>], act: Act) -> Vec<usize> {
    // Of equal dice, those that have exploded were picked first, and so are the earliest.
    let mut places: Vec<usize> = (0..entries.len()).filter(|&at| !entries[at].dropped).collect();
    places.sort_by_key(|&at| !entries[at].exploded);
    let candidate = |(index, &at): (usize, &usize)| Candidate::new(index, entries[at].value);
    let mut candidates = places.iter().enumerate().map(candidate).collect();
    act.narrow(&mut candidates, selectors);
    let places = candidates.iter().map(|one| places[one.index]);
    places.filter(|&at| !(act.adds_dice() && entries[at].exploded)).collect()
}

/// A list that is part of the way through a modifier.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Progress {
    entries: Vec<Entry>,
    /// The dice that a quota has yet to reach, last first.
    waiting: Vec<Entry>,
    /// The faces that are left of a quota, or that a round has yet to draw.
    draws: Word,
}

impl Measured for Progress {
    fn memory(&self) -> Memory {
        self.entries.memory() + self.waiting.memory()
    }
}

/// Gives each state one more face, which `place` puts where it belongs.
fn draw<W: Weight>(
    cx: &mut Context<'_>,
    states: &Dist<Progress, W>,
    values: &Dist<Word, W>,
    place: impl Fn(&mut Vec<Entry>, Entry),
) -> Result<Dist<Progress, W>> {
    let mut mixture = Mixture::sized_for(states);
    for (state, chance) in &states.items {
        mixture.add_mapped(cx, values, chance, |&value| {
            let mut next = Progress { draws: state.draws - 1, ..state.clone() };
            place(&mut next.entries, Entry::new(value));
            Ok(next)
        })?;
    }
    Ok(mixture.finish())
}

/// An act. While it runs, an entry counts as exploded only if it did so in this act.
struct Acting<'a, W> {
    selectors: &'a [Selector<Word>],
    act: Act,
    values: &'a Dist<Word, W>,
}

impl<W: Weight> Acting<'_, W> {
    fn run(&self, cx: &mut Context<'_>, lists: &Lists<W>) -> Result<Lists<W>> {
        let unmarked = |list: &Vec<Entry>| {
            let mut list: Vec<_> =
                list.iter().map(|&die| Entry { exploded: false, ..die }).collect();
            list.sort_unstable();
            list
        };
        let rounds = match self.act {
            Act::Reroll(Cap(cap)) | Act::Explode(Cap(cap)) => cap,
            Act::Keep | Act::Drop | Act::AddOne => 1,
        };
        let first = self.split(cx, &lists.map(unmarked))?;
        Ok(loops::run(cx, first, rounds, |cx, open| self.round(cx, open))?.map(unmarked))
    }

    fn split(&self, cx: &mut Context<'_>, lists: &Lists<W>) -> Result<Turn<Vec<Entry>, W>> {
        cx.spend(lists.cost() * (8 + lists.key_memory().in_words()) * self.selectors.len())?;
        Ok(Turn::split(lists, |list| !chosen(list, self.selectors, self.act).is_empty()))
    }

    fn round(&self, cx: &mut Context<'_>, lists: &Lists<W>) -> Result<Turn<Vec<Entry>, W>> {
        let insert = |entries: &mut Vec<Entry>, die: Entry| {
            entries.insert(entries.partition_point(|held| *held < die), die);
        };
        let mut open = lists.map(|list| self.start_round(list));
        let mut finished = Mixture::new();
        while !open.is_empty() {
            let (done, owed) = open.partition(|state| state.draws == 0);
            finished.add_mapped(cx, &done, &W::one(), |state| Ok(state.entries.clone()))?;
            open = draw(cx, &owed, self.values, insert)?;
        }
        self.split(cx, &finished.finish())
    }

    /// Does all of a round but its draws.
    fn start_round(&self, list: &[Entry]) -> Progress {
        let (mut entries, mut places) = (list.to_vec(), chosen(list, self.selectors, self.act));
        places.sort_unstable();
        for &at in places.iter().rev() {
            match self.act {
                Act::Keep | Act::Drop => entries[at].dropped = true,
                Act::Reroll(_) => _ = entries.remove(at),
                Act::Explode(_) | Act::AddOne => entries[at].exploded = true,
            }
        }
        entries.sort_unstable();
        let draws = if self.act.draws() { places.len() as Word } else { 0 };
        Progress { entries, waiting: Vec::new(), draws }
    }
}

/// A quota, which is spent on one die after another.
struct Spending<'a, W> {
    rule: Quota<Word>,
    values: &'a Dist<Word, W>,
    keeps_order: bool,
}

impl<W: Weight> Spending<'_, W> {
    fn run(&self, cx: &mut Context<'_>, lists: &Lists<W>) -> Result<Lists<W>> {
        let mut open = lists.map(|list| Progress {
            entries: Vec::new(),
            waiting: list.iter().rev().copied().collect(),
            draws: self.rule.draws,
        });
        let mut finished = Mixture::new();
        while !open.is_empty() {
            cx.spend(open.cost() * (8 + open.key_memory().in_words()))?;
            let (done, others) = open.partition(|state| state.waiting.is_empty());
            finished.add_mapped(cx, &done, &W::one(), |state| Ok(state.entries.clone()))?;
            open = self.next_die(cx, &others)?;
        }
        Ok(finished.finish())
    }

    /// Takes each state through its next die. That die, or its newest extra one, is the last entry.
    fn next_die(
        &self,
        cx: &mut Context<'_>,
        states: &Dist<Progress, W>,
    ) -> Result<Dist<Progress, W>> {
        let wants_face = |state: &Progress| {
            state.draws > 0
                && state.entries.last().is_some_and(|die| draws_again(self.rule.redraw, die))
        };
        let place = |entries: &mut Vec<Entry>, die: Entry| {
            entries.truncate(entries.len() - usize::from(!self.rule.adds_dice));
            entries.push(die);
        };
        let started = states.map(|state| {
            let mut state = state.clone();
            state.entries.extend(state.waiting.pop());
            state
        });
        let (first, (_, cap)) =
            (Turn::split(&started, wants_face), self.rule.redraw.band_and_cap());
        let ended = loops::run(cx, first, cap, |cx, open| {
            Ok(Turn::split(&draw(cx, open, self.values, place)?, wants_face))
        })?;
        Ok(ended.map(|state| {
            let mut state = state.clone();
            if !self.keeps_order {
                state.entries.sort_unstable();
            }
            state
        }))
    }
}
