//! Warnings about steps that cannot do what they seem to.
//!
//! They come from following the values that one die may have through the steps of its term. In
//! `4d6min3r<3`, a die has 1 to 6 at first and 3 to 6 after the `min`, so the reroll can match
//! nothing. A step whose numbers are not constants gets no warning, and after it a die may have any
//! value. A warning is given only if it holds for every roll.

use super::Linter;
use super::values::{FAR_ABOVE, FAR_BELOW, Values};
use crate::diagnostic::quote;
use crate::ir::*;
use crate::syntax::{Dice, Rule, narrow};
use crate::{Claim, Code, Diagnostic, Span};

/// What is known of a term's dice between two steps.
struct Known {
    faces: Values,
    values: Values,
    /// How many dice there are, if that is fixed and none has been dropped.
    count: Option<usize>,
    /// The `min` and the `max` that the values still keep to, and where they are written.
    floor: Option<(i64, Span)>,
    ceiling: Option<(i64, Span)>,
}

/// The places in a term that the fixes need.
#[derive(Clone, Copy)]
pub(crate) struct Places {
    head: Span,
    target: Option<Span>,
}

impl Places {
    fn of(dice: &Dice) -> Self {
        let target = dice.modifiers.iter().find(|one| matches!(one.rule, Rule::Target { .. }));
        Self { head: dice.head, target: target.map(|target| target.span) }
    }
}

fn band(test: Test) -> Option<Band> {
    Some(Band::new(test.compare, test.against.constant()?))
}

