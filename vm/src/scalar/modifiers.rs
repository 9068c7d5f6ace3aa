//! What each modifier does to the tray.

use std::mem;

use foldhash::HashSet;

use super::context::{Context, Loop};
use super::{Entry, Flag, Note, Pool, ranking};
use crate::Fault;
use crate::arithmetic::Binary;
use crate::rules::{Band, End, Explode, Redraw, Scoring, Select, Target, Test};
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
    /// Gets ready for a modifier that rewrites values.
    #[inline(always)]
    pub fn ready(&mut self, cx: &mut Context<'_, impl FaceSource>) -> Result<&mut Self, Fault> {
        cx.spend(self.pool.entries.len())?;
        self.pool.settle(&mut self.ranks);
        Ok(self)
    }

    #[inline(always)]
    pub fn map(
        &mut self,
        op: Binary,
        by: Word,
        flag_if_changed: Option<Flag>,
    ) -> Result<(), Fault> {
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

    pub fn explode(
        &mut self,
        rule: &Explode,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        if rule.compound {
            return self.compound(rule, cx);
        }
        let Loop { band, cap } = cx.redraw(&rule.redraw)?;
        let reroll = rule.reroll.as_ref().map(|reroll| cx.redraw(reroll)).transpose()?;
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
        rule: &Explode,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let Loop { band, cap } = cx.redraw(&rule.redraw)?;
        let reroll = rule.reroll.as_ref().map(|reroll| cx.redraw(reroll)).transpose()?;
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

    pub fn implode(
        &mut self,
        rule: &Redraw,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let Loop { band, cap } = cx.redraw(rule)?;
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

    pub fn reroll(
        &mut self,
        rule: &Redraw,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let Loop { band, cap } = cx.redraw(rule)?;
        let flag = if cap == 1 { Flag::RerolledOnce } else { Flag::Rerolled };
        let real = self.pool.real;
        for die in
            self.pool.entries.iter_mut().filter(|die| band.contains(die.value) && !die.dropped)
        {
            replace_while(die, |value| band.contains(value), cap, flag, real, cx)?;
        }
        Ok(())
    }

    pub fn unique(
        &mut self,
        rule: &Redraw,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        /// Up to here, looking at each die to the left beats hashing.
        const FEW: usize = 32;
        let Loop { band, cap } = cx.redraw(rule)?;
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

    #[inline(always)]
    pub fn select(
        &mut self,
        rule: Select,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let len = self.pool.entries.len();
        cx.spend(len)?;
        let count = Fault::unless_negative(cx.word(rule.count))?;
        self.pool.window.drop(rule.dropped_end(), rule.dropped(count, len));
        self.pool.window.spare_earlier = rule.spare_earlier;
        if N::DETAILED {
            self.pool.mark_drops(&mut self.ranks);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn target(
        &mut self,
        rule: &Target,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        cx.spend(self.pool.entries.len())?;
        let failure = rule.failure.map_or(Band::EMPTY, |test| cx.band(test));
        let scoring = Scoring { success: cx.band(rule.success), failure };
        self.pool.scoring = Some(scoring);
        self.flag_where(Flag::Success, |value| scoring.score(value) > 0);
        self.flag_where(Flag::Failure, |value| scoring.score(value) < 0);
        Ok(())
    }

    pub fn critical(
        &mut self,
        end: End,
        test: Test,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        cx.spend(self.pool.entries.len())?;
        let band = cx.band(test);
        let flag = if end == End::Highest { Flag::CriticalSuccess } else { Flag::CriticalFailure };
        self.flag_where(flag, |value| band.contains(value));
        Ok(())
    }

    /// Equals keep their order, so no later tie is decided differently.
    pub fn sort(&mut self, first: End, cx: &mut Context<'_, impl FaceSource>) -> Result<(), Fault> {
        cx.spend(self.pool.entries.len())?;
        // Reals are summed in list order, so their order has to be the same in every kind of roll.
        if N::DETAILED || self.pool.real {
            let flip = if first == End::Highest { -1 } else { 0 };
            self.pool.entries.sort_by_key(|entry| entry.value ^ flip);
        }
        Ok(())
    }

    #[inline(always)]
    fn flag_where(&mut self, flag: Flag, earns: impl Fn(Word) -> bool) {
        if N::DETAILED {
            let earners = self.pool.entries.iter_mut().filter(|entry| earns(entry.value));
            earners.for_each(|entry| entry.note.flag(flag));
        }
    }
}

/// Draws the next face of an explosion: what is tested, and what it is worth.
#[inline(always)]
fn extra_face<N: Note>(
    rule: &Explode,
    reroll: Option<Loop>,
    real: bool,
    note: &mut N,
    cx: &mut Context<'_, impl FaceSource>,
) -> Result<(Word, Word), Fault> {
    let mut face = cx.draw_one(note)?;
    if let Some(Loop { band, cap }) = reroll {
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
