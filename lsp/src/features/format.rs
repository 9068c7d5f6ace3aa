//! The formatter. It changes only the space between tokens, and keeps each line break.

use dicevm_compiler::syntax::{Class, Classified, Rank};
use dicevm_compiler::{Diagnostic, Edit, Span};

use crate::Document;
use crate::document::Program;

/// The edits, in order, or `None` if the document has errors.
pub fn format(document: &Document) -> Option<impl Iterator<Item = Edit>> {
    let edits = document.programs.iter().flat_map(move |program| {
        // In Markdown, the starts of lines belong to the lists and quotes around the block.
        let within_line = move |edit: &Edit| {
            let inner = edit.span.start > 0 && edit.span.range().end < program.source().len();
            inner && !program.place(edit.span).text(&document.text).contains(['\n', '\r'])
        };
        let own = program.gaps().filter(move |edit| {
            edit.text != edit.span.text(program.source())
                && (!document.is_markdown || within_line(edit))
        });
        own.map(|edit| Edit { span: program.place(edit.span), ..edit })
    });
    (!document.diagnostics.iter().any(Diagnostic::is_error)).then_some(edits)
}

/// The whole text, formatted.
pub fn formatted(document: &Document) -> Option<String> {
    Some(Edit::apply_all(&document.text, format(document)?))
}

impl Program {
    /// What belongs before each token, and after the last.
    fn gaps(&self) -> impl Iterator<Item = Edit> {
        let (source, tree) = (self.source(), &self.analysis.tree);
        let ending = match source.find(['\n', '\r']).map(|at| &source[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) => &rest[..1],
            None => "\n",
        };
        let mut depth = 0usize;
        let mut before: Option<Classified> = None;
        tree.tokens.iter().copied().map(Some).chain([None]).map(move |token| {
            let start = before.map_or(0, |before| before.span.range().end);
            let span =
                Span::new(start, token.map_or(source.len(), |token| token.span.range().start));
            let old = span.text(source);
            let breaks = old.matches('\n').count().max(old.matches('\r').count());
            depth -= usize::from(token.is_some_and(|token| token.class == Class::Close)).min(depth);
            let text = match (before, token) {
                (None, _) => String::new(),
                (_, None) => ending.into(),
                (_, Some(token)) if breaks > 0 => {
                    ending.repeat(breaks.min(2)) + &"  ".repeat(self.indent(token, depth))
                }
                (Some(before), Some(token)) => between(before, old, token, source).into(),
            };
            depth += usize::from(token.is_some_and(|token| token.class == Class::Open));
            before = token;
            Edit { span, text }
        })
    }

    fn indent(&self, token: Classified, depth: usize) -> usize {
        let at = token.span.range().start;
        let continues = self.statement_at(at).is_some_and(|(_, statement)| {
            statement.span.start < token.span.start && statement.span.contains(at)
        });
        if token.class == Class::Close { depth } else { depth.max(continues.into()) }.min(16)
    }
}

/// The space between two tokens on one line. Where touching has a meaning, it stays as it was.
fn between<'a>(before: Classified, old: &'a str, after: Classified, source: &str) -> &'a str {
    use Class::*;
    let as_it_was = if old.contains(char::is_whitespace) { " " } else { old };
    match (before.class, after.class) {
        (Comment, _) | (_, Comment | Description) => " ",
        (_, Comma | Semicolon | Close) | (Open | Function, _) => "",
        (Repeat, _) | (_, Repeat) => as_it_was,
        (Prefix, _) if before.span.text(source).contains(['<', '>', '=', '≤', '≥', '≠']) => {
            " "
        }
        (Infix(Rank::Power) | Prefix, _) | (_, Infix(Rank::Power)) => "",
        (Comma | Semicolon | Label | Keyword | Define | Infix(_), _)
        | (_, Keyword | Define | Infix(_)) => " ",
        _ => as_it_was,
    }
}
