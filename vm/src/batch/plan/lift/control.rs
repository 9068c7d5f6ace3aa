//! Lifts `if`, and keeps track of the blocks that are open.
//!
//! Open blocks are kept in a list, and not on the call stack, because each row of a long `else if`
//! chain is nested in the one before.

use super::Lifter;
use super::loops::{For, Listing, While};
use super::tray::Tray;
use super::unroll::Unrolled;
use crate::arithmetic::{Compare, Unary};
use crate::batch::plan::facts::Checkpoint;
use crate::batch::plan::range::Range;
use crate::batch::plan::step::{Control, Failure, Step};
use crate::batch::plan::value::Bounded;
use crate::rules::{Cap, Local};

/// How deep regions may nest. The runner recurses into them, on whatever stack the caller has.
pub(super) const MAX_REGIONS: usize = 128;

/// An arm needs no region, so a deep one goes without, and leaves the rest to loops.
pub(super) const MAX_REGIONS_AROUND_ARM: usize = MAX_REGIONS / 2;

pub(super) enum Block {
    /// An `if` that takes the same arm in every lane.
    Decided,
    FirstArm {
        condition: Bounded,
        arm: Arm,
        depth: usize,
    },
    SecondArm {
        condition: Bounded,
        arm: Arm,
        then_values: Vec<Bounded>,
        then_tray: Tray,
    },
    Repeat(Listing),
    Map {
        listing: Listing,
        is_in_order: bool,
    },
    /// The condition of a `while`, before its first turn.
    FirstTest(Cap),
    While(While),
    For(For),
    Unrolled(Unrolled),
}

pub(super) struct Arm {
    outer_live: Bounded,
    outer_owed: Bounded,
    outer_facts: Checkpoint,
    has_region: bool,
}

impl Lifter<'_> {
    /// Pops a word, and gives 1 where it is not zero.
    pub(super) fn pop_condition(&mut self) -> Bounded {
        let word = self.pop();
        if word.range == Range::BOOLEAN {
            word
        } else {
            self.builder.compare(word, Compare::NotEqual, Bounded::ZERO)
        }
    }

    pub(super) fn matched(&mut self, key: Option<Local>) {
        let condition = self.pop_condition();
        let key = key.map(|key| self.locals[key.0 as usize]);
        self.builder.require(condition, 1, Failure::NoMatch { key });
    }

    /// Lifts the `if` at `at`, and returns the index of the next instruction to lift.
    pub(super) fn begin_if(&mut self, at: usize) -> usize {
        let condition = self.pop_condition();
        let block = match condition.known() {
            Some(_) => Block::Decided,
            None => {
                let arm = self.begin_arm(condition, at);
                Block::FirstArm { condition, arm, depth: self.stack.len() }
            }
        };
        self.blocks.push(block);
        if condition.known() == Some(0) { self.program.partner(at) + 1 } else { at + 1 }
    }

    /// Likewise, for an `else`.
    pub(super) fn begin_else(&mut self, at: usize) -> usize {
        let Some(Block::FirstArm { condition, arm, depth }) = self.blocks.pop() else {
            return self.program.partner(at) + 1;
        };
        self.end_arm(arm);
        let (then_values, then_tray) = (self.stack.split_off(depth), self.tray.clone());
        let opposite = self.builder.unary(Unary::Not, condition);
        let arm = self.begin_arm(opposite, at);
        self.blocks.push(Block::SecondArm { condition, arm, then_values, then_tray });
        at + 1
    }

    pub(super) fn end_if(&mut self) {
        let Some(Block::SecondArm { condition, arm, then_values, then_tray }) = self.blocks.pop()
        else {
            return;
        };
        self.end_arm(arm);
        let depth = self.stack.len() - then_values.len();
        for (otherwise, then) in self.stack[depth..].iter_mut().zip(then_values) {
            *otherwise = self.builder.choose(condition, then, *otherwise);
        }
        self.merge_trays(condition, then_tray);
    }

    /// Starts the arm that follows the bracket at `at`. It is live where the condition holds.
    pub(super) fn begin_arm(&mut self, condition: Bounded, at: usize) -> Arm {
        let outer_live = self.builder.live;
        self.builder.live = self.builder.only_where(outer_live, condition);
        self.tray = Tray::Unknown;
        let has_region = condition.known().is_none()
            && self.begin_region_if_worthwhile(at..self.program.partner(at));
        let outer_owed = std::mem::replace(&mut self.meter.owed, Bounded::ZERO);
        let outer_facts = self.facts.assume(&self.builder, condition);
        Arm { outer_live, outer_owed, outer_facts, has_region }
    }

    /// Starts a region for the live lanes of these instructions, if they roll or loop. Plain
    /// arithmetic costs less than finding out which lanes need it. Returns whether it did.
    pub(super) fn begin_region_if_worthwhile(&mut self, ops: std::ops::Range<usize>) -> bool {
        let is_costly = self.costly_before[ops.end] > self.costly_before[ops.start + 1];
        let is_wanted = is_costly && self.regions < MAX_REGIONS_AROUND_ARM;
        let Some(live) = self.builder.live.arg.column().filter(|_| is_wanted) else { return false };
        self.builder.begin(Control::When { live });
        self.regions += 1;
        true
    }

    pub(super) fn end_arm(&mut self, arm: Arm) {
        if arm.has_region {
            self.builder.steps.push(Step::End);
            self.regions -= 1;
        }
        self.facts.forget(arm.outer_facts);
        let owed = std::mem::replace(&mut self.meter.owed, arm.outer_owed);
        let owed = self.builder.only_where(self.builder.live, owed);
        self.builder.live = arm.outer_live;
        self.charge(owed, 1);
    }
}
