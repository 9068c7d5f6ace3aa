//! What each modifier does to the tray.
//!
//! Each one goes through the whole pool from the left before the next one starts. That order
//! decides which die gets which face, so it is part of what a seed rolls.

use std::mem;

use foldhash::HashSet;

use super::marks::Marks;
use super::picks::Picks;
use super::trial::Trial;
use super::{Entry, Flag, Note, Pool, ranking};
use crate::Fault;
use crate::arithmetic::Binary;
use crate::rules::{Band, End, Explode, Modifier, Redraw};
use crate::source::FaceSource;
use crate::word::{Word, encode};

/// The pool being worked on, and buffers that are kept between trials to save allocations.
#[derive(Debug, Clone, Default)]
pub(super) struct Tray<N> {
    pub pool: Pool<N>,
    pub scratch: ranking::Scratch,
    pub picks: Picks,
    /// The values to the left of the current die, for `unique` on a large pool.
    seen: HashSet<Word>,
}

impl<N: Note> Tray<N> {
    /// Runs one modifier. Each costs a step for every entry, besides what it draws.
    #[inline(always)]
    pub fn modify(
        &mut self,
        modifier: &Modifier,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        trial.spend(self.pool.entries.len())?;
        // Each arm resolves its own rule. To resolve the modifier first would take a second match,
        // which costs a short roll a fifth of its time.
        match *modifier {
            Modifier::Widen => self.settled().pool.widen()?,
            Modifier::Min(floor) => {
                self.settled().map(Binary::Max, trial.word(floor), Some(Flag::Raised))?
            }
            Modifier::Max(ceiling) => {
                self.settled().map(Binary::Min, trial.word(ceiling), Some(Flag::Lowered))?
            }
            Modifier::Adjust(op, by) => self.settled().map(op, trial.word(by), None)?,
            Modifier::Explode(ref rule) if rule.compound => self.settled().compound(rule, trial)?,
            Modifier::Explode(ref rule) => self.settled().explode(rule, trial)?,
            Modifier::Implode(ref rule) => self.implode(rule, trial)?,
            Modifier::Reroll(ref rule) => self.settled().reroll(rule, trial)?,
            Modifier::Unique(ref rule) => self.settled().unique(rule, trial)?,
            Modifier::Select(rule) => {
                self.pool.select(rule.try_map(trial.resolver())?, &mut self.scratch)
            }
            Modifier::Target(rule) => {
                self.pool.scoring = Some(rule.try_map(trial.resolver())?.scoring())
            }
            Modifier::Critical(end, test) => {
                self.flag_criticals(end, test.try_map(trial.resolver())?.band())
            }
            Modifier::Sort(first) => self.sort(first),
            Modifier::Pick(selector) => {
                self.picks.selectors.push(selector.try_map(trial.resolver())?)
            }
            Modifier::Act(act) => self.settled().act(act, trial)?,
            Modifier::Quota(ref rule) => self.settled().quota(rule, trial)?,
        }
        if N::DETAILED {
            self.flag_scores();
        }
        Ok(())
    }

    /// Gets ready for a modifier that changes values.
    #[inline(always)]
    fn settled(&mut self) -> &mut Self {
        self.pool.settle(&mut self.scratch);
        self
    }

    #[inline(never)]
    fn map(&mut self, op: Binary, by: Word, flag_if_changed: Option<Flag>) -> Result<(), Fault> {
        for entry in &mut self.pool.entries {
            let new = op.apply(entry.value, by)?;
            if mem::replace(&mut entry.value, new) != new
                && let Some(flag) = flag_if_changed
            {
                entry.note.flag(flag);
            }
        }
        Ok(())
    }

