//! A pool of dice, group members or list entries, and the numbers that can be read from it.
//!
//! A total seldom depends on the order of the dice, or on which of them were dropped. So a pool
//! puts off two jobs: moving extra dice to their places, and marking the entries that keeps and
//! drops have removed. Take `3d6!kh2`, where the first of 6, 2, 4 explodes into a 5:
//!
//! ```text
//!          the list   put off
//! roll     6 2 4
//! !        6 2 4 5    the 5 belongs at index 1
//! kh2      6 2 4 5    that, and the lowest two have gone
//! total    11         neither job was needed
//! ```
//!
//! *Settling* the pool does both jobs, and would leave 6, 5, 2 (dropped), 4 (dropped). It has to
//! come before any modifier that changes a value, since the drops were decided on the old values. A
//! detailed roll does each job at once, so that a recorder sees the pool as it really is.

use super::ranking::{self, Ranked};
use super::{Entry, Flag, Note};
use crate::arithmetic::{Binary, Unary};
use crate::rules::{Among, Band, End, Entries, Numbers, Ranking, Scoring, Select, Slice, Window};
use crate::word::{Word, encode};
use crate::{Fault, Kind};

/// The contents of the tray or of a shelf.
#[derive(Debug, Clone, Default)]
pub struct Pool<N> {
    pub(super) entries: Vec<Entry<N>>,
    /// Whether the values are reals.
    pub(super) real: bool,
    /// The latest keeps and drops, whose entries may not be marked yet.
    run: Option<Run>,
    /// False only if no entry is marked as dropped.
    pub(super) may_have_dropped: bool,
    /// Whether extra dice are waiting at the end of the list.
    pub(super) extras_at_end: bool,
    /// The latest target. It is applied when the total is read.
    pub(super) scoring: Option<Scoring>,
    /// Whether a sort has moved the entries.
    is_sorted: bool,
    /// If so, the index of each entry, in the order that they had before. A sort is only for
    /// display, so that is the order in which `map` and its like take them.
    unsorted: Vec<u32>,
}

/// A run of keeps and drops. Its window is on all the entries, or on those that were still kept
/// when it began, as its ranking says.
#[derive(Debug, Clone, Copy)]
struct Run {
    dropped: ranking::Dropped,
    ranking: Ranking,
}

impl<N: Note> Pool<N> {
    /// The entries, in displayed order.
    pub fn entries(&self) -> &[Entry<N>] {
        &self.entries
    }

    /// How to read the entries' values and the total.
    pub fn kind(&self) -> Kind {
        if self.real { Kind::Real } else { Kind::Integer }
    }

    /// Forgets everything but the entries.
    #[inline(always)]
    pub(super) fn reset(&mut self, entries: Entries) {
        self.real = entries == Entries::Reals;
        self.run = None;
        self.may_have_dropped = false;
        self.extras_at_end = false;
        self.scoring = None;
        self.is_sorted = false;
    }

    pub(super) fn gather(&mut self, words: &[Word], entries: Entries) {
        self.reset(entries);
        self.entries.clear();
        self.entries.extend(words.iter().map(|&word| Entry::new(word, N::default())));
    }

    /// Copies a settled pool, and reuses the allocation.
    ///
    /// It goes field by field, because copying a pool whole just after storing its parts stalls the
    /// processor.
    #[inline(always)]
    pub(super) fn copy_from(&mut self, other: &Self) {
        let Self {
            ref entries,
            real,
            run: _,
            may_have_dropped,
            extras_at_end: _,
            ref scoring,
            is_sorted,
            ref unsorted,
        } = *other;
        self.reset(Entries::of(real));
        self.may_have_dropped = may_have_dropped;
        if let Some(scoring) = scoring {
            self.scoring = Some(*scoring);
        }
        if is_sorted {
            self.is_sorted = true;
            self.unsorted.clone_from(unsorted);
        }
        self.entries.clear();
        self.entries.extend(entries.iter().cloned());
    }

    /// Adds the entries of a settled pool, as reals if this one holds reals.
    pub(super) fn append(&mut self, other: &Self) {
        if self.is_sorted || other.is_sorted {
            self.remember_order();
            let start = self.entries.len() as u32;
            match other.order_before_sort() {
                Some(order) => self.unsorted.extend(order.iter().map(|index| start + index)),
                None => self.unsorted.extend((start..).take(other.entries.len())),
            }
        }
        let widen = self.real && !other.real;
        let widened =
            |entry: &Entry<N>| Entry { value: encode(entry.value, widen), ..entry.clone() };
        self.entries.extend(other.entries.iter().map(widened));
        self.may_have_dropped |= other.may_have_dropped;
    }

