//! The results of one setting as text: some statistics and a bar chart for each output.
//!
//! Each value has a bar of its own, unless there are more than 50 numbers. Then each tail becomes one
//! bar, and if the middle is still too long it is cut into ranges of a round width. `d100` has no
//! tails, and its 100 values become 20 bars: `1 to 5`, `6 to 10` and so on.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use dicevm_compiler::text::{self, percent};

use dicevm_vm::Kind;

use super::numbers::{counted, mean_with_margin, rounded, shown_margin, shown_margin_of_chance};
use super::results::{Output, Results, Row, Sampling, split_tails, total_chance};
use super::{columns, texts};
use crate::Summary;

const MAX_BARS: usize = 50;

/// About how many ranges the middle is cut into, at most.
const MAX_RANGES: f64 = 30.0;

/// A longer text is cut short.
const MAX_TEXT_CHARS: usize = 80;

/// The length of the longest bar, in characters.
const BAR_WIDTH: f64 = 40.0;

/// Writes results as text, with statistics and a bar chart for each output.
///
/// ```
/// use dicevm::export::{Chart, Results};
///
/// let odds = dicevm::compile("2d6")?.odds().run()?;
/// let mut text = Vec::new();
/// Chart::new().write(&Results::from(&odds), &mut text)?;
/// assert!(String::from_utf8(text)?.contains("16.67%"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Chart {
    colour: bool,
}

impl Chart {
    /// A chart with no colour.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to colour the text with ANSI escape codes.
    pub fn colour(mut self, colour: bool) -> Self {
        self.colour = colour;
        self
    }

    /// Writes a line about the method and the inputs, and then each output that has any values.
    pub fn write(&self, results: &Results, mut out: impl Write) -> io::Result<()> {
        let inputs: String =
            results.inputs.iter().map(|(name, value)| format!(", {name}={value}")).collect();
        writeln!(out, "{}{}", results.method(), text::inert(&inputs, &['\n', '\t']))?;
        if let Some(warning) = warning(results) {
            writeln!(out, "{warning}")?;
        }
        let bold = self.style(Style::new().bold());
        for output in results.outputs.iter().filter(|output| !output.summary.pmf().is_empty()) {
            writeln!(out, "\n{bold}{}{bold:#}", text::title(&output.title))?;
            if !output.summary.is_text() {
                write_statistics(&output.summary, &mut out)?;
            }
            write_truncated(&output.summary, &mut out)?;
            if !output.summary.is_text() {
                writeln!(out)?;
            }
            self.write_bars(output, &mut out)?;
        }
        Ok(())
    }

    fn write_bars(&self, output: &Output, out: &mut dyn Write) -> io::Result<()> {
        let groups = groups(output);
        let chances: Vec<f64> = groups.iter().map(|rows| total_chance(rows)).collect();
        let highest = chances.iter().copied().fold(0.0, f64::max);
        // The line of headings has no bar.
        let bars = [String::new()].into_iter().chain(chances.iter().map(|own| bar(own / highest)));
        let cyan = self.style(AnsiColor::Cyan.on_default());
        let (lines, left_aligned) = if output.summary.is_text() {
            (cells_of_texts(output), 1)
        } else {
            (cells(output, &groups, &chances), 0)
        };
        for (line, bar) in columns::align(&lines, left_aligned).zip(bars) {
            if bar.is_empty() {
                writeln!(out, "  {}", line.trim_end())?;
            } else {
                writeln!(out, "  {line}  {cyan}{bar}{cyan:#}")?;
            }
        }
        Ok(())
    }

    fn style(&self, style: Style) -> Style {
        if self.colour { style } else { Style::new() }
    }
}

/// What a reader has to know before trusting the figures, if anything.
fn warning(results: &Results) -> Option<String> {
    const CAPPED: &str =
        "capped: a `while` stopped at the iteration cap, with its condition still true";
    let Some(sampling) = results.sampling else {
        return Some(format!("{} of trials are {CAPPED}", percent(results.shares.capped()?)));
    };
    match sampling {
        Sampling { trials: 0, attempts: Some(1..), .. } => {
            Some("a `given` was false in every attempt, so there is nothing to count".into())
        }
        Sampling { trials, capped: Some(capped @ 1..), .. } => Some(format!(
            "{} ({}) {CAPPED}",
            counted(capped, "trial"),
            percent(capped as f64 / trials as f64),
        )),
        Sampling { .. } => None,
    }
}

