//! `dice check`

use std::path::Path;

use dicevm::Limits;
use dicevm_compiler::render::Renderer;
use dicevm_compiler::{Code, Diagnostic, Lines, Options, Span, document};
use serde::Serialize;

use crate::args::{self, Format, Reading};
use crate::failure::{Failure, Result, bad_file};
use crate::terminal::{self, Terminal};
use crate::{advice, encoding, input};

pub fn run(args: &args::Check, out: &mut Terminal) -> Result {
    let options = options(&args.reading);
    out.outlive_reader();
    let mut failed = false;
    for path in &args.files {
        let name = input::display_name(path);
        let (text, diagnostics) =
            check(path, &options).unwrap_or_else(|unreadable| (String::new(), vec![*unreadable]));
        failed |= diagnostics.iter().any(|diagnostic| diagnostic.is_error() || args.deny_warnings);
        match args.format {
            Format::Text => out.write_to_stderr(
                &Renderer::new(&name, &text, terminal::colour_on_stderr()).render_all(&diagnostics),
            ),
            Format::Json => {
                let lines = Lines::new(&text);
                diagnostics.iter().try_for_each(|diagnostic| {
                    out.json(&Finding::new(&name, &text, &lines, diagnostic))
                })?;
            }
        }
    }
    if failed { Err(Failure::SILENT) } else { Ok(()) }
}

pub fn options(reading: &Reading) -> Options {
    Options {
        dialect: reading.dialect.unwrap_or_default(),
        order: reading.order.clone(),
        max_reroll: reading.max_reroll,
        inputs: reading
            .set
            .iter()
            .map(|setting| (setting.name.clone(), setting.values[0]))
            .collect(),
        ..Options::default()
    }
}

fn check(
    path: &Path,
    options: &Options,
) -> std::result::Result<(String, Vec<Diagnostic>), Box<Diagnostic>> {
    let bytes = input::read(path, Limits::default().file_bytes)?;
    if input::is_compiled(path, &bytes) {
        return dicevm::load(&bytes)
            .map(|_| Default::default())
            .map_err(|error| bad_file(path, error).into());
    }
    let (text, _) = encoding::decode(path, &bytes)?;
    let is_markdown = document::is_markdown(&path.to_string_lossy());
    let (_, mut diagnostics) = document::analyse(&text, is_markdown, options, &false.into())
        .expect("nothing sets the flag");
    // A name that is set may be meant for another file.
    diagnostics
        .retain(|diagnostic| diagnostic.span.is_some() || diagnostic.code != Code::UnknownName);
    advice::add_in_document(&mut diagnostics);
    Ok((text, diagnostics))
}

#[derive(Serialize)]
struct Finding<'a> {
    file: &'a str,
    #[serde(flatten)]
    place: Place,
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    hint: Option<&'a str>,
    fixes: Vec<Fix<'a>>,
}

#[derive(Serialize)]
struct Place {
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    place: Place,
    text: &'a str,
}

impl<'a> Finding<'a> {
    fn new(file: &'a str, text: &str, lines: &Lines, diagnostic: &'a Diagnostic) -> Self {
        let place = |span: Span| {
            let [(line, column), (end_line, end_column)] =
                [span.start, span.end].map(|at| lines.locate(text, at as usize));
            Place { line, column, end_line, end_column }
        };
        let fix = |fix: &'a dicevm_compiler::Fix| Fix {
            title: &fix.title,
            edits: fix
                .edits
                .iter()
                .map(|edit| Edit { place: place(edit.span), text: &edit.text })
                .collect(),
        };
        Self {
            file,
            place: place(diagnostic.span.unwrap_or_default()),
            severity: if diagnostic.is_error() { "error" } else { "warning" },
            code: diagnostic.code.name(),
            message: &diagnostic.message,
            hint: diagnostic.hint.as_deref(),
            fixes: diagnostic.fixes.iter().map(fix).collect(),
        }
    }
}
