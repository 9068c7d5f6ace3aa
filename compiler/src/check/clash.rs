//! Modifiers that a dialect does not allow together, or that run in an order which surprises.

use super::Checker;
use crate::desugar::Family;
use crate::diagnostic::quote;
use crate::syntax::{Modifier, Rule};
use crate::{Code, Diagnostic, Sequence, Span};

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
        let may_repeat =
            |family| self.tree.rules.sequence == Sequence::AsWritten && family != Family::RollOver;
        let (first, second) = modifiers.iter().enumerate().find_map(|(index, second)| {
            let family = Family::of(second.rule);
            let earlier = if may_repeat(family) { &[] } else { &modifiers[..index] };
            Some((earlier.iter().find(|first| Family::of(first.rule) == family)?, second))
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
        // The setting gets a line of its own in a source that has several.
        let start: String = self.source.chars().take(200).collect();
        let setting =
            if start.trim_end().contains('\n') { "order written\n" } else { "order written; " };
        let top = self.tree.statements.first().map_or(Span::default(), |first| first.span.before());
        self.report(
            Diagnostic::new(
                Code::ModifierOrder,
                overtaken.span.to(overtaker.span),
                format!("{first} runs before {second}, whatever is written"),
            )
            .hint(format!("if that is meant, write {first} first"))
            .fix("to run modifiers as written", &[(top, setting)]),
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
