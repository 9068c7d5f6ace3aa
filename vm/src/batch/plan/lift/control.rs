//! Lifts `if` and `repeat`, which decide which lanes are live.
//!
//! Open blocks are kept in a list, and not on the call stack, because each row of a long `else if`
//! chain is nested in the one before.

use super::Lifter;
use super::tray::{Tray, contents_of};
use crate::arithmetic::{Compare, Unary};
use crate::batch::plan::loops::CountedLoop;
use crate::batch::plan::pool::{OpenPool, PoolSize};
use crate::batch::plan::range::Range;
use crate::batch::plan::step::{Control, Step};
use crate::batch::plan::value::Bounded;
use crate::batch::plan::work::Work;
use crate::batch::plan::{Planned, Unsupported};
use crate::rules::Entries;

/// How deep regions may nest. The runner recurses into them, on whatever stack the caller has.
const MAX_REGIONS: usize = 128;

/// An arm needs no region, so a deep one goes without, and leaves the rest to repeats.
const MAX_REGIONS_AROUND_ARM: usize = MAX_REGIONS / 2;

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
    Repeat {
        list: OpenPool,
        entries: Entries,
        count: Bounded,
        turns: CountedLoop,
        outer_runs: f64,
    },
}

pub(super) struct Arm {
    outer_live: Bounded,
    has_region: bool,
}

impl Lifter<'_> {
    /// Lifts the `if` at `at`, and returns the index of the next instruction to lift.
    pub(super) fn begin_if(&mut self, at: usize) -> usize {
        let mut condition = self.pop();
        if condition.range != Range::BOOLEAN {
            condition = self.builder.compare(condition, Compare::NotEqual, Bounded::ZERO);
        }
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
    fn begin_arm(&mut self, condition: Bounded, at: usize) -> Arm {
        let outer_live = self.builder.live;
        self.builder.live = self.builder.only_where(outer_live, condition);
        self.tray = Tray::Unknown;
        // Plain arithmetic costs less than finding out which lanes need it.
        let rolls = self.pools_before[self.program.partner(at)] > self.pools_before[at];
        let wants_region = rolls && self.regions < MAX_REGIONS_AROUND_ARM;
        let region = self.builder.live.arg.column().filter(|_| wants_region);
        if let Some(live) = region {
            self.builder.begin(Control::When { live });
            self.regions += 1;
        }
        Arm { outer_live, has_region: region.is_some() }
    }

    fn end_arm(&mut self, arm: Arm) {
        if arm.has_region {
            self.builder.steps.push(Step::End);
            self.regions -= 1;
        }
        self.builder.live = arm.outer_live;
    }

    pub(super) fn begin_repeat(&mut self, at: usize, entries: Entries) -> Planned {
        if self.regions == MAX_REGIONS {
            return Err(Unsupported::TooLarge);
        }
        let count = self.pop();
        let count = self.checked_count(count)?;
        let outer_runs = self.max_runs;
        self.max_runs *= count.range.high as f64;
        self.spend(Work::steps(self.program.turn_cost(at) as i64));

        let list = self.builder.open(true);
        let turns = self.builder.begin_counted(count);
        self.regions += 1;
        self.blocks.push(Block::Repeat { list, entries, count, turns, outer_runs });
        Ok(())
    }

    pub(super) fn end_repeat(&mut self) {
        let Some(Block::Repeat { list, entries, count, turns, outer_runs }) = self.blocks.pop()
        else {
            unreachable!("the verifier has paired the brackets");
        };
        let entry = self.pop();
        self.builder.feed(list, entry, turns.has_turn(&self.builder));
        self.builder.end_counted(turns);
        self.regions -= 1;
        self.max_runs = outer_runs;
        let list = self.builder.close(list, PoolSize::Given(count), contents_of(&[entry], entries));
        self.put_in_tray(list);
    }
}
