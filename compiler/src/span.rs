//! Places in the source.

use std::ops::Range;

/// A range of bytes in the source, on character boundaries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The empty span at an offset.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.range()]
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The gap from the end of this span to the start of a later one.
    pub fn until(self, later: Self) -> Self {
        Self { start: self.end, end: later.start.max(self.end) }
    }

    /// The empty span at its start.
    pub fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    /// The empty span at its end.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }

    /// Whether the byte at `offset` is inside.
    pub fn contains(self, offset: usize) -> bool {
        self.range().contains(&offset)
    }

    /// Whether each starts before the other ends.
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// Whether the two overlap or meet, as a cursor at the end of a word meets that word.
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}
