//! Warnings about steps that cannot do what they seem to. A step whose numbers are not constants
//! gets none, and ends what is known of the dice.

use super::Checker;
use crate::diagnostic::quote;
use crate::ir::*;
use crate::syntax::{Dice, Rule};
use crate::{Code, Diagnostic, Span};

/// Values that a die may have.
#[derive(Clone)]
enum Reach {
    /// Perhaps any from the first to the last.
    Between(i64, i64),
    /// In ascending order, each once.
    Exactly(Vec<i64>),
}

impl Reach {
    const ANYTHING: Self = Self::Between(i64::MIN / 2, i64::MAX / 2);

    fn of(die: &Die) -> Option<Self> {
        if let Die::Numbered(sides) = die {
            return Some(Self::Between(1, sides.constant()?));
        }
        let mut values = die.listed_values()?;
        values.dedup();
        let moderate = values.iter().all(|value| value.unsigned_abs() < 1 << 60);
        moderate.then_some(Self::Exactly(values))
    }

    fn ends(&self) -> (i64, i64) {
        match self {
            Self::Between(low, high) => (*low, *high),
            Self::Exactly(values) => (values[0], values[values.len() - 1]),
        }
    }

    fn count(&self, band: Band) -> u64 {
        match self {
            Self::Between(low, high) => band.count_within(*low, *high),
            Self::Exactly(values) => {
                values.iter().filter(|&&value| band.contains(value)).count() as u64
            }
        }
    }

    fn len(&self) -> u64 {
        self.count(Band::ALL)
    }

    fn spanning(&self, (low, high): (i64, i64)) -> Self {
        let (own_low, own_high) = self.ends();
        Self::Between(own_low.min(low), own_high.max(high))
    }

    fn unbounded(&self, up: bool, down: bool) -> Self {
        let (low, high) = Self::ANYTHING.ends();
        self.spanning((if down { low } else { high }, if up { high } else { low }))
    }
}

fn band(test: Test) -> Option<Band> {
    Some(Band::new(test.compare, test.against.constant()?))
}

