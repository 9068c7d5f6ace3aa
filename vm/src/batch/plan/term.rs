//! Fuses a `roll` with the modifiers that act on one die at a time, and bounds what they give.
//!
//! The scalar VM applies each modifier to the whole pool. The batch VM takes each die through all
//! the modifiers, as *stages*, before it draws the next. The faces are independent, so both orders
//! give the same distribution. Fusing stops at the first modifier that needs the whole pool. Take
//! `5d10!!kh3`:
//!
//! ```text
//! modifier   stage added              range of one die
//! 5d10                                1..=10
//! !!         compound =10, bound 40   1..=410    at most 40 extra faces; see `loop_bound`
//! kh3        none, so fusing stops               the pool's sinks answer this
//! ```
//!
//! A reroll that comes first, and cannot reach its cap, needs no stage at all: `4d6r1` draws four
//! dice with the faces 2 to 6.
//!
//! Stages may repeat and come in any order, but these lists are refused:
//! - a second explosion, because a lane has only one count of the extra dice that it is owed;
//! - an implosion after an explosion, unless it directly follows a compounding one, because the
//!   runner remembers for only one stage which dice exploded;
//! - a second `unique`, or one after extra dice, because the runner keeps one short list of the
//!   dice to the left, and draws extra dice out of their order.

use super::builder::Bounded;
use super::faces::FaceValues;
use super::loop_bound::LoopBound;
use super::pool::PoolSize;
use super::range::Range;
use super::step::{RerollPlan, Stage, TermPlan};
use super::work::Work;
use super::{Planned, Unsupported};
use crate::Limits;
use crate::arithmetic::Binary;
use crate::rules::{ArgRole, Band, Die, Explode, Modifier, Redraw};
use crate::word::Word;

/// The most dice that the stage for `unique` compares with each other.
const MAX_UNIQUE_DICE: i64 = 32;

/// A [`TermPlan`] that is being built, with bounds on one trial of it.
pub(super) struct TermBuilder {
    pub plan: TermPlan,
    /// The range of one die after the stages so far.
    pub values: Range,
    /// Covers every value and counter that a lane holds while it rolls the term.
    pub intermediates: Range,
    pub size: PoolSize,
    pub work: Work,
    faces: FaceValues,
}

/// A reroll as the runner does it, and what the planner knows about it.
struct BoundedReroll {
    plan: RerollPlan,
    /// The range of the faces that it draws.
    faces: Range,
    /// The most faces that the scalar VM would draw for one die.
    scalar_draws: u32,
}

impl TermBuilder {
    /// `sides` is given for a numbered die.
    pub fn new(count: Bounded, die: &Die, sides: Option<Bounded>, at: usize) -> Self {
        let faces = match die.listed_values() {
            Some(list) => FaceValues::List(list),
            None => FaceValues::Span(Range::new(1, sides.map_or(1, |sides| sides.range.high))),
        };
        let (die, values) = faces.without(Band::EMPTY);
        let intermediates = values.union(count.range).union(Range::only(die.len.into()));
        let plan = TermPlan {
            count: count.arg,
            max_count: count.range.high,
            initial_die: die.clone(),
            die,
            varying_sides: sides.filter(|sides| sides.known().is_none()).map(|sides| sides.arg),
            stages: Vec::new(),
            roll_over: None,
            at,
        };
        let work = Work::steps(plan.max_count);
        Self { plan, values, intermediates, size: PoolSize::Given(count), work, faces }
    }

