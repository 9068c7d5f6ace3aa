//! `--samples`: every trial's outputs, streamed to a `.npy` or `.csv` file.

use std::io::{self, Seek, Write};
use std::path::Path;

use dicevm::unstable::Kind;
use dicevm::{Program, Samples, Value};

use crate::failure::{Failure, Result};
use crate::output::Replacement;
use crate::report::tidy::{distinct, inert_cell};

pub struct SampleFile {
    out: Replacement,
    /// NumPy's description of a row, or `None` for CSV.
    dtype: Option<String>,
    rows: u64,
    buffer: Vec<u8>,
    failed: Option<io::Error>,
}

impl SampleFile {
    /// The swept inputs come first, then the outputs.
    pub fn create<'a>(
        path: &Path,
        swept: impl Iterator<Item = &'a str>,
        program: &'a Program,
    ) -> Result<Self> {
        let inputs = swept.map(|name| (name, Kind::Integer));
        let (names, kinds): (Vec<_>, Vec<_>) =
            inputs.chain(program.output_titles().zip(program.output_kinds())).unzip();
        let names = distinct(names);
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let (dtype, header) = match extension.to_str() {
            Some("npy") => {
                let dtype = dtype(&names, &kinds);
                (Some(dtype.clone()), npy_header(&dtype, 0))
            }
            Some("csv") => {
                let mut header = csv::Writer::from_writer(Vec::new());
                header.write_record(names.iter().map(|name| inert_cell(name)))?;
                (None, header.into_inner().map_err(csv::IntoInnerError::into_error)?)
            }
            _ => {
                return Err(Failure::Usage(
                    "--samples takes a file name that ends in .npy or .csv".into(),
                ));
            }
        };
        Ok(Self { out: Replacement::create(path)?, dtype, rows: 0, buffer: header, failed: None })
    }

    /// Returns whether all is well. If not, [`SampleFile::check`] has the error.
    pub fn write(&mut self, inputs: &[i64], samples: Samples<'_>) -> bool {
        for trial in 0..samples.len() {
            let values =
                inputs.iter().map(|&input| Value::Integer(input)).chain(samples.trial(trial));
            if self.dtype.is_some() {
                values.for_each(|value| push_binary(&mut self.buffer, &value));
            } else {
                values.for_each(|value| push_text(&mut self.buffer, &value));
                self.buffer.pop();
                self.buffer.push(b'\n');
            }
        }
        self.rows += samples.len() as u64;
        self.failed = self.out.file.write_all(&self.buffer).err();
        self.buffer.clear();
        self.failed.is_none()
    }

    pub fn check(&mut self) -> Result {
        self.failed.take().map_or(Ok(()), |error| Err(self.out.failure(error)))
    }

    pub fn commit(mut self) -> Result {
        let Some(dtype) = &self.dtype else { return self.out.commit(&self.buffer) };
        self.out.file.rewind().map_err(|error| self.out.failure(error))?;
        self.out.commit(&npy_header(dtype, self.rows))
    }
}

fn push_binary(row: &mut Vec<u8>, value: &Value) {
    match *value {
        Value::Boolean(boolean) => row.push(boolean.into()),
        Value::Real(real) => row.extend(real.to_le_bytes()),
        _ => row.extend(value.as_i64().unwrap_or_default().to_le_bytes()),
    }
}

fn push_text(row: &mut Vec<u8>, value: &Value) {
    match value.as_i64() {
        Some(whole) => row.extend(itoa::Buffer::new().format(whole).bytes()),
        None => row.extend(value.to_string().bytes()),
    }
    row.push(b',');
}

/// A plain array for one column, and a structured one for more.
fn dtype(names: &[String], kinds: &[Kind]) -> String {
    let code = |kind: &Kind| match kind {
        Kind::Integer => "'<i8'",
        Kind::Real => "'<f8'",
        Kind::Boolean => "'|b1'",
    };
    let escape = |c: char| {
        if c.is_ascii_alphanumeric() { c.to_string() } else { format!("\\U{:08x}", u32::from(c)) }
    };
    let field = |(name, kind): (&String, _)| {
        format!("('{}', {}), ", name.chars().map(escape).collect::<String>(), code(kind))
    };
    match kinds {
        [only] => code(only).into(),
        _ => format!("[{}]", names.iter().zip(kinds).map(field).collect::<String>()),
    }
}

/// Format 2.0. The length does not depend on the rows, so it can be written again at the end.
fn npy_header(dtype: &str, rows: u64) -> Vec<u8> {
    const MAGIC: &[u8] = b"\x93NUMPY\x02\x00";
    let fields = format!("{{'descr': {dtype}, 'fortran_order': False, 'shape': ({rows:20},), }}");
    let len = (MAGIC.len() + 4 + fields.len() + 1).next_multiple_of(64) - MAGIC.len() - 4;
    let padding = " ".repeat(len - fields.len() - 1);
    [MAGIC, &(len as u32).to_le_bytes(), fields.as_bytes(), padding.as_bytes(), b"\n"].concat()
}
