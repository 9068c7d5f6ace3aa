//! The modifiers that change the values of a prepared term.
//!
//! The dice that will draw again are [marked](Marks). One loop draws for the first marked die, and
//! unmarks it once it is done, so no branch depends on a single face. Take `4d6r1` on 1, 5, 1, 4:
//!
//! ```text
//! face   the values   marked
//!        1 5 1 4      first and third
//! 1      1 5 1 4      first and third
//! 3      3 5 1 4      third
//! 6      3 5 6 4
//! ```

use rand_xoshiro::rand_core::Rng;

use super::die::RangeDie;
use super::reading::Values;
use super::term::Rolled;
use crate::rules::{Band, Explode, Redraw};
use crate::scalar::marks::Marks;
use crate::scalar::state::all_equal;
use crate::scalar::trial::is_reported;
use crate::word::Word;
use crate::{Limits, Random};

#[derive(Debug, Clone, Copy)]
pub(super) struct Stage {
    pub action: Action,
    /// How often each entry is visited: by this modifier, and by those since the stage before it.
    pub visits: u64,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    /// Brings each value within a floor and a ceiling.
    Clamp(Word, Word),
    Reroll(Again),
    /// Adds extra dice at the end, each worth its face minus a penalty, which is 1 if they
    /// penetrate and otherwise 0.
    Explode(Again, Word),
    /// Adds each extra face, minus such a penalty, to its die.
    Compound(Again, Word),
}

/// When a die draws again.
#[derive(Debug, Clone, Copy)]
pub(super) struct Again {
    band: Band,
    /// At least 1.
    cap: u32,
    /// Whether a die that stops at the cap makes the trial a capped one.
    is_reported: bool,
}

impl Action {
    pub fn reroll(rule: Redraw<Word>, limits: &Limits) -> Option<Self> {
        Again::new(rule, limits).map(Self::Reroll)
    }

    pub fn explode(rule: Explode<Word>, limits: &Limits) -> Option<Self> {
        let Explode { redraw, compound, penetrate, reroll: None } = rule else { return None };
        let action = if compound { Self::Compound } else { Self::Explode };
        Some(action(Again::new(redraw, limits)?, penetrate.into()))
    }

    /// Whether the values that it leaves depend on which die gets which face.
    pub fn depends_on_order(self) -> bool {
        match self {
            Self::Compound(..) => true,
            Self::Clamp(..) | Self::Reroll(_) | Self::Explode(..) => false,
        }
    }

    /// The most faces that it draws for one entry.
    pub fn max_draws(self) -> u64 {
        match self {
            Self::Clamp(..) => 0,
            Self::Reroll(again) | Self::Explode(again, _) | Self::Compound(again, _) => {
                again.cap.into()
            }
        }
    }
}

impl Stage {
    #[inline(always)]
    pub fn run(&self, values: &mut Vec<Word>, draw: impl FnMut() -> Word, rolled: &mut Rolled) {
        rolled.work += self.visits * values.len() as u64;
        match self.action {
            Action::Clamp(floor, ceiling) => {
                values.iter_mut().for_each(|value| *value = floor.max(*value).min(ceiling));
            }
            Action::Reroll(again) => {
                again.run(values, draw, rolled, |values, die, face| values[die] = face);
            }
            Action::Explode(again, penalty) => {
                again.run(values, draw, rolled, |values, _, face| values.push(face - penalty));
            }
            Action::Compound(again, penalty) => {
                again.run(values, draw, rolled, |values, die, face| values[die] += face - penalty);
            }
        }
    }
}

impl Again {
    fn new(rule: Redraw<Word>, limits: &Limits) -> Option<Self> {
        let (band, cap) = rule.band_and_cap();
        (cap > 0).then_some(Self { band, cap, is_reported: is_reported(cap, limits) })
    }

    /// Gives each face that is drawn to `apply`, with the index of its die.
    #[inline(always)]
    fn run(
        self,
        values: &mut Vec<Word>,
        mut draw: impl FnMut() -> Word,
        rolled: &mut Rolled,
        apply: impl Fn(&mut Vec<Word>, usize, Word),
    ) {
        let (mut marks, mut drawn) = (Marks::new(values.len()), 0);
        while let Some(die) = marks.first(|die| self.band.contains(values[die])) {
            let face = draw();
            apply(values, die, face);
            rolled.work += 1;
            marks.clear_first(self.is_done(face, &mut drawn, &mut rolled.capped));
        }
    }

    /// Whether this face is the last of its die. If so, `drawn`, which counts them, becomes 0.
    #[inline(always)]
    fn is_done(self, face: Word, drawn: &mut u32, capped: &mut bool) -> bool {
        let (wants_more, at_cap) = (self.band.contains(face), *drawn + 1 == self.cap);
        let is_done = !wants_more | at_cap;
        *capped |= wants_more & at_cap & self.is_reported;
        *drawn = (*drawn + 1) * u32::from(!is_done);
        is_done
    }
}

/// Some dice and the extra dice of their explosion, which are drawn as they are read. With no later
/// stage, it matters only how many of the dice explode, and not which.
pub(super) struct Exploding<'a, R> {
    pub die: &'a RangeDie,
    pub count: usize,
    pub random: &'a mut Random<R>,
    pub again: Again,
    pub penalty: Word,
    /// Counts the extra dice.
    pub extra: &'a mut u64,
    pub capped: &'a mut bool,
}

impl<R: Rng> Values for Exploding<'_, R> {
    #[inline(always)]
    fn for_each(self, mut each: impl FnMut(Word)) {
        let Self { die, count, random, again, penalty, extra, capped } = self;
        let (mut exploding, mut drawn) = (0, 0);
        die.draws(count, random).for_each(|face| {
            each(face);
            exploding += usize::from(again.band.contains(face));
        });
        while exploding > 0 {
            let face = die.draw_one(random);
            each(face - penalty);
            *extra += 1;
            exploding -= usize::from(again.is_done(face, &mut drawn, capped));
        }
    }
}

/// A roll-over whose rounds have no modifiers of their own.
#[derive(Debug, Clone, Copy)]
pub(super) struct RollOver {
    cap: u32,
    is_reported: bool,
}

impl RollOver {
    pub fn new(cap: u32, limits: &Limits) -> Self {
        Self { cap, is_reported: is_reported(cap, limits) }
    }

    /// Adds rounds to the first one, which is in `values`.
    #[inline(always)]
    pub fn run(
        self,
        values: &mut Vec<Word>,
        mut draw: impl FnMut(&mut [Word]),
        rolled: &mut Rolled,
    ) {
        let (dice, mut extra) = (values.len(), 0);
        while all_equal(values[values.len() - dice..].iter().copied()) {
            if extra == self.cap {
                rolled.capped |= self.is_reported;
                return;
            }
            extra += 1;
            let start = values.len();
            values.resize(start + dice, 0);
            draw(&mut values[start..]);
            rolled.work += dice as u64;
        }
    }
}
