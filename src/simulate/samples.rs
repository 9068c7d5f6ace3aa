//! Trials one by one, as opposed to their counts.

use dicevm_vm::word::Word;
use dicevm_vm::{Kind, Program};

use crate::Value;

/// The results of some consecutive trials. With a `given` it has those that were kept, and may have
/// none.
#[derive(Debug, Clone, Copy)]
pub struct Samples<'a> {
    pub(crate) program: &'a Program,
    pub(crate) columns: &'a [Vec<Word>],
}

impl Samples<'_> {
    /// How many trials.
    #[expect(clippy::len_without_is_empty, reason = "an empty batch needs no special care")]
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// The outputs of one of these trials, in source order.
    ///
    /// # Panics
    /// If `trial` is not below [`Samples::len`].
    #[inline]
    pub fn trial(&self, trial: usize) -> impl Iterator<Item = Value> {
        self.program
            .outputs()
            .iter()
            .zip(self.columns)
            .map(move |(output, column)| self.program.total(output.kind, column[trial]))
    }
}

/// What [`fill`](crate::Simulation::fill) can write: `i64` or `f64`. A boolean is 0 or 1.
pub trait Sample: sealed::FromWord + Send {}

impl Sample for i64 {}
impl Sample for f64 {}

mod sealed {
    use super::{Kind, Word};

    pub trait FromWord {
        const HOLDS_REALS: bool;

        fn from_word(word: Word, kind: Kind) -> Self;
    }

    impl FromWord for i64 {
        const HOLDS_REALS: bool = false;

        #[inline]
        fn from_word(word: Word, _: Kind) -> Self {
            word
        }
    }

    impl FromWord for f64 {
        const HOLDS_REALS: bool = true;

        #[inline]
        fn from_word(word: Word, kind: Kind) -> Self {
            kind.total(word).as_f64().unwrap_or_default()
        }
    }
}
