//! How a prepared term gets its number from its values.
//!
//! Most terms need only a few running figures, and never hold their dice. On 5, 1, 4, 6 the sum is
//! 16, the lowest is 1 and the highest is 6. `4d6kh3` is the first less the second, and `4d6kh1` is
//! the third.

use smallvec::SmallVec;

use super::builder::MAX_MODIFIERS;
use crate::rules::{Among, Band, Numbers, Query, Scoring, Select, Slice, Window};
use crate::scalar::ranking::{self, Dropped, Scratch};
use crate::word::Word;

#[derive(Debug, Clone)]
pub(super) enum Reading {
    Running(Running),
    /// The sum inside a window, of a number of entries that is known.
    Ranked(Dropped),
    /// The same, where the window has to be worked out for each roll.
    RankedAnew(Keeps, Option<Slice>),
    /// How many of the values inside a window are in a band.
    CountKept(Keeps, Band),
}

/// A reading that sees each value once.
#[derive(Debug, Clone, Copy)]
// A plain tag is quicker to match on than one that is folded into a field.
#[repr(u8)]
pub(super) enum Running {
    Sum,
    Count(Band),
    Score(Scoring),
    /// The sum, the lowest value and the highest, each multiplied by -1, 0 or 1.
    Extremes {
        sum: Word,
        lowest: Word,
        highest: Word,
    },
}

/// Values that can be gone through once.
pub(super) trait Values: Sized {
    fn for_each(self, each: impl FnMut(Word));

    #[inline(always)]
    fn sum(self) -> Word {
        let mut sum = 0;
        self.for_each(|value| sum += value);
        sum
    }
}

impl Values for &[Word] {
    #[inline(always)]
    fn for_each(self, each: impl FnMut(Word)) {
        self.iter().copied().for_each(each);
    }
}

/// Keeps and drops that together leave one [`Window`].
#[derive(Debug, Clone, Default)]
pub(super) struct Keeps(SmallVec<[Select<Word>; MAX_MODIFIERS]>);

impl Keeps {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` for a rule that ranks dropped entries afresh, since it matters to that rule which of
    /// some equal entries have gone.
    pub fn push(&mut self, rule: Select<Word>) -> Option<()> {
        let starts_run =
            self.0.last().is_some_and(|last| !rule.ranking.continues_run(last.ranking));
        if starts_run && rule.ranking.among != Among::Kept {
            return None;
        }
        self.0.push(rule);
        Some(())
    }

    #[inline(always)]
    fn dropped(&self, len: usize, slice: Option<Slice>) -> Dropped {
        let mut window = Window::after(len, self.0.iter().copied());
        if let Some(slice) = slice {
            window.slice(&mut Numbers, slice);
        }
        window.into()
    }
}

impl Reading {
    /// `len` is the number of entries, if it is always the same. `None` for successes and failures
    /// among kept entries, which are left to the tray.
    pub fn new(
        keeps: Keeps,
        scoring: Option<Scoring>,
        query: Query<Word>,
        len: Option<usize>,
    ) -> Option<Self> {
        let of_all = |running| keeps.is_empty().then_some(Self::Running(running));
        let count = |band| {
            if keeps.is_empty() {
                Some(Self::Running(Running::Count(band)))
            } else {
                Some(Self::CountKept(keeps.clone(), band))
            }
        };
        let slice = match (query, scoring) {
            (Query::Total, Some(Scoring { success, failure: Band::EMPTY })) => {
                return count(success);
            }
            (Query::Total, Some(scoring)) => return of_all(Running::Score(scoring)),
            (Query::Count, _) => return count(Band::ALL),
            (Query::CountWhere(test), _) => return count(test.band()),
            (Query::Total | Query::Sum, _) if keeps.is_empty() => return of_all(Running::Sum),
            (Query::Total | Query::Sum, _) => None,
            (Query::Best(end, count), _) => Some(Slice::best(&mut Numbers, end, count)),
            (Query::Nth(rank), _) => Some(Slice::nth(&mut Numbers, rank)),
            (Query::SetSize | Query::SetValue | Query::Sets(_) | Query::Straight, _) => {
                return None;
            }
        };
        Some(match len {
            Some(len) => Self::of_window(len, keeps.dropped(len, slice)),
            None => Self::RankedAnew(keeps, slice),
        })
    }

    fn of_window(len: usize, dropped: Dropped) -> Self {
        let extremes = |sum, lowest, highest| Running::Extremes { sum, lowest, highest };
        Self::Running(match (dropped.low, dropped.high) {
            (0, 0) => Running::Sum,
            (low, 0) if low + 1 == len => extremes(0, 0, 1),
            (0, high) if high + 1 == len => extremes(0, 1, 0),
            (low @ ..=1, high @ ..=1) => extremes(1, -(low as Word), -(high as Word)),
            _ => return Self::Ranked(dropped),
        })
    }

    pub fn read(&self, values: &[Word], scratch: &mut Scratch) -> Word {
        let dropped = match self {
            Self::Running(running) => return running.read(values),
            Self::Ranked(dropped) => *dropped,
            Self::RankedAnew(keeps, slice) => keeps.dropped(values.len(), *slice),
            Self::CountKept(keeps, band) => {
                return count_kept(values, keeps.dropped(values.len(), None), *band);
            }
        };
        ranking::sum(values.iter().copied(), dropped, scratch) as Word
    }
}

/// The values between the ends of a band have neighbouring ranks, and so have the kept ones. So the
/// count is the overlap of two ranges, and needs no sorting.
fn count_kept(values: &[Word], dropped: Dropped, band: Band) -> Word {
    let kept = dropped.low..values.len() - dropped.high;
    let start = values.iter().filter(|&&value| value < band.low).count();
    let end = values.iter().filter(|&&value| value <= band.high).count();
    let between = (kept.start.max(start)..kept.end.min(end)).len();
    (if band.outside { kept.len() - between } else { between }) as Word
}

impl Running {
    #[inline(always)]
    pub fn read(&self, values: impl Values) -> Word {
        let mut total = 0;
        match *self {
            Self::Sum => total = values.sum(),
            Self::Count(band) => values.for_each(|value| total += Word::from(band.contains(value))),
            Self::Score(scoring) => values.for_each(|value| total += scoring.score(value)),
            Self::Extremes { sum, lowest, highest } => {
                let (mut min, mut max) = (Word::MAX, Word::MIN);
                values.for_each(|value| {
                    (total, min, max) = (total + value, min.min(value), max.max(value));
                });
                total = sum * total + lowest * min + highest * max;
            }
        }
        total
    }
}
