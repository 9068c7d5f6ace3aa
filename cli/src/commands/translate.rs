//! `dice translate`

use std::io::Write;

use dicevm::{DocumentKind, Limits};

use crate::args::{self, Format, Reading};
use crate::failure::{Failure, Result};
use crate::terminal::{self, Terminal};
use crate::{input, sweep};

pub fn run(args: &args::Translate, out: &mut Terminal) -> Result {
    sweep::forbid(&args.set)?;
    let (name, source) = match &args.file {
        Some(path) if input::document_kind(path) == DocumentKind::Markdown => {
            return Err(Failure::file(
                path,
                "a Markdown file holds many rolls; `-f` takes a .dice file",
            ));
        }
        Some(path) => {
            (input::display_name(path), input::read_text(path, Limits::default().file_bytes)?.0)
        }
        None => (input::ARGUMENTS_NAME.into(), args.words.join(" ")),
    };
    let reading = Reading { dialect: args.from, set: args.set.clone(), ..Reading::default() };
    let text = input::options(&reading)?
        .translate(&source)
        .map_err(|error| Failure::from_dice(error, &name))?;
    match args.format {
        Format::Text => {
            for line in text.trim_end().replace("\r\n", "\n").split(['\n', '\r']) {
                let cells: Vec<_> = line.split('\t').map(terminal::one_line).collect();
                writeln!(out, "{}", cells.join("\t"))?;
            }
        }
        Format::Json => out.json(&serde_json::json!({ "dialect": args.to, "source": text }))?,
    }
    Ok(())
}
