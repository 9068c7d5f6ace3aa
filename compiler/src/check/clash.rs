//! Modifiers that a dialect does not allow together, or that run in an order which surprises.

use super::Checker;
use crate::desugar::{Argument, Family, Scores, Worth, is_one_run};
use crate::diagnostic::quote;
use crate::ir::{self, Act, Step, Test};
use crate::syntax::{Modifier, Rule};
use crate::{Code, Diagnostic, Sequence};

impl Checker<'_> {
    /// Reports modifiers that clash, and returns whether none do.
    pub(super) fn check_together(&mut self, modifiers: &[Modifier]) -> bool {
        let clash = self.repeated(modifiers).or_else(|| self.critical_with_keep(modifiers));
        let Some(clash) = clash else { return true };
        self.report(clash);
        false
    }

    fn repeated(&self, modifiers: &[Modifier]) -> Option<Diagnostic> {
        // In any dialect, a term has only one roll-over: it is a loop round the other steps.
        let rules = self.tree.rules;
        let may_repeat = |family| {
            let is_critical = matches!(family, Family::CriticalSuccess | Family::CriticalFailure);
            (rules.sequence == Sequence::AsWritten && family != Family::RollOver)
                || (rules.repeats_criticals && is_critical)
        };
        let (first, second) = modifiers.iter().enumerate().find_map(|(index, second)| {
            let family = Family::of(second.rule);
            let earlier = if may_repeat(family) { &[] } else { &modifiers[..index] };
            let clashes = |first: &&Modifier| {
                Family::of(first.rule) == family && !is_one_run(first.rule, second.rule)
            };
            Some((earlier.iter().find(clashes)?, second))
        })?;
        let message = format!(
            "{} is a second modifier of the same kind",
            quote(second.span.text(self.source))
        );
        Some(
            Diagnostic::new(Code::RepeatedModifier, second.span, message)
                .related(first.span, "the first is")
                .hint("one compare point can cover several faces, as in `r<=2`")
                .fix("remove it", &[(second.span, "")]),
        )
    }

    fn critical_with_keep(&self, modifiers: &[Modifier]) -> Option<Diagnostic> {
        let rules = self.tree.rules;
        if rules.critical_with_keep {
            return None;
        }
        let critical =
            modifiers.iter().find(|one| Family::of(one.rule) == Family::CriticalSuccess)?;
        let select = modifiers.iter().find(|one| matches!(one.rule, Rule::Select { .. }))?;
        let message =
            format!("in `{}`, a critical range cannot stand beside keep or drop", rules.name);
        Some(
            Diagnostic::new(Code::NotInDialect, critical.span, message)
                .related(select.span, "the keep or drop is")
                .fix("remove it", &[(critical.span, "")]),
        )
    }

    /// Reports steps that no engine could run as the dialect means them, and returns whether there
    /// are none.
    pub(super) fn check_steps(
        &mut self,
        steps: &[Step<Argument>],
        scores: Option<&Scores>,
    ) -> bool {
        let rules = self.tree.rules;
        let clash = (rules.rerolls_extra_faces.then(|| scattered_rerolls(steps)).flatten())
            .or_else(|| {
                rules.tests_faces.then(|| self.redraw_after_bound(steps, scores)).flatten()
            });
        let Some(clash) = clash else { return true };
        self.report(clash);
        false
    }

    /// A die keeps no face beside its value. So a redraw can follow a `min` or a `max` only if it
    /// treats the two alike, and a bound that waits for the scores cannot tell old dice from new.
    fn redraw_after_bound(
        &self,
        steps: &[Step<Argument>],
        scores: Option<&Scores>,
    ) -> Option<Diagnostic> {
        let waiting =
            scores.iter().flat_map(|scores| &scores.each_die).filter_map(|&(worth, span)| {
                matches!(worth, Worth::AtLeast(_) | Worth::AtMost(_)).then_some((None, span))
            });
        let bounds = steps.iter().filter_map(|&Step { modifier, span }| {
            matches!(modifier, ir::Modifier::Min(_) | ir::Modifier::Max(_))
                .then_some((Some(modifier), span))
        });
        let (bound, redraw) = bounds.chain(waiting).find_map(|(bound, span)| {
            let sees_change = |later: &&Step<Argument>| {
                later.span.start > span.start
                    && redraw_test(later.modifier).is_some_and(|test| {
                        !bound.is_some_and(|bound| self.treats_alike(bound, test).unwrap_or(false))
                    })
            };
            Some((span, steps.iter().find(sees_change)?.span))
        })?;
        let [bound_text, redraw_text] = [bound, redraw].map(|span| span.text(self.source));
        let message = format!(
            "{} would test the faces from before {}, which dicevm cannot do",
            quote(redraw_text),
            quote(bound_text)
        );
        Some(
            Diagnostic::new(Code::NotInDialect, bound.to(redraw), message)
                .fix("to limit the new dice too", &[(bound, ""), (redraw.after(), bound_text)]),
        )
    }

    /// Whether a test gives the same for a bound as for every face beyond it.
    fn treats_alike(&self, bound: ir::Modifier<Argument>, test: Test<Argument>) -> Option<bool> {
        let band = ir::Band::new(test.compare, test.against.literal(self.tree)?);
        let (low, high) = if let ir::Modifier::Min(floor) = bound {
            (1, floor.literal(self.tree)?)
        } else if let ir::Modifier::Max(ceiling) = bound {
            (ceiling.literal(self.tree)?, u32::MAX.into())
        } else {
            return None;
        };
        let passing = band.count_within(low, high);
        Some(passing == 0 || passing == ir::Band::ALL.count_within(low, high))
    }

    /// Warns of the written orders that people most often expect to be followed.
    pub(super) fn warn_of_order(&mut self, modifiers: &[Modifier]) {
        let rules = self.tree.rules;
        if self.tree.order.is_some()
            || !rules.warns_of_order
            || rules.sequence == Sequence::AsWritten
        {
            return;
        }
        let overtaking = modifiers.iter().enumerate().find_map(|(index, overtaken)| {
            let later = &modifiers[index + 1..];
            Some((overtaken, later.iter().find(|later| overtakes(later.rule, overtaken.rule))?))
        });
        let Some((overtaken, overtaker)) = overtaking else { return };
        let [first, second] =
            [overtaker, overtaken].map(|modifier| quote(modifier.span.text(self.source)));
        let (top, setting) = self.tree.new_setting(self.source, "order written");
        self.report(
            Diagnostic::new(
                Code::ModifierOrder,
                overtaken.span.to(overtaker.span),
                format!("{first} runs before {second}, whatever is written"),
            )
            .hint(format!("if that is meant, write {first} first"))
            .fix("to run modifiers as written", &[(top, &setting)]),
        );
    }
}

