//! Keeps and drops, as a window on the ranking of a pool.
//!
//! Rank the entries by value. Each keep or drop removes some from one end, so what any run of them
//! leaves lies between two *cuts*. Take `6d6kh4dh1` on 3, 6, 1, 4, 4, 2:
//!
//! ```text
//! whole   | 1 2 3 4 4 6 |
//! kh4       1 2 | 3 4 4 6 |    the bottom cut has 4 entries above it
//! dh1       1 2 | 3 4 4 | 6    the top cut has 1
//! ```
//!
//! A further `dl1` among all dice would change nothing, since the 1 has gone already. Among the
//! kept dice it would drop the 3. `highest` and `nth` narrow the same window, and sum what is left.
//!
//! Only counts of entries are involved, never their values. So one piece of code serves engines
//! whose counts are numbers, and the batch VM, whose counts are columns.

use std::ops::Range;

use super::{Arg, ArgRole};
use crate::word::Word;

/// One end of a ranking by value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    Lowest,
    Highest,
}

impl End {
    #[inline]
    pub fn opposite(self) -> Self {
        match self {
            Self::Lowest => Self::Highest,
            Self::Highest => Self::Lowest,
        }
    }
}

/// Keeps or drops `count` entries at one end of a ranking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Select<A = Arg> {
    pub keep: bool,
    pub end: End,
    pub count: A,
    pub ranking: Ranking,
}

impl<A> Select<A> {
    /// The end that loses entries.
    #[inline]
    pub fn dropped_end(&self) -> End {
        if self.keep { self.end.opposite() } else { self.end }
    }

    #[inline(always)]
    pub fn try_map<B, E>(
        self,
        mut convert: impl FnMut(A, ArgRole) -> Result<B, E>,
    ) -> Result<Select<B>, E> {
        let Self { keep, end, count, ranking } = self;
        Ok(Select { keep, end, count: convert(count, ArgRole::Count)?, ranking })
    }
}

/// Which entries a keep or drop ranks, and how.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Ranking {
    pub among: Among,
    pub ties: Ties,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Among {
    /// Dropped entries keep their ranks, so a later drop may choose them again.
    #[default]
    All,
    Kept,
}

/// Which of several equal entries go.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Ties {
    /// The earlier ranks lower: the low end loses the first, and the high end the last.
    #[default]
    EarlierIsLower,
    /// Both ends lose the last. In one [run](Ranking::continues_run), the low end chooses first
    /// and the high end chooses from the rest.
    EarlierStays,
}

impl Ranking {
    /// Whether a keep or drop is in one run with the one before it, given that no modifier between
    /// them can change a value. A run is settled as a whole, from its final window.
    #[inline]
    pub fn continues_run(self, earlier: Self) -> bool {
        self == earlier && self.among == Among::All
    }
}

/// Arithmetic on counts of entries.
pub trait RankArithmetic {
    type Count: Copy;

    fn constant(count: Word) -> Self::Count;
    /// A constant that is at least as large.
    fn upper_bound(count: Self::Count) -> Self::Count;
    fn min(&mut self, a: Self::Count, b: Self::Count) -> Self::Count;
    fn max(&mut self, a: Self::Count, b: Self::Count) -> Self::Count;
    fn add(&mut self, a: Self::Count, b: Self::Count) -> Self::Count;
    /// `a - b`, or 0 if that is negative. Neither is negative.
    fn excess(&mut self, a: Self::Count, b: Self::Count) -> Self::Count;
}

/// [`RankArithmetic`] on plain numbers.
#[derive(Debug, Clone, Copy)]
pub struct Numbers;

impl RankArithmetic for Numbers {
    type Count = Word;

    #[inline(always)]
    fn constant(count: Word) -> Word {
        count
    }
    #[inline(always)]
    fn upper_bound(count: Word) -> Word {
        count
    }
    #[inline(always)]
    fn min(&mut self, a: Word, b: Word) -> Word {
        a.min(b)
    }
    #[inline(always)]
    fn max(&mut self, a: Word, b: Word) -> Word {
        a.max(b)
    }
    #[inline(always)]
    fn add(&mut self, a: Word, b: Word) -> Word {
        a.saturating_add(b)
    }
    #[inline(always)]
    fn excess(&mut self, a: Word, b: Word) -> Word {
        (a - b).max(0)
    }
}

