//! A sweep as text: one table, with a line for each setting and output.

use std::io::Write;

use dicevm_compiler::text;
use unicode_width::UnicodeWidthStr;

use super::distribution::Run;
use super::numbers::{estimate, grouped, rounded};
use crate::failure::Result;
use crate::terminal::Terminal;

#[derive(Default)]
pub struct SweepTable {
    method: String,
    heading: Vec<String>,
    /// The lines of each output.
    outputs: Vec<Vec<Vec<String>>>,
}

impl SweepTable {
    pub fn add(&mut self, run: &Run, swept: &[String]) {
        if self.heading.is_empty() {
            let each = if run.sampling.is_some() {
                " for each setting; ± is the 95% interval"
            } else {
                ""
            };
            self.method = run.method() + each;
            let names = swept.iter().map(|name| text::title(name));
            self.heading = ["output".into()].into_iter().chain(names).collect();
            self.heading
                .extend(["mean", "sd", "min", "5%", "median", "95%", "max"].map(String::from));
            self.outputs = vec![Vec::new(); run.outputs.len()];
        }
        let value_of = |name: &String| {
            run.inputs.iter().find(|(input, _)| input == name).map(|(_, value)| value.to_string())
        };
        for (lines, output) in self.outputs.iter_mut().zip(&run.outputs) {
            let mut line = vec![text::title(&output.title)];
            line.extend(swept.iter().filter_map(value_of));
            if let Some((min, max)) = &output.extremes {
                line.push(estimate(output.mean, run.margin(output)));
                line.push(rounded(output.variance.sqrt()));
                let quantiles =
                    [0.05, 0.5, 0.95].into_iter().filter_map(|share| output.quantile(share));
                line.extend(
                    [min].into_iter().chain(quantiles).chain([max]).map(ToString::to_string),
                );
            }
            if let Some(sampling) = run.sampling.filter(|sampling| sampling.partial) {
                line.resize(self.heading.len(), String::new());
                line.push(format!("partial: {} trials", grouped(sampling.trials)));
            }
            lines.push(line);
        }
    }

    pub fn print(self, out: &mut Terminal) -> Result {
        if !self.heading.is_empty() {
            writeln!(out, "{}\n", self.method)?;
            let lines: Vec<_> =
                [self.heading].into_iter().chain(self.outputs.into_iter().flatten()).collect();
            columns(&lines, Some(0)).try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
        }
        Ok(())
    }
}

/// Lines with their cells aligned to the right, except in the column `left`.
pub fn columns(lines: &[Vec<String>], left: Option<usize>) -> impl Iterator<Item = String> {
    let mut widths = Vec::new();
    for (column, cell) in lines.iter().flat_map(|line| line.iter().enumerate()) {
        widths.resize(widths.len().max(column + 1), 0);
        widths[column] = cell.width().max(widths[column]);
    }
    lines.iter().map(move |line| {
        let cells = line.iter().enumerate().map(|(column, cell)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if left == Some(column) { format!("{cell}{padding}") } else { padding + cell }
        });
        cells.collect::<Vec<_>>().join("  ")
    })
}
