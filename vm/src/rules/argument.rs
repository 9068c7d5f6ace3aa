//! The arguments of rules and instructions, and the slots that they can refer to.

use crate::word::Word;
use crate::{Fault, Limits};

/// A slot that holds a number. One instruction stores it, and it is visible to the end of its block.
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

/// What an argument is for, which decides its type and the values that it may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArgRole {
    /// It is combined with entries, or takes their place. A fraction makes them all reals.
    Value,
    /// It is only compared with entries. A constant fraction can be rounded to suit integers.
    Threshold,
    /// A number of entries, from 0 up.
    Count,
    /// A place in a ranking. Any whole number will do, since there need be no entry there.
    Rank,
    /// How often a die may be drawn again, from 0 to the iteration cap.
    Cap,
    /// How many equal entries make a set, from 1 up.
    SetSize,
}

impl ArgRole {
    /// Accepts a word in this role.
    #[inline(always)]
    pub fn check(self, word: Word, limits: &Limits) -> Result<Word, Fault> {
        match self {
            Self::Value | Self::Threshold | Self::Rank => Ok(word),
            Self::Count => Fault::unless_negative(word).map(|_| word),
            Self::Cap => limits.check_cap(word).map(|_| word),
            Self::SetSize if word < 1 => Err(Fault::EmptySet(word)),
            Self::SetSize => Ok(word),
        }
    }
}

/// What the entries of a group or list are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Entries {
    Integers,
    Reals,
}

impl Entries {
    #[inline(always)]
    pub(crate) fn of(real: bool) -> Self {
        if real { Self::Reals } else { Self::Integers }
    }
}

/// A constant number of sides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sides(pub u32);

/// A constant iteration cap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cap(pub u32);
