//! Draws diagnostics with ariadne.

mod excerpt;

use std::ops::Range;

use ariadne::{Color, Config, Label, LabelAttach, Report, ReportBuilder, ReportKind, Source};

use self::excerpt::{CONTEXT_CHARS, Excerpt};
use crate::text::one_line;
use crate::{Code, Diagnostic, Fix, Lines, Span};

const MAX_REPORTS: usize = 20;

/// Draws the diagnostics that point into one text.
pub struct Renderer<'a> {
    name: &'a str,
    source: &'a str,
    lines: &'a Lines,
    colour: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(name: &'a str, source: &'a str, lines: &'a Lines, colour: bool) -> Self {
        Self { name, source, lines, colour }
    }

    /// The first reports, and a count of any others. If any are left out, limits and errors go first.
    pub fn render_all<'d>(&self, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> String {
        let mut all: Vec<_> = diagnostics.into_iter().collect();
        let hidden = all.len().saturating_sub(MAX_REPORTS);
        if hidden > 0 {
            all.sort_by_key(|diagnostic| (diagnostic.code != Code::Limit, !diagnostic.is_error()));
        }
        let reports: String = all.iter().take(MAX_REPORTS).map(|one| self.render(one)).collect();
        if hidden > 0 { format!("{reports}… and {hidden} more\n") } else { reports }
    }

    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        match diagnostic.span {
            Some(span) => self.render_at(diagnostic, span),
            None => self.render_placeless(diagnostic),
        }
    }

    /// With no label, ariadne draws the message alone, so the hint is added here.
    fn render_placeless(&self, diagnostic: &Diagnostic) -> String {
        let name = one_line(self.name);
        let report = heading(diagnostic, &name, 0..0).with_config(self.config());
        let message = draw(report, &name, "");
        match &diagnostic.hint {
            Some(hint) => format!("{message}Help: {}\n", one_line(hint)),
            None => message,
        }
    }

    fn render_at(&self, diagnostic: &Diagnostic, span: Span) -> String {
        let name = one_line(self.name);
        let excerpt = Excerpt::new(self.source, self.lines, span);
        // ariadne draws no arrow that would start below an invisible character.
        let attach = if excerpt.has_invisible_characters() {
            LabelAttach::Start
        } else {
            LabelAttach::Middle
        };
        let mut report = heading(diagnostic, &name, excerpt.chars(span))
            .with_config(self.config().with_label_attach(attach));
        for (chars, text, colour) in labels(diagnostic, span, &excerpt) {
            report.add_label(Label::new((&*name, chars)).with_message(text).with_color(colour));
        }
        for (span, text) in diagnostic.related.iter().filter(|(span, _)| !excerpt.shows(*span)) {
            let (line, column) = self.lines.locate(self.source, span.range().start);
            report.add_note(format!("{} at {line}:{column}", one_line(text)));
        }
        let fixes = diagnostic.fixes.iter().map(|fix| self.describe(fix));
        for help in diagnostic.hint.iter().cloned().chain(fixes) {
            report.add_help(one_line(&help));
        }
        excerpt.renumber(&draw(report, &name, &excerpt.text))
    }

    fn config(&self) -> Config {
        Config::new().with_color(self.colour)
    }

    /// A fix's title, and the line as it would be if that is short.
    fn describe(&self, fix: &Fix) -> String {
        let span = fix.edits.iter().map(|edit| edit.span).reduce(Span::to).unwrap_or_default();
        let line = self.lines.range(self.source, self.lines.line_of(span.range().start));
        if line.len() > CONTEXT_CHARS || span.range().end > line.end {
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

/// A report on characters of a named text.
type Draft<'n> = ReportBuilder<'static, (&'n str, Range<usize>)>;

fn heading<'n>(diagnostic: &Diagnostic, name: &'n str, chars: Range<usize>) -> Draft<'n> {
    let kind = if diagnostic.is_error() { ReportKind::Error } else { ReportKind::Warning };
    Report::build(kind, (name, chars))
        .with_code(diagnostic.code.name())
        .with_message(one_line(&diagnostic.message))
}

/// The diagnostic's own label, and one for each related place that the excerpt shows.
fn labels(
    diagnostic: &Diagnostic,
    span: Span,
    excerpt: &Excerpt<'_>,
) -> Vec<(Range<usize>, String, Color)> {
    let own = if diagnostic.label.is_empty() { "here" } else { &diagnostic.label };
    let colour = if diagnostic.is_error() { Color::Red } else { Color::Yellow };
    let mut labels = vec![(excerpt.chars(span), one_line(own), colour)];
    for (span, text) in diagnostic.related.iter().filter(|(span, _)| excerpt.shows(*span)) {
        labels.push((excerpt.chars(*span), one_line(text) + " here", Color::Cyan));
    }
    // ariadne starts a second frame for a label that ends above the one before it.
    labels.sort_by_key(|(chars, ..)| chars.end);
    labels
}

fn draw<'n>(report: Draft<'n>, name: &'n str, text: &str) -> String {
    let mut drawn = Vec::new();
    report.finish().write((name, Source::from(text)), &mut drawn).expect("a Vec takes every write");
    String::from_utf8_lossy(&drawn).into_owned()
}