    /// The sort is stable, so drops that are still to be marked fall on the same entries.
    pub(super) fn sort(&mut self, first: End) {
        self.place_extras();
        self.remember_order();
        // No extra die is waiting, so each entry can carry its old position in `place` meanwhile.
        for (&index, position) in self.unsorted.iter().zip(0..) {
            self.entries[index as usize].place = position;
        }
        let mask = ranking::order_mask(first);
        self.entries.sort_by_key(|entry| entry.value ^ mask);
        for (entry, index) in self.entries.iter_mut().zip(0..) {
            self.unsorted[std::mem::take(&mut entry.place) as usize] = index;
        }
    }

    fn remember_order(&mut self) {
        if self.order_before_sort().is_none() {
            self.is_sorted = true;
            self.unsorted.clear();
            self.unsorted.extend(0..self.entries.len() as u32);
        }
    }

    /// `None` too if dice were added after the sort, which only crafted code does.
    fn order_before_sort(&self) -> Option<&[u32]> {
        (self.is_sorted && self.unsorted.len() == self.entries.len()).then_some(&self.unsorted)
    }

    /// Adds the kept values of a settled pool to a list, in the order that they had before any sort.
    pub(super) fn push_kept(&self, list: &mut Vec<Word>) {
        let Some(order) = self.order_before_sort() else { return list.extend(self.kept()) };
        let entries = order.iter().map(|&index| &self.entries[index as usize]);
        list.extend(entries.filter(|entry| !entry.dropped).map(|entry| entry.value));
    }

