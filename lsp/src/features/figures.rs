//! A distribution as a few words, and as a chart that fits in a hover.

use dicevm::{Summary, Value};
use dicevm_compiler::ir::Kind;
use dicevm_compiler::text::{percent, shortened, title};

/// An end of a truncated distribution that is less likely than this belongs to an endless tail.
const ENDLESS_TAIL_CHANCE: f64 = 1e-15;

const MAX_HEADLINE_TEXTS: usize = 3;
const MAX_TEXT_CHARS: usize = 24;

const MAX_BARS: usize = 20;
const MAX_BAR_CHARS: f64 = 24.0;
/// With more values than bars, a tail with this chance is left off each end of the chart.
const HIDDEN_TAIL_CHANCE: f64 = 1e-3;

/// With at most two decimals.
pub(super) fn number(value: f64) -> String {
    // Adding zero turns -0 into 0.
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

/// The mark of an estimate.
pub(super) fn about(summary: &Summary) -> &'static str {
    if summary.trials().is_some() { "≈" } else { "" }
}

/// Such as `mean 10.5, 3 to 18`, or `87.75% true`.
pub(super) fn headline(summary: &Summary) -> String {
    let about = about(summary);
    if summary.is_text() {
        let mut bars = text_bars(summary);
        bars.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        let words = |bar: &Bar| format!("{about}{} {}", percent(bar.chance), bar.label);
        let more = (bars.len() > MAX_HEADLINE_TEXTS).then(|| "…".into());
        return bars
            .iter()
            .take(MAX_HEADLINE_TEXTS)
            .map(words)
            .chain(more)
            .collect::<Vec<_>>()
            .join(", ");
    }
    if summary.is_boolean() {
        return format!("{about}{} true", percent(summary.mean()));
    }
    let mean = format!("mean {about}{}", number(summary.mean()));
    match range(summary) {
        Some(range) => format!("{mean}, {range}"),
        None => mean,
    }
}

/// An end that an endless tail runs past is not shown.
fn range(summary: &Summary) -> Option<String> {
    let (min, max) = summary.min().zip(summary.max())?;
    if summary.trials().is_some() {
        return Some(format!("{min} to {max} seen"));
    }
    if summary.truncated() == 0.0 {
        return Some(format!("{min} to {max}"));
    }
    let is_endless = |(_, chance): &(Value, f64)| *chance < ENDLESS_TAIL_CHANCE;
    let pmf = summary.pmf();
    Some(match (pmf.first().is_some_and(is_endless), pmf.last().is_some_and(is_endless)) {
        (false, true) => format!("{min} and up"),
        (true, false) => format!("{max} and down"),
        (true, true) => format!("{min} to {max} and beyond"),
        (false, false) => format!("{min} to {max}"),
    })
}

/// A line for each bar: its values, its chance and the bar itself.
pub(super) fn chart(summary: &Summary) -> String {
    let mut bars = if summary.is_text() {
        text_bars(summary)
    } else {
        bars(&shown_rows(summary), summary.kind())
    };
    if summary.is_text() && bars.len() > MAX_BARS {
        let chance = bars.drain(MAX_BARS - 1..).map(|bar| bar.chance).sum();
        bars.push(Bar { label: "the others".into(), chance });
    }
    let width = bars.iter().map(|bar| bar.label.chars().count()).max().unwrap_or(0);
    let tallest = bars.iter().map(|bar| bar.chance).fold(0.0, f64::max);
    let line = |Bar { label, chance }: &Bar| {
        let share = if *chance < 5e-5 { "<0.01%".into() } else { percent(*chance) };
        let bar = "█".repeat((chance / tallest * MAX_BAR_CHARS).round() as usize);
        format!("{label:>width$} {share:>7} {bar}").trim_end().to_owned()
    };
    bars.iter().map(line).collect::<Vec<_>>().join("\n")
}

struct Row {
    value: f64,
    chance: f64,
}

struct Bar {
    label: String,
    chance: f64,
}

fn text_bars(summary: &Summary) -> Vec<Bar> {
    let bar = |(text, chance): &(Value, f64)| Bar {
        label: format!("\"{}\"", shortened(&title(&text.to_string()), MAX_TEXT_CHARS)),
        chance: *chance,
    };
    summary.pmf().iter().map(bar).collect()
}

fn shown_rows(summary: &Summary) -> Vec<Row> {
    let has_room_for_all = summary.pmf().len() <= MAX_BARS;
    let (mut rows, mut at_most) = (Vec::new(), 0.0);
    for &(ref value, chance) in summary.pmf() {
        at_most += chance;
        let is_in_tail =
            at_most <= HIDDEN_TAIL_CHANCE || at_most - chance >= 1.0 - HIDDEN_TAIL_CHANCE;
        if has_room_for_all || !is_in_tail {
            rows.extend(value.as_f64().map(|value| Row { value, chance }));
        }
    }
    rows
}

/// A bar for each row, or if there are too many, for each bin of equal width.
fn bars(rows: &[Row], kind: Kind) -> Vec<Bar> {
    if rows.len() <= MAX_BARS {
        return rows.chunks(1).map(Bar::of).collect();
    }
    let (low, high) = (rows[0].value, rows[rows.len() - 1].value);
    let width = if kind == Kind::Real {
        (high - low) / (MAX_BARS - 1) as f64
    } else {
        ((high - low + 1.0) / MAX_BARS as f64).ceil()
    };
    let bin = |row: &Row| ((row.value - low) / width).floor();
    rows.chunk_by(|a, b| bin(a) == bin(b)).map(Bar::of).collect()
}

impl Bar {
    fn of(rows: &[Row]) -> Self {
        let label = match rows {
            [first, .., last] => format!("{} to {}", first.value, last.value),
            _ => rows[0].value.to_string(),
        };
        Self { label, chance: rows.iter().map(|row| row.chance).sum() }
    }
}
