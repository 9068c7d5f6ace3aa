//! One run as text: a summary and a bar chart for each output.

use std::io::Write;

use anstyle::{AnsiColor, Style};
use dicevm::unstable::Kind;
use dicevm_compiler::text::{self, percent};

use super::distribution::{Distribution, Row, Run};
use super::numbers::{estimate, rounded};
use super::table::columns;
use crate::failure::Result;
use crate::terminal::{Terminal, inert};

const MOST_BARS: usize = 50;
const BAR_WIDTH: f64 = 40.0;

/// With too many values to list, each tail this unlikely becomes one bar.
const TAIL: f64 = 1e-4;

pub fn print(run: &Run, out: &mut Terminal) -> Result {
    let inputs: String =
        run.inputs.iter().map(|(name, value)| format!(", {name}={value}")).collect();
    writeln!(out, "{}{}", run.method(), inert(&inputs))?;
    for output in run.outputs.iter().filter(|output| !output.rows.is_empty()) {
        writeln!(out, "\n{}", out.paint(Style::new().bold(), text::title(&output.title)))?;
        summary(run, output, out)?;
        writeln!(out)?;
        chart(output, out)?;
    }
    Ok(())
}

fn summary(run: &Run, output: &Distribution, out: &mut Terminal) -> Result {
    let margin = run.margin(output);
    let interval = if margin.is_some_and(|margin| margin > 0.0) { " (95% interval)" } else { "" };
    writeln!(
        out,
        "  mean {}{interval}, standard deviation {}",
        estimate(output.mean, margin),
        rounded(output.variance.sqrt())
    )?;
    if let Some((min, max)) = output.extremes.as_ref().filter(|_| output.kind != Kind::Boolean) {
        let percentile = |percent: u8| {
            Some(format!("{percent}%: {}", output.quantile(f64::from(percent) / 100.0)?))
        };
        let percentiles: Vec<_> = [5, 25, 50, 75, 95].into_iter().filter_map(percentile).collect();
        writeln!(out, "  min {min}, max {max}; percentiles {}", percentiles.join(", "))?;
    }
    if let Some(width) = &output.bin_width {
        writeln!(
            out,
            "  over a million distinct values, so they are counted in bins {width} wide"
        )?;
    }
    if output.truncated > 0.0 {
        writeln!(out, "  a tail with a chance of {:.1e} is left out", output.truncated)?;
    }
    Ok(())
}

fn chart(output: &Distribution, out: &mut Terminal) -> Result {
    let bars = bars(output);
    let chance = |rows: &[Row]| rows.iter().map(|row| row.chance).sum::<f64>();
    let tallest = bars.iter().map(|(_, rows)| chance(rows)).fold(0.0, f64::max);
    // Summed from the top, so that a far tail keeps its digits.
    let mut at_least = 0.0;
    let mut lines = Vec::new();
    for (label, rows) in bars.into_iter().rev() {
        at_least += chance(rows);
        let fraction = rows[0].fraction.clone();
        let cells = [label]
            .into_iter()
            .chain(fraction)
            .chain([percent(chance(rows)), percent(at_least)])
            .collect();
        lines.push((cells, bar(chance(rows) / tallest)));
    }
    let fraction = output.rows[0].fraction.as_ref().map(|_| "fraction");
    let heading = ["value"]
        .into_iter()
        .chain(fraction)
        .chain(["exactly", "at least"])
        .map(String::from)
        .collect();
    let (cells, bars): (Vec<Vec<String>>, Vec<_>) =
        [(heading, String::new())].into_iter().chain(lines.into_iter().rev()).unzip();
    for (line, bar) in columns(&cells, None).zip(bars) {
        let bar = if bar.is_empty() {
            bar
        } else {
            format!("  {}", out.paint(AnsiColor::Cyan.on_default(), bar))
        };
        writeln!(out, "  {line}{bar}")?;
    }
    Ok(())
}

fn bar(length: f64) -> String {
    let eighths = (length * BAR_WIDTH * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// The rows that each bar stands for, and its label.
fn bars(output: &Distribution) -> Vec<(String, &[Row])> {
    let label = |rows: &[Row]| match rows {
        [only] if output.kind == Kind::Boolean => (only.value.as_i64() == Some(1)).to_string(),
        [first, .., last] => format!("{} to {}", first.value, last.value),
        _ => rows[0].value.to_string(),
    };
    let rows = &output.rows[..];
    let groups: Vec<&[Row]> = if rows.len() <= MOST_BARS || rows[0].fraction.is_some() {
        rows.chunks(1).collect()
    } else {
        let (low, rest) = rows.split_at(tail_len(rows.iter()));
        let (middle, high) = rest.split_at(rest.len() - tail_len(rest.iter().rev()));
        let number = |row: &Row| row.value.as_f64().unwrap_or_default();
        let span = number(&middle[middle.len() - 1]) - number(&middle[0]);
        let mut widths =
            (-2..20).flat_map(|power| [1.0, 2.0, 5.0].map(|step| step * 10f64.powi(power)));
        let width = widths.find(|width| span / width < MOST_BARS as f64 * 0.6).unwrap_or(span);
        // From 1 to 5 and 6 to 10, as tables of dice go.
        let bin = |row: &Row| (number(row) / width - 1e-9).ceil();
        let middle = middle.chunk_by(|a, b| middle.len() > MOST_BARS && bin(a) == bin(b));
        [low].into_iter().chain(middle).chain([high]).filter(|rows| !rows.is_empty()).collect()
    };
    groups.into_iter().map(|rows| (label(rows), rows)).collect()
}

pub fn tail_len<'a>(rows: impl Iterator<Item = &'a Row>) -> usize {
    let mut so_far = 0.0;
    rows.take_while(|row| {
        so_far += row.chance;
        so_far < TAIL
    })
    .count()
}
