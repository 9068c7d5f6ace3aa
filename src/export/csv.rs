//! Distributions as tidy CSV: a row for each setting, output and value, or a summary of each output.

use std::collections::HashSet;
use std::io::{self, Write};

use dicevm_compiler::text::one_line;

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

/// Writes results as CSV, with a row for each output and value.
///
/// The columns are one for each input, and then:
///
/// | Results of | Columns |
/// |---|---|
/// | a simulation | `output`, `value`, `count`, `probability`, `bin_width`, `seed`, `partial` |
/// | odds | `output`, `value`, `probability` |
/// | odds in fractions | `output`, `value`, `probability`, `fraction` |
///
/// A simulation also has `attempts` if the program has a `given`, and `capped` if it has a `while`.
/// Odds then have `given` and `capped`, which are chances.
///
/// [`Csv::summary`] has a row for each output instead.
#[derive(Debug, Clone, Default)]
pub struct Csv {
    /// `None` until they have been written.
    headings: Option<Vec<String>>,
    is_summary: bool,
}

impl Csv {
    /// A table that has no rows yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`Csv::new`], with a row for each output. After the inputs come `output`, `type`, `mean`,
    /// `sd`, `min`, `p5`, `p25`, `median`, `p75`, `p95`, `max`, `mode` and `mode_probability`. A
    /// simulation adds `mean_low` and `mean_high`, the ends of the 95% interval, and then `trials`,
    /// `bin_width`, `seed` and `partial`. Odds add `truncated`. A `given` or a `while` adds its
    /// usual column.
    pub fn summary() -> Self {
        Self { headings: None, is_summary: true }
    }

    /// Writes the rows of one setting, after the header if they are the first. It is an error if
    /// they need other columns than the first did.
    pub fn write(&mut self, results: &Results, mut out: impl Write) -> io::Result<()> {
        let headings = headings(results, self.is_summary);
        match &self.headings {
            None => {
                out.write_all(&line_of_texts(&headings))?;
                self.headings = Some(headings);
            }
            Some(written) if *written != headings => {
                let message = "these results need other columns than the first ones";
                return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
            }
            Some(_) => {}
        }
        let mut writer = csv::Writer::from_writer(out);
        let titles = distinct_names(results.outputs.iter().map(|output| output.title.as_str()));
        for (output, title) in results.outputs.iter().zip(titles) {
            let inputs = results.inputs.iter().map(|(_, value)| value.to_string());
            let leading = inputs.chain([inert_cell(&title)]).collect();
            let write = if self.is_summary { write_summary } else { write_rows };
            write(&mut writer, results, output, leading).map_err(into_io_error)?;
        }
        writer.flush()
    }
}

fn headings(results: &Results, is_summary: bool) -> Vec<String> {
    let has_fractions = results.outputs.iter().any(|output| output.fractions.is_some());
    let mut fixed = match results.sampling {
        Some(_) if is_summary => [&SUMMARY[..], &SUMMARY_OF_TRIALS].concat(),
        None if is_summary => [&SUMMARY[..], &["truncated"]].concat(),
        Some(_) => vec!["output", "value", "count", "probability", "bin_width", "seed", "partial"],
        None if has_fractions => vec!["output", "value", "probability", "fraction"],
        None => vec!["output", "value", "probability"],
    };
    fixed.extend(optional_columns(results).map(|(name, _)| name));
    // The fixed columns are named first, so that an input with one of their names is the one that
    // is renamed. Then the inputs move to the front.
    let inputs = results.inputs.iter().map(|(name, _)| name.as_str());
    let mut names = distinct_names(fixed.iter().copied().chain(inputs));
    names.rotate_left(fixed.len());
    names
}

/// The names and the values of the columns that only some programs have.
fn optional_columns(results: &Results) -> impl Iterator<Item = (&'static str, String)> {
    let count = |count: Option<u64>| count.map(|count| count.to_string());
    let chance = |chance: Option<f64>| chance.map(|chance| format!("{chance:?}"));
    let columns = match results.sampling {
        Some(Sampling { attempts, capped, .. }) => {
            [("attempts", count(attempts)), ("capped", count(capped))]
        }
        None => {
            [("given", chance(results.shares.given)), ("capped", chance(results.shares.capped))]
        }
    };
    columns.into_iter().filter_map(|(name, value)| Some((name, value?)))
}

