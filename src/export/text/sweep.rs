//! A sweep as text.
//!
//! One swept input makes a table with a row for each setting, and the outputs side by side. Two make
//! a grid for each output, with the first down the side and the second along the top.

use std::collections::HashMap;
use std::io::{self, Write};

use dicevm_compiler::text::{percent, title};

use super::merged::MergedRows;
use super::table::{self, Column, cells};
use crate::export::View;
use crate::export::collected::{Collected, Figures, SweptOutput, check_size};
use crate::export::measure::Measure;
use crate::export::numbers::in_one_format;
use crate::export::results::Results;
use crate::export::rows::Row;

/// Collects the results of a [sweep](crate::Sweep), and writes them as text.
///
/// It shows the mean of each number, and the chance of each boolean and of each text: as a grid if
/// two inputs are swept, and otherwise in a row for each setting.
#[derive(Debug, Clone)]
#[must_use]
pub struct SweepTable {
    collected: Collected,
    view: Option<View>,
    all_rows: bool,
}

impl SweepTable {
    /// An empty table, for results in which these inputs are swept.
    pub fn new(swept: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { collected: Collected::new(swept), view: None, all_rows: false }
    }

    /// Shows this of each number, in place of its mean. Choose it before adding results.
    pub fn view(self, view: View) -> Self {
        Self { view: Some(view), ..self }
    }

    /// As [`Chart::all_rows`](super::Chart::all_rows).
    pub fn all_rows(self, all_rows: bool) -> Self {
        Self { all_rows, ..self }
    }

    /// Adds the results of one setting. It is an error if they lack one of the swept inputs.
    ///
    /// A view of each value keeps at most 4,000,000 of them. More are an error of the kind
    /// `OutOfMemory`.
    pub fn add(&mut self, results: &Results) -> io::Result<()> {
        self.collected.add(results, self.view.unwrap_or(View::Summary))
    }

    /// Writes the table, or nothing if no results were added.
    pub fn write(self, mut out: impl Write) -> io::Result<()> {
        let (collected, out): (_, &mut dyn Write) = (&self.collected, &mut out);
        if collected.settings.is_empty() {
            return Ok(());
        }
        let (by_value, measured) = collected.split(self.view.unwrap_or(View::Summary));
        if self.all_rows {
            for (_, pmfs) in &by_value {
                check_size(self.rows(pmfs).len().saturating_mul(pmfs.len()))?;
            }
        }
        let intervals = if collected.is_simulated() { "; intervals are 95%" } else { "" };
        writeln!(out, "{}{intervals}", collected.caption)?;
        if let Some(partial) = &collected.partial {
            writeln!(out, "{partial}")?;
        }
        for output in &collected.outputs {
            if let Some(caveat) = &output.left_out {
                writeln!(out, "{}: {caveat}", output.title)?;
            }
        }
        match self.view {
            None => self.write_overview(&measured, out),
            Some(View::Summary) => {
                for output in measured {
                    self.write_rows(collected.measures(output), true, out)?;
                }
                // Only the shares of trials that were kept and capped are left.
                self.write_overview(&[], out)
            }
            Some(view) => {
                for (output, pmfs) in by_value {
                    self.write_values(&output.title, pmfs, view, out)?;
                }
                self.write_overview(&measured, out)
            }
        }
    }

    /// The measures of these outputs, and the shares of trials that were kept and capped.
    fn write_overview(&self, outputs: &[&SweptOutput], out: &mut dyn Write) -> io::Result<()> {
        let collected = &self.collected;
        let of_outputs = outputs.iter().flat_map(|output| collected.measures(output));
        let mut measures = of_outputs.chain(collected.measures_of_trials());
        if collected.swept.len() == 2 {
            return measures.try_for_each(|measure| self.write_grid(&measure, out));
        }
        let numbers =
            outputs.iter().filter(|output| matches!(output.figures, Figures::Number { .. }));
        self.write_rows(measures, numbers.count() == 1, out)
    }

