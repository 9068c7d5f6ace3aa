//! What an [`Act`] does to the entries that its selectors pick, and what a [`Quota`] does.

use super::modifiers::Tray;
use super::trial::Trial;
use super::{Entry, Flag, Note};
use crate::Fault;
use crate::rules::{Act, Candidate, Cap, Quota, Selector};
use crate::source::FaceSource;
use crate::word::{Word, encode};

/// The selectors that wait for an act, and room for its work.
#[derive(Debug, Clone, Default)]
pub(super) struct Picks {
    pub selectors: Vec<Selector<Word>>,
    /// The entries of the current round.
    chosen: Vec<Candidate>,
    /// Which entries have exploded in this act.
    exploded: Vec<bool>,
}

impl<N: Note> Tray<N> {
    /// The pool has to be settled.
    #[inline(never)]
    pub(super) fn act(
        &mut self,
        act: Act,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        self.picks.exploded.clear();
        self.choose(act);
        match act {
            Act::Keep | Act::Drop => self.drop_chosen(),
            Act::AddOne => self.explode_chosen(trial)?,
            Act::Reroll(Cap(cap)) | Act::Explode(Cap(cap)) => self.rounds(act, cap, trial)?,
        }
        self.picks.selectors.clear();
        Ok(())
    }

    fn rounds(
        &mut self,
        act: Act,
        cap: u32,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let mut rounds = 0;
        while !self.picks.chosen.is_empty() && trial.may_iterate(rounds, cap) {
            rounds += 1;
            if act.adds_dice() {
                self.explode_chosen(trial)?;
            } else {
                self.reroll_chosen(cap, trial)?;
            }
            // The instructions have paid for the first round's picks.
            trial.spend(self.pool.entries.len().saturating_mul(self.picks.selectors.len()))?;
            self.choose(act);
        }
        Ok(())
    }

    fn choose(&mut self, act: Act) {
        let Picks { selectors, chosen, exploded } = &mut self.picks;
        let kept = self.pool.entries.iter().enumerate().filter(|(_, entry)| !entry.dropped);
        chosen.clear();
        chosen.extend(kept.map(|(index, entry)| Candidate::new(index, entry.value)));
        act.narrow(chosen, selectors);
        exploded.resize(self.pool.entries.len(), false);
        chosen.retain(|one| !exploded[one.index]);
    }

    fn drop_chosen(&mut self) {
        self.pool.may_have_dropped = true;
        for one in &self.picks.chosen {
            let entry = &mut self.pool.entries[one.index];
            entry.dropped = true;
            entry.note.flag(Flag::Dropped);
        }
    }

    fn reroll_chosen(
        &mut self,
        cap: u32,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        for position in 0..self.picks.chosen.len() {
            self.reroll_die(self.picks.chosen[position].index, cap, trial)?;
        }
        Ok(())
    }

    fn explode_chosen(&mut self, trial: &mut Trial<'_, impl FaceSource>) -> Result<(), Fault> {
        for position in 0..self.picks.chosen.len() {
            let index = self.picks.chosen[position].index;
            self.picks.exploded[index] = true;
            self.explode_die(index, trial)?;
        }
        Ok(())
    }

    /// The pool has to be settled.
    #[inline(never)]
    pub(super) fn quota(
        &mut self,
        rule: &Quota,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let Quota { redraw, adds_dice, draws: mut left } = rule.try_map(trial.resolver())?;
        let (band, cap) = redraw.band_and_cap();
        let initial = self.pool.entries.len();
        for index in 0..initial {
            let (mut newest, mut drawn) = (index, 0);
            let wants_face = |die: &Entry<N>| band.contains(die.value) && !die.dropped;
            while left > 0
                && wants_face(&self.pool.entries[newest])
                && trial.may_iterate(drawn, cap)
            {
                (left, drawn) = (left - 1, drawn + 1);
                if adds_dice {
                    newest = self.explode_die(newest, trial)?;
                    // It belongs after its own die, and after every extra die so far.
                    self.pool.entries[newest].place = (index + newest - initial + 1) as u32;
                } else {
                    self.reroll_die(index, cap, trial)?;
                }
            }
        }
        self.pool.extras_at_end = self.pool.entries.len() > initial;
        self.pool.place_extras();
        Ok(())
    }

    fn reroll_die(
        &mut self,
        index: usize,
        cap: u32,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let die = &mut self.pool.entries[index];
        die.note.flag(Flag::of_reroll(cap));
        die.value = encode(trial.draw_one(&mut die.note)?, self.pool.real);
        Ok(())
    }

    /// Adds a die at the end, and gives its index.
    fn explode_die(
        &mut self,
        index: usize,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<usize, Fault> {
        let dice = &mut self.pool.entries;
        let len = trial.limits.check_count(dice.len() as i64 + 1)?;
        dice[index].in_explosion = true;
        dice[index].note.flag(Flag::Exploded);
        let mut note = N::extra(dice[index].note.generation() + 1);
        let value = encode(trial.draw_one(&mut note)?, self.pool.real);
        dice.push(Entry { in_explosion: true, ..Entry::new(value, note) });
        Ok(len - 1)
    }
}
