//! Totals that are neither the sum of a pool nor a count by its target.
//!
//! These are worked out from the pool that the steps leave, so no engine needs a rule for them. Each
//! die starts as its face, and each [`Worth`] changes that in turn. In Foundry, on 1, 4, 6:
//!
//! ```text
//! 3d6       1   4   6
//! cs>=4     0   1   1
//! sf<3     -1   1   1     a total of 1
//! ```

use super::{Argument, Defaults, Steps, written};
use crate::Span;
use crate::ir::{Modifier, Redraw, Step, Target, Test};
use crate::syntax::{self, Rule, Score};

#[derive(Debug, Default)]
pub struct Scores {
    /// If there are any, the total is the sum of what they make of each kept die.
    pub each_die: Vec<(Worth, Span)>,
    /// If set, the total is the number of sets of equal dice.
    pub matches: Option<Matches>,
    /// It applies to the total, last of all.
    pub margin: Option<Margin>,
}

/// A change to what one die is worth. Its test is of the die's face.
#[derive(Debug, Clone, Copy)]
pub enum Worth {
    AtLeast(Argument),
    AtMost(Argument),
    /// 1 for a match, and otherwise 0.
    Count(Test<Argument>),
    Parity {
        odd: bool,
    },
    /// One less for a match.
    Cancel(Test<Argument>),
    /// -1 for a match.
    Deduct(Test<Argument>),
    /// Minus its face, for a match.
    SubtractFace(Test<Argument>),
}

#[derive(Debug, Clone, Copy)]
pub struct Matches {
    /// How many equal dice make a set.
    pub size: Argument,
    /// Only the values that pass this count.
    pub test: Option<Test<Argument>>,
    pub span: Span,
}

#[derive(Debug, Clone, Copy)]
pub struct Margin {
    pub number: Argument,
    /// Whether the total is taken from the number, and not the number from the total.
    pub is_under: bool,
    pub span: Span,
}

impl Defaults<'_> {
    /// Gives the steps their scores, if they need any.
    pub(super) fn score(&self, in_order: &[&syntax::Modifier], steps: &mut Steps) {
        let mut scores = Scores::default();
        for &&syntax::Modifier { rule, span } in in_order {
            if let Rule::Target { success, failure } = rule {
                // A count leaves nothing of what the die was worth.
                scores.each_die = vec![(Worth::Count(written(success)), span)];
                scores.each_die.extend(failure.map(|point| (Worth::Cancel(written(point)), span)));
            } else if let Rule::Score(score) = rule {
                scores.add(score, span);
            }
        }
        if self.tree.rules.tests_faces && !scores.each_die.is_empty() {
            scores.take_bounds(steps);
        }
        if self.tree.rules.tests_faces {
            self.forget_rerolled_floors(&mut steps.list);
        }
        if let Some((target, span)) = self.as_target(&scores.each_die) {
            scores.each_die.clear();
            for step in steps.list.iter_mut().filter(|step| step.is_target()) {
                (step.modifier, step.span) = (Modifier::Target(target), span);
            }
        }
        let is_plain =
            scores.each_die.is_empty() && scores.matches.is_none() && scores.margin.is_none();
        steps.scores = (!is_plain).then(|| Box::new(scores));
    }

    /// In `min2r1` the reroll sees the faces, so it replaces every die that the `min` has raised.
    fn forget_rerolled_floors(&self, steps: &mut Vec<Step<Argument>>) {
        let is_rerolled = |floor: Argument, reroll: Redraw<Argument>| {
            let ((low, high), floor) = (self.passing(reroll.test)?, floor.literal(self.tree)?);
            Some(low <= self.bottom_face.literal(self.tree)? && high >= floor.saturating_sub(1))
        };
        for at in (1..steps.len()).rev() {
            if let (Modifier::Min(floor), Modifier::Reroll(reroll)) =
                (steps[at - 1].modifier, steps[at].modifier)
                && is_rerolled(floor, reroll) == Some(true)
            {
                steps.remove(at - 1);
            }
        }
    }

    /// The target that gives the same total, if there is one. It takes a die that is both a success
    /// and a failure for a success, so it serves only where no die can be both.
    fn as_target(&self, each_die: &[(Worth, Span)]) -> Option<(Target<Argument>, Span)> {
        let (success, failure, span) = match *each_die {
            [(Worth::Count(success), span)] => {
                return Some((Target { success, failure: None }, span));
            }
            [
                (Worth::Count(success), first),
                (Worth::Cancel(failure) | Worth::Deduct(failure), last),
            ] => (success, failure, first.to(last)),
            _ => return None,
        };
        if failure == opposite(success) {
            return Some((Target { success, failure: Some(failure) }, span));
        }
        let ((low, high), (other_low, other_high)) =
            (self.passing(success)?, self.passing(failure)?);
        let are_apart = high < other_low || other_high < low;
        are_apart.then_some((Target { success, failure: Some(failure) }, span))
    }
}

fn opposite(test: Test<Argument>) -> Test<Argument> {
    Test { compare: test.compare.opposite(), ..test }
}

impl Scores {
    fn add(&mut self, score: Score, span: Span) {
        match score {
            Score::Parity { odd } => self.each_die = vec![(Worth::Parity { odd }, span)],
            Score::Deduct(point) => {
                let misses = || match self.each_die.first() {
                    Some(&(Worth::Count(success), _)) => Some(opposite(success)),
                    _ => None,
                };
                let test = point.map(written).or_else(misses);
                self.each_die.extend(test.map(|test| (Worth::Deduct(test), span)));
            }
            Score::SubtractFace(point) => {
                self.each_die.push((Worth::SubtractFace(written(point)), span))
            }
            Score::Margin { number, is_under } => {
                self.margin = Some(Margin { number: Argument::Written(number), is_under, span });
            }
            Score::Matches { counts: true, size, point } => {
                let size = size.map_or(Argument::Default(2), Argument::Written);
                self.matches = Some(Matches { size, test: point.map(written), span });
            }
            Score::Matches { counts: false, .. } => {}
        }
    }

    /// Takes each `min` and `max` out of the steps, so that the tests see the faces. They still
    /// limit what a die is worth, unless a count replaces that.
    fn take_bounds(&mut self, steps: &mut Steps) {
        let mut bounds = Vec::new();
        steps.list.retain(|step| {
            let before = bounds.len();
            if let Modifier::Min(floor) = step.modifier {
                bounds.push((Worth::AtLeast(floor), step.span));
            } else if let Modifier::Max(ceiling) = step.modifier {
                bounds.push((Worth::AtMost(ceiling), step.span));
            }
            bounds.len() == before
        });
        if !matches!(self.each_die[0].0, Worth::Count(_) | Worth::Parity { .. }) {
            self.each_die.splice(..0, bounds);
        }
    }
}
