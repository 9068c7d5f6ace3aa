//! The instructions that move pools about: into the tray, onto shelves, and through roll-overs.

use std::ops::Range;

use super::functions::Buffers;
use super::loops::Loops;
use super::modifiers::Tray;
use super::trial::{ResolvedDie, Trial};
use super::{Entry, Flag, Note, Pool, sets};
use crate::Fault;
use crate::rules::{Arg, Band, Die, Entries, Numbers, Query, Shelf, Slice};
use crate::source::{FaceSource, Faces};
use crate::word::Word;

/// The pools and the open loops.
#[derive(Debug, Clone, Default)]
pub(super) struct State<N> {
    pub tray: Tray<N>,
    pub shelves: Vec<Pool<N>>,
    /// How many entries the shelves have room for, all together.
    shelved_capacity: usize,
    pub loops: Loops,
    pub buffers: Buffers,
    rounds: Rounds<N>,
}

/// The open roll-over. There is at most one, since its body holds only modifiers.
#[derive(Debug, Clone, Default)]
struct Rounds<N> {
    /// The dice of the rounds that have ended.
    earlier: Vec<Entry<N>>,
    /// How many dice each round starts with.
    dice: usize,
    /// How many rounds have followed the first.
    extra: u32,
    cap: u32,
    /// Whether the faces of the current round were all equal, before any modifier.
    all_equal: bool,
}

/// Shelves keep their room between trials, up to this many entries in all.
const MAX_SHELF_CAPACITY: usize = 1 << 23;

impl<N: Note> State<N> {
    pub fn new(shelves: usize) -> Self {
        Self { shelves: vec![Pool::default(); shelves], ..Self::default() }
    }

    #[inline(never)]
    pub fn gather(
        &mut self,
        words: Range<usize>,
        entries: Entries,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        trial.spend(trial.limits.check_count(words.len() as i64)?)?;
        self.tray.pool.gather(&trial.words[words], entries);
        Ok(())
    }