    /// Adds extra dice at the end of the list, each with the index that it belongs at.
    fn explode(
        &mut self,
        rule: &Explode,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let (band, cap) = rule.redraw.try_map(trial.resolver())?.band_and_cap();
        let reroll = FaceReroll::of(rule, trial)?;
        let flag = if rule.penetrate { Flag::Penetrated } else { Flag::Exploded };
        let real = self.pool.real;
        let dice = &mut self.pool.entries;
        let initial = dice.len();
        let mut marks = Marks::new(initial);
        while let Some(index) = marks.first(|index| band.contains(dice[index].value)) {
            marks.clear_first(true);
            // This die will move right by as many places as there are extra dice so far.
            let place = (index + dice.len() - initial) as u32;
            let (mut newest, mut tested, mut drawn) = (index, dice[index].value, 0);
            while band.contains(tested) && !dice[index].dropped && trial.may_iterate(drawn, cap) {
                drawn += 1;
                dice[newest].in_explosion = true;
                dice[newest].note.flag(flag);
                newest = trial.limits.check_count(dice.len() as i64 + 1)? - 1;
                let mut note = N::extra(drawn);
                let extra = extra_face(rule, reroll, real, &mut note, trial)?;
                tested = extra.face;
                let die = Entry::new(extra.worth, note);
                dice.push(Entry { in_explosion: true, place: place + drawn, ..die });
            }
        }
        self.pool.extras_at_end = dice.len() > initial;
        if N::DETAILED || real {
            self.pool.place_extras();
        }
        Ok(())
    }

