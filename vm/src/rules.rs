//! The vocabulary of dice: kinds of die, compare points, modifiers and questions about a pool.
//!
//! These are the operands of the instructions, and the steps of the compiler's IR.

use crate::arithmetic::Compare;
use crate::word::{Word, from_real};

/// A slot that holds a number. It is stored once, and is visible to the end of its block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub u32);

/// A slot that holds a pool, under the same rules as a [`Local`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shelf(pub u32);

/// A number in a term. Computed ones are stored before any die of the term is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arg {
    Integer(i64),
    Real(Word),
    Local(Local),
}

impl Arg {
    /// The word, if it is known without running.
    pub fn constant(self) -> Option<Word> {
        match self {
            Self::Integer(word) | Self::Real(word) => Some(word),
            Self::Local(_) => None,
        }
    }
}

/// A kind of die.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Die {
    /// Faces from 1 to this many.
    Numbered(Arg),
    /// These faces, equally likely. Fudge dice are lists.
    Listed(Box<[i64]>),
    /// `d66`: two d6 draws, tens first.
    Digits,
    /// `d666`: the sum of two d6 draws; a third is drawn and only shown.
    Checked,
}

impl Die {
    /// The equally likely values of any die but a numbered one, in ascending order.
    pub fn listed_values(&self) -> Option<Vec<i64>> {
        let pairs = |weight: i64| (0..36i64).map(|n| (n / 6 + 1) * weight + n % 6 + 1).collect();
        let mut values: Vec<i64> = match self {
            Self::Numbered(_) => return None,
            Self::Listed(faces) => faces.to_vec(),
            Self::Digits => pairs(10),
            Self::Checked => pairs(1),
        };
        values.sort_unstable();
        Some(values)
    }
}

/// A compare point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Test {
    pub compare: Compare,
    pub against: Arg,
}

/// The words that pass a [`Test`]: those from `low` to `high`, or all the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Band {
    pub low: Word,
    pub high: Word,
    pub outside: bool,
}

impl Band {
    pub const ALL: Self = Self { low: Word::MIN, high: Word::MAX, outside: false };
    pub const EMPTY: Self = Self { outside: true, ..Self::ALL };

    #[inline]
    pub fn new(compare: Compare, against: Word) -> Self {
        use Compare::*;
        Self {
            low: if matches!(compare, AtMost | Greater) { Word::MIN } else { against },
            high: if matches!(compare, AtLeast | Less) { Word::MAX } else { against },
            outside: matches!(compare, NotEqual | Less | Greater),
        }
    }

    #[inline(always)]
    pub fn contains(self, word: Word) -> bool {
        (word.wrapping_sub(self.low) as u64 <= self.high.wrapping_sub(self.low) as u64)
            != self.outside
    }

    /// How many of the integers from `low` to `high` are in the band.
    pub fn count_within(self, low: i64, high: i64) -> u64 {
        let span = |low: i64, high: i64| if low > high { 0 } else { high.abs_diff(low) + 1 };
        let inside = span(low.max(self.low), high.min(self.high));
        if self.outside { span(low, high) - inside } else { inside }
    }
}

/// Draws again while a die passes `test`, at most `cap` times for that die.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Redraw {
    pub test: Test,
    pub cap: Arg,
}

/// One of the four explosions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Explode {
    pub redraw: Redraw,
    /// Extra faces add to their die instead of joining the list.
    pub compound: bool,
    /// Each extra face counts one less.
    pub penetrate: bool,
    /// A reroll that each extra face gets before it is tested.
    pub reroll: Option<Redraw>,
}

/// One end of a ranking by value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    Lowest,
    Highest,
}

impl End {
    pub fn opposite(self) -> Self {
        if self == Self::Lowest { Self::Highest } else { Self::Lowest }
    }
}

/// Keeps or drops `count` entries at one end of the ranking of the whole pool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Select {
    pub keep: bool,
    pub end: End,
    pub count: Arg,
    /// Among equals, drop the later ones from both ends. Otherwise the earlier ones rank lower.
    pub spare_earlier: bool,
}

impl Select {
    /// The end that loses entries.
    #[inline]
    pub fn dropped_end(self) -> End {
        if self.keep { self.end.opposite() } else { self.end }
    }

    /// How many of `len` entries go when the count is `count`.
    #[inline]
    pub fn dropped(self, count: usize, len: usize) -> usize {
        if self.keep { len.saturating_sub(count) } else { count.min(len) }
    }
}

/// Makes each entry score 1 on a success, otherwise -1 on a failure, otherwise 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    pub success: Test,
    pub failure: Option<Test>,
}

/// A [`Target`] whose numbers are known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Scoring {
    pub success: Band,
    pub failure: Band,
}

impl Scoring {
    /// The same scoring, for integers that have become reals.
    pub fn widened(self) -> Self {
        let widen = |band: Band| Band {
            low: from_real(band.low as f64),
            high: from_real(band.high as f64),
            ..band
        };
        Self { success: widen(self.success), failure: widen(self.failure) }
    }

    #[inline(always)]
    pub fn score(self, value: Word) -> i64 {
        let success = self.success.contains(value);
        i64::from(success) - i64::from(!success & self.failure.contains(value))
    }
}

/// A number that can be read from the kept entries of a pool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Query {
    /// The sum of the scores under a target, otherwise of the values.
    Total,
    Sum,
    Count,
    CountWhere(Test),
    /// The sum of this many entries from one end.
    Best(End, Arg),
    /// The entry with this rank from the top, from 1; 0 if there is none.
    Nth(Arg),
}

/// What the entries of a group or list are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entries {
    Integers,
    Reals,
}

/// A constant number of sides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sides(pub u32);

/// A constant iteration cap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cap(pub u32);