/// `take` of the kept entries, after skipping `skip` of them from one end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slice<C = Word> {
    pub end: End,
    pub skip: C,
    pub take: C,
}

impl<C: Copy> Slice<C> {
    /// The `count` entries nearest to one end.
    pub fn best<M: RankArithmetic<Count = C>>(_: &mut M, end: End, count: C) -> Self {
        Self { end, skip: M::constant(0), take: count }
    }

    /// The entry with this rank, counted from 1 at the top. Below 1, there is none.
    pub fn nth<M: RankArithmetic<Count = C>>(math: &mut M, rank: C) -> Self {
        let (rank, one) = (math.max(rank, M::constant(0)), M::constant(1));
        Self { end: End::Highest, skip: math.excess(rank, one), take: math.min(rank, one) }
    }
}

/// A place in a ranking, as the number of entries on each side of it.
///
/// Either would do, since they add up to the size of the pool. But when that size is rolled, the
/// batch VM often knows one of them exactly and the other only within a range.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut<C = Word> {
    pub above: C,
    pub below: C,
}

/// The entries between two cuts. The top one is never below the bottom one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window<C = Word> {
    /// How many entries the whole pool has.
    pub size: C,
    pub top: Cut<C>,
    pub bottom: Cut<C>,
}

impl<C: Copy> Window<C> {
    #[inline(always)]
    pub fn whole<M: RankArithmetic<Count = C>>(_: &mut M, size: C) -> Self {
        let zero = M::constant(0);
        Self {
            size,
            top: Cut { above: zero, below: size },
            bottom: Cut { above: size, below: zero },
        }
    }

    /// How many entries have gone from one end.
    #[inline(always)]
    pub fn dropped(&self, end: End) -> C {
        match end {
            End::Highest => self.top.above,
            End::Lowest => self.bottom.below,
        }
    }

    /// Applies a keep or a drop, whose count is not negative.
    #[inline(always)]
    pub fn select<M: RankArithmetic<Count = C>>(&mut self, math: &mut M, rule: Select<C>) {
        let depth = match rule.ranking.among {
            Among::All => rule.count,
            Among::Kept => {
                let count = self.at_most_size(math, rule.count);
                math.add(self.dropped(rule.end), count)
            }
        };
        let cut = self.cut(math, rule.end, depth);
        self.drop_beyond(math, rule.dropped_end(), cut);
    }

    /// Narrows the window to a slice of it.
    pub fn slice<M: RankArithmetic<Count = C>>(&mut self, math: &mut M, slice: Slice<C>) {
        let skip = self.at_most_size(math, slice.skip);
        let take = self.at_most_size(math, slice.take);
        let start = math.add(self.dropped(slice.end), skip);
        let stop = math.add(start, take);
        for (depth, dropped_end) in [(start, slice.end), (stop, slice.end.opposite())] {
            let cut = self.cut(math, slice.end, depth);
            self.drop_beyond(math, dropped_end, cut);
        }
    }

    /// Drops what lies on the `end` side of a cut.
    #[inline(always)]
    pub fn drop_beyond<M: RankArithmetic<Count = C>>(
        &mut self,
        math: &mut M,
        end: End,
        cut: Cut<C>,
    ) {
        // The cut is first moved inside the window, so that an empty one has no negative width.
        let (top, bottom) = (self.top, self.bottom);
        let cut =
            Cut { above: math.max(cut.above, top.above), below: math.min(cut.below, top.below) };
        let cut = Cut {
            above: math.min(cut.above, bottom.above),
            below: math.max(cut.below, bottom.below),
        };
        self.move_edge(end, cut);
    }

    /// As [`Window::drop_beyond`], for a cut that is known to be inside the window.
    #[inline(always)]
    pub fn move_edge(&mut self, end: End, cut: Cut<C>) {
        match end {
            End::Highest => self.top = cut,
            End::Lowest => self.bottom = cut,
        }
    }

    /// The cut that has `depth` entries on its `end` side, or all of them if there are fewer.
    #[inline(always)]
    fn cut<M: RankArithmetic<Count = C>>(&self, math: &mut M, end: End, depth: C) -> Cut<C> {
        let (near, far) = (math.min(depth, self.size), math.excess(self.size, depth));
        match end {
            End::Highest => Cut { above: near, below: far },
            End::Lowest => Cut { above: far, below: near },
        }
    }