    fn compound(
        &mut self,
        rule: &Explode,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let (band, cap) = rule.redraw.try_map(trial.resolver())?.band_and_cap();
        let reroll = FaceReroll::of(rule, trial)?;
        let flag = if rule.penetrate { Flag::CompoundedPenetrated } else { Flag::Compounded };
        let real = self.pool.real;
        let add = if real { Binary::AddReal } else { Binary::Add };
        for die in self.pool.entries.iter_mut().filter(|die| !die.dropped) {
            let (mut tested, mut drawn) = (die.value, 0);
            while band.contains(tested) && trial.may_iterate(drawn, cap) {
                drawn += 1;
                die.in_explosion = true;
                die.note.flag(flag);
                let extra = extra_face(rule, reroll, real, &mut die.note, trial)?;
                tested = extra.face;
                die.value = add.apply(die.value, extra.worth)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn implode(
        &mut self,
        rule: &Redraw,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        // Extra dice do not implode, so they can go on waiting at the end.
        self.pool.settle_drops(&mut self.scratch);
        let (band, cap) = rule.try_map(trial.resolver())?.band_and_cap();
        let real = self.pool.real;
        let subtract = if real { Binary::SubtractReal } else { Binary::Subtract };
        for die in self.pool.entries.iter_mut().filter(|die| !die.dropped && !die.in_explosion) {
            let (mut newest, mut drawn) = (die.value, 0);
            while band.contains(newest) && trial.may_iterate(drawn, cap) {
                drawn += 1;
                die.note.flag(Flag::Imploded);
                newest = encode(trial.draw_one(&mut die.note)?, real);
                die.value = subtract.apply(die.value, newest)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn reroll(
        &mut self,
        rule: &Redraw,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let (band, cap) = rule.try_map(trial.resolver())?.band_and_cap();
        let flag = Flag::of_reroll(cap);
        let real = self.pool.real;
        for die in
            self.pool.entries.iter_mut().filter(|die| band.contains(die.value) && !die.dropped)
        {
            replace_while(die, |value| band.contains(value), cap, flag, real, trial)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn unique(
        &mut self,
        rule: &Redraw,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        /// Up to this many dice, looking at each one to the left is faster than hashing.
        const MAX_SCANNED: usize = 32;
        let (band, cap) = rule.try_map(trial.resolver())?.band_and_cap();
        let flag = if cap == 1 { Flag::UniqueOnce } else { Flag::Unique };
        let (real, len) = (self.pool.real, self.pool.entries.len());
        if len > MAX_SCANNED {
            // Clearing takes time for the set's whole capacity, which an earlier term may have made
            // huge. Shrinking it keeps that from being paid again and again.
            self.seen.clear();
            self.seen.shrink_to(64 * len);
        }
        for index in 0..len {
            let (left, rest) = self.pool.entries.split_at_mut(index);
            let die = &mut rest[0];
            let repeats = |value| match len {
                ..=MAX_SCANNED => left.iter().any(|other| other.value == value),
                _ => self.seen.contains(&value),
            };
            if !die.dropped {
                let clashes = |value| band.contains(value) && repeats(value);
                replace_while(die, clashes, cap, flag, real, trial)?;
            }
            if len > MAX_SCANNED {
                self.seen.insert(die.value);
            }
        }
        Ok(())
    }

    /// Shows what the target makes of the values as they stand now.
    fn flag_scores(&mut self) {
        let Some(scoring) = self.pool.scoring else { return };
        for entry in &mut self.pool.entries {
            for (flag, score) in [(Flag::Success, 1), (Flag::Failure, -1)] {
                if scoring.score(entry.value) == score {
                    entry.note.flag(flag);
                } else {
                    entry.note.unflag(flag);
                }
            }
        }
    }

    #[inline(always)]
    fn flag_criticals(&mut self, end: End, band: Band) {
        let flag = if end == End::Highest { Flag::CriticalSuccess } else { Flag::CriticalFailure };
        if N::DETAILED {
            for entry in self.pool.entries.iter_mut().filter(|entry| band.contains(entry.value)) {
                entry.note.flag(flag);
            }
        }
    }

    #[inline(never)]
    fn sort(&mut self, first: End) {
        // Reals are summed in list order, so their order has to be the same in every kind of roll.
        if N::DETAILED || self.pool.real {
            self.pool.sort(first);
        }
    }
}

/// The reroll that each extra face of an explosion gets. Its band is worked out once for the pool.
#[derive(Clone, Copy)]
struct FaceReroll {
    band: Band,
    cap: u32,
}

impl FaceReroll {
    #[inline(always)]
    fn of(rule: &Explode, trial: &Trial<'_, impl FaceSource>) -> Result<Option<Self>, Fault> {
        let Some(reroll) = &rule.reroll else { return Ok(None) };
        let (band, cap) = reroll.try_map(trial.resolver())?.band_and_cap();
        Ok(Some(Self { band, cap }))
    }
}

struct ExtraFace {
    /// What the die showed, which decides whether the explosion goes on.
    face: Word,
    /// What it adds, which is one less if the explosion penetrates.
    worth: Word,
}

/// Draws the next face of an explosion.
#[inline(always)]
fn extra_face<N: Note>(
    rule: &Explode,
    reroll: Option<FaceReroll>,
    real: bool,
    note: &mut N,
    trial: &mut Trial<'_, impl FaceSource>,
) -> Result<ExtraFace, Fault> {
    let mut face = trial.draw_one(note)?;
    if let Some(FaceReroll { band, cap }) = reroll {
        let mut drawn = 0;
        while band.contains(encode(face, real)) && trial.may_iterate(drawn, cap) {
            drawn += 1;
            note.flag(Flag::of_reroll(cap));
            face = trial.draw_one(note)?;
        }
    }
    let worth = Binary::Subtract.apply(face, rule.penetrate.into())?;
    Ok(ExtraFace { face: encode(face, real), worth: encode(worth, real) })
}

/// Draws a new value for a die for as long as it is rejected, at most `cap` times.
#[inline(always)]
fn replace_while<N: Note>(
    die: &mut Entry<N>,
    rejected: impl Fn(Word) -> bool,
    cap: u32,
    flag: Flag,
    real: bool,
    trial: &mut Trial<'_, impl FaceSource>,
) -> Result<(), Fault> {
    let mut drawn = 0;
    while rejected(die.value) && trial.may_iterate(drawn, cap) {
        drawn += 1;
        die.note.flag(flag);
        die.value = encode(trial.draw_one(&mut die.note)?, real);
    }
    Ok(())
}
