//! A sweep as text: one table, with a line for each setting and output.

use std::io::{self, Write};

use dicevm_compiler::text;

use super::columns;
use super::numbers::{grouped, mean_with_margin, rounded};
use super::results::{Results, input_names};
use crate::Summary;

const STATISTICS: [&str; 7] = ["mean", "sd", "min", "5%", "median", "95%", "max"];

/// Collects the results of a [sweep](crate::Sweep), and writes them as one table of text, with a
/// line of statistics for each output and setting.
#[derive(Debug, Clone)]
pub struct SweepTable {
    swept: Vec<String>,
    /// `None` until some results have been added.
    caption: Option<String>,
    /// The lines of each output. A line is a list of cells.
    lines_by_output: Vec<Vec<Vec<String>>>,
}

impl SweepTable {
    /// An empty table, with a column for each of the swept inputs.
    pub fn new(swept: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { swept: input_names(swept), caption: None, lines_by_output: Vec::new() }
    }

    /// Adds the results of one setting. It is an error if they lack one of the swept inputs.
    pub fn add(&mut self, results: &Results) -> io::Result<()> {
        let values = results.values_of(&self.swept)?;
        self.caption.get_or_insert_with(|| match results.sampling {
            Some(_) => results.method() + " for each setting; ± is the 95% interval",
            None => results.method(),
        });
        if self.lines_by_output.len() < results.outputs.len() {
            self.lines_by_output.resize(results.outputs.len(), Vec::new());
        }
        for (lines, output) in self.lines_by_output.iter_mut().zip(&results.outputs) {
            let mut line = vec![text::title(&output.title)];
            line.extend(values.iter().map(i64::to_string));
            line.extend(statistics(&output.summary));
            if let Some(sampling) = results.sampling
                && sampling.is_partial
            {
                line.resize(1 + values.len() + STATISTICS.len(), String::new());
                line.push(format!("partial: {} trials", grouped(sampling.trials)));
            }
            lines.push(line);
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
        lines.extend(self.lines_by_output.into_iter().flatten());
        columns::align(&lines, 1).try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}

/// The cells under [`STATISTICS`], or none if there were no trials.
fn statistics(summary: &Summary) -> Vec<String> {
    let (Some(min), Some(max)) = (summary.min(), summary.max()) else { return Vec::new() };
    let quantiles = [0.05, 0.5, 0.95].into_iter().filter_map(|share| summary.quantile(share));
    let mut cells = vec![mean_with_margin(summary), rounded(summary.standard_deviation())];
    cells.extend([min].into_iter().chain(quantiles).chain([max]).map(|value| value.to_string()));
    cells
}
