//! The steps of a term: its initial dice, its further rounds, and the extra dice that it earns.
//!
//! Lanes need different numbers of draws. So a loop of redraws goes on until no lane wants another
//! face, and the lanes that have finished are idle meanwhile. Explosions that add dice share one
//! such loop: each lane counts the extra dice that it is *owed*, and they are drawn after all the
//! initial ones. Take `2d6!` in three lanes, with unused faces in brackets:
//!
//! ```text
//!                  faces          owed afterwards
//! first die      6   2   6          1   0   1
//! second die     3   5   6          1   0   2
//! extra die      6  (4)  1          1   0   1     a 6 pays for one die, and earns another
//! extra die      2  (6)  5          0   0   0
//! sum           17   7  18
//! ```
//!
//! A lane does not know which die an owed one came from, so it cannot apply the cap. If a die can
//! reach that, it has a loop of its own instead.

use super::Running;
use super::sinks::Pools;
use crate::arithmetic::{Binary, Compare};
use crate::batch::plan::builder::Builder;
use crate::batch::plan::faces::FaceValues;
use crate::batch::plan::kept::Entry;
use crate::batch::plan::loop_bound::LoopBound;
use crate::batch::plan::range::Range;
use crate::batch::plan::term_plan::{Dice, Explosion, Picked, Stage, TermPlan};
use crate::batch::plan::value::{Bounded, Form};

/// A term's dice are written out one by one while that takes no more than about this many steps.
const MAX_UNROLLED_STEPS: usize = 1200;

/// Up to this many dice that only some lanes have cost less with masks than with a loop.
const MAX_MASKED_DICE: i64 = 5;

/// One die, on its way through the stages.
#[derive(Clone, Copy)]
pub(super) struct PassingDie {
    pub value: Bounded,
    pub form: Form,
    /// 1 in the lanes that have this die, and 0 in the others. Idle lanes may have it or not.
    pub exists: Bounded,
    /// 1 where it exploded, or came from an explosion. Such a die does not implode.
    pub in_explosion: Bounded,
}

impl PassingDie {
    fn drawn(value: Bounded, exists: Bounded) -> Self {
        Self { value, form: Form::Integer, exists, in_explosion: Bounded::ZERO }
    }
}

/// Emits the steps of one term.
pub(super) struct TermWriter<'a> {
    pub builder: &'a mut Builder,
    pub pools: &'a mut Pools,
    pub pool: usize,
    pub term: &'a TermPlan,
    /// For each stage that shares one loop among its extra dice, what each lane is owed.
    pub debts: Vec<Option<Debt>>,
    /// For each `unique` stage, the dice that have passed it.
    pub earlier: Vec<Vec<Bounded>>,
    /// For each stage that picks by rank, the dice that wait there.
    pub waiting: Vec<Vec<PassingDie>>,
    /// For each stage that has a quota, a variable with what is left of it.
    pub quotas: Vec<Option<Bounded>>,
    /// The sides, if they are rolled.
    sides: Option<Bounded>,
    /// Whether the faces of the current round of a roll-over are all equal so far.
    all_equal: Option<Running>,
}

#[derive(Clone, Copy)]
pub(super) struct Debt {
    pub owed: Running,
    /// On the extra dice of the whole term.
    bound: LoopBound,
    /// The form that the dice have at its stage.
    pub form: Form,
}

pub(super) fn roll(builder: &mut Builder, pools: &mut Pools, pool: usize, term: &TermPlan) {
    (builder.live, builder.at) = (term.live, term.at);
    if let (Dice::Drawn { count, die: FaceValues::Span(span) }, [], None) =
        (&term.dice, &term.stages[..], term.roll_over)
        && let Some(sum) = pools.only_sum(pool)
        && builder.draw_sum(*span, *count, sum)
    {
        return;
    }
    let mut writer = TermWriter::new(builder, pools, pool, term);
    match (&term.dice, term.roll_over) {
        (Dice::Drawn { count, die }, None) => writer.initial_dice(*count, die),
        (Dice::Drawn { count, die }, Some(bound)) => writer.rounds(count.range.high, die, bound),
        (Dice::Given { entries, form }, _) => {
            for &Entry { value, exists } in entries {
                writer.pass(0, PassingDie { form: *form, ..PassingDie::drawn(value, exists) });
            }
        }
    }
    for (index, stage) in term.stages.iter().enumerate() {
        if let Stage::Ranked(ranked) = stage {
            writer.release(index, ranked);
        }
        if let (Stage::Explode(explosion), Some(_)) = (stage, writer.debts[index]) {
            writer.extra_dice(index, explosion);
        }
    }
}

impl<'a> TermWriter<'a> {
    fn new(
        builder: &'a mut Builder,
        pools: &'a mut Pools,
        pool: usize,
        term: &'a TermPlan,
    ) -> Self {
        let is_only_summed = pools.only_sum(pool).is_some();
        let debt = |(index, stage): (usize, &Stage)| {
            let Stage::Explode(explosion) = stage else { return None };
            // If the faces only go to a sum, it does not matter which die they are added to.
            let is_last = index + 1 == term.stages.len();
            let may_add_dice = explosion.compound.is_none() || (is_last && is_only_summed);
            let bound = explosion.term_bound.filter(|_| may_add_dice && explosion.max_dice > 1)?;
            // An extra die pays for itself before it earns another, so the debt never grows.
            let range = Range::new(0, explosion.max_dice);
            let owed = Running::new(builder, Bounded::ZERO, range, Form::Integer);
            Some(Debt { owed, bound, form: Form::Integer })
        };
        let debts = term.stages.iter().enumerate().map(debt).collect();
        let sides = match term.die {
            FaceValues::UpTo(sides) => Some(builder.sides_in_every_lane(sides)),
            FaceValues::Span(_)
            | FaceValues::TwoSpans(..)
            | FaceValues::List(_)
            | FaceValues::Runs(_) => None,
        };
        let earlier = vec![Vec::new(); term.stages.len()];
        let waiting = vec![Vec::new(); term.stages.len()];
        let quota = |stage: &Stage| {
            let Stage::Picked(Picked { quota: Some(quota), .. }) = *stage else { return None };
            Some(builder.variable(quota, Range::only(0), Form::Integer))
        };
        let quotas = term.stages.iter().map(quota).collect();
        Self { builder, pools, pool, term, debts, earlier, waiting, quotas, sides, all_equal: None }
    }

