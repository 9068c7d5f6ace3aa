//! Every trial's outputs, as a NumPy array or as CSV.

use std::io::{self, Write};

use dicevm_vm::Kind;

use super::csv::{distinct_names, write_header};
use super::npy;
use crate::{Error, Program, Samples, Sweep, Value};

/// Writes a row for each trial as a simulation runs. The columns are the swept inputs, if there are
/// any, and then the outputs. Nothing is written twice, so the destination may be a pipe.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use dicevm::Sweep;
/// use dicevm::export::SampleWriter;
///
/// let program = dicevm::compile("sum: 2d1; hit: d20 > 0")?;
/// let mut writer = SampleWriter::csv(&program, &Sweep::default())?;
/// let (mut file, mut written) = (Vec::new(), Ok(()));
/// program.simulation().run_with_samples(2, |samples| {
///     written = writer.write(&[], samples, &mut file);
///     if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
/// })?;
/// written?;
/// writer.finish(&mut file)?;
/// assert_eq!(file, b"sum,hit\n2,1\n2,1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct SampleWriter {
    format: Format,
    /// The type of each column.
    kinds: Vec<Kind>,
    /// What is yet to be written: at first the header, and later one batch of rows at a time.
    pending: Vec<u8>,
    rows: u64,
}

#[derive(Debug, Clone, Copy)]
enum Format {
    Npy { promised_rows: u64, max_header_size: Option<usize> },
    Csv,
}

impl SampleWriter {
    /// For NumPy's `.npy` format: a plain array for one column, and a structured one for more. Its
    /// header holds the number of `rows`, so that has to be known now.
    pub fn npy(program: &Program, sweep: &Sweep, rows: u64) -> Result<Self, Error> {
        let (names, kinds) = columns(program, sweep)?;
        let header = npy::header(&names, &kinds, rows);
        let format =
            Format::Npy { promised_rows: rows, max_header_size: npy::needed_header_size(&header) };
        Ok(Self { format, kinds, pending: header, rows: 0 })
    }

    /// For CSV with a header. A boolean is 0 or 1.
    pub fn csv(program: &Program, sweep: &Sweep) -> Result<Self, Error> {
        let (names, kinds) = columns(program, sweep)?;
        let mut writer = csv::Writer::from_writer(Vec::new());
        write_header(&mut writer, &names).expect("a Vec takes every write");
        let header = writer.into_inner().expect("a Vec takes every write");
        Ok(Self { format: Format::Csv, kinds, pending: header, rows: 0 })
    }

    /// The `max_header_size` to give `numpy.load`, if the columns' names are too long for its
    /// default.
    pub fn max_header_size(&self) -> Option<usize> {
        match self.format {
            Format::Npy { max_header_size, .. } => max_header_size,
            Format::Csv => None,
        }
    }

    /// Writes a row for each of the `samples`, which starts with the `values` of the swept inputs.
    /// It is an error if they do not fit the columns.
    pub fn write(
        &mut self,
        values: &[i64],
        samples: Samples<'_>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let kinds = values.iter().map(|_| Kind::Integer).chain(samples.kinds());
        if !kinds.eq(self.kinds.iter().copied()) {
            let message = "the samples do not fit the columns";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.push_rows(values, samples);
        let written = out.write_all(&self.pending);
        self.pending.clear();
        written
    }

    /// Writes the header, if no samples came. For `.npy`, it is an error if the number of rows is
    /// not the one that was given, as after a cancelled run.
    pub fn finish(self, mut out: impl Write) -> io::Result<()> {
        if let Format::Npy { promised_rows, .. } = self.format
            && promised_rows != self.rows
        {
            let message = format!("the array has {} of its {promised_rows} rows", self.rows);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        out.write_all(&self.pending)
    }

    fn push_rows(&mut self, values: &[i64], samples: Samples<'_>) {
        self.rows += samples.len() as u64;
        for trial in 0..samples.len() {
            let row = values.iter().map(|&value| Value::Integer(value)).chain(samples.trial(trial));
            match self.format {
                Format::Npy { .. } => row.for_each(|value| npy::push(&mut self.pending, &value)),
                Format::Csv => push_csv_row(&mut self.pending, row),
            }
        }
    }
}

/// The name and the type of each column.
fn columns(program: &Program, sweep: &Sweep) -> Result<(Vec<String>, Vec<Kind>), Error> {
    sweep.input_indices(program)?;
    let inputs = sweep.names().map(|name| (name, Kind::Integer));
    let outputs = program.output_titles().zip(program.output_kinds());
    let (names, kinds): (Vec<_>, Vec<_>) = inputs.chain(outputs).unzip();
    Ok((distinct_names(names), kinds))
}

/// Numbers need no quotes, so the rows skip the CSV writer, which would be slower.
fn push_csv_row(text: &mut Vec<u8>, row: impl Iterator<Item = Value>) {
    row.for_each(|value| {
        match value.as_i64() {
            Some(whole) => text.extend(itoa::Buffer::new().format(whole).bytes()),
            None => text.extend(value.to_string().bytes()),
        }
        text.push(b',');
    });
    text.pop();
    text.push(b'\n');
}
