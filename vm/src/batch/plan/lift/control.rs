//! Lifts `if` and `repeat`, which decide which lanes are live.

use super::Lifter;
use super::tray::Contents;
use crate::arithmetic::{Compare, Unary};
use crate::batch::plan::Planned;
use crate::batch::plan::builder::Bounded;
use crate::batch::plan::pool::PoolSize;
use crate::batch::plan::range::Range;
use crate::batch::plan::step::Step;
use crate::batch::plan::work::Work;
use crate::rules::RankArithmetic;

/// An arm with more work than this is skipped when no lane of a block takes it. A lighter one is
/// not worth the test.
const WORTH_SKIPPING: Work = Work::steps(64);

impl Lifter<'_> {
    /// Lifts the `if` at `at`, and returns the index of the instruction after its `end_if`.
    pub(super) fn branch(&mut self, at: usize) -> Planned<usize> {
        let middle = self.program.partner(at);
        let end = self.program.partner(middle);
        let mut condition = self.pop();
        if condition.range != Range::BOOLEAN {
            condition = self.builder.compare(condition, Compare::NotEqual, Bounded::ZERO);
        }
        match condition.known() {
            Some(0) => self.body(middle + 1, end)?,
            Some(_) => self.body(at + 1, middle)?,
            None => {
                let depth = self.stack.len();
                self.arm(condition, at + 1, middle)?;
                let (then_values, then_tray) = (self.stack.split_off(depth), self.tray.clone());
                let opposite = self.builder.unary(Unary::Not, condition);
                self.arm(opposite, middle + 1, end)?;
                for (otherwise, then) in self.stack[depth..].iter_mut().zip(then_values) {
                    *otherwise = self.builder.choose(condition, then, *otherwise);
                }
                self.merge_trays(condition, then_tray);
            }
        }
        Ok(end + 1)
    }

    /// Lifts one arm, which is live in the lanes where the condition holds.
    fn arm(&mut self, condition: Bounded, start: usize, end: usize) -> Planned {
        let (outer_live, work_before) = (self.builder.live, self.work);
        // On zeros and ones, `min` is "and".
        self.builder.live = self.builder.min(outer_live, condition);
        self.tray = Contents::Unknown;
        let skip = self.builder.steps.len();
        self.builder.steps.push(Step::Skip { live: self.builder.live.arg, end: 0 });
        self.body(start, end)?;
        if self.work - work_before > WORTH_SKIPPING * self.max_runs {
            self.builder.steps.push(Step::Resume);
        } else {
            self.builder.steps.remove(skip);
        }
        self.builder.live = outer_live;
        Ok(())
    }

    /// Lifts the `repeat` at `at`, and returns the index of the instruction after its `end_repeat`.
    pub(super) fn repeat(&mut self, at: usize) -> Planned<usize> {
        let end = self.program.partner(at);
        let count = self.pop();
        let count = self.checked_count(count)?;
        let max_count = count.range.high;
        let (outer_live, outer_runs) = (self.builder.live, self.max_runs);
        self.max_runs *= max_count as f64;
        self.spend(Work::steps(self.program.turn_cost(at) as i64));

        let list = self.builder.open();
        // If the lanes have different counts, each turn has its own live lanes.
        let (mut live, mut takes_turn) = (None, Bounded::ONE);
        if count.known().is_none() {
            let (column, value) = self.builder.new_column(Range::BOOLEAN);
            (live, takes_turn) = (Some(column), value);
            self.builder.live = takes_turn;
        }
        self.builder.steps.push(Step::Repeat { count: count.arg, max_count, live, end: 0 });
        self.body(at + 1, end)?;
        let entry = self.pop();
        let value = self.builder.read(entry);
        self.builder.steps.push(Step::Feed { pool: list.id, value, live: takes_turn.arg });
        self.builder.steps.push(Step::EndRepeat);

        (self.builder.live, self.max_runs) = (outer_live, outer_runs);
        let list = self.builder.close(list, PoolSize::Given(count), entry.range);
        self.put_in_tray(list);
        Ok(end + 1)
    }
}
