//! Fuses a `roll` and the modifiers that act die by die into one kernel, and bounds what it gives.
//!
//! A chain rarer than 2^-128 is taken to be impossible. That is what gives `d6!` a range.

#![deny(clippy::wildcard_enum_match_arm)]

use super::builder::Val;
use super::faces::{FaceMap, Values};
use super::range::Range;
use super::{Operand, Unsupported};
use crate::Limits;
use crate::arithmetic::Binary;
use crate::rules::{ArgRole, Band, Die, Explode, Modifier, Redraw};
use crate::word::Word;

/// ln(2^128)
const IMPOSSIBLE: f64 = 128.0 * std::f64::consts::LN_2;

/// The most dice that the kernel for `unique` compares with each other.
const MOST_UNIQUE: i64 = 32;

/// Draws dice, passes each through the stages, and feeds it to its pool.
#[derive(Debug)]
pub(in crate::batch) struct Term {
    pub count: Operand,
    pub most: i64,
    /// The die of the initial draws: smaller than `die` if a reroll has been folded into it.
    pub first: FaceMap,
    pub die: FaceMap,
    /// Sides that differ from lane to lane, in place of the two maps.
    pub sides: Option<Operand>,
    pub stages: Vec<Stage>,
    pub roll_over: Option<Chain>,
    pub at: usize,
}

/// How far a loop may go.
#[derive(Debug, Clone, Copy)]
pub(in crate::batch) struct Chain {
    pub turns: u32,
    /// Whether it just stops after that many turns. Otherwise getting there is "impossible".
    pub capped: bool,
}

#[derive(Debug, Clone)]
pub(in crate::batch) struct Reroll {
    pub band: Band,
    pub chain: Chain,
    pub die: FaceMap,
}

#[derive(Debug, Clone)]
pub(in crate::batch) enum Stage {
    Clamp(Range),
    Reroll(Reroll),
    Unique {
        band: Band,
        chain: Chain,
    },
    /// Adds extra dice. Its chain bounds those of the whole term, which are drawn together.
    Explode {
        band: Band,
        chain: Chain,
        penetrate: bool,
        reroll: Option<Reroll>,
    },
    /// Adds extra faces to the die. Where the cap is out of reach, `pooled` bounds them as above.
    Compound {
        band: Band,
        chain: Chain,
        penetrate: bool,
        reroll: Option<Reroll>,
        pooled: Option<Chain>,
    },
    Implode {
        band: Band,
        chain: Chain,
    },
}

/// A term, with bounds on one trial of it.
pub(super) struct Fused {
    pub term: Term,
    pub values: Range,
    /// Everything that a lane holds along the way.
    pub passing: Range,
    pub dice: Range,
    /// Whether it can give more dice than its count.
    pub grows: bool,
    /// At least what the scalar VM would count.
    pub work: f64,
    faces: Values,
}

impl Fused {
    pub fn new(count: Val, die: &Die, sides: Option<Val>, at: usize) -> Self {
        let faces = match die.listed_values() {
            Some(list) => Values::List(list),
            None => Values::Span(Range::new(1, sides.map_or(1, |sides| sides.range.high))),
        };
        let (die, values) = faces.without(Band::EMPTY);
        let term = Term {
            count: count.operand,
            most: count.range.high,
            first: die.clone(),
            sides: sides.filter(|sides| sides.known().is_none()).map(|sides| sides.operand),
            stages: Vec::new(),
            roll_over: None,
            at,
            die,
        };
        let passing = values.union(count.range).union(Range::only(term.die.len.into()));
        Self {
            work: term.most as f64,
            term,
            values,
            passing,
            dice: count.range,
            grows: false,
            faces,
        }
    }

