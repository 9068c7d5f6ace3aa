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
//! dice with the faces 2 to 6. A redraw that follows a keep starts a second term, whose dice are the
//! kept entries of the first.
//!
//! Stages may repeat and come in any order, except that `unique` needs the dice in their true order.
//! So it is refused after extra dice, which are drawn last, and on kept entries, which are sorted.
//! A pick by rank is the one stage that holds each die back until all the others have come.

mod picks;

use super::builder::Builder;
use super::contents::{Change, Contents};
use super::faces::{FaceValues, fixed_band};
use super::kept::Entry;
use super::loop_bound::LoopBound;
use super::pool::PoolSize;
use super::range::Range;
use super::term_plan::{Dice, Explosion, Picked, Redraws, Reroll, Stage, TermPlan};
use super::value::{Bounded, Form};
use super::work::Work;
use super::{Planned, Unsupported};
use crate::Limits;
use crate::arithmetic::{Binary, Unary};
use crate::rules::{Band, Explode, Modifier, Redraw, Selector, Test};

/// The most dice that the stage for `unique` compares with each other.
const MAX_UNIQUE_DICE: i64 = 32;

/// Each explosion that adds dice can double the steps of the stages after it.
const MAX_EXPLOSIONS: usize = 3;

/// Every integer up to this is a real too.
const MAX_EXACT_REAL: u64 = 1 << f64::MANTISSA_DIGITS;

/// A [`TermPlan`] that is being built, with bounds on one trial of it.
pub(super) struct TermBuilder {
    pub plan: TermPlan,
    /// What the pool holds after the stages so far.
    pub contents: Contents,
    pub size: PoolSize,
    pub work: Work,
    /// The picks that wait for their act.
    picks: Vec<Selector<Bounded>>,
}

/// A [`Redraw`] whose cap is a number.
#[derive(Clone, Copy)]
struct CappedRedraw {
    test: Test<Bounded>,
    cap: u32,
}

impl TermBuilder {
    /// A term that draws its dice.
    pub fn drawing(builder: &Builder, count: Bounded, die: FaceValues) -> Self {
        let contents = Contents::new(die.range(), Form::Integer);
        let dice = Dice::Drawn { count, die: die.clone() };
        let mut term = Self::new(builder, dice, die, contents, count);
        term.spend_per_die(1);
        term
    }

    /// A term whose dice are `size` entries that already have their values.
    pub fn given(
        builder: &Builder,
        entries: Vec<Entry>,
        size: Bounded,
        contents: Contents,
        die: FaceValues,
    ) -> Self {
        let operands: Vec<_> =
            entries.iter().flat_map(|entry| [entry.value, entry.exists]).collect();
        let dice = Dice::Given { entries, form: contents.form };
        let mut term = Self::new(builder, dice, die, contents, size);
        term.plan.operands.extend(operands);
        term
    }

    fn new(
        builder: &Builder,
        dice: Dice,
        die: FaceValues,
        contents: Contents,
        size: Bounded,
    ) -> Self {
        let (live, at) = (builder.live, builder.at);
        let mut operands = vec![live, size];
        if let FaceValues::UpTo(sides) = die {
            operands.push(sides);
        }
        let plan = TermPlan { dice, die, stages: Vec::new(), roll_over: None, live, at, operands };
        Self { plan, contents, size: PoolSize::Given(size), work: Work::ZERO, picks: Vec::new() }
    }

    /// Takes in the next modifier. Returns `false` if it does not act on one die at a time.
    pub fn absorb(&mut self, modifier: Modifier<Bounded>, limits: &Limits) -> Planned<bool> {
        let is_inexact = self.plan.die.range().magnitude() > MAX_EXACT_REAL;
        if modifier.draws() && self.contents.form.is_real() && is_inexact {
            return Err(Unsupported::NearLimit);
        }
        let capped = |rule: Redraw<Bounded>| {
            let cap = rule.cap.known().ok_or(Unsupported::VaryingLoop)?;
            // The scalar VM is left to report a cap that is out of range.
            let cap = limits.check_cap(cap).map_err(|_| Unsupported::NearLimit)?;
            Ok(CappedRedraw { test: rule.test, cap })
        };
        match modifier {
            Modifier::Widen | Modifier::Min(_) | Modifier::Max(_) | Modifier::Adjust(..) => {
                let change = Change::of(modifier).expect("these change values");
                self.contents = self.contents.changed(change).ok_or(Unsupported::NearLimit)?;
                self.plan.stages.push(Stage::Change(change));
            }
            Modifier::Reroll(rule) => self.reroll(capped(rule)?)?,
            Modifier::Unique(rule) => self.unique(capped(rule)?)?,
            Modifier::Implode(rule) => self.implode(capped(rule)?)?,
            Modifier::Explode(rule) => {
                self.explode(rule, capped(rule.redraw)?, rule.reroll.map(capped).transpose()?)?
            }
            Modifier::Pick(selector) => self.picks.push(selector),
            Modifier::Act(act) => self.act(act)?,
            Modifier::Quota(rule) => {
                self.quota(capped(rule.redraw)?, rule.draws, rule.adds_dice)?
            }
            Modifier::Sort(_) => self.contents.sort(),
            // It changes only how a roll is shown.
            Modifier::Critical(..) => {}
            Modifier::Select(_) | Modifier::Target(_) => return Ok(false),
        }
        modifier.for_each_arg(|arg, _| self.plan.operands.push(arg));
        Ok(true)
    }