fn overtakes(later: Rule, earlier: Rule) -> bool {
    matches!(
        (earlier, Family::of(later)),
        (Rule::Select { .. }, Family::Explode)
            | (Rule::Reroll { .. }, Family::Explode | Family::Min)
    )
}

/// The test of a reroll or an explosion.
fn redraw_test(mut modifier: ir::Modifier<Argument>) -> Option<Test<Argument>> {
    let mut first = None;
    modifier.for_each_test(|test| _ = first.get_or_insert(*test));
    first.filter(|_| modifier.draws())
}

/// An explosion gives its extra faces a reroll with a single compare point.
fn scattered_rerolls(steps: &[Step<Argument>]) -> Option<Diagnostic> {
    let at =
        steps.iter().position(|step| matches!(step.modifier, ir::Modifier::Act(Act::Reroll(_))))?;
    let explosion =
        steps[at..].iter().find(|step| matches!(step.modifier, ir::Modifier::Explode(_)))?;
    let message = "beside an explosion, dicevm needs the rerolled faces to be one range";
    Some(
        Diagnostic::new(Code::NotInDialect, steps[at].span, message)
            .related(explosion.span, "the explosion is")
            .hint("in `standard`, a die such as `d{2, 4, 6}!` leaves the other faces out"),
    )
}
