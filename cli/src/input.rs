//! Reading source: from arguments, and from files however they were saved.

use std::fs::File;
use std::io::{self, Read as _};
use std::path::Path;

use dicevm::unstable::MAGIC;
use dicevm::{Limits, Options, Program};
use dicevm_compiler::{Code, Diagnostic, Lines, document};

use crate::args::Source;
use crate::failure::{Failure, Result, bad_file};
use crate::terminal;

type Read<T> = std::result::Result<T, Box<Diagnostic>>;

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
                    false => options.compile(
                        &decode(path, &bytes)
                            .map_err(unreadable)?
                            .0
                            .replace("\r\n", "\n")
                            .replace('\r', "\n"),
                    ),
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
        let program = program.map_err(|error| Failure::from_dice(&error, &name))?;
        terminal::note(&program.render_warnings(&name, terminal::colour_on_stderr()));
        Ok(Self { program, name })
    }

    pub fn failure(&self, error: dicevm::Error) -> Failure {
        Failure::from_dice(&error, &self.name)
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

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn display_name(path: &Path) -> String {
    if is_stdin(path) { "stdin".into() } else { path.display().to_string() }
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
    let read = if is_stdin(path) {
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

/// How a text file was saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Little,
    Utf16Big,
}

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = || format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => marked().into(),
            Self::Utf16Little => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Big => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

pub fn decode(path: &Path, bytes: &[u8]) -> Read<(String, Encoding)> {
    let refuse =
        |cause: &str| Box::new(bad_file(path, cause).hint("save it as plain text in UTF-8"));
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (units, []) => {
            String::from_utf16(&units.iter().copied().map(unit).collect::<Vec<_>>()).ok()
        }
        _ => None,
    };
    let (text, encoding) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(refuse("the file's encoding is UTF-32"));
        }
        [0xff, 0xfe, rest @ ..] => (utf16(rest, u16::from_le_bytes), Encoding::Utf16Little),
        [0xfe, 0xff, rest @ ..] => (utf16(rest, u16::from_be_bytes), Encoding::Utf16Big),
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => {
            return Err(refuse("this is a compressed file or a word processor's document"));
        }
        [b'{', b'\\', b'r', b't', b'f', ..] => return Err(refuse("this is rich text (RTF)")),
        _ if bytes.iter().take(4).any(|&byte| byte == 0) => {
            return Err(refuse(
                "the file has zero bytes in it: its encoding may be UTF-16 with no byte order mark",
            ));
        }
        _ => {
            let rest = bytes.strip_prefix("\u{feff}".as_bytes());
            let encoding = if rest.is_some() { Encoding::Utf8WithBom } else { Encoding::Utf8 };
            let chunk = rest.unwrap_or(bytes).utf8_chunks().next();
            let (valid, invalid) =
                chunk.map_or(("", &[][..]), |chunk| (chunk.valid(), chunk.invalid()));
            if let [byte, ..] = invalid {
                let (line, column) = Lines::new(valid).locate(valid, valid.len());
                let place = format!("byte {byte:#04x} at line {line}, column {column}");
                return Err(refuse(&format!(
                    "the file's encoding is not UTF-8 ({place}); it may be Windows-1252 or Latin-1"
                )));
            }
            (Some(valid.to_owned()), encoding)
        }
    };
    Ok((
        text.ok_or_else(|| refuse("the file starts as UTF-16, and is damaged or cut short"))?,
        encoding,
    ))
}
