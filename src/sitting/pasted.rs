//! A line with definitions pasted into it, and the way back from its diagnostics to the line.

use std::ops::Range;
use std::sync::Arc;

use dicevm_compiler::{Diagnostic, Span, quote};

use crate::Error;

/// The line break ends a comment, and the semicolon keeps a leading `-` from looking like a sum.
pub(super) const END_OF_DEFINITION: &str = "\n;";

#[derive(Debug)]
pub(super) struct Pasted {
    line: Arc<str>,
    /// Where the notation starts in the line.
    start: usize,
    /// How much of the line has been copied to the source.
    copied: usize,
    source: String,
    /// In order.
    insertions: Vec<Insertion>,
}

#[derive(Debug)]
struct Insertion {
    in_source: Range<usize>,
    /// The offset in the line that it stands before.
    in_line: usize,
    /// In backticks.
    name: String,
    /// The name in the line that needs it, perhaps through other definitions.
    blame: Span,
}

impl Pasted {
    pub fn new(line: &str, start: usize) -> Self {
        Self {
            line: line.into(),
            start,
            copied: start,
            source: String::new(),
            insertions: Vec::new(),
        }
    }

    /// Puts a definition before an offset of the line. The offsets have to come in order.
    pub fn paste(&mut self, in_line: usize, name: &str, definition: &str, blame: Span) {
        self.source += &self.line[self.copied..in_line];
        self.copied = in_line;
        let start = self.source.len();
        self.source.extend([definition, END_OF_DEFINITION]);
        let (in_source, name) = (start..self.source.len(), quote(name));
        self.insertions.push(Insertion { in_source, in_line, name, blame });
    }

    pub fn finish(mut self) -> Self {
        self.source += &self.line[self.copied..];
        self
    }

    pub fn line(&self) -> &Arc<str> {
        &self.line
    }

    /// What is compiled.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn error(&self, diagnostics: impl Iterator<Item = Diagnostic>) -> Error {
        Error::new(&self.line, self.locate_all(diagnostics))
    }

    /// Moves diagnostics from the source to the line.
    pub fn locate_all(&self, diagnostics: impl Iterator<Item = Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.filter_map(|diagnostic| self.locate(diagnostic)).collect()
    }

    /// An error in a definition is put on the name that uses it. A warning there is dropped, since
    /// it was given when the definition was made.
    fn locate(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        if let Some(span) = diagnostic.span
            && let Some(Insertion { name, blame, .. }) = self.insertion_around(span)
        {
            let culprit = quote(span.text(&self.source));
            diagnostic.label = format!("this comes from {culprit}");
            diagnostic.message = format!("in {name}: {}", diagnostic.message);
            diagnostic.span = Some(*blame);
            diagnostic.related.clear();
            diagnostic.fixes.clear();
            return Some(diagnostic).filter(Diagnostic::is_error);
        }
        let is_in_line = |span: Span| self.insertion_around(span).is_none();
        diagnostic.related.retain(|&(span, _)| is_in_line(span));
        diagnostic.fixes.retain(|fix| fix.edits.iter().all(|edit| is_in_line(edit.span)));
        if !self.line.contains('\n') {
            // A fix that adds a statement would give it a line of its own, as the source has several.
            for edit in diagnostic.fixes.iter_mut().flat_map(|fix| &mut fix.edits) {
                edit.text = edit.text.replace('\n', "; ");
            }
        }
        diagnostic.map_spans(|span| {
            Span::new(self.in_line(span.range().start), self.in_line(span.range().end))
        });
        Some(diagnostic)
    }

    /// The insertion that a span starts in. An empty span at the start of one is still in the line.
    fn insertion_around(&self, span: Span) -> Option<&Insertion> {
        let Range { start, end } = span.range();
        let insertion = self.insertion_from(start)?;
        (start < insertion.in_source.end && end > insertion.in_source.start).then_some(insertion)
    }

    /// The last insertion that starts at or before an offset of the source.
    fn insertion_from(&self, offset: usize) -> Option<&Insertion> {
        self.insertions[..self.insertions.partition_point(|one| one.in_source.start <= offset)]
            .last()
    }

    fn in_line(&self, offset: usize) -> usize {
        match self.insertion_from(offset) {
            Some(before) => before.in_line + offset.saturating_sub(before.in_source.end),
            None => self.start + offset,
        }
    }
}