impl Linter<'_> {
    /// `written` is only consulted for the places of fixes.
    pub fn term(&mut self, term: &Term, written: &Dice) {
        let count = term.count.constant().map(|count| count as usize);
        if count == Some(0) || written.modifiers.is_empty() {
            return;
        }
        self.term = Some(Places::of(written));
        let fixed_count = if term.can_grow() { None } else { count };
        self.selections(&term.steps, fixed_count, "die");
        self.keep_after_explode(&term.steps);

        // The other warnings are about values, which keeps and drops leave alone.
        let only_selects =
            written.modifiers.iter().all(|one| matches!(one.rule, Rule::Select { .. }));
        if only_selects {
            return;
        }
        let is_real = term.steps.first().is_some_and(|step| step.modifier == Modifier::Widen);
        let (Some(faces), false) = (Values::of(&term.die), is_real) else { return };
        if let Some(roll_over) =
            written.modifiers.iter().find(|one| matches!(one.rule, Rule::RollOver))
        {
            self.roll_over(count, &faces, roll_over.span);
        }
        let mut known =
            Known { values: faces.clone(), faces, count: fixed_count, floor: None, ceiling: None };
        for step in &term.steps {
            known.values = self.step(step, &mut known).unwrap_or(Values::ANY);
            if step.modifier.draws() {
                // A new face need not keep to an earlier bound.
                (known.floor, known.ceiling) = (None, None);
            }
        }
        if let Some(&Step { modifier: Modifier::Target(target), span }) =
            term.steps.iter().rfind(|step| step.is_target())
        {
            self.target(target, &known.values, span, written);
        }
    }

    /// Returns the values after the step, or `None` if they are not known.
    fn step(&mut self, &Step { modifier, span }: &Step, known: &mut Known) -> Option<Values> {
        let (lowest_face, highest_face) = known.faces.ends();
        Some(match modifier {
            Modifier::Min(floor) => {
                self.min(floor.constant()?.clamp(FAR_BELOW, FAR_ABOVE), known, span)
            }
            Modifier::Max(ceiling) => {
                self.max(ceiling.constant()?.clamp(FAR_BELOW, FAR_ABOVE), known, span)
            }
            Modifier::Explode(rule) if self.can_redraw(rule.redraw, known, span)? => {
                let extra = (lowest_face - i64::from(rule.penetrate), highest_face);
                let values = known.values.spanning(extra);
                if rule.compound { values.plus_many(extra) } else { values }
            }
            Modifier::Implode(rule) if self.can_redraw(rule, known, span)? => {
                known.values.plus_many((-highest_face, -lowest_face))
            }
            Modifier::Reroll(rule) if self.can_redraw(rule, known, span)? => {
                known.values.spanning(known.faces.ends())
            }
            Modifier::Unique(rule) => {
                self.unique(band(rule.test)?, rule.cap, known, span);
                known.values.spanning(known.faces.ends())
            }
            Modifier::Critical(_, test) => {
                if band(test).is_some_and(|band| known.values.none_in(band)) {
                    self.no_effect(span, "no die can match");
                }
                known.values.clone()
            }
            Modifier::Select(_) => {
                known.count = None;
                known.values.clone()
            }
            Modifier::Explode(_)
            | Modifier::Implode(_)
            | Modifier::Reroll(_)
            | Modifier::Target(_)
            | Modifier::Sort(_) => known.values.clone(),
            Modifier::Pick(_) | Modifier::Act(_) | Modifier::Quota(_) => return None,
            Modifier::Widen | Modifier::Adjust(..) => return None,
        })
    }

    fn min(&mut self, floor: i64, known: &mut Known, span: Span) -> Values {
        let (low, high) = known.values.ends();
        match known.ceiling {
            Some((ceiling, at)) if floor > ceiling => self.bounds_cross(at.to(span), floor),
            _ if floor <= low => self.no_effect(span, "no die can be lower"),
            _ => {}
        }
        known.floor = Some((floor, span));
        Values::Between(low.max(floor), high.max(floor))
    }

    fn max(&mut self, ceiling: i64, known: &mut Known, span: Span) -> Values {
        let (low, high) = known.values.ends();
        match known.floor {
            Some((floor, at)) if ceiling < floor => self.bounds_cross(at.to(span), ceiling),
            _ if ceiling >= high => self.no_effect(span, "no die can be higher"),
            _ => {}
        }
        known.ceiling = Some((ceiling, span));
        Values::Between(low.min(ceiling), high.min(ceiling))
    }

    fn bounds_cross(&mut self, span: Span, value: i64) {
        let message = format!("these bounds cross, so every die becomes {value}");
        self.diagnostics.push(
            Diagnostic::new(Code::NothingLeft, span, message)
                .hint("`min` sets the lowest value, and `max` the highest"),
        );
    }

    /// Warns of a loop that cannot start or cannot stop. Returns whether it can start.
    fn can_redraw(&mut self, rule: Redraw, known: &Known, span: Span) -> Option<bool> {
        let band = band(rule.test)?;
        if known.values.none_in(band) {
            self.no_effect(span, "no die can match");
            return Some(false);
        }
        if rule.cap == Arg::Integer(0) {
            self.no_effect(span, "it may draw no face");
            return Some(false);
        }
        if known.faces.all_in(band) && self.is_full_cap(rule.cap) {
            self.reaches_cap(span, "every face matches");
        }
        Some(true)
    }

    fn unique(&mut self, band: Band, cap: Arg, known: &Known, span: Span) {
        let Known { faces, values, count, .. } = known;
        // At most this many different values can be among the dice and their new faces.
        let distinct = if values.ends() == faces.ends() {
            faces.len().max(values.len())
        } else {
            values.spanning(faces.ends()).len().min(values.len() + faces.len())
        };
        let must_repeat = count.is_some_and(|count| count as u64 > distinct);
        if *count == Some(1) {
            self.no_effect(span, "one die cannot repeat another");
        } else if values.none_in(band) {
            self.no_effect(span, "no die can match");
        } else if must_repeat && faces.all_in(band) && values.all_in(band) && self.is_full_cap(cap)
        {
            self.reaches_cap(span, "there are more dice than faces");
        }
    }

    fn roll_over(&mut self, count: Option<usize>, faces: &Values, span: Span) {
        if count == Some(1) {
            self.no_effect(span, "rolling over needs two or more dice");
        } else if count.is_some() && faces.len() == 1 {
            self.reaches_cap(span, "the dice are always equal");
        }
    }

    /// A target that every die meets, or none, was most likely meant to compare the total.
    fn target(&mut self, rule: Target, values: &Values, span: Span, written: &Dice) {
        let which = match band(rule.success) {
            Some(band) if values.none_in(band) => "no die can match",
            Some(band) if values.all_in(band) => "every die matches",
            _ => return,
        };
        let warning =
            Diagnostic::new(Code::CountsDice, span, format!("this counts dice, and {which}"));
        let operator = written.modifiers.last().and_then(|last| last.rule.lone_target_operator());
        self.diagnostics.push(match operator {
            _ if self.rules.formulas.is_some() => {
                warning.hint("to test the total, make it a member of a group")
            }
            Some(operator) => warning.fix_around("to compare the total", " ", operator, " "),
            None => warning.hint(
                "with spaces around it, and after all modifiers, a comparison tests the total",
            ),
        });
    }

    /// Warns of keeps and drops that leave everything or nothing. `len` is how many dice or members
    /// there are, if that is fixed.
    pub fn selections(&mut self, steps: &[Step], len: Option<usize>, noun: &str) {
        // With no fixed number, only a count of 0 is sure of its effect. A huge pool shows that.
        let size = len.unwrap_or(Window::HUGE_POOL);
        let whole = Window::after(size, []);
        let (mut window, mut run) = (whole, None::<Span>);
        for step in steps {
            let Modifier::Select(Select { keep, end, count, ranking }) = step.modifier else {
                // The ranking may change, and then a later step can drop the same dice again.
                (window, run) = (whole, None);
                continue;
            };
            let Some(count) = count.constant() else { continue };
            let (rule, is_sure) =
                (Select { keep, end, count, ranking }, len.is_some() || count == 0);
            if is_sure && Window::after(size, [rule]) == whole {
                self.no_effect(step.span, &format!("it keeps every {noun}"));
                continue;
            }
            window.select(&mut Numbers, rule);
            let span = *run.insert(run.map_or(step.span, |earlier| earlier.to(step.span)));
            if is_sure && window.ranks().is_empty() {
                return self.nothing_left(span, noun, ranking.among);
            }
        }
    }

    fn nothing_left(&mut self, span: Span, noun: &str, among: Among) {
        let hint = match among {
            Among::All => {
                "each keep and drop ranks the whole list, and what any of them drops is gone"
            }
            Among::Kept => "each keep and drop ranks what those before it have left",
        };
        let message = format!("every {noun} is dropped");
        self.diagnostics.push(Diagnostic::new(Code::NothingLeft, span, message).hint(hint));
    }

    /// `2d6!kh1` is seldom meant: its author wants the higher die with all its explosions.
    fn keep_after_explode(&mut self, steps: &[Step]) {
        let keeps_one = |step: &&Step| {
            matches!(
                step.modifier,
                Modifier::Select(Select { keep: true, count: Arg::Integer(1), .. })
            )
        };
        let mut from_explosion = steps.iter().skip_while(|step| !step.modifier.adds_dice());
        if let Some(explosion) = from_explosion.next()
            && let Some(keep) = from_explosion.find(keeps_one)
        {
            let message = "extra dice compete separately, so this keeps a single face";
            let warning =
                Diagnostic::new(Code::KeepAfterExplode, explosion.span.to(keep.span), message);
            // A dialect's own word for `!` cannot just be doubled.
            let is_standard =
                explosion.span.text(self.source).chars().map(narrow).next() == Some('!');
            self.diagnostics.push(if is_standard {
                warning.fix("to keep a whole chain", &[(explosion.span.before(), "!")])
            } else {
                warning
            });
        }
    }

    fn is_full_cap(&self, cap: Arg) -> bool {
        cap == Arg::Integer(self.iteration_cap.into())
    }

    fn no_effect(&mut self, span: Span, why: &str) {
        let is_implied = self.term.is_some_and(|term| term.head == span);
        let part = if is_implied { "one of the rules of " } else { "" };
        let message = format!("{part}{} never does anything: {why}", quote(span.text(self.source)));
        let remove = |warning: Diagnostic, edits: &[(Span, &str)]| {
            warning.fix("remove it", edits).claiming(Claim::SameRoll)
        };
        let mut warning = remove(Diagnostic::new(Code::NoEffect, span, message), &[(span, "")]);
        if let Some(Places { head, target }) = self.term {
            // The `k4` of `4k4` also says that the dice have ten sides.
            warning = remove(warning, &[(span, "d10")]);
            // In `4d6!max6>4`, the `!` would take the target for its own compare point.
            if let Some(target) = target.filter(|target| target.start == span.end) {
                let moved = [(head.after(), target.text(self.source)), (span.to(target), "")];
                warning = remove(warning, &moved);
            }
        }
        self.diagnostics.push(warning);
    }

    fn reaches_cap(&mut self, span: Span, why: &str) {
        let message = format!("this runs into the {}-iteration cap: {why}", self.iteration_cap);
        self.diagnostics.push(
            Diagnostic::new(Code::ReachesCap, span, message)
                .hint("the roll goes on from there, and is marked as capped"),
        );
    }
}
