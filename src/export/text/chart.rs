//! The results of one setting as text.
//!
//! A boolean is one line. A text is a list of bars, and a number has its statistics above them.
//! Outputs that are comparable share one table.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::bars::{Bars, MAX_SIDE_BY_SIDE, headings};
use super::table::{self, Column};
use crate::export::View;
use crate::export::chance::Chance;
use crate::export::comparable::{even_chunks, groups};
use crate::export::numbers::{rounded, with_margin};
use crate::export::results::{Output, Results};
use crate::export::statistics::{PERCENTILES, Statistics};

/// A tail that is left out of exact odds is worth naming beside a chance within this factor of it.
const NEAR_TRUNCATED: f64 = 1e4;

/// Writes results as text, with statistics and bar charts.
///
/// ```
/// use dicevm::export::{Chart, Results, View};
///
/// let odds = dicevm::compile("2d6")?.odds().run()?;
/// let mut text = Vec::new();
/// Chart::new().view(View::AtLeast).write(&Results::from(&odds), &mut text)?;
/// assert!(String::from_utf8(text)?.contains("58.33%"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Chart {
    colour: bool,
    view: View,
    all_rows: bool,
}

impl Default for Chart {
    fn default() -> Self {
        Self { colour: false, view: View::Exactly, all_rows: false }
    }
}

impl Chart {
    /// A chart of the chance of each value, with no colour.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to colour the text with ANSI escape codes.
    pub fn colour(self, colour: bool) -> Self {
        Self { colour, ..self }
    }

    /// What to show of each number.
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// Whether every value has its own row. Otherwise more than 50 are merged.
    pub fn all_rows(self, all_rows: bool) -> Self {
        Self { all_rows, ..self }
    }

    /// Writes a line about the method and the inputs, and then each output that has any values.
    pub fn write(&self, results: &Results, mut out: impl Write) -> io::Result<()> {
        let out: &mut dyn Write = &mut out;
        writeln!(out, "{}{}", results.method(), results.fixed_inputs(&[]))?;
        if let Some(warning) = results.warning() {
            writeln!(out, "{warning}")?;
        }
        // A summary has no axis, so any numbers can share its table.
        let shares_table = |a: &&Output, b: &&Output| {
            a.is_comparable(b) || (self.view == View::Summary && a.is_number() && b.is_number())
        };
        for group in groups(results.counted_outputs(), shares_table) {
            if group[0].summary.is_boolean() {
                self.write_booleans(&group, out)?;
            } else if self.view == View::Summary && group[0].is_number() {
                writeln!(out)?;
                write_table_of_statistics(&group, group.iter().map(|one| one.short_title()), out)?;
            } else {
                even_chunks(&group, MAX_SIDE_BY_SIDE)
                    .try_for_each(|some| self.write_bars(some, out))?;
            }
        }
        Ok(())
    }

    fn write_booleans(&self, outputs: &[&Output], out: &mut dyn Write) -> io::Result<()> {
        let bold = self.style(Style::new().bold());
        let widest = outputs.iter().map(|output| output.short_title().width()).max().unwrap_or(0);
        writeln!(out)?;
        for output in outputs {
            let title = output.short_title();
            let padding = " ".repeat(widest - title.width());
            writeln!(out, "{bold}{title}{bold:#}: {padding}{}", boolean_answer(output))?;
        }
        Ok(())
    }

    /// The outputs are all texts, or all numbers.
    fn write_bars(&self, outputs: &[&Output], out: &mut dyn Write) -> io::Result<()> {
        let style = self.style(AnsiColor::Cyan.on_default());
        let bars = Bars { view: self.view, all_rows: self.all_rows, style };
        let (bold, headed) = (self.style(Style::new().bold()), headings(outputs));
        let titles: Vec<_> = outputs.iter().map(|output| output.short_title()).collect();
        writeln!(out, "\n{bold}{}{bold:#}", titles.join("; "))?;
        if outputs[0].summary.is_text() {
            write_caveats(outputs, out)?;
            if outputs.len() > 1 {
                write_accuracy(outputs, out)?;
            }
            return bars.write_texts(&headed, out);
        }
        match outputs {
            [only] => write_statistics(only, out)?,
            _ => write_table_of_statistics(
                outputs,
                headed.iter().map(|(_, heading)| heading.clone()),
                out,
            )?,
        }
        writeln!(out)?;
        bars.write_numbers(&headed, out)
    }

