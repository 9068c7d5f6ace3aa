//! Makes stages of picks, and of quotas.

use super::{CappedRedraw, TermBuilder};
use crate::arithmetic::Compare;
use crate::batch::plan::loop_bound::LoopBound;
use crate::batch::plan::pool::PoolSize;
use crate::batch::plan::range::Range;
use crate::batch::plan::term_plan::{Dice, Picked, Ranked, SingleAct, Stage};
use crate::batch::plan::value::Bounded;
use crate::batch::plan::work::Work;
use crate::batch::plan::{Planned, Unsupported};
use crate::rules::{Act, Cap, Selector, Test};

/// The most pairs of dice that the picks by rank of one term compare, each selector counted.
const MAX_RANKED_PAIRS: i64 = 600;

impl TermBuilder {
    pub(super) fn act(&mut self, act: Act) -> Planned {
        // Each round would have to be acted on alone.
        if self.plan.roll_over.is_some() {
            return Err(Unsupported::Combination);
        }
        let selectors = std::mem::take(&mut self.picks);
        let tests: Option<Vec<_>> = selectors.iter().map(|selector| selector.test()).collect();
        let Some(tests) = tests else { return self.ranked(selectors, act) };
        let (cap, quota) = match act {
            Act::Keep | Act::Drop => {
                self.allow_dropping_all();
                self.plan.stages.push(Stage::Filter { tests, keep: act == Act::Keep });
                return Ok(());
            }
            Act::Reroll(Cap(cap)) | Act::Explode(Cap(cap)) => (cap, None),
            Act::AddOne => (1, Some(Bounded::ONE)),
        };
        let rounds = self.picked(tests, cap, quota, act.adds_dice())?.max_turns;
        self.spend_on_picks(selectors.len(), rounds);
        Ok(())
    }

    fn ranked(&mut self, selectors: Vec<Selector<Bounded>>, act: Act) -> Planned {
        self.allow_ranking(&selectors)?;
        let act = match act {
            Act::Keep | Act::Drop => {
                self.allow_dropping_all();
                SingleAct::Filter { keep: act == Act::Keep }
            }
            Act::Reroll(Cap(1)) => {
                self.admit(self.plan.die.range())?;
                self.spend_per_die(1);
                self.spend_on_picks(selectors.len(), 1);
                SingleAct::Reroll
            }
            Act::AddOne => {
                self.admit(self.plan.die.range())?;
                self.work += Work::steps(1);
                self.add_dice(1);
                self.contents.may_have_exploded = true;
                SingleAct::AddOne
            }
            Act::Reroll(_) | Act::Explode(_) => return Err(Unsupported::Combination),
        };
        self.plan.stages.push(Stage::Ranked(Ranked { selectors, act }));
        Ok(())
    }

    /// Ranking compares each die with every other, so they have to be few, and drawn in no loop.
    fn allow_ranking(&self, selectors: &[Selector<Bounded>]) -> Planned {
        if self.contents.may_have_exploded {
            return Err(Unsupported::Combination);
        }
        // The scalar VM is left to report a negative count.
        if selectors
            .iter()
            .any(|one| matches!(one, Selector::Rank(_, count) if count.range.low < 0))
        {
            return Err(Unsupported::NearLimit);
        }
        let dice = match &self.plan.dice {
            Dice::Drawn { count, .. } => count.range.high,
            Dice::Given { entries, .. } => entries.len() as i64,
        };
        let of_stage = |stage: &Stage| {
            if let Stage::Ranked(earlier) = stage { earlier.selectors.len() } else { 0 }
        };
        let all = selectors.len() + self.plan.stages.iter().map(of_stage).sum::<usize>();
        let pairs = dice.saturating_mul(dice).saturating_mul(all as i64);
        if pairs <= MAX_RANKED_PAIRS { Ok(()) } else { Err(Unsupported::TooLarge) }
    }

    fn allow_dropping_all(&mut self) {
        self.contents.max_forgotten += self.max_dice();
        self.size = PoolSize::Counted(Range::new(0, self.max_dice()));
    }

    /// In each round, the scalar VM shows every entry to every selector.
    fn spend_on_picks(&mut self, selectors: usize, rounds: u32) {
        let entries = self.max_dice() + self.contents.max_forgotten;
        self.work += Work::steps(entries) * (selectors as f64 * f64::from(rounds));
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