    /// Takes in the next modifier. Returns `false` if it does not act on one die at a time.
    pub fn absorb(&mut self, modifier: Modifier<Bounded>, limits: &Limits) -> Planned<bool> {
        if modifier.draws() {
            self.require_fixed_sides()?;
        }
        // A stage has the same numbers in every lane. If one of them is out of range, the scalar VM
        // is left to report that.
        let known = |value: Bounded| value.known().ok_or(Unsupported::VaryingModifier);
        let checked = |value: Bounded, role: ArgRole| {
            role.check(known(value)?, limits).map_err(|_| Unsupported::NearLimit)
        };
        match modifier {
            Modifier::Min(floor) => self.clamp(Range::new(known(floor)?, Word::MAX)),
            Modifier::Max(ceiling) => self.clamp(Range::new(Word::MIN, known(ceiling)?)),
            Modifier::Reroll(rule) => self.reroll(rule.try_map(checked)?),
            Modifier::Unique(rule) => self.unique(rule.try_map(checked)?)?,
            Modifier::Implode(rule) => self.implode(rule.try_map(checked)?)?,
            Modifier::Explode(rule) => self.explode(rule.try_map(checked)?)?,
            // These change only how a roll is shown.
            Modifier::Critical(..) | Modifier::Sort(_) => {}
            Modifier::Widen | Modifier::Adjust(..) | Modifier::Select(_) | Modifier::Target(_) => {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Makes the term roll all its dice again while they come up equal, at most `cap` times.
    pub fn roll_over(&mut self, cap: u32) -> Planned {
        self.require_fixed_sides()?;
        let Range { low, high: dice } = self.size.range();
        if low != dice {
            return Err(Unsupported::VaryingModifier);
        }
        if dice >= 2 {
            let all_equal = libm::pow(self.faces.peak_chance(), (dice - 1) as f64);
            let bound = LoopBound::new(all_equal, cap);
            self.add_dice(dice * i64::from(bound.max_turns));
            self.plan.roll_over = Some(bound);
        }
        Ok(())
    }

    /// Follows each instruction that was taken in. The scalar VM would have visited every die.
    pub fn end_instruction(&mut self) {
        self.intermediates = self.intermediates.union(self.values).union(self.size.range());
        self.spend_per_die(1);
    }

    pub fn max_dice(&self) -> i64 {
        self.size.range().high
    }

    /// Allows for up to this many more dice.
    fn add_dice(&mut self, extra: i64) {
        let Range { low, high } = self.size.range();
        self.size = PoolSize::Counted(Range::new(low, high + extra));
    }

    fn spend_per_die(&mut self, steps: u32) {
        self.work += Work::steps(self.max_dice()) * f64::from(steps);
    }

    fn require_fixed_sides(&self) -> Planned {
        match self.plan.varying_sides {
            Some(_) => Err(Unsupported::VaryingModifier),
            None => Ok(()),
        }
    }

    fn clamp(&mut self, to: Range) {
        let Range { low, high } = self.values;
        self.values = Range::new(low.clamp(to.low, to.high), high.clamp(to.low, to.high));
        // Clamping to the new range does the same as clamping to `to`, and its ends fit in a lane.
        self.plan.stages.push(Stage::Clamp(self.values));
    }

    fn plan_reroll(&self, rule: Redraw<Word>) -> BoundedReroll {
        let (band, cap) = rule.band_and_cap();
        let scalar = LoopBound::new(self.faces.chance(band), cap);
        // With the cap out of reach, rerolling until a face is acceptable is the same as drawing
        // once from the acceptable faces.
        let (left_out, max_turns) =
            if scalar.is_cap { (Band::EMPTY, scalar.max_turns) } else { (band, 1) };
        let (die, faces) = self.faces.without(left_out);
        let plan = RerollPlan { band, bound: LoopBound { max_turns, is_cap: true }, die };
        BoundedReroll { plan, faces, scalar_draws: scalar.max_turns }
    }

    fn reroll(&mut self, rule: Redraw<Word>) {
        let reroll = self.plan_reroll(rule);
        self.spend_per_die(reroll.scalar_draws);
        let plan = &mut self.plan;
        let has_fewer_faces = reroll.plan.die != plan.die;
        let comes_first = plan.stages.is_empty() && plan.initial_die == plan.die;
        // A roll-over compares the faces as they first fell, so it needs the whole die.
        if has_fewer_faces && comes_first && plan.roll_over.is_none() {
            plan.initial_die = reroll.plan.die;
            self.values = reroll.faces;
        } else {
            plan.stages.push(Stage::Reroll(reroll.plan));
            self.values = self.values.union(reroll.faces);
        }
    }

    fn unique(&mut self, rule: Redraw<Word>) -> Planned {
        let is_second = self.plan.stages.iter().any(|stage| matches!(stage, Stage::Unique { .. }));
        let has_extra_dice = matches!(self.size, PoolSize::Counted(_));
        if is_second || has_extra_dice || self.max_dice() > MAX_UNIQUE_DICE {
            return Err(Unsupported::Combination);
        }
        let (band, cap) = rule.band_and_cap();
        let dice_to_the_left = (self.max_dice() - 1).max(0);
        let bound = LoopBound::new(dice_to_the_left as f64 * self.faces.peak_chance(), cap);
        self.spend_per_die(bound.max_turns);
        self.values = self.values.union(self.faces.range());
        self.plan.stages.push(Stage::Unique { band, bound });
        Ok(())
    }

    fn implode(&mut self, rule: Redraw<Word>) -> Planned {
        let forgotten_stages = match &self.plan.stages[..] {
            [before @ .., Stage::Compound { .. }] => before,
            all => all,
        };
        if forgotten_stages.iter().any(Stage::is_explosion) {
            return Err(Unsupported::Combination);
        }
        let (band, cap) = rule.band_and_cap();
        let bound = LoopBound::new(self.faces.chance(band), cap);
        self.spend_per_die(bound.max_turns);
        self.accumulate(Binary::Subtract, self.faces.range(), bound)?;
        self.plan.stages.push(Stage::Implode { band, bound });
        Ok(())
    }

    fn explode(&mut self, rule: Explode<Word>) -> Planned {
        if self.plan.stages.iter().any(Stage::is_explosion) {
            return Err(Unsupported::Combination);
        }
        let (band, cap) = rule.redraw.band_and_cap();
        let chance = self.chance_after_reroll(band, rule.reroll);
        let bound = LoopBound::new(chance, cap);
        let term_bound = bound.together(chance, self.max_dice());
        let reroll = rule.reroll.map(|reroll| self.plan_reroll(reroll));

        let extra_faces = match term_bound {
            Some(bound) => Work::steps(bound.max_turns.into()),
            None => Work::steps(self.max_dice()) * f64::from(cap),
        };
        let rerolls = reroll.as_ref().map_or(0, |reroll| reroll.scalar_draws);
        self.work += extra_faces * (1.0 + f64::from(rerolls));

        let (penetrate, reroll) = (rule.penetrate, reroll.map(|reroll| reroll.plan));
        let worth = self.faces.range().binary(Binary::Subtract, Range::only(penetrate.into()));
        let worth = worth.ok_or(Unsupported::NearLimit)?;
        let stage = if rule.compound {
            self.accumulate(Binary::Add, worth, bound)?;
            if let Some(bound) = term_bound {
                // `simplify` may turn the extra faces into extra dice, which a lane has to count.
                self.intermediates = self.intermediates.union(Range::only(bound.max_turns.into()));
            }
            Stage::Compound { band, bound, penetrate, reroll, term_bound }
        } else {
            // The runner does not know which die an extra one came from, so it cannot apply a cap.
            let bound = term_bound.ok_or(Unsupported::ReachesCap)?;
            self.values = self.values.union(worth);
            self.add_dice(bound.max_turns.into());
            Stage::Explode { band, bound, penetrate, reroll }
        };
        self.plan.stages.push(stage);
        Ok(())
    }

    /// The chance that an extra face is in the band, once it has had its reroll.
    fn chance_after_reroll(&self, band: Band, reroll: Option<Redraw<Word>>) -> f64 {
        /// Keeps planning quick when a host allows a huge cap.
        const MAX_REROLLS: u32 = 1 << 16;
        let on_last_draw = self.faces.chance(band);
        let Some(reroll) = reroll else { return on_last_draw };
        let (rejected, cap) = reroll.band_and_cap();
        let accepted = self.faces.chance_except(band, rejected);
        let again = self.faces.chance(rejected);
        // This works back from the last draw, which stands whatever it shows.
        (0..cap.min(MAX_REROLLS)).fold(on_last_draw, |later, _| accepted + again * later)
    }

    /// Widens the range of a die by the faces that a loop adds to it, or subtracts from it.
    fn accumulate(&mut self, op: Binary, face: Range, bound: LoopBound) -> Planned {
        let extra = face.sum_of(Range::new(0, bound.max_turns.into()));
        let values = extra.and_then(|extra| self.values.binary(op, extra));
        self.values = values.ok_or(Unsupported::NearLimit)?;
        Ok(())
    }
}
