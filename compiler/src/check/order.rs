//! Which modifiers may stand together, and the order in which they run.

use super::Checker;
use crate::diagnostic::quote;
use crate::order::ModifierKind;
use crate::syntax::{Modifier, Rule};
use crate::{Code, Diagnostic, Sequence, Span};

impl Rule {
    /// Implode and roll-over move with explode.
    fn kind(self) -> Option<ModifierKind> {
        Some(match self {
            Self::Min(_) => ModifierKind::Min,
            Self::Max(_) => ModifierKind::Max,
            Self::Explode { .. }
            | Self::Threshold { .. }
            | Self::Implode { .. }
            | Self::RollOver => ModifierKind::Explode,
            Self::Reroll { .. } => ModifierKind::Reroll,
            Self::Unique { .. } => ModifierKind::Unique,
            Self::Select { keep: true, .. } => ModifierKind::Keep,
            Self::Select { keep: false, .. } => ModifierKind::Drop,
            Self::Target { .. } | Self::Critical { .. } | Self::Botch | Self::Sort(_) => {
                return None;
            }
        })
    }

    /// A term may have one modifier of each row. Within a kind, rows run in this order.
    fn row(self) -> usize {
        match self {
            Self::Botch => 0,
            Self::Min(_) => 1,
            Self::Max(_) => 2,
            Self::Explode { .. } | Self::Threshold { .. } => 3,
            Self::Implode { .. } => 4,
            Self::RollOver => 5,
            Self::Reroll { .. } => 6,
            Self::Unique { .. } => 7,
            Self::Select { keep, end, .. } => {
                if keep {
                    9 - end as usize
                } else {
                    10 + end as usize
                }
            }
            Self::Target { .. } => 12,
            Self::Critical { end, .. } => 14 - end as usize,
            Self::Sort(_) => 15,
        }
    }

    fn explodes(self) -> bool {
        matches!(self, Self::Explode { .. } | Self::Threshold { .. })
    }
}

impl crate::syntax::Tree {
    /// Sorts a term's modifiers into the order in which they run. `written` is all of them.
    pub fn sort_to_run<T>(&self, written: &[Modifier], items: &mut [T], rule: impl Fn(&T) -> Rule) {
        let default = match self.rules.sequence {
            Sequence::OneOfEach(kinds) => kinds,
            Sequence::AsWritten => Sequence::USUAL_ORDER,
        };
        let kinds = self
            .order
            .as_ref()
            .map_or(Some(default), |order| (!order.is_written()).then(|| order.apply(default)));
        let written_at = |wanted: &dyn Fn(Rule) -> bool| {
            written.iter().position(|modifier| wanted(modifier.rule))
        };
        items.sort_by_key(|item| {
            let rule = rule(item);
            let place = match (rule.kind(), kinds) {
                (None, _) => {
                    return (if matches!(rule, Rule::Botch) { 0 } else { usize::MAX }, rule.row());
                }
                (Some(kind), Some(kinds)) => kinds.iter().position(|&other| other == kind),
                (Some(ModifierKind::Explode), None) => written_at(&Rule::explodes)
                    .or_else(|| written_at(&|other| other.kind() == rule.kind())),
                (Some(_), None) => written_at(&|other| other.row() == rule.row()),
            };
            (place.unwrap_or(0), rule.row())
        });
    }
}

impl Checker<'_> {
    /// Reports modifiers that clash, and returns whether none do.
    pub(super) fn check_together(&mut self, modifiers: &[Modifier]) -> bool {
        let mut rows: [Option<Span>; 16] = [None; 16];
        for modifier in modifiers {
            if let Some(first) = rows[modifier.rule.row()].replace(modifier.span) {
                let message = format!(
                    "{} is a second modifier of the same kind",
                    quote(modifier.span.text(self.source))
                );
                self.report(
                    Diagnostic::new(Code::RepeatedModifier, modifier.span, message)
                        .related(first, "the first is")
                        .hint("one compare point can cover several faces, as in `r<=2`")
                        .fix("remove it", &[(modifier.span, "")]),
                );
                return false;
            }
        }
        let find =
            |wanted: fn(Rule) -> bool| modifiers.iter().find(|modifier| wanted(modifier.rule));
        if !self.tree.rules.critical_with_keep
            && let Some(critical) =
                find(|rule| matches!(rule, Rule::Critical { end: crate::ir::End::Highest, .. }))
            && let Some(select) = find(|rule| matches!(rule, Rule::Select { .. }))
        {
            self.report(
                Diagnostic::new(
                    Code::NotInDialect,
                    critical.span,
                    format!(
                        "in `{}`, a critical range cannot stand beside keep or drop",
                        self.tree.rules.name
                    ),
                )
                .related(select.span, "the keep or drop is")
                .fix("remove it", &[(critical.span, "")]),
            );
            return false;
        }
        true
    }

    /// Warns of the written orders that people most often expect to be followed.
    pub(super) fn warn_of_order(&mut self, modifiers: &[Modifier]) {
        if self.tree.order.is_some() || !self.tree.rules.warns_of_order {
            return;
        }
        for (index, late) in modifiers.iter().enumerate() {
            let overtakes = |early: &&Modifier| match late.rule {
                Rule::Select { .. } => early.rule.explodes(),
                Rule::Reroll { .. } => early.rule.explodes() || matches!(early.rule, Rule::Min(_)),
                _ => false,
            };
            if let Some(early) = modifiers[index + 1..].iter().find(overtakes) {
                let [first, second] =
                    [early, late].map(|modifier| quote(modifier.span.text(self.source)));
                let start: String = self.source.chars().take(200).collect();
                let setting = if start.trim_end().contains('\n') {
                    "order written\n"
                } else {
                    "order written; "
                };
                let top = self
                    .tree
                    .statements
                    .first()
                    .map_or(Span::default(), |first| first.span.before());
                self.report(
                    Diagnostic::new(
                        Code::ModifierOrder,
                        late.span.to(early.span),
                        format!("{first} runs before {second}, whatever is written"),
                    )
                    .hint(format!("if that is meant, write {first} first"))
                    .fix("to run modifiers as written", &[(top, setting)]),
                );
                return;
            }
        }
    }
}
