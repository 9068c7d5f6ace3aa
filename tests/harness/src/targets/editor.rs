//! Any edits and cursor positions, against every editor feature.
//!
//! The input is a text and then some edits, separated by `|`. An edit starts with four digits: the
//! line and column of its start, and of its end. Its new text follows, so `2d6|0203%` changes `2d6`
//! to `2d%`. Any other character is a digit too, worth its distance from `0`. The cursor goes to the
//! start of the last edit. A text with a backtick is Markdown.

use std::sync::atomic::AtomicBool;

use dicevm_compiler::{Lines, Options, Position, Span, Unit};
use dicevm_lsp::features::{self, Block};
use dicevm_lsp::{Change, Document, edited};

use super::text::assert_inert;
use crate::drawing::assert_points_at;

/// Whether hovers and hints work out their odds, which takes a thousand times as long as the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Odds {
    Wanted,
    Cancelled,
}

/// To keep a fuzzer quick, only short inputs get odds: all that start with a space, and a few others.
pub fn check(bytes: &[u8]) {
    let is_chosen = (bytes.starts_with(b" ") && bytes.len() <= 32) || bytes.len() == 48;
    check_with(bytes, if is_chosen { Odds::Wanted } else { Odds::Cancelled });
}

/// Returns how many outputs got a hint.
pub fn check_with(bytes: &[u8], odds: Odds) -> usize {
    let input = String::from_utf8_lossy(bytes);
    let unit = if bytes.len().is_multiple_of(2) { Unit::Utf16 } else { Unit::Byte };
    let mut pieces = input.split('|');
    let original = pieces.next().unwrap_or_default();
    let changes: Vec<Change> = pieces.map(change).collect();
    let text = edited(original, &changes, unit);
    assert_eq!(
        text,
        changes.iter().fold(original.into(), |text, change| apply_naively(text, change, unit))
    );

    let place = changes.last().and_then(|change| change.range).unwrap_or_default()[0];
    let lines = Lines::new(&text);
    let cursor = lines.offset(&text, place, unit);
    assert_eq!(lines.offset(&text, lines.position(&text, cursor, unit), unit), cursor);

    let options = Options { limits: super::tight_limits(), ..Options::default() };
    let document = Document::new("a", text.clone(), text.contains('`'), &options);
    ask_everything(&document, cursor, odds)
}

/// Makes one change in the plainest way. If columns count UTF-16 units, the text is cut as UTF-16.
fn apply_naively(mut text: String, change: &Change, unit: Unit) -> String {
    let (lines, [start, end]) = (Lines::new(&text), change.range.unwrap_or_default());
    let ends = [start, end.max(start)];
    if unit != Unit::Utf16 {
        let [start, end] = ends.map(|at| lines.offset(&text, at, unit));
        text.replace_range(start..end, &change.text);
        return text;
    }
    let [start, end] = ends.map(|at| {
        let (line, units) = (lines.range(&text, at.line), |part: &str| part.encode_utf16().count());
        units(&text[..line.start]) + at.column.min(units(&text[line]))
    });
    let units: Vec<u16> = text.encode_utf16().collect();
    let [before, after] = [&units[..start], &units[end..]].map(String::from_utf16_lossy);
    before + &change.text + &after
}

fn change(piece: &str) -> Change {
    let mut chars = piece.chars();
    let mut number = || chars.next().map_or(0, |c| (c as usize).abs_diff('0' as usize));
    let mut position = || Position { line: number(), column: number() };
    Change { range: Some([position(), position()]), text: chars.collect() }
}

fn ask_everything(document: &Document, cursor: usize, odds: Odds) -> usize {
    let text = &document.text;
    let cancel = &AtomicBool::new(odds == Odds::Cancelled);

    let mut spans: Vec<Span> = features::rollable(document).collect();
    for diagnostic in &document.diagnostics {
        let drawn = document.render(diagnostic);
        assert_inert(&drawn);
        if let Some(span) = diagnostic.span {
            assert_points_at(text, span.range(), &drawn);
        }
        spans.extend(diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span));
    }
    if let Some(hover) = features::hover(document, cursor, cancel) {
        for markdown in [false, true] {
            assert_inert(&Block::join(&hover.blocks, markdown));
        }
        spans.push(hover.span);
    }
    let completions = features::complete(document, cursor);
    spans.extend(
        completions.iter().flat_map(|item| [item.replaces, item.as_whole_word(document).0]),
    );
    spans.extend(features::definition(document, cursor));
    spans.extend(features::references(document, cursor, true));
    spans.extend(features::outline(document).flat_map(|one| [one.span, one.name_span]));
    spans.extend(features::rename(document, cursor, "new").iter().flatten().map(|edit| edit.span));
    let hints = features::hints(document, Span::new(0, text.len()), cancel);
    spans.extend(hints.iter().map(|&(offset, _)| Span::new(offset, offset)));
    if let Some(signature) = features::signature(document, cursor) {
        assert!(signature.active < signature.parameters.len().max(1));
    }
    assert_inert(&features::roll(document, cursor, 1).unwrap_or_else(|why| why));
    let edits: Vec<_> = features::format(document).into_iter().flatten().collect();
    assert!(edits.is_sorted_by(|a, b| a.span.end <= b.span.start));
    spans.extend(edits.iter().map(|edit| edit.span));

    let tokens: Vec<Span> = features::highlights(document).map(|token| token.span).collect();
    assert!(tokens.is_sorted_by(|a, b| a.end <= b.start));
    assert!(spans.iter().chain(&tokens).all(|span| text.get(span.range()).is_some()));
    hints.len()
}
