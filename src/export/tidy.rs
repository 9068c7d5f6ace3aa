//! Results as a tidy table: a row for each output and value, or a summary of each output.
//!
//! This is the one place that says which columns there are. CSV and data frames only spell the cells.

use std::collections::HashSet;

use super::results::{Output, Results, Sampling};
use super::statistics::{PERCENTILES, Statistics};
use crate::Value;

const MAX_NAME_CHARS: usize = 200;

const SUMMARY: [&str; 13] = [
    "output",
    "type",
    "mean",
    "sd",
    "min",
    "p5",
    "p25",
    "median",
    "p75",
    "p95",
    "max",
    "mode",
    "mode_probability",
];
const SUMMARY_OF_TRIALS: [&str; 6] =
    ["mean_low", "mean_high", "trials", "bin_width", "seed", "partial"];

/// One entry of a table.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Cell {
    /// A figure that the output lacks.
    #[default]
    Empty,
    /// A value of an input or an output, or a name.
    Value(Value),
    /// A number of trials, or a seed.
    Unsigned(u64),
    /// A chance or a statistic.
    Float(f64),
    /// An exact chance, such as `1/216`.
    Fraction(String),
}

impl Cell {
    fn text(text: &str) -> Self {
        Self::Value(Value::Text(text.into()))
    }
}

/// The rows of one setting, with the columns that [`Csv`](super::Csv) describes.
#[derive(Debug, Clone, Copy)]
pub struct Tidy<'a> {
    results: &'a Results,
    is_summary: bool,
}

impl<'a> Tidy<'a> {
    /// A summary has a row for each output, and otherwise there is one for each of its values.
    pub fn new(results: &'a Results, is_summary: bool) -> Self {
        Self { results, is_summary }
    }

    /// The names of the columns, which are all distinct.
    pub fn headings(self) -> Vec<String> {
        let Self { results, is_summary } = self;
        let has_fractions = results.outputs.iter().any(|output| output.fractions.is_some());
        let mut fixed = match results.sampling {
            Some(_) if is_summary => [&SUMMARY[..], &SUMMARY_OF_TRIALS].concat(),
            None if is_summary => [&SUMMARY[..], &["truncated"]].concat(),
            Some(_) => {
                vec!["output", "value", "count", "probability", "bin_width", "seed", "partial"]
            }
            None if has_fractions => vec!["output", "value", "probability", "fraction"],
            None => vec!["output", "value", "probability"],
        };
        fixed.extend(self.optional_columns().map(|(name, _)| name));
        // The fixed columns are named first, so that an input with one of their names is the one
        // that is renamed. Then the inputs move to the front.
        let inputs = results.inputs.iter().map(|(name, _)| name.as_str());
        let mut names = distinct_names(fixed.iter().copied().chain(inputs));
        names.rotate_left(fixed.len());
        names
    }

    /// Passes each row to `visit`, until that fails.
    pub fn try_for_each_row<E>(
        self,
        mut visit: impl FnMut(&[Cell]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Results { inputs, outputs, .. } = self.results;
        let titles = distinct_names(outputs.iter().map(|output| output.title.as_str()));
        for (output, title) in outputs.iter().zip(titles) {
            let inputs = inputs.iter().map(|&(_, value)| Cell::Value(Value::Integer(value)));
            let mut row: Vec<_> = inputs.chain([Cell::text(&title)]).collect();
            let trailing = self.trailing_cells(output);
            if self.is_summary {
                push_statistics(output, &mut row);
                row.extend(trailing);
                visit(&row)?;
                continue;
            }
            let leading = row.len();
            for index in 0..output.summary.pmf().len() {
                row.truncate(leading);
                push_chance(output, index, &mut row);
                row.extend_from_slice(&trailing);
                visit(&row)?;
            }
        }
        Ok(())
    }

    /// The cells that end each row of an output, and say how its figures were found.
    fn trailing_cells(self, output: &Output) -> Vec<Cell> {
        let mut cells = Vec::new();
        if let Some(Sampling { trials, seed, is_partial, .. }) = self.results.sampling {
            if self.is_summary {
                cells.push(Cell::Unsigned(trials));
            }
            cells.extend([
                output.summary.bin_width().map_or(Cell::Empty, Cell::Value),
                Cell::Unsigned(seed),
                Cell::Value(Value::Boolean(is_partial)),
            ]);
        } else if self.is_summary {
            cells.push(Cell::Float(output.summary.truncated()));
        }
        cells.extend(self.optional_columns().map(|(_, cell)| cell));
        cells
    }

    /// The names and the cells of the columns that only some programs have.
    fn optional_columns(self) -> impl Iterator<Item = (&'static str, Cell)> {
        let Results { sampling, shares, .. } = self.results;
        let columns = match sampling {
            Some(Sampling { attempts, capped, .. }) => {
                [("attempts", attempts.map(Cell::Unsigned)), ("capped", capped.map(Cell::Unsigned))]
            }
            None => [
                ("given", shares.given.map(Cell::Float)),
                ("capped", shares.capped.map(Cell::Float)),
            ],
        };
        columns.into_iter().filter_map(|(name, cell)| Some((name, cell?)))
    }
}

/// The cells of one value of an output.
fn push_chance(output: &Output, index: usize, row: &mut Vec<Cell>) {
    let (value, chance) = &output.summary.pmf()[index];
    row.push(Cell::Value(value.clone()));
    if let Some(counts) = &output.counts {
        row.push(Cell::Unsigned(counts[index]));
    }
    row.push(Cell::Float(*chance));
    if let Some(fractions) = &output.fractions {
        row.push(Cell::Fraction(fractions[index].to_string()));
    }
}

/// The cells of a summary from `type` to the mode, and for a simulation the interval of the mean.
/// A text has only its mode.
fn push_statistics(output: &Output, row: &mut Vec<Cell>) {
    const NO_PAIR: [Cell; 2] = [Cell::Empty, Cell::Empty];
    let summary = &output.summary;
    let statistics = Statistics::of(summary);
    row.push(Cell::text(summary.kind().name()));
    match &statistics {
        Some(Statistics { mean, deviation, min, max, percentiles, .. }) => {
            row.extend([*mean, *deviation].map(Cell::Float));
            row.extend([min].into_iter().chain(percentiles).chain([max]).cloned().map(Cell::Value));
        }
        None => row.resize(row.len() + 4 + PERCENTILES.len(), Cell::Empty),
    }
    // Of several values that are equally likely, the first is the mode.
    let mode = (summary.pmf().iter())
        .reduce(|best, next| if next.1 > best.1 * (1.0 + 1e-9) { next } else { best });
    row.extend(
        mode.map_or(NO_PAIR, |(value, chance)| [Cell::Value(value.clone()), Cell::Float(*chance)]),
    );
    if summary.trials().is_some() {
        let interval = match statistics {
            Some(_) if summary.is_boolean() => output.chance_of(true).interval(),
            Some(Statistics { mean, margin: Some(margin), .. }) => {
                Some((mean - margin, mean + margin))
            }
            Some(_) | None => None,
        };
        row.extend(interval.map_or(NO_PAIR, |(low, high)| [low, high].map(Cell::Float)));
    }
}

/// Cuts long names short, and adds its position to any name that has been used before.
pub(super) fn distinct_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut used = HashSet::new();
    let make_distinct = |(name, position): (&str, usize)| {
        let mut name: String = name.chars().take(MAX_NAME_CHARS).collect();
        while !used.insert(name.clone()) {
            name = format!("{name}_{position}");
        }
        name
    };
    names.into_iter().zip(1..).map(make_distinct).collect()
}