/// One line of cells that all hold users' text, with its line end.
pub(super) fn line_of_texts(texts: &[impl AsRef<str>]) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    let cells = texts.iter().map(|text| inert_cell(text.as_ref()));
    writer.write_record(cells).expect("a Vec takes every write");
    writer.into_inner().expect("a Vec takes every write")
}

/// Each row starts with the `leading` cells: the inputs and the title.
fn write_rows(
    writer: &mut csv::Writer<impl Write>,
    results: &Results,
    output: &Output,
    leading: Vec<String>,
) -> csv::Result<()> {
    let mut trailing = results.sampling.map_or(Vec::new(), |sampling| {
        vec![bin_width(output), sampling.seed.to_string(), sampling.is_partial.to_string()]
    });
    trailing.extend(optional_columns(results).map(|(_, value)| value));
    for (index, (value, chance)) in output.summary.pmf().iter().enumerate() {
        leading.iter().try_for_each(|cell| writer.write_field(cell))?;
        writer.write_field(value_cell(value))?;
        if let Some(counts) = &output.counts {
            writer.write_field(counts[index].to_string())?;
        }
        // The debug format writes a tiny chance with an exponent, and not with hundreds of zeros.
        writer.write_field(format!("{chance:?}"))?;
        if let Some(fractions) = &output.fractions {
            writer.write_field(fractions[index].to_string())?;
        }
        // This also ends the row.
        writer.write_record(&trailing)?;
    }
    Ok(())
}

/// A figure that an output lacks is an empty cell. A text has only its mode.
fn write_summary(
    writer: &mut csv::Writer<impl Write>,
    results: &Results,
    output: &Output,
    leading: Vec<String>,
) -> csv::Result<()> {
    let (summary, float) = (&output.summary, |number: f64| format!("{number:?}"));
    let statistics = Statistics::of(summary);
    let mut cells = leading;
    cells.push(summary.kind().name().into());
    match &statistics {
        Some(Statistics { mean, deviation, min, max, percentiles, .. }) => {
            cells.extend([*mean, *deviation].map(float));
            cells.extend([min].into_iter().chain(percentiles).chain([max]).map(value_cell));
        }
        None => cells.resize(cells.len() + 4 + PERCENTILES.len(), String::new()),
    }
    // Of several values that are equally likely, the first is the mode.
    let mode = summary
        .pmf()
        .iter()
        .reduce(|best, row| if row.1 > best.1 * (1.0 + 1e-9) { row } else { best });
    cells.extend(
        mode.map(|(value, chance)| [value_cell(value), float(*chance)]).unwrap_or_default(),
    );
    if let Some(Sampling { trials, seed, is_partial, .. }) = results.sampling {
        let interval = match statistics {
            Some(_) if summary.is_boolean() => output.chance_of(true).interval(),
            Some(Statistics { mean, margin: Some(margin), .. }) => {
                Some((mean - margin, mean + margin))
            }
            Some(_) | None => None,
        };
        cells.extend(interval.map(|ends| <[f64; 2]>::from(ends).map(float)).unwrap_or_default());
        cells.extend([
            trials.to_string(),
            bin_width(output),
            seed.to_string(),
            is_partial.to_string(),
        ]);
    } else {
        cells.push(float(summary.truncated()));
    }
    cells.extend(optional_columns(results).map(|(_, value)| value));
    writer.write_record(cells)
}

fn bin_width(output: &Output) -> String {
    output.summary.bin_width().map(|width| width.to_string()).unwrap_or_default()
}

fn value_cell(value: &Value) -> String {
    match value {
        Value::Text(text) => inert_cell(text),
        number => number.to_string(),
    }
}

/// The crate's own conversion hides the kind of a failed write, such as a closed pipe.
fn into_io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Text that a spreadsheet will not run as a formula.
fn inert_cell(text: &str) -> String {
    let text = one_line(&text.replace(['\n', '\t'], " "));
    if text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{text}")
    } else {
        text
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
