//! `dice fmt`

use std::io::Write;
use std::path::Path;

use dicevm::Limits;
use dicevm_compiler::document::is_markdown;
use dicevm_compiler::render::Renderer;
use dicevm_compiler::text::one_line;
use dicevm_lsp::{Document, features};

use crate::args::{self, Format};
use crate::failure::{Failure, Result};
use crate::output::OutputFile;
use crate::terminal::{self, Terminal};
use crate::{advice, encoding, input};

pub fn run(args: &args::Fmt, out: &mut Terminal) -> Result {
    out.outlive_reader();
    let mut failed = false;
    for path in &args.files {
        match format(path, args, out) {
            Ok(changed) => failed |= changed && args.check,
            Err(Failure::Error(report)) => {
                terminal::note(&report);
                failed = true;
            }
            Err(other) => return Err(other),
        }
    }
    if failed { Err(Failure::SILENT) } else { Ok(()) }
}

/// Returns whether the file was not yet formatted. It keeps its encoding.
fn format(path: &Path, args: &args::Fmt, out: &mut Terminal) -> Result<bool> {
    let (name, limit) = (input::display_name(path), Limits::default().file_bytes);
    let read = input::read(path, limit).and_then(|bytes| encoding::decode(path, &bytes));
    let (text, encoding) = read.map_err(|diagnostic| Failure::from_diagnostic(&diagnostic))?;
    let mut document =
        Document::new(&name, text, is_markdown(&name), &super::check::options(&args.reading));
    advice::add_in_document(&mut document.diagnostics);
    let Some(formatted) = features::formatted(&document) else {
        let errors = document.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let reports =
            Renderer::new(&name, &document.text, terminal::colour_on_stderr()).render_all(errors);
        return Err(Failure::Error(format!(
            "{reports}{} has errors, so it is left as it is\n",
            one_line(&name)
        )));
    };
    let most = Limits::default().source_bytes;
    if formatted.len() > most {
        return Err(Failure::file(
            path,
            format!("formatted, it would pass the limit of {most} bytes"),
        ));
    }

    let changed = formatted != document.text;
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