    /// Takes in the next modifier, or returns `false` if that is no part of the kernel.
    pub fn absorb(
        &mut self,
        modifier: Modifier<Val>,
        limits: &Limits,
    ) -> Result<bool, Unsupported> {
        if modifier.draws() {
            self.require_fixed_sides()?;
        }
        // A kernel is made for fixed numbers.
        let known = |value: Val| value.known().ok_or(Unsupported::VaryingModifier);
        let fixed = |value: Val, role: ArgRole| {
            role.check(known(value)?, limits).map_err(|_| Unsupported::NearLimit)
        };
        match modifier {
            Modifier::Min(floor) => self.clamp(Range::new(known(floor)?, i64::MAX)),
            Modifier::Max(ceiling) => self.clamp(Range::new(i64::MIN, known(ceiling)?)),
            Modifier::Reroll(rule) => self.reroll(rule.try_map(fixed)?.band_and_cap()),
            Modifier::Unique(rule) => self.unique(rule.try_map(fixed)?.band_and_cap())?,
            Modifier::Implode(rule) => self.implode(rule.try_map(fixed)?.band_and_cap())?,
            Modifier::Explode(rule) => self.explode(rule.try_map(fixed)?)?,
            Modifier::Critical(..) | Modifier::Sort(_) => {}
            Modifier::Widen | Modifier::Adjust(..) | Modifier::Select(_) | Modifier::Target(_) => {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Accounts for one more instruction that goes through all the dice.
    pub fn visit_dice(&mut self) {
        self.passing = self.passing.union(self.values).union(self.dice);
        self.work += self.dice.high as f64;
    }

    fn require_fixed_sides(&self) -> Result<(), Unsupported> {
        if self.term.sides.is_some() { Err(Unsupported::VaryingModifier) } else { Ok(()) }
    }

    fn has(&self, wanted: impl Fn(&Stage) -> bool) -> bool {
        self.term.stages.iter().any(wanted)
    }

    fn spend_per_die(&mut self, draws: f64) {
        self.work += self.dice.high as f64 * draws;
    }

    fn clamp(&mut self, to: Range) {
        let Range { low, high } = self.values;
        self.values = Range::new(low.clamp(to.low, to.high), high.clamp(to.low, to.high));
        self.term.stages.push(Stage::Clamp(self.values));
    }

    /// The reroll, and the range of what it draws. With the cap out of reach, rerolling until the
    /// face is acceptable is one draw from the acceptable faces.
    fn plan_reroll(&self, (band, cap): (Band, u32)) -> (Reroll, Range, u32) {
        let chain = Chain::new(self.faces.chance(band, Band::EMPTY), cap);
        let (die, range) = self.faces.without(if chain.capped { Band::EMPTY } else { band });
        let turns = if chain.capped { chain.turns } else { 1 };
        (Reroll { band, chain: Chain { turns, capped: true }, die }, range, chain.turns)
    }

    fn reroll(&mut self, rule: (Band, u32)) {
        let (reroll, drawn, draws) = self.plan_reroll(rule);
        self.spend_per_die(draws.into());
        let shrunk = reroll.die != self.term.die;
        let first = self.term.stages.is_empty() && self.term.first == self.term.die;
        if shrunk && first && self.term.roll_over.is_none() {
            (self.term.first, self.values) = (reroll.die, drawn);
        } else {
            self.values = self.values.union(drawn);
            self.term.stages.push(Stage::Reroll(reroll));
        }
    }

    fn unique(&mut self, (band, cap): (Band, u32)) -> Result<(), Unsupported> {
        let again = self.has(|stage| matches!(stage, Stage::Unique { .. }));
        if again || self.grows || self.dice.high > MOST_UNIQUE {
            return Err(Unsupported::Combination);
        }
        let clash = (self.dice.high - 1).max(0) as f64 * self.faces.peak_chance();
        let chain = Chain::new(clash, cap);
        self.spend_per_die(chain.turns.into());
        self.values = self.values.union(self.faces.range());
        self.term.stages.push(Stage::Unique { band, chain });
        Ok(())
    }

    fn implode(&mut self, (band, cap): (Band, u32)) -> Result<(), Unsupported> {
        // The kernel knows which dice compounded only in the very next stage.
        let before = match &self.term.stages[..] {
            [before @ .., Stage::Compound { .. }] | before => before,
        };
        if before.iter().any(Stage::is_explosion) {
            return Err(Unsupported::Combination);
        }
        let chain = Chain::new(self.faces.chance(band, Band::EMPTY), cap);
        self.spend_per_die(chain.turns.into());
        self.accumulate(Binary::Subtract, self.faces.range(), chain)?;
        self.term.stages.push(Stage::Implode { band, chain });
        Ok(())
    }

    fn explode(&mut self, rule: Explode<Word>) -> Result<(), Unsupported> {
        let (band, cap) = rule.redraw.band_and_cap();
        let reroll = rule.reroll.map(Redraw::band_and_cap);
        if self.has(Stage::is_explosion) {
            return Err(Unsupported::Combination);
        }
        let chance = self.chance_after_reroll(band, reroll);
        let chain = Chain::new(chance, cap);
        let pooled = (!chain.capped).then(|| chain.pooled(chance, self.dice.high));
        let (reroll, rerolls) = match reroll.map(|reroll| self.plan_reroll(reroll)) {
            Some((reroll, _, draws)) => (Some(reroll), draws),
            None => (None, 0),
        };
        let extra_faces =
            pooled.map_or(self.dice.high as f64 * f64::from(cap), |all| all.turns.into());
        self.work += extra_faces * f64::from(1 + rerolls);
        let penetrate = rule.penetrate;
        let worth = self.faces.range().binary(Binary::Subtract, Range::only(penetrate.into()));
        let worth = worth.ok_or(Unsupported::NearLimit)?;
        let stage = if rule.compound {
            self.accumulate(Binary::Add, worth, chain)?;
            self.passing =
                self.passing.union(Range::only(pooled.map_or(0, |all| all.turns.into())));
            Stage::Compound { band, chain, penetrate, reroll, pooled }
        } else {
            let chain = pooled.ok_or(Unsupported::ReachesCap)?;
            self.values = self.values.union(worth);
            self.dice.high += i64::from(chain.turns);
            self.grows = true;
            Stage::Explode { band, chain, penetrate, reroll }
        };
        self.term.stages.push(stage);
        Ok(())
    }

    fn chance_after_reroll(&self, band: Band, reroll: Option<(Band, u32)>) -> f64 {
        let plain = self.faces.chance(band, Band::EMPTY);
        let Some((rejected, cap)) = reroll else { return plain };
        let accepted = self.faces.chance(band, rejected);
        let again = self.faces.chance(rejected, Band::EMPTY);
        (0..cap.min(1 << 16)).fold(plain, |later, _| accepted + again * later)
    }

    fn accumulate(&mut self, op: Binary, face: Range, chain: Chain) -> Result<(), Unsupported> {
        let extra = face.sum_of(Range::new(0, chain.turns.into()));
        self.values =
            extra.and_then(|e| self.values.binary(op, e)).ok_or(Unsupported::NearLimit)?;
        Ok(())
    }

    pub fn roll_over(&mut self, cap: u32) -> Result<(), Unsupported> {
        self.require_fixed_sides()?;
        if self.dice.low != self.dice.high {
            return Err(Unsupported::VaryingModifier);
        }
        if self.dice.high >= 2 {
            let others = (self.dice.high - 1) as f64;
            let chain = Chain::new(libm::pow(self.faces.peak_chance(), others), cap);
            self.dice.high *= 1 + i64::from(chain.turns);
            self.grows = true;
            self.term.roll_over = Some(chain);
        }
        Ok(())
    }
}

impl Stage {
    fn is_explosion(&self) -> bool {
        matches!(self, Self::Explode { .. } | Self::Compound { .. })
    }
}

impl Chain {
    /// For a loop that goes on with this chance after each draw.
    fn new(chance: f64, cap: u32) -> Self {
        let turns =
            if chance < 1.0 { (IMPOSSIBLE / -libm::log(chance)).ceil() + 1.0 } else { f64::MAX };
        Self { turns: turns.min(cap.into()) as u32, capped: turns >= f64::from(cap) }
    }

    /// For the turns of `chains` such loops together, by Hoeffding's inequality: the draws that
    /// end a chain are binomial, and `chains` of them are needed.
    fn pooled(self, chance: f64, chains: i64) -> Self {
        let (ends, chains, slack) = (1.0 - chance, chains as f64, (IMPOSSIBLE / 2.0).sqrt());
        let root = (slack + (slack * slack + 4.0 * ends * chains).sqrt()) / (2.0 * ends);
        Self {
            turns: (root * root).ceil().min(chains * f64::from(self.turns)) as u32,
            capped: false,
        }
    }
}
