//! `--samples`: every trial's outputs, streamed to a `.npy` or `.csv` file.

use std::ops::ControlFlow;
use std::path::Path;

use dicevm::export::SampleWriter;
use dicevm::{Samples, Sweep};

use crate::failure::{Failure, Result};
use crate::input::Loaded;
use crate::output::OutputFile;
use crate::terminal;

pub struct SampleFile {
    writer: SampleWriter,
    file: OutputFile,
    failure: Option<Failure>,
}

impl SampleFile {
    pub fn create(path: &Path, loaded: &Loaded, sweep: &Sweep, rows: u64) -> Result<Self> {
        let writer = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => SampleWriter::npy(&loaded.program, sweep, rows),
            Some("csv") => SampleWriter::csv(&loaded.program, sweep),
            _ => {
                let message = "--samples takes a file name that ends in .npy or .csv";
                return Err(Failure::Usage(message.into()));
            }
        };
        let writer = writer.map_err(|error| loaded.failure(error))?;
        if let Some(size) = writer.max_header_size() {
            terminal::note(&format!(
                "note: the columns' names are long, so load the samples with \
                 `np.load(path, max_header_size={size})`\n"
            ));
        }
        Ok(Self { writer, file: OutputFile::create(path)?, failure: None })
    }

    /// Breaks if the file cannot be written, and [`SampleFile::check`] then has the error.
    pub fn write(&mut self, values: &[i64], samples: Samples<'_>) -> ControlFlow<()> {
        match self.file.write_with(|file| self.writer.write(values, samples, file)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(failure) => {
                self.failure = Some(failure);
                ControlFlow::Break(())
            }
        }
    }

    pub fn check(&mut self) -> Result {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn commit(mut self) -> Result {
        self.file.write_with(|file| self.writer.finish(file))?;
        self.file.commit()
    }
}
