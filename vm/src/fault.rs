//! The ways in which a trial can fail.

use crate::MAX_TRIES;

/// Why a trial failed.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("division by zero")]
    DivisionByZero,
    #[error("the result overflows the 64-bit integer range")]
    Overflow,
    #[error("the result is not a real number")]
    NotReal,
    #[error("{0} is fractional, and a whole number is needed here")]
    Fractional(f64),
    #[error("a count cannot be negative, and this one is {0}")]
    NegativeCount(i64),
    #[error("a set has at least one entry, and this one would have {0}")]
    EmptySet(i64),
    #[error("cannot deal {wanted} cards from a deck of {deck}")]
    TooFewCards { wanted: i64, deck: u32 },
    #[error("a die needs at least one side, and this one has {0}")]
    NoSides(i64),
    #[error("too many sides: the limit is {limit}")]
    TooManySides { limit: u32 },
    #[error("too many dice or entries: the limit is {limit} in one term or list")]
    TooManyDice { limit: usize },
    #[error("too many turns: the limit is {limit} in one `for`")]
    TooManyTurns { limit: usize },
    #[error("the number of extra draws must be from 0 to the iteration cap of {limit}")]
    CapOutOfRange { limit: u32 },
    #[error("this roll passes the work limit of {limit} steps")]
    TooMuchWork { limit: u64 },
    #[error("the detail of this roll passes the limit of {limit} faces")]
    TooManyFaces { limit: usize },
    #[error("this list is empty, so it has no first entry to describe")]
    EmptyList,
    #[error("no row of this table matches{}", .key.map_or(String::new(), |key| format!(" {key}")))]
    NoMatch { key: Option<i64> },
    #[error("no try out of {MAX_TRIES} was kept, and the last one failed this condition")]
    NeverGiven,
    #[error("the code outputs a text that it does not hold")]
    NoSuchText,
    #[error("too few faces: this roll needs more than the {given} given")]
    OutOfFaces { given: usize },
    #[error("impossible face: number {position} in the list is {face}, which this die lacks")]
    ImpossibleFace { face: i64, position: usize },
    #[error("impossible card: number {position} in the list is {face}, which is not in the deck")]
    ImpossibleCard { face: i64, position: usize },
    #[error("together, the outputs pass the limit of {limit} distinct values")]
    TooManyValues { limit: usize },
    #[error("a chain of dice with a chance below 2^-128 occurred; try another seed")]
    Improbable,
}

impl Fault {
    /// Accepts a count of zero or more.
    #[inline]
    pub fn unless_negative(count: i64) -> Result<usize, Self> {
        if count < 0 {
            return Err(Self::NegativeCount(count));
        }
        Ok(usize::try_from(count).unwrap_or(usize::MAX))
    }

    /// The fault as an error of the instruction with this index.
    pub(crate) fn at(self, at: usize) -> RunError {
        RunError { fault: self, at }
    }
}

/// A [`Fault`] and the instruction that raised it.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("{fault}")]
pub struct RunError {
    pub fault: Fault,
    /// An index into [`Program::ops`](crate::Program::ops).
    pub at: usize,
}
