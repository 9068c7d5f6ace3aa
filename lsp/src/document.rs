//! A text, and what the front end makes of each program in it.

use std::sync::atomic::AtomicBool;

use dicevm_compiler::document::{Snippet, analyse};
use dicevm_compiler::render::Renderer;
use dicevm_compiler::syntax::{Classified, ExprId, Statement, StatementKind};
use dicevm_compiler::{Analysis, Diagnostic, Lines, Options, Span};

#[derive(Debug)]
pub struct Document {
    pub name: String,
    pub text: String,
    pub lines: Lines,
    pub is_markdown: bool,
    /// With their places in the document, in order.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) options: Options,
    pub(crate) programs: Vec<Program>,
}

/// One program. Spans in its analysis are its own, until [`Program::place`] moves them.
#[derive(Debug)]
pub(crate) struct Program {
    pub snippet: Snippet,
    pub analysis: Analysis,
}

impl Document {
    pub fn new(name: &str, text: String, is_markdown: bool, options: &Options) -> Self {
        Self::unless_cancelled(name, text, is_markdown, options, &AtomicBool::new(false))
            .expect("nothing sets the flag")
    }

    /// Gives up soon after the flag is set.
    pub fn unless_cancelled(
        name: &str,
        text: String,
        is_markdown: bool,
        options: &Options,
        cancel: &AtomicBool,
    ) -> Option<Self> {
        let options = Options { tokens: true, ..options.clone() };
        let (programs, diagnostics) = analyse(&text, is_markdown, &options, cancel)?;
        let programs =
            programs.into_iter().map(|(snippet, analysis)| Program { snippet, analysis }).collect();
        Some(Self {
            name: name.into(),
            lines: Lines::new(&text),
            text,
            is_markdown,
            diagnostics,
            options,
            programs,
        })
    }

    /// A diagnostic as the command line draws it.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        Renderer::plain(&self.name, &self.text, &self.lines).render(diagnostic)
    }

    /// The diagnostics that touch a span.
    pub fn diagnostics_at(&self, span: Span) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics
            .iter()
            .filter(move |diagnostic| diagnostic.span.is_some_and(|own| touches(own, span)))
    }

    /// How large its programs are with every `def` expanded, which is what analysing them costs.
    pub(crate) fn expanded_nodes(&self) -> usize {
        let irs = self.programs.iter().map(|program| &program.analysis.ir);
        irs.map(|ir| ir.nodes.len() + ir.expanded).sum()
    }

    /// The program at an offset, and the offset within it.
    pub(crate) fn program_at(&self, offset: usize) -> Option<(&Program, usize)> {
        self.programs
            .iter()
            .find_map(|program| Some((program, program.snippet.from_document(offset)?)))
    }
}

pub(crate) fn touches(a: Span, b: Span) -> bool {
    a.start <= b.end && b.start <= a.end
}

impl Program {
    pub fn source(&self) -> &str {
        &self.snippet.source
    }

    pub fn place(&self, span: Span) -> Span {
        self.snippet.to_document(span)
    }

    pub fn has_error_in(&self, span: Span) -> bool {
        let diagnostics = &self.analysis.diagnostics;
        let from =
            diagnostics.partition_point(|one| one.span.is_none_or(|own| own.start < span.start));
        let within = |one: &&Diagnostic| one.span.is_some_and(|own| own.start < span.end);
        diagnostics[from..].iter().take_while(within).any(Diagnostic::is_error)
    }

    /// The outputs that have no error, with their statements' spans.
    pub fn outputs(&self) -> impl Iterator<Item = (Span, ExprId)> {
        self.analysis.tree.statements.iter().filter_map(|statement| match statement.kind {
            StatementKind::Output { value, .. } if !self.has_error_in(statement.span) => {
                Some((statement.span, value))
            }
            _ => None,
        })
    }

    /// The tokens that start before an offset.
    pub fn tokens_before(&self, offset: usize) -> &[Classified] {
        let tokens = &self.analysis.tree.tokens;
        &tokens[..tokens.partition_point(|token| token.span.range().start < offset)]
    }

    /// The last statement that starts at or before an offset, and its index.
    pub fn statement_at(&self, offset: usize) -> Option<(usize, &Statement)> {
        let statements = &self.analysis.tree.statements;
        let index = statements
            .partition_point(|statement| statement.span.range().start <= offset)
            .checked_sub(1)?;
        Some((index, &statements[index]))
    }
}
