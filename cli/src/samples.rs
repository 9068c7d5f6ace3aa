//! `--samples`: every trial's outputs, streamed to a `.npy` or `.csv` file.

use std::ops::ControlFlow;
use std::path::Path;

use dicevm::export::SampleWriter;
use dicevm::{Samples, Sweep};

use crate::failure::{Failure, Result};
use crate::input::Loaded;
use crate::messages;
use crate::output::OutputFile;

pub struct SampleFile {
    writer: SampleWriter,
    file: OutputFile,
    /// Whether the number of rows is known only at the end, and has to go in the header.
    rewrites_header: bool,
    failure: Option<Failure>,
}

impl SampleFile {
    pub fn create(path: &Path, loaded: &Loaded, sweep: &Sweep, rows: u64) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let writer = match extension.to_str() {
            Some("npy") => SampleWriter::npy(&loaded.program, sweep, rows),
            Some("csv") => SampleWriter::csv(&loaded.program, sweep),
            _ => {
                let message = "--samples takes a file name that ends in .npy or .csv";
                return Err(Failure::Usage(message.into()));
            }
        };
        let writer = writer.map_err(|error| loaded.failure(error))?;
        if let Some(size) = writer.max_header_size() {
            messages::note(&format!(
                "note: the columns' names are long, so load the samples with \
                 `np.load(path, max_header_size={size})`"
            ));
        }
        let rewrites_header = extension == "npy" && loaded.program.has_given();
        let create = if rewrites_header { OutputFile::create_seekable } else { OutputFile::create };
        Ok(Self { writer, file: create(path)?, rewrites_header, failure: None })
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
        self.file.write_with(|file| {
            if self.rewrites_header {
                self.writer.finish_seekable(file)
            } else {
                self.writer.finish(file)
            }
        })?;
        self.file.commit()
    }
}
