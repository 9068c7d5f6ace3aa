//! A program inside a larger text, and the way between their offsets.

use std::ops::Range;

use crate::Span;

/// One program in a document: a fenced `dice` block, an inline `dice: …` roll, or a whole file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Snippet {
    pub source: String,
    pub inline: bool,
    /// Where each piece starts in `source` and in the document. A block inside a list or a quote
    /// has a piece for each line.
    pub(super) pieces: Vec<(usize, usize)>,
}

impl Snippet {
    pub(super) fn whole(document: &str) -> Self {
        Self { source: document.to_owned(), inline: false, pieces: vec![(0, 0)] }
    }

    pub(super) fn push(&mut self, document: &str, piece: Range<usize>) {
        self.pieces.push((self.source.len(), piece.start));
        self.source.push_str(&document[piece]);
    }

    /// A span of the program as a span of the document.
    pub fn to_document(&self, span: Span) -> Span {
        let place = |offset: usize, probe: usize| {
            let (own, outer) =
                self.pieces[self.pieces.partition_point(|piece| piece.0 <= probe) - 1];
            outer + offset - own
        };
        let Range { start, end } = span.range();
        Span::new(place(start, start), place(end, end.saturating_sub(1).max(start)))
    }

    /// An offset of the document as an offset of the program, if it is in it or at its end.
    pub fn from_document(&self, offset: usize) -> Option<usize> {
        let index = self.pieces.partition_point(|piece| piece.1 <= offset).checked_sub(1)?;
        let (own, outer) = self.pieces[index];
        let end = self.pieces.get(index + 1).map_or(self.source.len() + 1, |next| next.0);
        let closing_fence = !self.inline
            && outer > 0
            && own + offset - outer == self.source.len()
            && self.source.ends_with('\n');
        Some(own + offset - outer).filter(|&offset| offset < end && !closing_fence)
    }
}