    pub(super) fn widen(&mut self) -> Result<(), Fault> {
        if !std::mem::replace(&mut self.real, true) {
            for entry in &mut self.entries {
                entry.value = Unary::ToReal.apply(entry.value)?;
            }
            self.scoring = self.scoring.map(Scoring::widened);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn place_extras(&mut self) {
        if std::mem::take(&mut self.extras_at_end) {
            interleave(&mut self.entries);
        }
    }

    /// Does all that has been put off, and ends the run of keeps and drops.
    #[inline(always)]
    pub(super) fn settle(&mut self, scratch: &mut ranking::Scratch) {
        self.place_extras();
        self.settle_drops(scratch);
    }

    #[inline(always)]
    pub(super) fn settle_drops(&mut self, scratch: &mut ranking::Scratch) {
        if self.run.is_some() {
            self.mark_drops(scratch);
            self.run = None;
        }
    }

    /// Notes a keep or a drop, to be marked later.
    #[inline(always)]
    pub(super) fn select(&mut self, rule: Select<Word>, scratch: &mut ranking::Scratch) {
        let ranking = rule.ranking;
        match &mut self.run {
            Some(run) if ranking.continues_run(run.ranking) => {
                let mut window =
                    Window::without(self.entries.len(), run.dropped.low, run.dropped.high);
                window.select(&mut Numbers, rule);
                run.dropped = window.into();
            }
            Some(_) | None => {
                self.settle_drops(scratch);
                let ranked = match ranking.among {
                    Among::All => self.entries.len(),
                    Among::Kept => self.kept().count(),
                };
                self.run = Some(Run { dropped: Window::after(ranked, [rule]).into(), ranking });
            }
        }
        // A recorder has to see the drops now. The run stays open even so, because ending it could
        // break a later tie differently from a roll that is not detailed. Marking twice does no
        // harm, except among the kept entries, where it would drop more.
        if N::DETAILED {
            self.mark_drops(scratch);
            self.run.take_if(|run| run.ranking.among == Among::Kept);
        }
    }

    #[inline(never)]
    fn mark_drops(&mut self, scratch: &mut ranking::Scratch) {
        let Some(Run { dropped, ranking: Ranking { among, ties } }) = self.run else { return };
        self.place_extras();
        self.may_have_dropped = true;
        let ranked =
            self.entries.iter().zip(0..).filter(|(entry, _)| among == Among::All || !entry.dropped);
        scratch.clear();
        scratch.extend(ranked.map(|(entry, index)| Ranked { value: entry.value, index }));
        for &Ranked { index, .. } in ranking::outside(scratch, dropped, ties) {
            self.entries[index as usize].dropped = true;
            self.entries[index as usize].note.flag(Flag::Dropped);
        }
    }

    /// Every value, dropped or not.
    #[inline(always)]
    pub(super) fn values(&self) -> impl ExactSizeIterator<Item = Word> + Clone {
        self.entries.iter().map(|entry| entry.value)
    }

    #[inline(always)]
    pub(super) fn kept(&self) -> impl Iterator<Item = Word> {
        self.entries.iter().filter(|entry| !entry.dropped).map(|entry| entry.value)
    }

    /// The sum for a settled pool.
    fn sum_of_kept(&self) -> Result<Word, Fault> {
        if self.real {
            return self.kept().try_fold(0, |sum, value| Binary::AddReal.apply(sum, value));
        }
        self.kept().map(i128::from).sum::<i128>().try_into().map_err(|_| Fault::Overflow)
    }

    #[inline(always)]
    pub(super) fn total(&mut self, scratch: &mut ranking::Scratch) -> Result<Word, Fault> {
        let Some(scoring) = self.scoring else { return self.sum(scratch) };
        // Most targets have no failure, and one test for each entry is half the work.
        if scoring.failure == Band::EMPTY {
            return Ok(encode(self.count(scoring.success, scratch), self.real));
        }
        self.settle_drops(scratch);
        let score = |entry: &Entry<N>| scoring.score(entry.value) * i64::from(!entry.dropped);
        Ok(encode(self.entries.iter().map(score).sum(), self.real))
    }

    #[inline(always)]
    pub(super) fn sum(&mut self, scratch: &mut ranking::Scratch) -> Result<Word, Fault> {
        // A sum of reals depends on their order, and the fast way knows nothing of earlier drops.
        if self.real || self.may_have_dropped {
            self.settle(scratch);
            return self.sum_of_kept();
        }
        let sum = match self.run {
            Some(run) => ranking::sum(self.values(), run.dropped, scratch),
            None => ranking::sum_of_all(self.values()),
        };
        sum.try_into().map_err(|_| Fault::Overflow)
    }

    #[inline(always)]
    pub(super) fn count(&mut self, band: Band, scratch: &mut ranking::Scratch) -> Word {
        self.settle_drops(scratch);
        self.entries
            .iter()
            .map(|entry| Word::from(band.contains(entry.value) & !entry.dropped))
            .sum()
    }

    /// Puts the kept values in `buffer`, in ascending order.
    pub(super) fn ascending<'a>(
        &mut self,
        buffer: &'a mut Vec<Word>,
        scratch: &mut ranking::Scratch,
    ) -> &'a [Word] {
        self.settle_drops(scratch);
        buffer.clear();
        buffer.extend(self.kept());
        buffer.sort_unstable();
        buffer
    }

    /// The sum of a slice of the kept entries. It leaves the pool unfit for anything else.
    pub(super) fn slice_sum(
        &mut self,
        slice: Slice,
        scratch: &mut ranking::Scratch,
    ) -> Result<Word, Fault> {
        self.settle(scratch);
        if std::mem::take(&mut self.may_have_dropped) {
            self.entries.retain(|entry| !entry.dropped);
        }
        let mut window = Window::after(self.entries.len(), []);
        window.slice(&mut Numbers, slice);
        self.run = Some(Run { dropped: window.into(), ranking: Ranking::default() });
        self.sum(scratch)
    }
}

/// Moves the extra dice at the end of a list to their places, without allocating.
fn interleave<N>(entries: &mut [Entry<N>]) {
    // The initial dice take the places that no extra die has, in order.
    let (initial, extra) = entries.split_at_mut(entries.partition_point(|entry| entry.place == 0));
    let mut taken = extra.iter().map(|entry| entry.place).peekable();
    let free = (0..).filter(|place| taken.next_if_eq(place).is_none());
    for (entry, place) in initial.iter_mut().zip(free) {
        entry.place = place;
    }
    // Each swap puts one entry in its place for good.
    for index in 0..entries.len() {
        while entries[index].place as usize != index {
            entries.swap(index, entries[index].place as usize);
        }
        entries[index].place = 0;
    }
}