    /// A row for each setting, with the measures side by side.
    fn write_rows<'a>(
        &self,
        measures: impl Iterator<Item = Measure<'a>>,
        has_quantiles: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut columns =
            measures.flat_map(|measure| columns_of(&measure, has_quantiles)).peekable();
        if columns.peek().is_none() {
            return Ok(());
        }
        writeln!(out)?;
        table::write(&input_columns(&self.collected), columns, out)
    }

    fn write_grid(&self, measure: &Measure<'_>, out: &mut dyn Write) -> io::Result<()> {
        let collected = &self.collected;
        let accuracy =
            measure.accuracy().map(|accuracy| format!(", {accuracy}")).unwrap_or_default();
        writeln!(out, "\n{}{accuracy}", measure.heading())?;

        let mean = in_one_format(measure.values(), 2);
        let show = |value: &f64| match measure {
            Measure::Mean { .. } => mean(*value),
            Measure::Chance { .. } => percent(*value),
        };
        let settings: HashMap<_, _> =
            collected.settings.iter().map(|setting| &setting.values[..]).zip(0..).collect();
        let (down, across) = (collected.values_of_input(0), collected.values_of_input(1));
        let columns = across.iter().map(|&second| {
            let value = |&first: &i64| measure.value(*settings.get(&[first, second][..])?);
            Column::right(
                second.to_string(),
                cells(&down.iter().map(value).collect::<Vec<_>>(), show),
            )
        });
        let corner = format!("{} \\ {}", title(&collected.swept[0]), title(&collected.swept[1]));
        table::write(&[Column::right(corner, down.iter().map(i64::to_string))], columns, out)
    }

    fn rows(&self, pmfs: &[Vec<Row>]) -> MergedRows {
        MergedRows::new(&pmfs.iter().map(Vec::as_slice).collect::<Vec<_>>(), self.all_rows)
    }

    /// A row for each value of a number, and a column for each setting.
    fn write_values(
        &self,
        name: &str,
        pmfs: &[Vec<Row>],
        view: View,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Collected { swept, settings, .. } = &self.collected;
        let rows = self.rows(pmfs);
        let columns = settings.iter().zip(pmfs).map(|(setting, pmf)| {
            let headings = swept
                .iter()
                .zip(&setting.values)
                .map(|(name, value)| format!("{}={value}", title(name)));
            let chances = cells(&rows.chances(pmf, view), |&chance| percent(chance));
            Column { cells: headings.chain(chances).collect(), ..Column::default() }
        });
        // The settings have a line of headings for each input, and the view is named in the last.
        let corner = (1..=swept.len())
            .map(|line| if line == swept.len() { view.words().into() } else { String::new() });
        let labels =
            Column { cells: corner.chain(rows.labels(view)).collect(), ..Column::default() };
        writeln!(out, "\n{name}")?;
        rows.write_note(view, out)?;
        table::write(&[labels], columns, out)
    }
}

/// A column for each swept input, with its value in each setting.
pub(super) fn input_columns(Collected { swept, settings, .. }: &Collected) -> Vec<Column> {
    let column = |(input, name): (usize, &String)| {
        Column::right(title(name), settings.iter().map(|setting| setting.values[input].to_string()))
    };
    swept.iter().enumerate().map(column).collect()
}

pub(super) fn columns_of(measure: &Measure<'_>, has_quantiles: bool) -> Vec<Column> {
    match measure {
        Measure::Mean { statistics, .. } => {
            let mut columns = table::moments(measure.heading(), statistics);
            if has_quantiles {
                columns.extend(table::quantiles(statistics));
            }
            columns
        }
        Measure::Chance { chances, .. } => vec![
            Column::right(measure.heading(), cells(chances, |own| percent(own.value))),
            Column::left("", cells(chances, |own| own.short_interval_text().unwrap_or_default()))
                .continuing(),
            Column::left("", cells(chances, |own| own.one_in().unwrap_or_default())).continuing(),
        ],
    }
}
