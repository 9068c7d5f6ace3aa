//! The instructions that move pools about: into the tray, onto shelves, and around loops.

use super::context::{Context, Shape};
use super::modifiers::Tray;
use super::{Entry, Flag, Note, Pool};
use crate::rules::{Arg, Die, Entries, Numbers, Query, Shelf, Slice};
use crate::source::{FaceSource, Faces};
use crate::word::{Word, encode};
use crate::{Fault, Op};

/// The pools and the open loops.
#[derive(Debug, Clone, Default)]
pub(super) struct State<N> {
    pub tray: Tray<N>,
    pub shelves: Vec<Pool<N>>,
    /// Entries that the shelves have room for.
    shelved_capacity: usize,
    /// The entries so far of every open `repeat`, outermost first.
    repeated: Vec<Word>,
    /// For each open `repeat`, where its entries start and end in `repeated`.
    repeats: Vec<(usize, usize)>,
    rounds: Rounds<N>,
}

#[derive(Debug, Clone, Default)]
struct Rounds<N> {
    earlier: Vec<Entry<N>>,
    dice: usize,
    extra: u32,
    cap: u32,
    all_equal: bool,
}

/// Shelves keep their room between trials, up to this many entries in all.
const MOST_SHELVED: usize = 1 << 23;

impl<N: Note> State<N> {
    pub fn new(shelves: usize) -> Self {
        Self { shelves: vec![Pool::default(); shelves], ..Self::default() }
    }

    #[inline(never)]
    pub fn gather(
        &mut self,
        words: &[Word],
        entries: Entries,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        cx.spend(cx.limits.check_count(words.len() as i64)?)?;
        self.tray.pool.gather(words, entries);
        Ok(())
    }

