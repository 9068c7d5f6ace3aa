//! Roll-over: while all the dice of a round come up equal, another round is rolled and added.
//!
//! It is a loop whose turn is a round. In `2d2aro`, a round of 1 2 or 2 1 ends it, and one of 1 1
//! or 2 2 goes on. The faces are compared as they are drawn, before any modifier.

use dicevm_compiler::ir::Word;

use super::Entry;
use super::die::Cascade;
use super::fold::{Feed, Fold, Listing, States};
use super::lists::{ListedDice, finish_phase};
use super::loops::{self, Turn};
use super::phase::{Phase, Phases};
use crate::Weight;
use crate::budget::Memory;
use crate::context::{Context, Result};
use crate::dist::Dist;

/// The dice of every round, through the modifiers for each die of the term's first phase.
pub(super) struct Rounds<'a, W> {
    round: Round<'a, W>,
    /// At most this many rounds follow the first.
    cap: u32,
}

enum Round<'a, W> {
    /// No modifier of a round looks at two dice, so they can be pushed one at a time.
    Independent { count: usize, any_face: Cascade<W>, by_face: Vec<Given<W>> },
    /// The lists that a round's own phases leave.
    Listed { lists: Turn<Vec<Entry>, W>, phase: &'a Phase, faces: &'a Dist<Word, W> },
}

/// A die, split by whether it was drawn with some face.
struct Given<W> {
    that_face: Cascade<W>,
    another_face: Cascade<W>,
}

impl<'a, W: Weight> Rounds<'a, W> {
    /// For rounds whose modifiers are all part of `phase`, which makes `any_face` of a die.
    pub fn independent(
        cx: &mut Context<'_>,
        count: usize,
        cap: u32,
        any_face: Cascade<W>,
        phase: &Phase,
        faces: &Dist<Word, W>,
    ) -> Result<Self> {
        forbid_endless(cx, faces, cap)?;
        cx.check_memory(
            Memory::words(4) * faces.len() * (faces.len() + any_face.first.ends.len()),
        )?;
        let die = faces.map(|&face| Entry::new(face));
        let mut by_face = Vec::with_capacity(die.len());
        for (face, _) in &die.items {
            let (same, others) = die.partition(|other| other == face);
            by_face.push(Given {
                that_face: Cascade::new(cx, same, phase, faces)?,
                another_face: Cascade::new(cx, others, phase, faces)?,
            });
        }
        Ok(Self { round: Round::Independent { count, any_face, by_face }, cap })
    }

    /// For rounds that each go through phases of their `own`, before all go through `phase`.
    pub fn listed(
        cx: &mut Context<'_>,
        count: usize,
        cap: u32,
        own: &Phases,
        phase: &'a Phase,
        faces: &'a Dist<Word, W>,
    ) -> Result<Self> {
        forbid_endless(cx, faces, cap)?;
        let dice = [(Cascade::single(faces.map(|&face| Entry::new(face))), count)];
        let drawn = dice.feed(cx, &Listing { keeps_order: true, unique: None })?;
        let drawn = Turn::split(&drawn, |list| list.iter().all(|die| *die == list[0]));
        let mut run_own_phases = |lists| {
            own.iter().try_fold(lists, |lists, phase| {
                finish_phase(cx, &ListedDice { lists: &lists, phase, faces }, phase, faces, true)
            })
        };
        let lists =
            Turn { ends: run_own_phases(drawn.ends)?, goes_on: run_own_phases(drawn.goes_on)? };
        Ok(Self { round: Round::Listed { lists, phase, faces }, cap })
    }
}

fn forbid_endless<W: Weight>(cx: &Context<'_>, faces: &Dist<Word, W>, cap: u32) -> Result<()> {
    // All that matters is whether another round is certain, as it is for a die with one value.
    cx.forbid_endless::<W>(1.0 / faces.len() as f64, cap)
}

impl<W: Weight> Round<'_, W> {
    fn push<F: Fold<W>>(
        &self,
        cx: &mut Context<'_>,
        fold: &F,
        states: &States<F, W>,
    ) -> Result<Turn<F::State, W>> {
        let (count, any_face, by_face) = match *self {
            Self::Independent { count, ref any_face, ref by_face } => (count, any_face, by_face),
            Self::Listed { ref lists, phase, faces } => {
                return lists.try_each(|lists| {
                    ListedDice { lists, phase, faces }.push_onto(cx, fold, states)
                });
            }
        };
        // For each face, the states where every die so far has shown it. The rest are `mixed`.
        let first_die = |given: &Given<W>| fold.push_cascade(cx, states, &given.that_face);
        let mut all_equal = by_face.iter().map(first_die).collect::<Result<Vec<_>>>()?;
        let mut mixed = Dist::empty();
        for _ in 1..count {
            mixed = fold.push_cascade(cx, &mixed, any_face)?;
            for (equal, given) in all_equal.iter_mut().zip(by_face) {
                cx.spend(mixed.cost() * (1 + mixed.key_memory().in_words() / 4))?;
                mixed = mixed.plus(fold.push_cascade(cx, equal, &given.another_face)?);
                *equal = fold.push_cascade(cx, equal, &given.that_face)?;
            }
        }
        let goes_on = Dist::new(all_equal.into_iter().flat_map(|states| states.items).collect());
        Ok(Turn { ends: mixed, goes_on })
    }
}

impl<W: Weight> Feed<W> for Rounds<'_, W> {
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>> {
        let first = self.round.push(cx, fold, &fold.start())?;
        loops::run(cx, first, self.cap, |cx, open| self.round.push(cx, fold, open))
    }
}
