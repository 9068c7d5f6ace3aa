//! Which names can be assigned, and where.

use super::{Resolver, SymbolId, SymbolKind};
use crate::diagnostic::quote;
use crate::syntax::{Assignment, Name, Statement, narrow};
use crate::{Code, Diagnostic, Span};

impl<'a> Resolver<'a> {
    /// Notes the keyword of a `let` or `var` statement, which a fix may exchange for the other.
    pub(super) fn note_keyword(&mut self, statement: &Statement) {
        let letters = statement.span.text(self.source).chars().take("let".len());
        let end = statement.span.start + letters.map(|c| c.len_utf8() as u32).sum::<u32>();
        self.keywords
            .push((SymbolId(self.names.symbols.len() as u32), Span { end, ..statement.span }));
    }

    fn keyword_of(&self, id: SymbolId) -> Option<Span> {
        let at = self.keywords.binary_search_by_key(&id.0, |(id, _)| id.0).ok()?;
        Some(self.keywords[at].1)
    }

    pub(super) fn assign(&mut self, name: &'a Name, operator: Assignment, operator_span: Span) {
        // The parser leaves `@x = 1` among actions to be reported here, if `@x` is no `var`.
        let is_equals = operator_span.text(self.source).chars().map(narrow).eq(['=']);
        let id = match self.look_up(name) {
            Ok(id) => id,
            Err(_) if self.is_excused(name) => return,
            Err(unknown) if operator != Assignment::Set || !unknown.related.is_empty() => {
                return self.diagnostics.push(*unknown);
            }
            Err(unknown) => {
                self.excused.get_or_insert_default().insert(&name.text);
                let edits = [(name.span.before(), "var "), (operator_span, "=")];
                return self.diagnostics.push(unknown.fix("to declare it", &edits));
            }
        };
        self.names.symbols[id.0 as usize].assignments.push(name.span);
        let symbol = &self.names[id];
        let (problem, hint) = match symbol.kind {
            SymbolKind::Var { .. } if symbol.scope.start >= self.do_start => return,
            SymbolKind::Var { .. } => (
                "is declared outside this `do … end`",
                "an expression changes nothing outside it; give the new value, and assign that",
            ),
            SymbolKind::Let { .. } => ("is a `let`", "only a `var` can be assigned"),
            SymbolKind::Def { .. } => ("is a `def`", "only a `var` can be assigned"),
            SymbolKind::Input { .. } => ("is an input", "copy it into a `var`, and assign that"),
            SymbolKind::Parameter | SymbolKind::Entry => {
                ("is a parameter", "copy it into a `var`, and assign that")
            }
            SymbolKind::Counter => {
                ("counts the turns of a `for`", "to count in other steps, use a `var` and `while`")
            }
        };
        let message = format!("{} {problem}, and cannot be assigned", quote(&name.text));
        let mut refusal = Diagnostic::new(Code::BadAssignment, name.span, message).hint(hint);
        if let Some(definition) = symbol.definition {
            refusal = refusal.related(definition, "it is declared");
        }
        if let (SymbolKind::Let { .. }, Some(keyword)) = (symbol.kind, self.keyword_of(id)) {
            // One error is enough, where one edit mends every assignment.
            if symbol.assignments.len() > 1 && !is_equals {
                return;
            }
            let edits = [(keyword, "var"), (operator_span, ":=")];
            if symbol.scope.start >= self.do_start {
                refusal = refusal.fix("make it a `var`", &edits[..1 + usize::from(is_equals)]);
            }
        }
        self.diagnostics.push(refusal);
    }

    pub(super) fn report_unassigned_vars(&mut self) {
        for &(id, keyword) in &self.keywords {
            let symbol = &self.names[id];
            if let (SymbolKind::Var { .. }, Some(span)) = (symbol.kind, symbol.definition)
                && symbol.assignments.is_empty()
                && symbol.is_read()
            {
                let message = format!("{} is never assigned", quote(&symbol.name));
                self.diagnostics.push(
                    Diagnostic::new(Code::NeverAssigned, span, message)
                        .hint("`:=`, `+=` and `-=` change a `var`")
                        .fix("if it keeps its value", &[(keyword, "let")]),
                );
            }
        }
    }
}
