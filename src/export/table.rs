//! A sweep as text: one table, with a line for each setting and output.
//!
//! An output that is a text has such lines for each of its texts. Their mean is the chance of that
//! text, as a boolean's is the chance of true.

use std::io::{self, Write};

use dicevm_compiler::text;

use super::columns;
use super::numbers::{grouped, mean_with_margin, rounded, shown_margin_of_chance, with_margin};
use super::results::{Results, Sampling, Shares, input_names};
use super::texts::{self, TextChances};
use crate::Summary;

const STATISTICS: [&str; 7] = ["mean", "sd", "min", "5%", "median", "95%", "max"];

/// A longer text is cut short.
const MAX_TEXT_CHARS: usize = 40;

/// Collects the results of a [sweep](crate::Sweep), and writes them as one table of text, with a
/// line of statistics for each output and setting. A text has a line for each of its values, with
/// the chance of that value.
#[derive(Debug, Clone)]
pub struct SweepTable {
    swept: Vec<String>,
    /// `None` until some results have been added.
    caption: Option<String>,
    sections: Vec<Section>,
}

/// A list of cells.
type Line = Vec<String>;

/// The part of the table for one output.
#[derive(Debug, Clone)]
struct Section {
    title: String,
    /// Those of a number or a boolean.
    lines: Vec<Line>,
    /// The lines of a text wait until it is known which texts any setting gives.
    texts: TextChances<Setting>,
}

#[derive(Debug, Clone)]
struct Setting {
    /// Of the swept inputs.
    values: Vec<i64>,
    /// `None` for exact odds.
    trials: Option<u64>,
    notes: String,
}

impl SweepTable {
    /// An empty table, with a column for each of the swept inputs.
    pub fn new(swept: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { swept: input_names(swept), caption: None, sections: Vec::new() }
    }

    /// Adds the results of one setting. It is an error if they lack one of the swept inputs.
    pub fn add(&mut self, results: &Results) -> io::Result<()> {
        let setting = Setting {
            values: results.values_of(&self.swept)?,
            trials: results.sampling.map(|sampling| sampling.trials),
            notes: results.sampling.map_or_else(|| notes_of_odds(results.shares), notes),
        };
        self.caption.get_or_insert_with(|| match results.sampling {
            Some(_) => results.method_in_sweep() + " for each setting; ± is the 95% interval",
            None => results.method_in_sweep(),
        });
        for (index, output) in results.outputs.iter().enumerate() {
            let title = text::title(&output.title);
            if index == self.sections.len() {
                self.sections.push(Section {
                    lines: Vec::new(),
                    title: title.clone(),
                    texts: TextChances::new(),
                });
            }
            let section = &mut self.sections[index];
            if output.summary.is_text() {
                section.texts.add(setting.clone(), output);
            } else {
                section.lines.push(setting.line(title, statistics(&output.summary)));
            }
        }
        Ok(())
    }

    /// Writes the table, or nothing if no results were added.
    pub fn write(self, mut out: impl Write) -> io::Result<()> {
        let Some(caption) = self.caption else { return Ok(()) };
        writeln!(out, "{caption}\n")?;
        let mut headings = vec!["output".to_owned()];
        headings.extend(self.swept.iter().map(|name| text::title(name)));
        headings.extend(STATISTICS.map(String::from));
        let mut lines = vec![headings];
        lines.extend(self.sections.into_iter().flat_map(Section::into_lines));
        columns::align(&lines, 1).try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}

impl Section {
    fn into_lines(self) -> Vec<Line> {
        let Self { title, mut lines, texts } = self;
        for (text, chances) in texts.by_text() {
            let title = format!("{title}: {}", texts::label(text, MAX_TEXT_CHARS));
            lines.extend(chances.map(|(setting, chance)| {
                let mean = with_margin(chance, shown_margin_of_chance(chance, setting.trials));
                setting.line(title.clone(), (setting.trials != Some(0)).then_some(mean))
            }));
        }
        // If no setting kept a trial there are no texts, but the settings still have their notes.
        if lines.is_empty() {
            lines.extend(texts.settings().iter().map(|setting| setting.line(title.clone(), None)));
        }
        lines
    }
}

impl Setting {
    fn line(&self, title: String, statistics: impl IntoIterator<Item = String>) -> Line {
        let mut line = vec![title];
        line.extend(self.values.iter().map(i64::to_string));
        line.extend(statistics);
        if !self.notes.is_empty() {
            line.resize(1 + self.values.len() + STATISTICS.len(), String::new());
            line.push(self.notes.clone());
        }
        line
    }
}

/// What sets the trials of one setting apart from those of the caption, such as `250 kept, 3 capped`.
fn notes(sampling: Sampling) -> String {
    let Sampling { trials, attempts, capped, is_partial, .. } = sampling;
    let notes = [
        is_partial.then(|| format!("partial: {}", sampling.size())),
        attempts.map(|_| format!("{} kept", grouped(trials))),
        capped.filter(|&capped| capped > 0).map(|capped| format!("{} capped", grouped(capped))),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// As [`notes`], such as `25.00% kept, 1.20% capped`.
fn notes_of_odds(shares: Shares) -> String {
    let notes = [(shares.given, "kept"), (shares.capped(), "capped")].into_iter();
    let notes =
        notes.filter_map(|(chance, what)| Some(format!("{} {what}", text::percent(chance?))));
    notes.collect::<Vec<_>>().join(", ")
}

/// The cells under [`STATISTICS`], or none if there were no trials.
fn statistics(summary: &Summary) -> Vec<String> {
    let (Some(min), Some(max)) = (summary.min(), summary.max()) else { return Vec::new() };
    let quantiles = [0.05, 0.5, 0.95].into_iter().filter_map(|share| summary.quantile(share));
    let mut cells = vec![mean_with_margin(summary), rounded(summary.standard_deviation())];
    cells.extend([min].into_iter().chain(quantiles).chain([max]).map(|value| value.to_string()));
    cells
}
