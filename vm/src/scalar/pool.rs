//! A pool of dice, group members or list entries, and the numbers that can be read from it.

use super::ranking;
use super::{Flag, Note};
use crate::arithmetic::{Binary, Unary};
use crate::rules::{Among, Band, Entries, Numbers, Ranking, Scoring, Select, Slice, Window};
use crate::word::{Word, encode};
use crate::{Fault, Kind};

/// A die, a member of a group or an entry of a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry<N> {
    pub value: Word,
    pub dropped: bool,
    /// It exploded, or was born of an explosion.
    pub(super) chained: bool,
    /// Where an extra die belongs in the list, while the pool is shuffled; otherwise 0.
    pub(super) place: u32,
    pub note: N,
}

impl<N> Entry<N> {
    #[inline(always)]
    pub(super) fn new(value: Word, note: N) -> Self {
        Self { value, dropped: false, chained: false, place: 0, note }
    }
}

/// The contents of the tray or of a shelf.
#[derive(Debug, Clone, Default)]
pub struct Pool<N> {
    pub(super) entries: Vec<Entry<N>>,
    pub(super) real: bool,
    /// Drops that are decided and not yet marked: a total seldom needs to know which die went.
    run: Option<Run>,
    /// Whether any entry may be marked as dropped.
    pub(super) marked: bool,
    /// Extra dice wait at the end of the list: a total seldom needs them in their places.
    pub(super) shuffled: bool,
    pub(super) scoring: Option<Scoring>,
}

/// A run of keeps and drops.
#[derive(Debug, Clone, Copy)]
struct Run {
    window: Window,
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
        self.marked = false;
        self.shuffled = false;
        self.scoring = None;
    }

    pub(super) fn gather(&mut self, words: &[Word], entries: Entries) {
        self.reset(entries);
        self.entries.clear();
        self.entries.extend(words.iter().map(|&word| Entry::new(word, N::default())));
    }

    /// Like `clone_from`, and sure to reuse the allocation.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.entries.clone_from(&other.entries);
        *self = Self { entries: std::mem::take(&mut self.entries), ..*other };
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
    pub(super) fn put_in_order(&mut self) {
        if std::mem::take(&mut self.shuffled) {
            interleave(&mut self.entries);
        }
    }

    /// Does all that has been put off. This has to come before any change to the values.
    #[inline(always)]
    pub(super) fn settle(&mut self, scratch: &mut ranking::Scratch) {
        self.put_in_order();
        self.settle_drops(scratch);
    }

    #[inline(always)]
    fn settle_drops(&mut self, scratch: &mut ranking::Scratch) {
        if self.run.is_some() {
            self.mark_drops(scratch);
            self.run = None;
        }
    }

    #[inline(always)]
    pub(super) fn select(&mut self, rule: Select<Word>, scratch: &mut ranking::Scratch) {
        let ranking = rule.ranking;
        match &mut self.run {
            Some(run) if ranking.continues_run(run.ranking) => {
                run.window.select(&mut Numbers, rule)
            }
            Some(_) | None => {
                self.settle_drops(scratch);
                let ranked = match ranking.among {
                    Among::All => self.entries.len(),
                    Among::Kept => self.kept().count(),
                };
                self.run = Some(Run { window: Window::after(ranked, [rule]), ranking });
            }
        }
        // A reader sees the drops after each step. The run stays open, so that they come out as a
        // total's do.
        if N::DETAILED {
            self.mark_drops(scratch);
            self.run.take_if(|run| run.ranking.among == Among::Kept);
        }
    }

    #[inline(never)]
    fn mark_drops(&mut self, scratch: &mut ranking::Scratch) {
        let Some(Run { window, ranking: Ranking { among, ties } }) = self.run else { return };
        self.put_in_order();
        self.marked = true;
        let ranked =
            self.entries.iter().zip(0..).filter(|(entry, _)| among == Among::All || !entry.dropped);
        scratch.clear();
        scratch.extend(ranked.map(|(entry, index)| (entry.value, index)));
        for &(_, index) in ranking::outside(scratch, window, ties) {
            self.entries[index as usize].dropped = true;
            self.entries[index as usize].note.flag(Flag::Dropped);
        }
    }

    #[inline(always)]
    fn kept(&self) -> impl Iterator<Item = Word> {
        self.entries.iter().filter(|entry| !entry.dropped).map(|entry| entry.value)
    }

    fn marked_sum(&self) -> Result<Word, Fault> {
        if self.real {
            return self.kept().try_fold(0, |sum, value| Binary::AddReal.apply(sum, value));
        }
        self.kept().map(i128::from).sum::<i128>().try_into().map_err(|_| Fault::Overflow)
    }

    #[inline(always)]
    pub(super) fn total(&mut self, scratch: &mut ranking::Scratch) -> Result<Word, Fault> {
        let Some(scoring) = self.scoring else { return self.sum(scratch) };
        self.settle_drops(scratch);
        let score = |entry: &Entry<N>| scoring.score(entry.value) * i64::from(!entry.dropped);
        Ok(encode(self.entries.iter().map(score).sum(), self.real))
    }

    #[inline(always)]
    pub(super) fn sum(&mut self, scratch: &mut ranking::Scratch) -> Result<Word, Fault> {
        if self.real || self.marked {
            self.settle(scratch);
            return self.marked_sum();
        }
        let sum = match self.run {
            Some(run) => ranking::sum(&self.entries, run.window, scratch),
            None => ranking::sum_of_all(&self.entries),
        };
        sum.try_into().map_err(|_| Fault::Overflow)
    }

    pub(super) fn count(&mut self, band: Option<Band>, scratch: &mut ranking::Scratch) -> Word {
        self.settle_drops(scratch);
        self.kept().filter(|&value| band.is_none_or(|band| band.contains(value))).count() as Word
    }

    /// The sum of a slice of the kept entries. It uses the pool up.
    pub(super) fn slice_sum(
        &mut self,
        slice: Slice,
        scratch: &mut ranking::Scratch,
    ) -> Result<Word, Fault> {
        self.settle(scratch);
        if std::mem::take(&mut self.marked) {
            self.entries.retain(|entry| !entry.dropped);
        }
        let mut window = Window::after(self.entries.len(), []);
        window.slice(&mut Numbers, slice);
        self.run = Some(Run { window, ranking: Ranking::default() });
        self.sum(scratch)
    }
}

/// Moves the extra dice at the end of a list to their places.
fn interleave<N>(entries: &mut [Entry<N>]) {
    let (initial, extra) = entries.split_at_mut(entries.partition_point(|entry| entry.place == 0));
    let mut taken = extra.iter().map(|entry| entry.place).peekable();
    let free = (0..).filter(|place| taken.next_if_eq(place).is_none());
    initial.iter_mut().zip(free).for_each(|(entry, place)| entry.place = place);
    for index in 0..entries.len() {
        while entries[index].place as usize != index {
            entries.swap(index, entries[index].place as usize);
        }
        entries[index].place = 0;
    }
}
