//! A [tidy](super::tidy) table as CSV.

use std::io::{self, Write};

use dicevm_compiler::text::one_line;

use super::results::Results;
use super::tidy::{Cell, Tidy};
use crate::Value;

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
        let table = Tidy::new(results, self.is_summary);
        let headings = table.headings();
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
        let mut spelled: Vec<SpelledCell> = Vec::new();
        let write_row = |row: &[Cell]| {
            spelled.resize_with(row.len(), SpelledCell::default);
            writer.write_record(spelled.iter_mut().zip(row).map(|(own, cell)| own.update(cell)))
        };
        table.try_for_each_row(write_row).map_err(into_io_error)?;
        writer.flush()
    }
}

/// The latest cell of a column, and its text. Most cells repeat the one above them.
#[derive(Default)]
struct SpelledCell {
    cell: Cell,
    text: String,
}

impl SpelledCell {
    fn update(&mut self, cell: &Cell) -> &str {
        if self.cell != *cell {
            *self = Self { cell: cell.clone(), text: spell(cell) };
        }
        &self.text
    }
}

fn spell(cell: &Cell) -> String {
    match cell {
        Cell::Empty => String::new(),
        Cell::Value(Value::Text(text)) => inert_cell(text),
        Cell::Value(value) => value.to_string(),
        Cell::Unsigned(number) => number.to_string(),
        // The debug format writes a tiny chance with an exponent, and not with hundreds of zeros.
        Cell::Float(number) => format!("{number:?}"),
        Cell::Fraction(fraction) => fraction.clone(),
    }
}

/// One line of cells that all hold users' text, with its line end.
pub(super) fn line_of_texts(texts: &[impl AsRef<str>]) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    let cells = texts.iter().map(|text| inert_cell(text.as_ref()));
    writer.write_record(cells).expect("a Vec takes every write");
    writer.into_inner().expect("a Vec takes every write")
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
