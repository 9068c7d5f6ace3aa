//! Outlines statements, and picks those that have a line in a roll's text.

use super::Builder;
use crate::SymbolId;
use crate::emit::outline::{self, Filling, Line, TemplateId, Total};
use crate::ir::{Binding, Item};
use crate::syntax::{Assignment, Body, ExprId, ExprKind, Name, Statement, StatementKind};
use crate::text::title;

impl Builder<'_> {
    /// The template of a statement at the top level, if it is a `def` or may have a line.
    pub(super) fn top_level(&mut self, statement: &Statement) -> Option<TemplateId> {
        if let StatementKind::Def { ref name, body, .. } = statement.kind {
            let template = self.template(body);
            self.name_block(body, &name.text);
            return Some(template);
        }
        if !self.outline.is_game {
            return statement.expr().map(|expr| self.template(expr));
        }
        let (expr, template) = self.statement(statement)?;
        is_shown(statement)
            .then(|| self.template_of(expr, |this| this.hole(expr, Filling::Statement(template))))
    }

    /// Adds the lines, once every statement has its template.
    pub(super) fn lines(&mut self) {
        let (ir, tree) = (&self.analysis.ir, &self.analysis.tree);
        for item in &ir.items {
            let (index, total) = match *item {
                Item::Output(ref output) => (output.statement, Total::Output),
                Item::Bind(
                    Binding::Number(local, value) | Binding::Pool { total: Some(local), value, .. },
                    Some(statement),
                ) => (statement, Total::Local(local, ir[value].ty.kind())),
                Item::Bind(Binding::Pool { shelf, total: None, value }, Some(statement)) => {
                    (statement, Total::Shelf(shelf, ir[value].ty.kind()))
                }
                Item::Bind(..) | Item::Given { .. } => continue,
            };
            self.line(index, &tree.statements[index], total);
        }
        if self.outline.is_game {
            for (index, statement) in tree.statements.iter().enumerate() {
                if let StatementKind::Var { name, .. } = &statement.kind {
                    self.line(index, statement, Total::Var(self.symbol(name)));
                }
            }
            self.outline.lines.sort_by_key(|line| line.statement);
        }
    }

    fn line(&mut self, index: usize, statement: &Statement, total: Total) {
        let template = self.statement_template(index);
        let (heading, name) = if let Some(name) = statement.defined_name() {
            let heading = self.store(&name.text);
            (heading.clone(), Some(heading.start + "@".len()..heading.end))
        } else if let StatementKind::Output { label: Some(label), .. } = &statement.kind {
            let heading = self.store(&label.text);
            (heading.clone(), Some(heading))
        } else {
            (self.store(statement.span.text(self.source).trim()), None)
        };
        self.outline.lines.push(Line { statement: index, template, total, name, heading });
    }

    /// Spells `do … end` as its own `let`s, its own `var`s and its value. Its loops are left out, so
    /// that the text does not grow with their turns.
    pub(super) fn block(&mut self, body: &Body, value: ExprId) {
        self.write("do ");
        for statement in &body.statements {
            let Some((expr, template)) = self.statement(statement) else { continue };
            self.outline.statements.entry(expr).and_modify(|one| one.is_in_block = true);
            let Some(name) = statement.defined_name() else { continue };
            let is_var = matches!(statement.kind, StatementKind::Var { .. });
            for text in [if is_var { "var " } else { "let " }, &name.text, "="] {
                self.write(text);
            }
            self.hole(expr, Filling::Statement(template));
            if is_var {
                self.write(outline::ENDS_AS);
                self.hole(expr, Filling::Var(self.symbol(name)));
            }
            self.write("; ");
        }
        self.expr(value);
        self.write(" end");

        self.head_block(body, "do");
    }

    /// A trace calls a `do … end` by the name of the `def` that it is the body of.
    fn name_block(&mut self, def_body: ExprId, name: &str) {
        let tree = &self.analysis.tree;
        if let ExprKind::Do { body, .. } = &tree[tree.unbracketed(def_body)].kind {
            self.head_block(body, name);
        }
    }

    fn head_block(&mut self, body: &Body, heading: &str) {
        let heading = self.store(heading);
        if let Some(first) = body.statements.first().and_then(key) {
            self.outline.statements.entry(first).and_modify(|first| first.opens = Some(heading));
        }
    }

    /// Outlines a statement of a game, and those inside it. Gives its key and its template, if it
    /// is one that runs.
    fn statement(&mut self, statement: &Statement) -> Option<(ExprId, TemplateId)> {
        use outline::StatementKind as Kind;
        let expr = key(statement)?;
        let (kind, lead) = match &statement.kind {
            StatementKind::Setting | StatementKind::Input { .. } | StatementKind::Def { .. } => {
                return None;
            }
            StatementKind::Let { name, .. } => (Kind::Result, format!("let {} = ", name.text)),
            StatementKind::Output { label, .. } => {
                let label = label.as_ref().map_or("output", |label| &label.text);
                (Kind::Result, format!("{label}: "))
            }
            StatementKind::Var { name, .. } => {
                (Kind::Var(self.symbol(name)), format!("var {} = ", name.text))
            }
            StatementKind::Assign { name, operator, .. } => (
                Kind::Assign { var: self.symbol(name), replaces: *operator == Assignment::Set },
                format!("{} {} ", name.text, operator.symbol()),
            ),
            StatementKind::While { .. } => (Kind::While, self.test("while", expr)),
            StatementKind::For { counter, .. } => {
                (Kind::For { counter: self.symbol(counter) }, format!("for {} in ", counter.text))
            }
            StatementKind::If { arms, otherwise } => {
                let arm = |number| Kind::Arm {
                    precedes_else: otherwise.is_some() && number == arms.len(),
                };
                for (&(condition, _), number) in arms.iter().zip(1..).skip(1) {
                    let (lead, template) =
                        (self.test("else if", condition), self.template(condition));
                    self.add_statement(condition, arm(number), &lead, template);
                }
                (arm(1), self.test("if", expr))
            }
            StatementKind::Given(_) => (Kind::Given, self.test("given", expr)),
        };
        let template = self.template_of(expr, |this| {
            this.expr(expr);
            if let StatementKind::For { last, .. } = statement.kind {
                this.write("..");
                this.expr(last);
            }
        });
        self.add_statement(expr, kind, &lead, template);
        for inner in statement.bodies().flat_map(|body| &body.statements) {
            crate::recurse(|| self.statement(inner));
        }
        Some((expr, template))
    }

    fn add_statement(
        &mut self,
        expr: ExprId,
        kind: outline::StatementKind,
        lead: &str,
        template: TemplateId,
    ) {
        let lead = self.store(lead);
        let statement =
            outline::Statement { kind, lead, template, opens: None, is_in_block: false };
        self.outline.statements.insert(expr, statement);
    }

    /// A keyword, and a condition as it is written.
    fn test(&self, keyword: &str, condition: ExprId) -> String {
        format!("{keyword} {}", title(self.analysis.tree[condition].span.text(self.source)))
    }

    fn symbol(&self, name: &Name) -> SymbolId {
        self.analysis.names.symbol_of(name).expect("only a program with no errors is outlined")
    }
}

/// Whether a statement at the top level can have a line.
fn is_shown(statement: &Statement) -> bool {
    use StatementKind::*;
    matches!(statement.kind, Let { .. } | Var { .. } | Output { .. })
}

/// The expression by which cues know a statement: its first.
fn key(statement: &Statement) -> Option<ExprId> {
    use StatementKind::*;
    match statement.kind {
        Setting | Input { .. } | Def { .. } => None,
        Let { value, .. } | Output { value, .. } | Var { value, .. } | Assign { value, .. } => {
            Some(value)
        }
        While { condition, .. } | Given(condition) => Some(condition),
        For { first, .. } => Some(first),
        If { ref arms, .. } => arms.first().map(|&(condition, _)| condition),
    }
}
