//! What each modifier does to the tray.

use std::mem;

use foldhash::HashSet;

use super::context::Context;
use super::{Entry, Flag, Note, Pool, ranking};
use crate::Fault;
use crate::arithmetic::Binary;
use crate::rules::{Band, End, Explode, Modifier, Redraw};
use crate::source::FaceSource;
use crate::word::{Word, encode};

/// The pool being worked on, and buffers that outlive a trial so that none allocates twice.
#[derive(Debug, Clone, Default)]
pub(super) struct Tray<N> {
    pub pool: Pool<N>,
    pub ranks: ranking::Scratch,
    seen: HashSet<Word>,
}

impl<N: Note> Tray<N> {
    /// Runs one modifier. Each costs a step for every entry, besides what it draws.
    #[inline(always)]
    pub fn modify(
        &mut self,
        modifier: &Modifier,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        cx.spend(self.pool.entries.len())?;
        match modifier.resolve(cx.limits, |arg| cx.word(arg))? {
            Modifier::Widen => self.settled().pool.widen()?,
            Modifier::Min(floor) => self.settled().map(Binary::Max, floor, Some(Flag::Raised))?,
            Modifier::Max(ceiling) => {
                self.settled().map(Binary::Min, ceiling, Some(Flag::Lowered))?
            }
            Modifier::Adjust(op, by) => self.settled().map(op, by, None)?,
            Modifier::Explode(rule) if rule.compound => self.settled().compound(&rule, cx)?,
            Modifier::Explode(rule) => self.settled().explode(&rule, cx)?,
            Modifier::Implode(rule) => self.settled().implode(rule, cx)?,
            Modifier::Reroll(rule) => self.settled().reroll(rule, cx)?,
            Modifier::Unique(rule) => self.settled().unique(rule, cx)?,
            Modifier::Select(rule) => self.pool.select(rule, &mut self.ranks),
            Modifier::Target(rule) => self.pool.scoring = Some(rule.scoring()),
            Modifier::Critical(end, test) => self.flag_criticals(end, test.band()),
            Modifier::Sort(first) => self.sort(first),
        }
        if N::DETAILED {
            self.flag_scores();
        }
        Ok(())
    }

