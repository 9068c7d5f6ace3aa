//! Makes stages of picks by value, and of quotas.

use super::{CappedRedraw, TermBuilder};
use crate::arithmetic::Compare;
use crate::batch::plan::loop_bound::LoopBound;
use crate::batch::plan::pool::PoolSize;
use crate::batch::plan::range::Range;
use crate::batch::plan::term_plan::{Picked, Stage};
use crate::batch::plan::value::Bounded;
use crate::batch::plan::work::Work;
use crate::batch::plan::{Planned, Unsupported};
use crate::rules::{Act, Cap, Test};

impl TermBuilder {
    pub(super) fn act(&mut self, act: Act) -> Planned {
        // Each round would have to be acted on alone.
        if self.plan.roll_over.is_some() {
            return Err(Unsupported::Combination);
        }
        let tests = std::mem::take(&mut self.picks);
        let (cap, quota) = match act {
            Act::Keep | Act::Drop => {
                self.contents.max_forgotten += self.max_dice();
                self.size = PoolSize::Counted(Range::new(0, self.max_dice()));
                self.plan.stages.push(Stage::Filter { tests, keep: act == Act::Keep });
                return Ok(());
            }
            Act::Reroll(Cap(cap)) | Act::Explode(Cap(cap)) => (cap, None),
            Act::AddOne => (1, Some(Bounded::ONE)),
        };
        let selectors = tests.len() as f64;
        let rounds = self.picked(tests, cap, quota, act.adds_dice())?.max_turns;
        // In each round, the scalar VM shows every entry to every selector.
        let entries = self.max_dice() + self.contents.max_forgotten;
        self.work += Work::steps(entries) * (selectors * f64::from(rounds));
        Ok(())
    }

    pub(super) fn quota(&mut self, rule: CappedRedraw, draws: Bounded, adds_dice: bool) -> Planned {
        // The scalar VM is left to report a negative quota.
        if draws.range.low < 0 {
            return Err(Unsupported::NearLimit);
        }
        // A quota goes to the dice on the left. That shows only if it replaces dice that differ.
        let needs_order = !adds_dice && rule.test.compare != Compare::Equal;
        let has_order = self.contents.is_in_order && !self.contents.may_have_exploded;
        if self.plan.roll_over.is_some() || (needs_order && !has_order) {
            return Err(Unsupported::Combination);
        }
        let cap = draws.range.high.min(rule.cap.into()) as u32;
        self.picked(vec![rule.test], cap, Some(draws), adds_dice).map(drop)
    }

    /// Adds a stage that draws, and gives the bound on its draws for one die.
    fn picked(
        &mut self,
        tests: Vec<Test<Bounded>>,
        cap: u32,
        quota: Option<Bounded>,
        adds_dice: bool,
    ) -> Planned<LoopBound> {
        let (die, form) = (&self.plan.die, self.contents.form);
        let bound = LoopBound::new(tests.iter().map(|&test| die.max_chance(test, form)).sum(), cap);
        let draws = self.max_dice().saturating_mul(bound.max_turns.into()).min(i64::MAX / 4);
        let draws = quota.map_or(draws, |quota| draws.min(quota.range.high));
        self.work += Work::steps(draws);
        self.admit(self.plan.die.range())?;
        if adds_dice {
            self.allow_explosion()?;
            self.add_dice(draws);
            self.contents.may_have_exploded = true;
        }
        self.plan.stages.push(Stage::Picked(Picked { tests, bound, quota, adds_dice }));
        Ok(bound)
    }
}
