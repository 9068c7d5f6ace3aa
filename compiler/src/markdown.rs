//! Finds the dice programs in a Markdown document.

use std::borrow::Borrow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::diagnostic::Diagnostics;
use crate::{Analysis, Diagnostic, Span};

/// One program in a document: a fenced `dice` block, an inline `dice: …` roll, or a whole file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Snippet {
    pub source: String,
    pub inline: bool,
    /// Where each piece starts in `source` and in the document. A block inside a list or a quote
    /// has a piece for each line.
    pieces: Vec<(usize, usize)>,
}

impl Snippet {
    pub fn whole(document: &str) -> Self {
        Self { source: document.to_owned(), inline: false, pieces: vec![(0, 0)] }
    }

    fn push(&mut self, document: &str, piece: Range<usize>) {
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

pub fn is_markdown(file_name: &str) -> bool {
    let extension = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "markdown", "mdx", "mdown", "mkd"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
}

pub fn snippets(document: &str) -> Vec<Snippet> {
    // The parser ends a fence only at LF and does not skip a BOM. These swaps move no offset.
    let mut text = String::with_capacity(document.len());
    let mut chars = document.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\r' if chars.peek() != Some(&'\n') => text.push('\n'),
            '\u{feff}' if text.is_empty() => text.push_str("\n\n\n"),
            _ => text.push(c),
        }
    }

    let mut snippets = Vec::new();
    let mut block = None;
    for (event, range) in Parser::new(&text).into_offset_iter() {
        match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) if is_dice(&info) => {
                block = Some(Snippet::default());
            }
            (Event::Text(_), Some(block)) if !range.is_empty() => block.push(document, range),
            (Event::End(TagEnd::CodeBlock), _) => {
                snippets.extend(block.take().filter(|b| !b.pieces.is_empty()))
            }
            (Event::Code(_), _) => snippets.extend(inline_roll(document, range)),
            _ => {}
        }
    }
    snippets
}

fn is_dice(info: &str) -> bool {
    info.split([' ', '\t', ',', '{']).next().is_some_and(|word| word.eq_ignore_ascii_case("dice"))
}

fn inline_roll(document: &str, range: Range<usize>) -> Option<Snippet> {
    let code = document[range.clone()].trim_end_matches('`');
    let (prefix, roll) =
        code.trim_start_matches('`').trim_start().split_at_checked("dice:".len())?;
    if !prefix.eq_ignore_ascii_case("dice:") || roll.trim().is_empty() {
        return None;
    }
    // Code that is wrapped over several lines reads as one, without the marks of a quote.
    let mut snippet = Snippet { inline: true, ..Snippet::default() };
    let mut end = range.start + code.len() - roll.len();
    for line in roll.split_inclusive(['\n', '\r']) {
        let own = if snippet.pieces.is_empty() {
            line
        } else {
            line.trim_start_matches([' ', '\t', '>'])
        };
        end += line.len();
        snippet.push(document, end - own.len()..end);
    }
    snippet.source = snippet.source.replace(['\n', '\r'], " ");
    Some(snippet)
}

/// The diagnostics of a document's programs, with their places in the document.
pub fn diagnose<'a>(
    programs: impl Iterator<Item = (&'a Snippet, impl Borrow<Analysis>)>,
) -> Vec<Diagnostic> {
    let mut all = Diagnostics::default();
    for (snippet, analysis) in programs {
        let analysis = analysis.borrow();
        let rollable = !analysis.has_errors() && analysis.ir.outputs().next().is_some();
        // Only `def`s or a very long text can make too much code.
        let large =
            analysis.ir.nodes.len() + snippet.source.len() > analysis.ir.limits.code_bytes / 64;
        let too_large =
            (rollable && large).then(|| crate::emit(analysis).err().map(|error| *error)).flatten();
        for mut diagnostic in analysis.diagnostics.iter().cloned().chain(too_large) {
            diagnostic.map_spans(|span| snippet.to_document(span));
            all.push(diagnostic);
        }
    }
    all.into_sorted()
}
