//! Draws diagnostics with ariadne.

use std::borrow::Cow;
use std::ops::Range;

use ariadne::{Color, Config, Label, Report, ReportKind, Source};

use crate::text::{inert, one_line};
use crate::{Code, Diagnostic, Fix, Lines, Span};

/// How many characters are shown on each side of a span, and of the span itself.
const CONTEXT: usize = 50;
const MOST_LINES: usize = 4;

/// A text that diagnostics point into.
pub struct Renderer<'a> {
    name: &'a str,
    source: &'a str,
    lines: Cow<'a, Lines>,
    colour: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(name: &'a str, source: &'a str, colour: bool) -> Self {
        Self { name, source, lines: Cow::Owned(Lines::new(source)), colour }
    }

    /// For a caller that has the lines already.
    pub fn plain(name: &'a str, source: &'a str, lines: &'a Lines) -> Self {
        Self { name, source, lines: Cow::Borrowed(lines), colour: false }
    }

    /// At most 20 diagnostics, and a count of the others. If any are cut, limits and errors go first.
    pub fn render_all<'d>(&self, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> String {
        const MOST: usize = 20;
        let mut shown: Vec<_> = diagnostics.into_iter().collect();
        let hidden = shown.len().saturating_sub(MOST);
        if hidden > 0 {
            shown
                .sort_by_key(|diagnostic| (diagnostic.code != Code::Limit, !diagnostic.is_error()));
        }
        let reports: String = shown.into_iter().take(MOST).map(|one| self.render(one)).collect();
        if hidden > 0 { format!("{reports}… and {hidden} more\n") } else { reports }
    }

    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let (kind, colour) = match diagnostic.is_error() {
            true => (ReportKind::Error, Color::Red),
            false => (ReportKind::Warning, Color::Yellow),
        };
        let (code, message) = (diagnostic.code.name(), one_line(&diagnostic.message));
        let Some(span) = diagnostic.span else {
            let hint = diagnostic.hint.iter().map(|hint| format!("Help: {}\n", one_line(hint)));
            return format!("[{code}] {kind}: {message}\n{}", hint.collect::<String>());
        };

        let excerpt = self.excerpt(span);
        let name = one_line(self.name);
        let label = |span, text: &str, colour| {
            let text = if text.is_empty() { "here".into() } else { one_line(text) };
            Label::new((name.as_str(), excerpt.chars(span))).with_message(text).with_color(colour)
        };
        let mut report = Report::build(kind, (name.as_str(), excerpt.chars(span)))
            .with_config(Config::new().with_color(self.colour))
            .with_code(code)
            .with_message(message)
            .with_label(label(span, &diagnostic.label, colour));
        for (span, text) in &diagnostic.related {
            if excerpt.bytes.contains(&span.range().start) {
                report.add_label(label(*span, text, Color::Cyan));
            } else {
                let (line, column) = self.lines.locate(self.source, span.range().start);
                report.add_note(format!("{} at {line}:{column}", one_line(text)));
            }
        }
        let fixes = diagnostic.fixes.iter().map(|fix| self.describe(fix));
        diagnostic
            .hint
            .iter()
            .cloned()
            .chain(fixes)
            .for_each(|help| report.add_help(one_line(&help)));

        let (line, column) = self.lines.locate(self.source, span.range().start);
        let source = Source::from(&excerpt.text).with_display_line_offset(line - 1);
        let mut drawn = Vec::new();
        report
            .finish()
            .write((name.as_str(), source), &mut drawn)
            .expect("a Vec takes every write");
        // ariadne counts columns in the excerpt, which may start part-way along the line.
        let place = |column| format!("{name}:{line}:{column} ");
        let drawn = String::from_utf8_lossy(&drawn).replacen(
            &place(excerpt.chars(span).start + 1),
            &place(column),
            1,
        );
        drawn.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    /// A fix's title, and the line as it would be if that is short.
    fn describe(&self, fix: &Fix) -> String {
        let span = fix.edits.iter().map(|edit| edit.span).reduce(Span::to).unwrap_or_default();
        let line = self.lines.range(self.source, self.lines.line_of(span.range().start));
        if line.len() > CONTEXT || span.range().end > line.end {
            return fix.title.clone();
        }
        let mut fixed = self.source[line.clone()].to_owned();
        for edit in fix.edits.iter().rev() {
            let Range { start, end } = edit.span.range();
            fixed.replace_range(start - line.start..end - line.start, &edit.text);
        }
        if fixed.contains('\n') {
            fix.title.clone()
        } else {
            format!("{}: {}", fix.title, fixed.trim())
        }
    }

    /// The lines of a span, cut down to what fits on a screen.
    fn excerpt(&self, span: Span) -> Excerpt<'a> {
        let Range { start, end } = span.range();
        let first = self.lines.line_of(start);
        let last = self.lines.line_of(end.saturating_sub(1).max(start)).min(first + MOST_LINES - 1);
        let from = self.lines.range(self.source, first).start;
        let to = self.lines.range(self.source, last).end.max(start);
        let advance = |at: usize, chars| {
            self.source[at..to].char_indices().nth(chars).map_or(to, |(n, _)| at + n)
        };
        let back = self.source[from..start]
            .char_indices()
            .nth_back(CONTEXT)
            .map_or(from, |(n, _)| from + n);
        let bytes = back..advance(advance(start, 2 * CONTEXT).min(end), CONTEXT);
        let (lead, trail) =
            (if back > from { "…" } else { "" }, if bytes.end < to { "…" } else { "" });
        let shown = inert(&self.source[bytes.clone()], &['\n', '\r', '\t']);
        // The last space gives an empty span at the end something to underline.
        Excerpt {
            text: format!("{lead}{shown}{trail} "),
            source: self.source,
            bytes,
            lead: lead.chars().count(),
        }
    }
}

struct Excerpt<'a> {
    text: String,
    source: &'a str,
    bytes: Range<usize>,
    lead: usize,
}

impl Excerpt<'_> {
    /// A span as characters of the excerpt, never empty.
    fn chars(&self, span: Span) -> Range<usize> {
        let at = |offset: usize| {
            let offset = offset.clamp(self.bytes.start, self.bytes.end);
            self.lead + self.source[self.bytes.start..offset].chars().count()
        };
        let start = at(span.range().start);
        start..at(span.range().end).max(start + 1)
    }
}
