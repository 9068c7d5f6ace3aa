//! Explains a use of a name that is not visible: it comes too late or too early, or is misspelt.

use super::Resolver;
use crate::diagnostic::quote;
use crate::formulas::References;
use crate::syntax::{Name, Statement, StatementKind};
use crate::{Code, Diagnostic, Remedy};

/// A suggestion compares a name with many others, so only the first undefined names get one, and
/// only from among the latest symbols.
const MAX_SUGGESTIONS: usize = 20;
const MAX_CANDIDATES: usize = 10_000;

impl<'a> Resolver<'a> {
    pub(super) fn not_visible(&mut self, name: &Name) -> Diagnostic {
        let explained = self.used_too_late(name).or_else(|| self.used_too_early(name));
        explained.unwrap_or_else(|| self.undefined(name))
    }

    /// Explains a use of a name whose block has ended.
    fn used_too_late(&self, name: &Name) -> Option<Diagnostic> {
        let symbol = &self.names[*self.ended.as_ref()?.get(&*name.text)?];
        let message = format!("{} lasts only to the end of its block", quote(&name.text));
        let late = Diagnostic::new(Code::UnknownName, name.span, message)
            .hint("declare a `var` above the block, and assign to it inside");
        Some(late.related(symbol.definition?, "it is declared"))
    }

    /// Explains a use of a name that this statement or a later one defines.
    fn used_too_early(&mut self, name: &Name) -> Option<Diagnostic> {
        let tree = self.tree;
        let definitions = self.definitions.get_or_insert_with(|| {
            let named =
                |statement: &'a Statement| Some((&*statement.defined_name()?.text, statement));
            tree.statements.iter().rev().filter_map(named).collect()
        });
        let statement = *definitions.get(&*name.text)?;
        let is_inside = statement.span.contains(name.span.range().start);
        let (problem, hint) = match (&statement.kind, is_inside) {
            (StatementKind::Def { .. }, true) => (
                "calls itself, and there is no recursion",
                "`!` and `r` roll again while a die matches, and `repeat` rolls many times",
            ),
            (StatementKind::Def { .. }, false) => (
                "is used before it is defined",
                "move its definition up; there is no recursion, so two `def`s cannot call each other",
            ),
            (_, true) => (
                "is used in its own definition",
                "a name keeps its value; give the new value another name",
            ),
            (_, false) => ("is used before it is defined", "move its definition up"),
        };
        let message = format!("{} {problem}", quote(&name.text));
        let early = Diagnostic::new(Code::UnknownName, name.span, message).hint(hint);
        Some(early.related(statement.defined_name()?.span, "it is defined"))
    }

    fn undefined(&mut self, name: &Name) -> Diagnostic {
        let mut unknown = Diagnostic::new(
            Code::UnknownName,
            name.span,
            format!("undefined name {}", quote(&name.text)),
        );
        // A character has many attributes with names alike, so the nearest is no good guess.
        if let Some(tool) =
            self.tree.rules.formulas.filter(|tool| tool.references != References::Names)
        {
            let hint = format!(
                "{} pastes text, so if this holds dice such as `3d6`, write those in its place; \
                 if it holds a whole number, write that",
                tool.tool
            );
            return unknown.hint(hint).remedy(Remedy::SetInput);
        }
        self.suggestions += 1;
        if self.suggestions <= MAX_SUGGESTIONS {
            let latest =
                &self.names.symbols[self.names.symbols.len().saturating_sub(MAX_CANDIDATES)..];
            let visible =
                latest.iter().filter(|symbol| symbol.scope.contains(name.span.range().start));
            unknown = unknown.suggest(name.span, &name.text, visible.map(|symbol| &*symbol.name));
        }
        if unknown.fixes.is_empty() {
            let hint = "define it earlier with `let`, `def` or `input`";
            unknown = unknown.hint(hint).remedy(Remedy::SetInput);
        }
        unknown
    }
}