    /// Gets ready for a modifier that changes values.
    #[inline(always)]
    fn settled(&mut self) -> &mut Self {
        self.pool.settle(&mut self.ranks);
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

    fn explode(
        &mut self,
        rule: &Explode<Word>,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let (band, cap) = rule.redraw.band_and_cap();
        let reroll = rule.reroll.map(Redraw::band_and_cap);
        let flag = if rule.penetrate { Flag::Penetrated } else { Flag::Exploded };
        let real = self.pool.real;
        let dice = &mut self.pool.entries;
        let initial = dice.len();
        let mut from = 0;
        while let Some(skipped) =
            dice[from..initial].iter().position(|die| band.contains(die.value))
        {
            let index = from + skipped;
            from = index + 1;
            let place = (index + dice.len() - initial) as u32;
            let (mut newest, mut tested, mut drawn) = (index, dice[index].value, 0);
            while band.contains(tested) && !dice[index].dropped && cx.may_iterate(drawn, cap) {
                drawn += 1;
                dice[newest].chained = true;
                dice[newest].note.flag(flag);
                newest = cx.limits.check_count(dice.len() as i64 + 1)? - 1;
                let mut note = N::extra(drawn);
                let value;
                (tested, value) = extra_face(rule, reroll, real, &mut note, cx)?;
                dice.push(Entry { chained: true, place: place + drawn, ..Entry::new(value, note) });
            }
        }
        self.pool.shuffled = dice.len() > initial;
        if N::DETAILED || real {
            self.pool.put_in_order();
        }
        Ok(())
    }

    fn compound(
        &mut self,
        rule: &Explode<Word>,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let (band, cap) = rule.redraw.band_and_cap();
        let reroll = rule.reroll.map(Redraw::band_and_cap);
        let flag = if rule.penetrate { Flag::CompoundedPenetrated } else { Flag::Compounded };
        let real = self.pool.real;
        let add = if real { Binary::AddReal } else { Binary::Add };
        for die in self.pool.entries.iter_mut().filter(|die| !die.dropped) {
            let (mut tested, mut drawn) = (die.value, 0);
            while band.contains(tested) && cx.may_iterate(drawn, cap) {
                drawn += 1;
                die.chained = true;
                die.note.flag(flag);
                let value;
                (tested, value) = extra_face(rule, reroll, real, &mut die.note, cx)?;
                die.value = add.apply(die.value, value)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn implode(
        &mut self,
        rule: Redraw<Word>,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let (band, cap) = rule.band_and_cap();
        let real = self.pool.real;
        let subtract = if real { Binary::SubtractReal } else { Binary::Subtract };
        for die in self.pool.entries.iter_mut().filter(|die| !die.dropped && !die.chained) {
            let (mut newest, mut drawn) = (die.value, 0);
            while band.contains(newest) && cx.may_iterate(drawn, cap) {
                drawn += 1;
                die.note.flag(Flag::Imploded);
                newest = encode(cx.draw_one(&mut die.note)?, real);
                die.value = subtract.apply(die.value, newest)?;
            }
        }
        Ok(())
    }

    fn reroll(
        &mut self,
        rule: Redraw<Word>,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let (band, cap) = rule.band_and_cap();
        let flag = if cap == 1 { Flag::RerolledOnce } else { Flag::Rerolled };
        let real = self.pool.real;
        for die in
            self.pool.entries.iter_mut().filter(|die| band.contains(die.value) && !die.dropped)
        {
            replace_while(die, |value| band.contains(value), cap, flag, real, cx)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn unique(
        &mut self,
        rule: Redraw<Word>,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        /// Up to here, looking at each die to the left beats hashing.
        const FEW: usize = 32;
        let (band, cap) = rule.band_and_cap();
        let flag = if cap == 1 { Flag::UniqueOnce } else { Flag::Unique };
        let (real, len) = (self.pool.real, self.pool.entries.len());
        if len > FEW {
            // Clearing costs the capacity, which an earlier term may have made huge.
            self.seen.clear();
            self.seen.shrink_to(64 * len);
        }
        for index in 0..len {
            let (left, rest) = self.pool.entries.split_at_mut(index);
            let die = &mut rest[0];
            let repeats = |value| match len {
                ..=FEW => left.iter().any(|other| other.value == value),
                _ => self.seen.contains(&value),
            };
            if !die.dropped {
                replace_while(die, |v| band.contains(v) && repeats(v), cap, flag, real, cx)?;
            }
            if len > FEW {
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

    /// Equals keep their order, so no later tie is decided differently.
    #[inline(never)]
    fn sort(&mut self, first: End) {
        // Reals are summed in list order, so their order has to be the same in every kind of roll.
        if N::DETAILED || self.pool.real {
            let flip = ranking::flip(first);
            self.pool.entries.sort_by_key(|entry| entry.value ^ flip);
        }
    }
}

/// Draws the next face of an explosion: what is tested, and what it is worth.
#[inline(always)]
fn extra_face<N: Note>(
    rule: &Explode<Word>,
    reroll: Option<(Band, u32)>,
    real: bool,
    note: &mut N,
    cx: &mut Context<'_, impl FaceSource>,
) -> Result<(Word, Word), Fault> {
    let mut face = cx.draw_one(note)?;
    if let Some((band, cap)) = reroll {
        let mut drawn = 0;
        while band.contains(encode(face, real)) && cx.may_iterate(drawn, cap) {
            drawn += 1;
            note.flag(if cap == 1 { Flag::RerolledOnce } else { Flag::Rerolled });
            face = cx.draw_one(note)?;
        }
    }
    let worth = Binary::Subtract.apply(face, rule.penetrate.into())?;
    Ok((encode(face, real), encode(worth, real)))
}

#[inline(always)]
fn replace_while<N: Note>(
    die: &mut Entry<N>,
    rejected: impl Fn(Word) -> bool,
    cap: u32,
    flag: Flag,
    real: bool,
    cx: &mut Context<'_, impl FaceSource>,
) -> Result<(), Fault> {
    let mut drawn = 0;
    while rejected(die.value) && cx.may_iterate(drawn, cap) {
        drawn += 1;
        die.note.flag(flag);
        die.value = encode(cx.draw_one(&mut die.note)?, real);
    }
    Ok(())
}
