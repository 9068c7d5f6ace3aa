//! `dice check`

use std::path::Path;

use dicevm::{Diagnostic, Error, Limits, Options, SourceText};

use crate::args::{self, Format};
use crate::failure::{Failure, Result, bad_file};
use crate::terminal::{self, Terminal};
use crate::{advice, encoding, input};

pub fn run(args: &args::Check, out: &mut Terminal) -> Result {
    let options = input::options(&args.reading)?;
    out.outlive_reader();
    let mut failed = false;
    for path in &args.files {
        let (text, mut diagnostics) = match check(path, &options) {
            Ok(checked) => checked,
            Err(unreadable) => (String::new(), unreadable.diagnostics().to_vec()),
        };
        advice::add(&mut diagnostics);
        failed |= diagnostics.iter().any(|diagnostic| diagnostic.is_error() || args.deny_warnings);

        let name = input::display_name(path);
        let source = SourceText::new(&name, &text);
        match args.format {
            Format::Text => {
                out.write_to_stderr(&source.render(&diagnostics, terminal::colour_on_stderr()));
            }
            Format::Json => {
                for diagnostic in &diagnostics {
                    out.json(&source.object(diagnostic))?;
                }
            }
        }
    }
    if failed { Err(Failure::Reported) } else { Ok(()) }
}

/// The file's text and its diagnostics. A compiled file has to load, and to match its source.
fn check(path: &Path, options: &Options) -> Result<(String, Vec<Diagnostic>), Error> {
    let bytes = input::read(path, Limits::default().file_bytes)?;
    if input::is_compiled(path, &bytes) {
        dicevm::load(&bytes)
            .and_then(|program| program.check_source())
            .map_err(|error| bad_file(path, error))?;
        return Ok((String::new(), Vec::new()));
    }
    let (text, _) = encoding::decode(path, &bytes)?;
    let diagnostics = options.check(&text, input::document_kind(path));
    Ok((text, diagnostics))
}
