//! Hovers on variables, blocks, `given` and the rows of tables.
//!
//! Some of these answer a question that no expression of the document asks, such as how many turns
//! a loop takes. They write a small program that does ask it.

use dicevm_compiler::catalog::{self, ASSIGNMENTS, KEYWORDS};
use dicevm_compiler::syntax::{
    Body, Class, Classified, ExprId, ExprKind, Pattern, Statement, StatementKind,
};
use dicevm_compiler::text::title;
use dicevm_compiler::{Span, Symbol};

use super::{Cursor, Hover};
use crate::features::block::Block;
use crate::features::odds::Odds;
use crate::features::standalone::Standalone;

impl Cursor<'_> {
    /// The statement to which the token at the cursor belongs, unless it is part of an expression.
    pub(super) fn statement_of_token(&self) -> Option<&Statement> {
        let statement = self.program.innermost_statement_at(self.offset)?;
        let innermost = self.enclosing().next();
        innermost
            .is_none_or(|(_, expr)| expr.span.start < statement.span.start)
            .then_some(statement)
    }

    pub(super) fn about_statement(
        &self,
        statement: &Statement,
        token: Classified,
    ) -> Option<Vec<Block>> {
        let word = token.span.text(self.program.source());
        let is_first = token.span.start == statement.span.start;
        let doc = match statement.kind {
            StatementKind::Assign { operator, .. } => catalog::find(ASSIGNMENTS, operator.symbol()),
            _ if token.class == Class::Range => catalog::find(KEYWORDS, "for"),
            _ => catalog::find(KEYWORDS, word),
        };
        let figures = match statement.kind {
            StatementKind::Assign { value, .. } => self.about_roll(value),
            StatementKind::Given(condition) => {
                self.in_figures(self.odds_of(condition), |_| "Its condition".into())
            }
            StatementKind::While { ref body, .. } if is_first => {
                self.about_turns(statement.span, body)
            }
            _ => Vec::new(),
        };
        let mut blocks = Block::of_doc(doc?);
        // An example would only come between the summary and the figures.
        blocks.truncate(if figures.is_empty() { blocks.len() } else { 1 });
        blocks.extend(figures);
        Some(blocks)
    }

    /// How many turns a `while` of the top level takes.
    fn about_turns(&self, statement: Span, body: &Body) -> Vec<Block> {
        const COUNTER: &str = "@_turns_of_this_loop";
        let (program, source) = (self.program, self.program.source());
        if program.statement_at(self.offset).is_none_or(|top| top.span != statement) {
            return Vec::new();
        }
        let head = statement.before().until(body.span).text(source);
        let rest = body.span.to(statement.after()).text(source);
        let counted = format!("var {COUNTER} = 0; {head} {COUNTER} += 1; {rest}\n;{COUNTER}");
        let standalone = Standalone::of_statement(program, statement, &counted);
        self.in_figures(self.budget.odds_of_program(&standalone), |_| "Turns".into())
    }

    /// A `var` as it is where it is read. Where that has no answer, as it ends.
    pub(super) fn about_var(&self, symbol: &Symbol, first_value: ExprId) -> Vec<Block> {
        let name = title(&symbol.name);
        let mut blocks = vec![
            Block::Words(format!("{name} is a variable, which assignments change.")),
            Block::Notation(self.program.definition_text(symbol)),
        ];
        let read =
            self.enclosing().next().filter(|(_, expr)| matches!(expr.kind, ExprKind::Name { .. }));
        let (odds, when) = match (read.map(|(id, _)| self.odds_of(id)), symbol.definition) {
            (Some(odds @ Odds::Known(_)), _) => (odds, "Here"),
            (_, Some(definition)) if symbol.is_top_level() => {
                (self.odds_at_end(definition), "At the end of the program")
            }
            _ => (self.odds_of(first_value), "At first"),
        };
        blocks.extend(self.in_figures(odds, |_| when.into()));
        blocks
    }

    fn odds_at_end(&self, definition: Span) -> Odds {
        self.budget.odds_of_program(&Standalone::of_name(self.program, definition))
    }

    pub(super) fn is_under_given(&self, symbol: &Symbol) -> bool {
        symbol.is_top_level() && self.program.analysis.tree.statements.iter().any(is_given)
    }

    /// Whether the program has a `given`, and the cursor is not in one.
    pub(super) fn is_conditioned(&self) -> bool {
        self.program.analysis.tree.statements.iter().any(is_given)
            && !self.program.statement_at(self.offset).is_some_and(is_given)
    }

    /// Whether a `let` is among the actions of a block.
    pub(super) fn is_in_block(&self, symbol: &Symbol) -> bool {
        let statement = symbol
            .definition
            .and_then(|name| self.program.innermost_statement_at(name.range().start));
        let name = statement.and_then(Statement::defined_name);
        !symbol.is_top_level() && name.is_some_and(|name| Some(name.span) == symbol.definition)
    }

    /// A `let` in the trials that `given` keeps, which are not all those of its value.
    pub(super) fn about_conditioned_let(&self, symbol: &Symbol, value: ExprId) -> Vec<Block> {
        let mut blocks = vec![
            Block::Words(format!(
                "{} is rolled once, and the same at each use.",
                title(&symbol.name)
            )),
            Block::Notation(self.program.title(self.program.analysis.tree[value].span)),
        ];
        let odds = symbol.definition.map_or(Odds::Unknown, |name| self.odds_at_end(name));
        blocks.extend(self.in_figures(odds, |kind| self.type_in_words(value, kind)));
        blocks
    }

    /// On the pattern of a row: the chance that it is chosen.
    pub(super) fn on_row(&self) -> Option<Hover> {
        let (program, source) = (self.program, self.program.source());
        let ExprKind::Table { key, ref rows } = self.enclosing().next()?.1.kind else {
            return None;
        };
        let index = rows.iter().position(|row| row.span.contains(self.offset))?;
        let (row, key) = (rows[index], program.analysis.tree[key].span);
        let mut asked = format!("table({}", key.text(source));
        asked.extend(
            rows[..index].iter().flat_map(|above| [", ", above.span.text(source), ": false"]),
        );
        let others = if row.pattern == Pattern::Else { "" } else { ", else: false" };
        asked.extend([", ", row.span.text(source), ": true", others, ")"]);
        let odds = match Standalone::of_part(program, key, &asked) {
            Ok(standalone) => self.budget.odds_of_program(&standalone),
            Err(dependent) => dependent.into(),
        };
        let (key, pattern) = (program.title(key), program.title(row.span));
        let when = match row.pattern {
            Pattern::Else => "no row above it matches".into(),
            _ if index == 0 => format!("{key} matches {pattern}"),
            _ => format!("{key} matches {pattern}, and no row above it"),
        };
        let mut blocks = vec![Block::Words(format!("This row is chosen when {when}."))];
        blocks.extend(self.in_figures(odds, |_| "That is".into()));
        Some(Hover { span: row.span, blocks })
    }
}

fn is_given(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Given(_))
}