    /// Makes the term roll all its dice again while they come up equal, at most `cap` times.
    pub fn roll_over(&mut self, cap: u32) -> Planned {
        let dice = self.size.range().single().ok_or(Unsupported::VaryingLoop)?;
        if dice >= 2 {
            let all_equal = libm::pow(self.plan.die.peak_chance(), (dice - 1) as f64);
            let bound = LoopBound::new(all_equal, cap);
            self.add_dice(dice * i64::from(bound.max_turns));
            self.plan.roll_over = Some(bound);
        }
        Ok(())
    }

    /// Follows each instruction that was taken in. The scalar VM would have visited every die.
    pub fn end_instruction(&mut self, limits: &Limits) -> Planned {
        let dice = self.max_dice() + self.contents.max_forgotten;
        self.work += Work::steps(dice);
        limits.check_count(dice).map(drop).map_err(|_| Unsupported::NearLimit)
    }

    fn max_dice(&self) -> i64 {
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

    fn bounded_loop(&self, CappedRedraw { test, cap }: CappedRedraw) -> Redraws {
        Redraws {
            test,
            bound: LoopBound::new(self.plan.die.max_chance(test, self.contents.form), cap),
        }
    }

    /// The range that some faces have as values of these dice.
    fn as_values(&self, faces: Range) -> Planned<Range> {
        match self.contents.form {
            Form::Integer => Ok(faces),
            Form::Real { .. } => faces.unary(Unary::ToReal).ok_or(Unsupported::NearLimit),
        }
    }

    /// Allows for dice that are replaced by these faces, or added with them.
    fn admit(&mut self, faces: Range) -> Planned {
        self.contents.values = self.contents.values.union(self.as_values(faces)?);
        Ok(())
    }

    /// The reroll, and the most faces that the scalar VM would draw for one die.
    fn plan_reroll(&self, rule: CappedRedraw) -> (Reroll, u32) {
        let again = self.bounded_loop(rule);
        // With the cap out of reach, rerolling until a face is acceptable is the same as drawing
        // once from the acceptable faces.
        let acceptable = fixed_band(rule.test, self.contents.form)
            .filter(|_| !again.bound.is_cap)
            .and_then(|rejected| self.plan.die.without(rejected));
        let reroll = match acceptable {
            Some(die) => Reroll { again: Redraws { bound: LoopBound::ONCE, ..again }, die },
            None => Reroll { again, die: self.plan.die.clone() },
        };
        (reroll, again.bound.max_turns)
    }

    fn reroll(&mut self, rule: CappedRedraw) -> Planned {
        let (reroll, scalar_draws) = self.plan_reroll(rule);
        self.spend_per_die(scalar_draws);
        let TermPlan { dice, die: whole_die, stages, roll_over, .. } = &mut self.plan;
        // A roll-over compares the faces as they first fell, so it needs the whole die.
        if let (Dice::Drawn { die, .. }, [], None) = (dice, &stages[..], roll_over)
            && die == whole_die
            && reroll.die != *whole_die
        {
            self.contents.values = reroll.die.range();
            *die = reroll.die;
            return Ok(());
        }
        self.admit(reroll.die.range())?;
        self.plan.stages.push(Stage::Reroll(reroll));
        Ok(())
    }

    fn unique(&mut self, CappedRedraw { test, cap }: CappedRedraw) -> Planned {
        let has_extra_dice = matches!(self.size, PoolSize::Counted(_));
        if has_extra_dice || !self.contents.is_in_order {
            return Err(Unsupported::Combination);
        }
        if self.max_dice() > MAX_UNIQUE_DICE {
            return Err(Unsupported::TooLarge);
        }
        let dice_to_the_left = (self.max_dice() - 1).max(0);
        let bound = LoopBound::new(dice_to_the_left as f64 * self.plan.die.peak_chance(), cap);
        self.spend_per_die(bound.max_turns);
        self.admit(self.plan.die.range())?;
        self.plan.stages.push(Stage::Unique(Redraws { test, bound }));
        Ok(())
    }

    fn implode(&mut self, rule: CappedRedraw) -> Planned {
        // A sink does not say which of its entries exploded.
        if matches!(self.plan.dice, Dice::Given { .. }) && self.contents.may_have_exploded {
            return Err(Unsupported::Combination);
        }
        let extra = self.bounded_loop(rule);
        self.spend_per_die(extra.bound.max_turns);
        let negated = self.plan.die.range().unary(Unary::Negate).ok_or(Unsupported::NearLimit)?;
        let values = self.accumulate(negated, extra.bound)?;
        self.plan.stages.push(Stage::Implode { extra, values });
        Ok(())
    }

    fn allow_explosion(&self) -> Planned {
        let explodes = |stage: &&Stage| {
            matches!(stage, Stage::Explode(_) | Stage::Picked(Picked { adds_dice: true, .. }))
        };
        let explosions = self.plan.stages.iter().filter(explodes).count();
        if explosions < MAX_EXPLOSIONS { Ok(()) } else { Err(Unsupported::TooLarge) }
    }

    fn explode(
        &mut self,
        Explode { compound, penetrate, .. }: Explode<Bounded>,
        rule: CappedRedraw,
        reroll: Option<CappedRedraw>,
    ) -> Planned {
        self.allow_explosion()?;
        let (max_dice, chance) = (self.max_dice(), self.chance_after_reroll(rule.test, reroll));
        let extra = Redraws { test: rule.test, bound: LoopBound::new(chance, rule.cap) };
        let term_bound = extra.bound.together(chance, max_dice);
        let extra_faces = match term_bound {
            Some(bound) => bound.max_turns.into(),
            None => max_dice.saturating_mul(rule.cap.into()).min(i64::MAX / 4),
        };
        let (reroll, rerolls) = reroll.map(|reroll| self.plan_reroll(reroll)).unzip();
        self.work += Work::steps(extra_faces) * (1.0 + f64::from(rerolls.unwrap_or(0)));

        let worth = self.plan.die.range().binary(Binary::Subtract, Range::only(penetrate.into()));
        let worth = worth.ok_or(Unsupported::NearLimit)?;
        let compound = if compound {
            Some(self.accumulate(worth, extra.bound)?)
        } else {
            self.admit(worth)?;
            self.add_dice(extra_faces);
            None
        };
        self.contents.may_have_exploded = true;
        let explosion = Explosion { extra, compound, penetrate, reroll, max_dice, term_bound };
        self.plan.stages.push(Stage::Explode(explosion));
        Ok(())
    }

    /// The highest chance that an extra face passes the test, once it has had its reroll.
    fn chance_after_reroll(&self, test: Test<Bounded>, reroll: Option<CappedRedraw>) -> f64 {
        /// Keeps planning quick when a host allows a huge cap.
        const MAX_REROLLS: u32 = 1 << 16;
        let (die, form) = (&self.plan.die, self.contents.form);
        let on_last_draw = die.max_chance(test, form);
        let Some(reroll) = reroll else { return on_last_draw };
        let fixed_chances = || {
            let (band, rejected) = (fixed_band(test, form)?, fixed_band(reroll.test, form)?);
            die.chance_except(band, rejected).zip(die.chance_except(rejected, Band::EMPTY))
        };
        let (accepted, again) =
            fixed_chances().unwrap_or((on_last_draw, die.max_chance(reroll.test, form)));
        // This works back from the last draw, which stands whatever it shows.
        let before = |later: f64, _| (accepted + again * later).min(1.0);
        (0..reroll.cap.min(MAX_REROLLS)).fold(on_last_draw, before)
    }

    /// Widens the range of a die by the numbers that a loop adds to it, and gives that range.
    fn accumulate(&mut self, each: Range, bound: LoopBound) -> Planned<Range> {
        let turns = Range::new(0, bound.max_turns.into());
        let extra = self.as_values(each.sum_of(turns).ok_or(Unsupported::NearLimit)?)?;
        let Contents { values, form, .. } = self.contents;
        let values = match form {
            Form::Integer => values.binary(Binary::Add, extra),
            // Each turn rounds, so the range has to allow for more than the one sum here does.
            Form::Real { .. } => values.binary(Binary::AddReal, extra).and_then(Range::loosened),
        };
        self.contents.values = values.ok_or(Unsupported::NearLimit)?;
        Ok(self.contents.values)
    }
}
