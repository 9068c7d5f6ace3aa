//! One program of a document, and the look-ups in it that the features share.

use dicevm_compiler::document::Snippet;
use dicevm_compiler::ir::NodeId;
use dicevm_compiler::syntax::{Classified, ExprId, Statement, StatementKind};
use dicevm_compiler::text::title;
use dicevm_compiler::{Analysis, Diagnostic, Span, Symbol, SymbolKind};

/// Offsets and spans here count from the start of the program, until [`Program::in_document`]
/// moves them.
#[derive(Debug)]
pub(crate) struct Program {
    pub snippet: Snippet,
    pub analysis: Analysis,
}

/// A statement that gives a result.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub statement: Span,
    pub value: ExprId,
}

impl Program {
    pub fn source(&self) -> &str {
        &self.snippet.source
    }

    /// The text of a span, on one short line.
    pub fn title(&self, span: Span) -> String {
        title(span.text(self.source()))
    }

    pub fn in_document(&self, span: Span) -> Span {
        self.snippet.to_document(span)
    }

    /// The outputs that have no error.
    pub fn outputs(&self) -> impl Iterator<Item = Output> {
        self.analysis.tree.statements.iter().filter_map(|statement| match statement.kind {
            StatementKind::Output { value, .. } if !self.has_error_in(statement.span) => {
                Some(Output { statement: statement.span, value })
            }
            _ => None,
        })
    }

    pub fn has_error_in(&self, span: Span) -> bool {
        let diagnostics = &self.analysis.diagnostics;
        let first =
            diagnostics.partition_point(|one| one.span.is_none_or(|own| own.start < span.start));
        let is_within = |one: &&Diagnostic| one.span.is_some_and(|own| own.start < span.end);
        diagnostics[first..].iter().take_while(is_within).any(Diagnostic::is_error)
    }

    /// The tokens that start before an offset.
    pub fn tokens_before(&self, offset: usize) -> &[Classified] {
        let tokens = &self.analysis.tree.tokens;
        &tokens[..tokens.partition_point(|token| token.span.range().start < offset)]
    }

    /// The statements that start at or before an offset.
    pub fn statements_through(&self, offset: usize) -> &[Statement] {
        let statements = &self.analysis.tree.statements;
        &statements[..statements.partition_point(|one| one.span.range().start <= offset)]
    }

    /// The last statement that starts at or before an offset.
    pub fn statement_at(&self, offset: usize) -> Option<&Statement> {
        self.statements_through(offset).last()
    }

    /// The symbol whose definition or use touches an offset.
    pub fn symbol_at(&self, offset: usize) -> Option<&Symbol> {
        self.analysis.names.symbols.iter().find(|symbol| {
            symbol.definition.iter().chain(&symbol.uses).any(|span| span.touches(Span::at(offset)))
        })
    }

    /// The smallest statement that holds an offset, at any depth.
    pub fn innermost_statement_at(&self, offset: usize) -> Option<&Statement> {
        let around = self.analysis.tree.all_statements().filter(|one| one.span.contains(offset));
        around.max_by_key(|one| one.span.start)
    }

    /// How a symbol is written. An attribute or a prompt has braces that its name lacks.
    pub fn spelling_of<'a>(&'a self, symbol: &'a Symbol) -> &'a str {
        match (symbol.definition, symbol.uses.first()) {
            (None, Some(first)) => first.text(self.source()),
            _ => &symbol.name,
        }
    }

    /// The statement that defines a symbol, on one short line.
    pub fn definition_text(&self, symbol: &Symbol) -> String {
        let Some(name) = symbol.definition else { return symbol.name.to_string() };
        let keyword =
            self.tokens_before(name.range().start).last().map_or(name, |token| token.span);
        match symbol.kind {
            SymbolKind::Let { value } | SymbolKind::Var { value } if !symbol.is_top_level() => {
                self.title(keyword.to(self.analysis.tree[value].span))
            }
            SymbolKind::Counter => self.title(keyword.to(symbol.scope.before())),
            SymbolKind::Entry => self.title(name.to(symbol.scope)),
            _ => self.title(self.statement_at(name.range().start).map_or(name, |one| one.span)),
        }
    }

    /// `None` for an expression that has no value of its own, such as one that uses a parameter.
    pub fn node_of(&self, expr: ExprId) -> Option<NodeId> {
        *self.analysis.ir.lowered.get(expr.0 as usize)?
    }
}
