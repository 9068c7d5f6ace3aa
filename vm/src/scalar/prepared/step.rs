//! The steps of a prepared program.

use std::ops::Range;

use super::site::Site;
use crate::arithmetic::{Binary, Compare, Unary};
use crate::rules::Entries;
use crate::source::Handful;
use crate::word::Word;
use crate::{Fault, RunError};

/// An index into a machine's words: its locals, then its stack, then the constants of the steps.
pub(super) type Slot = usize;

/// `at` is the instruction to blame for a fault, and `target` is the index of a step.
#[derive(Debug, Clone)]
// A plain tag is quicker to match on than one that is folded into a field.
#[repr(u8)]
#[rustfmt::skip]
pub(super) enum Step {
    Copy { to: Slot, from: Slot },
    Input { to: Slot, index: usize },
    Output { index: usize, from: Slot },

    Unary { to: Slot, op: Unary, from: Slot, at: usize },
    Binary(Binary, Operands),
    // The most common operators have steps of their own, which saves a call and a second dispatch.
    Add(Operands),
    Subtract(Operands),
    Multiply(Operands),
    Min(Operands),
    Max(Operands),
    Compare { to: Slot, condition: Condition },

    Jump { target: usize },
    JumpUnless { condition: Condition, target: usize },
    /// Jumps past its loop if that has no turns.
    Repeat { turns: Slot, entries: Entries, at: usize, target: usize },
    /// Jumps back if there is another turn.
    EndRepeat { entries: Entries, entry: Slot, target: usize },
    /// As `Repeat`, with each entry of the tray in `entry`.
    Map { entries: Entries, entry: Slot, at: usize, target: usize },
    EndMap { entries: Entries, entry: Slot, result: Slot, target: usize },
    /// Jumps past its `while` unless that takes a turn.
    Do { cost: u32, condition: Condition, turns_left: Slot, at: usize, target: usize },
    /// Jumps past its loop if that has no turns. The counter has its first value already.
    For { counter: Slot, last: Slot, at: usize, target: usize },
    EndFor { counter: Slot, last: Slot, target: usize },
    /// This and the next end the attempt if the word is zero.
    Given { word: Slot, at: usize },
    Matched { word: Slot, key: Option<Slot>, at: usize },

    /// A few plain dice and a constant.
    Sum { to: Slot, dice: Handful, offset: Word, at: usize },
    /// `top` is the first free slot of the stack, in case the term has to be interpreted.
    Term { to: Slot, site: Box<Site>, top: Slot },
    /// Instructions on pools, which the interpreter runs.
    Interpret { span: Range<usize>, top: Slot },
}

/// What an operator reads, and where its result goes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Operands {
    pub to: Slot,
    pub left: Slot,
    pub right: Slot,
    pub at: usize,
}

impl Operands {
    #[inline(always)]
    pub fn apply(
        &self,
        words: &mut [Word],
        op: impl FnOnce(Word, Word) -> Result<Word, Fault>,
    ) -> Result<(), RunError> {
        words[self.to] =
            op(words[self.left], words[self.right]).map_err(|fault| fault.at(self.at))?;
        Ok(())
    }

    /// For an operator that gives `None` if it overflows.
    #[inline(always)]
    pub fn checked(
        &self,
        words: &mut [Word],
        op: impl FnOnce(Word, Word) -> Option<Word>,
    ) -> Result<(), RunError> {
        self.apply(words, |left, right| op(left, right).ok_or(Fault::Overflow))
    }
}

/// A comparison of two slots, in a form that takes no branch.
#[derive(Debug, Clone, Copy)]
pub(super) struct Condition {
    left: Slot,
    right: Slot,
    /// Whether it holds when the left word is less, equal and greater.
    outcomes: [bool; 3],
}

impl Condition {
    pub fn new(left: Slot, compare: Compare, right: Slot) -> Self {
        Self { left, right, outcomes: [-1, 0, 1].map(|left| compare.holds(left, 0)) }
    }

    #[inline(always)]
    pub fn holds(&self, words: &[Word]) -> bool {
        let (left, right) = (words[self.left], words[self.right]);
        self.outcomes[usize::from(left >= right) + usize::from(left > right)]
    }
}
