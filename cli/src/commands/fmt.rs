//! `dice fmt`

use std::io::Write;
use std::path::Path;

use dicevm::{Limits, Options};

use crate::args::{self, Format};
use crate::failure::{Failure, Result};
use crate::input;
use crate::output::OutputFile;
use crate::terminal::{Terminal, one_line};

pub fn run(args: &args::Fmt, out: &mut Terminal) -> Result {
    let options = input::options(&args.reading)?;
    out.outlive_reader();
    let mut failed = false;
    for path in &args.files {
        match format(path, &options, args, out) {
            Ok(changed) => failed |= changed && args.check,
            Err(failure @ Failure::Error { .. }) => {
                failure.print();
                failed = true;
            }
            Err(other) => return Err(other),
        }
    }
    if failed { Err(Failure::Reported) } else { Ok(()) }
}

/// Returns whether the file was not yet formatted. It keeps its encoding.
fn format(path: &Path, options: &Options, args: &args::Fmt, out: &mut Terminal) -> Result<bool> {
    let (name, limits) = (input::display_name(path), Limits::default());
    let (text, encoding) = input::read_text(path, limits.file_bytes)?;
    let formatted = options.format(&text, input::document_kind(path)).map_err(|error| {
        let verdict = format!("{name} has errors, so it is left as it is");
        Failure::from_dice(error, &name).with_context(Some(verdict))
    })?;
    if formatted.len() > limits.source_bytes {
        let problem =
            format!("formatted, it would pass the limit of {} bytes", limits.source_bytes);
        return Err(Failure::file(path, problem));
    }

    let changed = formatted != text;
    if input::is_standard_stream(path) && !args.check {
        out.write_all(&encoding.encode(&formatted))?;
        return Ok(changed);
    }
    if changed && !args.check {
        OutputFile::rewrite(path)?.save(&encoding.encode(&formatted))?;
    }
    match args.format {
        Format::Json => out.json(&serde_json::json!({ "file": name, "changed": changed }))?,
        Format::Text if changed && args.check => {
            writeln!(out, "{} is not formatted", one_line(&name))?
        }
        Format::Text => {}
    }
    Ok(changed)
}
