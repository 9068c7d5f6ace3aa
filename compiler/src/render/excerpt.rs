//! The part of a source that one report shows.
//!
//! ariadne indexes all the text that it is given, and prints whole lines. To keep a report cheap
//! and short in a file of any size, it gets only an excerpt. It then numbers the excerpt from line 1
//! and column 1, so [`Excerpt::renumber`] puts the true place into what it drew.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::text::inert;
use crate::{Lines, Span};

/// How many characters are shown on each side of a span. Of the span itself, twice as many are.
pub(super) const CONTEXT_CHARS: usize = 50;

/// Below ten, so that ariadne's own line numbers have one digit.
const MAX_LINES: usize = 4;

pub(super) struct Excerpt<'a> {
    pub text: String,
    source: &'a str,
    /// The bytes of the source that are shown.
    bytes: Range<usize>,
    /// How many characters of `text` come before those bytes: 1 for an ellipsis, or 0.
    lead: usize,
    /// Where the span starts, counted from 1.
    line: usize,
    column: usize,
}

impl<'a> Excerpt<'a> {
    /// The lines of a span, cut down to what fits on a screen.
    pub fn new(source: &'a str, lines: &Lines, span: Span) -> Self {
        let Range { start, end } = without_line_end(source, span);
        let first = lines.line_of(start);
        let last = lines.line_of(end.saturating_sub(1).max(start));
        let last_shown = last.min(first + MAX_LINES - 1);
        let from = lines.range(source, first).start;
        let to = lines.range(source, last_shown).end;

        let bytes = shown_bytes(source, from..to, start..end);
        let lead = if bytes.start > from { "…" } else { "" };
        let trail = if bytes.end < to || last_shown < last { "…" } else { "" };

        let [before, mut rest] = [bytes.start..start, start..bytes.end]
            .map(|part| inert(&source[part], &['\n', '\r', '\t']));
        // A character with no width could not be underlined.
        if let Some(first) = rest.chars().next().filter(|&first| is_invisible(first)) {
            rest.replace_range(..first.len_utf8(), "◌");
        }
        let (line, column) = lines.locate(source, start);
        Self {
            // The last space gives an empty span at the end something to underline.
            text: format!("{lead}{before}{rest}{trail} "),
            source,
            bytes,
            lead: lead.chars().count(),
            line,
            column,
        }
    }

    /// Whether an arrow can point at the start of a span.
    pub fn shows(&self, span: Span) -> bool {
        let start = without_line_end(self.source, span).start;
        self.bytes.contains(&start) && !self.source[start..].starts_with(is_invisible)
    }

    /// A span as characters of the excerpt, never empty.
    pub fn chars(&self, span: Span) -> Range<usize> {
        let at = |offset: usize| {
            let offset = offset.clamp(self.bytes.start, self.bytes.end);
            self.lead + self.source[self.bytes.start..offset].chars().count()
        };
        let Range { start, end } = without_line_end(self.source, span);
        // A span that is cut short takes in the ellipsis.
        let last = at(end) + usize::from(end > self.bytes.end);
        at(start)..last.max(at(start) + 1)
    }

    pub fn has_invisible_characters(&self) -> bool {
        self.text.contains(is_invisible)
    }

    /// Gives a drawn report the source's own place in its header, and its line numbers in a margin
    /// that is wide enough for them. For a span on line 12:
    ///
    /// ```text
    ///    ╭─[ a.dice:1:5 ]            ╭─[ a.dice:12:5 ]
    ///  1 │ 4d6kx          gives   12 │ 4d6kx
    /// ───╯                       ────╯
    /// ```
    pub fn renumber(&self, drawn: &str) -> String {
        let rows: Vec<&str> = drawn.lines().map(str::trim_end).collect();
        let [message, header, body @ .., footer] = &rows[..] else { return drawn.into() };
        let body: Vec<_> = body.iter().map(|row| self.numbered(row)).collect();
        let highest = body.iter().filter_map(|&(_, number, _)| number).max().unwrap_or(self.line);
        let width = highest.to_string().len();
        let indent = " ".repeat(width - 1);

        // The header ends in `:line:column ]`, and the file's name may hold anything.
        let name = header.rsplitn(3, ':').last().unwrap_or_default();
        let bracket = header.rsplit(' ').next().unwrap_or_default();
        let mut report =
            format!("{message}\n{indent}{name}:{}:{} {bracket}\n", self.line, self.column);
        for (before, number, after) in body {
            report += &match number {
                Some(number) => format!("{before}{number:>width$}{after}\n"),
                None => format!("{indent}{after}\n"),
            };
        }
        report + &footer.replacen('─', &"─".repeat(width), 1) + "\n"
    }

    /// Splits a row around its line number, which becomes that of the source. A row with no number
    /// is all in the last part.
    fn numbered<'r>(&self, row: &'r str) -> (&'r str, Option<usize>, &'r str) {
        let margin = row[..row.find(['│', '┆']).unwrap_or(0)].trim_end();
        match margin.chars().next_back().and_then(|last| last.to_digit(10)) {
            Some(own) => {
                let digit = margin.len() - 1;
                (&row[..digit], Some(self.line + own as usize - 1), &row[digit + 1..])
            }
            None => ("", None, row),
        }
    }
}

/// The part of some lines that is shown: the start of a span, and some context on each side.
fn shown_bytes(source: &str, lines: Range<usize>, span: Range<usize>) -> Range<usize> {
    let advance = |at: usize, chars| {
        source[at..lines.end].char_indices().nth(chars).map_or(lines.end, |(len, _)| at + len)
    };
    let context = source[lines.start..span.start].char_indices().nth_back(CONTEXT_CHARS);
    let start = context.map_or(lines.start, |(len, _)| lines.start + len);
    let span_end = advance(span.start, 2 * CONTEXT_CHARS).min(span.end);
    start..advance(span_end, CONTEXT_CHARS)
}

/// The bytes of a span that neither starts inside a CRLF nor ends in a line break.
fn without_line_end(source: &str, span: Span) -> Range<usize> {
    let Range { mut start, end } = span.range();
    if source[..start].ends_with('\r') && source[start..].starts_with('\n') {
        start -= 1;
    }
    start..start + source[start..end].trim_end_matches(['\n', '\r']).len()
}

fn is_invisible(c: char) -> bool {
    c.width() == Some(0)
}
