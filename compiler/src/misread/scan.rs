//! Reading the text around an error, which the parser has made no tree of.

use crate::{Diagnostic, Span};

/// An error, and the part of its line around it.
pub(super) struct Site<'a> {
    pub error: &'a Diagnostic,
    pub line: &'a str,
    /// Where the line starts in the source.
    offset: usize,
    /// Where the error starts in the line, after any spaces.
    pub start: usize,
    pub end: usize,
}

impl<'a> Site<'a> {
    pub fn new(source: &'a str, line: Span, error: &'a Diagnostic) -> Option<Self> {
        let (offset, line, span) = (line.range().start, line.text(source), error.span?.range());
        let start = line.len() - line[span.start - offset..].trim_start().len();
        Some(Self { error, line, offset, start, end: (span.end - offset).clamp(start, line.len()) })
    }

    pub fn before(&self) -> &'a str {
        &self.line[..self.start]
    }

    /// From the error on.
    pub fn rest(&self) -> &'a str {
        &self.line[self.start..]
    }

    /// The place in the source of what lies between two ends of the line, given as what is left
    /// of it from there.
    pub fn between(&self, from: &str, to: &str) -> Span {
        self.span(self.line.len() - from.len(), self.line.len() - to.len())
    }

    /// The place in the source of some bytes of the line.
    pub fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.offset + start, self.offset + end)
    }

    /// The error with another message, and none of its advice.
    pub fn explained(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.error.code, span, message)
    }
}

/// The digits at the start of a text, and the rest.
pub(super) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(is_digit).len())
}

/// The number at the start of a text, and the rest.
pub(super) fn number(text: &str) -> Option<(i64, &str)> {
    let (digits, rest) = split_digits(text);
    Some((digits.parse::<u32>().ok()?.into(), rest))
}

pub(super) fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// The first of some words that starts a text after any spaces, in either case, and the rest.
pub(super) fn word<'a>(text: &'a str, words: &[&'static str]) -> Option<(&'static str, &'a str)> {
    let text = text.trim_start();
    let (start, rest) =
        text.split_at(text.len() - text.trim_start_matches(char::is_alphabetic).len());
    Some((words.iter().find(|word| word.eq_ignore_ascii_case(start))?, rest))
}

/// The text after one of some words, if it starts with one, and otherwise all of it.
pub(super) fn skip_word<'a>(text: &'a str, words: &[&'static str]) -> &'a str {
    word(text, words).map_or(text, |(_, rest)| rest)
}