    fn style(&self, style: Style) -> Style {
        if self.colour { style } else { Style::new() }
    }
}

/// Such as `0.0041% (95% interval: 0.0030% to 0.0056%), 1 in 24,000`.
fn boolean_answer(output: &Output) -> String {
    let (yes, no) = (output.chance_of(true), output.chance_of(false));
    let mut answer = yes.percent();
    answer.extend(yes.interval_text().map(|interval| format!(" (95% interval: {interval})")));
    if let Some(fractions) = output.fractions.as_ref().filter(|all| all.len() == 2) {
        answer += &format!(" = {}", fractions[1]);
    }
    answer.extend(yes.one_in_or_under().map(|odds| format!(", {odds}")));
    answer.extend(no.one_in_or_under().map(|odds| format!(", false {odds}")));
    if yes.value.min(no.value) < output.summary.truncated() * NEAR_TRUNCATED {
        answer.extend(output.left_out().map(|caveat| format!("; {caveat}")));
    }
    answer
}

fn write_statistics(output: &Output, out: &mut dyn Write) -> io::Result<()> {
    let Some(Statistics { mean, margin, deviation, min, max, percentiles, .. }) =
        Statistics::of(&output.summary)
    else {
        return Ok(());
    };
    let interval = if margin.is_some() { " (95% interval)" } else { "" };
    let (mean, deviation) = (with_margin(mean, margin), rounded(deviation));
    writeln!(out, "  mean {mean}{interval}, standard deviation {deviation}")?;
    let percentiles = PERCENTILES.iter().zip(percentiles);
    let percentiles: Vec<_> =
        percentiles.map(|(percent, value)| format!("{percent}%: {value}")).collect();
    writeln!(out, "  min {min}, max {max}; percentiles {}", percentiles.join(", "))?;
    write_caveats(&[output], out)
}

fn write_table_of_statistics(
    outputs: &[&Output],
    labels: impl Iterator<Item = String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let all: Vec<_> = outputs.iter().map(|output| Statistics::of(&output.summary)).collect();
    let columns = table::moments("mean".into(), &all).into_iter().chain(table::quantiles(&all));
    table::write(&[Column::left("", labels)], columns, out)?;
    if all.iter().flatten().any(|own| own.margin.is_some()) {
        writeln!(out, "  ± is the 95% interval")?;
    }
    write_caveats(outputs, out)
}

/// Side by side, the chances of texts have no room for their own intervals.
fn write_accuracy(outputs: &[&Output], out: &mut dyn Write) -> io::Result<()> {
    let chances =
        outputs.iter().flat_map(|one| one.summary.pmf().iter().map(|row| one.chance(row.1)));
    match Chance::accuracy(chances) {
        Some(accuracy) => writeln!(out, "  {accuracy}"),
        None => Ok(()),
    }
}

/// Says what the figures of these outputs leave out.
fn write_caveats(outputs: &[&Output], out: &mut dyn Write) -> io::Result<()> {
    for output @ Output { summary, .. } in outputs {
        let mut caveats = Vec::from_iter(output.left_out());
        // Trials that all agree have no spread, and so no margin, but they do not prove the roll constant.
        if let ([_], Some(interval)) = (summary.pmf(), output.chance(0.0).interval_text()) {
            caveats.push(format!(
                "no trial gave another value, whose chance is {interval} (95% interval)"
            ));
        }
        let whose = if outputs.len() > 1 { output.short_title() + ": " } else { String::new() };
        caveats.iter().try_for_each(|caveat| writeln!(out, "  {whose}{caveat}"))?;
    }
    Ok(())
}