    #[inline(always)]
    pub fn roll<'a>(
        &mut self,
        count: Arg,
        die: &'a Die,
        cx: &mut Context<'a, impl FaceSource>,
    ) -> Result<(), Fault> {
        let count = cx.limits.check_count(cx.word(count))?;
        cx.shape = cx.shape_of(die)?;
        self.draw(count, cx)
    }

    #[inline(always)]
    fn draw(&mut self, count: usize, cx: &mut Context<'_, impl FaceSource>) -> Result<(), Fault> {
        self.tray.pool.reset(Entries::Integers);
        cx.draw_dice(count, &mut self.tray.pool.entries)
    }

    #[inline(always)]
    pub fn roll_sum(
        &mut self,
        count: u32,
        sides: u32,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<Word, Fault> {
        let count = cx.limits.check_count(count.into())?;
        let faces = Faces::Numbered(cx.limits.check_sides(sides.into())?);
        if N::DETAILED {
            cx.shape = Shape::Single(faces);
            self.draw(count, cx)?;
            return self.total(cx);
        }
        // Paid as `roll` and `query` would, so that a trial which fails has drawn the same faces.
        cx.spend(count)?;
        let mut sum = 0u64;
        cx.source.draw(faces, count, |face| sum += face as u64)?;
        cx.spend(count)?;
        sum.try_into().map_err(|_| Fault::Overflow)
    }

    #[inline(always)]
    pub fn total(&mut self, cx: &mut Context<'_, impl FaceSource>) -> Result<Word, Fault> {
        cx.spend(self.tray.pool.entries.len())?;
        self.tray.pool.total(&mut self.tray.ranks)
    }

    #[inline(never)]
    pub fn query(
        &mut self,
        query: &Query,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<Word, Fault> {
        let Tray { pool, ranks, .. } = &mut self.tray;
        cx.spend(pool.entries.len())?;
        match query.resolve(cx.limits, |arg| cx.word(arg))? {
            Query::Total => pool.total(ranks),
            Query::Sum => pool.sum(ranks),
            Query::Count => Ok(pool.count(None, ranks)),
            Query::CountWhere(test) => Ok(pool.count(Some(test.band()), ranks)),
            Query::Best(end, count) => pool.slice_sum(Slice::best(&mut Numbers, end, count), ranks),
            Query::Nth(rank) => pool.slice_sum(Slice::nth(&mut Numbers, rank), ranks),
        }
    }

    #[inline(never)]
    pub fn copy_values(
        &mut self,
        list: &mut Vec<Word>,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        list.clear();
        list.extend(self.tray.pool.entries.iter().map(|entry| entry.value));
        cx.spend(list.len())
    }

    #[inline(never)]
    pub fn shelve(
        &mut self,
        shelf: Shelf,
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        cx.spend(self.tray.pool.entries.len())?;
        self.tray.pool.settle(&mut self.tray.ranks);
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
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let shelved = &self.shelves[shelf.0 as usize];
        cx.spend(shelved.entries.len())?;
        self.tray.pool.copy_from(shelved);
        Ok(())
    }

    #[inline(never)]
    pub fn join(
        &mut self,
        shelves: &[Shelf],
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        let pool = &mut self.tray.pool;
        let shelves = shelves.iter().map(|shelf| &self.shelves[shelf.0 as usize]);
        pool.gather(&[], Entries::Integers);
        pool.real = shelves.clone().any(|shelved| shelved.real);
        for shelved in shelves {
            cx.spend(1 + shelved.entries.len())?;
            let widen = pool.real && !shelved.real;
            let widened =
                |entry: &Entry<N>| Entry { value: encode(entry.value, widen), ..entry.clone() };
            pool.entries.extend(shelved.entries.iter().map(widened));
            pool.marked |= shelved.marked;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn split(
        &mut self,
        shelves: &[Shelf],
        cx: &mut Context<'_, impl FaceSource>,
    ) -> Result<(), Fault> {
        self.tray.pool.settle(&mut self.tray.ranks);
        let mut joined = self.tray.pool.entries.iter();
        for shelf in shelves {
            let shelved = &mut self.shelves[shelf.0 as usize];
            cx.spend(1 + shelved.entries.len())?;
            shelved.marked = true;
            for (entry, _) in shelved.entries.iter_mut().zip(&mut joined).filter(|(_, j)| j.dropped)
            {
                entry.dropped = true;
                entry.note.flag(Flag::Dropped);
            }
        }
        Ok(())
    }

    /// Returns whether the body runs at all.
    #[inline(never)]
    pub fn begin_repeat(&mut self, turns: usize, entries: Entries) -> bool {
        match turns {
            0 => self.tray.pool.gather(&[], entries),
            _ => self.repeats.push((self.repeated.len(), self.repeated.len() + turns)),
        }
        turns > 0
    }

    /// Returns whether there is another turn.
    #[inline(never)]
    pub fn end_turn(&mut self, entry: Word, opener: &Op) -> bool {
        self.repeated.push(entry);
        let done = self.repeats.pop_if(|&mut (_, end)| self.repeated.len() == end);
        if let (Some((start, _)), Op::Repeat(entries)) = (done, opener) {
            self.tray.pool.gather(&self.repeated[start..], *entries);
            self.repeated.truncate(start);
        }
        done.is_none()
    }

    #[inline(never)]
    pub fn begin_rounds(&mut self, cap: u32) {
        let rounds = &mut self.rounds;
        (rounds.dice, rounds.extra, rounds.cap) = (self.tray.pool.entries.len(), 0, cap);
        rounds.all_equal = all_equal(&self.tray.pool.entries);
    }

    /// Returns whether it rolled another round.
    #[inline(never)]
    pub fn end_round(&mut self, cx: &mut Context<'_, impl FaceSource>) -> Result<bool, Fault> {
        let (pool, rounds) = (&mut self.tray.pool, &mut self.rounds);
        pool.settle(&mut self.tray.ranks);
        rounds.earlier.append(&mut pool.entries);
        cx.limits.check_count(rounds.earlier.len() as i64)?;
        if !(rounds.all_equal && cx.may_iterate(rounds.extra, rounds.cap)) {
            pool.entries.append(&mut rounds.earlier);
            pool.marked = pool.entries.iter().any(|entry| entry.dropped);
            return Ok(false);
        }
        rounds.extra += 1;
        self.draw(self.rounds.dice, cx)?;
        self.rounds.all_equal = all_equal(&self.tray.pool.entries);
        Ok(true)
    }

    #[cold]
    pub fn abandon_loops(&mut self) {
        self.repeated.clear();
        self.repeats.clear();
        self.rounds.earlier.clear();
    }

    #[inline(always)]
    pub fn release_excess_room(&mut self) {
        if self.shelved_capacity > MOST_SHELVED {
            self.shelves.fill_with(Pool::default);
            self.shelved_capacity = 0;
        }
    }
}

fn all_equal<N>(dice: &[Entry<N>]) -> bool {
    dice.len() >= 2 && dice.iter().all(|die| die.value == dice[0].value)
}