    #[inline(always)]
    pub fn roll<'a>(
        &mut self,
        count: Arg,
        die: &'a Die,
        trial: &mut Trial<'a, impl FaceSource>,
    ) -> Result<(), Fault> {
        let count = trial.limits.check_count(trial.word(count))?;
        trial.die = trial.resolve_die(die)?;
        self.draw(count, trial)
    }

    #[inline(always)]
    fn draw(&mut self, count: usize, trial: &mut Trial<'_, impl FaceSource>) -> Result<(), Fault> {
        self.tray.pool.reset(Entries::Integers);
        trial.draw_dice(count, &mut self.tray.pool.entries)
    }

    #[inline(always)]
    pub fn roll_sum(
        &mut self,
        count: u32,
        sides: u32,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<Word, Fault> {
        let count = trial.limits.check_count(count.into())?;
        let sides = trial.limits.check_sides(sides.into())?;
        if N::DETAILED {
            trial.die = ResolvedDie::Numbered(sides);
            self.draw(count, trial)?;
            return self.total(trial);
        }
        // The work is paid in two parts, as `roll` and `query` would pay it. So a trial that passes
        // the limit has drawn the same faces as a detailed one.
        trial.spend(count)?;
        let mut sum = 0u64;
        trial.source.draw(Faces::Numbered(sides), count, |face| sum += face as u64)?;
        trial.spend(count)?;
        sum.try_into().map_err(|_| Fault::Overflow)
    }

    #[inline(always)]
    pub fn total(&mut self, trial: &mut Trial<'_, impl FaceSource>) -> Result<Word, Fault> {
        trial.spend(self.tray.pool.entries.len())?;
        self.tray.pool.total(&mut self.tray.scratch)
    }

    #[inline(never)]
    pub fn query(
        &mut self,
        query: &Query,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<Word, Fault> {
        let (Tray { pool, scratch, .. }, values) = (&mut self.tray, &mut self.buffers.values);
        trial.spend(pool.entries.len())?;
        match query.try_map(trial.resolver())? {
            Query::Total => pool.total(scratch),
            Query::Sum => pool.sum(scratch),
            Query::Count => Ok(pool.count(Band::ALL, scratch)),
            Query::CountWhere(test) => Ok(pool.count(test.band(), scratch)),
            Query::Best(end, count) => {
                pool.slice_sum(Slice::best(&mut Numbers, end, count), scratch)
            }
            Query::SetSize => Ok(sets::largest(pool.ascending(values, scratch)).0),
            Query::SetValue => Ok(sets::largest(pool.ascending(values, scratch)).1),
            Query::Sets(size) => Ok(sets::count(pool.ascending(values, scratch), size)),
            Query::Straight => Ok(sets::straight(pool.ascending(values, scratch), pool.real)),
            Query::Nth(rank) => pool.slice_sum(Slice::nth(&mut Numbers, rank), scratch),
        }
    }

    #[inline(never)]
    pub fn copy_values(
        &mut self,
        list: &mut Vec<Word>,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        list.clear();
        list.extend(self.tray.pool.values());
        trial.spend(list.len())
    }

    #[inline(never)]
    pub fn shelve(
        &mut self,
        shelf: Shelf,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        trial.spend(self.tray.pool.entries.len())?;
        self.tray.pool.settle(&mut self.tray.scratch);
        let shelved = &mut self.shelves[shelf.0 as usize];
        self.shelved_capacity -= shelved.entries.capacity();
        shelved.copy_from(&self.tray.pool);
        self.shelved_capacity += shelved.entries.capacity();
        Ok(())
    }

    #[inline(never)]
    pub fn fetch(
        &mut self,
        shelf: Shelf,
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let shelved = &self.shelves[shelf.0 as usize];
        trial.spend(shelved.entries.len())?;
        self.tray.pool.copy_from(shelved);
        Ok(())
    }

    #[inline(never)]
    pub fn join(
        &mut self,
        shelves: &[Shelf],
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let pool = &mut self.tray.pool;
        let shelves = shelves.iter().map(|shelf| &self.shelves[shelf.0 as usize]);
        pool.gather(&[], Entries::Integers);
        pool.real = shelves.clone().any(|shelved| shelved.real);
        for shelved in shelves {
            trial.spend(1 + shelved.entries.len())?;
            pool.append(shelved);
        }
        Ok(())
    }

    #[inline(never)]
    pub fn split(
        &mut self,
        shelves: &[Shelf],
        trial: &mut Trial<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        self.tray.pool.settle(&mut self.tray.scratch);
        let mut joined = self.tray.pool.entries.iter();
        for shelf in shelves {
            let shelved = &mut self.shelves[shelf.0 as usize];
            trial.spend(1 + shelved.entries.len())?;
            shelved.may_have_dropped = true;
            for (entry, in_tray) in shelved.entries.iter_mut().zip(&mut joined) {
                if in_tray.dropped {
                    entry.dropped = true;
                    entry.note.flag(Flag::Dropped);
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn begin_rounds(&mut self, cap: u32) {
        let rounds = &mut self.rounds;
        (rounds.dice, rounds.extra, rounds.cap) = (self.tray.pool.entries.len(), 0, cap);
        rounds.all_equal = all_equal(self.tray.pool.values());
    }

    /// Returns whether it rolled another round.
    #[inline(never)]
    pub fn end_round(&mut self, trial: &mut Trial<'_, impl FaceSource>) -> Result<bool, Fault> {
        let (pool, rounds) = (&mut self.tray.pool, &mut self.rounds);
        pool.settle(&mut self.tray.scratch);
        trial.limits.check_count((rounds.earlier.len() + pool.entries.len()) as i64)?;
        if !(rounds.all_equal && trial.may_iterate(rounds.extra, rounds.cap)) {
            if !rounds.earlier.is_empty() {
                pool.entries.splice(..0, rounds.earlier.drain(..));
                pool.may_have_dropped = pool.entries.iter().any(|entry| entry.dropped);
            }
            return Ok(false);
        }
        rounds.earlier.append(&mut pool.entries);
        rounds.extra += 1;
        self.draw(self.rounds.dice, trial)?;
        self.rounds.all_equal = all_equal(self.tray.pool.values());
        Ok(true)
    }

    /// Forgets the loops and the picks that a failed trial left open.
    #[cold]
    pub fn abandon_trial(&mut self) {
        self.loops.abandon();
        self.rounds.earlier.clear();
        self.tray.picks.selectors.clear();
        self.release_excess_room();
    }

    #[inline(always)]
    pub fn release_excess_room(&mut self) {
        if self.shelved_capacity > MAX_SHELF_CAPACITY {
            self.shelves.fill_with(Pool::default);
            self.shelved_capacity = 0;
        }
    }
}

/// Whether a round with these faces rolls over.
#[inline(always)]
pub(super) fn all_equal(mut faces: impl ExactSizeIterator<Item = Word>) -> bool {
    let first = faces.next();
    faces.len() > 0 && faces.all(|face| Some(face) == first)
}