fn write_statistics(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mean = mean_with_margin(summary);
    let interval = if shown_margin(summary).is_some() { " (95% interval)" } else { "" };
    let deviation = rounded(summary.standard_deviation());
    writeln!(out, "  mean {mean}{interval}, standard deviation {deviation}")?;
    if !summary.is_boolean()
        && let (Some(min), Some(max)) = (summary.min(), summary.max())
    {
        let percentile = |percent: u8| {
            Some(format!("{percent}%: {}", summary.quantile(f64::from(percent) / 100.0)?))
        };
        let percentiles: Vec<_> = [5, 25, 50, 75, 95].into_iter().filter_map(percentile).collect();
        writeln!(out, "  min {min}, max {max}; percentiles {}", percentiles.join(", "))?;
    }
    if let Some(width) = summary.bin_width() {
        writeln!(
            out,
            "  over a million distinct values, so they are counted in bins {width} wide"
        )?;
    }
    Ok(())
}

fn write_truncated(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    if summary.truncated() > 0.0 {
        writeln!(out, "  a tail with a chance of {:.1e} is left out", summary.truncated())?;
    }
    Ok(())
}

/// The rows that each bar stands for. Texts and fractions are never added up, so each has its own bar.
fn groups(output: &Output) -> Vec<&[Row]> {
    let rows = output.summary.pmf();
    if rows.len() <= MAX_BARS || output.fractions.is_some() || output.summary.is_text() {
        return rows.chunks(1).collect();
    }
    let (low_tail, middle, high_tail) = split_tails(rows);
    let middle = if middle.len() <= MAX_BARS { middle.chunks(1).collect() } else { ranges(middle) };
    let groups = [low_tail].into_iter().chain(middle).chain([high_tail]);
    groups.filter(|rows| !rows.is_empty()).collect()
}

/// Cuts rows into ranges whose width is 1, 2 or 5 times a power of ten.
fn ranges(rows: &[Row]) -> Vec<&[Row]> {
    let number = |(value, _): &Row| value.as_f64().unwrap_or_default();
    let span = number(&rows[rows.len() - 1]) - number(&rows[0]);
    let mut widths =
        (-2..20).flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10f64.powi(power)));
    let width = widths.find(|width| span / width < MAX_RANGES).unwrap_or(span);
    // A range ends on a multiple of the width, as in a game's tables: 1 to 5, then 6 to 10.
    let range_of = |row: &Row| (number(row) / width - 1e-9).ceil();
    rows.chunk_by(|a, b| range_of(a) == range_of(b)).collect()
}

/// The headings, and then the cells that stand to the left of each bar.
fn cells(output: &Output, groups: &[&[Row]], chances: &[f64]) -> Vec<Vec<String>> {
    let mut lines = Vec::with_capacity(groups.len() + 1);
    // "At least" is summed from the highest value down, so that a thin tail keeps its digits.
    let mut at_least = 0.0;
    for (index, (rows, &chance)) in groups.iter().zip(chances).enumerate().rev() {
        at_least += chance;
        let mut line = vec![label(output.summary.kind(), rows)];
        if let Some(fractions) = &output.fractions {
            line.push(fractions[index].clone());
        }
        line.extend([percent(chance), percent(at_least)]);
        lines.push(line);
    }
    let headings: &[&str] = match output.fractions {
        Some(_) => &["value", "fraction", "exactly", "at least"],
        None => &["value", "exactly", "at least"],
    };
    lines.push(headings.iter().map(|&heading| heading.into()).collect());
    lines.reverse();
    lines
}

/// As [`cells`]. Texts have no mean to carry the margin of error, so each chance has its own.
fn cells_of_texts(Output { summary, fractions, .. }: &Output) -> Vec<Vec<String>> {
    let mut headings = vec!["value".to_owned()];
    headings.extend(fractions.as_ref().map(|_| "fraction".into()));
    headings.push("chance".into());
    headings.extend(summary.trials().map(|_| "95% interval".into()));
    let lines = summary.pmf().iter().enumerate().map(|(index, (text, chance))| {
        let mut line = vec![texts::label(text, MAX_TEXT_CHARS)];
        line.extend(fractions.as_ref().map(|fractions| fractions[index].clone()));
        line.push(percent(*chance));
        line.extend(summary.trials().map(|trials| {
            let margin = shown_margin_of_chance(*chance, Some(trials));
            margin.map(|margin| format!("± {}", percent(margin))).unwrap_or_default()
        }));
        line
    });
    [headings].into_iter().chain(lines).collect()
}

fn label(kind: Kind, rows: &[Row]) -> String {
    let (first, _) = &rows[0];
    match rows {
        [_, .., (last, _)] => format!("{first} to {last}"),
        _ if kind == Kind::Boolean => (first.as_i64() == Some(1)).to_string(),
        _ => first.to_string(),
    }
}

/// A bar that is this share of the longest, to the nearest eighth of a character.
fn bar(share: f64) -> String {
    let eighths = (share * BAR_WIDTH * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