impl Checker<'_> {
    pub(super) fn lint(&mut self, term: &Term, dice: &Dice) {
        let is_real = term.steps.first().is_some_and(|step| step.modifier == Modifier::Widen);
        let count = term.count.constant().map(|count| count as usize);
        if count == Some(0) || dice.modifiers.is_empty() {
            return;
        }
        let grows = term.can_grow();
        self.lint_selections(&term.steps, count.filter(|_| !grows), "die");
        if let Some(explode) = term.steps.iter().position(|step| step.modifier.adds_dice()) {
            self.lint_keep_after_explode(&term.steps[explode..]);
        }
        let Some(faces) = Reach::of(&term.die).filter(|_| !is_real) else { return };
        if let Some(roll_over) =
            dice.modifiers.iter().find(|modifier| matches!(modifier.rule, Rule::RollOver))
        {
            match count {
                Some(1) => self.no_effect(roll_over.span, "rolling over needs two or more dice"),
                Some(_) if faces.len() == 1 => {
                    self.reaches_cap(roll_over.span, "the dice are always equal")
                }
                _ => {}
            }
        }
        let mut reach = faces.clone();
        // How many dice are sure to be there, and not dropped.
        let mut live = count.filter(|_| !grows);
        let mut other_bound = None;
        for step in &term.steps {
            reach = self
                .lint_step(step, &reach, &faces, live, &mut other_bound, dice)
                .unwrap_or(Reach::ANYTHING);
            if matches!(step.modifier, Modifier::Select(_)) {
                live = None;
            } else if step.modifier.draws() {
                // A new face need not keep to an earlier bound.
                other_bound = None;
            }
        }
    }

    /// Returns what the dice may be after the step.
    fn lint_step(
        &mut self,
        step: &Step,
        reach: &Reach,
        faces: &Reach,
        count: Option<usize>,
        other_bound: &mut Option<(i64, Span)>,
        dice: &Dice,
    ) -> Option<Reach> {
        let (span, (low, high)) = (step.span, reach.ends());
        let (face_low, face_high) = faces.ends();
        Some(match step.modifier {
            Modifier::Min(bound) | Modifier::Max(bound) => {
                let (bound, raises) = (
                    bound.constant()?.clamp(i64::MIN / 2, i64::MAX / 2),
                    matches!(step.modifier, Modifier::Min(_)),
                );
                match other_bound.replace((bound, span)) {
                    Some((other, at)) if if raises { bound > other } else { bound < other } => {
                        let crossed = Diagnostic::new(
                            Code::NothingLeft,
                            at.to(span),
                            format!("these bounds cross, so every die becomes {bound}"),
                        );
                        self.report(
                            crossed.hint("`min` sets the lowest value, and `max` the highest"),
                        );
                    }
                    _ if raises && bound <= low => self.no_effect(span, "no die can be lower"),
                    _ if !raises && bound >= high => self.no_effect(span, "no die can be higher"),
                    _ => {}
                }
                let clamp = |value: i64| if raises { value.max(bound) } else { value.min(bound) };
                Reach::Between(clamp(low), clamp(high))
            }
            Modifier::Explode(rule) if self.lint_redraw(rule.redraw, reach, faces, span)? => {
                let reach = reach.spanning((face_low - i64::from(rule.penetrate), face_high));
                reach.unbounded(
                    rule.compound && face_high > 0,
                    rule.compound && face_low - i64::from(rule.penetrate) < 0,
                )
            }
            Modifier::Implode(rule) if self.lint_redraw(rule, reach, faces, span)? => {
                reach.unbounded(face_low < 0, face_high > 0)
            }
            Modifier::Reroll(rule) if self.lint_redraw(rule, reach, faces, span)? => {
                reach.spanning(faces.ends())
            }
            Modifier::Unique(rule) => {
                let band = band(rule.test)?;
                let all_tested =
                    faces.count(band) == faces.len() && reach.count(band) == reach.len();
                let distinct = reach.spanning(faces.ends()).len().min(reach.len() + faces.len());
                let distinct = if reach.ends() == faces.ends() {
                    faces.len().max(reach.len())
                } else {
                    distinct
                };
                match count {
                    Some(1) => self.no_effect(span, "one die cannot repeat another"),
                    _ if reach.count(band) == 0 => self.no_effect(span, "no die can match"),
                    Some(count)
                        if all_tested && count as u64 > distinct && self.is_full_cap(rule.cap) =>
                    {
                        self.reaches_cap(span, "there are more dice than faces");
                    }
                    _ => {}
                }
                reach.spanning(faces.ends())
            }
            Modifier::Target(rule) => {
                self.lint_target(rule, reach, span, dice);
                reach.clone()
            }
            Modifier::Critical(_, test)
                if band(test).is_some_and(|band| reach.count(band) == 0) =>
            {
                self.no_effect(span, "no die can match");
                reach.clone()
            }
            _ => reach.clone(),
        })
    }

    fn is_full_cap(&self, cap: Arg) -> bool {
        cap == Arg::Integer(self.options.limits.iterations.into())
    }

    /// Returns whether the loop can start.
    fn lint_redraw(
        &mut self,
        rule: Redraw,
        reach: &Reach,
        faces: &Reach,
        span: Span,
    ) -> Option<bool> {
        let band = band(rule.test)?;
        if reach.count(band) == 0 || rule.cap == Arg::Integer(0) {
            self.no_effect(
                span,
                if reach.count(band) == 0 { "no die can match" } else { "it may draw no face" },
            );
            return Some(false);
        }
        if faces.count(band) == faces.len() && self.is_full_cap(rule.cap) {
            self.reaches_cap(span, "every face matches");
        }
        Some(true)
    }

    fn lint_target(&mut self, rule: Target, reach: &Reach, span: Span, dice: &Dice) {
        let which = match band(rule.success).map(|band| reach.count(band)) {
            Some(0) => "no die can match",
            Some(matching) if matching == reach.len() => "every die matches",
            _ => return,
        };
        let warning =
            Diagnostic::new(Code::CountsDice, span, format!("this counts dice, and {which}"));
        self.report(match dice.modifiers.last() {
            Some(&crate::syntax::Modifier {
                rule: Rule::Target { success, failure: None },
                ..
            }) if success.operator.start < success.operator.end => {
                warning.fix_around("to compare the total", " ", success.operator, " ")
            }
            _ => warning.hint(
                "with spaces around it, and after all modifiers, a comparison tests the total",
            ),
        });
    }

    /// `len` is how many dice or members there are, if that is fixed.
    pub(super) fn lint_selections(&mut self, steps: &[Step], len: Option<usize>, noun: &str) {
        // With no fixed number, only a keep or drop of none is sure of its effect.
        const ENDLESS: usize = 1 << 61;
        let whole = Window::after(len.unwrap_or(ENDLESS), []);
        let (mut window, mut culprits) = (whole, None::<Span>);
        for step in steps {
            let Modifier::Select(rule) = step.modifier else {
                // The ranking may change, and then a later step can drop the same dice again.
                (window, culprits) = (whole, None);
                continue;
            };
            let Some(count) = rule.count.constant() else { continue };
            let rule = Select { count, keep: rule.keep, end: rule.end, ranking: rule.ranking };
            if Window::after(whole.size as usize, [rule]) == whole && (len.is_some() || !rule.keep)
            {
                self.no_effect(step.span, &format!("it keeps every {noun}"));
                continue;
            }
            window.select(&mut Numbers, rule);
            let span =
                *culprits.insert(culprits.map_or(step.span, |earlier| earlier.to(step.span)));
            if window.ranks().is_empty() && (len.is_some() || count == 0) {
                let hint = match rule.ranking.among {
                    Among::All => {
                        "each keep and drop ranks the whole list, and what any of them drops is gone"
                    }
                    Among::Kept => "each keep and drop ranks what those before it have left",
                };
                return self.report(
                    Diagnostic::new(Code::NothingLeft, span, format!("every {noun} is dropped"))
                        .hint(hint),
                );
            }
        }
    }

    fn lint_keep_after_explode(&mut self, steps: &[Step]) {
        let keeps_one = |step: &&Step| {
            matches!(
                step.modifier,
                Modifier::Select(Select { keep: true, count: Arg::Integer(1), .. })
            )
        };
        if let Some(keep) = steps.iter().find(keeps_one) {
            let bang = steps[0].span;
            self.report(
                Diagnostic::new(
                    Code::KeepAfterExplode,
                    bang.to(keep.span),
                    "extra dice compete separately, so this keeps a single face",
                )
                .fix("to keep a whole chain", &[(bang.before(), "!")]),
            );
        }
    }

    fn no_effect(&mut self, span: Span, why: &str) {
        let message = format!("{} never does anything: {why}", quote(span.text(self.source)));
        self.report(Diagnostic::new(Code::NoEffect, span, message).fix("remove it", &[(span, "")]));
    }

    fn reaches_cap(&mut self, span: Span, why: &str) {
        let message =
            format!("this runs into the {}-iteration cap: {why}", self.options.limits.iterations);
        self.report(
            Diagnostic::new(Code::ReachesCap, span, message)
                .hint("the roll goes on from there, and is marked as capped"),
        );
    }
}
