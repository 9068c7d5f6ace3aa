//! Reading source: from arguments, from files and from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use dicevm::{DocumentKind, Error, Limits, Options, Program, SourceText};

use crate::args::{Reading, Source};
use crate::encoding::{Encoding, decode};
use crate::failure::{Failure, Result, bad_file};
use crate::{messages, sheet};

/// What reports call notation that was given as arguments.
pub const ARGUMENTS_NAME: &str = "roll";

/// A program, and what to call its source in a report.
pub struct Loaded {
    pub program: Program,
    name: String,
}

impl Loaded {
    /// Compiles or loads the source, and prints its warnings.
    pub fn new(source: &Source) -> Result<Self> {
        let mut options = options(&source.reading)?.limits(source.work.limits());
        for label in &source.only {
            options = options.only(label);
        }
        let loaded = match &source.file {
            Some(path) => Self::from_file(path, &options)?,
            None => Self::from_words(source, &options)?,
        };
        let Self { program, name } = &loaded;
        messages::diagnostics(&SourceText::new(name, program.source()), program.warnings());
        Ok(loaded)
    }

    fn from_file(path: &Path, options: &Options) -> Result<Self> {
        refuse_markdown(path)?;
        let name = display_name(path);
        let program = load(path, options).map_err(|error| Failure::from_dice(error, &name))?;
        Ok(Self { program, name })
    }

    fn from_words(source: &Source, options: &Options) -> Result<Self> {
        if let [word] = &source.words[..]
            && (word.ends_with(".dice") || word.ends_with(".dicec"))
            && Path::new(word).is_file()
        {
            return Err(Failure::Usage(format!("to read a file, write `-f {word}`")));
        }
        match (options.compile(&source.words.join(" ")), &source.unknown_command) {
            (Ok(program), _) => Ok(Self { program, name: ARGUMENTS_NAME.into() }),
            (Err(error), Some(message)) if starts_in_first_word(&error, &source.words) => {
                Err(Failure::Message(message.clone()))
            }
            (Err(error), _) => Err(Failure::from_dice(error, ARGUMENTS_NAME)),
        }
    }

    pub fn failure(&self, error: Error) -> Failure {
        Failure::from_dice(error, &self.name)
    }
}

fn load(path: &Path, options: &Options) -> Result<Program, Error> {
    let bytes = read(path, Limits::default().file_bytes)?;
    if is_compiled(path, &bytes) {
        return options.load(&bytes);
    }
    options.compile(&source_in(path, &bytes)?)
}

/// The text of a `.dice` file.
pub fn read_source(path: &Path) -> Result<String> {
    refuse_markdown(path)?;
    let source = read(path, Limits::default().file_bytes).and_then(|bytes| {
        if is_compiled(path, &bytes) {
            return Err(bad_file(path, "this is bytecode, and its .dice file is needed here"));
        }
        source_in(path, &bytes)
    });
    source.map_err(|error| Failure::in_file(error, path))
}

fn source_in(path: &Path, bytes: &[u8]) -> Result<String, Error> {
    let (text, _) = decode(path, bytes)?;
    // All line ends become one kind, so that a roll's text does not depend on the editor.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn refuse_markdown(path: &Path) -> Result {
    if document_kind(path) == DocumentKind::Markdown {
        let problem =
            "a Markdown file holds many rolls; `dice check` reads it, and `-f` takes a .dice file";
        return Err(Failure::file(path, problem));
    }
    Ok(())
}

fn starts_in_first_word(error: &Error, words: &[String]) -> bool {
    let first_error = error.diagnostics().iter().find(|diagnostic| diagnostic.is_error());
    match (first_error.and_then(|diagnostic| diagnostic.span()), words.first()) {
        (Some(span), Some(word)) => span.start < word.len(),
        _ => false,
    }
}

/// The options that the flags ask for. A swept input has its first value.
pub fn options(reading: &Reading) -> Result<Options> {
    let mut options = Options::new();
    if let Some(dialect) = reading.dialect {
        options = options.dialect(dialect);
    }
    if let Some(order) = &reading.order {
        options = options.order(order.clone());
    }
    if let Some(rerolls) = reading.max_reroll {
        options = options.max_reroll(rerolls);
    }
    for assignment in &reading.set {
        options = options.input(&assignment.name, assignment.values[0]);
    }
    if let Some(path) = &reading.inputs {
        options = options.sheet(sheet::read(path)?);
    }
    Ok(options)
}

/// `-` is standard input where a file is read, and standard output where one is written.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn display_name(path: &Path) -> String {
    if is_standard_stream(path) { "stdin".into() } else { path.display().to_string() }
}

pub fn document_kind(path: &Path) -> DocumentKind {
    DocumentKind::from_file_name(&path.to_string_lossy())
}

pub fn is_compiled(path: &Path, bytes: &[u8]) -> bool {
    dicevm::is_compiled(bytes)
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dicec"))
}

/// A whole file, or standard input for `-`.
pub fn read(path: &Path, max_bytes: usize) -> Result<Vec<u8>, Error> {
    // One byte more than the limit shows that the file passes it.
    let (mut bytes, enough) = (Vec::new(), max_bytes as u64 + 1);
    let read = if is_standard_stream(path) {
        io::stdin().take(enough).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(enough).read_to_end(&mut bytes))
    };
    match read {
        Ok(len) if len > max_bytes => Err(Error::limit(format!(
            "{}: the file is larger than the limit of {max_bytes} bytes",
            path.display()
        ))),
        Ok(_) => Ok(bytes),
        Err(error) => Err(bad_file(path, format!("cannot be read: {error}"))),
    }
}

/// As [`read`], for a file that has to be text.
pub fn read_text(path: &Path, max_bytes: usize) -> Result<(String, Encoding)> {
    let text = read(path, max_bytes).and_then(|bytes| decode(path, &bytes));
    text.map_err(|error| Failure::in_file(error, path))
}
