//! Every trial's outputs, as a NumPy array or as CSV.

use std::io::{self, Seek, SeekFrom, Write};
use std::sync::Arc;

use dicevm_vm::Kind;
use dicevm_vm::word::Word;

use super::csv::line_of_texts;
use super::npy::RowType;
use super::tidy::distinct_names;
use crate::{Error, Program, Samples, Sweep, Value};

/// A batch of long texts could take gigabytes, so it is written in pieces of about this size.
const MAX_PENDING_BYTES: usize = 1 << 20;

/// Writes a row for each counted trial as a simulation runs. The columns are the swept inputs, if
/// there are any, and then the outputs. Only [`SampleWriter::finish_seekable`] writes anything twice,
/// so without it the destination may be a pipe.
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
    /// Those of the program.
    texts: Vec<Arc<str>>,
    /// What is yet to be written: at first the header, and later some rows at a time.
    pending: Vec<u8>,
    written_bytes: u64,
    rows: u64,
}

#[derive(Debug, Clone)]
enum Format {
    Npy {
        row_type: RowType,
        promised_rows: u64,
    },
    /// With the cell for each of the texts.
    Csv {
        cells: Vec<Vec<u8>>,
    },
}

impl SampleWriter {
    /// For NumPy's `.npy` format: a plain array for one column, and a structured one for more. A text
    /// is a Unicode string, as wide as the longest text in the program.
    ///
    /// The header holds the number of `rows`. Where that is not known yet, as with a `given`, give
    /// any number, and end with [`SampleWriter::finish_seekable`].
    pub fn npy(program: &Program, sweep: &Sweep, rows: u64) -> Result<Self, Error> {
        sweep.input_indices(program)?;
        let (names, kinds) = columns(program, sweep);
        let row_type = RowType::new(&names, &kinds, program.code().texts());
        let header = row_type.header(rows);
        Ok(Self::new(program, Format::Npy { row_type, promised_rows: rows }, kinds, header))
    }

    /// For CSV with a header. A boolean is 0 or 1, and a text is never read as a formula.
    pub fn csv(program: &Program, sweep: &Sweep) -> Result<Self, Error> {
        sweep.input_indices(program)?;
        let (names, kinds) = columns(program, sweep);
        let cell = |text| {
            let mut line = line_of_texts(&[text]);
            line.pop();
            line
        };
        let cells = program.code().texts().iter().map(cell).collect();
        Ok(Self::new(program, Format::Csv { cells }, kinds, line_of_texts(&names)))
    }

    fn new(program: &Program, format: Format, kinds: Vec<Kind>, header: Vec<u8>) -> Self {
        let texts = program.code().texts().into();
        Self { format, kinds, texts, pending: header, written_bytes: 0, rows: 0 }
    }

    /// The `max_header_size` to give `numpy.load`, if the columns' names are too long for its
    /// default.
    pub fn max_header_size(&self) -> Option<usize> {
        match &self.format {
            Format::Npy { row_type, .. } => row_type.needed_header_size(),
            Format::Csv { .. } => None,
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
        let outputs = samples.program.outputs();
        let kinds = values.iter().map(|_| Kind::Integer).chain(outputs.iter().map(|one| one.kind));
        if !kinds.eq(self.kinds.iter().copied()) || samples.program.texts() != self.texts {
            let message = "the samples do not fit the columns";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        for trial in 0..samples.len() {
            values.iter().for_each(|&value| self.push_cell(Kind::Integer, value));
            for (output, column) in outputs.iter().zip(samples.columns) {
                if self.pending.len() > MAX_PENDING_BYTES {
                    self.write_pending(&mut out)?;
                }
                self.push_cell(output.kind, column[trial]);
            }
            self.end_row();
        }
        self.write_pending(&mut out)
    }

    /// Writes the header, if no samples came. For `.npy`, it is an error if the number of rows is
    /// not the one that was given, as after a cancelled run.
    pub fn finish(mut self, mut out: impl Write) -> io::Result<()> {
        if let Format::Npy { promised_rows, .. } = self.format
            && promised_rows != self.rows
        {
            let message = format!("the array has {} of its {promised_rows} rows", self.rows);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.write_pending(&mut out)
    }

    /// As [`SampleWriter::finish`], but it goes back to put the true number of rows in a `.npy`
    /// header. `out` has to stand at the end of what this writer has written.
    ///
    /// ```
    /// use std::io::Cursor;
    /// use std::ops::ControlFlow;
    ///
    /// use dicevm::Sweep;
    /// use dicevm::export::SampleWriter;
    ///
    /// let program = dicevm::compile("let @roll = d6; given @roll > 4; @roll")?;
    /// let mut writer = SampleWriter::npy(&program, &Sweep::default(), 0)?;
    /// let mut file = Cursor::new(Vec::new());
    /// let report = program.simulation().run_with_samples(600, |samples| {
    ///     writer.write(&[], samples, &mut file).expect("a Vec takes every write");
    ///     ControlFlow::Continue(())
    /// })?;
    /// writer.finish_seekable(&mut file)?;
    /// let shape = format!(" {},)", report.trials());
    /// assert!(String::from_utf8_lossy(file.get_ref()).contains(&shape));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn finish_seekable(mut self, mut out: impl Write + Seek) -> io::Result<()> {
        self.write_pending(&mut out)?;
        if let Format::Npy { row_type, .. } = &self.format {
            let end = out.stream_position()?;
            out.seek_relative(-(self.written_bytes as i64))?;
            out.write_all(&row_type.header(self.rows))?;
            out.seek(SeekFrom::Start(end))?;
        }
        Ok(())
    }

    fn write_pending(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let written = out.write_all(&self.pending);
        self.written_bytes += self.pending.len() as u64;
        self.pending.clear();
        written
    }

    #[inline]
    fn push_cell(&mut self, kind: Kind, word: Word) {
        let row = &mut self.pending;
        match &self.format {
            Format::Npy { row_type, .. } => row_type.push_field(row, kind, word),
            Format::Csv { cells } => {
                if kind == Kind::Text {
                    row.extend(&cells[word as usize]);
                } else {
                    push_csv_number(row, &kind.total(word));
                }
                row.push(b',');
            }
        }
    }

    fn end_row(&mut self) {
        self.rows += 1;
        if let Format::Csv { .. } = self.format {
            // The line ends in place of the last cell's comma.
            self.pending.pop();
            self.pending.push(b'\n');
        }
    }
}

/// The name and the type of each column.
pub(super) fn columns(program: &Program, sweep: &Sweep) -> (Vec<String>, Vec<Kind>) {
    let inputs = sweep.names().map(|name| (name, Kind::Integer));
    let outputs = program.output_titles().zip(program.output_kinds());
    let (names, kinds): (Vec<_>, Vec<_>) = inputs.chain(outputs).unzip();
    (distinct_names(names), kinds)
}

/// Numbers need no quotes, so they skip the CSV writer, which would be slower.
fn push_csv_number(row: &mut Vec<u8>, number: &Value) {
    match number.as_i64() {
        Some(whole) => row.extend(itoa::Buffer::new().format(whole).bytes()),
        None => row.extend(number.to_string().bytes()),
    }
}
