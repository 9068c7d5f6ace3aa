//! A program inside a larger text, and the way between their offsets.

use std::ops::Range;

use crate::text::line_ending;
use crate::{Edit, Span};

/// One program in a document: a fenced `dice` block, an inline `dice: …` roll, or a whole file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Snippet {
    pub source: String,
    pub inline: bool,
    /// In order. A block inside a list or a quote has a piece for each line.
    pub(super) pieces: Vec<Piece>,
}

/// Where a run of text starts that is the same in the program and in the document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Piece {
    in_source: usize,
    in_document: usize,
}

impl Snippet {
    /// A document that is all one program.
    pub fn whole(document: &str) -> Self {
        let pieces = vec![Piece { in_source: 0, in_document: 0 }];
        Self { source: document.to_owned(), inline: false, pieces }
    }

    /// In Markdown, a fence or a backtick always comes before the program.
    pub(crate) fn is_whole_document(&self) -> bool {
        self.pieces.first().is_some_and(|first| first.in_document == 0)
    }

    pub(super) fn push(&mut self, document: &str, piece: Range<usize>) {
        self.pieces.push(Piece { in_source: self.source.len(), in_document: piece.start });
        self.source.push_str(&document[piece]);
    }

    /// A span of the program as a span of the document.
    pub fn to_document(&self, span: Span) -> Span {
        let Range { start, end } = span.range();
        // A span that ends where two pieces meet ends in the first, before any marks between them.
        let last_byte = end.saturating_sub(1).max(start);
        let (first, last) = (self.piece_at(start), self.piece_at(last_byte));
        Span::new(
            first.in_document + start - first.in_source,
            last.in_document + end - last.in_source,
        )
    }

    /// The text of an edit of the program, as it has to be written in the document. In a quote or a
    /// list, each new line needs the marks that the block's other lines start with.
    pub fn with_margins(&self, document: &str, edit: &Edit) -> String {
        if self.inline || !edit.text.contains(['\n', '\r']) {
            return edit.text.clone();
        }
        // A blank line may have fewer marks.
        let first_token = self.source.len() - self.source.trim_start().len();
        let before = &document[..self.piece_at(first_token).in_document];
        let margin = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let ending = line_ending(&edit.text);
        let text = edit.text.replace(ending, &format!("{}{margin}", line_ending(document)));
        // The line after a whole replaced one has its marks already.
        match edit.span.text(&self.source).ends_with(ending) && edit.text.ends_with(ending) {
            true => text[..text.len() - margin.len()].into(),
            false => text,
        }
    }

    fn piece_at(&self, offset: usize) -> Piece {
        self.pieces[self.pieces.partition_point(|piece| piece.in_source <= offset) - 1]
    }

    /// An offset of the document as an offset of the program, if it is in it or at its end.
    pub fn from_document(&self, offset: usize) -> Option<usize> {
        let index =
            self.pieces.partition_point(|piece| piece.in_document <= offset).checked_sub(1)?;
        let piece = self.pieces[index];
        let in_source = piece.in_source + offset - piece.in_document;
        let is_inside = match self.pieces.get(index + 1) {
            Some(next) => in_source < next.in_source,
            None => in_source <= self.source.len(),
        };
        let is_on_closing_fence = in_source == self.source.len()
            && !self.inline
            && !self.is_whole_document()
            && self.source.ends_with('\n');
        (is_inside && !is_on_closing_fence).then_some(in_source)
    }
}
