//! Reading source: from arguments, from files and from standard input.

use std::fs::File;
use std::io::{self, Read as _};
use std::path::Path;

use dicevm::unstable::MAGIC;
use dicevm::{Limits, Options, Program};
use dicevm_compiler::{Code, Diagnostic, document};

use crate::args::Source;
use crate::encoding::decode;
use crate::failure::{Failure, Result, bad_file, error_line};
use crate::terminal;

pub type Read<T> = std::result::Result<T, Box<Diagnostic>>;

/// A program, and what to call its source in a report.
pub struct Loaded {
    pub program: Program,
    name: String,
}

impl Loaded {
    /// Compiles or loads the source, and prints its warnings.
    pub fn new(source: &Source) -> Result<Self> {
        let options = options(source);
        let unreadable = |diagnostic: Box<Diagnostic>| Failure::from_diagnostic(&diagnostic);
        let (name, program) = match (&source.file, &source.words[..]) {
            (Some(path), _) if document::is_markdown(&path.to_string_lossy()) => {
                return Err(Failure::file(
                    path,
                    "a Markdown file holds many rolls; `dice check` reads it, and `-f` takes a .dice file",
                ));
            }
            (Some(path), _) => {
                let bytes = read(path, Limits::default().file_bytes).map_err(unreadable)?;
                let program = match is_compiled(path, &bytes) {
                    true => options.load(&bytes),
                    // One kind of line end, so that a roll's text does not depend on the editor.
                    false => {
                        let (text, _) = decode(path, &bytes).map_err(unreadable)?;
                        options.compile(&text.replace("\r\n", "\n").replace('\r', "\n"))
                    }
                };
                (display_name(path), program)
            }
            (None, [word])
                if (word.ends_with(".dice") || word.ends_with(".dicec"))
                    && Path::new(word).is_file() =>
            {
                return Err(Failure::Usage(format!("to read a file, write `-f {word}`")));
            }
            (None, words) => ("roll".into(), options.compile(&words.join(" "))),
        };
        let program = program.map_err(|error| {
            let first = error.diagnostics().iter().find(|diagnostic| diagnostic.is_error());
            let start = first.and_then(|first| first.span()).map(|span| span.start);
            match (&source.unknown_command, start) {
                (Some(message), Some(start))
                    if source.words.first().is_some_and(|word| start < word.len()) =>
                {
                    Failure::Error(error_line(message))
                }
                _ => Failure::from_dice(error, &name),
            }
        })?;
        terminal::note(&program.render_warnings(&name, terminal::colour_on_stderr()));
        Ok(Self { program, name })
    }

    pub fn failure(&self, error: dicevm::Error) -> Failure {
        Failure::from_dice(error, &self.name)
    }
}

fn options(source: &Source) -> Options {
    let mut limits = Limits::default();
    limits.steps = source.max_steps.unwrap_or(limits.steps);
    let reading = &source.reading;
    let options = Options::new().limits(limits);
    let options = reading.dialect.into_iter().fold(options, Options::dialect);
    let options = reading.order.iter().cloned().fold(options, Options::order);
    let options = reading.max_reroll.into_iter().fold(options, Options::max_reroll);
    let options = reading
        .set
        .iter()
        .fold(options, |options, setting| options.input(&setting.name, setting.values[0]));
    source.only.iter().fold(options, |options, label| options.only(label))
}

/// `-` is standard input where a file is read, and standard output where one is written.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn display_name(path: &Path) -> String {
    if is_standard_stream(path) { "stdin".into() } else { path.display().to_string() }
}

pub fn is_compiled(path: &Path, bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC[..4])
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dicec"))
}

/// A whole file, or standard input for `-`.
pub fn read(path: &Path, limit: usize) -> Read<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut take =
        |reader: &mut dyn io::Read| reader.take(limit as u64 + 1).read_to_end(&mut bytes);
    let read = if is_standard_stream(path) {
        take(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| take(&mut file))
    };
    match read {
        Ok(len) if len > limit => {
            let too_large =
                bad_file(path, format!("the file is larger than the limit of {limit} bytes"));
            Err(Diagnostic { code: Code::Limit, ..too_large }.into())
        }
        Ok(_) => Ok(bytes),
        Err(error) => Err(bad_file(path, format!("cannot be read: {error}")).into()),
    }
}