    /// A count that means the same, and is small enough to be added to another.
    #[inline(always)]
    fn at_most_size<M: RankArithmetic<Count = C>>(&self, math: &mut M, count: C) -> C {
        math.min(count, M::upper_bound(self.size))
    }
}

impl Window {
    /// More entries than any pool has. It stands in for a size that is not known.
    pub const HUGE_POOL: usize = usize::MAX / 4;

    /// What a run of keeps and drops leaves of `len` entries.
    #[inline(always)]
    pub fn after(len: usize, run: impl IntoIterator<Item = Select<Word>>) -> Self {
        let (mut window, mut run) = (Self::whole(&mut Numbers, len as Word), run.into_iter());
        // Nearly every run is a single step, and any cut is inside a whole window already.
        if let Some(first) = run.next() {
            window.move_edge(first.dropped_end(), window.cut(&mut Numbers, first.end, first.count));
        }
        for rule in run {
            window.select(&mut Numbers, rule);
        }
        window
    }

    /// What is left of `len` entries when so many, and no more than all, have gone from each end.
    #[inline(always)]
    pub fn without(len: usize, lowest: usize, highest: usize) -> Self {
        let [size, below, above] = [len, lowest, highest].map(|count| count as Word);
        Self {
            size,
            top: Cut { above, below: size - above },
            bottom: Cut { above: size - below, below },
        }
    }

    /// The ranks that are inside, from 0 at the lowest entry.
    #[inline(always)]
    pub fn ranks(&self) -> Range<usize> {
        self.bottom.below as usize..self.top.below as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every_select() -> Vec<Select<Word>> {
        let mut all = Vec::new();
        for among in [Among::All, Among::Kept] {
            for (keep, end) in [true, false]
                .into_iter()
                .flat_map(|keep| [End::Lowest, End::Highest].map(|end| (keep, end)))
            {
                let ranking = Ranking { among, ..Ranking::default() };
                all.extend([0, 1, 2, 4, Word::MAX].map(|count| Select {
                    keep,
                    end,
                    count,
                    ranking,
                }));
            }
        }
        all
    }

    /// The rule in its own words, on a list of the ranks that are still kept.
    fn select_by_hand(len: usize, kept: &mut Vec<usize>, rule: Select<Word>) {
        let mut ranked = match rule.ranking.among {
            Among::All => (0..len).collect(),
            Among::Kept => kept.clone(),
        };
        if rule.end == End::Highest {
            ranked.reverse();
        }
        ranked.truncate(rule.count as usize);
        kept.retain(|rank| ranked.contains(rank) == rule.keep);
    }

    #[test]
    fn any_three_keeps_and_drops_leave_the_ranks_that_they_would_one_by_one() {
        let selects = every_select();
        for (len, &first) in
            [0, 1, 5].into_iter().flat_map(|len| selects.iter().map(move |first| (len, first)))
        {
            for (&second, &third) in
                selects.iter().flat_map(|second| selects.iter().map(move |third| (second, third)))
            {
                let (run, mut kept) = ([first, second, third], (0..len).collect());
                for rule in run {
                    select_by_hand(len, &mut kept, rule);
                }
                assert!(Window::after(len, run).ranks().eq(kept), "{run:?} of {len}");
            }
        }
    }

    #[test]
    fn slices_count_from_the_edge_of_the_window() {
        let drop_highest =
            Select { keep: false, end: End::Highest, count: 1, ranking: Ranking::default() };
        let ranks = |slice| {
            let mut window = Window::after(5, [drop_highest]);
            window.slice(&mut Numbers, slice);
            window.ranks().collect::<Vec<_>>()
        };
        assert_eq!(ranks(Slice::best(&mut Numbers, End::Highest, 2)), [2, 3]);
        assert_eq!(ranks(Slice::best(&mut Numbers, End::Lowest, Word::MAX)), [0, 1, 2, 3]);
        assert_eq!(ranks(Slice::nth(&mut Numbers, 4)), [0]);
        for rank in [Word::MIN, 0, 5, Word::MAX] {
            assert_eq!(ranks(Slice::nth(&mut Numbers, rank)), [], "{rank}");
        }
    }
}
