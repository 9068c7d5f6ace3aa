//! Draws diagnostics with ariadne.

mod excerpt;

use std::borrow::Cow;
use std::ops::Range;

use ariadne::{Color, Config, Label, LabelAttach, Report, ReportKind, Source};

use self::excerpt::{CONTEXT, Excerpt};
use crate::text::one_line;
use crate::{Code, Diagnostic, Fix, Lines, Span};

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
        let config = Config::new().with_color(self.colour);
        let name = one_line(self.name);
        let report = |chars: Range<usize>| {
            Report::build(kind, (name.as_str(), chars))
                .with_code(diagnostic.code.name())
                .with_message(one_line(&diagnostic.message))
        };
        let Some(span) = diagnostic.span else {
            // With no label, ariadne draws the message alone.
            let message = draw(report(0..0).with_config(config).finish(), &name, "");
            let hint = diagnostic.hint.iter().map(|hint| format!("Help: {}\n", one_line(hint)));
            return message + &hint.collect::<String>();
        };

        let excerpt = Excerpt::new(self.source, &self.lines, span);
        // An arrow that would start below an invisible character is not drawn.
        let attach = match excerpt.has_invisible_characters() {
            true => LabelAttach::Start,
            false => LabelAttach::Middle,
        };
        let mut report = report(excerpt.chars(span)).with_config(config.with_label_attach(attach));
        let own = if diagnostic.label.is_empty() { "here" } else { &diagnostic.label };
        let mut labels = vec![(excerpt.chars(span), one_line(own), colour)];
        for (span, text) in &diagnostic.related {
            if excerpt.shows(*span) {
                labels.push((excerpt.chars(*span), one_line(text) + " here", Color::Cyan));
            } else {
                let (line, column) = self.lines.locate(self.source, span.range().start);
                report.add_note(format!("{} at {line}:{column}", one_line(text)));
            }
        }
        // ariadne starts a second frame for a label that ends above the one before it.
        labels.sort_by_key(|(chars, ..)| chars.end);
        for (chars, text, colour) in labels {
            report.add_label(
                Label::new((name.as_str(), chars)).with_message(text).with_color(colour),
            );
        }
        let fixes = diagnostic.fixes.iter().map(|fix| self.describe(fix));
        for help in diagnostic.hint.iter().cloned().chain(fixes) {
            report.add_help(one_line(&help));
        }
        excerpt.renumber(&draw(report.finish(), &name, &excerpt.text))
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
}

fn draw<'n>(report: Report<'_, (&'n str, Range<usize>)>, name: &'n str, text: &str) -> String {
    let mut drawn = Vec::new();
    report.write((name, Source::from(text)), &mut drawn).expect("a Vec takes every write");
    String::from_utf8_lossy(&drawn).into_owned()
}