    pub fn draw(&mut self, die: &FaceValues) -> Bounded {
        match self.sides {
            Some(sides) => self.builder.draw(&FaceValues::UpTo(sides)),
            None => self.builder.draw(die),
        }
    }

    /// Gets ready for a loop that passes dice on.
    pub fn store(&mut self) {
        self.pools.store(self.builder, self.pool);
        let debts = self.debts.iter_mut().flatten().map(|debt| &mut debt.owed);
        debts.chain(&mut self.all_equal).for_each(|running| running.store(self.builder));
    }

    /// Whether to write out this many dice one by one.
    fn unrolls(&self, dice: i64) -> bool {
        let steps_each = 1 + 2 * self.pools.sink_count(self.pool) + 8 * self.term.stages.len();
        (dice as u64).saturating_mul(steps_each as u64) <= MAX_UNROLLED_STEPS as u64
    }

    /// Calls `each` to emit the steps of so many dice. It is told which lanes have the die.
    fn for_each_die(&mut self, count: Bounded, each: &mut dyn FnMut(&mut Self, Bounded)) {
        // These compare each die with the steps of the others.
        let compares_dice = |stage: &Stage| matches!(stage, Stage::Unique(_) | Stage::Ranked(_));
        let must_unroll = self.term.stages.iter().any(compares_dice);
        let Range { low, high } = count.range;
        if must_unroll || (high - low <= MAX_MASKED_DICE && self.unrolls(high)) {
            for before in (0..high).map(Bounded::constant) {
                let exists = self.builder.compare(count, Compare::Greater, before);
                each(self, exists);
            }
        } else if low > 0 && low < high {
            self.for_each_die(Bounded::constant(low), each);
            let rest = self.builder.sub(count, Bounded::constant(low));
            self.loop_over_dice(rest, each);
        } else {
            self.loop_over_dice(count, each);
        }
    }

    fn loop_over_dice(&mut self, count: Bounded, each: &mut dyn FnMut(&mut Self, Bounded)) {
        self.store();
        let turns = self.builder.begin_counted(count);
        each(self, turns.has_turn(self.builder));
        self.builder.end_counted(turns);
    }

    fn initial_dice(&mut self, count: Bounded, die: &FaceValues) {
        self.for_each_die(count, &mut |this, exists| {
            let face = this.draw(die);
            this.pass(0, PassingDie::drawn(face, exists));
        });
    }

    /// Draws the dice of a roll-over, and all of them again in the lanes where they came up equal.
    fn rounds(&mut self, dice: i64, die: &FaceValues, bound: LoopBound) {
        let all_equal = self.round(dice, die, Bounded::ONE);
        self.store();
        let open = self.builder.begin_while(all_equal, bound);
        let all_equal = self.round(dice, die, self.builder.live);
        self.builder.end_while(open, all_equal);
    }

    /// Gives 1 in the lanes that have this round, and whose faces are all equal.
    fn round(&mut self, dice: i64, die: &FaceValues, exists: Bounded) -> Bounded {
        let first = self.draw(die);
        self.pass(0, PassingDie::drawn(first, exists));
        self.all_equal = Some(Running::new(self.builder, exists, Range::BOOLEAN, Form::Integer));
        self.for_each_die(Bounded::constant(dice - 1), &mut |this, _| {
            let face = this.draw(die);
            let is_equal = this.builder.compare(face, Compare::Equal, first);
            if let Some(all_equal) = &mut this.all_equal {
                let still = this.builder.only_where(all_equal.value, is_equal);
                all_equal.set(this.builder, still);
            }
            this.pass(0, PassingDie::drawn(face, exists));
        });
        self.all_equal.take().expect("it was set above").value
    }

    /// Draws the dice that the explosion at stage `index` has earned, one a lane in each turn.
    fn extra_dice(&mut self, index: usize, explosion: &Explosion) {
        let Debt { owed, bound, form } = self.debts[index].take().expect("the caller has looked");
        self.store();
        let count = self.builder.only_where(self.builder.live, owed.value);
        let owed = self.builder.variable(count, owed.variable.range, Form::Integer);
        let is_owed = self.builder.compare(owed, Compare::Greater, Bounded::ZERO);
        let open = self.builder.begin_while(is_owed, bound);
        let (shown, test) = (self.extra_die(index, explosion, form), explosion.extra.test);
        let ends = self.builder.compare(shown, test.compare.opposite(), test.against);
        let paid = self.builder.only_where(self.builder.live, ends);
        let left = self.builder.binary_within(Binary::Subtract, owed, paid, owed.range);
        self.builder.assign(owed, left);
        let is_owed = self.builder.compare(owed, Compare::Greater, Bounded::ZERO);
        self.builder.end_while(open, is_owed);
    }
}
