//! `--samples`: every trial's outputs, streamed to a `.npy` or `.csv` file.

mod npy;

use std::ops::ControlFlow;
use std::path::Path;

use dicevm::unstable::Kind;
use dicevm::{Program, Samples, Value};

use crate::failure::{Failure, Result};
use crate::output::OutputFile;
use crate::report::tidy::{distinct, inert_cell};
use crate::terminal;

pub struct SampleFile {
    out: OutputFile,
    format: Format,
    buffer: Vec<u8>,
    failure: Option<Failure>,
}

#[derive(Clone, Copy)]
enum Format {
    Npy,
    Csv,
}

impl SampleFile {
    /// The swept inputs come first, then the outputs. Knowing the `rows` now means that nothing has
    /// to be written twice, so the file may be a pipe.
    pub fn create<'a>(
        path: &Path,
        swept: impl Iterator<Item = &'a str>,
        program: &'a Program,
        rows: u64,
    ) -> Result<Self> {
        let inputs = swept.map(|name| (name, Kind::Integer));
        let (names, kinds): (Vec<_>, Vec<_>) =
            inputs.chain(program.output_titles().zip(program.output_kinds())).unzip();
        let names = distinct(names);
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let (format, header) = match extension.to_str() {
            Some("npy") => {
                let header = npy::header(&names, &kinds, rows);
                if let Some(size) = npy::needed_header_size(&header) {
                    terminal::note(&format!(
                        "note: the columns' names are long, so load the samples with \
                         `np.load(path, max_header_size={size})`\n"
                    ));
                }
                (Format::Npy, header)
            }
            Some("csv") => {
                let mut header = csv::Writer::from_writer(Vec::new());
                header.write_record(names.iter().map(|name| inert_cell(name)))?;
                (Format::Csv, header.into_inner().map_err(csv::IntoInnerError::into_error)?)
            }
            _ => {
                return Err(Failure::Usage(
                    "--samples takes a file name that ends in .npy or .csv".into(),
                ));
            }
        };
        Ok(Self { out: OutputFile::create(path)?, format, buffer: header, failure: None })
    }

    /// Breaks if the file cannot be written, and [`SampleFile::check`] then has the error.
    pub fn write(&mut self, inputs: &[i64], samples: Samples<'_>) -> ControlFlow<()> {
        for trial in 0..samples.len() {
            let values =
                inputs.iter().map(|&input| Value::Integer(input)).chain(samples.trial(trial));
            match self.format {
                Format::Npy => values.for_each(|value| npy::push(&mut self.buffer, &value)),
                Format::Csv => {
                    values.for_each(|value| push_text(&mut self.buffer, &value));
                    self.buffer.pop();
                    self.buffer.push(b'\n');
                }
            }
        }
        self.failure = self.out.write(&self.buffer).err();
        self.buffer.clear();
        if self.failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn check(&mut self) -> Result {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn commit(self) -> Result {
        self.out.commit(&self.buffer)
    }
}

fn push_text(row: &mut Vec<u8>, value: &Value) {
    match value.as_i64() {
        Some(whole) => row.extend(itoa::Buffer::new().format(whole).bytes()),
        None => row.extend(value.to_string().bytes()),
    }
    row.push(b',');
}
