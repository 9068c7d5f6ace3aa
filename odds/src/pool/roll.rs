//! A dice term, taken through its [phases](super::phase).
//!
//! The dice of the first phase are independent and alike. If it is the only one, they go straight
//! to the [`Ending`], which seldom lists them. Otherwise each phase but the last leaves whole
//! lists, whose dice feed the next. Run as written, `2d2dl1ro1` has two phases:
//!
//! ```text
//! 2d2 dl1   (1) 1   1/4      (1) 2   1/2      (2) 2   1/4     dropped dice are in brackets
//! ro1       1 or 2           2                2
//! total     1 with a chance of 1/8, and 2 with 7/8
//! ```

use dicevm_compiler::ir::{Arg, Fault, Limits, Step, Term, Word};

use super::die::Cascade;
use super::ending::Ending;
use super::fold::{Feed, Fold, States};
use super::inquiry::{AnswerOdds, Inquiry};
use super::lists::{ListedDice, finish_phase};
use super::phase::{Phase, Phases};
use super::rounds::Rounds;
use super::sides::Sides;
use super::{Entry, Part};
use crate::context::{Context, Result};
use crate::dist::Dist;
use crate::{Refusal, Weight};

/// A term whose numbers are known.
pub(crate) struct Roll {
    count: usize,
    sides: Sides,
    roll_over: Option<RollOver>,
    phases: Phases,
}

struct RollOver {
    cap: u32,
    /// What each round goes through alone. Modifiers for each die do the same to a round as to the
    /// whole pool, so if a round has no others, they are the start of the term's phases instead.
    own_phases: Option<Phases>,
}

impl Roll {
    pub fn new(term: &Term, limits: &Limits, word: &impl Fn(Arg) -> Word) -> Result<Self, Fault> {
        let count = limits.check_count(word(term.count))?;
        let sides = Sides::new(&term.die, limits, word)?;
        let push_all = |phases: &mut Phases, steps: &[Step]| -> Result<(), Fault> {
            for step in steps {
                phases.push(step.modifier.resolve(limits, word)?);
            }
            Ok(())
        };
        let (each_round, rest) = term.steps.split_at(term.rounds.map_or(0, |(len, _)| len));
        let mut phases = Phases::default();
        push_all(&mut phases, each_round)?;
        let roll_over = match term.rounds {
            Some((_, cap)) if count >= 2 => {
                let mut own_phases = None;
                if !phases.iter().all(Phase::is_independent) {
                    let sequel = phases.sequel();
                    own_phases = Some(std::mem::replace(&mut phases, sequel));
                }
                Some(RollOver { cap: cap.0, own_phases })
            }
            // One die never rolls over, but the end of its only round still ends a run.
            Some(_) | None => {
                phases.end_run();
                None
            }
        };
        push_all(&mut phases, rest)?;
        Ok(Self { count, sides, roll_over, phases })
    }

    pub fn solve<W: Weight>(
        &self,
        cx: &mut Context<'_>,
        inquiry: &Inquiry,
    ) -> Result<AnswerOdds<W>> {
        cx.repeating(self.count, |cx| self.run_phases(cx, inquiry))
    }

    /// The term as a part of a larger pool, unless it has to be listed to be that.
    pub fn part<W: Weight>(&self, cx: &mut Context<'_>) -> Result<Option<Part<W>>> {
        if !self.phases.earlier.is_empty() || self.roll_over.is_some() {
            return Ok(None);
        }
        cx.repeating(self.count, |cx| {
            let (faces, inquiry) = (&self.sides.odds(cx)?, Inquiry::KEPT);
            let dice = self.first_dice(cx, faces)?;
            Ok(Ending::of_term(&self.phases, faces, &inquiry).part(cx, &dice))
        })
    }

    fn run_phases<W: Weight>(
        &self,
        cx: &mut Context<'_>,
        inquiry: &Inquiry,
    ) -> Result<AnswerOdds<W>> {
        let faces = &self.sides.odds(cx)?;
        let ending = Ending::of_term(&self.phases, faces, inquiry);
        let dice = self.first_dice(cx, faces)?;
        let keep_order = self.phases.which_keep_order(ending.keeps_order);
        let mut earlier = self.phases.earlier.iter().zip(keep_order);
        let Some((first, keeps_order)) = earlier.next() else { return ending.solve(cx, &dice) };
        let mut lists = finish_phase(cx, &dice, first, faces, keeps_order)?;
        for (phase, keeps_order) in earlier {
            let dice = ListedDice { lists: &lists, phase, faces };
            lists = finish_phase(cx, &dice, phase, faces, keeps_order)?;
        }
        ending.solve(cx, &ListedDice { lists: &lists, phase: &self.phases.last, faces })
    }

    /// The dice, through the first phase's modifiers for each die.
    fn first_dice<'a, W: Weight>(
        &'a self,
        cx: &mut Context<'_>,
        faces: &'a Dist<Word, W>,
    ) -> Result<FirstDice<'a, W>> {
        let (count, phase) = (self.count, self.phases.first());
        if let Some(RollOver { cap, own_phases: Some(own) }) = &self.roll_over {
            self.check_min_dice(cx, faces, 1)?;
            return Rounds::listed(cx, count, *cap, own, phase, faces).map(FirstDice::Rounds);
        }
        let die = Cascade::new(cx, faces.map(|&face| Entry::new(face)), phase, faces)?;
        self.check_min_dice(cx, faces, die.min_len())?;
        Ok(match &self.roll_over {
            Some(RollOver { cap, .. }) => {
                FirstDice::Rounds(Rounds::independent(cx, count, *cap, die, phase, faces)?)
            }
            None => FirstDice::Alike([(die, count)]),
        })
    }

    /// Refuses a term that is certain to pass the limit on dice, if each die becomes `per_die`.
    fn check_min_dice<W: Weight>(
        &self,
        cx: &Context<'_>,
        faces: &Dist<Word, W>,
        per_die: i64,
    ) -> Result<()> {
        let rounds = match &self.roll_over {
            Some(roll_over) if faces.len() == 1 => i64::from(roll_over.cap) + 1,
            Some(_) | None => 1,
        };
        let dice = (self.count as i64).saturating_mul(rounds).saturating_mul(per_die);
        match cx.ir.limits.check_count(dice) {
            Ok(_) => Ok(()),
            Err(fault) => Err(Refusal::Fails { fault, span: cx.span, chance: Some(1.0) }),
        }
    }
}

enum FirstDice<'a, W> {
    Alike([(Cascade<W>, usize); 1]),
    Rounds(Rounds<'a, W>),
}

impl<W: Weight> Feed<W> for FirstDice<'_, W> {
    fn feed<F: Fold<W>>(&self, cx: &mut Context<'_>, fold: &F) -> Result<States<F, W>> {
        match self {
            Self::Alike(dice) => dice.feed(cx, fold),
            Self::Rounds(rounds) => rounds.feed(cx, fold),
        }
    }

    fn independent(&self) -> Option<&[(Cascade<W>, usize)]> {
        match self {
            Self::Alike(dice) => Some(dice),
            Self::Rounds(_) => None,
        }
    }
}
