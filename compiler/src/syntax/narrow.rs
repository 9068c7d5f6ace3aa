//! Full-width characters, which East Asian keyboards type, as the ASCII ones that they stand for.
//!
//! The parser reads a narrowed copy of the source, so it tests only for ASCII. Each character that
//! is narrowed shrinks from three bytes to one, so spans are widened again on the way out. In
//! `２ｄ6`, the `6` is byte 2 of the copy `2d6`. Two characters before it have shrunk, so it is byte 6
//! of the source.

use std::borrow::Cow;
use std::ops::Range;

use crate::Span;

const BYTES_SAVED: usize = '！'.len_utf8() - '!'.len_utf8();

/// The ASCII character that a full-width one stands for. Any other character stays as it is.
pub(crate) fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from((c as u32 - '！' as u32) as u8 + b'!'),
        _ => c,
    }
}

pub(super) struct Narrowed<'s> {
    pub source: &'s str,
    pub text: Cow<'s, str>,
    /// In order.
    shrunk: Vec<Shrunk>,
}

/// Where a character that was narrowed starts.
struct Shrunk {
    in_text: u32,
    in_source: u32,
}

impl<'s> Narrowed<'s> {
    pub fn new(source: &'s str) -> Self {
        if source.is_ascii() || source.chars().all(|c| narrow(c) == c) {
            return Self { source, text: source.into(), shrunk: Vec::new() };
        }
        let (mut text, mut shrunk) = (String::new(), Vec::new());
        for (at, c) in source.char_indices() {
            if narrow(c) != c {
                shrunk.push(Shrunk { in_text: text.len() as u32, in_source: at as u32 });
            }
            text.push(narrow(c));
        }
        Self { source, text: text.into(), shrunk }
    }

    /// Where some bytes of the narrowed text are in the source.
    #[inline]
    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        let widen = |at: usize| {
            at + BYTES_SAVED * self.shrunk.partition_point(|one| (one.in_text as usize) < at)
        };
        Span::new(widen(bytes.start), widen(bytes.end))
    }

    /// The narrowed text of a span of the source.
    pub fn text_of(&self, span: Span) -> &str {
        let shrink = |at: u32| {
            at as usize - BYTES_SAVED * self.shrunk.partition_point(|one| one.in_source < at)
        };
        &self.text[shrink(span.start)..shrink(span.end)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_go_to_the_source_and_back() {
        let source = "２ｄ6 ［é］＋1";
        let narrowed = Narrowed::new(source);
        assert_eq!(narrowed.text, "2d6 [é]+1");
        assert_eq!(narrowed.span_of(2..3), Span::new(6, 7));
        for (at, c) in narrowed.text.char_indices() {
            let span = narrowed.span_of(at..at + c.len_utf8());
            assert_eq!(span.text(source).chars().map(narrow).collect::<Vec<_>>(), [c]);
            assert_eq!(narrowed.text_of(span), c.to_string());
        }
    }
}
