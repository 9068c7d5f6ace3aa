//! Statements, and which outputs are reported.

use foldhash::{HashMap, HashSet};

use super::Checker;
use crate::diagnostic::{listing, quote};
use crate::ir::*;
use crate::syntax::{ExprId, Name, StatementKind};
use crate::{Code, Diagnostic, Span};

/// Where each label is written.
type Labels<'a> = HashMap<&'a str, Span>;

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self) {
        let mut labels = Labels::default();
        let only: HashSet<&str> = self.options.only.iter().map(String::as_str).collect();
        for (index, statement) in self.tree.statements.iter().enumerate() {
            if !self.has_room(statement.span) {
                return;
            }
            match &statement.kind {
                StatementKind::Setting | StatementKind::Input { .. } => {}
                StatementKind::Let { .. }
                | StatementKind::Var { .. }
                | StatementKind::Assign { .. }
                | StatementKind::While { .. }
                | StatementKind::For { .. }
                | StatementKind::If { .. } => {
                    let is_let = matches!(statement.kind, StatementKind::Let { .. });
                    if let Some(binding) = self.action(statement) {
                        let item = Item::Bind(binding, is_let.then_some(index));
                        crate::push_growing_slowly(&mut self.ir.items, item);
                    }
                }
                StatementKind::Def { parameters, body, .. } => self.check_def(parameters, *body),
                StatementKind::Output { label, value } => {
                    if let Some(label) = label {
                        self.add_label(label, &mut labels);
                    }
                    let name = label.as_ref().map(|label| &*label.text);
                    let reported = only.is_empty() || name.is_some_and(|name| only.contains(name));
                    self.output(name, *value, index, reported);
                }
                StatementKind::Given(expr) => self.given(*expr, statement.span),
            }
        }
        self.ir.final_vars = self.versions_of(&self.tree.statements);
        self.check_only(&labels);
    }

    fn given(&mut self, expr: ExprId, span: Span) {
        let condition = self.condition(expr);
        self.ir.min_code_bytes += 1;
        self.ir.items.push(Item::Given { condition, expr, span });
        // The trials that it throws away never reach the rest of the program.
        self.context = self.under_condition();
    }

    fn add_label(&mut self, Name { text, span }: &'a Name, labels: &mut Labels<'a>) {
        if let Some(first) = labels.insert(text, *span) {
            let message = format!("the label {} is used twice", quote(text));
            self.report(
                Diagnostic::new(Code::Redefined, *span, message)
                    .related(first, "it is first used")
                    .hint("each output needs a label of its own"),
            );
        }
    }

    /// Reports a label that the options ask for, and that no output has.
    fn check_only(&mut self, labels: &Labels<'_>) {
        let is_unknown = |label: &&String| !labels.contains_key(label.as_str());
        let Some(label) = self.options.only.iter().find(is_unknown) else { return };
        let mut known: Vec<_> = labels.iter().collect();
        known.sort_by_key(|&(_, span)| span);
        self.report(
            Diagnostic::new(
                Code::UnknownName,
                None,
                format!("no output has the label {}", quote(label)),
            )
            .hint(listing("labels", known.into_iter().map(|(label, _)| *label))),
        );
    }

    fn output(&mut self, name: Option<&str>, expr: ExprId, statement: usize, reported: bool) {
        let mut value = self.lower(expr);
        if matches!(self.ty(value), Type::Pool(..)) {
            value = self.numeric(value);
        }
        // The instruction that takes the value, and the one that pushes it if it is a constant.
        self.ir.min_code_bytes += if self.ir.constant(value).is_some() { 5 } else { 2 };
        if reported {
            let output = Output { name: name.map(String::from), value, statement };
            crate::push_growing_slowly(&mut self.ir.items, Item::Output(output));
        } else {
            // It is still rolled, so that the other outputs get the same faces from a seed.
            let (_, binding) = self.bind(value);
            self.ir.items.extend(binding.map(|binding| Item::Bind(binding, None)));
        }
    }
}
